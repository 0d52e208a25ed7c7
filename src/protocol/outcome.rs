//! How a turn ended, and who decided.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The one way in which a turn ended.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The store's lines answered the question.
    Answer,
    /// The daemon asked which item or variant was meant.
    Clarify,
    /// The user was willing but lost, and was offered real questions.
    Guide,
    /// The question was off limits, or not in the store.
    Fallback,
    /// The user was handed to a person.
    Escalate,
    /// An action was read back for approval.
    ProposeAction,
    /// Only clean words of a model's were spoken.
    Chat,
}

/// Which step of the cascade answered. A stand-in never reports the live model.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    /// A rule that explained the whole utterance, or a safety or off-limits rule.
    Rule,
    /// A chip or a fact chosen on screen.
    Tap,
    /// The embedded selector.
    Embedded,
    /// The keyword rules, as the model or as the last stand-in.
    Keywords,
    /// The client's own model, through `draft`.
    Draft,
    /// The guard, with the store's line in place of a model's claim.
    Guard,
    /// An OpenAI-compatible server.
    Openai,
    /// Anthropic's Messages API.
    Anthropic,
    /// TypeSafe's typed decisions.
    Typesafe,
    /// OpenAI's Realtime API.
    Realtime,
}
