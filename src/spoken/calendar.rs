//! Times of day and dates, shown and spoken.

use jiff::civil::{Date, Time};

use super::numerals::{cardinal, ordinal, pair, year};

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The number of the month that `word` names, in full or as "Sep" or "Sept".
pub(super) fn month(word: &str) -> Option<i8> {
    let names = |month: &&str| {
        let short = word.len() == 3 || word.eq_ignore_ascii_case("sept");
        let name = if short { month.get(..word.len()) } else { Some(*month) };
        name.is_some_and(|name| name.eq_ignore_ascii_case(word))
    };
    MONTHS.iter().position(names).map(|index| index as i8 + 1)
}

/// A time from a 12-hour clock if `pm` is given, and otherwise from a 24-hour clock.
pub(super) fn time(hour: i8, minute: i8, pm: Option<bool>) -> Option<Time> {
    let hour = match pm {
        Some(pm) if (1..=12).contains(&hour) => hour % 12 + 12 * i8::from(pm),
        Some(pm) if pm != (hour > 12) => return None,
        _ if (hour, minute) == (24, 0) => 0,
        _ => hour,
    };
    Time::new(hour, minute, 0, 0).ok()
}

pub(super) fn show_time(time: Time) -> String {
    let format = if time.minute() == 0 { "%-I %p" } else { "%-I:%M %p" };
    time.strftime(format).to_string()
}

pub(super) fn speak_time(time: Time) -> String {
    let hour = cardinal((time.hour() as u64 + 11) % 12 + 1);
    let half = if time.hour() < 12 { "AM" } else { "PM" };
    match time.minute() {
        0 => format!("{hour} {half}"),
        minute => format!("{hour} {} {half}", pair(minute as u64)),
    }
}

pub(super) fn show_date(date: Date) -> String {
    date.strftime("%B %-d, %Y").to_string()
}

pub(super) fn speak_date(date: Date) -> String {
    let month = MONTHS[date.month() as usize - 1];
    let day = ordinal(date.day() as u64);
    format!("{month} {day}, {}", year(date.year().unsigned_abs().into()))
}
