//! Writes a store around a table that nobody has described, by its headers and its cells.

use std::fmt::Write;
use std::path::Path;
use std::sync::LazyLock;

use foldhash::HashSet;
use indexmap::IndexMap;
use regex::Regex;

use super::cell::{DateOrder, DecimalMark};
use super::sheet::{self, Cells, Sheet};
use super::{PRESET_FIELDS, preset};
use crate::spoken::{Currency, Kind, Style, Value};
use crate::store::Problem;
use crate::store::file::read_bytes;
use crate::store::ids::slug;
use crate::store::load::values::MOST_CHARACTERS;

/// What a header's words say of its column, in order of precedence.
static MEANINGS: LazyLock<IndexMap<String, Regex>> = LazyLock::new(|| {
    let patterns: IndexMap<String, String> =
        toml::from_str(include_str!("headers.toml")).expect("the patterns are valid");
    let compile = |(meaning, pattern): (String, String)| {
        (meaning, Regex::new(&pattern).expect("the patterns are valid"))
    };
    patterns.into_iter().map(compile).collect()
});

/// Headers that only one shop's export has together.
const SIGNATURES: [(&str, [&str; 2]); 3] = [
    ("shopify", ["Handle|URL handle", "Option1 Value"]),
    ("woocommerce", ["Regular price", "Visibility in catalog|Visibility in catalogue"]),
    ("square", ["Token", "Variation Name"]),
];

