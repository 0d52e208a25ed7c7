//! One connection: its requests, in order, and their replies.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Services;
use super::frame::{self, Frame};
use crate::audio::{Resampler, Sound, from_pcm};
use crate::protocol::Outcome;
use crate::speech::{Listener, Recognizer};

/// A peer that neither sends a whole event nor takes one for this long is disconnected.
const PATIENCE: Duration = Duration::from_secs(30);
/// Several minutes of speech.
const MOST_TEXT_BYTES: usize = 8000;
/// The longest utterance, and the wait before it.
const MOST_SECONDS: usize = Listener::LONGEST_SECONDS + 10;
const CHUNK_BYTES: usize = 4 << 10;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Request {
    Describe,
    Ping {
        text: Option<String>,
    },
    Transcript {
        text: String,
        context: Option<Conversation>,
    },
    AudioChunk {
        rate: u32,
        width: u8,
        channels: u8,
    },
    AudioStart,
    AudioStop,
    Synthesize {
        text: String,
    },
    SynthesizeStart,
    SynthesizeChunk {
        text: String,
    },
    SynthesizeStop,
    /// `transcribe` needs nothing done, and Wyoming has peers pass over what they do not know.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Conversation {
    conversation_id: Option<String>,
}

/// Speech that is still arriving.
struct Recording {
    rate: u32,
    resampler: Resampler,
    samples: Vec<f32>,
}

struct Connection {
    wire: BufReader<TcpStream>,
    services: Arc<Services>,
    recording: Option<Recording>,
    /// The text so far of a streamed request to speak.
    streamed: Option<String>,
}

/// Serves until the peer leaves. A failed request gets an `error` event, and ends the connection.
pub(super) async fn serve(stream: TcpStream, services: Arc<Services>) {
    let _ = stream.set_nodelay(true);
    let mut connection =
        Connection { wire: BufReader::new(stream), services, recording: None, streamed: None };
    if let Err(error) = connection.answer_all().await {
        tracing::debug!("a Wyoming request failed: {error:#}");
        let _ = connection.fail(&error).await;
    }
}

impl Connection {
    async fn answer_all(&mut self) -> anyhow::Result<()> {
        let mut under_way = None;
        loop {
            under_way = under_way.filter(|_| self.recording.is_some() || self.streamed.is_some());
            let read = timeout(PATIENCE, Frame::read(&mut self.wire)).await;
            let Some(Frame { kind, mut data, payload }) = read.context("no event came")?? else {
                return Ok(());
            };
            under_way.get_or_insert_with(|| self.services.engine.begin());
            data.insert("type".into(), kind.as_str().into());
            // The parser's own report could quote the user's words.
            let request = serde_json::from_value(data.into())
                .map_err(|_| anyhow!("`{kind}` lacks a field, or has one of the wrong type"))?;
            self.answer(request, &payload).await?;
        }
    }

    async fn answer(&mut self, request: Request, payload: &[u8]) -> anyhow::Result<()> {
        match request {
            Request::Describe => {
                self.send("info", info(&self.services.engine.config().wyoming.name)).await?
            }
            Request::Ping { text } => self.send("pong", json!({ "text": text })).await?,
            Request::Transcript { text, context } => {
                self.converse(&text, context.and_then(|context| context.conversation_id)).await?
            }
            Request::AudioStart => self.recording = None,
            Request::AudioChunk { rate, width, channels } => {
                let is_pcm = (width, channels) == (2, 1) && payload.len().is_multiple_of(2);
                ensure!(is_pcm, "audio must be whole 16-bit samples, in one channel");
                self.record(rate, payload)?;
            }
            Request::AudioStop => self.transcribe().await?,
            Request::SynthesizeStart => self.streamed = Some(String::new()),
            Request::SynthesizeChunk { text } => {
                let streamed = self.streamed.get_or_insert_default();
                streamed.push_str(&text);
                check_length(streamed)?;
            }
            // Within a stream it repeats the chunks, for servers that cannot stream.
            Request::Synthesize { .. } if self.streamed.is_some() => {}
            Request::Synthesize { text } => self.speak(text).await?,
            Request::SynthesizeStop => {
                let text = self.streamed.take().unwrap_or_default();
                self.speak(text).await?;
                self.send("synthesize-stopped", json!({})).await?;
            }
            Request::Other => {}
        }
        Ok(())
    }

