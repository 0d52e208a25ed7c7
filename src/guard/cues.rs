//! The words that point to a field: its own, its line's, and their everyday synonyms.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::grammar::is_one_of;
use super::lexicon::{Keys, Lexicon, stem};
use crate::spoken::{Figure, Kind, figures, rows, tokens, words};
use crate::store::{Fact, FieldIx, Store};

/// One phrase's link to a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cue {
    pub field: FieldIx,
    /// Synonyms share a notion, so that "price" and "cost" count once.
    pub notion: usize,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// It names the field: "price", "vegan".
    Name,
    /// It denies a flag: "sold out", or "nuts" for "nut free".
    Opposite,
    /// It only goes with the field: "weighs".
    Hint,
}

/// A row of `data/synonyms.txt`.
struct Notion {
    /// Whether a figure with no cue is taken to mean it.
    usual: bool,
    same: Vec<String>,
    opposite: Vec<String>,
}

static NOTIONS: LazyLock<Vec<Notion>> = LazyLock::new(|| {
    let keys = |list: &str| list.split(',').map(key).filter(|key| !key.is_empty()).collect();
    let notion = |row: &str| {
        let (same, opposite) = row
            .trim_start_matches('*')
            .split_once('|')
            .unwrap_or((row.trim_start_matches('*'), ""));
        Notion { usual: row.starts_with('*'), same: keys(same), opposite: keys(opposite) }
    };
    rows(include_str!("data/synonyms.txt")).map(notion).collect()
});

fn key(phrase: &str) -> String {
    Keys::of(phrase, stem).whole().into()
}

#[derive(Debug, Default)]
pub(super) struct Cues {
    pub phrases: Lexicon<Cue>,
    /// For each field, how many of its notions are the usual ones.
    usual: Vec<u32>,
    /// For each field, the figures that its line always has, each with the token before it.
    constants: Vec<Vec<(String, Figure)>>,
    own_notions: HashMap<String, usize>,
}

impl Cues {
    pub fn new(store: &Store) -> Self {
        let mut cues = Self::default();
        for field in store.field_ixs() {
            let (spec, template) = (&store[field], template(store, field));
            let mut notions = Vec::new();
            if spec.kind == Kind::Flag {
                spec.words.iter().for_each(|phrase| cues.add_flag(field, phrase));
            } else {
                for phrase in spec.words.iter().chain(&spec.unit) {
                    notions.push(cues.add(field, phrase, Role::Name));
                }
                for word in telling_words(&spec.label()) {
                    notions.push(cues.add(field, &word, Role::Name));
                }
                for word in telling_words(&template) {
                    cues.add(field, &word, Role::Hint);
                }
            }
            let usual =
                NOTIONS.iter().zip(0..).filter(|(notion, id)| notion.usual && notions.contains(id));
            cues.usual.push(usual.count() as u32);
            let tokens =
                tokens(&format!("{template} {}", spec.unit.as_deref().unwrap_or_default()));
            let with_lead =
                |figure: Figure| Some((tokens[..figure.tokens.start].last()?.text.clone(), figure));
            let constants = figures(&tokens).into_iter().filter_map(with_lead);
            // "Out of 5" is read by the grammar, and must not hide "a rating of 5".
            cues.constants.push(constants.filter(|(lead, _)| lead != "of").collect());
        }
        cues
    }

    pub fn usualness(&self, field: FieldIx) -> u32 {
        self.usual[field.index()]
    }

    /// Whether `word` points to `field`.
    pub fn means(&self, word: &str, field: FieldIx) -> bool {
        self.phrases.get(&stem(word)).iter().any(|cue| cue.field == field)
    }

    /// Whether a figure is part of some field's wording, like the 100 of "per 100 g".
    pub fn is_constant(&self, word_before: &str, figure: &Figure) -> bool {
        self.constants
            .iter()
            .flatten()
            .any(|(lead, constant)| lead == word_before && constant.meets(figure))
    }

    /// Adds a phrase with its synonyms, and gives their notion.
    fn add(&mut self, field: FieldIx, phrase: &str, role: Role) -> usize {
        let key = key(phrase);
        let Some(notion) = NOTIONS.iter().position(|notion| notion.same.contains(&key)) else {
            let next = NOTIONS.len() + self.own_notions.len();
            let notion = *self.own_notions.entry(key.clone()).or_insert(next);
            self.phrases.add(&key, Cue { field, notion, role });
            return notion;
        };
        for key in &NOTIONS[notion].same {
            self.phrases.add(key, Cue { field, notion, role });
        }
        notion
    }

    fn add_flag(&mut self, field: FieldIx, phrase: &str) {
        let mut words = words(phrase);
        if words.len() > 1 {
            words.retain(|word| !is_one_of("flag_padding", word));
        }
        let phrase = words.join(" ");
        let notion = self.add(field, &phrase, Role::Name);
        let negated = ["un", "non"].map(|prefix| key(&format!("{prefix} {phrase}")));
        let listed = NOTIONS.get(notion).into_iter().flat_map(|notion| &notion.opposite);
        for key in negated.iter().chain(listed) {
            self.phrases.add(key, Cue { field, notion, role: Role::Opposite });
        }
        if let Some(absent) = phrase.strip_suffix(" free") {
            self.add(field, absent, Role::Opposite);
        }
    }
}

/// The words that could tell one topic from another.
pub(super) fn telling_words(text: &str) -> impl Iterator<Item = String> {
    let telling = |word: &String| {
        word.len() > 1
            && !word.starts_with(|c: char| c.is_ascii_digit())
            && !is_one_of("function_word", word)
    };
    words(text).into_iter().filter(telling)
}

/// A field's line without its item's name and value.
fn template(store: &Store, field: FieldIx) -> String {
    let without_slots = |fact: Fact| {
        let line = store.fact_line(fact)?.shown().to_lowercase();
        let value = store.value(fact.subject, field)?.shown(store.style(field));
        let unnamed = line.replacen(&store.name(fact.subject).to_lowercase(), "", 1);
        Some(unnamed.replacen(&value.to_lowercase(), "", 1))
    };
    let first = store.item_ixs().find_map(|item| store.facts_about(item.into(), field).pop());
    first.and_then(without_slots).unwrap_or_default()
}
