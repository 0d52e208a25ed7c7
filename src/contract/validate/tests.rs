use serde_json::{Value as Json, json};

use super::*;
use crate::contract::Level::{self, Converse, Render, Route};
use crate::spoken::Value;

fn call(level: Level, name: &str, arguments: Json) -> Result<Call, Rejection> {
    let toml = "fields.price.type = 'money'\nitems.map = { name = 'map', price = 2 }\nitems.pin.name = 'pin'";
    let store = Store::from_toml(toml).unwrap();
    Contract::new(&store, level, &[]).validate(&store, name, &arguments.to_string())
}

/// The IDs that a call would speak, or the name of its other choice.
fn chosen(level: Level, name: &str, arguments: Json) -> String {
    match call(level, name, arguments) {
        Ok(Call::Select(Selection { choice: Choice::Answer(ids), .. })) => {
            ids.iter().map(FactId::as_str).collect()
        }
        Ok(Call::Select(selection)) => format!("{:?}", selection.choice),
        Ok(Call::Find(_)) => "Find".into(),
        Err(_) => "Rejected".into(),
    }
}

#[test]
fn an_unknown_id_is_dropped_and_never_bent_to_a_near_one() {
    assert_eq!(
        chosen(Converse, "answer", json!({ "fact_ids": ["maps.price", "map.price", "map.price"] })),
        "map.price"
    );
    assert_eq!(chosen(Converse, "answer", json!({ "fact_ids": ["Map.Price", "map"] })), "Rejected");
}

#[test]
fn the_schema_is_closed_and_each_level_has_only_its_own_tools() {
    assert_eq!(
        chosen(Converse, "answer", json!({ "fact_ids": ["map.price"], "caption": "Free!" })),
        "Rejected"
    );
    assert_eq!(chosen(Converse, "decline", json!({ "reason": "It is free." })), "Rejected");
    assert_eq!(chosen(Converse, "speak", json!({})), "Rejected");
    assert_eq!(chosen(Render, "answer", json!({ "fact_ids": ["map.price"] })), "Rejected");
    assert_eq!(chosen(Render, "decline", json!({})), "Decline");
}

#[test]
fn an_intent_is_a_closed_enum_in_any_letter_case() {
    let route = |intent, entity, confidence: f64| {
        chosen(
            Route,
            "route_intent",
            json!({ "intent": intent, "entities": [entity], "confidence": confidence }),
        )
    };
    assert_eq!(route("Item.Price", "map", 0.9), "map.price");
    assert_eq!(route("item.price", "pin", 0.9), "Decline");
    assert_eq!(
        (route("guide", "", 1.0), route("fallback", "", 1.0)),
        ("Guide".into(), "Decline".into())
    );
    for refused in [
        route("item.cost", "map", 0.9),
        route("item.price", "atlas", 0.9),
        route("guide", "", 90.0),
    ] {
        assert_eq!(refused, "Rejected");
    }
}

#[test]
fn a_filter_takes_its_fields_type() {
    let search = |value: Json| {
        call(
            Converse,
            "find_facts",
            json!({ "filters": [{ "field": "Price", "comparison": "Under", "value": value }] }),
        )
    };
    assert_eq!(search(json!(5)), search(json!("$5.00")));
    assert!(
        matches!(search(json!(5)), Ok(Call::Find(query)) if query.filters[0].value == Value::Money(5.into()))
    );
    assert!(search(json!("cheap")).is_err());
}

#[test]
fn a_large_store_offers_a_shortlist() {
    let toml: String = (0..300).map(|n| format!("lines.l{n}.say = 'Line.'\n")).collect();
    let store = Store::from_toml(&toml).unwrap();
    let contract = Contract::new(&store, Route, &[]);
    let tools = contract.tools_for(&store, &[store.line("l7").unwrap().id().clone()]);
    assert_eq!(
        tools[0].parameters["properties"]["intent"]["enum"],
        json!(["l7", "guide", "fallback"])
    );
}
