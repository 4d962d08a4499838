//! WebSocket, on tungstenite's handshake and frame headers.
//!
//! The libraries' own streams keep buffers that grow to the largest message and never shrink. Here a
//! socket reads and writes through its thread's buffer, and owns memory only for what is left over.

mod connection;
mod decoder;
mod timer;
mod writer;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use hyper_util::rt::TokioIo;
use teahouse_chat::{Error, Result};
use tokio::io::{AsyncRead, AsyncWrite};

pub use self::decoder::{Decoder, Incoming};
use crate::{Realtime, Visit};

/// The answer that upgrades the connection.
pub fn handshake(request: &Request) -> Result<Response> {
    tungstenite::handshake::server::create_response_with_body(request, Body::empty)
        .map_err(|cause| Error::invalid(format!("this route takes a WebSocket handshake: {cause}")))
}

impl Realtime {
    /// Answers the handshake, and then serves the socket.
    pub fn accept_websocket(self: &Arc<Self>, mut request: Request) -> Result<Response> {
        let response = handshake(&request)?;
        let (realtime, upgrade) = (self.clone(), hyper::upgrade::on(&mut request));
        let visit = request.extensions_mut().remove();
        tokio::spawn(async move {
            if let Ok(stream) = upgrade.await {
                realtime.serve_websocket(TokioIo::new(stream), visit);
            }
        });
        Ok(response)
    }

    /// Serves a stream whose handshake is done.
    pub fn serve_websocket(
        self: &Arc<Self>,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        visit: Option<Visit>,
    ) {
        self.connections.spawn(connection::Connection::new(self.clone(), stream, visit));
    }
}
