//! Holds a basket to the store's stock, options and limits, and reads it back.

use rust_decimal::Decimal;

use super::basket::Row;
use super::{Basket, question};
use crate::contract::MOST_ROWS;
use crate::protocol::{EscalationReason, Preview, PreviewItem};
use crate::spoken::{Style, Value};
use crate::store::{ActionIx, Line, Slot, Store, Subject};

/// What there is to say about a basket. The first line of each is one that is baked.
#[derive(Debug)]
pub enum Review {
    /// Nothing is in it.
    Empty(Vec<Line>),
    /// Something has yet to be chosen.
    Ask(Vec<Line>),
    /// It can be approved.
    Ready(Box<ReadBack>),
}

/// A valid action, and the words for it. Only this module makes one.
#[derive(Clone, Debug)]
pub struct ReadBack {
    preview: Preview,
    lines: Vec<Line>,
    done: Line,
}

impl ReadBack {
    /// The offer to call a person.
    pub fn escalation(store: &Store, reason: EscalationReason) -> Self {
        let lines = vec![store.built_in("escalate"), fixed(store, "action_escalate")];
        let mut read_back = Self::new("escalate", lines, fixed(store, "action_escalated"));
        read_back.preview.reason = Some(reason);
        read_back
    }

    fn new(action: &str, lines: Vec<Line>, done: Line) -> Self {
        let text = lines.iter().map(Line::shown).collect::<Vec<_>>().join(" ");
        let (total, amount, currency, reason) = Default::default();
        let preview = Preview {
            action: action.to_owned(),
            items: Vec::new(),
            total,
            amount,
            currency,
            reason,
            text,
        };
        Self { preview, lines, done }
    }

    /// What would be done.
    pub fn preview(&self) -> &Preview {
        &self.preview
    }

    /// The lines that must be heard for a spoken yes to count. There is at least one.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The line for when it has been carried out.
    pub fn done(&self) -> &Line {
        &self.done
    }

    /// Whether the two would do the same, whatever was said of things left out.
    pub fn does_the_same(&self, other: &Self) -> bool {
        Preview { text: other.preview.text.clone(), ..self.preview.clone() } == other.preview
    }
}

/// A template that has no slot.
pub fn fixed(store: &Store, template: &str) -> Line {
    store.compose(template, &[]).expect("the template has no slot")
}

impl Basket {
    /// Leaves out what the store cannot do, with a note of it, and says how the rest stands.
    pub fn review(&mut self, store: &Store) -> Review {
        for row in std::mem::take(&mut self.rows) {
            if let Some(row) = self.allowed(store, row) {
                self.keep(store, row);
            }
        }
        self.hold_to_limits(store);
        if let Some(question) = question::next(store, self) {
            return Review::Ask(vec![fixed(store, "action_asking"), question]);
        }
        let action = &store[self.action];
        let mut lines = Vec::from_iter(self.left_out.then(|| fixed(store, "action_left_out")));
        lines.extend(self.notes.iter().cloned());
        if action.takes_items && self.rows.is_empty() {
            return Review::Empty(lines);
        }
        lines.push(action.opening.clone());
        let rows: Vec<_> = self.rows.iter().map(|row| read_back(store, self.action, row)).collect();
        let total = action.total.map(|_| {
            rows.iter()
                .filter_map(|(.., price)| *price)
                .fold(Decimal::ZERO, Decimal::saturating_add)
        });
        lines.extend(rows.iter().map(|(line, ..)| line.clone()));
        lines
            .extend(total.and_then(|total| {
                store.compose("action_total", &[("total", Slot::Amount(total))])
            }));
        let mut read_back = ReadBack::new(&action.id, lines, action.done.clone());
        let preview = &mut read_back.preview;
        preview.items = rows.into_iter().map(|(_, item, _)| item).collect();
        preview.total = total.map(|total| shown(store, total));
        preview.amount = total.map(|total| total.normalize().to_string());
        preview.currency = total.map(|_| store.currency().code().to_owned());
        Review::Ready(Box::new(read_back))
    }

