//! From a cell as exported to text that can be said.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;

use crate::store::spec::ColumnSpec;

/// About twenty seconds of speech.
const MOST_MARKETING_CHARACTERS: usize = 300;

macro_rules! pattern {
    ($name:ident, $pattern:literal) => {
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));
    };
}

pattern!(UNSEEN, r"(?is)<!--.*?-->|<style\b.*?</style>|<script\b.*?</script>");
pattern!(BREAK, r"(?i)</?(p|div|li|br|tr|h[1-6])\b[^>]*>|\\n");
pattern!(TAG, r"</?[A-Za-z][^>]*>");
pattern!(SENTENCE, r"(?m).+?(?:[.!?]+\s|$)");
pattern!(
    PRICE,
    r"(?i)\p{Sc}|\d\s*%\s*off|\b(dollars?|bucks|cents?|euros?|usd|eur|gbp|cad|aud|prices?d?|msrp|rrp)\b|\b(was|now|only|just|save|for)\W+\d+[.,]\d\d\b"
);
pattern!(COMMA_DECIMAL, r"\d,(\d{1,2}|\d{4,})(\D*$)|\d\.\d{3},\d");
pattern!(POINT_DECIMAL, r"\.(\d{1,2}|\d{4,})(\D*$)|\d,\d{3}\.\d");
pattern!(EITHER_MARK, r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$");
pattern!(YEAR_LAST, r"^([0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4})(?: 0?0:00(?::00)?)?$");

/// A cell's words on one line, without markup.
pub(super) fn clean<'a>(cell: &'a str, column: &ColumnSpec) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(cell.trim());
    if column.html && text.contains(['<', '&', '\\']) {
        let flowing = text.replace('\n', " ");
        let paragraphs = BREAK.replace_all(&UNSEEN.replace_all(&flowing, ""), "\n").into_owned();
        let plain =
            html_escape::decode_html_entities(&TAG.replace_all(&paragraphs, "")).into_owned();
        text = if column.marketing { gist(&plain) } else { plain }.into();
    } else if column.marketing {
        text = gist(&text.replace('\n', " ")).into();
    }
    if let Some(separator) = &column.split {
        text = text.replace(separator, ",").into();
    }
    if text.contains("  ") || text.contains(|c: char| c.is_whitespace() && c != ' ') {
        text = text.split_whitespace().collect::<Vec<_>>().join(" ").into();
    }
    text
}

/// The first whole sentences. One that mentions a price is dropped, since it may be out of date.
fn gist(text: &str) -> String {
    let mut kept = String::new();
    let sentences = SENTENCE.find_iter(text).map(|sentence| sentence.as_str().trim());
    for sentence in sentences
        .filter(|sentence| sentence.contains(char::is_alphanumeric) && !PRICE.is_match(sentence))
    {
        if kept.len() + sentence.len() > MOST_MARKETING_CHARACTERS {
            break;
        }
        kept.push_str(sentence);
        kept.push_str(if sentence.ends_with(['.', '!', '?', ':']) { " " } else { ". " });
    }
    kept.trim_end().to_owned()
}

/// A name in capitals would be spelled out letter by letter. Short words may really be initials.
pub(super) fn calm(name: &str) -> String {
    let is_word = |word: &str| {
        word.chars().filter(|c| c.is_alphabetic()).count() > 3 && !word.contains(char::is_numeric)
    };
    if name.contains(char::is_lowercase) || !name.split(' ').any(is_word) {
        return name.to_owned();
    }
    let title = |word: &str| match word.char_indices().nth(1) {
        Some((rest, _))
            if is_word(word)
                || word.contains(['A', 'E', 'I', 'O', 'U', 'Y'])
                    && !word.contains(char::is_numeric) =>
        {
            word[..rest].to_owned() + &word[rest..].to_lowercase()
        }
        _ => word.to_owned(),
    };
    name.split(' ').map(title).collect::<Vec<_>>().join(" ")
}

/// What a column's other cells show of its decimal mark, which settles a cell like "1,250".
#[derive(Clone, Copy)]
pub(super) enum DecimalMark {
    Point,
    Comma,
    InDoubt,
    /// Nothing speaks against the usual reading.
    Unseen,
}

impl DecimalMark {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone, separator: Option<u8>) -> Self {
        let seen = |mark: &Regex| cells.clone().any(|cell| mark.is_match(cell));
        match (seen(&POINT_DECIMAL), seen(&COMMA_DECIMAL)) {
            (true, false) => Self::Point,
            (false, true) => Self::Comma,
            // Spreadsheets write semicolons where the comma is the decimal mark.
            (false, false) if separator != Some(b';') => Self::Unseen,
            _ => Self::InDoubt,
        }
    }

    /// The cell with no mark that could be read two ways.
    pub fn settle(self, cell: &str) -> Result<Cow<'_, str>, String> {
        // Exports put an apostrophe before a minus sign, to keep it from being a formula.
        let cell = cell.trim_start_matches('\'');
        if let Ok(figure) = Decimal::from_scientific(&cell.replace(',', ".")) {
            return Ok(figure.normalize().to_string().into());
        }
        match self {
            Self::Point | Self::Unseen => Ok(cell.into()),
            _ if !EITHER_MARK.is_match(cell) => Ok(cell.into()),
            Self::Comma => Ok(cell.replace('.', "").replace(',', ".").into()),
            Self::InDoubt => Err(format!(
                "`{cell}` could be thousands or a fraction; write it without a thousands mark"
            )),
        }
    }
}

/// What a column's other dates show to come first, which settles a cell like "03/04/2027".
#[derive(Clone, Copy)]
pub(super) enum DateOrder {
    DayFirst,
    MonthFirst,
    Unseen,
}

impl DateOrder {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let has_day_at = |place: usize| {
            let mut dates = cells.clone().filter_map(|cell| YEAR_LAST.captures(cell));
            dates.any(|date| date[place].parse().is_ok_and(|number: u8| number > 12))
        };
        match (has_day_at(1), has_day_at(2)) {
            (true, false) => Self::DayFirst,
            (false, true) => Self::MonthFirst,
            _ => Self::Unseen,
        }
    }

    /// The cell with its year first, if the order is known.
    pub fn settle(self, cell: &str) -> Cow<'_, str> {
        match self {
            Self::DayFirst => YEAR_LAST.replace(cell, "$3-$2-$1"),
            Self::MonthFirst => YEAR_LAST.replace(cell, "$3-$1-$2"),
            Self::Unseen => cell.into(),
        }
    }
}
