//! The validated parts of a store.

use jiff::civil::Date;
use regex::Regex;

use super::template::Template;
use super::{FactId, Line};
use crate::spoken::{Kind, Value};

/// A kind of fact that items have.
#[derive(Debug)]
pub struct Field {
    /// The last part of its facts' IDs.
    pub id: String,
    /// The type of its values.
    pub kind: Kind,
    /// A number's unit.
    pub unit: Option<String>,
    /// A choice's values.
    pub values: Vec<String>,
    /// Example questions, with `{name}` for the item.
    pub asks: Vec<String>,
    /// What people call it. The ID's own words are always among them.
    pub words: Vec<String>,
    /// Whether its lines are always spoken to their end.
    pub safety: bool,
    pub(super) say: Template,
    /// The line for a false flag or an empty list.
    pub(super) say_otherwise: Template,
}

impl Field {
    /// The ID as words: "wait time".
    pub fn label(&self) -> String {
        super::ids::label(&self.id)
    }
}

/// Something that facts are about.
#[derive(Debug)]
pub struct Item {
    /// The first part of its facts' IDs.
    pub id: Box<str>,
    /// What its lines call it.
    pub name: Box<str>,
    /// What else people call it.
    pub aliases: Box<[Box<str>]>,
    /// Its sizes, colours or the like.
    pub variants: Box<[Variant]>,
    pub(super) values: Box<[Option<Value>]>,
}

/// One size, colour or the like of an item.
#[derive(Debug)]
pub struct Variant {
    /// The middle part of its facts' IDs.
    pub id: Box<str>,
    /// The words before the item's name: "large".
    pub name: Box<str>,
    /// What else people call it.
    pub aliases: Box<[Box<str>]>,
    pub(super) values: Box<[Option<Value>]>,
}

/// A line that stands alone, and the questions that lead to it.
#[derive(Debug)]
pub struct StandingLine {
    /// The line, with any quoted facts filled in.
    pub line: Line,
    /// The author's example questions.
    pub asks: Vec<String>,
    /// A built-in line's own example questions, which every author's ask outranks.
    pub built_in_asks: Vec<String>,
    /// The author's patterns, which ignore letter case.
    pub rules: Vec<Regex>,
    /// Whether every store has this line, though it may reword it.
    pub built_in: bool,
    /// The facts that the line quotes.
    pub quotes: Vec<FactId>,
}

/// Topics that are always declined.
#[derive(Debug, Default)]
pub struct OffLimits {
    /// Example questions.
    pub asks: Vec<String>,
    /// Patterns, which ignore letter case.
    pub rules: Vec<Regex>,
}

/// Where a fact or a line comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// Who or what says so.
    pub name: Option<String>,
    /// When it was last checked.
    pub date: Option<Date>,
}
