//! One conversation's socket: one response at a time, cancelled when nobody waits for it.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use jiff::Timestamp;
use serde_json::{Value as Json, json};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::client::Request as Handshake;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message as Frame};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use super::history::History;
use crate::model::{Delta, Failure, Heard, Message, ToolCall, text, tokens};

/// After this long without a cancel being confirmed, or a write being taken, the socket is given up.
const PATIENCE: Duration = Duration::from_secs(3);
/// A session lasts an hour unless it says otherwise, and is replaced this many seconds early.
const SESSION_SECONDS: i64 = 3600;
const EXPIRY_MARGIN: i64 = 30;
const MOST_EVENT_BYTES: usize = 4 << 20;

pub(super) enum Command {
    Ask(Ask),
    Settle(Heard),
}

pub(super) struct Ask {
    pub session: Json,
    pub messages: Vec<Message>,
    pub speech: Option<Bytes>,
    /// `Ok(None)` ends a whole reply.
    pub reply: mpsc::Sender<Result<Option<Delta>, Failure>>,
}

pub(super) struct Call {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    /// The settings that the provider was last sent.
    session: Json,
    expires_at: i64,
    history: History,
    /// The response that has been created and is not done.
    response: Option<String>,
    /// Whether any of the current reply has been passed on.
    has_replied: bool,
}

impl Call {
    /// Serves commands in order until the conversation ends. It connects when first asked.
    pub async fn run(handshake: Handshake, mut commands: mpsc::Receiver<Command>) {
        let mut open: Option<Self> = None;
        loop {
            let command = tokio::select! {
                command = commands.recv() => command,
                () = async { while open.as_mut().expect("the branch is guarded").event().await.is_ok() {} }, if open.is_some() => {
                    open = None;
                    continue;
                }
            };
            match (command, open.take()) {
                (None, _) => return,
                (Some(Command::Settle(_)), None) => {}
                (Some(Command::Settle(heard)), Some(mut call)) => {
                    let events = call.history.settle(&heard);
                    open = call.send(events).await.ok().map(|()| call);
                }
                (Some(Command::Ask(ask)), call) if ask.reply.is_closed() => open = call,
                (Some(Command::Ask(ask)), call) => match Self::answer(call, &handshake, &ask).await
                {
                    Ok(call) => open = Some(call),
                    Err(failure) => drop(ask.reply.send(Err(failure)).await),
                },
            }
        }
    }

    async fn answer(open: Option<Self>, handshake: &Handshake, ask: &Ask) -> Result<Self, Failure> {
        if let Some(mut call) =
            open.filter(|call| Timestamp::now().as_second() < call.expires_at - EXPIRY_MARGIN)
        {
            match call.respond(ask).await {
                // The socket died while idle, and nothing is lost by asking again on a new one.
                Err(Failure::Broken) if !call.has_replied && !ask.reply.is_closed() => {}
                ended => return ended.map(|()| call),
            }
        }
        let mut call = tokio::select! {
            call = Self::connect(handshake.clone()) => call?,
            () = ask.reply.closed() => return Err(Failure::Timeout),
        };
        call.respond(ask).await.map(|()| call)
    }

    async fn connect(mut handshake: Handshake) -> Result<Self, Failure> {
        let key = tungstenite::handshake::client::generate_key()
            .parse()
            .expect("base64 is a valid header");
        handshake.headers_mut().insert("sec-websocket-key", key);
        let limits = WebSocketConfig::default()
            .max_message_size(Some(MOST_EVENT_BYTES))
            .read_buffer_size(16 << 10);
        let (socket, _) =
            connect_async_with_config(handshake, Some(limits), true).await.map_err(|error| {
                match error {
                    tungstenite::Error::Http(response) => {
                        Failure::of_status(response.status(), response.headers())
                    }
                    _ => Failure::Unreachable,
                }
            })?;
        let expires_at = Timestamp::now().as_second() + SESSION_SECONDS;
        Ok(Self {
            socket,
            session: Json::Null,
            expires_at,
            history: History::default(),
            response: None,
            has_replied: false,
        })
    }

    /// Runs one response to its `response.done`. An error means that the socket is of no more use.
    async fn respond(&mut self, ask: &Ask) -> Result<(), Failure> {
        self.has_replied = false;
        let mut events = Vec::new();
        if self.session != ask.session {
            self.session = ask.session.clone();
            events.push(json!({ "type": "session.update", "session": ask.session }));
        }
        events.extend(self.history.tell(&ask.messages, ask.speech.as_deref()));
        events.push(json!({ "type": "response.create", "event_id": "create" }));
        self.send(events).await?;
        loop {
            let event = tokio::select! {
                event = self.event() => event?,
                () = ask.reply.closed() => return self.cancel().await,
            };
            let is_done = self.is_end(&event)?;
            for delta in self.deltas(&event) {
                self.has_replied = true;
                // A closed channel is noticed at the top of the loop.
                let _ = ask.reply.send(delta).await;
            }
            if is_done {
                return Ok(());
            }
        }
    }

