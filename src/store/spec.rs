//! A store's files as their author writes them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::schema::{Column, OneOrMany};
use crate::spoken::Kind;

/// `[fields.ID]`: a kind of fact that items have.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldSpec {
    /// The type of its values.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The line, with `{name}` for the item and the field's ID for the value.
    pub say: Option<String>,
    /// A flag's line when it is false.
    pub say_no: Option<String>,
    /// A list's line when it is empty.
    pub say_none: Option<String>,
    /// Example questions, with `{name}` for the item.
    #[serde(default)]
    pub asks: Vec<String>,
    /// What people call it.
    #[serde(default)]
    pub words: Vec<String>,
    /// A choice's values.
    #[serde(default)]
    pub values: Vec<String>,
    /// A number's unit.
    pub unit: Option<String>,
    /// Whether its lines are always spoken to their end.
    #[serde(default)]
    pub safety: bool,
}

/// `[items.ID]`, or one of its variants.
#[derive(Deserialize, JsonSchema)]
pub struct ItemSpec {
    /// What its lines call it.
    pub name: Option<String>,
    /// What else people call it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Its sizes, colours or the like.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, ItemSpec>")]
    pub variants: IndexMap<String, ItemSpec>,
    /// Its facts, by field: a value, a dated value, or a list of which the first that holds wins.
    #[serde(flatten)]
    #[schemars(with = "BTreeMap<String, Json>")]
    pub values: IndexMap<String, Json>,
}

/// A value, or a line, with where it comes from and when it holds.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dated {
    /// The value itself.
    pub value: Json,
    /// Who or what says so.
    pub source: Option<String>,
    /// The day it was last checked.
    pub date: Option<String>,
    /// The first day or moment at which it holds.
    pub starts: Option<String>,
    /// The last day on which it holds, or the moment at which it stops.
    pub expires: Option<String>,
    /// The times of the week at which it holds, such as `mon-fri 07:00-11:00`.
    #[serde(default, deserialize_with = "one_or_many")]
    pub window: Vec<String>,
}

/// `[lines.ID]`: a line that stands alone.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LineSpec {
    /// The words. `{item.field}` quotes a fact. Only a built-in line can do without.
    pub say: Option<String>,
    /// Example questions.
    #[serde(default)]
    pub asks: Vec<String>,
    /// Regular expressions that lead to it.
    #[serde(default)]
    pub rules: Vec<String>,
    /// Whether it outranks every model and is spoken to its end.
    #[serde(default)]
    pub safety: bool,
    /// Who or what says so.
    pub source: Option<String>,
    /// The day it was last checked.
    pub date: Option<String>,
    /// The first day or moment at which it holds.
    pub starts: Option<String>,
    /// The last day on which it holds, or the moment at which it stops.
    pub expires: Option<String>,
    /// The times of the week at which it holds.
    #[serde(default, deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany<String>")]
    pub window: Vec<String>,
}

/// `[off_limits]`: topics that are always declined.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OffLimitsSpec {
    /// Example questions.
    #[serde(default)]
    pub asks: Vec<String>,
    /// Regular expressions.
    #[serde(default)]
    pub rules: Vec<String>,
}

/// `[hours]`: when the business is open.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HoursSpec {
    /// The usual week, such as `mon-fri 07:00-17:00`.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany<String>")]
    pub open: Vec<String>,
    /// Days that differ: `2027-11-25`, or `12-25` for every year, to `closed` or `08:00-12:00`.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub holidays: IndexMap<String, String>,
}

/// `[options.ID]`: what can be asked for with an item.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OptionSpec {
    /// The values, of which an item takes at most one.
    pub values: Vec<String>,
    /// What else people call a value.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub aliases: IndexMap<String, Vec<String>>,
    /// What a value adds to the price.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Json>")]
    pub extra: IndexMap<String, Json>,
    /// The IDs of the items that take it. All do by default.
    pub items: Option<Vec<String>>,
}

