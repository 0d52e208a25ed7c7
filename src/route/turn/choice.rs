//! What a language model is shown, and the check on what it then chooses.

use super::Turn;
use crate::contract::{Choice, Query};
use crate::route::english::Role;
use crate::route::listing;
use crate::route::reading::{Fit, Question, Search};
use crate::route::reply::Intent;
use crate::route::selector::Target;
use crate::store::{Entry, Fact, FactId, FieldIx, ItemIx, Subject};

/// More IDs than this cost a model tokens, and help it no further.
const MOST_FOUND: usize = 12;
const MOST_FOUND_LINES: usize = 4;

impl Turn<'_> {
    /// The facts and lines that are likeliest to answer a query whose words are this turn's.
    pub fn find(&self, query: &Query) -> Vec<FactId> {
        let store = self.store;
        let whole = self.reading.whole();
        let mut search = self.reading.search(&whole);
        if !query.filters.is_empty() || query.ranking.is_some() {
            let named = self
                .reading
                .things
                .iter()
                .flat_map(|thing| thing.items.clone())
                .collect::<Vec<_>>();
            let among = search
                .and_then(|search| search.among)
                .or_else(|| self.reading.category())
                .or((!named.is_empty()).then_some(named));
            search = Some(Search { among, filters: query.filters.clone(), ranking: query.ranking });
        }
        let mut facts = match &search {
            Some(search) => self.facts_found(search),
            None => self
                .reading
                .questions()
                .iter()
                .flat_map(|question| self.facts_near(question))
                .collect(),
        };
        facts.dedup();
        let scores =
            self.score(self.reading.text).filter(|_| !whole.is_empty() && query.filters.is_empty());
        let lines = scores.iter().flat_map(|scores| self.nearest_lines(scores));
        let lines: Vec<_> =
            lines.take(MOST_FOUND_LINES.max(MOST_FOUND.saturating_sub(facts.len()) / 2)).collect();
        facts
            .into_iter()
            .take(MOST_FOUND - lines.len())
            .map(|fact| store.id(fact))
            .chain(lines)
            .collect()
    }

    /// For each match, the facts that make it one.
    fn facts_found(&self, search: &Search) -> Vec<Fact> {
        let found = listing::run(self.store, search);
        let shown = found.by.or(search.filters.first().map(|filter| filter.field));
        let fact = |&subject: &Subject| {
            shown
                .into_iter()
                .chain(self.store.field_ixs())
                .find_map(|field| self.store.facts_about(subject, field).first().copied())
        };
        found.subjects.iter().filter_map(fact).take(MOST_FOUND).collect()
    }

    fn facts_near(&self, question: &Question) -> Vec<Fact> {
        let store = self.store;
        let mut fields: Vec<_> = question.cues.iter().filter_map(|cue| cue.field).collect();
        if fields.is_empty() {
            let rest = store.field_ixs().filter(|field| !self.context.fields.contains(field));
            fields = self.context.fields.iter().copied().chain(rest).collect();
        }
        let things = self.things(question);
        let things = things.iter().filter(|thing| thing.fit != Fit::Lacking);
        let subjects: Vec<_> = things
            .flat_map(|thing| self.subjects(thing, &question.hints))
            .flatten()
            .take(MOST_FOUND)
            .collect();
        let of_field = |&field: &FieldIx| {
            subjects.iter().flat_map(move |&subject| store.facts_about(subject, field))
        };
        let mut facts: Vec<_> = fields.iter().flat_map(of_field).collect();
        if question.things.is_empty() {
            let nouns = self.nouns(question);
            let described = store.item_ixs().take(MOST_TO_DESCRIBE).filter_map(|item| {
                Some(Fact { subject: item.into(), field: self.field_that_says(item, &nouns)? })
            });
            facts.extend(described.take(MOST_FOUND));
        }
        facts
    }

    /// What is left of a model's choice once it is held to what the user named.
    /// `None` if nothing is, and the router must answer by itself.
    pub fn check(&self, choice: Choice) -> Option<Vec<Intent>> {
        let store = self.store;
        let questions = self.reading.questions();
        let intents = match choice {
            Choice::Guide => vec![Intent::built_in(store, "guide")],
            Choice::Escalate(_) => vec![Intent::built_in(store, "escalate")],
            Choice::Propose(_) => return None,
            Choice::Decline => vec![
                questions
                    .last()
                    .map_or(Intent::Decline(Vec::new()), |last| self.decline(last, &last.things)),
            ],
            Choice::Clarify(mut items) => {
                items.retain(|&item| {
                    questions.iter().any(|question| self.is_candidate(question, item))
                });
                let fields =
                    questions.iter().find_map(|question| self.cued(question)).unwrap_or_default();
                let choices: Vec<_> = items.into_iter().map(Subject::from).collect();
                Vec::from_iter((!choices.is_empty()).then_some(Intent::Which { choices, fields }))
            }
            Choice::Answer(ids) => {
                let mut entries: Vec<_> =
                    ids.iter().filter_map(|id| store.entry(id.as_str())).collect();
                // A model's pick of a few matches would pass for all of them.
                let search = self.reading.search(&self.reading.whole());
                if let Some(search) =
                    search.filter(|_| entries.iter().any(|entry| matches!(entry, Entry::Fact(_))))
                {
                    return Some(vec![Intent::Search(search)]);
                }
                entries.retain(|&entry| {
                    questions.is_empty()
                        || questions.iter().any(|question| self.admits(question, entry))
                });
                entries.into_iter().map(Intent::of).collect()
            }
        };
        Some(intents).filter(|intents| !intents.is_empty())
    }

    fn is_candidate(&self, question: &Question, item: ItemIx) -> bool {
        question.things.is_empty()
            || question
                .things
                .iter()
                .any(|thing| thing.fit != Fit::Lacking && thing.items.contains(&item))
    }

    fn admits(&self, question: &Question, entry: Entry) -> bool {
        match entry {
            Entry::Line(line) => {
                let standing = &self.store[line];
                let quotes_answer = standing
                    .quotes
                    .iter()
                    .filter_map(|id| self.store.entry(id.as_str()))
                    .any(|quote| self.admits(question, quote));
                let is_about_item = !question.masks.is_empty()
                    && (question.rest.is_empty() || question.things[0].fit == Fit::Lacking);
                standing.built_in
                    || standing.line.is_safety()
                    || quotes_answer
                    || !is_about_item
                    || self.covers(line, question)
            }
            Entry::Fact(fact) => {
                self.admits_field(question, fact.field)
                    && self.admits_subject(question, fact.subject)
            }
        }
    }

    fn admits_field(&self, question: &Question, field: FieldIx) -> bool {
        if let Some(Target::Field(asked)) = self.router.selector.exact(&self.masked_core(question))
        {
            return field == asked;
        }
        let cued = || question.cues.iter().map(|cue| cue.field);
        question.cues.is_empty()
            || cued().all(|cued| cued.is_some()) && cued().any(|cued| cued == Some(field))
    }

    fn admits_subject(&self, question: &Question, subject: Subject) -> bool {
        let is_among = |subjects: &Vec<Subject>| {
            subjects.iter().any(|named| {
                named.item == subject.item
                    && (named.variant.is_none() || subject.variant.is_none() || *named == subject)
            })
        };
        let is_named = || {
            self.things(question).iter().filter(|thing| thing.fit == Fit::Named).any(|thing| {
                let groups = self.subjects(thing, &question.hints);
                groups.len() == 1 && groups.iter().any(is_among)
            })
        };
        let nouns = self.nouns(question);
        if !question.masks.is_empty()
            || nouns.is_empty()
                && (self.is_follow_up(question) || self.reading.has(&question.core, Role::Pronoun))
        {
            return is_named();
        }
        // With no name, the item is the model's to suggest. But a noun that the item's own facts
        // do not explain may be a product that the store lacks.
        let words = &self.reading.words;
        let names_something = !question.cues.is_empty()
            || self.reading.has(&question.core, Role::Have)
            || question.rest.iter().any(|&at| {
                words[at].is_content()
                    && words[..at].last().is_some_and(|before| {
                        before.role.is_some_and(Role::is_article)
                            || ["about", "is"].contains(&&*before.key)
                    })
            });
        let is_described =
            nouns.iter().all(|noun| self.field_that_says(subject.item, &[noun]).is_some());
        is_described || !names_something || self.may_refer_back(question) && is_named()
    }
}

/// Only this many items' texts are read for a word, which bounds the time in a large store.
const MOST_TO_DESCRIBE: usize = 2000;
