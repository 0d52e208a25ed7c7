//! The phrases that point at a field, or at a group of items.

use foldhash::{HashMap, HashSet};

use crate::route::english::{Phrases, ROLES, Role, TOPICS, keys, listed};
use crate::route::selector::Target;
use crate::spoken::{Kind, Value};
use crate::store::{FieldIx, Store};

/// Words that point at a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cue {
    /// `None` is something that people ask about, and that this store has no field for.
    pub field: Option<FieldIx>,
    pub kind: CueKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CueKind {
    /// "price".
    Name,
    /// "how much", which the rest of the question may turn elsewhere.
    Opening,
    /// "sesame": something that a list may hold.
    Entry,
    /// "cheapest".
    Lowest,
    /// "priciest".
    Highest,
}

impl Cue {
    pub const UNKNOWN: Self = Self { field: None, kind: CueKind::Name };

    /// Whether it asks for a price or another number.
    pub fn is_amount(self, store: &Store) -> bool {
        self.field.is_some_and(|field| matches!(store[field].kind, Kind::Money | Kind::Number))
    }
}

/// The items that have this value of a choice or a list.
#[derive(Clone, Debug)]
pub struct Group {
    pub field: FieldIx,
    pub value: Value,
}

pub(super) fn of(
    store: &Store,
    usage: &HashMap<String, Vec<Target>>,
) -> (Phrases<Cue>, Phrases<Group>) {
    let (mut cues, mut groups) = (Phrases::default(), Phrases::default());
    let cue =
        |field: FieldIx, phrase: &str| Cue { field: Some(field), kind: kind(store, field, phrase) };
    // A phrase keeps its first meaning, so the author's own words go in first.
    for field in store.field_ixs() {
        cues.insert(&store[field].label(), cue(field, &store[field].label()));
    }
    for field in store.field_ixs() {
        store[field].words.iter().for_each(|phrase| cues.insert(phrase, cue(field, phrase)));
    }
    for field in store.field_ixs() {
        for value in &store[field].values {
            groups.insert(value, Group { field, value: Value::Choice(value.as_str().into()) });
        }
        for entry in entries(store, field) {
            cues.insert(entry, cue(field, entry));
            groups.insert(entry, Group { field, value: Value::List([entry.into()].into()) });
        }
    }
    let mut unknown: Vec<&str> = listed(&TOPICS.unknown.words).collect();
    for topic in &TOPICS.fields {
        let Some(field) = topic.field(store) else {
            unknown.extend(listed(&topic.words).filter(|_| !topic.rare));
            continue;
        };
        listed(&topic.words).for_each(|phrase| cues.insert(phrase, cue(field, phrase)));
        for (phrases, kind) in
            [(&topic.lowest, CueKind::Lowest), (&topic.highest, CueKind::Highest)]
        {
            listed(phrases)
                .for_each(|phrase| cues.insert(phrase, Cue { field: Some(field), kind }));
        }
    }
    let is_for_a_field = |key: &String| {
        usage.get(key).into_iter().flatten().any(|user| matches!(user, Target::Field(_)))
    };
    for phrase in unknown.into_iter().filter(|phrase| !keys(phrase).iter().all(is_for_a_field)) {
        let kind = if opens_question(&keys(phrase)) { CueKind::Opening } else { CueKind::Name };
        cues.insert(phrase, Cue { field: None, kind });
    }
    (cues, groups)
}

fn kind(store: &Store, field: FieldIx, phrase: &str) -> CueKind {
    let phrase = keys(phrase);
    if opens_question(&phrase) {
        CueKind::Opening
    } else if store[field].kind == Kind::List && phrase != keys(&store[field].label()) {
        CueKind::Entry
    } else {
        CueKind::Name
    }
}

fn opens_question(phrase: &[String]) -> bool {
    matches!(ROLES.longest(phrase), Some((_, Role::Question | Role::Circumstance)))
}

/// Everything that a list field holds for some item, in the store's order.
fn entries(store: &Store, field: FieldIx) -> Vec<&str> {
    let items = store.item_ixs().filter(|_| store[field].kind == Kind::List);
    let facts = items.flat_map(|item| store.facts_about(item.into(), field));
    let lists = facts.filter_map(|fact| match store.value(fact.subject, field)? {
        Value::List(entries) => Some(entries.iter().map(|entry| &**entry)),
        _ => None,
    });
    let mut seen = HashSet::default();
    lists.flatten().filter(|entry| seen.insert(*entry)).collect()
}
