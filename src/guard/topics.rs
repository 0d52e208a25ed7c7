//! The store's stand-alone lines, as things that a sentence can agree with or contradict.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::cues::telling_words;
use super::grammar::is_one_of;
use super::lexicon::{Keys, Lexicon, stem};
use crate::spoken::{Figure, Gap, Token, figures, singular, tokens};
use crate::store::{FactId, Store};

/// A line that holds figures.
#[derive(Debug)]
pub(super) struct Topic {
    pub id: FactId,
    figures: Vec<(Figure, Setting)>,
}

/// The words around a figure, which tell "5 PM on weekdays" from "3 PM on weekends".
#[derive(Debug)]
pub(super) struct Setting {
    lead: String,
    clause: Vec<String>,
}

impl Setting {
    pub fn new(tokens: &[Token], figure: &Range<usize>) -> Self {
        let breaks = |token: &Token| token.gap >= Gap::Pause;
        let start = tokens[..figure.start].iter().rposition(breaks).map_or(0, |at| at + 1);
        let last = figure.end - 1;
        let end = tokens[last..].iter().position(breaks).map_or(tokens.len(), |at| last + at + 1);
        let around = tokens[start..figure.start].iter().chain(&tokens[figure.end..end]);
        let telling =
            around.filter(|token| !token.is_digits() && !is_one_of("function_word", &token.text));
        Self {
            lead: tokens[..figure.start].last().map(|token| token.text.clone()).unwrap_or_default(),
            clause: telling.map(|token| stem(&token.text).into()).collect(),
        }
    }

    fn likeness(&self, other: &Self) -> usize {
        usize::from(self.lead == other.lead)
            + self.clause.iter().filter(|word| other.clause.contains(word)).count()
    }
}

impl Topic {
    /// Whether the line has this figure in this setting. `None` if it has nothing comparable.
    pub fn has(&self, said: &Figure, setting: &Setting) -> Option<bool> {
        let comparable = self.figures.iter().filter(|(own, _)| own.is_comparable(said));
        let (_, meets) =
            comparable.map(|(own, its)| (setting.likeness(its), own.meets(said))).max()?;
        Some(meets)
    }
}

#[derive(Debug, Default)]
pub(super) struct Topics {
    topics: Vec<Topic>,
    by_word: HashMap<String, Vec<usize>>,
    /// The stem of each word that some line has.
    words: HashSet<String>,
    /// Each line, and each of its sentences, word for word.
    quotes: Lexicon<FactId>,
}

impl Topics {
    pub fn new(store: &Store) -> Self {
        let mut all = Self::default();
        for standing in store.lines().iter().filter(|standing| !standing.built_in) {
            let (id, tokens) = (standing.line.id(), tokens(standing.line.shown()));
            for sentence in tokens.split_inclusive(|token| token.gap >= Gap::Stop) {
                all.quotes.add(Keys::new(sentence, singular).whole(), id.clone());
            }
            all.words.extend(telling_words(standing.line.shown()).map(|word| stem(&word).into()));
            let set = |figure: Figure| (figure.clone(), Setting::new(&tokens, &figure.tokens));
            let figures: Vec<_> = figures(&tokens).into_iter().map(set).collect();
            if figures.is_empty() {
                continue;
            }
            let texts = [id.as_str(), standing.line.shown()]
                .into_iter()
                .chain(standing.asks.iter().map(String::as_str));
            for word in texts.flat_map(telling_words) {
                let topics = all.by_word.entry(stem(&word).into()).or_default();
                if topics.last() != Some(&all.topics.len()) {
                    topics.push(all.topics.len());
                }
            }
            all.topics.push(Topic { id: id.clone(), figures });
        }
        all
    }

    /// The line of which this is a whole sentence.
    pub fn quoted_by(&self, sentence: &Keys) -> Option<&FactId> {
        self.quotes.get(sentence.whole()).first()
    }

    /// Whether some line has a word with this stem.
    pub fn mention(&self, stem: &str) -> bool {
        self.words.contains(stem)
    }

    /// The lines that share a stem with `words`, each with the sum of the shared stems' weights.
    pub fn sharing<'a>(&self, words: impl Iterator<Item = (&'a str, u32)>) -> Vec<(&Topic, u32)> {
        let mut scores = std::collections::BTreeMap::new();
        for (word, weight) in words {
            for &topic in self.by_word.get(word).into_iter().flatten() {
                *scores.entry(topic).or_default() += weight;
            }
        }
        scores.into_iter().map(|(topic, score)| (&self.topics[topic], score)).collect()
    }
}
