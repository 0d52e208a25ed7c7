//! Language model providers, behind one trait. Nothing that they return is trusted.

mod config;
mod openai;
mod sse;

use std::time::Duration;

use futures_util::stream::BoxStream;

pub use config::{ModelConfig, ModelKind};

use crate::contract::{Tool, Via};

/// A model that is asked over HTTP and streams its reply.
pub trait Provider: Send + Sync {
    /// What a turn that this provider answered reports.
    fn via(&self) -> Via;

    /// Sends a request. Dropping the stream cancels it, and a stream that ends without an error is whole.
    fn reply(&self, request: &Request<'_>) -> BoxStream<'static, Result<Delta, Failure>>;
}

/// The provider that a configuration names, if it names a live one.
pub fn provider(config: &ModelConfig) -> anyhow::Result<Option<Box<dyn Provider>>> {
    config.check()?;
    Ok(match config.kind {
        ModelKind::Embedded | ModelKind::Keywords => None,
        ModelKind::Openai => Some(Box::new(openai::OpenAi::new(config)?)),
    })
}

/// One step of the tool loop.
pub struct Request<'a> {
    /// The system prompt.
    pub system: &'a str,
    /// The tools on offer.
    pub tools: &'a [Tool],
    /// The turn so far.
    pub messages: &'a [Message],
    /// The most tokens that the reply may take.
    pub max_tokens: u32,
}

/// A message in the tool loop.
#[derive(Clone, Debug)]
pub enum Message {
    /// The turn's evidence.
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

/// The next part of a reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Delta {
    /// The model's own words.
    Text(String),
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
    /// A call was still invalid after its repair.
    #[error("the model's tool call was invalid twice")]
    Invalid,
    /// The provider failed lately, and was not asked.
    #[error("the provider is being left alone after a failure")]
    Resting,
}
