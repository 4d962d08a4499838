//! One namespace on a link: its session, from the login to the close code.

use std::fmt::Display;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use engineioxide::Str;
use serde::Deserialize;
use serde_json::json;
use teahouse_chat::model::{CloseReason, Timestamp};
use teahouse_chat::{Error, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::events::Translator;
use super::link::Link;
use crate::Realtime;
use crate::close::{Close, OVER_LIMIT};
use crate::limits::{LINGER, MAX_FIRST_FRAME_BYTES, MAX_FRAME_BYTES};
use crate::session::Session;
use crate::socket::Socket;

/// The engine reads on while the session is busy, so a client that floods cannot be held back.
const MAX_WAITING_BYTES: usize = 8 << 20;
/// What an event costs beyond its text.
const EVENT_BYTES: usize = 128;
const FLOOD: Close =
    Close::new(OVER_LIMIT, "8 MiB of events were waiting; wait for answers before sending more");

/// The types of Socket.IO's packets.
const CONNECT: u8 = 0;
const DISCONNECT: u8 = 1;
const EVENT: u8 = 2;
const ACK: u8 = 3;
const CONNECT_ERROR: u8 = 4;

struct Event {
    json: Str,
    callback: Option<i64>,
    _room: OwnedSemaphorePermit,
}

/// The link's end of a channel. Dropping it says that the client has left; what it sent is still handled.
pub struct Inbox {
    events: mpsc::UnboundedSender<Event>,
    room: Arc<Semaphore>,
    socket: Arc<Socket>,
    _present: DropGuard,
}

impl Inbox {
    pub fn put(&self, json: Str, callback: Option<i64>) {
        if json.len() > MAX_FRAME_BYTES {
            return self.close(Close::TOO_LARGE);
        }
        match self.room.clone().try_acquire_many_owned((json.len() + EVENT_BYTES) as u32) {
            Ok(_room) => drop(self.events.send(Event { json, callback, _room })),
            Err(_) => self.close(FLOOD),
        }
    }

    pub fn close(&self, close: Close) {
        self.socket.close(close);
    }

    pub fn is_read(&self) -> bool {
        !self.events.is_closed()
    }
}

pub struct Channel {
    realtime: Arc<Realtime>,
    link: Link,
    /// `/` and the id of the namespace.
    path: String,
    socket: Arc<Socket>,
    translator: Translator,
    stopping: CancellationToken,
}

impl Channel {
    pub fn new(realtime: Arc<Realtime>, link: Link, path: &str, stopping: CancellationToken) -> Self {
        let (socket, translator) = (Arc::new(Socket::new()), Translator::default());
        Self { realtime, link, path: path.into(), socket, translator, stopping }
    }

    pub fn start(self, auth: Option<Str>) -> (Inbox, impl Future<Output = ()>) {
        let ((sender, mut events), left) = (mpsc::unbounded_channel(), CancellationToken::new());
        let inbox = Inbox {
            events: sender,
            room: Arc::new(Semaphore::new(MAX_WAITING_BYTES)),
            socket: self.socket.clone(),
            _present: left.clone().drop_guard(),
        };
        let task = async move {
            let input = async {
                let mut session = Session::new(self.realtime.clone(), self.socket.clone(), None);
                tokio::select! {
                    biased;
                    () = self.closing() => {}
                    () = self.listen(&mut session, auth, &mut events) => {}
                }
                self.note_last_sign_of_life(events.is_closed() && !self.link.was_cut());
            };
            let output = async {
                tokio::select! {
                    biased;
                    () = left.cancelled() => {}
                    () = self.speak() => {}
                    () = async { self.closing().await; sleep(LINGER).await } => self.link.hang_up(),
                }
            };
            tokio::join!(input, output);
        };
        (inbox, task)
    }

    /// The engine keeps pongs to itself, but gives a link up two heartbeats after its last. Only a goodbye
    /// shows that the client was there later than that, and so needs no push.
    fn note_last_sign_of_life(&self, said_goodbye: bool) {
        let silence = if said_goodbye { Duration::ZERO } else { 2 * self.realtime.heartbeat };
        let last_sign = self.realtime.clock.now() - silence;
        self.socket.note_heard(last_sign.max(self.socket.heard_at()));
    }

    async fn closing(&self) {
        poll_fn(|cx| {
            self.socket.watch(cx);
            if self.socket.is_closing() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await
    }

    async fn listen(
        &self,
        session: &mut Session,
        auth: Option<Str>,
        events: &mut mpsc::UnboundedReceiver<Event>,
    ) {
        match self.check(auth).await {
            Ok(token) => session.handle(json!({"type": "auth", "token": token}).to_string().as_bytes()).await,
            Err(error) => return self.socket.close(error.into()),
        }
        while let Some(expires_at) = self.expiry(session) {
            let until_renewal = async {
                while self.expiry(session) == Some(expires_at) {
                    let event = self.stopping.run_until_cancelled(events.recv()).await??;
                    self.handle(session, event).await;
                }
                Some(())
            };
            match timeout(expires_at.since(self.realtime.clock.now()), until_renewal).await {
                Ok(Some(())) => {}
                Ok(None) => break,
                Err(_) => self.socket.close(CloseReason::TokenExpired.into()),
            }
        }
    }

    /// Of the token, while the session goes on.
    fn expiry(&self, session: &Session) -> Option<Timestamp> {
        session.token().filter(|_| !self.socket.is_closing()).map(|token| token.expires_at)
    }

    /// Gives the token, unless it is a user's of another namespace. The session checks the rest.
    async fn check(&self, auth: Option<Str>) -> Result<String> {
        #[derive(Deserialize)]
        struct Auth {
            token: String,
        }

        let Auth { token } = (auth.filter(|json| json.len() <= MAX_FIRST_FRAME_BYTES))
            .and_then(|json| serde_json::from_str(&json).ok())
            .ok_or_else(|| Error::unauthorized("the handshake's `auth` must be `{token}`, within 16 KiB"))?;
        let chat = &self.realtime.chat;
        if let Some(user) = chat.verify(&token).await?.of_user() {
            let own = format!("/{}", chat.admit_user(user, None).await?.namespace_id());
            if own != self.path {
                return Err(Error::unauthorized(format!("the token is for the namespace `{own}`")));
            }
        }
        Ok(token)
    }

    async fn handle(&self, session: &mut Session, event: Event) {
        self.socket.note_heard(self.realtime.clock.now());
        match self.translator.frame(&event.json, event.callback) {
            Ok(frame) => {
                session.handle(&frame.json).await;
                frame.receipt.into_iter().for_each(|receipt| self.socket.push(receipt));
            }
            Err(refusal) => self.socket.push(refusal),
        }
    }

    async fn speak(&self) {
        let mut is_connected = false;
        let close = loop {
            let frame = match self.next_frame().await {
                Ok(frame) => frame,
                Err(close) => break close,
            };
            if !std::mem::replace(&mut is_connected, true) {
                self.link.login().grant();
                self.send(CONNECT, json!({"sid": self.socket.id})).await;
            }
            match self.translator.event(&frame) {
                Some((Some(callback), arguments)) => self.send(ACK, format!("{callback}{arguments}")).await,
                Some((None, arguments)) => self.send(EVENT, arguments).await,
                None => {}
            }
        };
        self.say_goodbye(close, is_connected).await;
    }

    async fn next_frame(&self) -> Result<Bytes, Close> {
        let mut next = pin!(poll_fn(|cx| {
            let mut frame = None;
            let close = self.socket.drain(cx, |json| {
                frame = Some(json);
                false
            });
            frame.map(Ok).or(close.map(Err)).map_or(Poll::Pending, Poll::Ready)
        }));
        if let Some(next) = self.stopping.run_until_cancelled(&mut next).await {
            return next;
        }
        if !self.translator.owes_answers() {
            self.socket.close(CloseReason::Restarting.into());
        }
        next.await
    }

    /// A client reconnects by itself if it loses the link, but not if it is refused or put out.
    async fn say_goodbye(&self, close: Close, is_connected: bool) {
        let cause = json!({"code": close.code, "reason": close.reason});
        if is_connected {
            self.send(EVENT, json!(["close", cause])).await;
        }
        if close.asks_to_reconnect() {
            self.link.flush().await;
            self.link.hang_up();
        } else if is_connected {
            self.send(DISCONNECT, "").await;
        } else {
            self.send(CONNECT_ERROR, json!({"message": close.reason, "data": cause})).await;
        }
    }

    async fn send(&self, kind: u8, payload: impl Display) {
        self.link.send(format!("{kind}{},{payload}", self.path)).await;
    }
}