/// `[actions.ID]`: something that a customer can ask to have done.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ActionSpec {
    /// Example requests, with `{name}` for the item.
    #[serde(default)]
    pub asks: Vec<String>,
    /// The IDs of its options.
    #[serde(default)]
    pub options: Vec<String>,
    /// The IDs of the options that must be chosen, which are asked for if they are not.
    #[serde(default)]
    pub required: Vec<String>,
    /// The IDs of the items that it can be for. By default, all that have a value to add up.
    pub items: Option<Vec<String>>,
    /// The money field to add up.
    pub total: Option<String>,
    /// The flag or the count that says whether an item can be had. An order's is `in_stock` by default.
    pub stock: Option<String>,
    /// The most of one item that can be asked for. It is 20 by default.
    pub most: Option<std::num::NonZeroU32>,
    /// The words that open its read-back.
    pub say: Option<String>,
    /// The words for when it has been carried out.
    pub say_done: Option<String>,
}

pub(super) fn one_or_many<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: serde::de::DeserializeOwned,
{
    let entries = match Json::deserialize(deserializer)? {
        Json::Array(entries) => entries,
        one => vec![one],
    };
    entries
        .into_iter()
        .map(|entry| T::deserialize(entry).map_err(serde::de::Error::custom))
        .collect()
}

/// `[[tables]]`: items from a spreadsheet, one row an item or a variant.
///
/// A header ignores letter case and spacing. `A|B` is either, and a last `*` is any ending.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TableSpec {
    /// A `.csv`, `.tsv` or `.xlsx` file, relative to the store.
    #[serde(default)]
    pub file: String,
    /// A preset for a shop's export: `shopify`, `woocommerce` or `square`.
    pub format: Option<String>,
    /// A workbook's sheet. By default, the one that has the columns.
    pub sheet: Option<String>,
    /// Where each field, and `name`, `variant`, `aliases`, `id`, `parent` and `tell_apart`, is read.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, OneOrMany<Column>>")]
    pub columns: IndexMap<String, Columns>,
    /// Headers whose empty cells repeat the cell above, within one `id` if there is one.
    #[serde(default)]
    pub fill_down: Vec<String>,
    /// Rows are kept only if each of these columns holds one of its words.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub only: IndexMap<String, Vec<String>>,
    /// Rows are left out if any of these columns holds one of its words.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub skip: IndexMap<String, Vec<String>>,
    /// Words that mean unknown in any field's column.
    #[serde(default)]
    pub unknown: Vec<String>,
}

/// One column or several. Of a field's, the first with a value that holds wins.
pub struct Columns(pub Vec<ColumnSpec>);

impl<'de> Deserialize<'de> for Columns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let column = |json| match json {
            Json::String(from) => Ok(ColumnSpec { from, ..ColumnSpec::default() }),
            other => ColumnSpec::deserialize(other).map_err(serde::de::Error::custom),
        };
        one_or_many(deserializer)?.into_iter().map(column).collect::<Result<_, _>>().map(Self)
    }
}

/// A column, and how to read its cells. A bare header stands for `{ from = "header" }`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ColumnSpec {
    /// The header.
    pub from: String,
    /// Words or values that mean unknown here.
    #[serde(default)]
    pub unknown: Vec<String>,
    /// A column that must not be empty for this one to be known.
    pub needs: Option<String>,
    /// The column with the first day or moment at which the value holds.
    pub starts: Option<String>,
    /// The column with the last day on which it holds, or the moment at which it stops.
    pub expires: Option<String>,
    /// The cell is a quantity, and the flag is true when it is above zero.
    #[serde(default)]
    pub count: bool,
    /// The cell is HTML.
    #[serde(default)]
    pub html: bool,
    /// The cell is marketing text: sentences with a price are dropped, and it is cut to a few.
    #[serde(default)]
    pub marketing: bool,
    /// Another separator of a list's entries, beside the comma.
    pub split: Option<String>,
}
