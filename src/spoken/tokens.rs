//! Text as tokens. Nothing but white space and plain punctuation is ever left out.

use std::ops::Range;

use super::currency;
use super::words::{fold, is_accent, is_apostrophe};

/// A word, a run of digits ("1,250.00", "7:30") or any other single character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// The token, folded as by [`words`](super::words).
    pub text: String,
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// What parts it from the next token, or ends the text.
    pub gap: Gap,
}

/// What follows a token, from the weakest break to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing, as between "7" and "pm".
    None,
    /// A hyphen.
    Hyphen,
    /// White space or quotation marks.
    Space,
    /// A round bracket.
    Bracket,
    /// A comma, colon, semicolon or dash.
    Pause,
    /// A full stop, an ellipsis or an exclamation mark.
    Stop,
    /// A question mark.
    Question,
}

impl Token {
    /// Whether it is written in digits.
    pub fn is_digits(&self) -> bool {
        self.text.ends_with(|c: char| c.is_ascii_digit())
    }

    /// Whether the next token follows with no punctuation between.
    pub fn runs_on(&self) -> bool {
        self.gap <= Gap::Space
    }
}

/// Splits `text` into tokens.
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 4);
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let detached = !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '.');
        let (length, folded) = match first {
            '0'..='9' => digits(rest),
            '.' if detached && rest[1..].starts_with(|c: char| c.is_ascii_digit()) => digits(rest),
            '-' | '−' if detached && starts_an_amount(&rest[first.len_utf8()..]) => {
                (first.len_utf8(), "minus".into())
            }
            '&' => (1, "and".into()),
            _ if let Some(gap) = gap(first) => {
                if let Some(last) = tokens.last_mut() {
                    let dash = gap == Gap::Hyphen && last.gap != Gap::None;
                    last.gap = last.gap.max(if dash { Gap::Pause } else { gap });
                }
                at += first.len_utf8();
                continue;
            }
            _ if first.is_alphabetic() => word(rest),
            _ => (first.len_utf8(), first.into()),
        };
        tokens.push(Token { text: folded, span: at..at + length, gap: Gap::None });
        at += length;
    }
    tokens
}

/// Whether the text begins as "4", "$4" or "BRL 4" does.
fn starts_an_amount(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let has_code = |(code, rest): (&str, &str)| {
        rest.trim_start().starts_with(is_digit) && currency::is_sign(&code.to_ascii_lowercase())
    };
    text.starts_with(|c: char| is_digit(c) || currency::is_sign(c.encode_utf8(&mut [0; 4])))
        || text.split_at_checked(3).is_some_and(has_code)
}

fn gap(c: char) -> Option<Gap> {
    Some(match c {
        '-' | '‑' | '‐' => Gap::Hyphen,
        '"' | '“' | '”' => Gap::Space,
        '(' | ')' => Gap::Bracket,
        ',' | ';' | ':' | '–' | '—' => Gap::Pause,
        '.' | '!' | '…' => Gap::Stop,
        '?' => Gap::Question,
        _ if c.is_whitespace() || is_apostrophe(c) => Gap::Space,
        _ => return None,
    })
}

fn word(text: &str) -> (usize, String) {
    let (mut length, mut folded) = (0, String::new());
    for (at, c) in text.char_indices() {
        match c {
            _ if c.is_ascii_alphabetic() => folded.push(c.to_ascii_lowercase()),
            _ if is_apostrophe(c) => continue,
            _ if is_accent(c) => {}
            _ if c.is_alphabetic() => fold(c, &mut folded),
            _ => break,
        }
        length = at + c.len_utf8();
    }
    (length, folded)
}

/// Takes digits with the marks inside them. Thousands lose their commas, and "4,50" is "4.50".
fn digits(text: &str) -> (usize, String) {
    let run = |from: usize| text.bytes().skip(from).take_while(u8::is_ascii_digit).count();
    let mut length = run(0);
    let mut figure = text[..length].to_string();
    loop {
        let more = run(length + 1);
        match (text.as_bytes().get(length), more) {
            (Some(b','), 3) => {}
            (Some(b','), 2) | (Some(b'.'), 1..) => figure.push('.'),
            (Some(b':'), 2) => figure.push(':'),
            _ => return (length, figure),
        }
        figure.push_str(&text[length + 1..][..more]);
        length += 1 + more;
    }
}
