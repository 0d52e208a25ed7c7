//! Reads what a sentence asserts, and holds it against the store.
//!
//! Nothing here can make a sentence heard. A misreading costs a needless cancel, or puts a true
//! line in the place of a false sentence.

mod answer;
mod binding;
mod field;
mod figure;
mod line;
mod unbackable;
mod unknown;
mod wording;

use std::ops::Range;

pub(super) use binding::Binding;

use super::heard::Heard;
use super::sentence::Sentence;
use super::{Claim, Guard, Reason};
use crate::spoken::Value;
use crate::store::{FactId, FieldIx, Store, Subject};

/// A correction is never a longer list than this.
const MOST_FACTS: usize = 3;

/// How a claim fared, and against which facts.
struct Outcome(Reason, Vec<FactId>);

impl From<Reason> for Outcome {
    fn from(reason: Reason) -> Self {
        Self(reason, Vec::new())
    }
}

/// One sentence, in its place in the conversation.
pub(super) struct Reader<'a> {
    guard: &'a Guard,
    store: &'a Store,
    sentence: &'a Sentence,
    heard: &'a Heard,
    binding: Binding<'a>,
}

impl<'a> Reader<'a> {
    /// `recent` is what earlier sentences of the response named last.
    pub fn new(
        guard: &'a Guard,
        sentence: &'a Sentence,
        heard: &'a Heard,
        recent: &[Subject],
    ) -> Self {
        let mut implied = recent.to_vec();
        if recent.is_empty() || sentence.grammar.starts_at("new_subject", 0) {
            implied.extend(heard.subjects.iter().filter(|subject| !recent.contains(subject)));
        }
        let binding = Binding::new(&guard.store, sentence, &implied, &heard.subjects);
        Self { guard, store: &guard.store, sentence, heard, binding }
    }

    pub fn last_named(&self) -> Option<Vec<Subject>> {
        self.binding.last_named()
    }

    pub fn claims(&self) -> Vec<Claim> {
        if let Some(line) = self.guard.topics.quoted_by(&self.sentence.keys) {
            return vec![self.claim(
                &(0..self.sentence.tokens.len()),
                Outcome(Reason::Matches, vec![line.clone()]),
            )];
        }
        let mut claims = self.figure_claims(false);
        claims.extend(self.value_claims(None));
        claims.extend(self.cue_claims(None));
        claims.extend(self.free_claim());
        claims.extend(self.answer_claims(&claims));
        claims.extend(self.unknown_attribute());
        claims.extend(self.unknown_name());
        claims.extend(self.claim_by_likeness());
        if claims.is_empty() {
            claims.extend(self.unbackable());
        }
        claims
    }

    /// The claims of an unfinished sentence's last figure, if no words to come could make it right.
    pub fn certain_mismatch(&self) -> Option<Vec<Claim>> {
        let figure = self.sentence.figures.last()?;
        let claims = self.is_beyond_saving(figure).then(|| self.claims_of(figure, false))?;
        claims.iter().any(|claim| claim.reason == Reason::Differs).then_some(claims)
    }

    fn claim(&self, tokens: &Range<usize>, Outcome(reason, facts): Outcome) -> Claim {
        Claim { said: self.sentence.quote(tokens).into(), facts, reason }
    }

    /// One claim for each thing that the words at `tokens` are about: "the tea and the scone are $3".
    fn claims_about(
        &self,
        tokens: &Range<usize>,
        judge: impl Fn(&[Subject]) -> Option<Outcome>,
    ) -> Vec<Claim> {
        let groups = self.binding.about(tokens);
        groups.iter().filter_map(|subjects| Some(self.claim(tokens, judge(subjects)?))).collect()
    }

    /// Holds a claim against these fields of these subjects. It agrees if any one value `fits`.
    fn hold(
        &self,
        subjects: &[Subject],
        fields: &[FieldIx],
        fits: impl Fn(&Value, FieldIx) -> bool,
    ) -> Outcome {
        let store = self.store;
        let of_subject =
            |&subject| fields.iter().flat_map(move |&field| store.facts_about(subject, field));
        let (fitting, others): (Vec<_>, Vec<_>) =
            subjects.iter().flat_map(of_subject).partition(|fact| {
                store.value(fact.subject, fact.field).is_some_and(|value| fits(value, fact.field))
            });
        let ids = |facts: &[_], most| facts.iter().take(most).map(|&fact| store.id(fact)).collect();
        if subjects.is_empty() {
            Reason::NoItem.into()
        } else if subjects.iter().all(|subject| self.is_unknown_kind(subject)) {
            Reason::UnknownKindOfItem.into()
        } else if !fitting.is_empty() {
            Outcome(Reason::Matches, ids(&fitting, 1))
        } else if !others.is_empty() {
            Outcome(Reason::Differs, ids(&others, MOST_FACTS))
        } else {
            Reason::NoSuchFact.into()
        }
    }

    fn is_unknown_kind(&self, subject: &Subject) -> bool {
        self.heard.unknown_kinds.contains(&subject.item)
            || self.binding.has_missing_variant(subject.item)
    }

    fn fields_where(&self, wanted: impl Fn(FieldIx) -> bool) -> Vec<FieldIx> {
        self.store.field_ixs().filter(|&field| wanted(field)).collect()
    }
}
