//! Reads one clause: what it is about, what it asks of that, and which words are left over.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Fit, Reading, Thing, Word};
use crate::route::english::{Gap, Role, TOPICS, is_listed, keys};
use crate::route::index::{Cue, CueKind};
use crate::route::selector::Target;
use crate::spoken::Kind;
use crate::store::FieldIx;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    /// "Is it vegan".
    #[default]
    Asking,
    /// "I'm vegan".
    Remark,
    /// "The large one".
    Fragment,
}

/// A word that may pick a variant, away from the item's name: "the large one".
#[derive(Clone, Debug)]
pub struct Hint {
    pub key: String,
    /// If the item has no such variant, it is not what was asked about.
    pub is_firm: bool,
}

/// One clause, or several that were folded into one question. Places are among the reading's words.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Its words, with the remarks around them.
    pub span: Range<usize>,
    /// The clause that does the asking.
    pub core: Range<usize>,
    pub form: Form,
    /// Where `core` names what it is about. Without this, any things are another clause's.
    pub subject: Option<Range<usize>>,
    pub things: Vec<Thing>,
    pub cues: Vec<Cue>,
    pub hints: Vec<Hint>,
    /// The places in `core` that nothing explains.
    pub rest: Vec<usize>,
    /// Those of them that are no common word.
    pub nouns: Vec<usize>,
}

impl Question {
    /// Whether it holds nothing but names and empty words.
    pub fn is_bare(&self) -> bool {
        self.cues.is_empty() && self.rest.is_empty()
    }
}

