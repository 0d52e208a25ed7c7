//! What a client sends.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ErrorCode, ProposalId, ResponseId, ServerMessage, TurnId};

/// A client's text frame. Unknown keys are ignored.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    /// The user's words, from the client's own recogniser.
    Transcript {
        /// All of the words so far.
        text: String,
        /// Whether the user has finished.
        #[serde(rename = "final", default = "yes")]
        is_final: bool,
        /// `false` if the client's own model will reply, through `draft`.
        #[serde(default = "yes")]
        route: bool,
    },
    /// The next piece of the client's own model's reply, to be guarded and voiced.
    Draft {
        /// The piece, which is joined to the last with nothing between.
        #[serde(default)]
        text: String,
        /// Whether the reply is complete.
        #[serde(rename = "final", default)]
        is_final: bool,
        /// The turn that it answers. A piece for an earlier turn is dropped.
        turn: Option<TurnId>,
    },
    /// A chip or a fact chosen on screen.
    Tap {
        /// Its ID.
        id: String,
    },
    /// The user's answer to a proposal.
    Confirm {
        /// The proposal, which must be this conversation's open one.
        proposal: ProposalId,
        /// Whether to carry it out.
        approve: bool,
    },
    /// How much of a line was really heard.
    Played {
        /// The line's response.
        response: ResponseId,
        /// The line's position in it.
        line: u32,
        /// Milliseconds from the line's start.
        ms: f64,
    },
    /// The end of speech, for push to talk.
    #[serde(rename = "audio.end")]
    AudioEnd,
    /// Stop speaking.
    Interrupt,
    /// Start a new conversation.
    Reset,
}

fn yes() -> bool {
    true
}

impl ClientMessage {
    /// Reads a text frame, or gives the `error` that names what is wrong with it.
    pub fn parse(frame: &str) -> Result<Self, ServerMessage> {
        serde_json::from_str(frame).map_err(|error| {
            let message = error.to_string();
            match error.is_data() {
                false => ServerMessage::error(
                    ErrorCode::BadJson,
                    format!("the frame is not valid JSON: {message}"),
                ),
                true if message.starts_with("unknown variant") => ServerMessage::error(
                    ErrorCode::UnknownType,
                    message.replacen("variant", "type", 1),
                ),
                true => ServerMessage::error(ErrorCode::BadMessage, message),
            }
        })
    }
}
