//! Tells when a figure in streamed text can no longer grow: "four" may become "fourteen",
//! "four fifty" or "four in the afternoon".

use super::numeral::is_numeral;
use crate::spoken::{calendar, currency, tokens, units};

const OPENERS: [&str; 15] = [
    "a", "half", "quarter", "noon", "midday", "midnight", "minus", "negative", "plus", "+",
    "point", "double", "triple", "oh", "o",
];
const JOINERS: [&str; 24] = [
    "and",
    "in",
    "the",
    "at",
    "this",
    "of",
    "to",
    "till",
    "past",
    "after",
    "before",
    "p",
    "clock",
    "oclock",
    "th",
    "nd",
    "per",
    "an",
    "below",
    "square",
    "fluid",
    "extension",
    "ext",
    "x",
];

pub(super) fn may_start_figure(word: &str) -> bool {
    is_numeral(word)
        || OPENERS.contains(&word)
        || currency::is_sign(word)
        || calendar::month(word).is_some()
}

/// Watches a text grow, one character at a time.
#[derive(Debug, Default)]
pub struct Settling {
    in_figure: bool,
}

impl Settling {
    /// Whether `next`, coming after `text`, shows that the latest figure is complete.
    pub fn settles(&mut self, text: &str, next: char) -> bool {
        let ends_word = next.is_whitespace() || ".,;!?".contains(next);
        if !ends_word || text.ends_with(char::is_whitespace) {
            return false;
        }
        let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
        let parts = tokens(word);
        let Some(last) = parts.last() else { return false };
        // A word that ends in punctuation was weighed when that mark came.
        let weighed = last.span.end < word.len();
        self.in_figure |= !weighed && parts.iter().any(|part| is_numeral(&part.text));
        let has_cents =
            last.is_digits() && last.text.rfind('.').is_some_and(|at| at + 3 == last.text.len());
        let text = last.text.as_str();
        let may_grow = match next {
            '.' | ',' if last.is_digits() => !has_cents,
            '.' => matches!(text, "a" | "p") || calendar::month(text).is_some(),
            ',' => may_start_figure(text) || matches!(text, "st" | "nd" | "rd" | "th"),
            ';' | '!' | '?' => false,
            _ => {
                let counted = currency::is_mark(text) || units::after_figure(text).is_some();
                counted || may_start_figure(text) || JOINERS.contains(&text)
            }
        };
        let settled = self.in_figure && !weighed && !may_grow;
        self.in_figure &= !settled;
        settled
    }
}
