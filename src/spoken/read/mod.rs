//! Words to values: the figures in written or spoken text.
//!
//! Speech is ambiguous. "Four fifty" is $4.50, 450 or ten to five, so a [`Figure`] keeps every
//! reading that its words allow, and whoever knows the field's type picks among them.

mod amount;
mod cursor;
mod date;
mod numeral;
mod settling;
mod time;

#[cfg(test)]
mod tests;

use std::ops::Range;

use jiff::civil::Time;
use rust_decimal::Decimal;

use super::{Kind, Style, Token, Value, tokens, units};
use cursor::Cursor;
pub use settling::Settling;

/// A phone number has at least this many digits, unless it is dialled exactly as stored.
const PHONE_DIGITS: usize = 7;

/// One thing that a figure may mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// An amount of money.
    Money(Decimal),
    /// A count or a measure.
    Number(Decimal),
    /// A time of day.
    Time(Time),
    /// As much of a date as was given.
    #[allow(missing_docs)]
    Date { year: Option<i16>, month: Option<i8>, day: i8 },
    /// Digits in a row, as in a phone number, a code or a house number.
    Digits(String),
}

/// How much a figure's own words say about what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Only a numeral: "12", "four fifty".
    Bare,
    /// "Third" or "3rd".
    Ordinal,
    /// Its type is plain: "$12", "7 pm", "3 kg", "March 3rd", a phone number.
    Marked,
}

/// A figure found in text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its place among the text's [`tokens`].
    pub tokens: Range<usize>,
    /// What it may mean.
    pub readings: Vec<Reading>,
    /// Whether its type is plain.
    pub form: Form,
    /// The whole name of its unit, if it has a known one: "kilogram".
    pub unit: Option<&'static str>,
    /// Its currency's symbol or name, if it has one.
    pub currency: Option<String>,
}

/// The figures in `text`, left to right.
pub fn read(text: &str) -> Vec<Figure> {
    figures(&tokens(text))
}

/// The figures among `tokens`, left to right.
pub fn figures(tokens: &[Token]) -> Vec<Figure> {
    let readers = [date::date, amount::phone, time::time, amount::money, amount::number];
    let mut figures = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let start = Cursor::new(tokens, at);
        let worth_trying = settling::may_start_figure(start.word());
        let figure = worth_trying.then(|| readers.iter().find_map(|read| read(start))).flatten();
        at = figure.as_ref().map_or(at + 1, |figure| figure.tokens.end);
        figures.extend(figure);
    }
    figures
}

/// The digits of the one number that starts at `tokens[at]`, and where it ends. With this,
/// "twelve thirty-four West Seventh" and "1234 West 7th" can be compared.
pub fn digits_at(tokens: &[Token], at: usize) -> Option<(String, usize)> {
    let mut cursor = Cursor::new(tokens, at);
    settling::may_start_figure(cursor.word()).then_some(())?;
    let group = numeral::group(&mut cursor)?;
    Some((group.digits, cursor.at))
}

impl Figure {
    /// Whether some reading is of this type.
    pub fn could_be(&self, kind: Kind) -> bool {
        self.readings.iter().any(|reading| match (reading, kind) {
            (Reading::Digits(digits), Kind::Phone) => digits.len() >= PHONE_DIGITS,
            (Reading::Money(_), Kind::Money)
            | (Reading::Number(_), Kind::Number)
            | (Reading::Time(_), Kind::Time)
            | (Reading::Date { .. }, Kind::Date)
            | (Reading::Digits(_), Kind::Code) => true,
            _ => false,
        })
    }

    /// Whether some reading is `value`, in the right currency and unit.
    pub fn is(&self, value: &Value, style: Style) -> bool {
        self.readings.iter().any(|reading| match (reading, value) {
            (Reading::Money(said), Value::Money(amount)) => {
                said == amount
                    && self.currency.as_ref().is_none_or(|c| style.currency.is_marked_by(c))
            }
            (Reading::Number(said), Value::Number(number)) => {
                said == number && style.unit.is_none_or(|unit| self.is_in(unit) != Some(false))
            }
            (Reading::Time(said), Value::Time(time)) => said == time,
            (&Reading::Date { year, month, day }, Value::Date(date)) => {
                day == date.day()
                    && month.is_none_or(|month| month == date.month())
                    && year.is_none_or(|year| year == date.year())
            }
            (Reading::Digits(said), Value::Phone(number)) => same_phone(said, number),
            (
                Reading::Digits(said),
                Value::Code(text) | Value::Choice(text) | Value::Text(text),
            ) => said.chars().eq(text.chars().filter(|c| c.is_alphanumeric())),
            _ => false,
        })
    }

    /// Whether the figure is in `unit`. `None` if it has no unit, or `unit` is not a known one.
    pub fn is_in(&self, unit: &str) -> Option<bool> {
        let (own, other) = (self.unit?, units::name(unit)?);
        // Plain "degrees" fits either scale.
        Some(own == other || [own, other].contains(&"degree") && own.get(..6) == other.get(..6))
    }

    /// Whether the two figures can be of one type.
    pub fn is_comparable(&self, other: &Self) -> bool {
        let kinds = [Kind::Money, Kind::Number, Kind::Time, Kind::Date, Kind::Code];
        kinds.into_iter().any(|kind| self.could_be(kind) && other.could_be(kind))
    }

    /// Whether the two figures can mean the same.
    pub fn meets(&self, other: &Self) -> bool {
        let units_fit = other.unit.is_none_or(|unit| self.is_in(unit) != Some(false));
        units_fit && self.readings.iter().any(|reading| other.readings.contains(reading))
    }
}

/// Either side may leave out the country code.
fn same_phone(said: &str, stored: &str) -> bool {
    let stored: String = stored.chars().filter(char::is_ascii_digit).collect();
    let (short, long) = if said.len() < stored.len() { (said, &*stored) } else { (&*stored, said) };
    let national = short.strip_prefix('0').unwrap_or(short);
    let abridged = short.len() < long.len() && national.len() >= PHONE_DIGITS;
    short == long || abridged && long.len() - national.len() <= 3 && long.ends_with(national)
}
