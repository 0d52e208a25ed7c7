//! Dates: "March 3rd", "the third of March twenty twenty-seven", "2027-03-03", "3/11/2027".

use super::cursor::Cursor;
use super::numeral::{group, run};
use super::{Figure, Form, Reading};
use crate::spoken::{Gap, calendar};

pub(super) fn date(mut cursor: Cursor) -> Option<Figure> {
    let readings = cursor.attempt(in_digits).or_else(|| {
        let (month, day) = cursor.attempt(month_first).or_else(|| cursor.attempt(day_first))?;
        let year = cursor.attempt_across(Gap::Pause, year);
        Some(vec![Reading::Date { year, month: Some(month), day }])
    })?;
    Some(cursor.figure(Form::Marked, readings))
}

/// A day of the month, and whether it was an ordinal.
fn day(cursor: &mut Cursor) -> Option<(i8, bool)> {
    let group = group(cursor)?;
    Some((group.digits.parse().ok().filter(|day| (1..=31).contains(day))?, group.ordinal))
}

fn year(cursor: &mut Cursor) -> Option<i16> {
    run(cursor)?.all.digits.parse().ok().filter(|year| (1000..3000).contains(year))
}

fn month_first(cursor: &mut Cursor) -> Option<(i8, i8)> {
    let abbreviated = cursor.word().len() <= 4;
    let month = cursor.take(calendar::month)?;
    cursor.attempt_across(if abbreviated { Gap::Stop } else { Gap::Space }, |cursor| {
        cursor.eat(&["the"]);
        Some((month, day(cursor)?.0))
    })
}

fn day_first(cursor: &mut Cursor) -> Option<(i8, i8)> {
    let (day, ordinal) = day(cursor)?;
    // In "these two may suit you", "may" is a verb.
    let plain = cursor.eat(&["of"]) || ordinal || cursor.word() != "may";
    Some((cursor.take(calendar::month).filter(|_| plain)?, day))
}

fn in_digits(cursor: &mut Cursor) -> Option<Vec<Reading>> {
    let part = |cursor: &mut Cursor| cursor.take(|word| word.parse::<i16>().ok());
    let after_hyphen = |cursor: &mut Cursor| (cursor.gap() == Gap::Hyphen).then(|| part(cursor))?;
    let after_slash = |cursor: &mut Cursor| cursor.eat(&["/"]).then(|| part(cursor))?;
    let reading = |year, month, day| {
        let real = (1..=12).contains(&month) && (1..=31).contains(&day);
        real.then_some(Reading::Date { year, month: Some(month as i8), day: day as i8 })
    };
    let first = part(cursor)?;
    if first >= 1000 {
        return Some(vec![reading(Some(first), after_hyphen(cursor)?, after_hyphen(cursor)?)?]);
    }
    // With no year, "4/5" is as likely a score or a fraction.
    let (second, year) = (after_slash(cursor)?, after_slash(cursor)?);
    let year = Some(if year < 100 { 2000 + year } else { year });
    let either_order = [reading(year, first, second), reading(year, second, first)];
    Some(either_order.into_iter().flatten().collect())
}
