//! Money, phone numbers, and numbers with or without a unit.

use rust_decimal::Decimal;

use super::cursor::Cursor;
use super::numeral::{Group, MAX_GROUPS, group, run};
use super::{Figure, Form, PHONE_DIGITS, Reading, time};
use crate::spoken::{Gap, currency, units};

pub(super) fn phone(mut cursor: Cursor) -> Option<Figure> {
    let international = cursor.eat(&["+", "plus"]);
    let part = |cursor: &mut Cursor| {
        let dotted = |group: &Group| group.digits.matches('.').count() > 1;
        group(cursor).filter(|group| !group.ordinal && (group.is_whole() || dotted(group)))
    };
    let mut last = part(&mut cursor)?;
    let mut digits = last.digits.replace('.', "");
    let mut broken_up = international || !last.is_whole();
    for _ in 0..MAX_GROUPS {
        // Only digits that are spoken one at a time go on past a comma.
        let reach = if !last.written && last.digits.len() == 1 { Gap::Pause } else { Gap::Bracket };
        let next = cursor.attempt_across(reach, |cursor| {
            if digits.len() >= PHONE_DIGITS {
                cursor.eat(&["extension", "ext", "x"]);
            }
            part(cursor).filter(|next| next.written == last.written)
        });
        let Some(next) = next else { break };
        digits.push_str(&next.digits);
        (last, broken_up) = (next, true);
    }
    let is_phone = broken_up && digits.len() >= PHONE_DIGITS && !currency::is_mark(cursor.word());
    is_phone.then(|| cursor.figure(Form::Marked, vec![Reading::Digits(digits)]))
}

fn sign(cursor: &mut Cursor) -> Decimal {
    if cursor.eat(&["minus", "negative"]) { Decimal::NEGATIVE_ONE } else { Decimal::ONE }
}

pub(super) fn money(mut cursor: Cursor) -> Option<Figure> {
    let sign = sign(&mut cursor);
    let before = cursor.take(|word| currency::is_sign(word).then_some(word));
    let mut amounts = run(&mut cursor).filter(|run| !run.all.ordinal)?.amounts();
    let after = cursor.take(|word| currency::is_mark(word).then_some(word));
    let mark = before.or(after);
    let mut weights = Vec::new();
    if mark.is_none() {
        cursor.take(|word| currency::is_hundredth(word).then_some(()))?;
        amounts.iter_mut().for_each(|amount| *amount /= Decimal::ONE_HUNDRED);
    } else if after.is_some()
        && let Some(cents) = cursor.attempt(cents)
    {
        amounts.iter_mut().for_each(|amount| *amount = amount.saturating_add(cents));
    } else if matches!(mark, Some("pound" | "pounds")) {
        weights.extend(amounts.last().map(|weight| Reading::Number(sign * weight)));
    }
    let unit = weights.first().map(|_| "pound");
    let readings = amounts.iter().map(|amount| Reading::Money(sign * amount)).chain(weights);
    Some(Figure {
        unit,
        currency: mark.map(String::from),
        ..cursor.figure(Form::Marked, readings.collect())
    })
}

/// The "and fifty cents" or the plain "fifty" after "four dollars".
fn cents(cursor: &mut Cursor) -> Option<Decimal> {
    let joined = cursor.eat(&["and"]);
    let run = run(cursor)
        .filter(|run| !run.all.ordinal && run.all.is_whole() && run.all.digits.len() <= 2)?;
    let named = cursor.take(|word| currency::is_hundredth(word).then_some(())).is_some();
    let starts_more =
        unit(&mut cursor.clone()).is_some() || run.all.digits == "1" && !cursor.word().is_empty();
    (named || !joined && !run.all.written && !starts_more)
        .then_some(run.value()? / Decimal::ONE_HUNDRED)
}

fn unit(cursor: &mut Cursor) -> Option<&'static str> {
    let (mut ahead, mut spelling, mut longest) = (*cursor, String::new(), None);
    for _ in 0..units::MAX_WORDS {
        let Some(word) = ahead.take(Some) else { break };
        spelling.push_str(word);
        if let Some(name) = units::after_figure(&spelling) {
            (*cursor, longest) = (ahead, Some(name));
        }
    }
    longest
}

pub(super) fn number(mut cursor: Cursor) -> Option<Figure> {
    let sign = sign(&mut cursor);
    let run = run(&mut cursor)?;
    let number = run.value().map(|n| Reading::Number(sign * n));
    if run.all.ordinal {
        let day = run.all.digits.parse().ok().filter(|day| (1..=31).contains(day));
        let date = day.map(|day| Reading::Date { year: None, month: None, day });
        return Some(cursor.figure(Form::Ordinal, number.into_iter().chain(date).collect()));
    }
    if let Some(unit) = unit(&mut cursor) {
        let below = if cursor.eat(&["below zero"]) { Decimal::NEGATIVE_ONE } else { sign };
        let readings = run.value().map(|n| Reading::Number(below * n)).into_iter().collect();
        return Some(Figure { unit: Some(unit), ..cursor.figure(Form::Marked, readings) });
    }
    let mut readings = Vec::from_iter(number);
    readings.extend(run.amounts().iter().map(|amount| Reading::Money(sign * amount)));
    if sign.is_sign_positive() && run.all.is_whole() {
        readings.extend(time::unmarked(&run));
        readings.push(Reading::Digits(run.all.digits));
    }
    Some(cursor.figure(Form::Bare, readings))
}
