//! The one way into a conversation's log.
//!
//! Operations wait in a [`queue`], a lane for each conversation. A worker takes whatever is waiting and
//! makes one [`round`] of it: read the heads, [`plan`] the entries, commit, and spread the [`news`]. There is no
//! timer: a round is what arrived during the last one. The store's conditional write is the only lock,
//! so any number of nodes may do this at once.

mod intent;
mod news;
mod plan;
mod queue;
mod round;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, oneshot};

pub(crate) use self::intent::{Intent, Revision, Whose};
use self::queue::Queue;
use crate::courier::Courier;
use crate::meter::Meter;
use crate::model::*;
use crate::ports::Ports;
use crate::rights::Tenant;
use crate::room::Room;
use crate::{Error, Result, Ticket};

/// An operation that has not been stored by then is answered `unavailable`.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);
/// What an operation weighs besides its content.
const OVERHEAD_BYTES: usize = 256;
/// What it weighs for each entry that it reads or rewrites. One may have 128 KiB, so a round holds some 64 MiB at most.
const REFERRED_BYTES: usize = 4 << 10;

/// The answer to a send, an edit or a recall.
#[derive(Debug)]
pub struct Sent {
    pub conversation_id: ConversationId,
    /// As it now stands.
    pub message: Message,
    /// The log had it already.
    pub repeated: bool,
    /// The server changed its content.
    pub altered: bool,
}

pub type Reply = Box<dyn FnOnce(Result<Sent>) + Send + Sync>;

pub(crate) enum Asker {
    /// Of an operation on a message.
    Caller(Reply, Option<Ticket>),
    Upkeep(oneshot::Sender<Result<()>>),
}

/// The part of an operation that decides what is written.
struct Request {
    intent: Intent,
    label: Label,
    /// The run in which it was last written, if that write may have landed.
    attempted_in: Option<u32>,
}

struct Operation {
    request: Request,
    tenant: Arc<Tenant>,
    room: Room,
    /// The socket that gets the answer, and so not the frame.
    origin: Option<SocketId>,
    asker: Asker,
    deadline: Instant,
    /// Its share of the tenant's backlog, in bytes.
    weight: OwnedSemaphorePermit,
}

pub(crate) struct Sequencer {
    ports: Ports,
    courier: Courier,
    meter: Arc<Meter>,
    queue: Mutex<Queue>,
    idle: Notify,
    /// Stamped on entries, and drawn anew after any failure. An entry that bears the present one has
    /// therefore been published, and a retry of it repeats nothing.
    run: AtomicU32,
}

impl Asker {
    fn would_overtake(&self) -> bool {
        matches!(self, Self::Caller(_, Some(ticket)) if ticket.would_overtake())
    }

    fn answer(self, outcome: Result<Option<Sent>>) {
        match self {
            Self::Caller(reply, ticket) => {
                if let (Err(failure), Some(ticket)) = (&outcome, ticket) {
                    ticket.note_failure(failure);
                }
                reply(outcome.and_then(|sent| sent.ok_or_else(|| Error::not_found("the message is gone"))));
            }
            Self::Upkeep(sender) => drop(sender.send(outcome.map(drop))),
        }
    }
}

impl Sequencer {
    pub fn new(ports: Ports, courier: Courier, meter: Arc<Meter>) -> Self {
        let queue = Mutex::new(Queue::new(ports.log.appetite()));
        Self { ports, courier, meter, queue, idle: Notify::new(), run: AtomicU32::new(rand::random()) }
    }

    /// Returns once the operation has its place in the order. From then on nothing can cancel it.
    pub async fn submit(
        self: &Arc<Self>,
        tenant: &Arc<Tenant>,
        room: Room,
        intent: Intent,
        origin: Option<SocketId>,
        asker: Asker,
    ) {
        let deadline = Instant::now() + PATIENCE;
        let bytes = intent.content_bytes() + OVERHEAD_BYTES + intent.refers_to(0).len() * REFERRED_BYTES;
        let Ok(weight) = tenant.turns.backlog.clone().acquire_many_owned(bytes as u32).await else {
            return asker.answer(Err(restarting()));
        };
        let request = Request { label: intent.label(), intent, attempted_in: None };
        let operation = Operation { request, tenant: tenant.clone(), room, origin, asker, deadline, weight };
        let mut queue = self.queue.lock();
        if queue.draining {
            drop(queue);
            return operation.asker.answer(Err(restarting()));
        }
        queue.push(operation);
        self.staff(&mut queue);
    }

    /// Another node keeps losing this conversation to this one.
    pub fn give_way(&self, conversation: ConversationId) {
        self.queue.lock().ask_to_give_way(conversation);
    }

    pub async fn drain(&self) {
        self.queue.lock().draining = true;
        loop {
            let idle = self.idle.notified();
            if self.queue.lock().is_empty() {
                return;
            }
            idle.await;
        }
    }

    /// Starts a worker if there is work and room for one.
    fn staff(self: &Arc<Self>, queue: &mut Queue) {
        if queue.hire() {
            tokio::spawn(self.clone().work());
        }
    }

    async fn work(self: Arc<Self>) {
        loop {
            // The sockets that are ready to run may have operations to add, and the last answers to write.
            tokio::task::yield_now().await;
            let batches = {
                let mut queue = self.queue.lock();
                let batches = queue.take_or_retire();
                self.staff(&mut queue);
                batches
            };
            if batches.is_empty() {
                return self.idle.notify_waiters();
            }
            self.round(batches).await;
        }
    }
}

fn restarting() -> Error {
    Error::unavailable("the server is restarting; send it again")
}
