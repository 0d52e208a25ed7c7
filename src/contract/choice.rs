//! A model's tool calls once validated: every ID in them is the store's.

use super::Request;
use crate::protocol::EscalationReason;
use crate::spoken::Value;
use crate::store::{FactId, FieldIx, ItemIx, Store, Subject};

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
    Escalate(EscalationReason),
    /// Read an action back for the user's approval.
    Propose(Request),
}

impl Choice {
    /// The choice of one line. `guide`, `fallback` and `escalate` are outcomes of their own.
    fn of_line(id: FactId) -> Self {
        match id.as_str() {
            "guide" => Self::Guide,
            "fallback" => Self::Decline,
            "escalate" => Self::Escalate(EscalationReason::Requested),
            _ => Self::Answer(vec![id]),
        }
    }

    /// The same for an ID that the store may lack, which is declined.
    pub(super) fn of_id(store: &Store, id: &str) -> Self {
        store.line(id).map_or(Self::Decline, |line| Self::of_line(line.id().clone()))
    }

    pub(super) fn of_lines(ids: Vec<FactId>) -> Self {
        <[FactId; 1]>::try_from(ids).map_or_else(Self::Answer, |[id]| Self::of_line(id))
    }
}

/// A choice, with what levels 1 and 2 add to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// What to say.
    pub choice: Choice,
    /// How to show it.
    pub layout: Option<Layout>,
    /// The model's own words for the screen, which have yet to pass the guard.
    pub caption: Option<String>,
    /// From 0 to 1.
    pub confidence: Option<f64>,
}

/// A card other than the plain one for each line.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// All that is known of one subject.
    Item(Subject),
    /// Several subjects' names.
    List(Vec<Subject>),
    /// The chosen facts, side by side.
    Comparison,
    /// Questions to tap.
    Chips(Vec<FactId>),
}

impl From<Choice> for Selection {
    fn from(choice: Choice) -> Self {
        Self { choice, layout: None, caption: None, confidence: None }
    }
}

impl Selection {
    /// Two calls in one reply, as one. Plain answers add up, a proposal is never lost without a word,
    /// and otherwise the first call stands.
    pub fn and(mut self, other: Self) -> Self {
        match (&mut self.choice, &other.choice) {
            (Choice::Propose(first), Choice::Propose(second)) => first.left_out |= first != second,
            (_, Choice::Propose(_)) => return other,
            _ => {}
        }
        let are_plain =
            [&self, &other].iter().all(|one| one.layout.is_none() && one.confidence.is_none());
        if let (true, Choice::Answer(ids), Choice::Answer(mut more)) =
            (are_plain, &mut self.choice, other.choice)
        {
            more.retain(|id| !ids.contains(id));
            ids.extend(more);
            ids.truncate(MOST_IDS);
        }
        self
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
