//! The tools' schemas. None has a field whose text could be spoken.

use serde_json::{Value as Json, json};

use crate::store::Store;

/// A tool, in no provider's dialect.
#[derive(Clone, Debug)]
pub struct Tool {
    /// Its name.
    pub name: &'static str,
    /// When to call it.
    pub description: &'static str,
    /// A JSON Schema that every provider's strict mode accepts.
    pub parameters: Json,
}

/// Level 3's tools. IDs are not enums, so the schemas stay small and the same from turn to turn.
pub fn tools(store: &Store) -> Vec<Tool> {
    let ids = json!({ "type": "array", "items": { "type": "string" } });
    let fields: Vec<_> = store.fields().iter().map(|field| field.id.as_str()).collect();
    let one_of = |values: &[&str]| json!({ "type": "string", "enum": values });
    let mut search = json!({ "words": { "type": "string" } });
    if !fields.is_empty() {
        let filter = closed(json!({
            "field": one_of(&fields),
            "comparison": one_of(&["is", "under", "at_most", "over", "at_least"]),
            "value": { "type": "string" },
        }));
        let ranking =
            closed(json!({ "field": one_of(&fields), "first": one_of(&["lowest", "highest"]) }));
        search["filters"] = json!({ "type": "array", "items": filter });
        search["ranking"] = json!({ "anyOf": [ranking, { "type": "null" }] });
    }
    let tool =
        |name, description, properties| Tool { name, description, parameters: closed(properties) };
    vec![
        tool("find_facts", "Search the store by words and filters. Returns fact IDs.", search),
        tool("answer", "Speak the store's lines for these fact IDs.", json!({ "fact_ids": ids })),
        tool(
            "clarify",
            "Ask which of these items is meant. An item's ID starts its facts' IDs.",
            json!({ "item_ids": ids }),
        ),
        tool("guide", "Offer example questions to a user who is lost.", json!({})),
        tool(
            "decline",
            "Say that the store has no answer, or that the topic is off limits.",
            json!({}),
        ),
        tool("escalate", "Hand the user to a person.", json!({})),
    ]
}

/// An object with exactly these properties.
fn closed(properties: Json) -> Json {
    let required: Vec<_> =
        properties.as_object().into_iter().flat_map(|map| map.keys().cloned()).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
