//! What the daemon sends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ActionStatus, Card, Chip, Outcome, Preview, ProposalId, ResponseId, Stages, TurnId, Via,
};

/// The daemon's text frame.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    /// The first frame of a connection.
    Ready {
        /// The protocol's version.
        protocol: u32,
        /// The sample rate of the daemon's audio.
        rate: u32,
        /// The store's version hash.
        store: String,
        /// What answers when no rule does.
        model: Via,
    },
    /// The daemon hears that someone has begun to speak.
    #[serde(rename = "speech.started")]
    SpeechStarted,
    /// A new snapshot of the store is in use.
    #[serde(rename = "store.changed")]
    StoreChanged {
        /// Its version hash.
        store: String,
    },
    /// The user's words, as the daemon takes them.
    Transcript {
        /// The turn that they belong to.
        turn: TurnId,
        /// All of the words so far.
        text: String,
        /// Whether the user has finished.
        #[serde(rename = "final")]
        is_final: bool,
    },
    /// A response has begun. It ends in exactly one of `response.done` and `response.cancelled`.
    #[serde(rename = "response.start")]
    ResponseStart {
        /// The response.
        response: ResponseId,
        /// The turn that it answers.
        turn: TurnId,
        /// The cancelled response that it replaces.
        #[serde(skip_serializing_if = "Option::is_none")]
        corrects: Option<ResponseId>,
    },
    /// One line. Its audio follows in binary frames.
    Say {
        /// The response.
        response: ResponseId,
        /// The line's position in it, from 0.
        line: u32,
        /// Whose words these are.
        origin: Origin,
        /// The ID of a line of the store's.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<String>,
        /// The shown form.
        text: String,
        /// How many samples follow.
        samples: usize,
    },
    /// What to put on a screen. Every fact in it is from the store.
    Show {
        /// The response.
        response: ResponseId,
        /// The facts and lines being spoken.
        cards: Vec<Card>,
        /// Questions to offer. A client sends a chosen one's ID in `tap`.
        chips: Vec<Chip>,
        /// A level 2 model's heading, which the guard found to state no fact.
        #[serde(skip_serializing_if = "Option::is_none")]
        caption: Option<String>,
    },
    /// An action is being read back for approval. It ends in exactly one `action.result`.
    Proposal {
        /// What `confirm` names it by.
        proposal: ProposalId,
        /// The response that reads it back.
        response: ResponseId,
        /// What would be done.
        #[serde(flatten)]
        preview: Box<Preview>,
    },
    /// A proposal has ended.
    #[serde(rename = "action.result")]
    ActionResult {
        /// The proposal.
        proposal: ProposalId,
        /// Its action.
        action: String,
        /// How it ended.
        status: ActionStatus,
    },
    /// Drop the audio that is not yet played.
    Flush,
    /// A response was stopped.
    #[serde(rename = "response.cancelled")]
    ResponseCancelled {
        /// The response.
        response: ResponseId,
        /// Why.
        reason: CancelReason,
        /// The facts that a wrong claim was held against.
        facts: Vec<String>,
    },
    /// All of a response has been sent, though not yet heard.
    #[serde(rename = "response.done")]
    ResponseDone {
        /// The response.
        response: ResponseId,
        /// How the turn ended.
        outcome: Outcome,
        /// Which step of the cascade answered.
        via: Via,
        /// The store's lines that were spoken.
        ids: Vec<String>,
    },
    /// A turn is over, and has been heard. It is sent only with `?recap=on`.
    Recap {
        /// The turn.
        turn: TurnId,
        /// Where its time went.
        ms: Stages,
        /// Whether the live model gave no usable reply, so that a stand-in answered.
        model_failed: bool,
    },
    /// A frame was refused, or something failed. The conversation goes on.
    Error {
        /// The kind of error.
        code: ErrorCode,
        /// Its cause, for a developer.
        message: String,
    },
}

impl ServerMessage {
    /// An `error` event.
    pub fn error(code: ErrorCode, message: impl Into<String>) -> Self {
        Self::Error { code, message: message.into() }
    }
}

/// Whose words a line holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The store's.
    Store,
    /// A model's, which the guard found to state no fact.
    Model,
}

/// Why a response was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CancelReason {
    /// A claim contradicted the store.
    Mismatch,
    /// The store could not back a claim.
    Unsupported,
    /// The user spoke, tapped or asked to stop, or a fact changed under it.
    Interrupted,
    /// A draft was never finished.
    Timeout,
    /// A draft was too long to guard.
    Error,
}

/// The kind of an `error` event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// A text frame was not JSON.
    BadJson,
    /// A frame's `type` is not in the protocol.
    UnknownType,
    /// A frame lacks a field, or has one of the wrong type.
    BadMessage,
    /// A frame, a transcript or a draft is over its limit.
    TooLarge,
    /// Turns are coming faster than the limit, or than they can be heard.
    TooFast,
    /// A transcript has no words.
    EmptyTranscript,
    /// A tapped ID is not in the store.
    UnknownId,
    /// A `confirm` names no proposal that is open in this conversation.
    UnknownProposal,
    /// A line could not be voiced, and was sent as text alone.
    VoiceFailed,
    /// Some of an utterance was lost or could not be recognised, so it started no turn.
    SpeechLost,
    /// More people are talking than can be heard, so a new conversation's utterance started no turn.
    Busy,
}
