//! The arguments of `propose_action`. One bad part refuses the call, since dropping it would change the order.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Rejection, member};
use crate::contract::tools::option_values;
use crate::contract::{MOST_ROWS, Request, Wanted};
use crate::store::Store;

#[derive(Deserialize)]
pub(super) struct Arguments {
    action: String,
    #[serde(default)]
    items: Vec<Row>,
    #[serde(default)]
    left_out: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    item_id: String,
    quantity: std::num::NonZeroU32,
    #[serde(default)]
    options: Vec<String>,
}

pub(super) fn request(store: &Store, given: Arguments) -> Result<Request, Rejection> {
    let action = member(store.actions().iter().map(|action| &action.id), &given.action)
        .and_then(|id| store.action(id))
        .ok_or_else(|| Rejection::new("`action` is not one of its values"))?;
    if given.items.len() > MOST_ROWS {
        return Err(Rejection(format!("give at most {MOST_ROWS} items")));
    } else if !store[action].takes_items && !given.items.is_empty() {
        return Err(Rejection::new("this action takes no items"));
    }
    let items = given.items.into_iter().map(|row| wanted(store, row)).collect::<Result<_, _>>()?;
    Ok(Request { action, items, left_out: given.left_out })
}

fn wanted(store: &Store, row: Row) -> Result<Wanted, Rejection> {
    let subject = store.subject(&row.item_id).ok_or_else(|| {
        Rejection(format!("`{}` is not an item; leave it out, and set `left_out`", row.item_id))
    })?;
    let mut options = BTreeMap::new();
    for given in &row.options {
        let (_, option, value) = option_values(store)
            .find(|(name, ..)| name.eq_ignore_ascii_case(given))
            .ok_or_else(|| Rejection(format!("`{given}` is not one of the options")))?;
        if options.insert(option, value).is_some_and(|other| other != value) {
            return Err(Rejection(format!("an item takes one `{}`", store[option].id)));
        }
    }
    Ok(Wanted { subject, quantity: row.quantity.get(), options })
}
