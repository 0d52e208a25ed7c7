//! A request for an action: nothing but the store's IDs, quantities and closed option values.

use std::collections::BTreeMap;

use crate::store::{ActionIx, OptionIx, Subject};

/// The rows of one action. More is too long a read-back for anyone to check.
pub const MOST_ROWS: usize = 12;

/// What a model proposes. It has yet to be checked for stock and limits, read back and approved.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The action.
    pub action: ActionIx,
    /// All of its rows, those of earlier turns included.
    pub items: Vec<Wanted>,
    /// Whether the user asked for something more, which the model found no ID for.
    pub left_out: bool,
}

/// One row of a request.
#[derive(Clone, Debug, PartialEq)]
pub struct Wanted {
    /// The item, and its variant if the user has chosen one.
    pub subject: Subject,
    /// How many, from 1.
    pub quantity: u32,
    /// The position of the chosen value, for each option that has one.
    pub options: BTreeMap<OptionIx, usize>,
}
