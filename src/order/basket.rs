//! An order as far as it has been said, which may leave things open.

use std::collections::BTreeMap;

use super::phrases::Phrase;
use crate::contract::{Request, Wanted};
use crate::store::{ActionIx, ItemIx, Line, OptionIx, Store, Subject};

/// What the user has asked for so far. It belongs to one snapshot of the store.
#[derive(Clone, Debug, PartialEq)]
pub struct Basket {
    pub(super) action: ActionIx,
    pub(super) rows: Vec<Row>,
    /// Whether something was left out, of which the user has yet to hear.
    pub(super) left_out: bool,
    /// What that was, as far as the store has words for it.
    pub(super) notes: Vec<Line>,
    /// A change that could be meant for several rows, and waits for the user to say which.
    pub(super) unplaced: Option<Phrase>,
}

/// Some of one thing, all alike.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Row {
    /// What it could be. There is at least one, and exactly one once it is settled.
    pub subjects: Vec<Subject>,
    pub quantity: Option<u32>,
    /// An option without a value is asked about.
    pub options: BTreeMap<OptionIx, Option<usize>>,
    /// Its name was only half heard.
    pub is_guess: bool,
    /// The last change was to this row, so "it" may stand for it.
    pub is_recent: bool,
    /// Its count was over the limit, which is said when it is asked for again.
    pub was_too_many: bool,
}

impl Row {
    pub fn new(subjects: Vec<Subject>, quantity: Option<u32>) -> Self {
        Self {
            subjects,
            quantity,
            options: BTreeMap::new(),
            is_guess: false,
            is_recent: true,
            was_too_many: false,
        }
    }

    pub fn items(&self) -> Vec<ItemIx> {
        let mut items: Vec<_> = self.subjects.iter().map(|subject| subject.item).collect();
        items.dedup();
        items
    }

    pub fn is_settled(&self) -> bool {
        self.subjects.len() == 1
            && !self.is_guess
            && self.quantity.is_some()
            && self.options.values().all(Option::is_some)
    }
}

/// Everything that a subject could turn out to be: itself, or each of its item's variants.
pub(super) fn each_variant(store: &Store, subject: Subject) -> Vec<Subject> {
    let is_whole = subject.variant.is_some() || store[subject.item].variants.is_empty();
    if is_whole { vec![subject] } else { store.variants(subject.item).collect() }
}

impl Basket {
    /// An action with nothing in it yet.
    pub fn new(action: ActionIx) -> Self {
        Self { action, rows: Vec::new(), left_out: false, notes: Vec::new(), unplaced: None }
    }

    /// What a model proposed.
    pub(super) fn of(store: &Store, request: Request) -> Self {
        let row = |Wanted { subject, quantity, options }| Row {
            options: options.into_iter().map(|(option, value)| (option, Some(value))).collect(),
            ..Row::new(each_variant(store, subject), Some(quantity))
        };
        let rows = request.items.into_iter().map(row).collect();
        Self { rows, left_out: request.left_out, ..Self::new(request.action) }
    }

    /// The same in a model's terms, as far as it is settled.
    pub fn request(&self) -> Request {
        let wanted = |row: &Row| Wanted {
            subject: if row.subjects.len() == 1 {
                row.subjects[0]
            } else {
                row.subjects[0].item.into()
            },
            quantity: row.quantity.unwrap_or(1),
            options: row
                .options
                .iter()
                .filter_map(|(&option, &value)| Some((option, value?)))
                .collect(),
        };
        Request {
            action: self.action,
            items: self.rows.iter().map(wanted).collect(),
            left_out: false,
        }
    }

    /// Its action.
    pub fn action(&self) -> ActionIx {
        self.action
    }

    /// What "it" stands for in a question.
    pub fn focus(&self) -> Vec<Subject> {
        self.rows
            .iter()
            .filter(|row| row.is_recent)
            .flat_map(|row| row.subjects.iter().copied())
            .collect()
    }

    /// Takes a yes or a no to "do you mean ...?", and says whether that was the question.
    pub fn answer_guess(&mut self, is_right: bool) -> bool {
        let Some(at) =
            self.asked().filter(|&at| self.rows[at].is_guess && self.rows[at].items().len() == 1)
        else {
            return false;
        };
        if is_right {
            self.rows[at].is_guess = false;
        } else {
            self.rows.remove(at);
        }
        true
    }

    /// The user has heard what was left out, so it need not be said again.
    pub fn forget_notes(&mut self) {
        self.left_out = false;
        self.notes.clear();
    }

    /// The same basket in another snapshot, if that has its action. What that lacks is left out.
    pub fn carried(&self, old: &Store, new: &Store) -> Option<Self> {
        let subject = |&subject: &Subject| new.subject(&old.subject_id(subject));
        let option = |(&option, &value): (&OptionIx, &Option<usize>)| {
            let carried = new.option(&old[option].id)?;
            let name = value.map(|value| &old[option].values[value].name);
            Some((carried, new[carried].values.iter().position(|value| Some(&value.name) == name)))
        };
        let mut basket = Self::new(new.action(&old[self.action].id)?);
        basket.left_out = self.left_out || self.unplaced.is_some();
        for row in &self.rows {
            let subjects = row
                .subjects
                .iter()
                .filter_map(subject)
                .flat_map(|subject| each_variant(new, subject));
            let carried = Row {
                subjects: subjects.collect(),
                options: row.options.iter().filter_map(option).collect(),
                ..row.clone()
            };
            basket.left_out |=
                carried.subjects.is_empty() || carried.options.len() < row.options.len();
            basket.rows.extend(Some(carried).filter(|row| !row.subjects.is_empty()));
        }
        Some(basket)
    }

    pub(super) fn holds(&self, item: ItemIx) -> bool {
        self.rows.iter().flat_map(|row| &row.subjects).any(|subject| subject.item == item)
    }

    /// The row that the next question is about.
    pub(super) fn asked(&self) -> Option<usize> {
        self.rows.iter().position(|row| !row.is_settled())
    }

    /// A question names only the item, so its answer holds for each row that would get the same one.
    pub(super) fn spread_answer(&mut self, at: usize, before: &Row) {
        let after = self.rows[at].clone();
        if !after.subjects.iter().all(|subject| before.subjects.contains(subject)) {
            return;
        }
        let is_alike = |row: &&mut Row| row.subjects == before.subjects && !row.is_settled();
        for row in self.rows.iter_mut().filter(is_alike) {
            row.subjects.clone_from(&after.subjects);
            row.is_recent |= after.is_recent;
            for (option, value) in &mut row.options {
                if before.options.get(option) == Some(&None) {
                    *value = value.or(after.options.get(option).copied().flatten());
                }
            }
        }
    }

    /// Records that something is left out, with the line that names it.
    pub(super) fn note(&mut self, line: Option<Line>) {
        self.left_out = true;
        self.notes.extend(line.filter(|line| !self.notes.contains(line)));
    }
}