/// A first store for a table.
pub struct Survey {
    /// The text of its `.toml` file.
    pub toml: String,
    /// Each header that is read, and what it is read as.
    pub mapped: Vec<(String, String)>,
    /// Each header that is not, and why.
    pub skipped: Vec<(String, &'static str)>,
}

/// Describes the table at `path`, which the store will hold under the same file name.
pub fn survey(path: &Path, currency_code: &str, currency: Currency) -> Result<Survey, Problem> {
    let meaning = |header: &str| {
        MEANINGS
            .iter()
            .find(|(_, pattern)| pattern.is_match(&slug(header)))
            .map(|(m, _)| m.as_str())
    };
    let score = |row: &Cells| {
        row.iter().filter(|cell| cell.contains(char::is_alphabetic)).count() * 2
            + row.iter().filter(|cell| meaning(cell).is_some()).count()
    };
    let sheet = Sheet::read(path, &read_bytes(path)?, None, &score)?;
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let file = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
    let toml =
        format!("version = 1\ncurrency = {}\n\n[[tables]]\nfile = {file}\n", quoted(currency_code));
    let mut survey = Survey { toml, mapped: Vec::new(), skipped: Vec::new() };

    let has = |header: &&str| !sheet::find(&sheet.header, header).is_empty();
    if let Some((format, _)) = SIGNATURES.iter().find(|(_, headers)| headers.iter().all(has)) {
        survey.describe_preset(format, &sheet.header);
        return Ok(survey);
    }

    let (mut columns, mut fields, mut taken) = (String::new(), String::new(), HashSet::default());
    let named = sheet.header.iter().position(|header| meaning(header) == Some("name"));
    let name_at = named.or_else(|| {
        sheet
            .header
            .iter()
            .position(|header| !header.trim().is_empty() && meaning(header).is_none())
    });
    for (at, header) in
        sheet.header.iter().map(str::trim).enumerate().filter(|(_, header)| !header.is_empty())
    {
        let cells: Vec<_> =
            sheet.rows.iter().filter_map(|(_, row)| row.get(at)).map(str::trim).collect();
        let meaning = if Some(at) == name_at { Some("name") } else { meaning(header) };
        let id = slug(header);
        let read_as = match meaning {
            Some("private") => Err("it looks private"),
            Some("unspoken") => Err("it is not something to say"),
            _ if cells.iter().all(|cell| cell.is_empty()) => Err("it is empty"),
            _ if sheet::find(&sheet.header, header).len() > 1 => {
                Err("another column has the same header")
            }
            Some(role @ ("name" | "variant" | "aliases")) if !taken.contains(role) => {
                Ok((role, None))
            }
            _ if id.is_empty() || taken.contains(&id) || super::ROLES.contains(&id.as_str()) => {
                Err("its name is taken")
            }
            _ => {
                let kind =
                    kind_of(meaning, &cells, sheet.separator, Style { currency, unit: None });
                let stock = meaning
                    .filter(|m| !taken.contains(*m) && PRESET_FIELDS.root().json.get(m).is_some());
                Ok((stock.filter(|&m| stock_fits(m, kind)).unwrap_or(&id), Some(kind)))
            }
        };
        let (key, kind) = match read_as {
            Ok(read_as) => read_as,
            Err(reason) => {
                survey.skipped.push((header.to_owned(), reason));
                continue;
            }
        };
        let is_prose =
            key == "description" || cells.iter().any(|cell| cell.len() > MOST_CHARACTERS);
        let _ = match kind {
            Some(Kind::Number) if key == "in_stock" => {
                writeln!(columns, "{key} = {{ from = {}, count = true }}", quoted(header))
            }
            Some(Kind::Text) if is_prose => writeln!(
                columns,
                "{key} = {{ from = {}, html = true, marketing = true }}",
                quoted(header)
            ),
            Some(Kind::Money) => writeln!(
                columns,
                "{key} = {{ from = {}, unknown = [\"0\", \"variable\"] }}",
                quoted(header)
            ),
            _ => writeln!(columns, "{key} = {}", quoted(header)),
        };
        if let Some(kind) = kind {
            fields += &field_toml(key, kind, meaning);
        }
        if key == "name" && cells.iter().any(|cell| cell.is_empty()) {
            survey.toml += &format!("fill_down = [{}]\n", quoted(header));
        }
        taken.insert(key.to_owned());
        survey.mapped.push((header.to_owned(), key.to_owned()));
    }
    if !taken.contains("name") {
        let message = "no column holds the items' names; head one `Name`, with a row for each item";
        return Err(Problem::new(path, Some(sheet.header_line), message));
    }
    survey.toml += &format!("\n[tables.columns]\n{columns}{fields}");
    Ok(survey)
}

impl Survey {
    fn describe_preset(&mut self, format: &str, header: &Cells) {
        let spec = preset(format).expect("each signature has a preset");
        self.toml += &format!("format = \"{format}\"\n");
        for (at, cell) in header.iter().enumerate() {
            let is_here = |pattern: &str| sheet::find(header, pattern) == [at];
            let key = spec
                .columns
                .iter()
                .filter(|(_, columns)| columns.0.iter().any(|c| is_here(&c.from)))
                .map(|(key, _)| key);
            let filters = spec.only.keys().chain(spec.skip.keys()).any(|pattern| is_here(pattern));
            let helpers = spec
                .columns
                .values()
                .flat_map(|c| &c.0)
                .flat_map(|c| [&c.needs, &c.starts, &c.expires]);
            match key.min_by_key(|key| *key == "tell_apart") {
                Some(key) => self.mapped.push((cell.to_owned(), key.clone())),
                None if filters => self.mapped.push((cell.to_owned(), "a row filter".to_owned())),
                None if helpers.flatten().any(|pattern| is_here(pattern)) => {
                    self.mapped.push((cell.to_owned(), "a condition on another column".to_owned()));
                }
                None => self.skipped.push((cell.to_owned(), "the preset does not speak it")),
            }
        }
    }
}

fn stock_fits(field: &str, kind: Kind) -> bool {
    matches!(
        (field, kind),
        ("price", Kind::Money)
            | ("in_stock", Kind::Flag | Kind::Number)
            | ("category", Kind::List)
            | ("description" | "brand", Kind::Text)
    )
}

/// The narrowest type that reads every cell.
fn kind_of(meaning: Option<&str>, cells: &[&str], separator: Option<u8>, style: Style<'_>) -> Kind {
    let mark = DecimalMark::of(cells.iter().copied(), separator);
    let order = DateOrder::of(cells.iter().copied());
    let known =
        || cells.iter().filter(|cell| !cell.is_empty() && !super::rows::means_unknown(cell));
    let reads = |kind: &Kind| {
        known().all(|cell| {
            mark.settle(cell)
                .is_ok_and(|cell| Value::parse(*kind, &order.settle(&cell), style).is_ok())
        })
    };
    let is_figure = |cell: &&str| cell.contains(|c: char| c.is_ascii_digit());
    let kinds: &[Kind] = match meaning {
        // A price that cannot be read is an error to mend, and not a reason to call it text.
        Some("price") => return Kind::Money,
        Some("allergens" | "list" | "category") => return Kind::List,
        Some("description" | "brand") => &[],
        Some("phone") => &[Kind::Phone],
        Some("code") => &[Kind::Code],
        _ if !known().any(is_figure) => &[Kind::Flag],
        _ if known().any(|cell| {
            cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|b| b.is_ascii_digit())
        }) =>
        {
            &[Kind::Code]
        }
        _ => &[Kind::Number, Kind::Money, Kind::Time, Kind::Date],
    };
    kinds.iter().copied().find(reads).unwrap_or(Kind::Text)
}

fn field_toml(key: &str, kind: Kind, meaning: Option<&str>) -> String {
    let stock = PRESET_FIELDS.root().json.get(key).filter(|_| stock_fits(key, kind));
    let body = stock.and_then(|json| toml::to_string(json).ok()).unwrap_or_else(|| {
        let safety = if meaning == Some("allergens") { "safety = true\n" } else { "" };
        format!("type = \"{}\"\n{safety}", format!("{kind:?}").to_lowercase())
    });
    format!("\n[fields.{key}]\n{body}")
}
