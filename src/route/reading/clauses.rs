//! Cuts the words into clauses. Speech seldom comes with punctuation, so the small words do it.

use std::ops::Range;

use super::{Reading, Word};
use crate::route::english::{Gap, Role, TOPICS, is_listed};

impl Reading<'_> {
    pub(super) fn clauses(&self) -> Vec<Range<usize>> {
        let mut clauses: Vec<Range<usize>> = Vec::new();
        for at in self.whole() {
            match clauses.last_mut() {
                Some(open) if !self.starts_clause(at, open) => open.end = at + 1,
                _ => clauses.push(at..at + 1),
            }
        }
        clauses
    }

    fn starts_clause(&self, at: usize, open: &Range<usize>) -> bool {
        let (word, before) = (&self.words[at], &self.words[at - 1]);
        let follows_thing = self.thing_at(at - 1).is_some();
        // A name stays whole, even "St. Louis ribs".
        if self.things.iter().any(|thing| thing.span.start < at && at < thing.span.end) {
            return false;
        }
        if word.gap == Gap::Stop || self.thing_at(at).is_some() {
            return word.gap == Gap::Stop || follows_thing;
        }
        match word.role.filter(|_| !word.continues) {
            // "What do you actually do".
            Some(Role::Correction) => word.key != "actually" || !before.is(Role::Subject),
            Some(Role::And | Role::Aside | Role::Condition) => true,
            // "Someone who is vegan".
            Some(Role::Circumstance) if word.key == "who" => {
                word.gap != Gap::None || !is_listed(&TOPICS.people, &before.key)
            }
            Some(Role::Question | Role::Circumstance) => true,
            Some(Role::Refusal | Role::Negation) => self.refuses(at),
            Some(Role::Definite | Role::Indefinite) => {
                follows_thing || self.refuses(open.start) && before.is_content()
            }
            Some(Role::Speaker) => !before.is_verb(),
            Some(Role::Possessive) => word.gap == Gap::Comma || before.cue.is_some(),
            Some(_) => self.opens_question(at) && !self.awaits_verb(open),
            None => false,
        }
    }

    /// Whether a verb comes before its subject here: "is the", "do you".
    fn opens_question(&self, at: usize) -> bool {
        let word = &self.words[at];
        let subjects =
            [Role::Pronoun, Role::Subject, Role::Speaker, Role::Possessive, Role::Definite];
        let precedes_subject =
            self.words.get(at + 1).is_some_and(|next| next.continues || next.is_any(&subjects));
        let follows_subject =
            self.words[at - 1].is_any(&[Role::Speaker, Role::Subject]) || word.key == "have";
        let is_infinitive = self.words[at - 1].key == "to";
        // "I know you have wifi" asks nothing.
        let is_granted = word.is(Role::Have)
            && matches!(&self.words[..at], [.., i, know] if i.is(Role::Speaker) && know.key == "know");
        word.is_verb()
            && precedes_subject
            && !is_granted
            && !is_infinitive
            && (word.gap == Gap::Comma || !follows_subject)
    }

    /// "What kind of bread" still needs its verb, and "how many calories in the wrap" does not.
    fn awaits_verb(&self, open: &Range<usize>) -> bool {
        let words = &self.words[open.clone()];
        let has_subject = self.things_in(open).any(|thing| self.follows_article(thing.span.start));
        words[0].is_any(&[Role::Question, Role::Circumstance])
            && !words.iter().any(Word::is_verb)
            && !has_subject
    }

    /// Whether the words from here name something that is not wanted: "not the scone".
    pub(super) fn refuses(&self, at: usize) -> bool {
        let word = &self.words[at];
        let names_something = self.words.get(at + 1).is_some_and(|next| {
            next.is_article()
                || self.thing_at(at + 1).is_some()
                || self.index.catalog.names_variant(&next.key)
        });
        word.is(Role::Refusal) || word.key == "not" && word.is(Role::Negation) && names_something
    }
}
