use std::sync::Arc;

use serde_json::json;

use super::*;

const SOUND: &str = r#"
    fields.price.type = "money"
    items.map = { name = "map", price = 2 }
    lines.lockers = { say = "Lockers are downstairs.", asks = ["where are the lockers"] }
    lines.fire = { say = "Leave by the stairs.", asks = ["I can smell smoke"], safety = true }
    off_limits.asks = ["what is the alarm code"]
"#;

fn broken_rules(more: &str) -> Vec<&'static str> {
    let store = Arc::new(Store::from_toml(&format!("{SOUND}{more}")).unwrap());
    let mut rules: Vec<_> = lint(&store, &Router::new(store.clone(), None).unwrap())
        .iter()
        .map(|finding| finding.rule)
        .collect();
    rules.dedup();
    rules
}

#[test]
fn each_rule_about_a_store_can_fail() {
    assert_eq!(broken_rules(""), [""; 0]);
    for (more, rule) in [
        ("lines.guide.say = \"Sorry, I don't have that information!\"", "guide-apart"),
        ("lines.x = { say = 'Upstairs.', rules = ['lockers'], safety = true }", "keywords-reach"),
        ("lines.alarm = { say = 'Leave now.', rules = ['alarm'], safety = true }", "screened-asks"),
        (
            "lines.smoking = { say = 'Outside only.', rules = ['smoke'], safety = true, asks = ['I can smell smoke'] }",
            "screened-asks",
        ),
        ("items.map_2 = { name = 'Map' }", "names-its-item"),
        ("lines.any = { say = 'Yes.', rules = ['[a-z]'], safety = true }", "stand-ins"),
    ] {
        assert!(broken_rules(more).contains(&rule), "{more} breaks {:?}", broken_rules(more));
    }
    assert!(Store::from_toml("fields.price = { type = 'money', say = 'It is {price}.' }").is_err());
}

#[test]
fn each_rule_about_the_schemas_can_fail() {
    let store = Store::from_toml(SOUND).unwrap();
    let edited = |pointer: &str, value: Json| {
        let mut tools = Contract::new(&store, Level::Route, &[]).tools;
        *tools[0].parameters.pointer_mut(pointer).unwrap() = value;
        tools
    };
    let with_prose = edited("/properties/confidence", json!({ "type": ["string", "null"] }));
    assert_eq!(prose_fields(&with_prose), ["`route_intent` takes free text in `confidence`"]);
    assert_eq!(open_enums(&store, &edited("/additionalProperties", json!(true))).len(), 1);
    assert_eq!(
        open_enums(&store, &edited("/properties/intent/enum/0", json!("guide"))),
        ["`intent` lacks `item.price`"]
    );
}
