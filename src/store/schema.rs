//! The JSON Schema of a store's file.
//!
//! The loader reads each entry by itself, in order to report every mistake, so these types only describe.
#![expect(dead_code)]

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, schema_for};

use super::spec::{
    ActionSpec, ColumnSpec, FieldSpec, HoursSpec, ItemSpec, LineSpec, OffLimitsSpec, OptionSpec,
    TableSpec,
};

/// One file of a Verbatim store. The files of a folder are merged.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct StoreFile {
    /// The version of this format, which is 1.
    version: Option<u32>,
    /// The ISO code of every money field. It is USD by default.
    currency: Option<String>,
    /// The zone of every time and date, such as `America/Chicago`. It is the system's by default.
    timezone: Option<String>,
    /// The kinds of fact that items have, by ID.
    fields: Option<BTreeMap<String, FieldSpec>>,
    /// The items, by ID.
    items: Option<BTreeMap<String, ItemSpec>>,
    /// Spreadsheets of more items.
    tables: Option<Vec<TableSpec>>,
    /// The lines that stand alone, by ID.
    lines: Option<BTreeMap<String, LineSpec>>,
    /// Other words for the built-in templates, by name.
    templates: Option<BTreeMap<String, String>>,
    /// Topics that are always declined.
    off_limits: Option<OffLimitsSpec>,
    /// When the business is open.
    hours: Option<HoursSpec>,
    /// What can be asked for with an item, by ID.
    options: Option<BTreeMap<String, OptionSpec>>,
    /// What a customer can ask to have done, by ID.
    actions: Option<BTreeMap<String, ActionSpec>>,
    /// Respellings of words that the voice gets wrong.
    pronounce: Option<BTreeMap<String, String>>,
    /// Sentences that a model may say.
    phrases: Option<Vec<String>>,
    /// Advice to a language model on questions that two facts could answer.
    tie_breaks: Option<Vec<String>>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub(super) enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum Column {
    Header(String),
    Spec(ColumnSpec),
}

/// The JSON Schema of one of a store's TOML or JSON files.
pub fn schema() -> Schema {
    schema_for!(StoreFile)
}

#[test]
fn the_schema_has_the_sections_that_the_loader_reads() {
    let schema = schema();
    let sections: Vec<_> = schema.as_value()["properties"].as_object().unwrap().keys().collect();
    assert_eq!(sections, super::load::SECTIONS);
}
