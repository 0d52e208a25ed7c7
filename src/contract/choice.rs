//! A model's tool calls once validated: every ID in them is the store's.

use crate::spoken::Value;
use crate::store::{FactId, FieldIx, ItemIx};

/// More lines than this are a recital, and not an answer.
pub(super) const MOST_IDS: usize = 6;

/// A call that ends the turn.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// Speak these lines. There is at least one.
    Answer(Vec<FactId>),
    /// Ask which of these items is meant. There is at least one.
    Clarify(Vec<ItemIx>),
    /// Offer some real questions.
    Guide,
    /// The question is off limits, or not in the store.
    Decline,
    /// Hand the user to a person.
    Escalate,
}

impl Choice {
    /// Two calls in one reply, as one. Answers add up, and otherwise the first call stands.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Answer(mut ids), Self::Answer(mut more)) => {
                more.retain(|id| !ids.contains(id));
                ids.extend(more);
                ids.truncate(MOST_IDS);
                Self::Answer(ids)
            }
            (first, _) => first,
        }
    }
}

/// A search of the store.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// What to look for, in the user's or the model's words.
    pub words: String,
    /// Conditions that every item must be known to meet.
    pub filters: Vec<Filter>,
    /// The order of the items, for "the cheapest".
    pub ranking: Option<Ranking>,
}

/// A condition on one field.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// The field.
    pub field: FieldIx,
    /// How its value must compare.
    pub comparison: Comparison,
    /// What it is compared with, of the field's type. For a list, entries that it must contain.
    pub value: Value,
}

/// How a value must compare. No comparison says that a list lacks something: that is never inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// Equal to it, or for a list, containing it.
    Is,
    /// Less than it.
    Under,
    /// No more than it.
    AtMost,
    /// More than it.
    Over,
    /// No less than it.
    AtLeast,
}

/// An order by one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    /// The smallest value first.
    Lowest(FieldIx),
    /// The largest value first.
    Highest(FieldIx),
}