    /// The listener has the correction already. Only the next request waits for this.
    async fn cancel(&mut self) -> Result<(), Failure> {
        self.send(vec![json!({ "type": "response.cancel" })]).await?;
        let confirmed = async {
            loop {
                let event = self.event().await?;
                if self.is_end(&event)? {
                    return Ok(());
                }
            }
        };
        timeout(PATIENCE, confirmed).await.unwrap_or(Err(Failure::Broken))
    }

    /// Whether an event ends the current response. Errors about anything else leave the session open.
    fn is_end(&self, event: &Json) -> Result<bool, Failure> {
        let error = &event["error"];
        if event["type"] == "error"
            && (error["event_id"] == "create" || error["type"] == "server_error")
        {
            return Err(Failure::Broken);
        }
        Ok(event["type"] == "response.done" && self.is_current(&event["response"]["id"]))
    }

    fn is_current(&self, response: &Json) -> bool {
        self.response.as_ref().is_some_and(|current| response == current)
    }

    fn deltas(&mut self, event: &Json) -> Vec<Result<Option<Delta>, Failure>> {
        let delta = event["delta"].as_str().filter(|_| self.is_current(&event["response_id"]));
        match (event["type"].as_str().unwrap_or_default(), delta) {
            (
                "response.output_audio_transcript.delta" | "response.output_text.delta",
                Some(text),
            ) => vec![Ok(Some(Delta::Text(text.into())))],
            ("response.output_audio.delta", Some(audio)) => {
                let pcm = BASE64_STANDARD.decode(audio).map_err(|_| Failure::Broken);
                self.history.add_audio(&event["item_id"], pcm.as_ref().map_or(0, Vec::len));
                vec![pcm.map(|pcm| Some(Delta::Audio(pcm.into())))]
            }
            ("response.done", _) if self.is_current(&event["response"]["id"]) => {
                self.ending(&event["response"])
            }
            _ => Vec::new(),
        }
    }

    /// Calls are taken only from a completed response, since a cancelled one finishes its calls too.
    fn ending(&mut self, response: &Json) -> Vec<Result<Option<Delta>, Failure>> {
        match (response["status"].as_str(), response["status_details"]["reason"].as_str()) {
            (Some("completed"), _) => self.history.complete_calls(),
            (_, Some("content_filter")) => return vec![Err(Failure::Refused)],
            (_, Some("max_output_tokens")) => return vec![Err(Failure::TooLong)],
            _ => return vec![Err(Failure::Broken)],
        }
        let calls = response["output"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|item| item["type"] == "function_call");
        let calls = calls.map(|item| ToolCall {
            id: text(&item["call_id"]),
            name: text(&item["name"]),
            arguments: text(&item["arguments"]),
        });
        let usage = Delta::Usage {
            input: tokens(&response["usage"]["input_tokens"]),
            output: tokens(&response["usage"]["output_tokens"]),
        };
        calls.map(Delta::Call).chain([usage]).map(Some).chain([None]).map(Ok).collect()
    }

    /// The next event, with what it says of the session noted. It is safe to cancel.
    async fn event(&mut self) -> Result<Json, Failure> {
        let event: Json = loop {
            match self.socket.next().await {
                Some(Ok(Frame::Text(text))) => {
                    break serde_json::from_str(&text).map_err(|_| Failure::Broken)?;
                }
                Some(Ok(Frame::Close(_)) | Err(_)) | None => return Err(Failure::Broken),
                Some(Ok(_)) => {}
            }
        };
        match event["type"].as_str().unwrap_or_default() {
            "session.created" => {
                self.expires_at = event["session"]["expires_at"].as_i64().unwrap_or(self.expires_at)
            }
            "response.created" => {
                self.response = event["response"]["id"].as_str().map(str::to_owned)
            }
            "response.output_item.added" => self.history.add(&event["item"]),
            "error" => tracing::debug!(
                code = event["error"]["code"].as_str(),
                "the provider reported an error"
            ),
            _ => {}
        }
        Ok(event)
    }

    async fn send(&mut self, events: Vec<Json>) -> Result<(), Failure> {
        let mut frames =
            futures_util::stream::iter(events).map(|event| Ok(Frame::text(event.to_string())));
        timeout(PATIENCE, self.socket.send_all(&mut frames))
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or(Failure::Broken)
    }
}
