//! What a customer can ask to have done, and with which options.

use std::ops::Index;

use rust_decimal::Decimal;

use super::{ActionIx, FieldIx, ItemIx, Line, OptionIx, Store, Subject};
use crate::spoken::Value;

/// Something that can be asked for with an item, such as its milk.
#[derive(Debug)]
pub struct OptionSet {
    /// Its key in a proposal.
    pub id: String,
    /// The values, of which an item takes at most one.
    pub values: Vec<OptionValue>,
    /// The items that take it. `None` is all of them.
    pub items: Option<Vec<ItemIx>>,
}

impl OptionSet {
    /// The ID as words: "milk".
    pub fn label(&self) -> String {
        super::ids::label(&self.id)
    }
}

/// One value of an option.
#[derive(Debug)]
pub struct OptionValue {
    /// What read-backs call it.
    pub name: String,
    /// What else people call it.
    pub aliases: Vec<String>,
    /// What it adds to the price.
    pub extra: Decimal,
}

/// Something that a customer can ask to have done.
#[derive(Debug)]
pub struct Action {
    /// Its name in a proposal.
    pub id: String,
    /// Example requests, with `{name}` for the item.
    pub asks: Vec<String>,
    /// Whether it is for items, as an order is and a call for staff is not.
    pub takes_items: bool,
    /// The items that it can be for. `None` is all of them.
    pub items: Option<Vec<ItemIx>>,
    /// Its options.
    pub options: Vec<OptionIx>,
    /// Those of them that must be chosen.
    pub required: Vec<OptionIx>,
    /// The money field that is added up.
    pub total: Option<FieldIx>,
    /// The flag or the count that says whether an item can be had.
    pub stock: Option<FieldIx>,
    /// The most of one item that can be asked for.
    pub most: u32,
    /// The first line of its read-back.
    pub opening: Line,
    /// The line for when it has been carried out.
    pub done: Line,
}

impl Action {
    /// The ID of the action that buys something, and has an order's wording by default.
    pub const ORDER: &str = "order";
}

impl Store {
    /// The action with this ID.
    pub fn action(&self, id: &str) -> Option<ActionIx> {
        self.actions.iter().position(|action| action.id == id).map(ActionIx::new)
    }

    /// The option with this ID.
    pub fn option(&self, id: &str) -> Option<OptionIx> {
        self.options.iter().position(|option| option.id == id).map(OptionIx::new)
    }

    /// The position of every value of every option.
    pub fn option_values(&self) -> impl Iterator<Item = (OptionIx, usize)> {
        let options = (0..self.options.len()).map(OptionIx::new);
        options.flat_map(|option| (0..self[option].values.len()).map(move |value| (option, value)))
    }

    /// An option's ID with one of its values: `milk=oat milk`.
    pub fn option_value_id(&self, option: OptionIx, value: usize) -> String {
        format!("{}={}", self[option].id, self[option].values[value].name)
    }

    /// Whether an action can be for this subject. One with no known price cannot be totalled.
    pub fn offers(&self, action: ActionIx, subject: Subject) -> bool {
        let Action { takes_items, items, total, .. } = &self[action];
        *takes_items
            && items.as_ref().is_none_or(|items| items.contains(&subject.item))
            && total.is_none_or(|field| !self.facts_about(subject, field).is_empty())
    }

    /// Whether an item can have this option in this action.
    pub fn takes(&self, action: ActionIx, item: ItemIx, option: OptionIx) -> bool {
        self[action].options.contains(&option)
            && self[option].items.as_ref().is_none_or(|items| items.contains(&item))
    }

    /// How many of a subject an action can be for. Stock that is not tracked sets no limit.
    pub fn most_of(&self, action: ActionIx, subject: Subject) -> u32 {
        let Action { stock, most, .. } = self[action];
        match stock.and_then(|field| self.value(subject, field)) {
            Some(Value::Flag(false)) => 0,
            Some(Value::Number(left)) => u32::try_from(*left.min(&most.into())).unwrap_or(0),
            _ => most,
        }
    }
}

impl Index<OptionIx> for Store {
    type Output = OptionSet;

    fn index(&self, option: OptionIx) -> &OptionSet {
        &self.options[option.index()]
    }
}

impl Index<ActionIx> for Store {
    type Output = Action;

    fn index(&self, action: ActionIx) -> &Action {
        &self.actions[action.index()]
    }
}
