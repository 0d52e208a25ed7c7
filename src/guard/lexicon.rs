//! Phrases looked up by their letters and digits alone.
//!
//! Spaces, hyphens and the way a number is written do not count, so "wi-fi" finds "WiFi", and
//! "twelve thirty-four West Seventh" finds "1234 West 7th".

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use crate::spoken::{Token, digits_at, singular, tokens};

/// Longer phrases are descriptions, which nobody repeats word for word.
const MOST_KEY_BYTES: usize = 96;

/// How much of a word's ending is ignored.
pub(super) type Fold = fn(&str) -> Cow<'_, str>;

/// Folds the regular forms of a word together: "rated" and "rating", "refund" and "refundable".
pub(super) fn stem(word: &str) -> Cow<'_, str> {
    fn cut<'a>(word: &'a str, endings: &[&str]) -> &'a str {
        let mut stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
        stems.find(|stem| stem.len() >= 3).unwrap_or(word)
    }
    match singular(word) {
        Cow::Borrowed("children") => "child".into(),
        Cow::Borrowed(word) => {
            cut(cut(word, &["ing", "ed", "ly", "able", "ity"]), &["e", "y"]).into()
        }
        Cow::Owned(word) => stem(&word).into_owned().into(),
    }
}

/// A run of tokens, folded and joined.
#[derive(Debug)]
pub(super) struct Keys {
    joined: String,
    /// Where each token starts in `joined`, and where the last ends. The inside of a number is `None`.
    starts: Vec<Option<usize>>,
}

impl Keys {
    pub fn new(tokens: &[Token], fold: Fold) -> Self {
        let mut keys = Self {
            joined: String::with_capacity(tokens.len() * 6),
            starts: Vec::with_capacity(tokens.len() + 1),
        };
        while let Some(token) = tokens.get(keys.starts.len()) {
            let at = keys.starts.len();
            keys.starts.push(Some(keys.joined.len()));
            match digits_at(tokens, at) {
                Some((digits, end)) => {
                    keys.joined.push_str(&digits);
                    keys.starts.resize(end, None);
                }
                // "#4" is spoken as "number four".
                None if token.text == "#" => keys.joined.push_str(&fold("number")),
                None => keys.joined.push_str(&fold(&token.text)),
            }
        }
        keys.starts.push(Some(keys.joined.len()));
        keys
    }

    pub fn of(text: &str, fold: Fold) -> Self {
        Self::new(&tokens(text), fold)
    }

    pub fn whole(&self) -> &str {
        &self.joined
    }

    /// The key of some tokens, unless they cut a number in two.
    pub fn get(&self, tokens: Range<usize>) -> Option<&str> {
        Some(&self.joined[(*self.starts.get(tokens.start)?)?..(*self.starts.get(tokens.end)?)?])
    }

    /// Whether `key` is the key of some run of these tokens.
    pub fn contains(&self, key: &str) -> bool {
        let is_edge = |at| self.starts.contains(&Some(at));
        self.joined.match_indices(key).any(|(at, _)| is_edge(at) && is_edge(at + key.len()))
    }
}

/// The meanings of each known phrase.
#[derive(Debug)]
pub(super) struct Lexicon<T> {
    meanings: HashMap<Box<str>, Vec<T>>,
    longest: usize,
}

impl<T> Default for Lexicon<T> {
    fn default() -> Self {
        Self { meanings: HashMap::default(), longest: 0 }
    }
}

impl<T: PartialEq> Lexicon<T> {
    pub fn add(&mut self, key: &str, meaning: T) {
        // A name that thousands of items share tells nothing, and must not slow every sentence.
        const MOST_MEANINGS: usize = 32;
        if key.is_empty() || key.len() > MOST_KEY_BYTES {
            return;
        }
        self.longest = self.longest.max(key.len());
        let meanings = self.meanings.entry(key.into()).or_insert_with(|| Vec::with_capacity(1));
        if meanings.len() < MOST_MEANINGS && !meanings.contains(&meaning) {
            meanings.push(meaning);
        }
    }

    pub fn get(&self, key: &str) -> &[T] {
        self.meanings.get(key).map_or(&[], Vec::as_slice)
    }

    /// The phrases that start at token `start`, the shortest first, each with the place where it ends.
    pub fn at(&self, keys: &Keys, start: usize) -> impl Iterator<Item = (usize, &[T])> {
        (start + 1..keys.starts.len())
            .take_while(move |_| keys.starts[start].is_some())
            .filter_map(move |end| Some((end, keys.get(start..end)?)))
            .take_while(|(_, key)| key.len() <= self.longest)
            .map(|(end, key)| (end, self.get(key)))
            .filter(|(_, meanings)| !meanings.is_empty())
    }
}
