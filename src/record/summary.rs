//! The allow-listed fields of each kind of record. Every text is an ID or a version, never words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::protocol::{ActionStatus, CancelReason, Outcome, Stages, Via};

const MOST_ID_BYTES: usize = 256;
const MOST_IDS: usize = 64;

/// A turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// When it ended, in milliseconds since 1970.
    pub at_ms: i64,
    /// How it ended, unless it was interrupted first.
    pub outcome: Option<Outcome>,
    /// Which step of the cascade answered.
    pub via: Option<Via>,
    /// Why the model's own choice is not what was spoken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The lines that were sent.
    pub lines: Vec<LineHeard>,
    /// What it ran on.
    pub versions: Versions,
    /// The time of each stage.
    pub ms: Stages,
    /// What a live model read and wrote.
    pub tokens: Tokens,
    /// Invalid calls that the model was asked to repair.
    pub repairs: u32,
}

/// One line, and how much of it was heard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LineHeard {
    /// Its ID, or null for a model's clean words.
    pub id: Option<String>,
    /// The milliseconds that were heard.
    pub heard_ms: u32,
    /// Its whole length.
    pub of_ms: u32,
}

/// What a turn ran on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Versions {
    /// The store's hash.
    pub store: String,
    /// The prompt's version.
    pub prompt: u32,
    /// The model's name.
    pub model: String,
}

/// A live model's tokens, as it reported them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tokens {
    /// Read.
    pub input: u32,
    /// Written.
    pub output: u32,
}

/// Why a model's own choice is not what was spoken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The output broke its schema, even after a repair.
    Invalid,
    /// The model used all of its steps or tokens without choosing.
    OverBudget,
    /// The provider could not be reached, or is being left alone after a failure.
    Unreachable,
    /// The provider answered with an error, or its stream broke off.
    ProviderError,
    /// The model refused.
    Refused,
    /// The turn's time ran out.
    Timeout,
    /// The choice had too little confidence.
    Uncertain,
    /// The guard cancelled the model's words.
    Guarded,
}

/// The four kinds of failure, which have different cures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The output did not fit the contract.
    Schema,
    /// The service failed.
    Provider,
    /// The model was not sure.
    Uncertain,
    /// The model was sure, and wrong. Only `eval` can know this.
    WrongJudgment,
}

impl FailureKind {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Schema, Self::Provider, Self::Uncertain, Self::WrongJudgment];
}

impl Reason {
    /// The kind of failure. A guard's cancel is counted by itself.
    pub fn kind(self) -> Option<FailureKind> {
        match self {
            Self::Invalid | Self::OverBudget => Some(FailureKind::Schema),
            Self::Unreachable | Self::ProviderError | Self::Refused | Self::Timeout => {
                Some(FailureKind::Provider)
            }
            Self::Uncertain => Some(FailureKind::Uncertain),
            Self::Guarded => None,
        }
    }
}

/// A response that the guard cancelled. The model's words are never recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancel {
    /// When its turn ended, in milliseconds since 1970.
    pub at_ms: i64,
    /// The verdict.
    pub reason: CancelReason,
    /// The facts that the claim was held against.
    pub facts: Vec<String>,
    /// What it ran on.
    pub versions: Versions,
}

/// A case that `eval` judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judgment {
    /// When, in milliseconds since 1970.
    pub at_ms: i64,
    /// The IDs that the case expects.
    pub expected: Vec<String>,
    /// The IDs that were spoken.
    pub spoken: Vec<String>,
    /// Whether a fact was spoken that the case does not expect.
    pub is_wrong: bool,
}

/// How a proposal ended. What was in it is in the journal, if it was approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// When, in milliseconds since 1970.
    pub at_ms: i64,
    /// The proposal's ID.
    pub proposal: String,
    /// The action's ID.
    pub action: String,
    /// What the customer was told.
    pub status: ActionStatus,
}

/// The stand-in for a summary that failed validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Invalid {
    /// When, in milliseconds since 1970.
    pub at_ms: i64,
    /// The kind that it would have been.
    pub of: String,
}

pub(super) fn are_ids<'a>(ids: impl IntoIterator<Item = &'a String>) -> bool {
    let is_id = |id: &String| {
        id.len() <= MOST_ID_BYTES
            && id.chars().all(|c| c.is_alphanumeric() || "._-:/@+".contains(c))
    };
    ids.into_iter().enumerate().all(|(position, id)| position < MOST_IDS && is_id(id))
}

impl Turn {
    pub(super) fn is_valid(&self) -> bool {
        let Stages { route, model, voice } = self.ms;
        are_ids(self.lines.iter().flat_map(|line| &line.id))
            && are_ids([&self.versions.store, &self.versions.model])
            && self.lines.iter().all(|line| line.heard_ms <= line.of_ms)
            && [route, model, voice].iter().all(|ms| ms.is_finite() && *ms >= 0.0)
    }
}

impl Cancel {
    pub(super) fn is_valid(&self) -> bool {
        are_ids(&self.facts) && are_ids([&self.versions.store, &self.versions.model])
    }
}

impl Judgment {
    pub(super) fn is_valid(&self) -> bool {
        are_ids(&self.expected) && are_ids(&self.spoken)
    }
}

impl Action {
    pub(super) fn is_valid(&self) -> bool {
        are_ids([&self.proposal, &self.action])
    }
}

impl Invalid {
    pub(super) fn is_valid(&self) -> bool {
        are_ids([&self.of])
    }
}
