//! Language model providers: one trait for request and reply, and one for duplex.
//!
//! Nothing that they return is trusted.

mod anthropic;
mod config;
mod openai;
mod realtime;
mod sse;
mod typesafe;

use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value as Json;

pub use config::{ModelConfig, ModelKind};
pub use realtime::RATE as DUPLEX_RATE;
pub use typesafe::{Ballot, TypeSafe};

use crate::contract::{Tool, Via};

/// A model that is asked, and streams its reply.
pub trait Provider: Send + Sync {
    /// Sends a request. Dropping the stream cancels it, and a stream that ends without an error is whole.
    fn reply(&self, request: &Request<'_>) -> BoxStream<'static, Result<Delta, Failure>>;
}

/// A model that keeps each conversation on a connection of its own, and speaks.
pub trait Duplex: Send + Sync {
    /// A new conversation, which ends when the link is dropped.
    fn open(&self) -> Box<dyn Link>;
}

/// One conversation with a [`Duplex`] model.
pub trait Link: Provider {
    /// Ends a turn, making the provider's history match what was heard of it.
    fn settle(&self, heard: Heard);
}

/// What the user heard of a turn.
#[derive(Debug)]
pub struct Heard {
    /// How much of the model's own audio was played, unless all of it was.
    pub own_voice: Option<Duration>,
    /// The lines that the daemon spoke.
    pub lines: Vec<String>,
}

/// A live model.
pub enum Model {
    /// One that takes each request afresh.
    Requests(Box<dyn Provider>),
    /// One that keeps the conversation.
    Duplex(Box<dyn Duplex>),
    /// One that only chooses among options.
    Typed(TypeSafe),
}

impl Model {
    /// The live model that a configuration names, if it names one, and what its turns report.
    pub fn new(config: &ModelConfig) -> anyhow::Result<Option<(Self, Via)>> {
        config.check()?;
        Ok(Some(match config.kind {
            ModelKind::Embedded | ModelKind::Keywords => return Ok(None),
            ModelKind::Openai => {
                (Self::Requests(Box::new(openai::OpenAi::new(config)?)), Via::Openai)
            }
            ModelKind::Anthropic => {
                (Self::Requests(Box::new(anthropic::Anthropic::new(config)?)), Via::Anthropic)
            }
            ModelKind::Typesafe => (Self::Typed(TypeSafe::new(config)?), Via::Typesafe),
            ModelKind::Realtime => {
                (Self::Duplex(Box::new(realtime::Realtime::new(config)?)), Via::Realtime)
            }
        }))
    }
}

/// One step of the tool loop.
pub struct Request<'a> {
    /// The system prompt.
    pub system: &'a str,
    /// The tools on offer.
    pub tools: &'a [Tool],
    /// The turn so far.
    pub messages: &'a [Message],
    /// The user's speech at [`DUPLEX_RATE`], for a model that listens.
    pub speech: Option<&'a Bytes>,
    /// Whether the reply must be a call.
    pub forced: bool,
    /// The most tokens that the reply may take.
    pub max_tokens: u32,
}

/// A message in the tool loop.
#[derive(Clone, Debug)]
pub enum Message {
    /// The turn's evidence, or a request to repair a reply that was words.
    User(String),
    /// The model's calls, each with its result.
    Calls(Vec<(ToolCall, String)>),
}

/// A call as the model made it, not yet validated.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    /// The provider's ID, which the result repeats.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

impl ToolCall {
    /// The arguments for a request's history, where anything but an object fails the request.
    fn input(&self) -> Json {
        Json::Object(serde_json::from_str(&self.arguments).unwrap_or_default())
    }
}

/// The next part of a reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Delta {
    /// The model's own words.
    Text(String),
    /// The same words in its own voice, at [`DUPLEX_RATE`], and not aligned with them.
    Audio(Bytes),
    /// A call. These come only once the reply is known to be whole.
    Call(ToolCall),
    /// What the request cost.
    Usage {
        /// Tokens read.
        input: u32,
        /// Tokens written.
        output: u32,
    },
}

/// Why a model gave no usable reply. None holds the provider's words, which may quote the user or a key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// No connection could be made.
    #[error("the provider cannot be reached")]
    Unreachable,
    /// The provider refused the request.
    #[error("the provider answered with HTTP status {status}")]
    Status {
        /// The HTTP status.
        status: u16,
        /// How long it asked to be left alone.
        retry_after: Option<Duration>,
    },
    /// The model does not take a forced call.
    #[error("the model refuses a forced tool call")]
    ForcingRefused,
    /// The stream broke off, held an error, or was not in the provider's protocol.
    #[error("the provider's stream broke off")]
    Broken,
    /// The model or the provider's filter refused.
    #[error("the model refused")]
    Refused,
    /// The turn's time ran out.
    #[error("the model took too long")]
    Timeout,
    /// The turn's tokens ran out.
    #[error("the model wrote too much")]
    TooLong,
    /// The turn's steps ran out.
    #[error("the model searched without end")]
    TooManySteps,
    /// The output broke its schema, even after any repair.
    #[error("the model's output broke its schema")]
    Invalid,
    /// The provider failed lately, and was not asked.
    #[error("the provider is being left alone after a failure")]
    Resting,
}

impl Failure {
    fn of_status(status: StatusCode, headers: &HeaderMap) -> Self {
        let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
        let seconds =
            number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"));
        let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Self::Status { status: status.as_u16(), retry_after }
    }
}

/// A string in a provider's event, which is empty if it is missing.
fn text(json: &Json) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

/// A count of tokens in a provider's event, which is 0 if it is missing.
fn tokens(json: &Json) -> u32 {
    json.as_u64().unwrap_or(0) as u32
}
