//! Checks a model's tool call against the closed schema and the store. No provider is trusted to.

mod action;
mod search;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::choice::MOST_IDS;
use super::tools::{FIELD_INTENT, intents};
use super::{Choice, Contract, Layout, Query, Selection};
use crate::protocol::EscalationReason;
use crate::store::{FactId, FieldIx, Store, Subject};

const MOST_CAPTION_CHARACTERS: usize = 60;

/// A valid tool call.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// Search, and come back to the model.
    Find(Query),
    /// End the turn.
    Select(Selection),
}

/// Why a call was refused. The text goes back to the model for its one repair, and nowhere else.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Rejection(String);

impl Rejection {
    pub(super) fn new(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }

    /// The rejection of a reply that was words, where a call was forced.
    pub fn of_prose() -> Self {
        Self::new("words are not accepted here; call a tool")
    }

    /// The tool result that asks for the repair.
    pub fn to_result(&self) -> String {
        serde_json::json!({ "error": self.0 }).to_string()
    }
}

/// Every tool's arguments but the search's and the proposal's. Its schema says which of them a tool takes.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    fact_ids: Vec<String>,
    #[serde(alias = "entities")]
    item_ids: Vec<String>,
    item_id: Option<String>,
    field: String,
    intent: String,
    confidence: Option<f64>,
    caption: Option<String>,
    reason: EscalationReason,
}

impl Contract {
    /// Validates one call. An unknown ID is dropped, and never taken for a near one.
    pub fn validate(&self, store: &Store, name: &str, arguments: &str) -> Result<Call, Rejection> {
        let tool = self
            .tools
            .iter()
            .find(|tool| tool.name == name)
            .ok_or_else(|| Rejection::new("there is no such tool"))?;
        let given: serde_json::Map<_, _> = read(arguments)?;
        if let Some(key) = given.keys().find(|key| tool.parameters["properties"].get(key).is_none())
        {
            return Err(Rejection(format!("this tool takes no `{key}`")));
        } else if name == "find_facts" {
            return search::query(store, read(arguments)?).map(Call::Find);
        } else if name == "propose_action" {
            let request = action::request(store, read(arguments)?)?;
            return Ok(Call::Select(Choice::Propose(request).into()));
        }
        let given: Arguments = read(arguments)?;
        let lines =
            || known(given.fact_ids.iter().filter_map(|id| Some(store.line(id)?.id().clone())));
        let subjects = || {
            known(given.item_ids.iter().chain(&given.item_id).filter_map(|id| store.subject(id)))
        };
        let all_of =
            |subjects: &[Subject]| Choice::Answer(facts(store, subjects, store.field_ixs()));
        let (choice, layout) = match name {
            "answer" | "show_fact" => (Choice::of_lines(lines()?), None),
            "clarify" => {
                (Choice::Clarify(known(subjects()?.iter().map(|subject| subject.item))?), None)
            }
            "guide" => (Choice::Guide, None),
            "decline" => (Choice::Decline, None),
            "escalate" => (Choice::Escalate(given.reason), None),
            "route_intent" => (intent(store, &given, subjects)?, None),
            "show_item" => {
                subjects().map(|subjects| (all_of(&subjects), Some(Layout::Item(subjects[0]))))?
            }
            "show_list" => {
                subjects().map(|subjects| (all_of(&subjects), Some(Layout::List(subjects))))?
            }
            "show_comparison" => (
                Choice::Answer(facts(store, &subjects()?, [field(store, &given.field)?])),
                Some(Layout::Comparison),
            ),
            "show_chips" => (Choice::Guide, lines().ok().map(Layout::Chips)),
            _ => unreachable!("every tool has an arm"),
        };
        // The items are the store's, and it knows nothing of the kind about them.
        let choice = if choice == Choice::Answer(Vec::new()) { Choice::Decline } else { choice };
        let caption =
            given.caption.filter(|caption| caption.chars().count() <= MOST_CAPTION_CHARACTERS);
        Ok(Call::Select(Selection { choice, layout, caption, confidence: given.confidence }))
    }
}

fn intent(
    store: &Store,
    given: &Arguments,
    subjects: impl Fn() -> Result<Vec<Subject>, Rejection>,
) -> Result<Choice, Rejection> {
    if !given.confidence.is_some_and(|confidence| (0.0..=1.0).contains(&confidence)) {
        return Err(Rejection::new("`confidence` is a number from 0 to 1"));
    }
    let intent = member(intents(store), &given.intent)
        .ok_or_else(|| Rejection::new("`intent` is not one of its values"))?;
    Ok(match intent.strip_prefix(FIELD_INTENT) {
        Some(id) => Choice::Answer(facts(store, &subjects()?, [field(store, id)?])),
        None => Choice::of_id(store, &intent),
    })
}

/// The enum's value that was meant. Anthropic's strict mode does not guarantee its letter case.
fn member<T: AsRef<str>>(values: impl Iterator<Item = T>, given: &str) -> Option<T> {
    values
        .filter(|value| value.as_ref().eq_ignore_ascii_case(given))
        .min_by_key(|value| value.as_ref() != given)
}

fn field(store: &Store, given: &str) -> Result<FieldIx, Rejection> {
    let id = member(store.fields().iter().map(|field| &field.id), given);
    id.and_then(|id| store.field(id))
        .ok_or_else(|| Rejection(format!("there is no field `{given}`")))
}

fn facts(
    store: &Store,
    subjects: &[Subject],
    fields: impl IntoIterator<Item = FieldIx> + Clone,
) -> Vec<FactId> {
    let about = |&subject| {
        fields.clone().into_iter().flat_map(move |field| store.facts_about(subject, field))
    };
    let ids: indexmap::IndexSet<_> =
        subjects.iter().flat_map(about).map(|fact| store.id(fact)).collect();
    ids.into_iter().collect()
}

fn read<T: DeserializeOwned>(arguments: &str) -> Result<T, Rejection> {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str(arguments)
        .map_err(|error| Rejection(format!("the arguments do not fit the schema: {error}")))
}

fn known<T: Eq + std::hash::Hash>(found: impl Iterator<Item = T>) -> Result<Vec<T>, Rejection> {
    let distinct: indexmap::IndexSet<_> = found.collect();
    match distinct.len() {
        0 => Err(Rejection::new(
            "none of these IDs is in the store; use IDs that you were given, or decline",
        )),
        1..=MOST_IDS => Ok(distinct.into_iter().collect()),
        _ => Err(Rejection(format!("give at most {MOST_IDS} IDs"))),
    }
}
