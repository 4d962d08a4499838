//! A timer for a task that mostly wakes for other reasons. Tokio's is a cache miss away, so it is polled only
//! when it has been set or is due.

use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::time::{Instant, Sleep, sleep_until};

/// Only one task may poll it.
pub struct Timer {
    sleep: Pin<Box<Sleep>>,
    /// Once the sleep has the task's waker.
    wakes_at: Option<Instant>,
}

impl Timer {
    pub fn new(deadline: Instant) -> Self {
        Self { sleep: Box::pin(sleep_until(deadline)), wakes_at: None }
    }

    pub fn set(&mut self, deadline: Instant) {
        self.sleep.as_mut().reset(deadline);
        self.wakes_at = None;
    }

    pub fn poll(&mut self, cx: &mut Context) -> Poll<()> {
        if self.wakes_at.is_some_and(|deadline| Instant::now() < deadline) {
            return Poll::Pending;
        }
        // A sleep that is refused for the task's budget does not take the waker.
        self.wakes_at = tokio::task::coop::has_budget_remaining().then(|| self.sleep.deadline());
        self.sleep.as_mut().poll(cx)
    }
}
