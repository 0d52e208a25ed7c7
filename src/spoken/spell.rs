//! Figures, symbols and units in free text, as words that a voice can say.
//!
//! The rules run in order, from the most specific shape to the bare number. Each leaves words
//! behind, so no later rule sees what an earlier one took.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rust_decimal::Decimal;

use super::numerals::{cardinal, characters, decimal, ordinal, pair, year};
use super::{Currency, calendar, rows, units};

/// Gives the words for a match, or `None` to leave it to later rules.
type Speller = fn(&Captures) -> Option<String>;

static RULES: LazyLock<Vec<(Regex, Speller)>> = LazyLock::new(|| {
    let number = r"(?:[0-9]{1,3}(?:,[0-9]{3})+\b|[0-9]+)(?:\.[0-9]+)?";
    let any = |mut options: Vec<&str>| {
        options.sort_by_key(|option| std::cmp::Reverse(option.len()));
        options.into_iter().map(regex::escape).collect::<Vec<_>>().join("|")
    };
    let marks = || Currency::all().flat_map(Currency::marks);
    let signs = any(marks().filter(|mark| !mark.contains(char::is_lowercase)).collect());
    let unit = any(units::symbols().collect());
    let months = any(calendar::MONTHS.iter().flat_map(|m| [*m, &m[..3]]).chain(["Sept"]).collect());
    let half = r"(?i:([ap])(?:\.m\b\.?|m\b))";
    let rules: [(String, Speller); 19] = [
        (r"\b(?:https?://)?((?:[\w.+-]+@)?(?:[\w-]+\.)+[a-z]{2,}\b(?:/[\w/-]*\w)?)".into(), web_address),
        (r"\b[0-9]{4}-[0-9]{2}-[0-9]{2}\b".into(), |c| Some(calendar::speak_date(c[0].parse().ok()?))),
        (r"(?:\+[0-9]{1,3}[ .-]?|\b1[ .-])?(?:\([0-9]{2,4}\) ?|\b[0-9]{3}[ .-])[0-9]{3,4}[ .-][0-9]{4}\b|\+[0-9](?:[ .-]?[0-9]){6,}|\b0[0-9]+(?:[ -][0-9]{3,})+\b".into(), |c| Some(characters(&c[0]))),
        (r"\b([0-9]{3}|[0-9]{5})-([0-9]{4})\b".into(), local_phone),
        (r"\b(?i:(call|dial|text|extension|ext\.?|code|pin|zip)(:? (?:is )?))([0-9]{3,})\b".into(), |c| Some(format!("{}{}{}", &c[1], &c[2], characters(&c[3])))),
        (r"\b24/7\b".into(), |_| Some("twenty-four seven".into())),
        (format!(r"(^|[^\w-])((?:{signs})?{number}(?::[0-9]{{2}})?(?: ?(?i:[ap]\.?m\.?))?) ?[-–] ?((?:{signs})?[0-9]+)(-?)"), range),
        (r"(^|[\s(])[-−]([$€£]?\.?[0-9]+)".into(), |c| Some(format!("{}minus {}", &c[1], &c[2]))),
        (format!(r"({signs}) ?([0-9]+,[0-9]{{2}}\b|{number}|\.[0-9]+)( ?(?:thousand|million|billion)\b|[kKmM]\b)?"), |c| money(&c[1], &c[2], c.get(3).map_or("", |m| m.as_str()))),
        (format!(r"([0-9]+,[0-9]{{2}}|{number}) ?({signs})(\W|$)"), |c| Some(money(&c[2], &c[1], "")? + &c[3])),
        (format!(r"\b([0-9]{{1,2}})(?:[:.]([0-9]{{2}}))? ?{half}(\s+\p{{Lu}}|$)?"), time_with_half),
        (r"\b([0-9]{1,2}):([0-9]{2})\b".into(), bare_time),
        (format!(r"\b({months})\.? ([0-9]{{1,2}})(?:st|nd|rd|th)?\b"), month_and_day),
        (r"\b([0-9]{1,9})(?:st|nd|rd|th)\b".into(), |c| Some(ordinal(c[1].parse().ok()?))),
        (r"\b(?:([0-9]+) )?([1-9])/([2348])\b(/?)".into(), fraction),
        (format!(r"\b({number})([ -]?)({unit})([^\w'’]|$)"), measure),
        (r"\b([0-9]{1,3}0)['’]?s\b".into(), decade),
        (r"[0-9]+(?:\.[0-9]+){2,}".into(), |c| Some(c[0].replace('.', " point "))),
        (format!(r"{number}|\B\.[0-9]+"), |c| Some(bare_number(&c[0]))),
    ];
    let compile = |(shape, speller): (String, _)| (Regex::new(&shape).unwrap(), speller);
    rules.into_iter().map(compile).collect()
});

static SYMBOLS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let row = |row: &'static str| row.rsplit_once(" => ").expect("a pattern and its words");
    rows(include_str!("data/symbols.txt"))
        .map(row)
        .map(|(shape, words)| (Regex::new(shape.trim()).unwrap(), words))
        .collect()
});

/// `text` with its figures, symbols and units written as words.
pub fn spell_out(text: &str) -> String {
    let mut text = text.to_string();
    // Most lines hold nothing to spell, and a large store has a great many of them.
    let plain = |c: char| c.is_alphabetic() || " ,'’-?!;:".contains(c);
    if text.trim_end_matches('.').chars().all(plain) {
        return text;
    }
    for (shape, speller) in RULES.iter() {
        text = replace(&text, shape, speller);
    }
    for (shape, words) in SYMBOLS.iter() {
        text = replace(&text, shape, |found| {
            let mut expanded = String::new();
            found.expand(words, &mut expanded);
            Some(expanded)
        });
    }
    text
}

