//! From the user's words to the store's lines: a cascade in which every path ends in an authored line.
//!
//! | part | job |
//! | --- | --- |
//! | `english` | common words, sounds and topics, from the files in `data` |
//! | `index` | the store's names, cues and groups |
//! | `reading` | words to questions, by grammar and vocabulary |
//! | `selector` | scores lines and fields by the author's examples |
//! | `turn` | the cascade, from questions to intents |
//! | `advice` | warnings for the store's author |
//! | `reply`, `listing` | intents to lines, chips and the next context |
//!
//! ```
//! # use std::sync::Arc;
//! # use verbatim::{route::{Context, Router}, store::Store};
//! let store = Store::from_toml(r#"
//!     fields.price.type = "money"
//!     items.tea = { name = "tea", variants = { small.price = "2", large.price = "3" } }
//! "#)?;
//! let router = Router::new(Arc::new(store), None)?;
//! let first = router.select("how much is a small tea", &Context::default());
//! let second = router.select("and the large one?", &first.context);
//! assert_eq!(second.lines[0].id().as_str(), "tea.large.price");
//! # Ok::<(), anyhow::Error>(())
//! ```

mod advice;
mod decision;
pub(crate) mod english;
mod index;
mod listing;
mod reading;
mod reply;
mod selector;
mod turn;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use decision::{Context, Decision};
pub(crate) use reading::{Fit, allowance};

use crate::contract::{Choice, Query, Via};
use crate::speech::{self, Embedder};
use crate::store::{FactId, Store};
use index::Index;
use reply::Intent;
use selector::Selector;
use turn::{Means, Patterns, Turn};

/// The figures by which the selector accepts a line, by name.
pub fn thresholds() -> serde_json::Value {
    let rounded = |figure: f32| (f64::from(figure) * 1000.0).round() / 1000.0;
    serde_json::json!({
        "margin_by_meaning": rounded(selector::BAR_BY_MEANING),
        "margin_by_keywords": rounded(selector::BAR_BY_SPELLING),
        "safety_score": rounded(turn::SAFETY_SCORE),
        "safety_share_of_winner": rounded(turn::SAFETY_SHARE),
    })
}

/// Routes for one snapshot of a store. It holds no conversation's state.
pub struct Router {
    store: Arc<Store>,
    index: Index,
    selector: Selector,
    patterns: Patterns,
}

impl Router {
    /// Indexes a store. Without an embedder, keywords do the selector's work.
    /// It blocks while it embeds the questions that are not yet in the user's cache folder.
    pub fn new(store: Arc<Store>, embedder: Option<Arc<Embedder>>) -> speech::Result<Self> {
        let selector = Selector::new(&store, embedder)?;
        let (index, patterns) = (Index::new(&store, selector.examples()), Patterns::new(&store));
        Ok(Self { store, index, selector, patterns })
    }

    /// Answers if a safety or off-limits rule matches, or if rules explain every word. It runs no inference.
    pub fn by_rule(&self, words: &str, context: &Context) -> Option<Decision> {
        Turn::new(self, words, context, Means::Rules).route().ok()
    }

    /// Answers if a safety or off-limits rule matches. It runs no inference.
    pub fn screen_by_rule(&self, words: &str, context: &Context) -> Option<Decision> {
        Turn::new(self, words, context, Means::Rules).screen()
    }

    /// Answers if a safety line or an off-limits topic takes the turn. It may run the embedder.
    pub fn screen(&self, words: &str, context: &Context) -> Option<Decision> {
        let turn = Turn::new(self, words, context, Means::Rules);
        turn.screen().or_else(|| turn.by(Means::Meaning).screen())
    }

    /// The whole cascade, with the selector as its model. It may run the embedder.
    pub fn select(&self, words: &str, context: &Context) -> Decision {
        Turn::new(self, words, context, Means::Rules).cascade(Means::Meaning)
    }

    /// The whole cascade, with keywords as its model. It runs no inference.
    pub fn by_keywords(&self, words: &str, context: &Context) -> Decision {
        Turn::new(self, words, context, Means::Rules).cascade(Means::Keywords)
    }

    /// Speaks the fact or the line with this exact ID.
    pub fn tap(&self, id: &str, context: &Context) -> Option<Decision> {
        Some(reply::decide(&self.store, vec![Intent::of(self.store.entry(id)?)], context, Via::Tap))
    }

    /// The few IDs that are likeliest to answer a query. It may run the embedder.
    pub fn find(&self, query: &Query, context: &Context) -> Vec<FactId> {
        Turn::new(self, &query.words, context, Means::Meaning).find(query)
    }

    /// Holds a model's choice to the items and fields that the user named. If nothing of it is
    /// left, rules or keywords answer under their own name. It runs no inference.
    pub fn resolve(&self, choice: Choice, words: &str, context: &Context, via: Via) -> Decision {
        let turn = Turn::new(self, words, context, Means::Rules);
        if let Some(screened) = turn.screen() {
            return screened;
        }
        match turn.check(choice, via) {
            intents if intents.is_empty() => turn.cascade(Means::Keywords),
            intents => reply::decide(&self.store, intents, context, via),
        }
    }
}
