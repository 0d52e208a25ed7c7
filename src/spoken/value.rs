//! The ten types of fact, and their shown and spoken forms.

use std::fmt;

use jiff::civil::{Date, Time};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Currency, calendar, numerals, spell_out, units};

/// A field's type. It decides how a cell is parsed and how the value is read aloud.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// An amount in the store's currency.
    Money,
    /// A count or a measure.
    Number,
    /// A time of day.
    Time,
    /// A day of the calendar.
    Date,
    /// A telephone number.
    Phone,
    /// Letters and digits that are read one at a time.
    Code,
    /// Yes or no.
    Flag,
    /// One of the field's `values`.
    Choice,
    /// Any number of entries.
    List,
    /// Free text.
    Text,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One fact's value; see [`Kind`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Value {
    Money(Decimal),
    Number(Decimal),
    Time(Time),
    Date(Date),
    Phone(Box<str>),
    Code(Box<str>),
    Flag(bool),
    Choice(Box<str>),
    List(Box<[Box<str>]>),
    Text(Box<str>),
}

/// What a value needs from its store and field to be put into words.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style<'a> {
    /// The store's currency.
    pub currency: Currency,
    /// The unit of a number ("mg"), or what an amount is charged by ("per night").
    pub unit: Option<&'a str>,
}

impl Value {
    /// The type of this value.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Money(_) => Kind::Money,
            Self::Number(_) => Kind::Number,
            Self::Time(_) => Kind::Time,
            Self::Date(_) => Kind::Date,
            Self::Phone(_) => Kind::Phone,
            Self::Code(_) => Kind::Code,
            Self::Flag(_) => Kind::Flag,
            Self::Choice(_) => Kind::Choice,
            Self::List(_) => Kind::List,
            Self::Text(_) => Kind::Text,
        }
    }

    /// The form for a screen: "$4.95", "95 mg", "7:30 AM".
    pub fn shown(&self, style: Style) -> String {
        match self {
            Self::Money(amount) => with_unit(style.currency.show(*amount), style.unit),
            Self::Number(n) => {
                // Four digits stay together, because they may be a year.
                let long = n.abs() >= Decimal::from(10_000);
                let figure = if long { numerals::grouped(*n) } else { n.to_string() };
                with_unit(figure, style.unit.map(|unit| units::shown(unit, *n)))
            }
            Self::Time(time) => calendar::show_time(*time),
            Self::Date(date) => calendar::show_date(*date),
            Self::Flag(true) => "yes".into(),
            Self::Flag(false) => "no".into(),
            Self::List(entries) => match &**entries {
                [] => "none".into(),
                [only] => only.to_string(),
                [most @ .., last] => format!("{} and {last}", most.join(", ")),
            },
            Self::Phone(text) | Self::Code(text) | Self::Choice(text) | Self::Text(text) => {
                text.to_string()
            }
        }
    }

    /// The form for a voice, with no digit or symbol left: "four dollars and ninety-five cents".
    pub fn spoken(&self, style: Style) -> String {
        match self {
            Self::Money(amount) => {
                let unit = style.unit.map(spell_out);
                with_unit(style.currency.speak(*amount), unit.as_deref())
            }
            Self::Number(n) => {
                let unit = style.unit.map(|unit| spell_out(units::spoken(unit, *n)));
                with_unit(numerals::decimal(*n), unit.as_deref())
            }
            Self::Time(time) => calendar::speak_time(*time),
            Self::Date(date) => calendar::speak_date(*date),
            Self::Phone(number) => {
                numerals::characters(number).replace("E X T", "extension").replace('X', "extension")
            }
            Self::Code(code) => numerals::characters(code),
            _ => spell_out(&self.shown(style)),
        }
    }
}

fn with_unit(figure: String, unit: Option<&str>) -> String {
    match unit {
        None | Some("") => figure,
        Some(unit) if unit.starts_with(['%', '°', '/']) => format!("{figure}{unit}"),
        Some(unit) => format!("{figure} {unit}"),
    }
}
