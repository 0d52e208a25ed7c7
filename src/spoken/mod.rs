//! Typed values to words, and words to values.
//!
//! A [`Value`] is parsed from a cell of the store, and has a shown form ("$4.95") and a spoken
//! form ("four dollars and ninety-five cents"). [`spell_out`] gives free text the same treatment,
//! and [`read`] goes the other way, from written or spoken text to the figures in it.

mod calendar;
mod currency;
mod numerals;
mod parse;
mod read;
mod sound;
mod spell;
mod tokens;
mod units;
mod value;
mod words;

#[cfg(test)]
mod tests;

pub use currency::{Currency, UnknownCurrency};
pub use parse::ParseError;
pub use read::{Figure, Form, Reading, Settling, digits_at, figures, read};
pub use sound::Sound;
pub use spell::spell_out;
pub use tokens::{Gap, Token, tokens};
pub use value::{Kind, Style, Value};
pub use words::{plural, singular, words};

/// The rows of a data file, without its blank lines and `#` comments.
pub(crate) fn rows(data: &str) -> impl Iterator<Item = &str> {
    data.lines().map(str::trim).filter(|row| !row.is_empty() && !row.starts_with('#'))
}

/// The cells of a row that has exactly `N`, separated by `|`.
pub(crate) fn cells<const N: usize>(row: &str) -> [&str; N] {
    let cells: Vec<&str> = row.split('|').map(str::trim).collect();
    cells.try_into().unwrap_or_else(|_| panic!("the built-in row {row:?} needs {N} cells"))
}
