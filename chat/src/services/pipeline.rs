//! What one socket's sends share. It keeps them in order when one is refused for now: those behind it were on
//! their way already and would overtake its repeat, so they are refused too.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use crate::rights::Permit;
use crate::{Error, Result};

#[derive(Default)]
pub struct Pipeline(Mutex<State>);

#[derive(Default)]
struct State {
    /// How many sends were refused for now after they had their place in the order.
    setbacks: u32,
    /// Until then, new sends get this refusal.
    hold: Option<Box<(Instant, Error)>>,
    /// Of the last send. The next is most likely for the same conversation, and is then spared the look-ups.
    permit: Option<Permit>,
}

/// Goes with a send until it is answered.
pub struct Ticket {
    pipeline: Arc<Pipeline>,
    setbacks: u32,
}

impl Pipeline {
    pub fn enter(self: &Arc<Self>) -> Result<Ticket> {
        let mut state = self.0.lock();
        state.hold.take_if(|hold| hold.0 <= Instant::now());
        match &state.hold {
            Some(hold) => Err(hold.1.clone()),
            None => Ok(Ticket { pipeline: self.clone(), setbacks: state.setbacks }),
        }
    }

    /// A send was refused before it had its place.
    pub fn note_refusal(&self, refusal: &Error) {
        self.0.lock().hold_after(refusal);
    }

    /// The socket was not read for this long.
    pub fn prolong_hold(&self, by: Duration) {
        if let Some(hold) = &mut self.0.lock().hold {
            hold.0 += by;
        }
    }
}

impl State {
    fn hold_after(&mut self, refusal: &Error) {
        let Some(seconds) = refusal.pause_seconds() else { return };
        let until = Instant::now() + Duration::from_secs(seconds.into());
        if self.hold.as_ref().is_none_or(|hold| hold.0 < until) {
            self.hold = Some(Box::new((until, refusal.clone())));
        }
    }
}

impl Ticket {
    pub(crate) fn permit(&self) -> MappedMutexGuard<'_, Option<Permit>> {
        MutexGuard::map(self.pipeline.0.lock(), |state| &mut state.permit)
    }

    /// Whether a send of the socket's has failed since this one entered.
    pub(crate) fn would_overtake(&self) -> bool {
        self.pipeline.0.lock().setbacks != self.setbacks
    }

    pub(crate) fn note_failure(&self, failure: &Error) {
        if failure.is_outage() {
            let mut state = self.pipeline.0.lock();
            state.setbacks = state.setbacks.wrapping_add(1);
            state.hold_after(failure);
        }
    }
}
