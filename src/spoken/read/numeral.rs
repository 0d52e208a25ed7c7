//! Numbers in digits or in words, before anything says what they count.

use std::sync::LazyLock;

use foldhash::HashMap;
use rust_decimal::Decimal;

use super::cursor::Cursor;
use crate::spoken::numerals::{SCALES, cardinal, ordinal};
use crate::spoken::{Gap, currency};

/// No real figure has more groups, and the limit keeps a flood of digits cheap.
pub(super) const MAX_GROUPS: usize = 24;

/// A number word's value, and whether it is an ordinal.
static WORDS: LazyLock<HashMap<String, (u64, bool)>> = LazyLock::new(|| {
    let values = (0..20).chain((20..100).step_by(10)).chain(SCALES.map(|(_, size)| size));
    let last_word = |words: String| words.trim_start_matches("one ").to_string();
    values
        .flat_map(|n| [(last_word(cardinal(n)), (n, false)), (last_word(ordinal(n)), (n, true))])
        .chain([("nought".into(), (0, false))])
        .collect()
});

pub(super) fn is_numeral(word: &str) -> bool {
    word.ends_with(|c: char| c.is_ascii_digit()) || WORDS.contains_key(word)
}

/// One number: "1,250.00", "two hundred and five", "four point five", "3rd", "double six".
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub digits: String,
    pub ordinal: bool,
    /// Whether it was written in digits.
    pub written: bool,
}

impl Group {
    pub fn is_whole(&self) -> bool {
        self.digits.bytes().all(|b| b.is_ascii_digit())
    }
}

pub(super) fn group(cursor: &mut Cursor) -> Option<Group> {
    let spoken = |digits: String| Group { digits, ..Group::default() };
    if let Some(digits) = cursor.attempt(repeated).or_else(|| cursor.attempt(idiom)) {
        return Some(spoken(digits));
    }
    let mut group = if cursor.word().ends_with(|c: char| c.is_ascii_digit()) {
        let digits = cursor.take(Some)?.to_string();
        Group { digits, ordinal: false, written: true }
    } else if let Some((n, ordinal)) = cursor.attempt(whole) {
        Group { ordinal, ..spoken(n.to_string()) }
    } else {
        (cursor.word() == "point").then_some(())?;
        return cursor.attempt(fraction).map(|fraction| spoken(format!("0.{fraction}")));
    };
    let glued = cursor.gap() == Gap::None;
    group.ordinal =
        group.ordinal || cursor.eat(&["th", "nd"]) || glued && cursor.eat(&["st", "rd"]);
    if group.ordinal {
        return Some(group);
    }
    if group.is_whole()
        && let Some(fraction) = cursor.attempt(fraction)
    {
        group.digits = format!("{}.{fraction}", group.digits);
    }
    if group.written || !group.is_whole() {
        let scaled = cursor.attempt(|cursor| {
            let size = if glued && cursor.eat(&["k"]) {
                1000
            } else {
                number_word(cursor, |n| n >= 100)?.0
            };
            decimal(&group.digits)?.checked_mul(size.into())
        });
        group.digits = scaled.map_or(group.digits, |n| n.normalize().to_string());
    }
    Some(group)
}

pub(super) fn decimal(digits: &str) -> Option<Decimal> {
    Decimal::from_str_exact(digits).ok()
}

fn number_word(cursor: &mut Cursor, fits: impl Fn(u64) -> bool) -> Option<(u64, bool)> {
    cursor.take(|word| WORDS.get(word).copied().filter(|(n, _)| fits(*n)))
}

fn digit(cursor: &mut Cursor) -> Option<u64> {
    if cursor.second_word() != "clock" && cursor.eat(&["oh", "o"]) {
        return Some(0);
    }
    cursor
        .attempt(|cursor| number_word(cursor, |n| n < 10).filter(|(_, ordinal)| !ordinal))
        .map(|(n, _)| n)
}

/// "Double six", or an "oh" that stands among digits.
fn repeated(cursor: &mut Cursor) -> Option<String> {
    let among_digits =
        |word: &str| matches!(word, "oh" | "o" | "double") || WORDS.contains_key(word);
    let times = match cursor.word() {
        "double" => cursor.take(|_| Some(2))?,
        "triple" => cursor.take(|_| Some(3))?,
        "oh" | "o"
            if among_digits(cursor.previous_word()) || among_digits(cursor.second_word()) =>
        {
            1
        }
        _ => return None,
    };
    Some(digit(cursor)?.to_string().repeat(times))
}