impl Reading<'_> {
    pub(super) fn clause(&self, core: Range<usize>) -> Question {
        let things = self.subject_of(&core);
        let subject = things.first().map(|thing| thing.span.clone());
        let mut clause = Question {
            span: core.clone(),
            core: core.clone(),
            subject,
            things,
            ..Question::default()
        };
        for at in
            core.filter(|at| clause.subject.as_ref().is_none_or(|subject| !subject.contains(at)))
        {
            let word = &self.words[at];
            let cue = self.counted_at(at, clause.subject.as_ref()).or(word.cue);
            if let Some(cue) = cue {
                clause.cues.extend(Some(cue).filter(|cue| !clause.cues.contains(cue)));
            } else if word.role.is_none_or(Role::may_name)
                && self.index.catalog.names_variant(&word.key)
            {
                clause.hints.push(self.hint(at, clause.subject.is_none()));
            } else if !word.is_empty() {
                clause.rest.push(at);
                clause.nouns.extend(word.is_content().then_some(at));
            }
        }
        // In "how long is it guaranteed", the store's having no durations does not matter.
        if clause.cues.len() > 1 {
            clause.cues.retain(|cue| cue.field.is_some() || cue.kind != CueKind::Opening);
        }
        if self.is_altered(&clause) || self.asks_of_an_extra(&clause) {
            clause.things.iter_mut().for_each(|thing| thing.fit = Fit::Lacking);
        }
        Question { form: self.form(&clause), ..clause }
    }

    fn form(&self, clause: &Question) -> Form {
        let mut words = self.words[clause.core.clone()].iter();
        let opening = words
            .find(|word| !word.is_any(&[Role::And, Role::Correction, Role::Padding, Role::Yes]));
        let after_subject =
            clause.subject.as_ref().map(|subject| &self.words[subject.end..clause.core.end]);
        match opening {
            Some(word) if word.is_verb() || word.is_any(&[Role::Question, Role::Circumstance]) => {
                Form::Asking
            }
            Some(word)
                if word.is_any(&[
                    Role::Speaker,
                    Role::Possessive,
                    Role::Aside,
                    Role::Condition,
                ]) =>
            {
                Form::Remark
            }
            // "The mocha was great."
            _ if clause.cues.is_empty()
                && matches!(after_subject, Some([verb, _, ..]) if verb.is_verb()) =>
            {
                Form::Remark
            }
            _ => Form::Fragment,
        }
    }

    /// What a clause is about. In "is there espresso in the mocha", that is the mocha.
    fn subject_of(&self, core: &Range<usize>) -> Vec<Thing> {
        let fields: Vec<_> =
            self.words[core.clone()].iter().filter_map(|word| word.cue?.field).collect();
        let claim = |thing: &&Thing| {
            let has_fact =
                |&field| !self.store.facts_about(thing.items[0].into(), field).is_empty();
            let is_apt = thing.fit == Fit::Lacking || fields.iter().all(has_fact);
            let is_particular = match self.before(thing.span.start).and_then(|word| word.role) {
                Some(Role::Definite | Role::Pronoun | Role::Possessive) => Some(true),
                Some(Role::Indefinite) => Some(false),
                _ => None,
            };
            (thing.fit != Fit::Hinted, is_apt, is_particular, Reverse(thing.span.start))
        };
        let chosen = self.things_in(core).max_by_key(claim);
        // "Both" is several things in one place.
        self.things_in(core)
            .filter(|thing| chosen.is_some_and(|chosen| thing.span == chosen.span))
            .cloned()
            .collect()
    }

    /// Whether the words after the name change the product: "with oat milk", "in green", "for students".
    fn is_altered(&self, clause: &Question) -> bool {
        let Some(subject) = &clause.subject else { return false };
        (subject.end..clause.core.end).any(|at| {
            let word = &self.words[at];
            let object = self.words[at + 1..clause.core.end].iter().find(|word| !word.is_article());
            let object = object.filter(|object| !self.index.catalog.names_variant(&object.key));
            object.is_some_and(|object| {
                let is_ingredient =
                    object.cue.is_none_or(|cue| cue.field.is_none() || cue.kind == CueKind::Entry);
                let is_strange = object.is_content() && self.index.users(&object.key).is_empty();
                // "Is it made without dairy" asks about dairy.
                let is_the_question =
                    word.key == "without" && clause.cues.len() == 1 && object.cue.is_some();
                word.is(Role::With)
                    && is_ingredient
                    && !is_the_question
                    && !object.is(Role::Possessive)
                    || at == subject.end && ["in", "for"].contains(&&*word.key) && is_strange
            })
        })
    }

    /// Whether an amount is asked of something that only goes with the item: "a refill on the coffee".
    fn asks_of_an_extra(&self, clause: &Question) -> bool {
        let Some(subject) = &clause.subject else { return false };
        // "A ticket for the tour", and "to rent" a kayak rental.
        let is_the_item = |key: &str| {
            let is_stem = |word: &String| key.len() > 3 && word != key && word.starts_with(key);
            let mut names = clause.things.iter().map(|thing| &self.store[thing.items[0]].name);
            is_listed(&TOPICS.admissions, key) || names.any(|name| keys(name).iter().any(is_stem))
        };
        // "How long should I allow" is about the item, and "how much do I save" is not.
        let is_for_money = clause
            .cues
            .iter()
            .filter_map(|cue| cue.field)
            .any(|field| self.store[field].kind == Kind::Money);
        let is_extra = |&noun: &usize| {
            let is_subject = self.before(noun).is_some_and(|word| {
                word.role.is_some()
                    && word.cue.is_none()
                    && (is_for_money || !word.is(Role::Speaker))
            });
            noun < subject.start
                && is_subject
                && !is_the_item(&self.words[noun].key)
                && self.words[noun..subject.start].iter().all(|word| word.cue.is_none())
        };
        let is_for_an_amount = clause.cues.iter().any(|cue| cue.is_amount(self.store));
        is_for_an_amount
            && (clause.nouns.iter().any(is_extra) || self.has(&clause.core, Role::Addition))
    }

    /// "How much" and "how many" before a noun ask for that noun, and not for a price.
    fn counted_at(&self, at: usize, subject: Option<&Range<usize>>) -> Option<Cue> {
        let is_quantity = |how: &usize| matches!(&self.words[*how..], [how, much, ..] if how.key == "how" && ["much", "many"].contains(&&*much.key));
        let place = (at.saturating_sub(2)..=at).find(is_quantity)? + 2;
        let is_noun = |word: &&Word| {
            word.cue.is_some()
                || word.role.is_none()
                || word.is_any(&[Role::Serving, Role::Harmless])
        };
        let noun = self.words.get(place).filter(is_noun).filter(|noun| {
            noun.gap == Gap::None && subject.is_none_or(|subject| subject.start != place)
        })?;
        let counts_it = |&field: &FieldIx| {
            let is_unit =
                self.store[field].unit.as_ref().is_some_and(|unit| keys(unit) == [&*noun.key]);
            is_unit
                || self.store[field].kind == Kind::Number
                    && self.index.users(&noun.key).contains(&Target::Field(field))
        };
        // "How many hours of sunlight".
        let measured = match &self.words[place + 1..] {
            [of, next, ..] if of.key == "of" => next.cue.filter(|cue| cue.kind == CueKind::Name),
            _ => None,
        };
        Some(measured.or(noun.cue).unwrap_or_else(|| Cue {
            field: self.store.field_ixs().find(counts_it),
            ..Cue::UNKNOWN
        }))
    }

    fn hint(&self, at: usize, stands_alone: bool) -> Hint {
        let word = &self.words[at];
        let is_in = self.words[..at]
            .iter()
            .rfind(|word| !word.is_article())
            .is_some_and(|word| word.key == "in");
        Hint {
            key: word.key.clone(),
            is_firm: word.role.is_none() && (stands_alone || is_in || self.precedes_one(at + 1)),
        }
    }
}
