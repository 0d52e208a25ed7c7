//! A store with everything that derives from it.

use std::sync::Arc;

use super::screen;
use crate::contract::{Contract, Level};
use crate::guard::{self, Guard};
use crate::order::{Counter, Vocabulary};
use crate::protocol::Chip;
use crate::route::{Context, Router};
use crate::store::Store;

/// One version of the store, its guard, its router and its prompt. A turn runs on exactly one.
pub struct Snapshot {
    /// The facts.
    pub store: Arc<Store>,
    /// The judge of a model's sentences.
    pub guard: Arc<Guard>,
    /// The rules and the embedded selector.
    pub router: Router,
    /// A live model's prompt and tools.
    pub contract: Contract,
    vocabulary: Vocabulary,
}

impl Snapshot {
    /// Derives the rest from a store and the router that was built on it.
    pub fn new(store: Arc<Store>, router: Router, level: Level) -> Self {
        Self {
            contract: Self::contract(&store, level),
            guard: Arc::new(Guard::new(store.clone())),
            vocabulary: Vocabulary::new(&store),
            router,
            store,
        }
    }

    /// What takes orders.
    pub fn counter(&self) -> Counter<'_> {
        Counter { store: &self.store, router: &self.router, vocabulary: &self.vocabulary }
    }

    /// The questions that go with the greeting, for a screen to offer before anyone speaks.
    pub fn starters(&self) -> Vec<Chip> {
        let greeting = self.router.tap("greeting", &Context::default());
        let ids = greeting.iter().flat_map(|decision| &decision.chips);
        ids.filter_map(|id| screen::chip(&self.store, id)).collect()
    }

    /// A store's contract, which steers the model toward phrases that pass the guard and are baked.
    pub fn contract(store: &Store, level: Level) -> Contract {
        let phrases: Vec<_> = store
            .phrases()
            .iter()
            .map(String::as_str)
            .chain(guard::stock_phrases().map(|phrase| phrase as &str))
            .collect();
        Contract::new(store, level, &phrases)
    }
}
