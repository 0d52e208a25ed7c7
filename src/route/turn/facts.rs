//! Works out what is asked about an item.

use super::Turn;
use super::lines::SURE;
use crate::route::english::{Role, TOPICS, keys};
use crate::route::index::CueKind;
use crate::route::reading::{Fit, Question, Thing};
use crate::route::reply::Intent;
use crate::route::selector::{MASK, Scores, Target};
use crate::spoken::{Kind, Value};
use crate::store::{FieldIx, ItemIx, LineIx, Subject};

/// The confidence that a field needs when every word of the question is a familiar one.
const FAMILIAR: f32 = 0.5;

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
    /// Answers a question about its things. The inner `None` is that their facts do not answer it.
    pub(super) fn about_things(
        &self,
        question: &Question,
        things: &[Thing],
        fields: &mut Vec<FieldIx>,
    ) -> Option<Option<Vec<Intent>>> {
        let aim = self.aim(question, things, fields)?;
        match &aim {
            Aim::Line(line) => return Some(Some(vec![Intent::Line(*line)])),
            Aim::Fields(asked) => fields.clone_from(asked),
            _ => {}
        }
        let intents: Vec<_> =
            things.iter().map(|thing| self.intent(question, thing, &aim)).collect();
        let is_answered = intents.iter().any(Option::is_some);
        let or_decline =
            |intent: Option<Intent>| intent.unwrap_or_else(|| self.decline(question, things));
        Some(is_answered.then(|| intents.into_iter().map(or_decline).collect()))
    }

    fn intent(&self, question: &Question, thing: &Thing, aim: &Aim) -> Option<Intent> {
        let store = self.store;
        if thing.fit == Fit::Lacking || matches!(aim, Aim::Unknown) {
            return None;
        }
        let mut groups = self.subjects(thing, &question.hints);
        let has = |subjects: &[Subject], field| {
            subjects.iter().any(|&subject| !store.facts_about(subject, field).is_empty())
        };
        let stock = TOPICS.field("stock", store).filter(|_| matches!(aim, Aim::Stocked));
        let is_sure = thing.fit == Fit::Named && groups.len() == 1;
        let fields =
            if let Aim::Fields(fields) = aim { fields.clone() } else { Vec::from_iter(stock) };
        if let Aim::Fields(_) = aim {
            groups.retain(|subjects| fields.iter().any(|&field| has(subjects, field)));
        }
        let subjects = groups.first()?.clone();
        if !is_sure {
            let choice = |subjects: &Vec<Subject>| {
                if let [only] = subjects[..] { only } else { subjects[0].item.into() }
            };
            return Some(Intent::Which { choices: groups.iter().map(choice).collect(), fields });
        }
        Some(match aim {
            Aim::Stocked if stock.is_none_or(|stock| !has(&subjects, stock)) => {
                Intent::Have(subjects)
            }
            Aim::Variants if store[subjects[0].item].variants.is_empty() => return None,
            Aim::Variants => Intent::Variants(store.variants(subjects[0].item).collect()),
            Aim::Open => Intent::WhatAbout(subjects[0]),
            _ => Intent::Facts { subjects, fields },
        })
    }

    fn aim(&self, question: &Question, things: &[Thing], earlier: &[FieldIx]) -> Option<Aim> {
        let reading = &self.reading;
        let masked = self.masked_core(question);
        if let Some(Target::Field(field)) = self.router.selector.exact(&masked) {
            return Some(Aim::Fields(vec![field]));
        }
        if question.cues.is_empty() && reading.asks_for_variants(&question.core) {
            return Some(Aim::Variants);
        }
        if self.is_elliptical(question) {
            let continues = !earlier.is_empty() && !question.is_remark;
            return Some(if continues { Aim::Fields(earlier.to_vec()) } else { Aim::Open });
        }
        if question.cues.iter().any(|cue| cue.field.is_none()) {
            return Some(Aim::Unknown);
        }
        match self.cued(question) {
            Some(fields) if question.rest.is_empty() => return Some(Aim::Fields(fields)),
            None if question.rest.is_empty() && reading.has(&question.core, Role::Have) => {
                return Some(Aim::Stocked);
            }
            _ => {}
        }
        let scores = self.score(&masked)?;
        Some(if question.cues.is_empty() {
            self.aim_by_scores(question, things, &scores)
        } else {
            self.aim_among_cues(question, &scores)
        })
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
        let is_weak = question.cues.iter().all(|cue| cue.kind == CueKind::Entry);
        let rival = scores
            .winner(if is_weak { 1.0 } else { SURE })
            .filter(|&rival| score(&best) < 0.4 * scores.of(rival));
        match rival {
            Some(Target::Line(line)) if !self.store[line].built_in => Aim::Line(line),
            Some(Target::Field(field)) if is_weak => Aim::Fields(vec![field]),
            Some(Target::Unknown | Target::OffLimits) if !is_weak => Aim::Unknown,
            _ => Aim::Fields(self.cued(question).unwrap_or_else(|| vec![best])),
        }
    }

    fn aim_by_scores(&self, question: &Question, things: &[Thing], scores: &Scores) -> Aim {
        let nouns = self.nouns(question);
        if let Some(Target::Line(line)) = scores.winner(1.0).filter(|_| !nouns.is_empty())
            && !self.store[line].built_in
        {
            return Aim::Line(line);
        }
        // "Does it come with icing" is answered by the text that speaks of icing.
        if let Some(field) = things
            .iter()
            .find_map(|thing| self.field_that_says(thing.items[0], &nouns))
            .filter(|_| question.asks)
        {
            return Aim::Fields(vec![field]);
        }
        match scores.winner(FAMILIAR) {
            Some(winner @ Target::Field(field)) => {
                let is_familiar =
                    nouns.iter().all(|noun| self.router.index.users(noun).contains(&winner));
                let demand = if self.store[field].kind == Kind::Text { 1.0 } else { SURE };
                if is_familiar || scores.confidence() >= demand {
                    Aim::Fields(vec![field])
                } else {
                    Aim::Unknown
                }
            }
            _ => Aim::Unknown,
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

    /// The asking clause with its subject masked, whether that is a name, a pronoun or left out.
    pub(super) fn masked_core(&self, question: &Question) -> String {
        let reading = &self.reading;
        let pronoun =
            question.core.clone().find(|&at| reading.words[at].role == Some(Role::Pronoun));
        match (&question.masks[..], pronoun) {
            ([], Some(at)) => reading.masked(&question.core, std::slice::from_ref(&(at..at + 1))),
            ([], None) => format!("{} {MASK}", reading.written(&question.core)),
            (masks, _) => reading.masked(&question.core, &masks[..1]),
        }
    }
}
