//! What a model may say back: the tools, the prompt, and the validation of its output.

mod choice;
mod prompt;
mod request;
mod tools;
mod typed;
mod validate;

use std::borrow::Cow;

use serde::Deserialize;

pub use choice::{Choice, Comparison, Filter, Layout, Query, Ranking, Selection};
pub use prompt::{Exchange, PROMPT_VERSION, evidence, found};
pub use request::{MOST_ROWS, Request, Wanted};
pub use tools::{Tool, intents};
pub use typed::{Decided, Distribution, SUM_TOLERANCE};
pub use validate::{Call, Rejection};

pub use crate::protocol::{Outcome, Via};
use crate::store::{FactId, Store};

/// How much a language model may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u8")]
pub enum Level {
    /// Pick one intent from a closed enum.
    Route = 1,
    /// Arrange cards, with short guarded captions.
    Render = 2,
    /// Converse, and select fact IDs.
    #[default]
    Converse = 3,
}

impl TryFrom<u8> for Level {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        [Self::Route, Self::Render, Self::Converse]
            .into_iter()
            .find(|level| *level as u8 == number)
            .ok_or("a level is 1, 2 or 3")
    }
}

/// The terms for one store at one level.
#[derive(Clone, Debug)]
pub struct Contract {
    /// How much the model may do.
    pub level: Level,
    /// The system prompt. It holds no fact, and is the same for every turn so that providers can cache it.
    pub prompt: String,
    /// The tools, which are also the same for every turn.
    pub tools: Vec<Tool>,
}

impl Contract {
    /// `stock_phrases` are sentences that the guard is known to pass.
    pub fn new(store: &Store, level: Level, stock_phrases: &[&str]) -> Self {
        Self {
            level,
            prompt: prompt::system(store, level, stock_phrases),
            tools: tools::at(store, level),
        }
    }

    /// Whether every reply must be a tool call.
    pub fn is_forced(&self) -> bool {
        self.level != Level::Converse
    }

    /// A turn's tools. Only a store with too many intents for one enum varies them, to a shortlist.
    pub fn tools_for(&self, store: &Store, likeliest: &[FactId]) -> Cow<'_, [Tool]> {
        if self.level == Level::Route
            && store.lines().len() + store.fields().len() > tools::MOST_INTENTS
        {
            return vec![tools::route_intent(store, Some(likeliest))].into();
        }
        self.tools.as_slice().into()
    }
}
