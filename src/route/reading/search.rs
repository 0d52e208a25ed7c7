//! Reads a question about many items: "what teas do you have", "anything vegan under five dollars".
//!
//! Every word must be accounted for. A condition that is not understood would be dropped in
//! silence, so such a question is not a search at all.

use std::ops::Range;

use super::{Fit, Reading, Thing, Word};
use crate::contract::{Comparison, Filter, Ranking};
use crate::route::english::{Role, TOPICS, keys, listed};
use crate::route::index::CueKind;
use crate::spoken::{self, Kind, Value};
use crate::store::{FieldIx, ItemIx};

#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The items to look among. `None` is all of them.
    pub among: Option<Vec<ItemIx>>,
    pub filters: Vec<Filter>,
    pub ranking: Option<Ranking>,
}

impl Reading<'_> {
    pub fn search(&self, span: &Range<usize>) -> Option<Search> {
        let mut left: Vec<&Word> = self.words[span.clone()].iter().collect();
        let is_about_one = |word: &&Word| {
            ["it", "this", "no", "without"].contains(&&*word.key) && !word.is(Role::AtMost)
        };
        if left.iter().any(|word| {
            is_about_one(word) || matches!(word.role, Some(Role::Circumstance | Role::Refusal))
        }) {
            return None;
        }
        let ranking = self.take_ranking(&mut left);
        let mut filters = Vec::from_iter(self.take_limit(span, &mut left));
        filters.extend(self.take_qualities(&mut left));
        let has_terms = ranking.is_some() || !filters.is_empty();

        let is_ranked_by = |word: &Word| {
            ranking.is_some_and(|(Ranking::Lowest(by) | Ranking::Highest(by))| {
                word.cue.is_some_and(|cue| cue.field == Some(by))
            })
        };
        let is_spent = |word: &Word| {
            word.role.is_some_and(|role| {
                role.is_empty() && role != Role::Negation
                    || role.may_name()
                    || role == Role::Request
            })
        };
        left.retain(|word| !is_ranked_by(word) && (word.cue.is_some() || !is_spent(word)));
        let among = if left.is_empty() { None } else { Some(self.group(&left)?) };
        let is_search = (has_terms || among.is_some())
            && (ranking.is_some() || self.asks_what_there_is(span, has_terms));
        is_search.then_some(Search { among, filters, ranking })
    }

    /// The items of the category that the content words name, if they do.
    pub fn category(&self) -> Option<Vec<ItemIx>> {
        let nouns: Vec<_> = self.words.iter().filter(|word| word.is_content()).collect();
        nouns.last().and_then(|_| self.group(&nouns))
    }

    fn asks_what_there_is(&self, span: &Range<usize>, has_terms: bool) -> bool {
        let words = &self.words[span.clone()];
        let mut things = self.things_in(span);
        let is_definite = |at: usize| matches!(&self.words[..at], [.., of, the] if the.is(Role::Definite) && of.key != "of");
        // "Tell me what flan is".
        let is_defined = |thing: &Thing| {
            let after = self.words.get(thing.span.end..span.end).unwrap_or_default();
            !has_terms && matches!(after, [verb] if verb.key == "is")
        };
        if things.clone().any(|thing| is_definite(thing.span.start) || is_defined(thing)) {
            return false;
        }
        let asks_which = words.windows(2).any(|pair| {
            ["what", "which"].contains(&&*pair[0].key)
                && pair[0].is(Role::Question)
                && (has_terms || pair[1].role.is_none())
        });
        let asks_whether = self.has(span, Role::Have)
            || words.iter().any(|word| ["there", "any"].contains(&&*word.key));
        let is_one_item = things.any(|thing| thing.fit == Fit::Named && thing.items.len() == 1)
            && self.index.groups.find(words).is_empty();
        asks_which || self.has(span, Role::Any) || asks_whether && (has_terms || !is_one_item)
    }

    /// The field of a cue that has amounts.
    fn amount_field(&self, word: &Word) -> Option<FieldIx> {
        word.cue.filter(|cue| cue.is_amount(self.store))?.field
    }

    fn take_ranking(&self, left: &mut Vec<&Word>) -> Option<Ranking> {
        let is_lowest = |word: &Word| match word.cue {
            Some(cue) => {
                [CueKind::Highest, CueKind::Lowest].iter().position(|&kind| cue.kind == kind)
            }
            None => [Role::Highest, Role::Lowest].iter().position(|&role| word.is(role)),
        };
        let at = left.iter().position(|word| is_lowest(word).is_some())?;
        let field =
            left[at..].iter().chain(&left[..at]).find_map(|word| self.amount_field(word))?;
        Some(if is_lowest(left.remove(at)) == Some(1) {
            Ranking::Lowest(field)
        } else {
            Ranking::Highest(field)
        })
    }

    fn take_limit(&self, span: &Range<usize>, left: &mut Vec<&Word>) -> Option<Filter> {
        let comparison = |word: &Word| match word.role? {
            Role::Under => Some(Comparison::Under),
            Role::Over => Some(Comparison::Over),
            Role::AtMost => Some(Comparison::AtMost),
            Role::AtLeast => Some(Comparison::AtLeast),
            _ => None,
        };
        let number = left
            .iter()
            .position(|word| word.is_number && word.key != "one")
            .or_else(|| left.iter().rposition(|word| word.is_number))?;
        let offset = self.words[span.start].bytes.start;
        let at = left[number].bytes.start - offset;
        let figure =
            spoken::read(self.written(span)).into_iter().find(|figure| figure.span.end > at)?;
        let in_its_unit = self.store.field_ixs().find(|&field| {
            self.store[field].unit.as_ref().is_some_and(|unit| figure.is_in(unit) == Some(true))
        });
        let cued =
            left[number..].iter().chain(&left[..number]).find_map(|word| self.amount_field(word));
        let field = in_its_unit.or(cued).or_else(|| TOPICS.field("price", self.store))?;
        let mut values =
            figure.readings.iter().filter_map(|reading| match (reading, self.store[field].kind) {
                (&spoken::Reading::Money(amount), Kind::Money) => Some(Value::Money(amount)),
                (&spoken::Reading::Number(amount), Kind::Number) => Some(Value::Number(amount)),
                _ => None,
            });
        let value = values.find(|value| figure.is(value, self.store.style(field)))?;
        // "What can I get for five dollars" names a budget.
        let is_budget = number > 0 && left[number - 1].key == "for" && figure.currency.is_some();
        let comparison_said = left
            .iter()
            .find_map(|word| comparison(word))
            .or(is_budget.then_some(Comparison::AtMost))?;
        left.retain(|word| {
            let is_in_figure = word.bytes.start - offset < figure.span.end
                && figure.span.start < word.bytes.end - offset;
            !is_in_figure && comparison(word).is_none() && self.amount_field(word) != Some(field)
        });
        Some(Filter { field, comparison: comparison_said, value })
    }

    /// Flags, and what a list holds. What a list lacks is never inferred, so it is never taken.
    fn take_qualities(&self, left: &mut Vec<&Word>) -> Vec<Filter> {
        let mut filters = Vec::new();
        let mut at = 0;
        while let Some(word) = left.get(at) {
            let length = left[at..].iter().take_while(|next| next.cue == word.cue).count();
            let before = left[..at].last();
            let is_held = before.is_some_and(|before| {
                before.is(Role::With)
                    || ["have", "has", "contain"].contains(&&*before.key) && !before.is(Role::Have)
            });
            let is_denied = before.is_some_and(|before| before.is(Role::Negation));
            let (field, value, taken) = match (
                word.cue.and_then(|cue| cue.field),
                self.index.groups.longest(&left[at..]),
            ) {
                (Some(field), _)
                    if self.store[field].kind == Kind::Flag
                        && self.states_flag(field, &left[at..at + length]) =>
                {
                    (field, Value::Flag(!is_denied), at - usize::from(is_denied)..at + length)
                }
                (Some(_), Some((length, group))) if is_held => {
                    (group.field, group.value.clone(), at..at + length)
                }
                _ => {
                    at += 1;
                    continue;
                }
            };
            filters.push(Filter { field, comparison: Comparison::Is, value });
            at = taken.start;
            left.drain(taken);
        }
        filters
    }

    /// Whether a flag's cue means that it is true, where "sold out" means that it is not.
    fn states_flag(&self, field: FieldIx, cue: &[&Word]) -> bool {
        let opposites = TOPICS.fields.iter().filter(|topic| topic.field(self.store) == Some(field));
        !opposites
            .flat_map(|topic| listed(&topic.opposites))
            .any(|phrase| keys(phrase).iter().eq(cue.iter().map(|word| &word.key)))
    }

    /// The items that some words stand for, as a category or as a kind of thing.
    fn group(&self, words: &[&Word]) -> Option<Vec<ItemIx>> {
        let catalog = &self.index.catalog;
        let name: Vec<&str> = words.iter().map(|word| &*word.key).collect();
        let mut items = catalog.with_all(&name);
        items.retain(|item| catalog.kinds_of(name[name.len() - 1]).binary_search(item).is_ok());
        if let Some((length, group)) = self.index.groups.longest(&name)
            && length == name.len()
            && (self.store[group.field].kind == Kind::Choice
                || TOPICS.field("category", self.store) == Some(group.field))
        {
            let filter = Filter {
                field: group.field,
                comparison: Comparison::Is,
                value: group.value.clone(),
            };
            items.extend(self.store.item_ixs().filter(|&item| {
                crate::route::listing::meets(self.store, item.into(), &filter) == Some(true)
            }));
            items.sort_unstable();
            items.dedup();
        }
        Some(items).filter(|items| !items.is_empty())
    }
}
