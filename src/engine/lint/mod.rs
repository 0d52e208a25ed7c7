//! Checks that a store and the contract derived from it keep the promise.

#[cfg(test)]
mod tests;

use std::fmt;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use crate::contract::{Contract, Level, Tool, intents};
use crate::route::{Context, Decision, Router};
use crate::store::Store;

/// The free-text arguments. Each is checked against the store, searched for, or guarded. A
/// proposal's only one is `item_id`.
const CHECKED_TEXT: [&str; 7] =
    ["fact_ids", "item_ids", "item_id", "entities", "words", "value", "caption"];
const NONSENSE: &str = "blorp wug fendle";

/// A broken rule.
#[derive(Debug, PartialEq)]
pub struct Finding {
    /// The rule's name.
    pub rule: &'static str,
    /// What breaks it, and the fix.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule, self.message)
    }
}

type Route<'a> = &'a dyn Fn(&str) -> Decision;

/// Every broken rule. It runs the router's embedder, if there is one.
pub fn lint(store: &Store, router: &Router) -> Vec<Finding> {
    let tools: Vec<_> = [Level::Route, Level::Render, Level::Converse]
        .into_iter()
        .flat_map(|level| Contract::new(store, level, &[]).tools)
        .collect();
    let by_keywords = |words: &str| router.by_keywords(words, &Context::default());
    let by_selector = |words: &str| router.select(words, &Context::default());
    let screened = |words: &str| router.screen(words, &Context::default());
    let rules = [
        ("no-prose-field", prose_fields(&tools)),
        ("closed-enums", open_enums(store, &tools)),
        ("guide-apart", guide_like_fallback(store)),
        ("keywords-reach", unreached(store, &by_keywords)),
        ("screened-asks", unscreened(store, &screened)),
        ("names-its-item", namesakes(store)),
        ("stand-ins", [unauthored(store, &by_keywords), unauthored(store, &by_selector)].concat()),
    ];
    rules
        .into_iter()
        .flat_map(|(rule, messages)| {
            messages.into_iter().map(move |message| Finding { rule, message })
        })
        .collect()
}

/// Each schema within a tool's, with the name of the argument that it is for.
fn schemas(tool: &Tool) -> Vec<(&str, &Json)> {
    let mut found = vec![(tool.name, &tool.parameters)];
    let mut next = 0;
    while let Some(&(name, schema)) = found.get(next) {
        found.extend(
            schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, schema)| (name.as_str(), schema)),
        );
        found.extend(
            schema["anyOf"]
                .as_array()
                .into_iter()
                .flatten()
                .chain(schema.get("items"))
                .map(|schema| (name, schema)),
        );
        next += 1;
    }
    found
}

fn prose_fields(tools: &[Tool]) -> Vec<String> {
    let is_prose = |(name, schema): &(&str, &Json)| {
        schema["type"].to_string().contains("string")
            && schema.get("enum").is_none()
            && !CHECKED_TEXT.contains(name)
    };
    let of_tool = |tool: &Tool| {
        schemas(tool)
            .into_iter()
            .filter(is_prose)
            .map(|(name, _)| format!("`{}` takes free text in `{name}`", tool.name))
            .collect::<Vec<_>>()
    };
    tools.iter().flat_map(of_tool).collect()
}

fn open_enums(store: &Store, tools: &[Tool]) -> Vec<String> {
    let mut found = Vec::new();
    for (name, schema) in tools.iter().flat_map(schemas) {
        if schema["type"] == "object" && schema["additionalProperties"] != false {
            found.push(format!("`{name}` takes keys that its schema does not list"));
        }
        let listed: HashSet<_> =
            schema["enum"].as_array().into_iter().flatten().filter_map(Json::as_str).collect();
        let needed: Vec<_> = match name {
            "intent" => intents(store).collect(),
            "field" => store.fields().iter().map(|field| field.id.clone()).collect(),
            "action" => store.actions().iter().map(|action| action.id.clone()).collect(),
            _ => continue,
        };
        found.extend(
            needed
                .iter()
                .filter(|value| !listed.contains(value.as_str()))
                .map(|value| format!("`{name}` lacks `{value}`")),
        );
    }
    found
}

fn guide_like_fallback(store: &Store) -> Vec<String> {
    let [guide, fallback] =
        ["guide", "fallback"].map(|id| crate::spoken::words(store.built_in(id).shown()));
    let message = "`guide` and `fallback` say the same; let `guide` invite a question, and `fallback` decline one";
    Vec::from_iter((guide == fallback).then(|| message.to_owned()))
}

fn speaks(decision: &Decision, id: &str) -> bool {
    decision.lines.iter().any(|line| *line.id() == id)
}

/// Lines and fields that none of their own questions reaches without a model.
fn unreached(store: &Store, route: Route<'_>) -> Vec<String> {
    let mut found = Vec::new();
    for standing in
        store.lines().iter().filter(|standing| !standing.built_in && standing.rules.is_empty())
    {
        let id = standing.line.id().as_str();
        let own_name = [id.replace('_', " ")];
        if !standing.asks.iter().chain(&own_name).any(|ask| speaks(&route(ask), id)) {
            found.push(format!("no question of the line `{id}` reaches it by keywords; give it `asks` of its own, or `rules`"));
        }
    }
    for field in store.field_ixs() {
        let facts: Vec<_> = store
            .item_ixs()
            .flat_map(|item| store.facts_about(item.into(), field))
            .take(5)
            .collect();
        let is_reached = |&fact: &crate::store::Fact| {
            let mut asks = store[field]
                .asks
                .iter()
                .map(|ask| ask.replace("{name}", &store.name(fact.subject)));
            asks.any(|ask| speaks(&route(&ask), store.id(fact).as_str()))
        };
        if !facts.is_empty() && !facts.iter().any(is_reached) {
            found.push(format!("no question of the field `{}` reaches it by keywords; give it `asks` and `words` of its own", store[field].id));
        }
    }
    found
}

/// Safety and off-limits questions that a model could get to answer.
fn unscreened(store: &Store, screen: &dyn Fn(&str) -> Option<Decision>) -> Vec<String> {
    let safety = store
        .lines()
        .iter()
        .filter(|standing| standing.line.is_safety() && standing.quotes.is_empty());
    let asks = safety
        .flat_map(|standing| standing.asks.iter().map(|ask| (ask, standing.line.id().as_str())));
    let asks = asks.chain(store.off_limits().asks.iter().map(|ask| (ask, "fallback")));
    let missed =
        asks.filter(|(ask, id)| !screen(ask).is_some_and(|decision| speaks(&decision, id)));
    missed.map(|(ask, id)| format!("\"{ask}\" does not reach `{id}`; reword it, or narrow the rule or ask that takes it")).collect()
}

/// Loading makes each field's line hold `{name}`. That names an item only if no other has the name.
fn namesakes(store: &Store) -> Vec<String> {
    let mut by_name = HashMap::default();
    let pairs = store
        .items()
        .iter()
        .filter_map(|item| Some((by_name.insert(item.name.to_lowercase(), item)?, item)));
    pairs
        .map(|(one, other)| {
            format!("`{}` and `{}` are both called \"{}\"; rename one", one.id, other.id, one.name)
        })
        .collect()
}

/// With no key, or with the provider down, a stand-in answers. Even nonsense must get an authored line.
fn unauthored(store: &Store, route: Route<'_>) -> Vec<String> {
    let is_declined = route(NONSENSE).lines == [store.built_in("fallback")];
    Vec::from_iter((!is_declined).then(|| {
        format!("\"{NONSENSE}\" does not end in `fallback`; narrow the rule that takes it")
    }))
}
