//! Finds items by their exact names and aliases, plurals aside.

use std::ops::Range;

use foldhash::HashMap;

use super::{Item, ItemIx};
use crate::spoken::{singular, spell_out, words};

/// An index of every item's name and aliases.
#[derive(Debug, Default)]
pub struct Names {
    items: HashMap<Box<str>, Vec<ItemIx>>,
    most_words: usize,
}

/// A run of words that is the name or an alias of one or more items.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention<'a> {
    /// The run's place among the words.
    pub words: Range<usize>,
    /// The items that go by it.
    pub items: &'a [ItemIx],
}

impl Names {
    pub(super) fn new(items: &[Item]) -> Self {
        let mut names = Self::default();
        for (position, item) in items.iter().enumerate() {
            names.add(&item.name, ItemIx::new(position));
        }
        // An item's own name outranks another's alias.
        let mut aliases = Self::default();
        for (position, item) in items.iter().enumerate() {
            item.aliases.iter().for_each(|alias| aliases.add(alias, ItemIx::new(position)));
        }
        names.most_words = names.most_words.max(aliases.most_words);
        for (key, items) in aliases.items {
            names.items.entry(key).or_insert(items);
        }
        names
    }

    fn add(&mut self, name: &str, item: ItemIx) {
        let has_figure = name.contains(|c: char| c.is_ascii_digit());
        let spelled = has_figure.then(|| words(&spell_out(name)));
        for words in std::iter::once(words(name)).chain(spelled) {
            self.most_words = self.most_words.max(words.len());
            let key = words.iter().map(|word| singular(word)).collect::<Vec<_>>().join(" ");
            let items = self.items.entry(key.into()).or_default();
            if items.last() != Some(&item) {
                items.push(item);
            }
        }
    }

    /// The longest name that starts at `words[start]`. The words come from [`words`].
    pub fn at(&self, words: &[impl AsRef<str>], start: usize) -> Option<Mention<'_>> {
        let mut key = String::new();
        let mut longest = None;
        for (last, word) in words.iter().enumerate().skip(start).take(self.most_words) {
            key.push_str(&singular(word.as_ref()));
            if let Some(items) = self.items.get(key.as_str()) {
                longest = Some(Mention { words: start..last + 1, items });
            }
            key.push(' ');
        }
        longest
    }

    /// Every name in the words, left to right, without overlaps.
    pub fn find(&self, words: &[impl AsRef<str>]) -> Vec<Mention<'_>> {
        let mut mentions = Vec::new();
        let mut start = 0;
        while start < words.len() {
            let mention = self.at(words, start);
            start = mention.as_ref().map_or(start + 1, |mention| mention.words.end);
            mentions.extend(mention);
        }
        mentions
    }
}
