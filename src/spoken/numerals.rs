//! Numbers as English words.

use rust_decimal::Decimal;

pub(super) const SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
pub(super) const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
pub(super) const SCALES: [(&str, u64); 5] = [
    ("trillion", 1_000_000_000_000),
    ("billion", 1_000_000_000),
    ("million", 1_000_000),
    ("thousand", 1_000),
    ("hundred", 100),
];

/// Whole numbers with more digits than this have no name, and are spoken digit by digit.
pub(super) const MAX_DIGITS: usize = 15;

pub(super) fn cardinal(n: u64) -> String {
    let (head, rest, joint) = match SCALES.iter().find(|(_, size)| n >= *size) {
        Some((name, size)) => (format!("{} {name}", cardinal(n / size)), n % size, ' '),
        None if n >= 20 => (TENS[n as usize / 10 - 2].into(), n % 10, '-'),
        None => return SMALL[n as usize].into(),
    };
    match rest {
        0 => head,
        _ => format!("{head}{joint}{}", cardinal(rest)),
    }
}

pub(super) fn ordinal(n: u64) -> String {
    const ENDINGS: [(&str, &str); 8] = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("five", "fifth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("twelve", "twelfth"),
        ("y", "ieth"),
    ];
    let words = cardinal(n);
    ENDINGS
        .iter()
        .find_map(|(end, new)| Some(format!("{}{new}", words.strip_suffix(end)?)))
        .unwrap_or_else(|| format!("{words}th"))
}

/// The second half of a year or a time: "oh five", "forty".
pub(super) fn pair(n: u64) -> String {
    match n {
        ..10 => format!("oh {}", cardinal(n)),
        _ => cardinal(n),
    }
}

pub(super) fn year(n: u64) -> String {
    match (n / 100, n % 100) {
        (century, rest) if century < 10 || century % 10 == 0 && rest < 10 => cardinal(n),
        (century, 0) => format!("{} hundred", cardinal(century)),
        (century, rest) => format!("{} {}", cardinal(century), pair(rest)),
    }
}

/// "minus three point one one".
pub(super) fn decimal(n: Decimal) -> String {
    let written = n.abs().to_string();
    let (whole, fraction) = written.split_once('.').unwrap_or((&written, ""));
    let sign = if n < Decimal::ZERO { "minus " } else { "" };
    let whole = match whole.parse() {
        Ok(n) if whole.len() <= MAX_DIGITS => cardinal(n),
        _ => characters(whole),
    };
    match fraction {
        "" => format!("{sign}{whole}"),
        _ => format!("{sign}{whole} point {}", characters(fraction)),
    }
}

/// Digits and letters one at a time, with a pause where the writer left a gap.
pub(super) fn characters(text: &str) -> String {
    let name = |c: char| match c {
        '0'..='9' => SMALL[c as usize - '0' as usize].into(),
        '+' => "plus".into(),
        '#' => "hash".into(),
        '*' => "star".into(),
        '@' => "at".into(),
        '&' => "and".into(),
        '!' => "exclamation mark".into(),
        '?' => "question mark".into(),
        '$' => "dollar sign".into(),
        '%' => "percent sign".into(),
        '_' => "underscore".into(),
        c => c.to_uppercase().to_string(),
    };
    let groups: Vec<String> = text
        .split(|c: char| c.is_whitespace() || "-–./(),".contains(c))
        .filter(|group| !group.is_empty())
        .map(|group| group.chars().map(name).collect::<Vec<_>>().join(" "))
        .collect();
    groups.join(", ")
}

/// Digits with commas between the thousands.
pub(super) fn grouped(n: Decimal) -> String {
    let mut text = n.to_string();
    let first = usize::from(text.starts_with('-'));
    let mut at = text.find('.').unwrap_or(text.len());
    while at > first + 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}
