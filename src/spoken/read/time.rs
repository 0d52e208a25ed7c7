//! Times of day: "7:30", "seven thirty p m", "half past six", "noon".

use jiff::ToSpan;

use super::cursor::Cursor;
use super::numeral::{Run, group, run};
use super::{Figure, Form, Reading};
use crate::spoken::{Gap, calendar};

pub(super) fn time(mut cursor: Cursor) -> Option<Figure> {
    let offset = cursor.attempt(offset);
    let (hour, minute, pm) = if let Some(pm) = noon_or_midnight(&mut cursor) {
        (12, 0, Some(pm))
    } else {
        let run = run(&mut cursor)?;
        let (hour, minute) = hour_and_minute(&run)?;
        let on_the_hour = cursor.eat(&["oclock", "o clock"]);
        let pm = half_of_day(&mut cursor, hour);
        let marked =
            on_the_hour || pm.is_some() || offset.is_some() || run.all.digits.contains(':');
        let padded = run.all.written && run.all.digits.starts_with('0');
        marked.then_some((hour, minute, pm.or(padded.then_some(false))))?
    };
    let readings = times(hour, minute, pm, offset.unwrap_or(0));
    Some(cursor.figure(Form::Marked, readings))
}

/// The times that a bare numeral may be.
pub(super) fn unmarked(run: &Run) -> Vec<Reading> {
    hour_and_minute(run).map_or(Vec::new(), |(hour, minute)| times(hour, minute, None, 0))
}

fn times(hour: i8, minute: i8, pm: Option<bool>, offset: i8) -> Vec<Reading> {
    let halves = match pm {
        None if (1..=12).contains(&hour) => &[Some(false), Some(true)][..],
        _ => &[pm],
    };
    let times = halves.iter().filter_map(|&pm| calendar::time(hour, minute, pm));
    times.map(|time| Reading::Time(time.wrapping_add(offset.minutes()))).collect()
}

fn hour_and_minute(run: &Run) -> Option<(i8, i8)> {
    let (hour, minute) = run.halves().unwrap_or((&run.all.digits, "0"));
    Some((hour.parse().ok().filter(|_| !run.all.ordinal)?, minute.parse().ok()?))
}

fn noon_or_midnight(cursor: &mut Cursor) -> Option<bool> {
    cursor.take(|word| match word {
        "noon" | "midday" => Some(true),
        "midnight" => Some(false),
        _ => None,
    })
}

/// The minutes of "quarter past" or "ten to".
fn offset(cursor: &mut Cursor) -> Option<i8> {
    let in_range = matches!(cursor.previous_word(), "from" | "between" | "open");
    let (minutes, may_precede) = if cursor.eat(&["a quarter", "quarter"]) {
        (15, true)
    } else if cursor.eat(&["half"]) {
        (30, false)
    } else {
        let count = group(cursor)?;
        let minutes = count.digits.parse().ok().filter(|minutes| (1..60).contains(minutes))?;
        // "Nine to five" is a range, and "ten to five" is one only after "from".
        let round = matches!(minutes, 5 | 10 | 20 | 25) && !count.written && !in_range;
        (minutes, cursor.eat(&["minutes", "minute", "min"]) || round)
    };
    if cursor.eat(&["past", "after"]) {
        return Some(minutes);
    }
    (may_precede && cursor.eat(&["to", "till", "before"])).then_some(-minutes)
}

/// Whether the words after an hour put it past noon.
fn half_of_day(cursor: &mut Cursor, hour: i8) -> Option<bool> {
    let dotted = cursor.attempt(|cursor| {
        let pm = cursor.take(|word| matches!(word, "a" | "p").then_some(word == "p"))?;
        cursor.attempt_across(Gap::Stop, |cursor| cursor.eat(&["m"]).then_some(pm))
    });
    if dotted.is_some() {
        dotted
    } else if cursor.eat(&["am", "in the morning", "this morning"]) {
        Some(false)
    } else if cursor.eat(&[
        "pm",
        "in the afternoon",
        "in the evening",
        "this afternoon",
        "this evening",
    ]) {
        Some(true)
    } else if cursor.eat(&["at night", "tonight"]) {
        Some(!matches!(hour, 12 | ..5))
    } else {
        noon_or_midnight(cursor)
    }
}
