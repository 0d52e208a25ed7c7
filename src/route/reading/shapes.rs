//! Small tests of a question's shape, and its text as the selector sees it.

use std::ops::Range;

use super::{Question, Reading, Word};
use crate::route::english::{Role, TOPICS, is_listed};
use crate::route::selector::MASK;

impl Reading<'_> {
    /// The whole utterance as one question.
    pub fn as_one(&self) -> Question {
        Question { span: self.whole(), core: self.whole(), ..Question::default() }
    }

    pub fn nouns(&self, question: &Question) -> Vec<&str> {
        question.nouns.iter().map(|&at| &*self.words[at].key).collect()
    }

    /// Whether every word is a name, a cue, a variant or one that a rule may pass over.
    pub fn is_plain(&self) -> bool {
        self.words.iter().enumerate().all(|(at, word)| {
            word.is_empty()
                || word.cue.is_some()
                || self.index.catalog.names_variant(&word.key)
                || self.thing_at(at).is_some()
        })
    }

    /// Whether it only asks for some fact of an item, and speaks of no person.
    pub fn is_plain_and_impersonal(&self) -> bool {
        let is_personal =
            self.words.iter().any(|word| word.is_any(&[Role::Speaker, Role::Possessive]));
        let is_plain = |question: &Question| {
            question.subject.is_some() && !question.cues.is_empty() && question.rest.is_empty()
        };
        !is_personal
            && matches!(&self.clauses()[..], [only] if is_plain(&self.clause(only.clone())))
    }

    /// Whether every word outside these bytes of the text is one that a rule may pass over.
    pub fn is_explained_by(&self, bytes: &Range<usize>) -> bool {
        let overlaps = |word: &Word| word.bytes.start < bytes.end && bytes.start < word.bytes.end;
        self.words.iter().all(|word| overlaps(word) || word.is_empty() || word.key == "where")
    }

    /// Whether a question has an "and" or a pause before it, or opens with its own verb.
    pub fn is_set_apart(&self, question: &Question) -> bool {
        let words = &self.words[question.core.clone()];
        let is_joined = words[0].is(Role::And)
            || self.before(question.core.start).is_none_or(|word| word.is(Role::And));
        let mut opening = words.iter().take(3).take_while(|word| !word.is(Role::Speaker));
        is_joined || opening.any(Word::is_verb)
    }

    /// "What sizes".
    pub fn asks_for_variants(&self, span: &Range<usize>) -> bool {
        self.words[span.clone()]
            .windows(2)
            .any(|pair| pair[0].is(Role::Question) && is_listed(&TOPICS.varieties, &pair[1].key))
    }

    /// "What fruit is in the smoothie", "what bread is the panini on".
    pub fn asks_what_is_in(&self, question: &Question) -> bool {
        let words = &self.words[question.core.clone()];
        let Some(subject) = &question.subject else { return false };
        let preposition =
            self.words[question.core.start..subject.start].iter().rfind(|word| !word.is_article());
        let is_inside = preposition
            .into_iter()
            .chain(words.last())
            .any(|word| ["in", "on", "inside", "into"].contains(&&*word.key));
        let comes_in = matches!(words, [.., come, last] if come.key == "come" && last.key == "in");
        words[0].key == "what" && !words[1].is_verb() && is_inside && !comes_in
    }

    /// Whether a question speaks of some particular thing, and does not just describe a wish.
    pub fn names_something(&self, question: &Question) -> bool {
        let is_name = |&noun: &usize| {
            self.before(noun)
                .is_some_and(|word| word.is_article() || ["about", "is"].contains(&&*word.key))
        };
        !question.cues.is_empty()
            || self.has(&question.core, Role::Have)
            || question.nouns.iter().any(is_name)
    }

    /// Some of the words, with one neutral word for each of these things, so that only the question is left.
    pub fn masked<'r>(
        &self,
        span: &Range<usize>,
        things: impl IntoIterator<Item = &'r Range<usize>>,
    ) -> String {
        let (mut masked, mut start) = (String::new(), span.start);
        for thing in things {
            masked =
                format!("{masked}{} {MASK} ", self.written(&(start.min(thing.start)..thing.start)));
            start = thing.end;
        }
        masked + self.written(&(start..span.end))
    }

    /// The asking clause with its subject masked, whether that is a name, a pronoun or left out.
    pub fn masked_core(&self, question: &Question) -> String {
        let pronoun =
            question.core.clone().find(|&at| self.words[at].is(Role::Pronoun)).map(|at| at..at + 1);
        let subject =
            question.subject.clone().or(pronoun).unwrap_or(question.core.end..question.core.end);
        self.masked(&question.core, [&subject])
    }
}
