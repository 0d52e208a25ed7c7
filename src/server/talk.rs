//! `/v1/talk`: one WebSocket, one conversation.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use futures_util::SinkExt;
use serde::Deserialize;
use tokio::time::{Instant, interval_at, sleep, timeout};
use tokio_tungstenite::tungstenite;

use super::Server;
use crate::engine::{Output, RateIn, Session};
use crate::protocol::{ClientMessage, ErrorCode, ServerMessage};

/// A larger text frame is refused, and the conversation goes on.
const MOST_TEXT_BYTES: usize = 64 << 10;
/// A larger frame of any kind is not read, which ends the connection.
const MOST_FRAME_BYTES: usize = 4 << 20;
/// About a third of a second. The write buffer keeps the size of the largest frame.
const AUDIO_FRAME_BYTES: usize = 16 << 10;
/// Under the minute after which proxies close a quiet connection. It also finds a vanished client.
const BETWEEN_PINGS: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
pub(super) struct Options {
    #[serde(default)]
    audio: Switch,
    #[serde(default)]
    rate_in: RateIn,
    recap: Option<Switch>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Switch {
    #[default]
    On,
    Off,
}

pub(super) async fn upgrade(
    State(server): State<Arc<Server>>,
    Query(options): Query<Options>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, (StatusCode, &'static str)> {
    if *server.closing.borrow() {
        return Err((StatusCode::SERVICE_UNAVAILABLE, "the daemon is shutting down\n"));
    }
    let seat = server.seats.clone().try_acquire_owned();
    let seat = seat.map_err(|_| {
        (StatusCode::SERVICE_UNAVAILABLE, "the daemon has server.max_connections open\n")
    })?;
    let upgrade = upgrade.read_buffer_size(4 << 10).write_buffer_size(4 << 10);
    Ok(upgrade.max_frame_size(MOST_FRAME_BYTES).max_message_size(MOST_FRAME_BYTES).on_upgrade(
        async move |socket| {
            let session = Session::new(server.engine.clone(), options.audio == Switch::On)
                .hearing_at(options.rate_in)
                .with_recaps(options.recap == Some(Switch::On));
            let write_timeout =
                Duration::from_secs(server.engine.config().server.write_timeout_s.into());
            server.engine.metrics().connections.inc();
            if let Err(error) = (Connection { socket, session, write_timeout }).talk(&server).await
            {
                tracing::debug!("a connection ended: {error}");
            }
            server.engine.metrics().connections.dec();
            drop(seat);
        },
    ))
}

struct Connection {
    socket: WebSocket,
    session: Session,
    write_timeout: Duration,
}

impl Connection {
    async fn talk(mut self, server: &Server) -> anyhow::Result<()> {
        let mut closing = server.closing.subscribe();
        let mut output = Some(Output::Event(self.session.ready()));
        let mut pings = interval_at(Instant::now() + BETWEEN_PINGS, BETWEEN_PINGS);
        loop {
            self.send(output).await?;
            let is_closing = *closing.borrow_and_update();
            if is_closing && !self.session.is_busy() {
                return self.close(close_code::AWAY, "the daemon is shutting down").await;
            }
            output = tokio::select! {
                output = self.session.next() => Some(output),
                _ = closing.changed() => None,
                // A noise with no words in it ends without an output.
                () = sleep(Duration::from_millis(100)), if is_closing => None,
                _ = pings.tick() => self.feed(Message::Ping(Default::default())).await.map(|()| None)?,
                frame = self.socket.recv() => match frame {
                    Some(Ok(frame)) => self.receive(frame).err().map(Output::Event),
                    Some(Err(error)) => return self.fail(error).await,
                    None => return Ok(()),
                },
            };
        }
    }

    fn receive(&mut self, frame: Message) -> Result<(), ServerMessage> {
        match frame {
            Message::Text(text) if text.len() > MOST_TEXT_BYTES => {
                return Err(too_large("text frame", MOST_TEXT_BYTES));
            }
            Message::Text(text) => self.session.receive(ClientMessage::parse(&text)?),
            Message::Binary(pcm) => self.session.hear(&pcm),
            Message::Ping(_) | Message::Pong(_) | Message::Close(_) => {}
        }
        Ok(())
    }

    /// Writes `first`, and all that is ready behind it, in as few packets as fit.
    async fn send(&mut self, first: Option<Output>) -> anyhow::Result<()> {
        let mut next = first.or_else(|| self.session.try_next());
        while let Some(output) = next {
            match output {
                Output::Event(event) => {
                    self.feed(Message::text(serde_json::to_string(&event)?)).await?
                }
                Output::Audio(mut pcm) => {
                    while !pcm.is_empty() {
                        self.feed(Message::Binary(pcm.split_to(pcm.len().min(AUDIO_FRAME_BYTES))))
                            .await?;
                    }
                }
            }
            next = self.session.try_next();
        }
        Ok(timeout(self.write_timeout, self.socket.flush()).await??)
    }

    async fn feed(&mut self, frame: Message) -> anyhow::Result<()> {
        Ok(timeout(self.write_timeout, self.socket.feed(frame)).await??)
    }

    /// Names the cause of a frame that cannot be read, since nothing after it can be either.
    async fn fail(mut self, error: axum::Error) -> anyhow::Result<()> {
        let (code, event) = match error.source().and_then(|cause| cause.downcast_ref()) {
            Some(tungstenite::Error::Capacity(_)) => {
                (close_code::SIZE, too_large("frame", MOST_FRAME_BYTES))
            }
            Some(tungstenite::Error::Utf8(_)) => (
                close_code::INVALID,
                ServerMessage::error(ErrorCode::BadJson, "a text frame is not UTF-8"),
            ),
            _ => return Err(error.into()),
        };
        self.send(Some(Output::Event(event))).await?;
        self.feed(Message::Close(Some(CloseFrame {
            code,
            reason: "the frame cannot be read".into(),
        })))
        .await?;
        self.send(None).await?;
        // Closing with bytes unread resets the connection, which could take the error with it.
        sleep(Duration::from_secs(1)).await;
        Ok(())
    }

    async fn close(mut self, code: u16, reason: &'static str) -> anyhow::Result<()> {
        self.feed(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await?;
        self.send(None).await?;
        let reply = async { while let Some(Ok(_)) = self.socket.recv().await {} };
        Ok(timeout(Duration::from_secs(1), reply).await?)
    }
}

fn too_large(what: &str, limit: usize) -> ServerMessage {
    ServerMessage::error(
        ErrorCode::TooLarge,
        format!("the frame is too large: a {what} has at most {limit} bytes"),
    )
}
