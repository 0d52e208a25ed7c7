//! What the router hands back, and what it remembers from one turn to the next.

use crate::contract::{Outcome, Via};
use crate::store::{FactId, FieldIx, Line, Subject};

/// What a conversation is about. It belongs to one snapshot of the store.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Context {
    pub(super) focus: Vec<Subject>,
    /// The fields that were last asked about, for "and the mocha?".
    pub(super) fields: Vec<FieldIx>,
    /// What was last listed or offered, in the order spoken, for "the second one".
    pub(super) offered: Vec<Subject>,
    /// A clarifying question is waiting for its answer.
    pub(super) is_asking: bool,
}

impl Context {
    /// A conversation in which "it" stands for these.
    pub fn about(focus: Vec<Subject>) -> Self {
        Self { focus, ..Self::default() }
    }

    /// Whether the router waits for the answer to a question of its own.
    pub fn is_asking(&self) -> bool {
        self.is_asking
    }

    /// Whether a bare name would go on with a question: "and the mocha?".
    pub fn follows_question(&self) -> bool {
        self.is_asking || !self.fields.is_empty()
    }

    /// What "it" stands for.
    pub fn focus(&self) -> &[Subject] {
        &self.focus
    }
}

/// The end of one turn's routing.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// What kind of answer it is.
    pub outcome: Outcome,
    /// Which step of the cascade gave it.
    pub via: Via,
    /// What to say. There is at least one line.
    pub lines: Vec<Line>,
    /// What to offer on screen.
    pub chips: Vec<FactId>,
    /// The context for the next turn.
    pub context: Context,
}
