//! The facts, and the only words in which they may be said.
//!
//! A [`Store`] is an immutable snapshot of a folder at one moment. Facts that have expired or are
//! outside their weekly window are absent from it, so nothing that reads it needs a clock.
//!
//! ```
//! # use verbatim::store::Store;
//! let store = Store::from_toml(r#"
//!     fields.price.type = "money"
//!     items.scone = { name = "scone", price = "3.25" }
//! "#)?;
//! assert_eq!(store.line("scone.price").unwrap().shown(), "The scone is $3.25.");
//! # Ok::<(), verbatim::store::Problems>(())
//! ```

mod actions;
mod file;
#[cfg(test)]
mod fuzz;
mod ids;
mod line;
mod load;
mod names;
mod parts;
mod problem;
mod schedule;
mod schema;
pub mod spec;
pub mod table;
mod template;
#[cfg(test)]
mod tests;

use std::ops::Index;

use foldhash::HashMap;
use jiff::Timestamp;

pub use actions::{Action, OptionSet, OptionValue};
pub(crate) use file::{decode, read_text, toml_problem};
pub use ids::{ActionIx, Entry, Fact, FactId, FieldIx, ItemIx, LineIx, OptionIx, Subject};
pub use line::{Line, Slot};
pub use names::{Mention, Names};
pub use parts::{Field, Item, OffLimits, Source, StandingLine, Variant};
pub use problem::{Problem, Problems};
pub use schema::schema;

use crate::spoken::{Currency, Style, Value};

/// One validated snapshot of a store's folder.
#[derive(Debug, Default)]
pub struct Store {
    version: String,
    currency: Currency,
    fields: Vec<Field>,
    items: Vec<Item>,
    item_ids: HashMap<Box<str>, ItemIx>,
    lines: Vec<StandingLine>,
    line_ids: HashMap<FactId, LineIx>,
    templates: HashMap<String, template::Named>,
    sources: HashMap<Entry, Source>,
    off_limits: OffLimits,
    options: Vec<OptionSet>,
    actions: Vec<Action>,
    pronounce: line::Pronounce,
    phrases: Vec<String>,
    tie_breaks: Vec<String>,
    names: Names,
    notes: Vec<Problem>,
    files: load::Files,
    valid_until: Option<Timestamp>,
}

impl Store {
    /// A hash that changes whenever anything that could be said does.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The currency of every money field.
    pub fn currency(&self) -> Currency {
        self.currency
    }

    /// The kinds of fact that items have.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The items, in the author's order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The lines that stand alone, the built-in ones included.
    pub fn lines(&self) -> &[StandingLine] {
        &self.lines
    }

    /// Each field's index.
    pub fn field_ixs(&self) -> impl Iterator<Item = FieldIx> + Clone + use<> {
        (0..self.fields.len()).map(FieldIx::new)
    }

    /// Each item's index.
    pub fn item_ixs(&self) -> impl Iterator<Item = ItemIx> + Clone + use<> {
        (0..self.items.len()).map(ItemIx::new)
    }

    /// The topics that are always declined.
    pub fn off_limits(&self) -> &OffLimits {
        &self.off_limits
    }

    /// What can be asked for with an item.
    pub fn options(&self) -> &[OptionSet] {
        &self.options
    }

    /// What a customer can ask to have done.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// Sentences that the author allows a model to say.
    pub fn phrases(&self) -> &[String] {
        &self.phrases
    }

    /// The author's advice to a language model on questions that two facts could answer.
    pub fn tie_breaks(&self) -> &[String] {
        &self.tie_breaks
    }

    /// The index of item names and aliases.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// What loading left out on purpose, such as a table's draft rows.
    pub fn notes(&self) -> &[Problem] {
        &self.notes
    }

