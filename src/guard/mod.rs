//! The verdict on each sentence of a model's own words.
//!
//! A sentence is `clean` only when all of it fits the grammar in `data/clean.txt`. Nothing else is
//! ever voiced, so the promise rests on that grammar alone. Reading claims decides what happens to
//! the rest: the store's line in its place, silence, or a cancelled response.
//!
//! ```
//! # use std::sync::Arc;
//! # use verbatim::{guard::{Guard, Verdict}, store::Store};
//! let guard = Guard::new(Arc::new(Store::from_toml(r#"
//!     fields.price.type = "money"
//!     items.scone = { name = "scone", price = "3.25" }
//! "#)?));
//! let judgement = guard.judge("It's three fifty.", "how much is a scone", &[]);
//! assert_eq!(judgement.verdict, Verdict::Mismatch);
//! assert_eq!(judgement.facts, ["scone.price"]);
//! # Ok::<(), verbatim::store::Problems>(())
//! ```

mod claims;
mod clean;
mod cues;
mod gates;
mod grammar;
mod heard;
mod judgement;
mod lexicon;
mod sentence;
mod splitter;
mod stream;
mod topics;
mod vocabulary;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use clean::stock_phrases;
pub use judgement::{Claim, Cleared, Judgement, Reason, Verdict};
pub use stream::Stream;

use crate::store::{Store, Subject};

/// What the guard knows about one snapshot of the store.
#[derive(Debug)]
pub struct Guard {
    store: Arc<Store>,
    vocabulary: vocabulary::Vocabulary,
    cues: cues::Cues,
    topics: topics::Topics,
}

impl Guard {
    /// Derives the guard's vocabulary from the store.
    pub fn new(store: Arc<Store>) -> Self {
        let vocabulary = vocabulary::Vocabulary::new(&store);
        let cues = cues::Cues::new(&store);
        let topics = topics::Topics::new(&store);
        Self { store, vocabulary, cues, topics }
    }

    /// Judges a reply to `heard`, the user's words, exactly as a [`Stream`] would. Of several
    /// sentences, the gravest verdict stands for all.
    pub fn judge(&self, text: &str, heard: &str, focus: &[Subject]) -> Judgement {
        Judgement::merged(self.judge_each(text, heard, focus), text)
    }

    /// Judges each sentence of a reply that is already whole.
    pub fn judge_each(&self, text: &str, heard: &str, focus: &[Subject]) -> Vec<Judgement> {
        let mut stream = Stream::new(self, heard, focus);
        let mut judgements = stream.push(text);
        judgements.extend(stream.finish());
        judgements
    }
}