    async fn converse(&mut self, words: &str, conversation: Option<String>) -> anyhow::Result<()> {
        let (text, outcome) = self.services.agent.reply(&self.services, words, conversation).await;
        if outcome == Outcome::Fallback {
            return self.send("not-handled", json!({ "text": text })).await;
        }
        let is_asking =
            matches!(outcome, Outcome::Clarify | Outcome::Guide | Outcome::ProposeAction)
                || text.ends_with('?');
        self.send("handled", json!({ "text": text, "continue_conversation": is_asking })).await
    }

    fn record(&mut self, rate: u32, pcm: &[u8]) -> anyhow::Result<()> {
        let recording = match &mut self.recording {
            Some(recording) => recording,
            none => {
                let resampler = Resampler::new(rate, Recognizer::RATE)?;
                none.insert(Recording { rate, resampler, samples: Vec::new() })
            }
        };
        ensure!(rate == recording.rate, "the sample rate changed within a recording");
        recording.samples.extend(recording.resampler.push(&from_pcm(pcm)));
        let fits = recording.samples.len() <= MOST_SECONDS * Recognizer::RATE as usize;
        ensure!(fits, "a recording has at most {MOST_SECONDS} seconds");
        Ok(())
    }

    async fn transcribe(&mut self) -> anyhow::Result<()> {
        let samples = self.recording.take().map(|it| [it.samples, it.resampler.finish()].concat());
        let sound = Sound { samples: samples.unwrap_or_default(), rate: Recognizer::RATE };
        let text = self.services.engine.transcribe(sound).await?;
        self.send("transcript", json!({ "text": text, "language": "en" })).await
    }

    async fn speak(&mut self, text: String) -> anyhow::Result<()> {
        check_length(&text)?;
        let services = self.services.clone();
        let (engine, clips) = (&services.engine, services.engine.clips());
        let script = services.scripts.write(engine, &text).await?;
        let format = json!({ "rate": clips.rate(), "width": 2, "channels": 1 });
        self.send("audio-start", format.clone()).await?;
        for spoken in script {
            for chunk in clips.get(&spoken).await?.pcm().chunks(CHUNK_BYTES) {
                self.write(frame::encode("audio-chunk", &format, chunk)).await?;
            }
        }
        self.send("audio-stop", json!({})).await
    }

    async fn fail(&mut self, error: &anyhow::Error) -> anyhow::Result<()> {
        self.send("error", json!({ "text": error.to_string() })).await?;
        self.wire.shutdown().await?;
        // Closing with bytes unread resets the connection, which could take the error with it.
        let mut nowhere = tokio::io::sink();
        timeout(Duration::from_secs(1), tokio::io::copy(&mut self.wire, &mut nowhere)).await??;
        Ok(())
    }

    async fn send(&mut self, kind: &str, data: Json) -> anyhow::Result<()> {
        self.write(frame::encode(kind, &data, &[])).await
    }

    async fn write(&mut self, event: Vec<u8>) -> anyhow::Result<()> {
        Ok(timeout(PATIENCE, self.wire.write_all(&event)).await??)
    }
}

fn check_length(text: &str) -> anyhow::Result<()> {
    ensure!(text.len() <= MOST_TEXT_BYTES, "a text to speak has at most {MOST_TEXT_BYTES} bytes");
    Ok(())
}

/// The answer to `describe`: each of the three services, with one English model or voice.
fn info(name: &str) -> Json {
    let about = json!({
        "name": name,
        "description": name,
        "version": env!("CARGO_PKG_VERSION"),
        "installed": true,
        "attribution": { "name": "Verbatim", "url": env!("CARGO_PKG_REPOSITORY") },
    });
    let with = |mut object: Json, key: &str, value: Json| {
        object[key] = value;
        object
    };
    let models = json!([with(about.clone(), "languages", json!(["en"]))]);
    let program = with(about.clone(), "models", models.clone());
    let voice = with(with(about, "voices", models), "supports_synthesize_streaming", true.into());
    json!({ "handle": [program], "asr": [program], "tts": [voice] })
}
