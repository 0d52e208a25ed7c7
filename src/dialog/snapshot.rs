//! A store with everything that derives from it.

use std::sync::Arc;

use crate::contract::{self, Tool};
use crate::guard::{self, Guard};
use crate::route::Router;
use crate::store::Store;

/// One version of the store, its guard, its router and its prompt. A turn runs on exactly one.
pub struct Snapshot {
    /// The facts.
    pub store: Arc<Store>,
    /// The judge of a model's sentences.
    pub guard: Arc<Guard>,
    /// The rules and the embedded selector.
    pub router: Router,
    /// A live model's system prompt.
    pub prompt: String,
    /// A live model's tools.
    pub tools: Vec<Tool>,
}

impl Snapshot {
    /// Derives the rest from a store and the router that was built on it.
    pub fn new(store: Arc<Store>, router: Router) -> Self {
        let phrases: Vec<_> =
            guard::stock_phrases().chain(store.phrases().iter().map(String::as_str)).collect();
        Self {
            prompt: contract::system_prompt(&store, &phrases),
            tools: contract::tools(&store),
            guard: Arc::new(Guard::new(store.clone())),
            router,
            store,
        }
    }
}
