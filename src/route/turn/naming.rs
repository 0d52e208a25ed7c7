//! The router's matching of names, for those who read words with a grammar of their own.

use std::ops::Range;

use super::{Means, Turn};
use crate::route::reading::{Fit, Thing};
use crate::route::{Context, Router};
use crate::store::{ItemIx, Subject};

/// Some words that name items, or seem to.
pub(crate) struct Naming {
    /// Their bytes in the phrase.
    pub bytes: Range<usize>,
    pub items: Vec<ItemIx>,
    pub fit: Fit,
}

impl Router {
    /// The names in a noun phrase: whole, in part or misheard.
    pub(crate) fn names_in(&self, phrase: &str) -> Vec<Naming> {
        let (text, context) = (format!("a {phrase}"), Context::default());
        let reading = Turn::new(self, &text, &context, Means::Rules).reading;
        let naming = |thing: &Thing| {
            let written = reading.written(&thing.span);
            let start = phrase.find(written).unwrap_or_default();
            Naming {
                bytes: start..start + written.len(),
                items: thing.items.clone(),
                fit: thing.fit,
            }
        };
        reading.things.iter().map(naming).collect()
    }

    /// An item's variants that have all these words. What they leave open stays as it was `before`.
    pub(crate) fn narrow(&self, item: ItemIx, keys: &[String], before: &[Subject]) -> Vec<Subject> {
        let context = Context::default();
        let turn = Turn::new(self, "", &context, Means::Rules);
        let assumed = before.first().map(|first| turn.shared_keys(before, first.item));
        let (variant, assumed) = (keys.to_vec(), assumed.unwrap_or_default());
        let thing = Thing { variant, assumed, ..Thing::new(0..0, vec![item]) };
        match &turn.subjects(&thing, &[]).concat()[..] {
            [whole] if whole.variant.is_none() && !self.store[item].variants.is_empty() => {
                self.store.variants(item).collect()
            }
            subjects => subjects.to_vec(),
        }
    }

    /// Whether a word picks a variant, here or in most shops.
    pub(crate) fn names_variant(&self, key: &str) -> bool {
        self.index.catalog.names_variant(key)
    }

    /// Whether a word is in the name of an item or a variant.
    pub(crate) fn knows(&self, key: &str) -> bool {
        self.index.catalog.knows(key)
    }

    /// Whether a word is something that people ask about, as "calories" is, with a field for it or not.
    pub(crate) fn is_topic(&self, key: &str) -> bool {
        self.index.cues.longest(&[key]).is_some()
    }

    /// The length of the phrase at the start of `keys` that asks about a field, as "price" does.
    pub(crate) fn cue(&self, keys: &[&str]) -> Option<usize> {
        self.index
            .cues
            .longest(keys)
            .filter(|(_, cue)| cue.field.is_some())
            .map(|(length, _)| length)
    }
}
