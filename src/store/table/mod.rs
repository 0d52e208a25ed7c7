//! `[[tables]]`: items from spreadsheets and shops' exports.
//!
//! `sheet` finds the header in a file, `rows` reads each row through the table's options, and
//! `products` groups rows into items. A preset is only a set of those options.

mod cell;
mod products;
mod rows;
mod sheet;
mod survey;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

pub use survey::{Survey, survey};

use super::Problem;
use super::load::Loader;
use super::load::document::{Document, Node};
use super::load::items::Drafts;
use super::problem::suggest;
use super::spec::TableSpec;
use sheet::Sheet;

/// The keys of `columns` that are not fields.
pub(super) const ROLES: [&str; 6] = ["name", "variant", "aliases", "id", "parent", "tell_apart"];

const PRESETS: [(&str, &str); 3] = [
    ("shopify", include_str!("presets/shopify.toml")),
    ("woocommerce", include_str!("presets/woocommerce.toml")),
    ("square", include_str!("presets/square.toml")),
];

static PRESET_FIELDS: LazyLock<Document> = LazyLock::new(|| {
    let text = include_str!("presets/fields.toml").to_owned();
    Document::parse(Path::new("presets"), text).expect("the preset fields are valid")
});

fn preset(format: &str) -> Option<TableSpec> {
    let (_, text) = PRESETS.iter().find(|(name, _)| name.eq_ignore_ascii_case(format))?;
    let document =
        Document::parse(Path::new("presets"), (*text).to_owned()).expect("the presets are valid");
    Some(TableSpec::deserialize(document.root().json).expect("the presets are valid"))
}

/// One table. Its author's columns must all be in the file, while a preset's may be missing.
pub(super) struct Table<'a> {
    node: Node<'a>,
    path: PathBuf,
    own: TableSpec,
    preset: TableSpec,
}

impl<'a> Table<'a> {
    fn read(node: Node<'a>) -> Result<Self, Problem> {
        let own: TableSpec = node.read()?;
        let preset = own.format.as_deref().map_or(Ok(TableSpec::default()), |format| {
            let fix = || suggest(format, PRESETS.map(|(name, _)| name));
            preset(format)
                .ok_or_else(|| node.at("format").problem(format!("unknown format; {}", fix())))
        })?;
        if own.file.is_empty() {
            return Err(node.problem("a table names its file; add file = \"menu.csv\""));
        } else if !own.columns.contains_key("name") && own.format.is_none() {
            return Err(node.problem(
                "a table names its columns; add columns = { name = \"...\" }, or a format",
            ));
        }
        Ok(Self { path: node.document.path.with_file_name(&own.file), node, own, preset })
    }

    /// The definitions of the fields that the preset fills.
    pub fn preset_fields(&self) -> Vec<(&'a str, Node<'a>)> {
        let all = PRESET_FIELDS.root().entries().unwrap_or_default();
        all.into_iter().filter(|(id, _)| self.preset.columns.contains_key(*id)).collect()
    }
}

pub(super) fn specs<'a>(loader: &mut Loader<'a>) -> Vec<Table<'a>> {
    let mut tables = Vec::new();
    for section in loader.sections("tables") {
        let count = section.json.as_array().map(Vec::len);
        let count = count.ok_or_else(|| {
            section.problem("tables are a list; write [[tables]], with two brackets")
        });
        for position in 0..loader.keep(count).unwrap_or(0) {
            tables.extend(loader.keep(Table::read(section.at(&position.to_string()))));
        }
    }
    tables
}

pub(super) fn load(loader: &mut Loader<'_>, table: &Table<'_>, drafts: &mut Drafts) {
    let unreadable =
        |problem: Problem| table.node.at("file").problem(format!("cannot read {problem}"));
    let bytes = loader.store.files.read(&table.path).map_err(unreadable);
    let Some(bytes) = loader.keep(bytes) else { return };
    let wanted: Vec<_> = [&table.own, &table.preset].into_iter().flat_map(headers).collect();
    let score = |row: &sheet::Cells| {
        wanted.iter().filter(|header| !sheet::find(row, header).is_empty()).count()
    };
    let Some(sheet) =
        loader.keep(Sheet::read(&table.path, &bytes, table.own.sheet.as_deref(), &score))
    else {
        return;
    };
    let rows = rows::read(loader, table, sheet);
    products::add(loader, &table.path, rows, drafts);
}

/// The headers of a table's columns.
fn headers(spec: &TableSpec) -> impl Iterator<Item = &str> {
    spec.columns.values().flat_map(|columns| &columns.0).map(|column| column.from.as_str())
}
