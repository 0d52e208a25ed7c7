//! The tools' schemas. None has a field whose text could be spoken.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Level;
use crate::store::{FactId, OptionIx, Store};

/// Under the 250 values past which OpenAI's strict mode also limits an enum's characters.
pub(super) const MOST_INTENTS: usize = 200;
/// Starts the intent for a field. No line's ID has a dot.
pub(super) const FIELD_INTENT: &str = "item.";

/// A tool, in no provider's dialect.
#[derive(Clone, Debug, Serialize)]
pub struct Tool {
    /// Its name.
    pub name: &'static str,
    /// When to call it.
    pub description: &'static str,
    /// A JSON Schema that every provider's strict mode accepts.
    pub parameters: Json,
}

/// IDs are not enums, so that the schemas stay small and the same from turn to turn.
pub(super) fn at(store: &Store, level: Level) -> Vec<Tool> {
    match level {
        Level::Route => vec![route_intent(store, None)],
        Level::Render => render_tools(store),
        Level::Converse => converse_tools(store),
    }
}

/// Every value of level 1's enum: each line's ID, and `item.FIELD` for each field.
pub fn intents(store: &Store) -> impl Iterator<Item = String> {
    let lines = store
        .lines()
        .iter()
        .map(|standing| standing.line.id().to_string())
        .filter(|id| id != "see_screen");
    store.fields().iter().map(|field| format!("{FIELD_INTENT}{}", field.id)).chain(lines)
}

pub(super) fn route_intent(store: &Store, shortlist: Option<&[FactId]>) -> Tool {
    let is_offered = |intent: &String| {
        let is_fixed =
            intent.starts_with(FIELD_INTENT) || ["guide", "fallback"].contains(&intent.as_str());
        is_fixed || shortlist.is_none_or(|ids| ids.iter().any(|id| id.as_str() == intent))
    };
    let properties = json!({
        "intent": one_of(intents(store).filter(is_offered)),
        "entities": ids(),
        "confidence": { "type": "number" },
    });
    tool(
        "route_intent",
        "Name the intent of the user's words, and the items that they are about.",
        properties,
    )
}

fn render_tools(store: &Store) -> Vec<Tool> {
    let card = |name, description, mut properties: Json| {
        properties["caption"] = json!({ "type": ["string", "null"] });
        tool(name, description, properties)
    };
    let mut tools = vec![card(
        "show_fact",
        "Show and speak these facts or lines.",
        json!({ "fact_ids": ids() }),
    )];
    if !store.fields().is_empty() {
        tools.extend([
            card(
                "show_item",
                "Show all that is known of one item.",
                json!({ "item_id": { "type": "string" } }),
            ),
            card("show_list", "Show the names of several items.", json!({ "item_ids": ids() })),
            card(
                "show_comparison",
                "Compare items by one field.",
                json!({ "item_ids": ids(), "field": field(store) }),
            ),
        ]);
    }
    tools.extend([
        card(
            "show_chips",
            "Offer these facts or lines as questions to tap.",
            json!({ "fact_ids": ids() }),
        ),
        decline(),
    ]);
    tools
}

fn converse_tools(store: &Store) -> Vec<Tool> {
    let mut search = json!({ "words": { "type": "string" } });
    if !store.fields().is_empty() {
        let filter = closed(json!({
            "field": field(store),
            "comparison": one_of(["is", "under", "at_most", "over", "at_least"]),
            "value": { "type": "string" },
        }));
        let ranking =
            closed(json!({ "field": field(store), "first": one_of(["lowest", "highest"]) }));
        search["filters"] = json!({ "type": "array", "items": filter });
        search["ranking"] = json!({ "anyOf": [ranking, { "type": "null" }] });
    }
    let reason = json!({ "reason": one_of(["requested", "complaint", "unanswered"]) });
    let mut tools = vec![
        tool("find_facts", "Search the store by words and filters. Returns fact IDs.", search),
        tool("answer", "Speak the store's lines for these fact IDs.", json!({ "fact_ids": ids() })),
        tool(
            "clarify",
            "Ask which of these items is meant. An item's ID starts its facts' IDs.",
            json!({ "item_ids": ids() }),
        ),
        tool("guide", "Offer example questions to a user who is lost.", json!({})),
        decline(),
        tool("escalate", "Hand the user to a person.", reason),
    ];
    tools.extend((!store.actions().is_empty()).then(|| propose_action(store)));
    tools
}

fn propose_action(store: &Store) -> Tool {
    let mut row = json!({ "item_id": { "type": "string" }, "quantity": { "type": "integer" } });
    if !store.options().is_empty() {
        let values = option_values(store).map(|(name, ..)| name);
        row["options"] = json!({ "type": "array", "items": one_of(values) });
    }
    let properties = json!({
        "action": one_of(store.actions().iter().map(|action| action.id.as_str())),
        "items": { "type": "array", "items": closed(row) },
        "left_out": { "type": "boolean" },
    });
    tool(
        "propose_action",
        "Read a whole order or request back. Only the user can approve it.",
        properties,
    )
}

/// Every value of every option, with the name that a model knows it by: `milk=oat milk`.
pub(super) fn option_values(store: &Store) -> impl Iterator<Item = (String, OptionIx, usize)> {
    store
        .option_values()
        .map(|(option, value)| (store.option_value_id(option, value), option, value))
}

fn decline() -> Tool {
    tool("decline", "Say that the store has no answer, or that the topic is off limits.", json!({}))
}

fn tool(name: &'static str, description: &'static str, properties: Json) -> Tool {
    Tool { name, description, parameters: closed(properties) }
}

fn ids() -> Json {
    json!({ "type": "array", "items": { "type": "string" } })
}

fn field(store: &Store) -> Json {
    one_of(store.fields().iter().map(|field| field.id.as_str()))
}

fn one_of(values: impl IntoIterator<Item = impl Into<Json>>) -> Json {
    json!({ "type": "string", "enum": values.into_iter().collect::<Json>() })
}

/// An object with exactly these properties.
fn closed(properties: Json) -> Json {
    let required: Vec<_> =
        properties.as_object().into_iter().flat_map(|map| map.keys().cloned()).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
