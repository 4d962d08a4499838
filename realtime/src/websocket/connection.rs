//! The task of one WebSocket. It is written as a future by hand, since its size is what an idle socket costs.

use std::cell::RefCell;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use teahouse_chat::model::{CloseReason, Timestamp};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Instant;

use super::decoder::{Decoder, Incoming};
use super::timer::Timer;
use super::writer::Writer;
use crate::Realtime;
use crate::close::Close;
use crate::door::Visit;
use crate::limits::{LINGER, LOGIN_TIME};
use crate::session::Session;
use crate::socket::Socket;

thread_local! {
    static BUFFER: RefCell<Box<[u8]>> = RefCell::new(vec![0; 64 << 10].into());
}

pub struct Connection<S> {
    stream: S,
    realtime: Arc<Realtime>,
    socket: Arc<Socket>,
    phase: Phase,
    decoder: Decoder,
    writer: Writer,
    timer: Timer,
    /// When the login must have happened, and from then on the next heartbeat.
    next_beat: Instant,
    expires_at: Option<Timestamp>,
    silent_beats: u8,
    /// After a close from either side, input is read only so that the connection is not reset.
    discards_input: bool,
}

enum Phase {
    Listening(Box<Session>),
    /// Nothing is read meanwhile, which keeps frames in order and holds back a client that floods.
    Handling(Pin<Box<dyn Future<Output = Box<Session>> + Send>>),
    /// The session is gone, and with it the socket's place in the hub.
    Closing,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Connection<S> {
    pub fn new(realtime: Arc<Realtime>, stream: S, visit: Option<Visit>) -> Self {
        let (socket, next_beat) = (Arc::new(Socket::new()), Instant::now() + LOGIN_TIME);
        Self {
            stream,
            phase: Phase::Listening(Box::new(Session::new(realtime.clone(), socket.clone(), visit))),
            realtime,
            socket,
            decoder: Decoder::default(),
            writer: Writer::default(),
            timer: Timer::new(next_beat),
            next_beat,
            expires_at: None,
            silent_beats: 0,
            discards_input: false,
        }
    }

    /// Reads once and handles what came. Returns whether the peer is still there.
    fn poll_input(&mut self, cx: &mut Context) -> Poll<io::Result<bool>> {
        if !matches!(self.phase, Phase::Handling(_)) && ready!(self.poll_read(cx))? == 0 {
            return Poll::Ready(Ok(false));
        }
        if let Phase::Handling(handling) = &mut self.phase {
            let session = ready!(handling.as_mut().poll(cx));
            self.note_token(session.token().map(|token| token.expires_at));
            self.phase = Phase::Listening(session);
        }
        Poll::Ready(Ok(true))
    }

    fn poll_read(&mut self, cx: &mut Context) -> Poll<io::Result<usize>> {
        let mut frames = Vec::new();
        let length = ready!(BUFFER.with_borrow_mut(|buffer| {
            let mut buffer = ReadBuf::new(buffer);
            ready!(Pin::new(&mut self.stream).poll_read(cx, &mut buffer))?;
            if !self.discards_input {
                self.decoder.decode(buffer.filled(), |incoming| match incoming {
                    Incoming::Ping(payload) => self.writer.pong = Some(payload.into()),
                    other => frames.push(other),
                });
            }
            Poll::Ready(io::Result::Ok(buffer.filled().len()))
        }))?;
        if length > 0 {
            self.silent_beats = 0;
            self.socket.note_heard(self.realtime.clock.now());
        }
        self.discards_input |= matches!(frames.last(), Some(Incoming::Close(_)));
        self.start_handling(frames);
        Poll::Ready(Ok(length))
    }

    /// Writes, and acts on the timer. Ready when the connection is to be dropped.
    fn poll_output(&mut self, cx: &mut Context) -> Poll<()> {
        loop {
            match self.writer.poll(cx, &self.socket, &mut self.stream) {
                Poll::Ready(Err(_)) => return Poll::Ready(()),
                // Only our half: the peer hangs up once it has read the close frame.
                Poll::Ready(Ok(())) => drop(Pin::new(&mut self.stream).poll_shutdown(cx)),
                Poll::Pending => {}
            }
            if !matches!(self.phase, Phase::Closing) && self.socket.is_closing() {
                self.start_closing();
            }
            ready!(self.timer.poll(cx));
            if matches!(self.phase, Phase::Closing) {
                return Poll::Ready(());
            }
            self.on_timer();
        }
    }

    fn start_handling(&mut self, frames: Vec<Incoming>) {
        if frames.is_empty() {
            return;
        }
        let Phase::Listening(mut session) = std::mem::replace(&mut self.phase, Phase::Closing) else {
            return;
        };
        let socket = self.socket.clone();
        self.phase = Phase::Handling(Box::pin(async move {
            for frame in frames.into_iter().take_while(|_| !socket.is_closing()) {
                match frame {
                    Incoming::Text(json) => session.handle(&json).await,
                    Incoming::Close(close) => socket.close(close),
                    Incoming::Ping(_) => {}
                }
            }
            session
        }));
    }

    fn note_token(&mut self, expires_at: Option<Timestamp>) {
        if self.expires_at != expires_at {
            (self.expires_at, self.next_beat) = (expires_at, Instant::now() + self.realtime.heartbeat);
            self.set_timer();
        }
    }

    fn on_timer(&mut self) {
        let now = Instant::now();
        if self.expires_at.is_some_and(|expiry| expiry <= self.realtime.clock.now()) {
            self.socket.close(CloseReason::TokenExpired.into());
        } else if now >= self.next_beat {
            self.next_beat = now + self.realtime.heartbeat;
            match (&self.phase, self.expires_at, self.silent_beats) {
                // The wait is the server's own.
                (Phase::Handling(_), ..) => {}
                (_, None, _) => self.socket.close(Close::NO_AUTH),
                (_, _, 0) => (self.writer.ping, self.silent_beats) = (true, 1),
                _ => self.socket.close(Close::SILENT),
            }
        }
        self.set_timer();
    }

    fn set_timer(&mut self) {
        let expiry = self.expires_at.map(|expiry| Instant::now() + expiry.since(self.realtime.clock.now()));
        self.timer.set(expiry.map_or(self.next_beat, |expiry| expiry.min(self.next_beat)));
    }

    fn start_closing(&mut self) {
        (self.phase, self.decoder, self.discards_input) = (Phase::Closing, Decoder::default(), true);
        self.timer.set(Instant::now() + LINGER);
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Future for Connection<S> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context) -> Poll<()> {
        let this = self.get_mut();
        // In turns, so that a client that never pauses still gets its answers.
        while this.poll_output(cx).is_pending() && matches!(ready!(this.poll_input(cx)), Ok(true)) {}
        Poll::Ready(())
    }
}
