//! The look-up behind a language model's `find_facts`.

use super::Turn;
use crate::contract::Query;
use crate::route::listing;
use crate::route::reading::{Question, Search};
use crate::store::{Fact, FactId, FieldIx, Subject};

/// More IDs than this cost a model tokens, and help it no further.
const MOST_FOUND: usize = 12;
/// The places among them that are kept for stand-alone lines.
const KEPT_FOR_LINES: usize = 4;
/// Only this many items' texts are read for a word, which bounds the time in a large store.
const MOST_TO_READ: usize = 2000;

impl Turn<'_> {
    /// The facts and lines that are likeliest to answer a query whose words are this turn's.
    pub fn find(&self, query: &Query) -> Vec<FactId> {
        let reading = &self.reading;
        let mut search = reading.search(&reading.whole());
        let has_terms = !query.filters.is_empty() || query.ranking.is_some();
        if has_terms {
            let named: Vec<_> =
                reading.things.iter().flat_map(|thing| thing.items.clone()).collect();
            let among = search.and_then(|search| search.among).or_else(|| reading.category());
            let among = among.or((!named.is_empty()).then_some(named));
            search = Some(Search { among, filters: query.filters.clone(), ranking: query.ranking });
        }
        let mut facts = match &search {
            Some(search) => self.facts_found(search),
            None => {
                reading.questions().iter().flat_map(|question| self.facts_near(question)).collect()
            }
        };
        facts.dedup();
        let scores = if has_terms { None } else { self.score(reading.text).ok() };
        let lines = scores.iter().flat_map(|scores| self.nearest_lines(scores));
        let lines: Vec<_> =
            lines.take(KEPT_FOR_LINES.max(MOST_FOUND.saturating_sub(facts.len()) / 2)).collect();
        facts
            .into_iter()
            .take(MOST_FOUND - lines.len())
            .map(|fact| self.store.id(fact))
            .chain(lines)
            .collect()
    }

    /// For each match, the fact that makes it one.
    fn facts_found(&self, search: &Search) -> Vec<Fact> {
        let found = listing::run(self.store, search);
        let telling = found.by.or(search.filters.first().map(|filter| filter.field));
        let fact = |&subject: &Subject| {
            let mut fields = telling.into_iter().chain(self.store.field_ixs());
            fields.find_map(|field| self.store.facts_about(subject, field).first().copied())
        };
        found.subjects.iter().filter_map(fact).take(MOST_FOUND).collect()
    }

    /// The facts of the things that a question names, or else those that hold its words.
    fn facts_near(&self, question: &Question) -> Vec<Fact> {
        let store = self.store;
        let mut fields: Vec<_> = question.cues.iter().filter_map(|cue| cue.field).collect();
        if fields.is_empty() {
            fields.extend(store.field_ixs());
            let likeliest =
                self.asked_word_for_word(question).or(self.context.fields.first().copied());
            fields.sort_by_key(|&field| Some(field) != likeliest);
        }
        let things = self.things(question);
        let subjects =
            things.iter().flat_map(|thing| self.subjects(thing, &question.hints)).flatten();
        let subjects: Vec<_> = subjects.take(MOST_FOUND).collect();
        let of_field = |&field: &FieldIx| {
            subjects.iter().flat_map(move |&subject| store.facts_about(subject, field))
        };
        let mut facts: Vec<_> = fields.iter().flat_map(of_field).collect();
        if question.things.is_empty() {
            let nouns = self.reading.nouns(question);
            let telling = |item| {
                Some(Fact {
                    subject: Subject::from(item),
                    field: self.field_that_says(item, &nouns)?,
                })
            };
            facts.extend(store.item_ixs().take(MOST_TO_READ).filter_map(telling).take(MOST_FOUND));
        }
        facts
    }
}
