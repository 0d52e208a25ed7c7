//! Works out what is asked about an item.

use super::{Step, Turn};
use crate::route::english::{Role, TOPICS, keys};
use crate::route::index::CueKind;
use crate::route::reading::{Fit, Form, Question, Thing};
use crate::route::reply::Intent;
use crate::route::selector::{CERTAIN, LIKELY, SURE, Scores, Target};
use crate::spoken::{Kind, Value};
use crate::store::{FieldIx, ItemIx, LineIx, Subject};

/// A cue gives way to the selector's winner only if its field has less than this share of the winner's score.
const OVERRULED: f32 = 0.4;

/// What a question wants of its things.
enum Aim {
    Fields(Vec<FieldIx>),
    /// Whether the store has it.
    Stocked,
    Variants,
    /// It was only named.
    Open,
    /// A line answers it, whichever item it is: "can I have the latte decaf".
    Line(LineIx),
    Unknown,
}

impl Turn<'_> {
    /// Answers a question about its things, if their facts can.
    pub(super) fn about_things(
        &self,
        question: &Question,
        things: &[Thing],
        fields: &mut Vec<FieldIx>,
    ) -> Step<Option<Vec<Intent>>> {
        let mut aim = self.aim(question, things, fields)?;
        if matches!(aim, Aim::Open | Aim::Unknown)
            && let Some(field) = self.field_by_remark(question)?
        {
            aim = Aim::Fields(vec![field]);
        }
        match &aim {
            Aim::Line(line) => return Ok(Some(vec![Intent::Line(*line)])),
            Aim::Unknown => return Ok(None),
            Aim::Fields(asked) => fields.clone_from(asked),
            _ => {}
        }
        let intents: Vec<_> =
            things.iter().map(|thing| self.intent(question, thing, &aim)).collect();
        let or_decline =
            |intent: Option<Intent>| intent.unwrap_or_else(|| self.decline(question, things));
        Ok(intents
            .iter()
            .any(Option::is_some)
            .then(|| intents.into_iter().map(or_decline).collect()))
    }

    fn intent(&self, question: &Question, thing: &Thing, aim: &Aim) -> Option<Intent> {
        let store = self.store;
        let mut candidates = self.subjects(thing, &question.hints);
        let is_sure = thing.fit == Fit::Named && candidates.len() == 1;
        let fields = match aim {
            Aim::Fields(fields) => fields.clone(),
            Aim::Stocked => Vec::from_iter(TOPICS.field("stock", store)),
            _ => Vec::new(),
        };
        let has_facts = |subjects: &Vec<Subject>| {
            subjects.iter().any(|&subject| {
                fields.iter().any(|&field| !store.facts_about(subject, field).is_empty())
            })
        };
        if let Aim::Fields(_) = aim {
            candidates.retain(has_facts);
        }
        let subjects = candidates.first()?.clone();
        if !is_sure {
            let choice = |subjects: &Vec<Subject>| {
                if let [only] = subjects[..] { only } else { subjects[0].item.into() }
            };
            return Some(Intent::Which {
                choices: candidates.iter().map(choice).collect(),
                fields,
            });
        }
        Some(match aim {
            Aim::Stocked if !has_facts(&subjects) => Intent::Have(subjects),
            Aim::Variants if store[subjects[0].item].variants.is_empty() => return None,
            Aim::Variants => Intent::Variants(store.variants(subjects[0].item).collect()),
            Aim::Open => Intent::WhatAbout(subjects[0]),
            _ => Intent::Facts { subjects, fields },
        })
    }

    fn aim(&self, question: &Question, things: &[Thing], earlier: &[FieldIx]) -> Step<Aim> {
        let reading = &self.reading;
        let cued = self.cued(question);
        Ok(if let Some(field) = self.asked_word_for_word(question) {
            Aim::Fields(vec![field])
        } else if question.cues.iter().any(|cue| cue.field.is_none()) {
            Aim::Unknown
        } else if let Some(fields) = cued.filter(|_| question.rest.is_empty()) {
            Aim::Fields(fields)
        } else if !question.cues.is_empty() {
            self.aim_among_cues(question, &*self.score(&reading.masked_core(question))?)
        } else if reading.asks_for_variants(&question.core) {
            Aim::Variants
        } else if self.is_elliptical(question) {
            if earlier.is_empty() || question.form == Form::Remark {
                Aim::Open
            } else {
                Aim::Fields(earlier.to_vec())
            }
        } else if question.rest.is_empty() && reading.has(&question.core, Role::Have) {
            Aim::Stocked
        } else {
            self.aim_by_scores(question, things, &*self.score(&reading.masked_core(question))?)
        })
    }

    /// The field that a remark gives to a vague question: "I have a puppy, is the mulch okay".
    fn field_by_remark(&self, question: &Question) -> Step<Option<FieldIx>> {
        let reading = &self.reading;
        let is_remark = |at: usize| !question.core.contains(&at) && reading.words[at].is_content();
        let is_vague =
            question.cues.is_empty() && question.nouns.is_empty() && question.form == Form::Asking;
        let [thing] = &question.things[..] else { return Ok(None) };
        let is_named_here = question.span.contains(&thing.span.start);
        if !is_vague || !is_named_here || !question.span.clone().any(is_remark) {
            return Ok(None);
        }
        Ok(match self.score(&reading.masked(&question.span, [&thing.span]))?.winner(1.0) {
            Some(Target::Field(field)) => Some(field),
            _ => None,
        })
    }

    /// The field that has this very question among its asks.
    pub(super) fn asked_word_for_word(&self, question: &Question) -> Option<FieldIx> {
        match self.router.selector.exact(&self.reading.masked_core(question))? {
            Target::Field(field) => Some(field),
            _ => None,
        }
    }

    /// The fields that a question's cues point at, if they leave no doubt.
    pub(super) fn cued(&self, question: &Question) -> Option<Vec<FieldIx>> {
        let mut fields = question.cues.iter().map(|cue| cue.field).collect::<Option<Vec<_>>>()?;
        fields.dedup();
        let is_clear =
            fields.len() == 1 || question.cues.iter().all(|cue| cue.kind == CueKind::Name);
        Some(fields).filter(|fields| !fields.is_empty() && is_clear)
    }

    /// Follows the cues, unless the selector is sure that the other words turn the question elsewhere.
    fn aim_among_cues(&self, question: &Question, scores: &Scores) -> Aim {
        let score = |field: &FieldIx| scores.of(Target::Field(*field));
        let cued = question.cues.iter().filter_map(|cue| cue.field);
        let best =
            cued.max_by(|a, b| score(a).total_cmp(&score(b))).expect("the question has cues");
        let are_all = |kind| question.cues.iter().all(|cue| cue.kind == kind);
        // "Soy" is an allergen, and also just a milk.
        let is_weak = are_all(CueKind::Entry);
        let rival = scores.winner(if is_weak { 1.0 } else { SURE });
        match rival.filter(|&rival| score(&best) < OVERRULED * scores.of(rival)) {
            Some(Target::Line(line)) if !self.store[line].built_in => Aim::Line(line),
            Some(Target::Field(field)) if is_weak => Aim::Fields(vec![field]),
            Some(Target::Unknown | Target::OffLimits) if are_all(CueKind::Opening) => Aim::Unknown,
            _ => Aim::Fields(self.cued(question).unwrap_or_else(|| vec![best])),
        }
    }

    fn aim_by_scores(&self, question: &Question, things: &[Thing], scores: &Scores) -> Aim {
        let nouns = self.reading.nouns(question);
        if let Some(Target::Line(line)) = scores.winner(1.0)
            && !self.store[line].built_in
            && !nouns.is_empty()
        {
            return Aim::Line(line);
        }
        // A word that the field's asks never use may be the whole point: "is it halal".
        let is_familiar =
            |field: Target| nouns.iter().all(|noun| self.router.index.users(noun).contains(&field));
        if let Some(winner @ Target::Field(field)) = scores.winner(CERTAIN)
            && is_familiar(winner)
        {
            return Aim::Fields(vec![field]);
        }
        // "Does it come with icing" is answered by the text that speaks of icing.
        let telling = things.iter().find_map(|thing| self.field_that_says(thing.items[0], &nouns));
        // "Is it mild" is answered by whichever of the choices it has.
        let telling =
            telling.or_else(|| Some(self.router.index.groups.find(&nouns).first()?.1.field));
        let describing = || {
            TOPICS
                .field("description", self.store)
                .filter(|_| self.reading.asks_what_is_in(question))
        };
        if let Some(field) = telling.filter(|_| question.form == Form::Asking).or_else(describing) {
            return Aim::Fields(vec![field]);
        }
        if let Some(winner @ Target::Field(field)) = scores.winner(LIKELY) {
            // Nobody names a size to hear a text that all sizes share.
            let is_sized = things.iter().any(|thing| !thing.variant.is_empty());
            let demand = if is_sized && self.store[field].kind == Kind::Text {
                CERTAIN
            } else if is_familiar(winner) && scores.by_meaning {
                LIKELY
            } else {
                1.0
            };
            if scores.confidence() >= demand {
                return Aim::Fields(vec![field]);
            }
        }
        if nouns.is_empty() && self.reading.has(&question.core, Role::Have) {
            Aim::Stocked
        } else {
            Aim::Unknown
        }
    }

    /// The text or list of an item that holds one of these words.
    pub(super) fn field_that_says(&self, item: ItemIx, nouns: &[&str]) -> Option<FieldIx> {
        let says = |text: &str| keys(text).iter().any(|key| nouns.contains(&&**key));
        self.store.field_ixs().filter(|_| !nouns.is_empty()).find(|&field| {
            match self.store.value(item.into(), field) {
                Some(Value::Text(text) | Value::Choice(text)) => says(text),
                Some(Value::List(entries)) => entries.iter().any(|entry| says(entry)),
                _ => false,
            }
        })
    }
}
