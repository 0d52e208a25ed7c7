//! The phrases that a recogniser should expect, and how they change a hypothesis's score.
//!
//! The model finds a rare name costly even when it is said clearly, so a whole expected phrase has
//! part of its cost forgiven, and a word that is not expected at all costs a little more. Nothing
//! is ever gained outright, so the search has no reason to add a word that nobody said.

use std::collections::BTreeMap;
use std::ops::Bound;

/// The most of a phrase's cost that is forgiven, in log-probability: a fixed part, a part for each
/// letter, and a limit. More would turn a clear "toffee" into "coffee".
const FORGIVEN: (f32, f32, f32) = (3.0, 0.6, 8.0);
/// The share of its cost that a word always pays, and that a longer phrase does, whose other words
/// vouch for it.
const PAID: (f32, f32) = (0.35, 0.12);
/// What a word costs more when it belongs to no phrase.
const STRANGER: f32 = 1.3;

/// Phrases that are likely to be said. They tip the balance between hypotheses that sound alike: a
/// word that was said clearly wins whether it is here or not.
#[derive(Debug)]
pub struct Vocabulary {
    /// Each phrase with a space after every word, and its weight.
    phrases: BTreeMap<Box<str>, f32>,
}

/// A hypothesis in the vocabulary's terms.
#[derive(Debug, Clone)]
pub(super) struct Reading {
    /// Its words in lower case, each finished one followed by a space.
    pub text: String,
    /// The model's own log-probability of it.
    pub likelihood: f32,
    /// The places where a phrase may have begun that is still going on. The last is the last word's.
    starts: Vec<Start>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Start {
    at: usize,
    /// The likelihood and the best score of the text before it.
    likelihood: f32,
    score: f32,
}

impl Default for Reading {
    fn default() -> Self {
        Self { text: String::new(), likelihood: 0.0, starts: vec![Start::default()] }
    }
}

impl Default for Vocabulary {
    /// Only the commonest words of English, which are no surprise. If they were strangers, it would
    /// pay to leave out a faint "the" or "no".
    fn default() -> Self {
        let words = include_str!("common.txt").split_whitespace();
        Self { phrases: words.map(|word| (format!("{word} ").into(), 0.0)).collect() }
    }
}

impl Vocabulary {
    /// Adds a phrase of plain lower-case words. A weight of 1 suits a product's name, and 0 a word
    /// that is merely no surprise.
    pub fn add(&mut self, words: &[impl AsRef<str>], weight: f32) {
        let phrase: String = words.iter().flat_map(|word| [word.as_ref(), " "]).collect();
        let known = self.phrases.entry(phrase.into()).or_default();
        *known = known.max(weight);
    }

    /// The reading after one more piece, whose log-probability is `likelihood`.
    pub(super) fn advance(&self, reading: &Reading, piece: &str, likelihood: f32) -> Reading {
        let mut next = reading.clone();
        for c in piece.chars().filter(|&c| c != '\'') {
            if c.is_alphanumeric() {
                next.text.extend(c.to_lowercase());
            } else if !next.text.is_empty() && !next.text.ends_with(' ') {
                next.text.push(' ');
                let score = next.best(|phrase| self.phrases.get(phrase).copied());
                next.starts.retain(|start| self.begun(&next.text[start.at..]).is_some());
                next.starts.push(Start { at: next.text.len(), likelihood: next.likelihood, score });
            }
        }
        next.likelihood += likelihood;
        next
    }

    /// The score of an unfinished hypothesis. A phrase that has begun is taken on trust, so that a
    /// rare name survives its first piece.
    pub(super) fn hope(&self, reading: &Reading) -> f32 {
        reading.best(|start| self.begun(start))
    }

    /// The weight of a phrase that starts so.
    fn begun(&self, start: &str) -> Option<f32> {
        // A short start has many phrases, of which a few are a fair sample.
        let later =
            self.phrases.range::<str, _>((Bound::Included(start), Bound::Unbounded)).take(12);
        later
            .take_while(|(phrase, _)| phrase.starts_with(start))
            .map(|(_, &weight)| weight)
            .reduce(f32::max)
    }
}

impl Reading {
    /// The score of its finished words, with the full cost of whatever follows them.
    pub fn score(&self) -> f32 {
        let last = self.starts[self.starts.len() - 1];
        last.score + self.likelihood - last.likelihood
    }

    fn best(&self, weight: impl Fn(&str) -> Option<f32>) -> f32 {
        let scores = self.starts.iter().filter_map(|start| {
            let phrase = &self.text[start.at..];
            let (fixed, each, limit) = FORGIVEN;
            let forgiven = weight(phrase)? * (fixed + each * phrase.len() as f32).min(limit);
            // A cheap phrase said over and over could otherwise stand in for any unclear speech.
            let is_first = || !self.text[..start.at].contains(phrase);
            let share = if phrase.trim_end().contains(' ') && is_first() { PAID.1 } else { PAID.0 };
            let cost = start.likelihood - self.likelihood;
            Some(start.score - (cost - forgiven).max(cost * share))
        });
        let last = &self.text[self.starts[self.starts.len() - 1].at..];
        let is_figure = last.starts_with(|c: char| c.is_ascii_digit());
        scores.fold(self.score() - if is_figure { 0.0 } else { STRANGER }, f32::max)
    }
}
