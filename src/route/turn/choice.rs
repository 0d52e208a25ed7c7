//! Holds a language model's choice to what the user named. A true line about the wrong thing
//! misleads as much as a false one.

use super::Turn;
use crate::contract::{Choice, Via};
use crate::route::english::Role;
use crate::route::reading::{Fit, Question, Thing};
use crate::route::reply::Intent;
use crate::store::{Entry, Fact, FactId, FieldIx, ItemIx, LineIx, Subject};

impl Turn<'_> {
    /// What is left of a choice, which may be nothing.
    pub fn check(&self, choice: Choice, via: Via) -> Vec<Intent> {
        let questions = self.reading.questions();
        let last = questions.last().expect("there is always a question");
        match choice {
            Choice::Guide => vec![Intent::built_in(self.store, "guide")],
            Choice::Escalate(_) => vec![Intent::built_in(self.store, "escalate")],
            Choice::Propose(_) => Vec::new(),
            Choice::Decline => vec![self.decline(last, &last.things)],
            Choice::Answer(ids) => self.check_answer(&ids, &questions, via),
            Choice::Clarify(mut items) => {
                items.retain(|&item| questions.iter().any(|question| could_mean(question, item)));
                let fields =
                    questions.iter().find_map(|question| self.cued(question)).unwrap_or_default();
                let choices: Vec<_> = items.into_iter().map(Subject::from).collect();
                Vec::from_iter((!choices.is_empty()).then_some(Intent::Which { choices, fields }))
            }
        }
    }

    fn check_answer(&self, ids: &[FactId], questions: &[Question], via: Via) -> Vec<Intent> {
        let mut entries: Vec<_> =
            ids.iter().filter_map(|id| self.store.entry(id.as_str())).collect();
        // A model's pick of a few matches would pass for all of them.
        let has_facts = entries.iter().any(|entry| matches!(entry, Entry::Fact(_)));
        if let Some(search) = self.reading.search(&self.reading.whole()).filter(|_| has_facts) {
            return vec![Intent::Search(search)];
        }
        // A line that a model only spoke of was not chosen as the answer, so it gets less trust.
        let fits = |question, entry| {
            self.admits(question, entry) && !(via == Via::Guard && self.is_aside(question, entry))
        };
        entries.retain(|&entry| questions.iter().any(|question| fits(question, entry)));
        entries.into_iter().map(Intent::of).collect()
    }

    fn admits(&self, question: &Question, entry: Entry) -> bool {
        match entry {
            Entry::Line(line) => self.admits_line(question, line),
            Entry::Fact(Fact { subject, field }) => {
                self.admits_field(question, field) && self.admits_subject(question, subject)
            }
        }
    }

    /// Whether a field of some unknown thing is asked for, and the entry is a line about another.
    fn is_aside(&self, question: &Question, entry: Entry) -> bool {
        let Entry::Line(line) = entry else { return false };
        self.cued(question).is_some()
            && !question.nouns.is_empty()
            && !self.store[line].line.is_safety()
            && !self.covers(line, question)
    }

    /// Lines are the model's to choose, but for a plain question about a product.
    fn admits_line(&self, question: &Question, line: LineIx) -> bool {
        let standing = &self.store[line];
        let mut quotes = standing.quotes.iter().filter_map(|id| self.store.entry(id.as_str()));
        let fits = match question.things.first().filter(|_| question.subject.is_some()) {
            Some(thing) if thing.fit == Fit::Lacking => self.covers(line, question),
            Some(thing) if thing.fit == Fit::Named && question.rest.is_empty() => {
                let has_fact = |&field: &FieldIx| {
                    !self.store.facts_about(thing.items[0].into(), field).is_empty()
                };
                !self.cued(question).is_some_and(|fields| fields.iter().any(has_fact))
            }
            _ => true,
        };
        fits || standing.built_in
            || standing.line.is_safety()
            || quotes.any(|quote| self.admits(question, quote))
    }

    fn admits_field(&self, question: &Question, field: FieldIx) -> bool {
        if let Some(asked) = self.asked_word_for_word(question) {
            return field == asked;
        }
        let cued: Option<Vec<_>> = question.cues.iter().map(|cue| cue.field).collect();
        cued.is_some_and(|cued| cued.is_empty() || cued.contains(&field))
    }

    fn admits_subject(&self, question: &Question, subject: Subject) -> bool {
        let is_same = |named: &Subject| {
            named.item == subject.item
                && named.variant.zip(subject.variant).is_none_or(|(a, b)| a == b)
        };
        let names_it = |thing: &Thing| {
            thing.fit == Fit::Named
                && matches!(&self.subjects(thing, &question.hints)[..], [only] if only.iter().any(is_same))
        };
        let is_named = self.things(question).iter().any(names_it);
        let points_back =
            question.nouns.is_empty() && self.reading.has(&question.core, Role::Pronoun);
        if question.subject.is_some() || points_back || self.is_follow_up(question) {
            return is_named;
        }
        // With no name, the item is the model's to suggest. But a noun that the item's own facts
        // do not explain may be a product that the store lacks.
        let is_explained = |noun: &&str| self.field_that_says(subject.item, &[noun]).is_some();
        !self.reading.names_something(question)
            || self.reading.nouns(question).iter().all(is_explained)
            || is_named && self.may_refer_back(question)
    }
}

fn could_mean(question: &Question, item: ItemIx) -> bool {
    question.things.is_empty()
        || question
            .things
            .iter()
            .any(|thing| thing.fit != Fit::Lacking && thing.items.contains(&item))
}