fn idiom(cursor: &mut Cursor) -> Option<String> {
    const IDIOMS: [(&str, u8); 4] =
        [("a couple of", 2), ("a couple", 2), ("half a dozen", 6), ("a dozen", 12)];
    let (_, n) = match cursor.word() {
        "a" if currency::is_everyday_name(cursor.second_word()) => cursor.take(|a| Some((a, 1)))?,
        "a" | "half" => IDIOMS.into_iter().find(|(phrase, _)| cursor.eat(&[phrase]))?,
        _ => return None,
    };
    Some(n.to_string())
}

fn below_hundred(cursor: &mut Cursor) -> Option<(u64, bool)> {
    let (n, ordinal) = number_word(cursor, |n| n < 100)?;
    let units =
        (n >= 20 && !ordinal).then(|| number_word(cursor, |n| (1..10).contains(&n))).flatten();
    Some(units.map_or((n, ordinal), |(units, ordinal)| (n + units, ordinal)))
}

/// A whole number in words. Hundreds may be many: "fifty-one hundred".
fn whole(cursor: &mut Cursor) -> Option<(u64, bool)> {
    let a_hundred =
        WORDS.get(cursor.second_word()).is_some_and(|(n, _)| *n >= 100) && cursor.eat(&["a"]);
    let (mut part, mut ordinal) = if a_hundred { (1, false) } else { below_hundred(cursor)? };
    let (mut total, mut ceiling) = (0, u64::MAX);
    while !ordinal && part > 0 {
        let fits = |size| size == 100 && part < 100 || size > 100 && size < ceiling;
        let Some((size, is_ordinal)) = number_word(cursor, fits) else { break };
        (part, ordinal) = (part * size, is_ordinal);
        if size > 100 {
            (total, part, ceiling) = (total + part, 0, size);
        }
        if !ordinal && let Some((rest, is_ordinal)) = cursor.attempt(remainder) {
            (part, ordinal) = (part + rest, is_ordinal);
        }
    }
    Some((total + part, ordinal))
}

/// What follows "hundred" or "thousand", unless it starts a row of digits: "eight hundred five five five".
fn remainder(cursor: &mut Cursor) -> Option<(u64, bool)> {
    cursor.eat(&["and"]);
    let (n, ordinal) = below_hundred(cursor)?;
    let in_a_row = n < 10 && !ordinal && digit(&mut cursor.clone()).is_some();
    (n > 0 && !in_a_row).then_some((n, ordinal))
}

fn fraction(cursor: &mut Cursor) -> Option<String> {
    if cursor.eat(&["and a half", "½"]) {
        return Some("5".into());
    }
    cursor.eat(&["point"]).then_some(())?;
    let next = |cursor: &mut Cursor| {
        digit(cursor).or_else(|| below_hundred(cursor).filter(|n| !n.1).map(|n| n.0))
    };
    let digits = std::iter::from_fn(|| cursor.attempt(next)).take(MAX_GROUPS);
    Some(digits.map(|n| n.to_string()).collect::<String>()).filter(|digits| !digits.is_empty())
}

/// Numbers said in one breath: "four fifty", "twenty fourteen", "nine oh five".
pub(super) struct Run {
    /// The first group, with the digits of all of them.
    pub all: Group,
    /// Whether there was more than one group.
    compound: bool,
}

pub(super) fn run(cursor: &mut Cursor) -> Option<Run> {
    let mut all = group(cursor)?;
    let spoken_whole = |group: &Group| !group.written && !group.ordinal && group.is_whole();
    let mut groups = 1;
    while spoken_whole(&all)
        && groups < MAX_GROUPS
        && let Some(next) =
            cursor.attempt(|cursor| group(cursor).filter(|g| !g.written && !g.ordinal))
    {
        all.digits.push_str(&next.digits);
        groups += 1;
    }
    Some(Run { all, compound: groups > 1 })
}

impl Run {
    pub fn value(&self) -> Option<Decimal> {
        decimal(&self.all.digits)
    }

    /// The two parts of a price or a time: "four fifty" is 4 and 50, as are "4:50" and "4.50".
    pub fn halves(&self) -> Option<(&str, &str)> {
        let digits = &self.all.digits;
        let halves = match digits.split_once([':', '.']) {
            None if self.compound && digits.len() > 2 => Some(digits.split_at(digits.len() - 2)),
            written => written,
        };
        halves.filter(|(_, second)| second.len() == 2)
    }

    /// The amounts of money that it may be.
    pub fn amounts(&self) -> Vec<Decimal> {
        let with_cents = self.halves().filter(|_| self.all.is_whole());
        let with_cents = with_cents.and_then(|(whole, cents)| decimal(&format!("{whole}.{cents}")));
        with_cents.into_iter().chain(self.value()).collect()
    }
}
