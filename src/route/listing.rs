//! Answers that are worked out from many items, and spoken through the author's templates.

use std::cmp::Ordering;

use super::english::TOPICS;
use super::reading::Search;
use crate::contract::{Comparison, Filter, Ranking};
use crate::spoken::Value;
use crate::store::{Fact, FieldIx, Line, Slot, Store, Subject};

/// The most names in one sentence. The ear loses track after that.
pub const MOST_NAMES: usize = 5;

/// What a search found.
pub struct Found {
    /// In the store's order, or the best first. An item stands for its variants if they all match.
    pub subjects: Vec<Subject>,
    /// Some value that could have changed the result is unknown.
    pub is_partial: bool,
    /// The field that ranked them.
    pub by: Option<FieldIx>,
}

/// Whether a subject meets a condition. `None` if its value is unknown.
pub fn meets(store: &Store, subject: Subject, filter: &Filter) -> Option<bool> {
    let value = store.value(subject, filter.field)?;
    let order = || order(value, &filter.value);
    Some(match (filter.comparison, value, &filter.value) {
        (Comparison::Is, Value::List(held), Value::List(wanted)) => {
            wanted.iter().all(|wanted| held.iter().any(|held| held.eq_ignore_ascii_case(wanted)))
        }
        (Comparison::Is, Value::Text(text), Value::Text(wanted)) => {
            text.eq_ignore_ascii_case(wanted)
        }
        (Comparison::Is, value, wanted) => value == wanted,
        (Comparison::Under, ..) => order()?.is_lt(),
        (Comparison::AtMost, ..) => order()?.is_le(),
        (Comparison::Over, ..) => order()?.is_gt(),
        (Comparison::AtLeast, ..) => order()?.is_ge(),
    })
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Money(a), Value::Money(b)) | (Value::Number(a), Value::Number(b)) => Some(a.cmp(b)),
        (Value::Time(a), Value::Time(b)) => Some(a.cmp(b)),
        (Value::Date(a), Value::Date(b)) => Some(a.cmp(b)),
        _ => None,
    }
}

/// Runs a search. What is known to be out of stock is left out, unless stock is what it asks about.
pub fn run(store: &Store, search: &Search) -> Found {
    let by = search.ranking.map(|(Ranking::Lowest(field) | Ranking::Highest(field))| field);
    let stock = TOPICS
        .field("stock", store)
        .filter(|&stock| search.filters.iter().all(|filter| filter.field != stock));
    let mut found = Found { subjects: Vec::new(), is_partial: false, by };
    for item in search.among.clone().unwrap_or_else(|| store.item_ixs().collect()) {
        let (start, variants) = (found.subjects.len(), store.variants(item));
        let count = variants.len();
        for subject in variants.chain((count == 0).then(|| item.into())) {
            let ranked = by.map(|field| store.value(subject, field).map(|_| true));
            let verdicts =
                || search.filters.iter().map(|filter| meets(store, subject, filter)).chain(ranked);
            if verdicts().any(|verdict| verdict == Some(false))
                || stock.is_some_and(|stock| store.is_sold_out(subject, stock))
            {
                continue;
            }
            if verdicts().all(|verdict| verdict.is_some()) {
                found.subjects.push(subject);
            } else {
                found.is_partial = true;
            }
        }
        if found.subjects.len() - start == count
            && count > 0
            && by.is_none_or(|by| store.value(item.into(), by).is_some())
        {
            found.subjects.splice(start.., [item.into()]);
        }
    }
    if let Some((ranking, field)) = search.ranking.zip(by) {
        found.subjects.sort_by(|&a, &b| {
            let order =
                store.value(a, field).zip(store.value(b, field)).and_then(|(a, b)| order(a, b));
            let order = order.unwrap_or(Ordering::Equal);
            if ranking == Ranking::Lowest(field) { order } else { order.reverse() }
        });
    }
    found
}

/// The lines that tell what was found, and the subjects that they name.
pub fn tell(store: &Store, mut found: Found) -> (Vec<Line>, Vec<Subject>) {
    let best =
        found.by.zip(found.subjects.first()).map(|(field, &subject)| Fact { subject, field });
    if let Some(Fact { subject: first, field }) = best {
        found.subjects.retain(|&subject| store.value(subject, field) == store.value(first, field));
    }
    let count = found.subjects.len();
    let template = match (best, found.is_partial, count) {
        (_, false, 0) => "none",
        (_, true, 0) => "none_known",
        (None, true, _) => "list_partial",
        (None, false, ..=MOST_NAMES) => "list",
        (None, false, _) => "list_many",
        (Some(_), true, _) => "best_known",
        (Some(_), false, ..=MOST_NAMES) => "best",
        (Some(_), false, _) => "best_many",
    };
    found.subjects.truncate(MOST_NAMES);
    let names = Slot::AllOf(found.subjects.iter().copied().map(Slot::Name).collect());
    let sentence = store.compose(template, &[("names", names), ("count", Slot::Count(count))]);
    (
        sentence.into_iter().chain(best.and_then(|best| store.fact_line(best))).collect(),
        found.subjects,
    )
}
