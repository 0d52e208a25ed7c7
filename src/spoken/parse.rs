//! Cells as people and spreadsheets save them. A cell with two readings is refused, never guessed.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::Regex;
use rust_decimal::Decimal;

use super::{Currency, Kind, Style, Value, calendar, numerals, units};

/// Why a cell is not a value, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cell:?} {problem}")]
pub struct ParseError {
    cell: String,
    problem: String,
}

/// A value, or the rest of a sentence that begins with the cell.
type Parsed<T> = Result<T, String>;

impl Value {
    /// Parses a cell as a value of `kind`.
    pub fn parse(kind: Kind, text: &str, style: Style) -> Result<Self, ParseError> {
        let cell = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let parsed = match kind {
            _ if cell.is_empty() => Err("is empty; leave an unknown fact out".into()),
            Kind::Money => money(&cell, style).map(Self::Money),
            Kind::Number => number(&cell, style.unit).map(Self::Number),
            Kind::Time => time(&cell.to_lowercase()).map(Self::Time),
            Kind::Date => date(&cell).map(Self::Date),
            Kind::Phone => phone(&cell).map(Self::Phone),
            Kind::Code => code(&cell).map(Self::Code),
            Kind::Flag => flag(&cell.to_lowercase()).map(Self::Flag),
            Kind::List => list(&cell).map(Self::List),
            Kind::Choice => Ok(Self::Choice(cell.as_str().into())),
            Kind::Text => Ok(Self::Text(cell.as_str().into())),
        };
        parsed.map_err(|problem| ParseError { cell, problem })
    }
}

/// A cell split around its figure: "-$4.50 each" is negative, with "$", "4.50" and "each".
struct Amount<'a> {
    negative: bool,
    before: &'a str,
    figure: &'a str,
    after: &'a str,
}

impl<'a> Amount<'a> {
    fn split(cell: &'a str) -> Option<Self> {
        static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^'?([-−+]?)([^0-9.,−-]*)([-−]?)([.,]?[0-9](?:[.,' ]?[0-9])*)\.?(.*)$")
                .unwrap()
        });
        let (_, [sign, before, inner_sign, figure, after]) = SHAPE.captures(cell)?.extract();
        Some(Self {
            negative: matches!(sign, "-" | "−") || !inner_sign.is_empty(),
            before: before.trim(),
            figure,
            after: after.trim(),
        })
    }

    fn value(&self) -> Option<Decimal> {
        let size = decimal(self.figure)?;
        Some(if self.negative && !size.is_zero() { -size } else { size })
    }
}

/// Reads "1,250.00", "1.250,00", "1 250", "4,50" and ".5".
fn decimal(figure: &str) -> Option<Decimal> {
    let (whole, fraction) = match figure.rfind(['.', ',']).map(|at| figure.split_at(at)) {
        Some((whole, rest)) => {
            let (mark, fraction) = rest.split_at(1);
            let leads = !whole.contains(['.', ' ', '\'']) && !matches!(whole, "" | "0");
            let thousands = whole.contains(mark) || mark == "," && fraction.len() == 3 && leads;
            if thousands { (figure, "") } else { (whole, fraction) }
        }
        None => (figure, ""),
    };
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'']).collect();
    // The middle groups of an Indian figure have two digits: 1,25,000.
    let well_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            first.len() <= 3 && last.len() == 3 && middle.iter().all(|g| matches!(g.len(), 2 | 3))
        }
        _ => true,
    };
    let digits = groups.concat();
    let fits = digits.len() <= numerals::MAX_DIGITS && fraction.len() <= 10;
    let value = Decimal::from_str_exact(&format!("0{digits}.{fraction}0")).ok();
    value.filter(|_| well_grouped && fits).map(|n| n.normalize())
}

fn money(cell: &str, style: Style) -> Parsed<Decimal> {
    let unreadable = || "is not an amount of money; write it as 4.50".to_string();
    let amount = Amount::split(cell).ok_or_else(unreadable)?;
    let own = style.currency.code();
    for mark in [amount.before, amount.after] {
        // "US$" and "CA$" name their country.
        let national = mark.strip_suffix('$').filter(|c| !c.is_empty() && own.starts_with(c));
        let known = mark.is_empty() || national.is_some() || Some(mark) == style.unit;
        if known || style.currency.is_marked_by(mark) {
            continue;
        }
        return Err(match Currency::marked_by(mark) {
            Some(other) => format!(
                "is not in the store's currency, {own}; convert it, or set currency = {:?}",
                other.code()
            ),
            None => unreadable(),
        });
    }
    if let Some((whole, fraction)) = amount.figure.split_once('.')
        && matches!(whole.parse(), Ok(1..=999_u16))
        && fraction.len() == 3
    {
        return Err(format!(
            "is ambiguous; write {whole}{fraction} if the point marks thousands, or {whole}.{fraction}0"
        ));
    }
    amount.value().ok_or_else(unreadable)
}