    /// The files that this snapshot was read from.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.files.bytes.keys().map(|path| path.as_path())
    }

    /// When a fact next starts, expires or crosses its window, and a new snapshot is due.
    pub fn valid_until(&self) -> Option<Timestamp> {
        self.valid_until
    }

    /// Where the author says that a fact or a line comes from.
    pub fn source(&self, entry: Entry) -> Option<&Source> {
        self.sources.get(&entry)
    }

    /// The field with this ID.
    pub fn field(&self, id: &str) -> Option<FieldIx> {
        self.field_ixs().find(|&field| self[field].id == id)
    }

    /// The item (`latte`) or variant (`latte.large`) with this ID.
    pub fn subject(&self, id: &str) -> Option<Subject> {
        let Some((item, variant)) = id.split_once('.') else {
            return self.item_ids.get(id).copied().map(Subject::from);
        };
        self.variants(*self.item_ids.get(item)?)
            .find(|&subject| self.variant(subject).is_some_and(|v| &*v.id == variant))
    }

    /// An item's variants, as subjects.
    pub fn variants(&self, item: ItemIx) -> impl ExactSizeIterator<Item = Subject> + Clone + use<> {
        (0..self[item].variants.len() as u16)
            .map(move |variant| Subject { item, variant: Some(variant) })
    }

    /// The variant that a subject names, if it names one.
    pub fn variant(&self, subject: Subject) -> Option<&Variant> {
        Some(&self[subject.item].variants[usize::from(subject.variant?)])
    }

    /// What a subject is called: "latte", or "large latte".
    pub fn name(&self, subject: Subject) -> String {
        let item = &self[subject.item].name;
        match self.variant(subject) {
            Some(variant) => format!("{} {item}", variant.name),
            None => item.to_string(),
        }
    }

    /// A subject's ID: `latte`, or `latte.large`.
    pub fn subject_id(&self, subject: Subject) -> String {
        let item = &self[subject.item].id;
        match self.variant(subject) {
            Some(variant) => format!("{item}.{}", variant.id),
            None => item.to_string(),
        }
    }

    /// The fact that gives a subject's value: the variant's own, or the one that all variants share.
    pub fn fact(&self, subject: Subject, field: FieldIx) -> Option<Fact> {
        [subject, subject.item.into()]
            .into_iter()
            .map(|subject| Fact { subject, field })
            .find(|&fact| self.own_value(fact).is_some())
    }

    /// A subject's value. `None` is unknown, or for an item, that its variants differ.
    pub fn value(&self, subject: Subject, field: FieldIx) -> Option<&Value> {
        self.own_value(self.fact(subject, field)?)
    }

    /// Whether a field of stock, which is a flag or a count, says that none is left.
    pub fn is_sold_out(&self, subject: Subject, stock: FieldIx) -> bool {
        match self.value(subject, stock) {
            Some(Value::Flag(in_stock)) => !in_stock,
            Some(Value::Number(count)) => count.is_zero() || count.is_sign_negative(),
            _ => false,
        }
    }

    /// The facts that answer a question about a subject: its own, or else each variant's.
    pub fn facts_about(&self, subject: Subject, field: FieldIx) -> Vec<Fact> {
        match (self.fact(subject, field), subject.variant) {
            (Some(fact), _) => vec![fact],
            (None, Some(_)) => Vec::new(),
            (None, None) => {
                self.variants(subject.item).filter_map(|v| self.fact(v, field)).collect()
            }
        }
    }

    /// Every known fact.
    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        self.item_ixs().flat_map(move |item| {
            self.field_ixs().flat_map(move |field| self.facts_about(item.into(), field))
        })
    }

    /// How a field's values are written and read.
    pub fn style(&self, field: FieldIx) -> Style<'_> {
        Style { currency: self.currency, unit: self[field].unit.as_deref() }
    }

    /// A fact's ID.
    pub fn id(&self, fact: Fact) -> FactId {
        FactId::new(&format!("{}.{}", self.subject_id(fact.subject), self[fact.field].id))
    }

    /// What an ID names. Only the exact ID of something known is found.
    pub fn entry(&self, id: &str) -> Option<Entry> {
        let Some((subject, field)) = id.rsplit_once('.') else {
            return self.line_ids.get(id).copied().map(Entry::Line);
        };
        let fact = Fact { subject: self.subject(subject)?, field: self.field(field)? };
        self.own_value(fact).map(|_| Entry::Fact(fact))
    }

    fn own_value(&self, fact: Fact) -> Option<&Value> {
        let values = match self.variant(fact.subject) {
            Some(variant) => &variant.values,
            None => &self[fact.subject.item].values,
        };
        values[fact.field.index()].as_ref()
    }
}

impl Index<FieldIx> for Store {
    type Output = Field;

    fn index(&self, field: FieldIx) -> &Field {
        &self.fields[field.index()]
    }
}

impl Index<ItemIx> for Store {
    type Output = Item;

    fn index(&self, item: ItemIx) -> &Item {
        &self.items[item.index()]
    }
}

impl Index<LineIx> for Store {
    type Output = StandingLine;

    fn index(&self, line: LineIx) -> &StandingLine {
        &self.lines[line.index()]
    }
}
