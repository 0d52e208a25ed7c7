//! Dates and weekly windows, judged at the moment that a snapshot is for.

use std::cell::Cell;
use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time};
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use super::Source;
use super::spec::Dated;
use crate::spoken::{Kind, Style, Value};

const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The moment that a snapshot is for. It remembers when any answer that it gave will next change.
pub(super) struct Moment {
    now: ZonedDateTime,
    next_change: Cell<Option<Timestamp>>,
}

impl Moment {
    pub fn new(now: ZonedDateTime) -> Self {
        Self { now, next_change: Cell::new(None) }
    }

    pub fn today(&self) -> Date {
        self.now.date()
    }

    pub fn next_change(&self) -> Option<Timestamp> {
        self.next_change.get()
    }

    /// Whether a time on the store's clocks has come.
    pub fn has_reached(&self, time: DateTime) -> bool {
        let Ok(instant) = self.now.time_zone().to_timestamp(time) else {
            return time < self.now.datetime();
        };
        let reached = instant <= self.now.timestamp();
        if !reached && self.next_change().is_none_or(|next| instant < next) {
            self.next_change.set(Some(instant));
        }
        reached
    }

    /// Whether a dated value holds now.
    pub fn holds(&self, dated: &Dated) -> Result<bool, String> {
        let starts = dated.starts.as_deref().map(|text| boundary(text, 0)).transpose()?;
        let ends = dated.expires.as_deref().map(|text| boundary(text, 1)).transpose()?;
        let windows =
            dated.window.iter().map(|text| text.parse()).collect::<Result<Vec<Window>, _>>()?;
        // A window that opened yesterday may run past midnight.
        let days = self.today().saturating_sub(1.day()).series(1.day()).take(9);
        let mut periods =
            days.flat_map(|day| windows.iter().filter_map(move |window| window.on(day)));
        Ok(starts.is_none_or(|starts| self.has_reached(starts))
            && ends.is_none_or(|ends| !self.has_reached(ends))
            && (windows.is_empty()
                || periods.any(|(from, to)| self.has_reached(from) && !self.has_reached(to))))
    }
}

/// A moment as written, or the start of the day that is `days_later` after a bare date.
fn boundary(text: &str, days_later: i64) -> Result<DateTime, String> {
    let text = text.trim();
    let moment = text
        .split_once([' ', 'T'])
        .and_then(|(day, time)| Some(date(day).ok()?.to_datetime(clock(time)?)));
    moment.map_or_else(|| Ok(date(text)?.saturating_add(days_later.days()).into()), Ok)
}

pub(super) fn date(text: &str) -> Result<Date, String> {
    match Value::parse(Kind::Date, text, Style::default()).map_err(|error| error.to_string())? {
        Value::Date(date) => Ok(date),
        other => unreachable!("a date was read as {other:?}"),
    }
}

fn clock(text: &str) -> Option<Time> {
    match Value::parse(Kind::Time, text, Style::default()) {
        Ok(Value::Time(time)) => Some(time),
        _ => {
            Time::strptime("%H:%M:%S", text).ok().or((text == "24:00").then_some(Time::midnight()))
        }
    }
}

impl Dated {
    pub(super) fn source(&self) -> Result<Option<Source>, String> {
        let date = self.date.as_deref().map(date).transpose()?;
        Ok((date.is_some() || self.source.is_some())
            .then(|| Source { name: self.source.clone(), date }))
    }
}

/// Some days of the week, and a stretch of each: `mon-fri 07:00-17:00`. Either half may be left out.
pub(super) struct Window {
    days: [bool; 7],
    from: Time,
    to: Time,
}

impl Window {
    /// The stretch that starts on this day. One that ends no later than it starts runs overnight.
    pub fn on(&self, day: Date) -> Option<(DateTime, DateTime)> {
        let last_day = day.saturating_add(i64::from(self.to <= self.from).days());
        self.days[day.weekday().to_monday_zero_offset() as usize]
            .then(|| (day.to_datetime(self.from), last_day.to_datetime(self.to)))
    }

    fn read(text: &str) -> Option<Self> {
        let text = text.to_lowercase().replace('–', "-").replace(" to ", "-");
        let (days, times) =
            text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
        let day = |name: &str| {
            DAYS.iter().position(|day| name.trim().len() >= 2 && day.starts_with(name.trim()))
        };
        let every_day = matches!(days.trim(), "" | "daily");
        let mut window =
            Self { days: [every_day; 7], from: Time::midnight(), to: Time::midnight() };
        for run in days.split(',').filter(|_| !every_day) {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            let (first, last) = (day(first)?, day(last)?);
            (0..=(last + 7 - first) % 7).for_each(|step| window.days[(first + step) % 7] = true);
        }
        if !times.is_empty() {
            let (from, to) = times.split_once('-')?;
            (window.from, window.to) = stretch(from.trim(), to.trim())?;
        }
        Some(window)
    }
}

/// Two times, unless one that lacks its PM would make "9:00-5:00" overnight, or "1:00-5:00 PM" long.
fn stretch(from: &str, to: &str) -> Option<(Time, Time)> {
    let (opens, closes) = (clock(from)?, clock(to)?);
    let has_half = |text: &str| text.contains(char::is_alphabetic);
    let as_pm = |text: &str, time: Time| {
        let is_bare = text.find(':') == Some(1) && time.hour() > 0 && !has_half(text);
        is_bare.then(|| time.wrapping_add(12.hours()))
    };
    let may_close_pm = closes <= opens && as_pm(to, closes).is_some_and(|later| later > opens);
    let may_open_pm = has_half(to) && as_pm(from, opens).is_some_and(|later| later < closes);
    (!may_close_pm && !may_open_pm).then_some((opens, closes))
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::read(text).ok_or_else(|| {
            format!("`{text}` is not a clear weekly window; write it like \"mon-fri 07:00-17:00\" or \"sat 9 AM to 5 PM\"")
        })
    }
}
