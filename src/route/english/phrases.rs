//! A table of phrases, searched by longest match.

use std::hash::Hash;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::{keys, listed};

pub struct Phrases<T> {
    meanings: HashMap<String, T>,
    most_words: usize,
}

impl<T> Default for Phrases<T> {
    fn default() -> Self {
        Self { meanings: HashMap::default(), most_words: 0 }
    }
}

impl<T: Copy + Eq + Hash + DeserializeOwned> Phrases<T> {
    /// Reads a built-in file in which each key is a meaning, and its value lists the phrases.
    pub fn from_toml(text: &str) -> Self {
        let lists: IndexMap<T, String> = toml::from_str(text).expect("the word lists are valid");
        let mut phrases = Self::default();
        for (meaning, list) in &lists {
            listed(list).for_each(|phrase| phrases.insert(phrase, *meaning));
        }
        phrases
    }
}

impl<T> Phrases<T> {
    /// Adds a phrase, unless it already has a meaning.
    pub fn insert(&mut self, phrase: &str, meaning: T) {
        let keys = keys(phrase);
        self.most_words = self.most_words.max(keys.len());
        self.meanings.entry(keys.join(" ")).or_insert(meaning);
    }

    /// The longest phrase that `keys` starts with, and its length.
    pub fn longest(&self, keys: &[impl AsRef<str>]) -> Option<(usize, &T)> {
        let mut phrase = String::new();
        let mut longest = None;
        for (last, key) in keys.iter().take(self.most_words).enumerate() {
            phrase.push_str(key.as_ref());
            longest = self.meanings.get(&phrase).map(|meaning| (last + 1, meaning)).or(longest);
            phrase.push(' ');
        }
        longest
    }

    /// Every phrase in `keys`, left to right and without overlaps.
    pub fn find(&self, keys: &[impl AsRef<str>]) -> Vec<(std::ops::Range<usize>, &T)> {
        let mut found = Vec::new();
        let mut start = 0;
        while start < keys.len() {
            let phrase = self.longest(&keys[start..]);
            found.extend(phrase.map(|(length, meaning)| (start..start + length, meaning)));
            start += phrase.map_or(1, |(length, _)| length);
        }
        found
    }
}