fn number(cell: &str, unit: Option<&str>) -> Parsed<Decimal> {
    let unreadable = || "is not a number; write it in digits, as 12 or 3.5".to_string();
    let amount = Amount::split(cell).filter(|amount| amount.before.is_empty());
    let amount = amount.ok_or_else(unreadable)?;
    match (amount.after, unit) {
        (written, Some(unit)) if !written.is_empty() && !units::same(written, unit) => {
            Err(format!("is not in the field's unit; write it as a number of {unit}"))
        }
        (written, None) if !written.is_empty() => {
            Err("is not a bare number; write only the number, and set the field's unit".into())
        }
        _ => amount.value().ok_or_else(unreadable),
    }
}

fn time(cell: &str) -> Parsed<Time> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([0-9]{1,2})(?:[:.h]([0-9]{2})(?::00)?)? ?(?:([ap])\.? ?(?:m\.?)?)?$")
            .unwrap()
    });
    let unreadable = || "is not a time of day; write it as 7:30 AM or 17:40".to_string();
    let cell = match cell {
        "noon" | "midday" | "12 noon" => "12 pm",
        "midnight" | "12 midnight" => "12 am",
        other => other,
    };
    let parts = SHAPE.captures(cell).ok_or_else(unreadable)?;
    let part = |index| parts.get(index).and_then(|m| m.as_str().parse::<i8>().ok());
    let (hour, minute) = (part(1).ok_or_else(unreadable)?, part(2));
    let pm = parts.get(3).map(|half| half.as_str() == "p");
    if minute.is_none() && pm.is_none() && (1..=12).contains(&hour) {
        return Err(format!("is ambiguous; write {hour} AM or {hour} PM"));
    }
    calendar::time(hour, minute.unwrap_or(0), pm).ok_or_else(unreadable)
}

fn date(cell: &str) -> Parsed<Date> {
    let unreadable = || "is not a date; write it as 2027-03-11 (year, month, day)".to_string();
    let day = ["T00:00:00", " 00:00:00", " 0:00"].iter().find_map(|end| cell.strip_suffix(end));
    let parts = day.unwrap_or(cell).split(['-', '/', '.', ',', ' ']);
    let parts: Vec<&str> = parts.filter(|part| !matches!(*part, "" | "of")).collect();
    let build = |year: &str, month: &str, day: &str| {
        let year = year.parse().ok().filter(|year| *year >= 1000)?;
        let month = month.parse().ok().or_else(|| calendar::month(month))?;
        let suffix = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end));
        Date::new(year, month, suffix.unwrap_or(day).parse().ok()?).ok()
    };
    let ([a, b, c] | [_, a, b, c]) = parts[..] else {
        return Err(unreadable());
    };
    if parts.len() == 4 && !parts[0].chars().all(char::is_alphabetic) {
        return Err(unreadable());
    }
    match (build(c, a, b), build(c, b, a)) {
        (Some(one), Some(other)) if one != other => Err(format!(
            "is ambiguous; write {one} for {}, or {other} for {}",
            calendar::show_date(one),
            calendar::show_date(other)
        )),
        (one, other) => one.or(other).or(build(a, b, c)).ok_or_else(unreadable),
    }
}

fn phone(cell: &str) -> Parsed<Box<str>> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\(?\+?(?:[ ().–/-]*[0-9]){3,17}(?:,? ?(?i:x|ext\.?) ?[0-9]{1,6})?$").unwrap()
    });
    // Spreadsheets guard a leading plus or zero with an apostrophe.
    let number = cell.trim_start_matches('\'');
    let fix = "is not a phone number; write its digits, as 555-0147 or +44 20 7946 0958";
    SHAPE.is_match(number).then(|| number.into()).ok_or(fix.into())
}

fn code(cell: &str) -> Parsed<Box<str>> {
    static ROUNDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[0-9][.,][0-9]+E\+[0-9]+$").unwrap());
    if ROUNDED.is_match(cell) {
        return Err("was rounded by a spreadsheet; format the column as text and retype it".into());
    }
    Ok(cell.trim_start_matches('\'').into())
}

fn flag(cell: &str) -> Parsed<bool> {
    match cell {
        "true" | "yes" | "y" | "1" | "✓" | "✔" => Ok(true),
        "false" | "no" | "n" | "0" | "✗" | "✘" => Ok(false),
        _ => Err("is neither yes nor no; write yes or no, or leave it empty if unknown".into()),
    }
}

fn list(cell: &str) -> Parsed<Box<[Box<str>]>> {
    if cell.eq_ignore_ascii_case("none") {
        return Ok(Box::default());
    }
    let entries: Box<[Box<str>]> = cell
        .split([',', ';'])
        .map(|entry| entry.trim().trim_start_matches("and "))
        .filter(|entry| !entry.is_empty())
        .map(Box::from)
        .collect();
    // A dash or "n/a" may mean "nothing" or "not known", and an allergy turns on which.
    let vague = ["n/a", "na", "unknown", "tbd", "tbc"].contains(&cell.to_lowercase().as_str());
    if vague || !cell.contains(char::is_alphanumeric) {
        return Err(
            "is ambiguous; write none for an empty list, or leave it empty if unknown".into()
        );
    }
    Ok(entries)
}
