//! What a screen can show.

use schemars::JsonSchema;
use serde::Serialize;

/// One fact or line, laid out for a screen.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Card {
    /// A fact about an item.
    Fact {
        /// The fact's ID.
        id: String,
        /// The item's name.
        title: String,
        /// The field's name.
        label: String,
        /// The value's shown form.
        value: String,
        /// The whole line.
        text: String,
        /// Whether it is a safety field.
        safety: bool,
        /// Where it comes from, and when that was checked.
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<String>,
    },
    /// A line that stands alone, or a computed answer.
    Line {
        /// The line's ID.
        id: String,
        /// The line.
        text: String,
        /// Whether it is a safety line.
        safety: bool,
        /// Where it comes from, and when that was checked.
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<String>,
    },
    /// All that is known of one item.
    Item {
        /// The item's name.
        title: String,
        /// A row for each fact.
        rows: Vec<Row>,
    },
    /// Several items.
    List {
        /// Their names.
        names: Vec<String>,
    },
    /// One field of several items.
    Comparison {
        /// The field's name.
        title: String,
        /// A row for each item.
        rows: Vec<Row>,
    },
}

/// One fact in a card of several.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Row {
    /// The fact's ID.
    pub id: String,
    /// What sets it apart from the other rows.
    pub label: String,
    /// The value's shown form.
    pub value: String,
}

/// A question that can be tapped.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Chip {
    /// What to send in `tap`.
    pub id: String,
    /// The question, in the store's words.
    pub label: String,
}
