//! A sentence with everything in it that the guard can recognise.

use std::ops::Range;

use super::Guard;
use super::cues::Cue;
use super::grammar::{MOST_TOKENS, Matcher, is_known};
use super::lexicon::{Keys, stem};
use super::vocabulary::Sense;
use crate::spoken::{Figure, Form, Token, figures, singular, tokens};
use crate::store::{FieldIx, ItemIx, Store, Subject};

/// A run of tokens that is one of the store's names or values.
#[derive(Debug)]
pub(super) struct Phrase {
    pub tokens: Range<usize>,
    senses: Vec<Sense>,
}

impl Phrase {
    pub fn items(&self) -> impl Iterator<Item = ItemIx> {
        self.senses
            .iter()
            .filter_map(|sense| if let Sense::Item(item) = sense { Some(*item) } else { None })
    }

    pub fn is_item(&self) -> bool {
        self.items().next().is_some()
    }

    pub fn is_variant(&self) -> bool {
        self.senses.iter().any(|sense| matches!(sense, Sense::Variant(_)))
    }

    /// The variant of `item` that this names.
    pub fn variant_of(&self, store: &Store, item: ItemIx) -> Option<Subject> {
        let named = |name: &str| {
            self.senses.iter().any(|sense| matches!(sense, Sense::Variant(own) if **own == *name))
        };
        store
            .variants(item)
            .find(|&subject| store.variant(subject).is_some_and(|variant| named(&variant.name)))
    }

    /// The fields that have this as a value.
    pub fn fields(&self) -> impl Iterator<Item = FieldIx> {
        self.senses
            .iter()
            .filter_map(|sense| if let Sense::Value(field) = sense { Some(*field) } else { None })
    }
}

#[derive(Debug)]
pub(super) struct Sentence {
    pub text: String,
    pub tokens: Vec<Token>,
    pub keys: Keys,
    pub stems: Keys,
    pub phrases: Vec<Phrase>,
    /// The figures that are not part of a phrase.
    pub figures: Vec<Figure>,
    pub cues: Vec<(Range<usize>, Cue)>,
    pub grammar: Matcher,
}

impl Sentence {
    /// `None` if the text has too many tokens.
    pub fn new(guard: &Guard, text: String) -> Option<Self> {
        let tokens = Some(tokens(&text)).filter(|tokens| tokens.len() <= MOST_TOKENS)?;
        let (keys, stems) = (Keys::new(&tokens, singular), Keys::new(&tokens, stem));
        let mut figures = figures(&tokens);
        let phrases = phrases(guard, &keys, &tokens, &figures);
        figures.retain(|figure| {
            !phrases.iter().any(|phrase| phrase.tokens.contains(&figure.tokens.start))
        });

        let mut cues = Vec::new();
        let in_name = |at: &usize| {
            phrases.iter().any(|phrase| phrase.is_item() && phrase.tokens.contains(at))
        };
        for start in (0..tokens.len()).filter(|at| !in_name(at)) {
            for (end, found) in guard.cues.phrases.at(&stems, start) {
                cues.extend(found.iter().map(|cue| (start..end, *cue)));
            }
        }

        let mut grammar = Matcher::new(&tokens);
        for name in phrases.iter().filter(|phrase| phrase.is_item()) {
            grammar.fill("name", name.tokens.clone());
        }
        Some(Self { text, tokens, keys, stems, phrases, figures, cues, grammar })
    }

    /// Some tokens as they were written.
    pub fn quote(&self, tokens: &Range<usize>) -> &str {
        &self.text[self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end]
    }

    /// Whether the token at `at` is part of a name, a value, a figure or a cue.
    pub fn explains(&self, at: usize) -> bool {
        self.phrases.iter().any(|phrase| phrase.tokens.contains(&at))
            || self.figures.iter().any(|figure| figure.tokens.contains(&at))
            || self.cues.iter().any(|(tokens, _)| tokens.contains(&at))
    }

    /// Whether it has letters that English lacks, or hardly a word that the grammar knows.
    pub fn is_foreign(&self) -> bool {
        let is_foreign = |c: char| !c.is_ascii() && c.is_alphabetic();
        let own: Vec<_> = (0..self.tokens.len()).filter(|&at| !self.explains(at)).collect();
        let known = own.iter().filter(|&&at| is_known(self.word(at))).count();
        let is_strange = match own[..] {
            [] | [_] => false,
            // Two or three strange words may be a name.
            [_, last] | [_, _, last] => known == 0 && !self.is_capitalised(last),
            _ => known * 4 < own.len(),
        };
        // Tokens have lost their accents. One among mostly known words is only a "café".
        let is_accented = self.text.contains(is_foreign) && known * 2 < own.len();
        is_strange || is_accented || self.tokens.iter().any(|token| token.text.contains(is_foreign))
    }

    pub fn is_capitalised(&self, at: usize) -> bool {
        self.quote(&(at..at + 1)).starts_with(char::is_uppercase)
    }

    /// The token at `at`, or "" past either end.
    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }
}

/// The longest phrases from left to right. None may take only a part of "$12" or "7 pm".
fn phrases(guard: &Guard, keys: &Keys, tokens: &[Token], figures: &[Figure]) -> Vec<Phrase> {
    let cuts = |at: usize| {
        figures.iter().any(|figure| {
            figure.form == Form::Marked && figure.tokens.start < at && at < figure.tokens.end
        })
    };
    let mut phrases = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let found =
            guard.vocabulary.phrases.at(keys, start).filter(|(end, _)| !cuts(start) && !cuts(*end));
        let phrase = found
            .last()
            .map(|(end, senses)| Phrase { tokens: start..end, senses: senses.to_vec() });
        start = phrase.as_ref().map_or(start + 1, |phrase| phrase.tokens.end);
        phrases.extend(phrase);
    }
    phrases
}
