//! Common kinds of field and of line, with many ways to ask about each.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::{keys, listed};
use crate::spoken::{Kind, words};
use crate::store::{FieldIx, LineIx, Store};

pub static TOPICS: LazyLock<Topics> = LazyLock::new(|| {
    toml::from_str(include_str!("../data/topics.toml")).expect("the topics are valid")
});

#[derive(Deserialize)]
pub struct Topics {
    pub varieties: String,
    pub people: String,
    pub packages: String,
    pub admissions: String,
    pub fields: Vec<Topic>,
    pub safety: Vec<Topic>,
    pub lines: Vec<Topic>,
    pub unknown: Topic,
}

impl Topics {
    /// The store's field of the kind that has this sign.
    pub fn field(&self, sign: &str, store: &Store) -> Option<FieldIx> {
        self.fields.iter().find(|topic| listed(&topic.signs).any(|own| own == sign))?.field(store)
    }
}

/// Lists of phrases are comma-separated.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Topic {
    signs: String,
    #[serde(rename = "type")]
    kind: Option<Kind>,
    /// A store with no such field or line learns nothing from it.
    pub rare: bool,
    pub words: String,
    /// Those of its words that ask whether a flag is false.
    pub opposites: String,
    pub lowest: String,
    pub highest: String,
    pub asks: Vec<String>,
    rules: String,
}

impl Topic {
    /// The store's field of this kind. One that is named for a sign beats one that only lists it.
    pub fn field(&self, store: &Store) -> Option<FieldIx> {
        let is_sign = |phrase: &str| listed(&self.signs).any(|sign| keys(sign) == keys(phrase));
        let mut fields = store
            .field_ixs()
            .filter(|&field| self.kind.is_none_or(|kind| kind == store[field].kind));
        let named = fields.clone().find(|&field| is_sign(&store[field].label()));
        named.or_else(|| fields.find(|&field| store[field].words.iter().any(|word| is_sign(word))))
    }

    /// The store's safety line of this kind. A sign in its ID beats signs in its words.
    pub fn line(&self, store: &Store) -> Option<LineIx> {
        let signs = |text: &str| {
            words(text).iter().filter(|word| listed(&self.signs).any(|sign| sign == *word)).count()
        };
        let safety =
            store.lines().iter().enumerate().filter(|(_, standing)| standing.line.is_safety());
        let scored = safety.map(|(position, standing)| {
            let in_asks: usize = standing.asks.iter().map(|ask| signs(ask)).sum();
            ((signs(standing.line.id().as_str()), in_asks + signs(standing.line.shown())), position)
        });
        scored.max().filter(|&(signs, _)| signs > (0, 0)).map(|(_, position)| LineIx::new(position))
    }

    /// Its pattern, over the words of [`words`] with spaces between them.
    pub fn rule(&self) -> Regex {
        Regex::new(&format!("(?-u){}", self.rules)).expect("the topic has a valid rule")
    }
}
