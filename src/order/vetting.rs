//! Holds a model's proposal to what the user named.

use super::basket::Row;
use super::clauses::is_only_a_question;
use super::marks::Kind;
use super::{Act, Basket, Counter, Stage};
use crate::contract::Request;
use crate::route::{Context, Fit};
use crate::store::ItemIx;

impl Counter<'_> {
    /// A model's proposal as a basket. `None` if it takes a product that the store lacks for one that
    /// it has, or a question for an order. Whatever the words ask for and it omits is noted.
    pub fn vet(&self, request: Request, text: &str, before: Option<&Basket>) -> Option<Basket> {
        let mut basket = Basket::of(self.store, request);
        let mut marks = self.marks(text);
        self.find_names(text, &mut marks);
        let is_said = |item: ItemIx, lacking: bool| {
            marks.iter().any(|mark| matches!(&mark.kind, Kind::Item(named) if (named.fit == Fit::Lacking) == lacking && named.subjects.contains(&item.into())))
        };
        let is_new = |item: &ItemIx| before.is_none_or(|before| !before.holds(*item));
        let added = || basket.rows.iter().flat_map(|row| row.items()).filter(is_new);
        if added().any(|item| is_said(item, true) && !is_said(item, false))
            || !basket.rows.is_empty() && is_only_a_question(text, marks.clone())
        {
            return None;
        }
        // The model has taken the words for an order, so no earlier question has a claim on them.
        let said =
            self.read(text, before.map_or(Stage::Idle, Stage::Ordering), &Context::default());
        if let Some(Act::Edit(edit)) = said.map(|said| said.act) {
            let ours = self.apply(before.cloned(), edit);
            let is_kept = |ours: &Row| {
                let of_item = || {
                    basket
                        .rows
                        .iter()
                        .filter(|row| row.items().iter().any(|item| ours.items().contains(item)))
                };
                let has = |(option, value): (_, &Option<usize>)| {
                    value.is_none() || of_item().any(|row| row.options.get(option) == Some(value))
                };
                of_item().next().is_some() && ours.options.iter().all(has)
            };
            let omits = ours.rows.iter().filter(|row| !row.is_guess).any(|row| !is_kept(row));
            basket.left_out |= omits;
        }
        basket.left_out |= before.is_some_and(|before| before.left_out);
        Some(basket)
    }
}
