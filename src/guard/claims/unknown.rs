//! Claims in words that the store does not have at all.

use super::Reader;
use crate::guard::grammar::{EVERYWHERE, is_one_of};
use crate::guard::lexicon::{Keys, stem};
use crate::guard::vocabulary::wordings;
use crate::guard::{Claim, Reason};
use crate::spoken::Gap;

impl Reader<'_> {
    /// "It's not refundable", when the user asked and no field or line says.
    pub(super) fn unknown_attribute(&self) -> Option<Claim> {
        let (sentence, question) = (self.sentence, &self.heard.words);
        if !self.heard.is_polar || !self.asserts() {
            return None;
        }
        let predicates = sentence.grammar.ends("before_attribute", EVERYWHERE);
        let asked = question.grammar.ends("before_asked_attribute", EVERYWHERE);
        let was_asked = |key: &str| {
            (0..question.tokens.len())
                .any(|at| asked >> at & 1 == 1 && question.stems.get(at..at + 1) == Some(key))
        };
        let is_attribute = |at: &usize| {
            (predicates >> at & 1 == 1 || sentence.grammar.starts_at("after_attribute", at + 1))
                && sentence.stems.get(*at..at + 1).is_some_and(was_asked)
                && !sentence.grammar.starts_at("no_attribute", *at)
                && self.is_unknown(*at)
        };
        let at = (0..sentence.tokens.len()).find(is_attribute)?;
        Some(self.claim(&(at..at + 1), Reason::NoSuchFact.into()))
    }

    /// A capital in mid-sentence marks a name, and the store should know it.
    pub(super) fn unknown_name(&self) -> Option<Claim> {
        let sentence = self.sentence;
        let is_name = |at: &usize| {
            sentence.is_capitalised(*at)
                && sentence.tokens[at - 1].gap < Gap::Stop
                && sentence.word(*at).len() > 2
                && !is_one_of("courtesy_word", sentence.word(*at))
                && self.is_unknown(*at)
                && !sentence
                    .stems
                    .get(*at..at + 1)
                    .is_some_and(|key| self.heard.words.stems.contains(key))
        };
        let is_headline = (0..sentence.tokens.len()).all(|at| sentence.is_capitalised(at));
        if is_headline || sentence.grammar.starts_at("wish_opener", 0) {
            return None;
        }
        let start = (1..sentence.tokens.len()).find(is_name)?;
        let end = (start..sentence.tokens.len()).take_while(is_name).last()? + 1;
        Some(self.claim(&(start..end), Reason::UnknownName.into()))
    }

    /// Whether the word at `at` is in no line, and in no name or value of what is being discussed.
    fn is_unknown(&self, at: usize) -> bool {
        let (store, sentence) = (self.store, self.sentence);
        let Some(key) = sentence.stems.get(at..at + 1) else { return false };
        if is_one_of("function_word", sentence.word(at))
            || sentence.explains(at)
            || self.guard.topics.mention(key)
        {
            return false;
        }
        let has_word = |text: &str| Keys::of(text, stem).contains(key);
        !self.binding.topic().into_iter().any(|subject| {
            let mut values = store
                .field_ixs()
                .filter_map(|field| store.value(subject, field))
                .flat_map(wordings);
            has_word(&store.name(subject)) || values.any(|text| has_word(text))
        })
    }
}
