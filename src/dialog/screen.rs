//! Cards and chips, hydrated from the store.

use crate::protocol::{Card, Chip};
use crate::store::{Entry, FactId, Line, Source, Store};

pub(super) fn card(store: &Store, line: &Line) -> Card {
    let entry = store.entry(line.id().as_str());
    let (id, text, safety) = (line.id().to_string(), line.shown().to_owned(), line.is_safety());
    let source = entry.and_then(|entry| store.source(entry)).map(credit);
    let Some(Entry::Fact(fact)) = entry else { return Card::Line { id, text, safety, source } };
    let value =
        store.value(fact.subject, fact.field).map(|value| value.shown(store.style(fact.field)));
    let (title, label) = (store.name(fact.subject), store[fact.field].label());
    Card::Fact { id, title, label, value: value.unwrap_or_default(), text, safety, source }
}

fn credit(source: &Source) -> String {
    let parts = [source.name.clone(), source.date.map(|date| date.to_string())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// A chip is labelled with the first of its author's questions.
pub(super) fn chip(store: &Store, id: &FactId) -> Option<Chip> {
    let ask = match store.entry(id.as_str())? {
        Entry::Line(line) => {
            let ask = store[line].asks.iter().chain(&store[line].built_in_asks).next();
            ask.cloned().unwrap_or_else(|| id.as_str().replace('_', " "))
        }
        Entry::Fact(fact) => {
            let (field, name) = (&store[fact.field], store.name(fact.subject));
            let ask = field.asks.iter().find(|ask| ask.contains("{name}"));
            ask.map_or_else(
                || format!("{name}: {}", field.label()),
                |ask| ask.replace("{name}", &name),
            )
        }
    };
    let mut letters = ask.chars();
    Some(Chip {
        id: id.to_string(),
        label: letters.next()?.to_uppercase().chain(letters).collect(),
    })
}
