//! An action as a person is asked to approve it, and what became of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Names one proposal among all that any daemon ever makes. It is also the idempotency key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ProposalId(pub String);

/// Exactly what is read back, and exactly what is delivered once it is approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    /// The ID of one of the store's actions, or `escalate`.
    pub action: String,
    /// What it is for.
    pub items: Vec<PreviewItem>,
    /// The shown form of the total, if the action has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<String>,
    /// The same as a plain decimal, for a program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<String>,
    /// The ISO code of its currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// Why a person is wanted, for `escalate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<EscalationReason>,
    /// The read-back as it is shown, with anything that could not be included.
    pub text: String,
}

/// One row of a preview.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PreviewItem {
    /// The item's ID.
    pub item: String,
    /// Its variant's ID, if it has variants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// How many.
    pub quantity: u32,
    /// The chosen value of each option, by the option's ID.
    pub options: BTreeMap<String, String>,
    /// The row as it is read back.
    pub text: String,
    /// The shown form of the whole row's price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<String>,
}

/// Why a person is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EscalationReason {
    /// The user asked for one.
    #[default]
    Requested,
    /// The user is unhappy with something.
    Complaint,
    /// The user needs something that the store has no fact or action for.
    Unanswered,
}

/// How a proposal ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActionStatus {
    /// It is in the journal, and the webhook, if there is one, has accepted it.
    Done,
    /// It is in the journal, and the webhook is still being tried.
    Pending,
    /// It could not be written down, or the webhook refused it. It will not be tried again.
    Failed,
    /// The user said no.
    Declined,
    /// It was changed, timed out, or was interrupted while being read back.
    Void,
}
