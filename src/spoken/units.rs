//! Units of measure: their symbols and their spoken names.

use std::sync::LazyLock;

use foldhash::HashMap;
use rust_decimal::Decimal;

use super::{cells, rows, tokens};

/// The most tokens in a unit's spelling.
pub(super) const MAX_WORDS: usize = 3;

/// A unit under all of its spellings.
#[derive(Debug, PartialEq)]
pub(super) struct Unit {
    one: &'static str,
    many: &'static str,
    symbols: Vec<&'static str>,
    others: Vec<&'static str>,
}

static UNITS: LazyLock<Vec<Unit>> = LazyLock::new(|| {
    let list = |cell: &'static str| cell.split(", ").filter(|s| !s.is_empty()).collect();
    rows(include_str!("data/units.txt"))
        .map(cells)
        .map(|[one, many, symbols, others]| Unit {
            one,
            many,
            symbols: list(symbols),
            others: list(others),
        })
        .collect()
});

impl Unit {
    fn spellings(&self) -> impl Iterator<Item = &'static str> {
        let rest = self.symbols.iter().chain(&self.others).copied();
        [self.one, self.many].into_iter().chain(rest)
    }

    fn named(spelling: &str) -> Option<&'static Self> {
        BY_SPELLING.get(&key(spelling)).copied()
    }
}

static BY_SPELLING: LazyLock<HashMap<String, &Unit>> = LazyLock::new(|| {
    let spellings =
        |unit: &'static Unit| unit.spellings().map(move |spelling| (key(spelling), unit));
    UNITS.iter().flat_map(spellings).collect()
});

fn key(spelling: &str) -> String {
    tokens(spelling).into_iter().map(|token| token.text).collect()
}

/// The whole singular name of a known unit.
pub(super) fn name(spelling: &str) -> Option<&'static str> {
    Unit::named(spelling).map(|unit| unit.one)
}

/// The unit that these tokens, run together, name when they follow a figure in a sentence.
pub(super) fn after_figure(tokens: &str) -> Option<&'static str> {
    let unit = BY_SPELLING.get(tokens).filter(|_| !matches!(tokens, "in" | "a" | "s"));
    unit.map(|unit| unit.one)
}

/// The symbols that are safe to expand after a figure in free text.
pub(super) fn symbols() -> impl Iterator<Item = &'static str> {
    UNITS.iter().flat_map(|unit| unit.symbols.iter().copied())
}

/// Whether two spellings name one unit.
pub(super) fn same(a: &str, b: &str) -> bool {
    let name = |unit| spoken(unit, Decimal::ONE).to_lowercase();
    name(a) == name(b)
}

/// The unit's whole name, agreeing with `count`.
pub(super) fn spoken(unit: &str, count: Decimal) -> &str {
    match Unit::named(unit) {
        Some(known) if count.abs() == Decimal::ONE => known.one,
        Some(known) => known.many,
        None => shown(unit, count),
    }
}

/// The unit as the author wrote it, but "1 bedroom" rather than "1 bedrooms".
pub(super) fn shown(unit: &str, count: Decimal) -> &str {
    if count.abs() != Decimal::ONE {
        return unit;
    }
    match Unit::named(unit) {
        Some(known) if known.many == unit => known.one,
        Some(_) => unit,
        None => ["ches", "shes", "sses", "xes"]
            .iter()
            .find_map(|end| unit.ends_with(end).then(|| &unit[..unit.len() - 2]))
            .or_else(|| {
                unit.strip_suffix('s').filter(|s| !s.ends_with(['s', 'u']) && !s.ends_with("ie"))
            })
            .unwrap_or(unit),
    }
}
