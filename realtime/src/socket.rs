//! One socket as the rest of the node sees it: a queue of frames that never makes a sender wait.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::task::{Context, Waker};

use bytes::Bytes;
use parking_lot::Mutex;
use teahouse_chat::UserToken;
use teahouse_chat::model::{CloseReason, GroupKey, SocketId, Timestamp};

use crate::close::{CLOSES, Close};

pub const BYTES_PER_WRITE: usize = 64 << 10;
const MAX_QUEUED_BYTES: usize = 4 << 20;
/// An emptied queue keeps room for this many frames, and gives back the rest.
const IDLE_CAPACITY: usize = 4;

pub struct Socket {
    pub id: SocketId,
    outbox: Mutex<Outbox>,
    pub link: Mutex<Link>,
    heard_at: AtomicI64,
}

/// What ties a socket to the hub.
#[derive(Default)]
pub struct Link {
    /// Set while it is registered.
    pub token: Option<UserToken>,
    pub groups: Vec<GroupKey>,
    /// Counts changes of its user's memberships, so that a login can tell that what it read is out of date.
    pub version: u32,
}

#[derive(Default)]
struct Outbox {
    frames: VecDeque<Bytes>,
    bytes: usize,
    /// Until `ready`, frames wait.
    is_open: bool,
    close: Option<Close>,
    waker: Option<Waker>,
}

impl Socket {
    pub fn new() -> Self {
        Self {
            id: SocketId::random(),
            outbox: Mutex::default(),
            link: Mutex::default(),
            heard_at: AtomicI64::new(0),
        }
    }

    /// The peer has shown life.
    pub fn note_heard(&self, now: Timestamp) {
        self.heard_at.store(now.0, Relaxed);
    }

    pub fn heard_at(&self) -> Timestamp {
        Timestamp(self.heard_at.load(Relaxed))
    }

    pub fn push(&self, frame: Bytes) {
        let mut outbox = self.outbox.lock();
        outbox.add(frame);
        outbox.wake();
    }

    /// Lets the frame wait for company. Returns whether it is the first to, and the caller must `wake` the
    /// socket soon.
    #[must_use]
    pub fn push_unhurried(&self, frame: Bytes) -> bool {
        let mut outbox = self.outbox.lock();
        outbox.add(frame);
        if outbox.bytes >= BYTES_PER_WRITE || outbox.close.is_some() {
            outbox.wake();
        }
        outbox.frames.len() == 1
    }

    pub fn wake(&self) {
        self.outbox.lock().wake();
    }

    /// Lets frames out, starting with `first`.
    pub fn open(&self, first: Bytes) {
        let mut outbox = self.outbox.lock();
        if outbox.close.is_none() {
            outbox.is_open = true;
            outbox.bytes += first.len();
            outbox.frames.push_front(first);
            outbox.wake();
        }
    }

    /// The first reason stands. No frame is queued afterwards.
    pub fn close(&self, close: Close) {
        let mut outbox = self.outbox.lock();
        if outbox.close.is_none() {
            outbox.close(close);
            outbox.wake();
        }
    }

    pub fn is_closing(&self) -> bool {
        self.outbox.lock().close.is_some()
    }

    /// Hands waiting frames to `take` until it returns false. Returns the close once no frame is left
    /// before it. The task is woken when there is more.
    pub fn drain(&self, cx: &Context, mut take: impl FnMut(Bytes) -> bool) -> Option<Close> {
        let mut outbox = self.outbox.lock();
        outbox.waker.get_or_insert_with(|| cx.waker().clone());
        while outbox.is_open
            && let Some(frame) = outbox.frames.pop_front()
        {
            outbox.bytes -= frame.len();
            if !take(frame) {
                return None;
            }
        }
        outbox.frames.shrink_to(IDLE_CAPACITY);
        outbox.close.clone()
    }

    /// Has the task woken by the next frame or close, although it cannot take any now.
    pub fn watch(&self, cx: &Context) {
        self.outbox.lock().waker.get_or_insert_with(|| cx.waker().clone());
    }
}

impl Outbox {
    fn add(&mut self, frame: Bytes) {
        if self.close.is_some() {
            return;
        }
        self.bytes += frame.len();
        self.frames.push_back(frame);
        if self.bytes > MAX_QUEUED_BYTES {
            self.close(CloseReason::TooSlow.into());
        }
    }

    fn close(&mut self, close: Close) {
        CLOSES.with_label_values(&[close.metric_label()]).inc();
        if !(self.is_open && close.flushes()) {
            (self.frames, self.bytes) = Default::default();
        }
        self.close = Some(close);
    }

    fn wake(&mut self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }
}
