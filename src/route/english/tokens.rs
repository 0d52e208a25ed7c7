//! Text as keys that match however a recogniser or an author wrote it.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::spoken::{cells, rows, singular, spell_out, words};

/// The punctuation before a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Comma,
    Stop,
}

#[derive(Clone, Debug)]
pub struct Token {
    /// The word with its plural folded. A whole number is one key: "twenty four".
    pub key: String,
    /// The bytes of the text that it came from.
    pub bytes: Range<usize>,
    pub gap: Gap,
}

impl Token {
    pub fn is_number(&self) -> bool {
        self.key.split(' ').all(|word| NUMERALS.contains(word))
    }
}

static CONTRACTIONS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    rows(include_str!("../data/contractions.txt")).map(|row| cells::<2>(row).into()).collect()
});

static NUMERALS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let numbers = (0..20).chain((20..=100).step_by(10)).chain([1000]);
    numbers.flat_map(|number| words(&spell_out(&number.to_string()))).collect()
});

/// The keys of a text's words.
pub fn keys(text: &str) -> Vec<String> {
    tokens(text).into_iter().map(|token| token.key).collect()
}

/// The words of a text, with contractions and figures spelled out.
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut start, mut gap) = (0, Gap::None);
    for spaced in text.split_inclusive(char::is_whitespace) {
        let written = spaced.trim_end();
        for word in meant(written) {
            let bytes = start..start + written.len();
            let token = Token { key: singular(&word).into_owned(), bytes, gap };
            match tokens.last_mut() {
                Some(last) if continues_number(last, &token) => {
                    last.key = format!("{} {}", last.key, token.key);
                    last.bytes.end = token.bytes.end;
                }
                _ => tokens.push(token),
            }
            gap = Gap::None;
        }
        gap = match written.chars().next_back() {
            Some('?' | '!' | ';') => Gap::Stop,
            Some('.') if !written.ends_with("..") => Gap::Stop,
            Some(',' | ':' | '.' | '…' | '—') => Gap::Comma,
            _ => gap,
        };
        start += spaced.len();
    }
    tokens
}

fn meant(written: &str) -> Vec<String> {
    if written.contains(|c: char| c.is_ascii_digit()) {
        return words(&spell_out(written));
    }
    if let Some((stem, ending)) = written.rsplit_once(['\'', '’'])
        && let Some(meant) = CONTRACTIONS.get(format!("'{}", words(ending).concat()).as_str())
    {
        return words(&format!("{stem} {meant}"));
    }
    let expand = |word: String| {
        CONTRACTIONS.get(word.as_str()).map_or_else(|| vec![word], |meant| words(meant))
    };
    words(written).into_iter().flat_map(expand).collect()
}

/// Whether two words are one number. "Twenty four" is, and "two twenty ounce cups" holds two.
fn continues_number(last: &Token, next: &Token) -> bool {
    let is_scale = |key: &str| key.ends_with("hundred") || key.ends_with("thousand");
    let joins = last.bytes == next.bytes
        || last.key.ends_with("ty")
        || is_scale(&last.key)
        || is_scale(&next.key);
    joins && next.gap == Gap::None && last.is_number() && next.is_number()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ways_of_writing_one_thing_give_the_same_keys() {
        for (a, b) in [
            ("What's the Crêpes' price?", "what is the crepe price"),
            ("I’ll take 24, don't wait", "i will take twenty-four do not wait"),
            ("a 300 pack", "a three hundred pack"),
        ] {
            assert_eq!(keys(a), keys(b));
        }
        assert_eq!(keys("the twelve one"), ["the", "twelve", "one"]);
    }
}
