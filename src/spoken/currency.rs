//! Currencies, and how an amount is shown and spoken.

use std::{fmt, str::FromStr, sync::LazyLock};

use foldhash::HashSet;
use rust_decimal::Decimal;

use super::{cells, numerals, rows, words};

#[derive(Debug, PartialEq, Eq, Hash)]
struct Names {
    code: &'static str,
    symbol: &'static str,
    major: [&'static str; 2],
    minor: Option<[&'static str; 2]>,
    informal: &'static str,
}

static CURRENCIES: LazyLock<Vec<Names>> = LazyLock::new(|| {
    rows(include_str!("data/currencies.txt"))
        .map(cells)
        .map(|[code, symbol, one, many, cent, cents, informal]| Names {
            code,
            symbol,
            major: [one, many],
            minor: (!cent.is_empty()).then_some([cent, cents]),
            informal,
        })
        .collect()
});

static MARKS: LazyLock<HashSet<String>> =
    LazyLock::new(|| Currency::all().flat_map(Currency::marks).map(str::to_lowercase).collect());

/// Whether a folded token is any currency's symbol, code or name.
pub(super) fn is_mark(token: &str) -> bool {
    MARKS.contains(token)
}

/// Whether a folded token is a symbol or a code, which may stand before its amount.
pub(super) fn is_sign(token: &str) -> bool {
    // The Turkish lira's code is also a verb.
    let signs = |names: &Names| names.symbol == token || names.code.eq_ignore_ascii_case(token);
    is_mark(token) && token != "try" && CURRENCIES.iter().any(signs)
}

/// Whether "a" before this word makes an amount: "a dollar", but not "a real".
pub(super) fn is_everyday_name(word: &str) -> bool {
    matches!(word, "dollar" | "buck" | "euro" | "quid")
}

/// Whether a folded token names a hundredth of any currency.
pub(super) fn is_hundredth(token: &str) -> bool {
    static NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let names = CURRENCIES.iter().filter_map(|names| names.minor).flatten();
        names.flat_map(words).chain(["¢".into()]).collect()
    });
    NAMES.contains(token)
}

/// A currency, parsed from its ISO 4217 code. The default is the US dollar.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Currency(&'static Names);

/// A currency code that has no spoken names here.
#[derive(Debug, thiserror::Error)]
#[error("unknown currency {0:?}; use one of {known}", known = known_codes())]
pub struct UnknownCurrency(String);

fn known_codes() -> String {
    let codes: Vec<_> = Currency::all().map(Currency::code).collect();
    codes.join(", ")
}

impl Currency {
    /// The ISO 4217 code.
    pub fn code(self) -> &'static str {
        self.0.code
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        CURRENCIES.iter().map(Self)
    }

    /// The symbol, the code and every name of the main unit.
    pub(super) fn marks(self) -> impl Iterator<Item = &'static str> {
        let names = self.0;
        [names.symbol, names.code]
            .into_iter()
            .chain(names.major)
            .chain(names.informal.split_whitespace())
    }

    /// Whether `mark`, such as "$", "usd" or "bucks", can mean this currency.
    pub fn is_marked_by(self, mark: &str) -> bool {
        self.marks().any(|own| own.eq_ignore_ascii_case(mark))
    }

    /// The first currency that `mark` can mean.
    pub(super) fn marked_by(mark: &str) -> Option<Self> {
        Self::all().find(|currency| currency.is_marked_by(mark))
    }

    pub(super) fn show(self, amount: Decimal) -> String {
        let mut size = amount.abs().normalize();
        if self.0.minor.is_some() && size.scale() < 2 {
            size.rescale(2);
        }
        let sign = if amount < Decimal::ZERO { "-" } else { "" };
        let symbol = self.0.symbol;
        let gap = if symbol == self.0.code { " " } else { "" };
        format!("{sign}{symbol}{gap}{}", numerals::grouped(size))
    }

    pub(super) fn speak(self, amount: Decimal) -> String {
        if amount < Decimal::ZERO {
            return format!("minus {}", self.speak(-amount));
        }
        let count = |n: Decimal, [one, many]: [&str; 2]| {
            let name = if n == Decimal::ONE { one } else { many };
            format!("{} {name}", numerals::decimal(n.normalize()))
        };
        let (whole, cents) = (amount.trunc(), amount.fract() * Decimal::ONE_HUNDRED);
        match self.0.minor.filter(|_| !cents.is_zero() && cents.is_integer()) {
            None => count(amount, self.0.major),
            Some(minor) if whole.is_zero() => count(cents, minor),
            Some(minor) => format!("{} and {}", count(whole, self.0.major), count(cents, minor)),
        }
    }
}

impl Default for Currency {
    fn default() -> Self {
        Self(&CURRENCIES[0])
    }
}

impl FromStr for Currency {
    type Err = UnknownCurrency;

    fn from_str(code: &str) -> Result<Self, UnknownCurrency> {
        Self::all()
            .find(|currency| currency.code().eq_ignore_ascii_case(code.trim()))
            .ok_or_else(|| UnknownCurrency(code.into()))
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}
