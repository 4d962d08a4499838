//! From a socket's queue to its stream, as many frames a write as are waiting.

use std::cell::RefCell;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use tokio::io::AsyncWrite;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};

use crate::socket::{BYTES_PER_WRITE, Socket};

const MAX_REASON_BYTES: usize = 123;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub struct Writer {
    /// What the stream did not take of the last write.
    unsent: Bytes,
    pub ping: bool,
    /// Of several pings that wait, the protocol lets us answer the last alone.
    pub pong: Option<Box<[u8]>>,
    said_close: bool,
}

impl Writer {
    /// Ready once the close frame is written.
    pub fn poll(
        &mut self,
        cx: &mut Context,
        socket: &Socket,
        stream: &mut (impl AsyncWrite + Unpin),
    ) -> Poll<io::Result<()>> {
        let mut stream = Pin::new(stream);
        loop {
            while !self.unsent.is_empty() {
                socket.watch(cx);
                match ready!(stream.as_mut().poll_write(cx, &self.unsent))? {
                    0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                    written if written == self.unsent.len() => self.unsent = Bytes::new(),
                    written => self.unsent.advance(written),
                }
            }
            if self.said_close {
                return stream.poll_flush(cx);
            }
            let more = BUFFER.with_borrow_mut(|buffer| {
                buffer.clear();
                self.gather(cx, socket, buffer);
                if !buffer.is_empty() {
                    let written = if let Poll::Ready(written) = stream.as_mut().poll_write(cx, buffer) {
                        written?
                    } else {
                        0
                    };
                    self.unsent = Bytes::copy_from_slice(&buffer[written..]);
                }
                io::Result::Ok(buffer.len() >= BYTES_PER_WRITE)
            })?;
            if !more && !self.said_close && self.unsent.is_empty() {
                ready!(stream.poll_flush(cx))?;
                return Poll::Pending;
            }
        }
    }

    fn gather(&mut self, cx: &Context, socket: &Socket, buffer: &mut Vec<u8>) {
        if std::mem::take(&mut self.ping) {
            encode(OpCode::Control(Control::Ping), &[], buffer);
        }
        if let Some(payload) = self.pong.take() {
            encode(OpCode::Control(Control::Pong), &payload, buffer);
        }
        let close = socket.drain(cx, |frame| {
            encode(OpCode::Data(Data::Text), &frame, buffer);
            buffer.len() < BYTES_PER_WRITE
        });
        if let Some(close) = close {
            let reason = &close.reason[..close.reason.floor_char_boundary(MAX_REASON_BYTES)];
            encode(
                OpCode::Control(Control::Close),
                &[&close.code.to_be_bytes(), reason.as_bytes()].concat(),
                buffer,
            );
            self.said_close = true;
        }
    }
}

fn encode(opcode: OpCode, payload: &[u8], buffer: &mut Vec<u8>) {
    let header = FrameHeader { opcode, ..FrameHeader::default() };
    header.format(payload.len() as u64, buffer).expect("a vector takes any write");
    buffer.extend_from_slice(payload);
}
