//! `[hours]`: the answer to "are you open now?" at the snapshot's moment.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime};

use super::Loader;
use super::document::Node;
use crate::spoken::{Style, Value};
use crate::store::Problem;
use crate::store::line::value_forms;
use crate::store::schedule::{Window, date};
use crate::store::spec::HoursSpec;
use crate::store::template::Forms;

struct Hours {
    week: Vec<Window>,
    holidays: Vec<Holiday>,
}

struct Holiday {
    day: Date,
    every_year: bool,
    open: Vec<Window>,
}

pub(super) fn open_now(loader: &mut Loader<'_>) -> Option<Forms> {
    let hours = loader.setting("hours", Hours::read)?;
    let moment = &loader.moment;
    let today = moment.today();
    let tomorrow = today.saturating_add(1.day());
    // "Tomorrow" means another day after midnight.
    moment.has_reached(tomorrow.into());
    // Past six days, the name of a day would be ambiguous.
    let periods = hours.periods(today.saturating_sub(1.day()).series(1.day()).take(8));
    let (template, time) = match periods.into_iter().find(|&(_, to)| !moment.has_reached(to)) {
        None => ("closed_for_long", DateTime::ZERO),
        Some((from, _)) if !moment.has_reached(from) => ("closed", from),
        Some((_, to)) if moment.has_reached(to.saturating_sub(24.hours())) => ("open", to),
        Some((_, to)) => ("open_all_day", to),
    };
    loader.store.templates[template].template.fill(|slot| {
        Some(match slot {
            "time" => value_forms(&Value::Time(time.time()), Style::default()),
            _ if time.date() == today => Forms::of_text("today"),
            _ if time.date() == tomorrow => Forms::of_text("tomorrow"),
            _ => Forms::of_text(&time.strftime("on %A").to_string()),
        })
    })
}

impl Hours {
    fn read(node: &Node<'_>) -> Result<Self, Problem> {
        let spec: HoursSpec = node.read()?;
        let week = spec.open.iter().map(|text| text.parse()).collect::<Result<_, String>>();
        let holiday = |(day, open): (&String, &String)| {
            Holiday::read(day, open).map_err(|message| node.at("holidays").at(day).problem(message))
        };
        Ok(Self {
            week: week.map_err(|message| node.at("open").problem(message))?,
            holidays: spec.holidays.iter().map(holiday).collect::<Result<_, _>>()?,
        })
    }

    /// The stretches of opening on these days, in order, with those that touch joined.
    fn periods(&self, days: impl Iterator<Item = Date>) -> Vec<(DateTime, DateTime)> {
        let on = |day: Date| {
            let holiday =
                self.holidays.iter().filter(|h| h.falls_on(day)).min_by_key(|h| h.every_year);
            holiday
                .map_or(&self.week, |holiday| &holiday.open)
                .iter()
                .filter_map(move |window| window.on(day))
        };
        let mut periods: Vec<_> = days.flat_map(on).collect();
        periods.sort();
        periods.dedup_by(|next, last| {
            let touches = next.0 <= last.1;
            if touches {
                last.1 = last.1.max(next.1);
            }
            touches
        });
        periods
    }
}

impl Holiday {
    fn read(day: &str, open: &str) -> Result<Self, String> {
        // Any leap year gives a month and a day somewhere to stand.
        let yearly = format!("2000-{day}").parse::<Date>().ok();
        let stretches = open.split(',').filter(|_| !open.trim().eq_ignore_ascii_case("closed"));
        Ok(Self {
            day: yearly.map_or_else(|| date(day), Ok)?,
            every_year: yearly.is_some(),
            open: stretches.map(str::parse).collect::<Result<_, _>>()?,
        })
    }

    fn falls_on(&self, day: Date) -> bool {
        self.day == day
            || (self.every_year && (self.day.month(), self.day.day()) == (day.month(), day.day()))
    }
}
