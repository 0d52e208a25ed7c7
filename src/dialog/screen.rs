//! Cards and chips, hydrated from the store.

use crate::protocol::{Card, Chip, ResponseId, Row, ServerMessage};
use crate::route::Decision;
use crate::spoken::Value;
use crate::store::{Entry, Fact, FactId, Line, Source, Store, Subject};

/// A card for each of a decision's lines, and its chips.
pub(super) fn show(store: &Store, response: ResponseId, decision: &Decision) -> ServerMessage {
    ServerMessage::Show {
        response,
        cards: decision.lines.iter().map(|line| card(store, line)).collect(),
        chips: decision.chips.iter().filter_map(|id| chip(store, id)).collect(),
        caption: None,
    }
}

pub(super) fn item(store: &Store, subject: Subject) -> Card {
    let label = |fact: Fact| match store.variant(fact.subject).filter(|_| subject.variant.is_none())
    {
        Some(variant) => format!("{}, {}", store[fact.field].label(), variant.name),
        None => store[fact.field].label(),
    };
    let facts = store.field_ixs().flat_map(|field| store.facts_about(subject, field));
    Card::Item {
        title: store.name(subject),
        rows: facts.map(|fact| row(store, fact, label(fact))).collect(),
    }
}

pub(super) fn list(store: &Store, subjects: &[Subject]) -> Card {
    Card::List { names: subjects.iter().map(|&subject| store.name(subject)).collect() }
}

pub(super) fn comparison(store: &Store, facts: &[Fact]) -> Card {
    let rows = facts
        .iter()
        .filter(|fact| fact.field == facts[0].field)
        .map(|&fact| row(store, fact, store.name(fact.subject)));
    Card::Comparison { title: store[facts[0].field].label(), rows: rows.collect() }
}

/// An empty list shows its whole line, since a bare "none" would claim more than the author did.
fn row(store: &Store, fact: Fact, label: String) -> Row {
    let value = match store.value(fact.subject, fact.field) {
        Some(Value::List(entries)) if entries.is_empty() => {
            store.fact_line(fact).map(|line| line.shown().to_owned())
        }
        value => value.map(|value| value.shown(store.style(fact.field))),
    };
    Row { id: store.id(fact).to_string(), label, value: value.unwrap_or_default() }
}

fn card(store: &Store, line: &Line) -> Card {
    let entry = store.entry(line.id().as_str());
    let (id, text, safety) = (line.id().to_string(), line.shown().to_owned(), line.is_safety());
    let source = entry.and_then(|entry| store.source(entry)).map(credit);
    let Some(Entry::Fact(fact)) = entry else { return Card::Line { id, text, safety, source } };
    let Row { id, label, value } = row(store, fact, store[fact.field].label());
    Card::Fact { id, title: store.name(fact.subject), label, value, text, safety, source }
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