    /// A row without what cannot be had. A size that is sold out never turns into another by itself.
    fn allowed(&mut self, store: &Store, mut row: Row) -> Option<Row> {
        let (action, asked_for) = (self.action, row.subjects.clone());
        let named =
            if asked_for.len() == 1 { asked_for[0] } else { Subject::from(asked_for[0].item) };
        let mut note = |template, more: Option<(&str, Slot)>| {
            let slots: Vec<_> = [("name", Slot::Name(named))].into_iter().chain(more).collect();
            self.note(store.compose(template, &slots));
        };
        row.subjects.retain(|&subject| store.offers(action, subject));
        let is_offered = !row.subjects.is_empty();
        row.subjects.retain(|&subject| store.most_of(action, subject) > 0);
        if row.subjects.is_empty() {
            note(if is_offered { "action_sold_out" } else { "action_unoffered" }, None);
            return None;
        }
        if let [item] = row.items()[..] {
            for (option, value) in
                row.options.extract_if(.., |&option, _| !store.takes(action, item, option))
            {
                let wish =
                    value.map_or(Slot::Option(option), |value| Slot::OptionValue(option, value));
                note("action_no_option", Some(("option", wish)));
            }
            for &option in
                store[action].required.iter().filter(|&&option| store.takes(action, item, option))
            {
                row.options.entry(option).or_default();
            }
        }
        Some(row)
    }

    /// Adds a row to one that is just like it, or else to the end.
    fn keep(&mut self, store: &Store, row: Row) {
        let is_alike = |other: &&mut Row| {
            other.is_settled()
                && row.is_settled()
                && (&other.subjects, &other.options) == (&row.subjects, &row.options)
        };
        if let Some(other) = self.rows.iter_mut().find(is_alike) {
            other.quantity = other.quantity.zip(row.quantity).map(|(a, b)| a.saturating_add(b));
            other.is_recent |= row.is_recent;
        } else if self.rows.len() < MOST_ROWS {
            self.rows.push(row);
        } else {
            self.note(store.compose("action_full", &[("count", Slot::Count(MOST_ROWS))]));
        }
    }

    /// A count that takes an item past its limit is asked for again.
    fn hold_to_limits(&mut self, store: &Store) {
        for at in 0..self.rows.len() {
            let [subject] = self.rows[at].subjects[..] else { continue };
            let so_far = self.rows[..=at]
                .iter()
                .filter(|row| row.subjects == [subject])
                .filter_map(|row| row.quantity);
            if so_far.fold(0, u32::saturating_add) > store.most_of(self.action, subject) {
                (self.rows[at].quantity, self.rows[at].was_too_many) = (None, true);
            }
        }
    }
}

/// A settled row as it is spoken and as it is sent, with its price.
fn read_back(store: &Store, action: ActionIx, row: &Row) -> (Line, PreviewItem, Option<Decimal>) {
    let (subject, quantity) = (row.subjects[0], row.quantity.expect("the row is settled"));
    let picks = || row.options.iter().filter_map(|(&option, &value)| Some((option, value?)));
    let slots = [
        ("count", Slot::Count(quantity as usize)),
        ("name", if quantity == 1 { Slot::Name(subject) } else { Slot::Plural(subject) }),
        (
            "options",
            Slot::AllOf(picks().map(|(option, value)| Slot::OptionValue(option, value)).collect()),
        ),
    ];
    let template = if row.options.is_empty() { "action_row" } else { "action_row_options" };
    let line = store.compose(template, &slots).expect("names and counts are always known");
    let price = store[action].total.map(|field| {
        let Some(Value::Money(each)) = store.value(subject, field) else {
            unreachable!("what is offered has a price")
        };
        let extras = picks().map(|(option, value)| store[option].values[value].extra);
        extras.fold(*each, Decimal::saturating_add).saturating_mul(quantity.into())
    });
    let item = PreviewItem {
        item: store[subject.item].id.to_string(),
        variant: store.variant(subject).map(|variant| variant.id.to_string()),
        quantity,
        options: picks()
            .map(|(option, value)| {
                (store[option].id.clone(), store[option].values[value].name.clone())
            })
            .collect(),
        text: line.shown().to_owned(),
        price: price.map(|price| shown(store, price)),
    };
    (line, item, price)
}

fn shown(store: &Store, amount: Decimal) -> String {
    Value::Money(amount).shown(Style { currency: store.currency(), unit: None })
}
