//! Gives a row its variant and its options.

use super::basket::{Row, each_variant};
use super::edit::Editor;
use super::grammar::{ROLES, Role};
use super::marks::Detail;
use super::phrases::{Phrase, Sense, Verb};
use super::vocabulary::Pick;
use crate::store::{OptionIx, Slot, Subject};

impl Detail {
    /// Whether it can only be a word for a variant.
    pub(super) fn is_variant(&self) -> bool {
        matches!(self, Self::Choice { values, .. } if values.is_empty())
    }
}

impl Editor<'_> {
    /// Applies a phrase's details to a row. What cannot be applied is noted.
    pub(super) fn describe(&mut self, at: usize, phrase: &Phrase) {
        self.basket.rows[at].is_recent = true;
        let (mut keys, mut chosen) = (Vec::new(), Vec::<Pick>::new());
        for (detail, sense) in phrase.all_details() {
            let variant = self.variant_word(at, detail);
            match (detail, sense, self.pick(at, detail)) {
                (_, Sense::With, _) if variant.is_some() => keys.extend(variant.cloned()),
                (_, Sense::With, Some((option, value))) => {
                    // "With oat milk and soy milk" is asked about, and "from oat to soy" is not.
                    let is_torn = phrase.verb == Verb::Add
                        && chosen.iter().any(|&(other, old)| other == option && old != value);
                    self.basket.rows[at].options.insert(option, Some(value).filter(|_| !is_torn));
                    chosen.push((option, value));
                }
                (Detail::Option(option), Sense::With, _) if self.takes(at, *option) => {
                    let is_chosen = chosen.iter().any(|(other, _)| other == option);
                    let value = self.basket.rows[at].options.entry(*option).or_default();
                    *value = value.filter(|_| is_chosen || phrase.verb == Verb::Add);
                }
                (Detail::Choice { variant: Some(key), .. }, Sense::With, _) => {
                    self.lack_variant(at, key)
                }
                (Detail::Plain, Sense::With | Sense::Not, _) => {}
                (Detail::Wish, ..) | (_, Sense::With, _) => self.note(at, "action_wish"),
                (_, sense, _) => self.refuse(at, detail, *sense),
            }
        }
        if phrase.verb != Verb::Add && self.narrowed(at, &keys).is_empty() {
            keys.drain(..keys.len().saturating_sub(1));
        }
        if !keys.is_empty() {
            let narrowed = self.narrowed(at, &keys);
            self.basket.rows[at].subjects =
                if narrowed.is_empty() { self.every_variant(at) } else { narrowed };
        }
    }

    /// Takes a detail off a row. "No milk" for a drink that comes with it is a wish that we cannot pass on.
    fn refuse(&mut self, at: usize, detail: &Detail, sense: Sense) {
        let option = match detail {
            Detail::Option(option) => Some(*option),
            _ => self.pick(at, detail).map(|(option, _)| option),
        };
        match option.filter(|_| self.has(at, detail)) {
            Some(option) => drop(self.basket.rows[at].options.remove(&option)),
            None if self.has(at, detail) && detail.is_variant() => {
                self.basket.rows[at].subjects = self.every_variant(at)
            }
            None if sense == Sense::Without => self.note(at, "action_wish"),
            None => {}
        }
    }

    /// A size that an item lacks is asked for again, and "a cup of coffee" names no size.
    fn lack_variant(&mut self, at: usize, key: &str) {
        let every = self.every_variant(at);
        match ROLES.longest(&[key]) {
            Some((_, Role::Plain | Role::Nice)) => {}
            _ if every.len() > self.basket.rows[at].items().len() => {
                self.basket.rows[at].subjects = every
            }
            _ => self.note(at, "action_no_variant"),
        }
    }

    /// A row that takes another's place keeps its size and its options, as far as they fit.
    pub(super) fn inherit(&self, row: &mut Row, from: usize) {
        let (old, counter) = (&self.basket.rows[from], self.counter);
        row.subjects = row
            .items()
            .into_iter()
            .flat_map(|item| counter.router.narrow(item, &[], &old.subjects))
            .collect();
        let fits = |option: OptionIx| {
            row.subjects
                .iter()
                .any(|subject| counter.store.takes(self.basket.action, subject.item, option))
        };
        row.options = old
            .options
            .iter()
            .map(|(&option, &value)| (option, value))
            .filter(|&(option, _)| fits(option))
            .collect();
    }

    /// Whether a row is so already.
    pub(super) fn has(&self, at: usize, detail: &Detail) -> bool {
        let row = &self.basket.rows[at];
        match (detail, self.variant_word(at, detail)) {
            (_, Some(key)) => self.narrowed(at, std::slice::from_ref(key)) == row.subjects,
            (Detail::Choice { values, .. }, _) => {
                values.iter().any(|(option, value)| row.options.get(option) == Some(&Some(*value)))
            }
            (Detail::Option(option), _) => row.options.contains_key(option),
            (Detail::Plain, _) => row.options.is_empty(),
            (Detail::Wish, _) => false,
        }
    }

    pub(super) fn can_have(&self, at: usize, detail: &Detail) -> bool {
        match detail {
            Detail::Choice { values, .. } => {
                self.variant_word(at, detail).is_some()
                    || values.iter().any(|&(option, _)| self.takes(at, option))
            }
            Detail::Option(option) => self.takes(at, *option),
            Detail::Plain | Detail::Wish => true,
        }
    }

    /// Whether a phrase asks for another size or value than a row has.
    pub(super) fn contradicts(&self, at: usize, phrase: &Phrase) -> bool {
        let row = &self.basket.rows[at];
        let is_taken = |detail: &Detail| match self.variant_word(at, detail) {
            Some(_) => row.subjects.len() == 1,
            None => self
                .pick(at, detail)
                .is_some_and(|(option, _)| row.options.get(&option).is_some_and(Option::is_some)),
        };
        phrase.all_details().any(|(detail, sense)| {
            *sense == Sense::With && is_taken(detail) && !self.has(at, detail)
        })
    }

    fn variant_word<'d>(&self, at: usize, detail: &'d Detail) -> Option<&'d String> {
        let Detail::Choice { variant: Some(key), .. } = detail else { return None };
        Some(key).filter(|&key| !self.narrowed(at, std::slice::from_ref(key)).is_empty())
    }

    /// The value that a detail names. One that the item cannot take is refused by name in the read-back.
    fn pick(&self, at: usize, detail: &Detail) -> Option<Pick> {
        let Detail::Choice { values, .. } = detail else { return None };
        values.iter().find(|&&(option, _)| self.takes(at, option)).or(values.first()).copied()
    }

    fn takes(&self, at: usize, option: OptionIx) -> bool {
        let mut subjects = self.basket.rows[at].subjects.iter();
        subjects.any(|subject| self.counter.store.takes(self.basket.action, subject.item, option))
    }

    fn narrowed(&self, at: usize, keys: &[String]) -> Vec<Subject> {
        let row = &self.basket.rows[at];
        row.items()
            .into_iter()
            .flat_map(|item| self.counter.router.narrow(item, keys, &row.subjects))
            .collect()
    }

    fn every_variant(&self, at: usize) -> Vec<Subject> {
        let items = self.basket.rows[at].items().into_iter();
        items.flat_map(|item| each_variant(self.counter.store, item.into())).collect()
    }

    fn note(&mut self, at: usize, template: &str) {
        let line = match self.basket.rows[at].items()[..] {
            [item] => self.counter.store.compose(template, &[("name", Slot::Name(item.into()))]),
            _ => None,
        };
        self.basket.note(line);
    }
}
