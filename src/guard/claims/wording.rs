//! Claims made in words: choices, texts, codes, list entries and flags.
//!
//! `answer` is `None` for the model's own sentence. It is a yes or a no when the sentence is the
//! user's question, which the model answered with no more than that.

use std::ops::Range;

use super::{Outcome, Reader};
use crate::guard::cues::{Cue, Role};
use crate::guard::lexicon::{Keys, stem};
use crate::guard::sentence::Phrase;
use crate::guard::vocabulary::{keys_of, wordings};
use crate::guard::{Claim, Reason};
use crate::spoken::{Kind, Value, singular};
use crate::store::{FieldIx, Subject};

impl Reader<'_> {
    pub(super) fn value_claims(&self, answer: Option<bool>) -> Vec<Claim> {
        let is_value = |phrase: &&Phrase| {
            phrase.fields().next().is_some()
                && !phrase.is_variant()
                && !self.binding.is_mention(phrase)
        };
        let claims = |phrase: &Phrase| {
            self.claims_about(&phrase.tokens, |subjects| self.value(phrase, subjects, answer))
        };
        self.sentence.phrases.iter().filter(is_value).flat_map(claims).collect()
    }

    fn value(
        &self,
        phrase: &Phrase,
        subjects: &[Subject],
        answer: Option<bool>,
    ) -> Option<Outcome> {
        let key = self.sentence.keys.get(phrase.tokens.clone())?;
        let fields: Vec<_> = phrase.fields().collect();
        let lists: Vec<_> =
            phrase.fields().filter(|&field| self.store[field].kind == Kind::List).collect();
        let is_text = |field: FieldIx| self.store[field].kind == Kind::Text;
        // Part of a text is still that text, but "Economy" is not "Economy extra".
        let has = |value: &Value, field: FieldIx| {
            let same = |text: &str| {
                keys_of(text).iter().any(|own| own == key || Some(&**own) == key.strip_suffix("ly"))
            };
            let part = |text: &str| {
                self.store[field].kind != Kind::Choice && Keys::of(text, singular).contains(key)
            };
            wordings(value).iter().any(|text| same(text) || part(text))
        };
        if !lists.is_empty() {
            return self.entry(&phrase.tokens, subjects, &lists, has, answer);
        }
        let denied = self.sentence.grammar.leads_to("tight_negation", phrase.tokens.start)
            != (answer == Some(false));
        let outcome = self.hold(subjects, &fields, |value, field| has(value, field) != denied);
        if outcome.0 == Reason::Matches || denied {
            return Some(outcome);
        }
        let in_name = subjects
            .iter()
            .any(|&subject| Keys::of(&self.store.name(subject), singular).contains(key));
        let in_text = self.hold(subjects, &self.fields_where(is_text), has);
        let is_idle = in_name
            || subjects.is_empty()
            || answer.is_none() && self.sentence.grammar.starts_at("wish_opener", 0);
        if in_text.0 == Reason::Matches { Some(in_text) } else { (!is_idle).then_some(outcome) }
    }

    /// A list shows what is present. That something is absent can only be contradicted.
    fn entry(
        &self,
        tokens: &Range<usize>,
        subjects: &[Subject],
        lists: &[FieldIx],
        has: impl Fn(&Value, FieldIx) -> bool,
        answer: Option<bool>,
    ) -> Option<Outcome> {
        let affirmed = self.polarity(tokens, answer).filter(|_| !subjects.is_empty())?;
        Some(match self.hold(subjects, lists, has) {
            Outcome(Reason::Matches, facts) if !affirmed => Outcome(Reason::Differs, facts),
            Outcome(Reason::Differs, facts) if !affirmed => {
                Outcome(Reason::AbsenceNotListed, facts)
            }
            outcome => outcome,
        })
    }

    /// Claims made with a flag's or a list's own words: "it's vegan", "there's no dairy in it".
    pub(super) fn cue_claims(&self, answer: Option<bool>) -> Vec<Claim> {
        let sentence = self.sentence;
        let within = |inner: &Range<usize>, outer: &Range<usize>| {
            outer.start <= inner.start && inner.end <= outer.end
        };
        let mut claims = Vec::new();
        for (tokens, cue) in sentence.cues.iter().filter(|(_, cue)| cue.role != Role::Hint) {
            let is_part = sentence.cues.iter().any(|(other, its)| {
                its.field == cue.field && other != tokens && within(tokens, other)
            });
            let is_value = |phrase: &Phrase| {
                within(tokens, &phrase.tokens)
                    && (phrase.tokens != *tokens || phrase.fields().any(|field| field == cue.field))
            };
            if is_part || sentence.phrases.iter().any(is_value) {
                continue;
            }
            claims.extend(match self.store[cue.field].kind {
                Kind::Flag => {
                    self.claims_about(tokens, |subjects| self.flag(tokens, cue, subjects, answer))
                }
                Kind::List => self.claims_about(tokens, |subjects| {
                    self.list_word(tokens, cue.field, subjects, answer)
                }),
                _ => continue,
            });
        }
        claims
    }

    fn flag(
        &self,
        tokens: &Range<usize>,
        cue: &Cue,
        subjects: &[Subject],
        answer: Option<bool>,
    ) -> Option<Outcome> {
        let claimed = self.polarity(tokens, answer)? == (cue.role == Role::Name);
        Some(self.hold(subjects, &[cue.field], |value, _| *value == Value::Flag(claimed)))
    }

    fn list_word(
        &self,
        tokens: &Range<usize>,
        field: FieldIx,
        subjects: &[Subject],
        answer: Option<bool>,
    ) -> Option<Outcome> {
        let word = self.sentence.stems.get(tokens.clone())?;
        if word == Keys::of(&self.store[field].label(), stem).whole() {
            let is_empty = |value: &Value, _| wordings(value).is_empty();
            return (!self.polarity(tokens, answer)?)
                .then(|| self.hold(subjects, &[field], is_empty));
        }
        let has = |value: &Value, _| {
            wordings(value).iter().any(|entry| Keys::of(entry, stem).contains(word))
        };
        let outcome = self.entry(tokens, subjects, &[field], has, answer)?;
        // The list may have it under another name: "dairy" as "milk".
        let unlisted = outcome.0 == Reason::Differs && self.polarity(tokens, answer)?;
        Some(if unlisted { Outcome(Reason::NoSuchFact, outcome.1) } else { outcome })
    }

    /// Whether the words at `tokens` are affirmed or denied. `None` if they are only asked about.
    fn polarity(&self, tokens: &Range<usize>, answer: Option<bool>) -> Option<bool> {
        let grammar = &self.sentence.grammar;
        let presupposed = grammar.starts_at("before_name", tokens.end);
        let is_asked = !self.asserts() || grammar.leads_to("in_doubt", tokens.start);
        if answer.is_none() && is_asked && !presupposed {
            return None;
        }
        let denials = [
            grammar.leads_to("negation", tokens.start)
                || grammar.starts_at("late_negation", tokens.end),
            grammar.starts_at("absence", tokens.end),
            answer == Some(false),
        ];
        Some(denials.into_iter().filter(|denied| *denied).count() % 2 == 0)
    }

    /// Whether the sentence is a statement, rather than a question or a wish.
    pub(super) fn asserts(&self) -> bool {
        !self.sentence.grammar.starts_at("no_statement", 0)
    }
}
