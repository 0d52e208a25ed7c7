//! From a customer's words to an order that can be read back. It has no clock, socket or inference.
//!
//! | part | job |
//! | --- | --- |
//! | `grammar`, `vocabulary` | the English of ordering, and the store's words for its options |
//! | `marks`, `names` | what each word is |
//! | `clauses`, `phrases`, `reading` | what the words do, if they are meant for the order at all |
//! | `edit`, `counts`, `details` | the [`Basket`] after them |
//! | `vetting` | the basket that a model proposes, held to the same words |
//! | `review`, `question` | stock, options and limits; then a question or a [`ReadBack`] |
//!
//! ```
//! # use std::sync::Arc;
//! # use verbatim::{order::*, route::{Context, Router}, store::Store};
//! let store = Arc::new(Store::from_toml(r#"
//!     fields.price.type = "money"
//!     items.tea = { name = "tea", price = "2.50" }
//!     options.milk.values = ["oat milk", "whole milk"]
//!     actions.order = { options = ["milk"], total = "price" }
//! "#)?);
//! let (router, vocabulary) = (Router::new(store.clone(), None)?, Vocabulary::new(&store));
//! let counter = Counter { store: &store, router: &router, vocabulary: &vocabulary };
//! let said = counter.read("two teas, one with oat", Stage::Idle, &Context::default()).unwrap();
//! let Act::Edit(edit) = said.act else { panic!() };
//! let Review::Ready(read_back) = counter.apply(None, edit).review(&store) else { panic!() };
//! assert_eq!(
//!     read_back.preview().text,
//!     "Here is your order. 1 tea: oat milk. 1 tea. That comes to $5.00."
//! );
//! # Ok::<(), anyhow::Error>(())
//! ```

mod basket;
mod clauses;
mod counts;
mod details;
mod edit;
mod grammar;
mod marks;
mod names;
mod phrases;
mod question;
mod reading;
mod review;
#[cfg(test)]
mod tests;
mod vetting;
mod vocabulary;

pub use basket::Basket;
pub use reading::{Act, Edit, Said, Stage};
pub use review::{ReadBack, Review, fixed};
pub use vocabulary::Vocabulary;

use crate::route::Router;
use crate::store::Store;

/// A name that fits more items than this is asked about by its first few.
const MOST_CANDIDATES: usize = 200;

/// Where orders are taken: one snapshot's store, with what is needed to understand them.
#[derive(Clone, Copy)]
pub struct Counter<'a> {
    /// The items, options and actions.
    pub store: &'a Store,
    /// It finds the names.
    pub router: &'a Router,
    /// The words for the options and actions.
    pub vocabulary: &'a Vocabulary,
}
