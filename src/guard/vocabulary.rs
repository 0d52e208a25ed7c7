//! The store's own names and values, as the guard finds them in a sentence.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;

use super::grammar::is_one_of;
use super::lexicon::{Keys, Lexicon};
use crate::spoken::{Kind, Value, singular, tokens};
use crate::store::{FieldIx, ItemIx, Store};

/// What a phrase of the store's stands for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sense {
    Item(ItemIx),
    /// The variant of this name, of whichever item has one.
    Variant(Arc<str>),
    /// A value of this field, or an entry of this list, for some item.
    Value(FieldIx),
}

#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    pub phrases: Lexicon<Sense>,
    /// Every amount, number and time that some fact has.
    pub figures: HashSet<Value>,
    /// The tokens of each sentence that the author allows.
    pub allowed: Vec<Vec<String>>,
}

impl Vocabulary {
    pub fn new(store: &Store) -> Self {
        let mut vocabulary = Self::default();
        let mut variants = HashSet::default();
        for ix in store.item_ixs() {
            let item = &store[ix];
            for name in std::iter::once(&item.name).chain(&item.aliases) {
                vocabulary.add(name, Sense::Item(ix));
            }
            for variant in item.variants.iter().filter(|v| variants.insert((&v.name, &v.aliases))) {
                for name in std::iter::once(&variant.name).chain(&variant.aliases) {
                    vocabulary.add(name, Sense::Variant(Arc::from(&*variant.name)));
                }
            }
        }
        let mut texts: HashSet<(&str, FieldIx)> = HashSet::default();
        for field in store.field_ixs() {
            texts.extend(store[field].values.iter().map(|value| (value.as_str(), field)));
        }
        for fact in store.facts() {
            match store.value(fact.subject, fact.field) {
                Some(figure @ (Value::Money(_) | Value::Number(_) | Value::Time(_))) => {
                    vocabulary.figures.insert(figure.clone());
                }
                Some(value) => {
                    texts.extend(wordings(value).iter().map(|text| (&**text, fact.field)))
                }
                None => {}
            }
        }
        let mut texts = Vec::from_iter(texts);
        texts.sort_unstable_by_key(|(_, field)| *field);
        for (text, field) in texts {
            vocabulary.add(text, Sense::Value(field));
            if store[field].kind == Kind::Choice {
                vocabulary.add(&format!("{text}ly"), Sense::Value(field));
            }
        }
        let allowed = store
            .phrases()
            .iter()
            .map(|phrase| tokens(phrase).into_iter().map(|t| t.text).collect());
        vocabulary.allowed = allowed.filter(|phrase: &Vec<_>| !phrase.is_empty()).collect();
        vocabulary
    }

    fn add(&mut self, phrase: &str, sense: Sense) {
        for key in keys_of(phrase) {
            // Digits alone are a figure, and "a" or "no" would be found in every sentence.
            let telling = key.len() > 1
                && !key.bytes().all(|b| b.is_ascii_digit())
                && !is_one_of("function_word", &key);
            if telling {
                self.phrases.add(&key, sense.clone());
            }
        }
    }
}

/// The words of a value that is not a figure or a flag.
pub(super) fn wordings(value: &Value) -> &[Box<str>] {
    match value {
        Value::Choice(text) | Value::Text(text) | Value::Code(text) => std::slice::from_ref(text),
        Value::List(entries) => entries,
        _ => &[],
    }
}

/// The keys under which a name or a value is found: with no "the", and spelled letter by letter.
pub(super) fn keys_of(phrase: &str) -> Vec<String> {
    let tokens = tokens(phrase);
    let key = |tokens, fold| Keys::new(tokens, fold).whole().to_string();
    let mut keys = vec![key(&tokens, singular)];
    if tokens.len() > 1 && tokens[0].text == "the" {
        keys.push(key(&tokens[1..], singular));
    }
    if !phrase.contains(char::is_lowercase) {
        keys.push(key(&tokens, |word| Cow::Borrowed(word)));
    }
    keys
}
