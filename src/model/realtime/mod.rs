//! OpenAI's Realtime API. Each conversation has a task that owns its socket.
//!
//! The daemon decides when the user has finished and whether the model may respond at all, so the
//! provider's own turn detection is off.

mod call;
mod history;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use serde_json::{Value as Json, json};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::client::Request as Handshake;

use self::call::{Ask, Call, Command};
use super::{Delta, Duplex, Failure, Heard, Link, ModelConfig, Provider, Request};

const VENDOR_URL: &str = "wss://api.openai.com/v1";
const DEFAULT_MODEL: &str = "gpt-realtime-2.1";
const DEFAULT_VOICE: &str = "marin";

/// The only rate at which the API takes and gives PCM.
pub const RATE: u32 = 24_000;

pub(super) struct Realtime {
    handshake: Handshake,
    config: ModelConfig,
}

impl Realtime {
    pub fn new(config: &ModelConfig) -> anyhow::Result<Self> {
        crate::http::install_tls();
        let mut url = config.endpoint(VENDOR_URL, "/realtime")?;
        if !url.query_pairs().any(|(key, _)| key == "model") {
            url.query_pairs_mut()
                .append_pair("model", config.name.as_deref().unwrap_or(DEFAULT_MODEL));
        }
        let mut handshake = url
            .as_str()
            .replacen("http", "ws", usize::from(url.scheme().starts_with("http")))
            .into_client_request()?;
        if let Some(key) = config.key(VENDOR_URL, "OPENAI_API_KEY") {
            handshake.headers_mut().insert("authorization", format!("Bearer {key}").parse()?);
        }
        Ok(Self { handshake, config: config.clone() })
    }
}

impl Duplex for Realtime {
    fn open(&self) -> Box<dyn Link> {
        let (commands, queue) = mpsc::channel(16);
        tokio::spawn(Call::run(self.handshake.clone(), queue));
        Box::new(RealtimeLink { commands, config: self.config.clone() })
    }
}

struct RealtimeLink {
    commands: mpsc::Sender<Command>,
    config: ModelConfig,
}

impl RealtimeLink {
    fn session(&self, request: &Request<'_>) -> Json {
        let pcm = json!({ "type": "audio/pcm", "rate": RATE });
        let tools = request.tools.iter().map(|tool| {
            json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters })
        });
        self.config.with_extra(json!({
            "type": "realtime",
            "instructions": request.system,
            // Where every reply is a call, the model has nothing to say aloud.
            "output_modalities": [if request.forced { "text" } else { "audio" }],
            "audio": {
                "input": { "format": pcm, "turn_detection": null },
                "output": { "format": pcm, "voice": self.config.voice.as_deref().unwrap_or(DEFAULT_VOICE) },
            },
            "tools": tools.collect::<Json>(),
            "tool_choice": if request.forced { "required" } else { "auto" },
        }))
    }
}

impl Provider for RealtimeLink {
    fn reply(&self, request: &Request<'_>) -> BoxStream<'static, Result<Delta, Failure>> {
        let (reply, mut deltas) = mpsc::channel(64);
        let ask = Ask {
            session: self.session(request),
            messages: request.messages.to_vec(),
            speech: request.speech.cloned(),
            reply,
        };
        // If the task is gone or hopelessly behind, the reply ends unfinished, which is a failure.
        let _ = self.commands.try_send(Command::Ask(ask));
        let ended = stream::poll_fn(move |context| deltas.poll_recv(context))
            .chain(stream::iter([Err(Failure::Broken)]));
        ended
            .map(Result::transpose)
            .take_while(|delta| std::future::ready(delta.is_some()))
            .filter_map(std::future::ready)
            .boxed()
    }
}

impl Link for RealtimeLink {
    fn settle(&self, heard: Heard) {
        let _ = self.commands.try_send(Command::Settle(heard));
    }
}