/// Replaces each match, and keeps the new words apart from letters that touched it: "B12".
fn replace(text: &str, shape: &Regex, speller: impl Fn(&Captures) -> Option<String>) -> String {
    let mut out = String::with_capacity(text.len());
    let mut append = |piece: &str| {
        if out.ends_with(char::is_alphanumeric) && piece.starts_with(char::is_alphanumeric) {
            out.push(' ');
        }
        out.push_str(piece);
    };
    let mut done = 0;
    for found in shape.captures_iter(text) {
        if let Some(words) = speller(&found) {
            append(&text[done..found.get_match().start()]);
            append(&words);
            done = found.get_match().end();
        }
    }
    append(&text[done..]);
    out
}

fn figure(written: &str) -> Option<Decimal> {
    Decimal::from_str_exact(&format!("0{}", written.replace(',', ""))).ok()
}

fn web_address(found: &Captures) -> Option<String> {
    let marks =
        [(".", " dot "), ("@", " at "), ("/", " slash "), ("-", " dash "), ("_", " underscore ")];
    let spell = |address: String, (mark, word)| address.replace(mark, word);
    Some(marks.into_iter().fold(found[1].to_string(), spell))
}

/// "555-0147" is a phone number, and "500-1000" a range.
fn local_phone(found: &Captures) -> Option<String> {
    let round = found[1].ends_with('0') && found[2].ends_with("00") && !found[2].starts_with('0');
    (!round).then(|| characters(&found[0]))
}

/// "9-5" is a range, and "12-34-56" is not.
fn range(found: &Captures) -> Option<String> {
    found[4].is_empty().then(|| format!("{}{} to {}", &found[1], &found[2], &found[3]))
}

fn money(mark: &str, written: &str, scale: &str) -> Option<String> {
    let amount = match written.split_once(',') {
        Some((whole, cents)) if cents.len() == 2 => figure(&format!("{whole}.{cents}"))?,
        _ => figure(written)?,
    };
    let scale: u32 = match scale.trim() {
        "" => 1,
        "thousand" | "k" | "K" => 1_000,
        "billion" => 1_000_000_000,
        _ => 1_000_000,
    };
    Some(Currency::marked_by(mark)?.speak(amount.checked_mul(scale.into())?))
}

fn time_with_half(found: &Captures) -> Option<String> {
    let minute = found.get(2).map_or(Ok(0), |m| m.as_str().parse()).ok()?;
    let pm = found[3].eq_ignore_ascii_case("p");
    let words = calendar::speak_time(calendar::time(found[1].parse().ok()?, minute, Some(pm))?);
    // The last dot of "p.m." may also end the sentence.
    Some(match found.get(4) {
        Some(next) if found[0].to_lowercase().contains("m.") => {
            format!("{words}.{}", next.as_str())
        }
        Some(next) => words + next.as_str(),
        None => words,
    })
}

/// A time with no AM or PM gains one only where the 24-hour clock settles it.
fn bare_time(found: &Captures) -> Option<String> {
    let time = calendar::time(found[1].parse().ok()?, found[2].parse().ok()?, None)?;
    Some(match (time.hour() as u64, time.minute() as u64) {
        (hour, _) if !(1..=12).contains(&hour) || found[1].starts_with('0') => {
            calendar::speak_time(time)
        }
        (hour, 0) => format!("{} o'clock", cardinal(hour)),
        (hour, minute) => format!("{} {}", cardinal(hour), pair(minute)),
    })
}

fn month_and_day(found: &Captures) -> Option<String> {
    let month = calendar::MONTHS[calendar::month(&found[1])? as usize - 1];
    let day = found[2].parse().ok().filter(|day| (1..=31).contains(day))?;
    Some(format!("{month} {}", ordinal(day)))
}

fn fraction(found: &Captures) -> Option<String> {
    let (top, bottom): (u64, u64) = (found[2].parse().ok()?, found[3].parse().ok()?);
    let part = match bottom {
        _ if top >= bottom || !found[4].is_empty() => return None,
        2 => "half".into(),
        4 => "quarter".into(),
        _ => ordinal(bottom),
    };
    let plural = if top > 1 { "s" } else { "" };
    let whole = found.get(1).map_or(String::new(), |m| format!("{} and ", m.as_str()));
    Some(format!("{whole}{} {part}{plural}", cardinal(top)))
}

fn measure(found: &Captures) -> Option<String> {
    let amount = figure(&found[1])?;
    // A hyphen makes an adjective, which is singular: "a 12-oz cup".
    let count = if &found[2] == "-" { Decimal::ONE } else { amount };
    Some(format!("{} {}{}", decimal(amount), units::spoken(&found[3], count), &found[4]))
}

fn decade(found: &Captures) -> Option<String> {
    let words = year(found[1].parse().ok()?);
    Some(words.strip_suffix('y').map_or(format!("{words}s"), |stem| format!("{stem}ies")))
}

/// Digits with no commas are a year if they could be one, and a code if long or led by a zero.
fn bare_number(written: &str) -> String {
    let digits_only = written.bytes().all(|b| b.is_ascii_digit());
    let code = digits_only && written.len() > 1 && written.starts_with('0')
        || digits_only && written.len() > 4 && !written.ends_with("000");
    match (written.parse(), figure(written)) {
        (Ok(n @ 1100..=2099), _) if !code => year(n),
        (_, Some(amount)) if !code => decimal(amount),
        _ => characters(written),
    }
}
