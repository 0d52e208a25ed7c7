//! `verbatim contract`: the terms that a model works under, printed from the live definitions.

use std::io::Write;

use serde_json::{Value as Json, json};

use crate::config::Config;
use crate::contract::{PROMPT_VERSION, SUM_TOLERANCE};
use crate::dialog::Snapshot;
use crate::store::Store;
use crate::{protocol, record, route};

pub fn run(config: &Config) -> anyhow::Result<()> {
    let store = Store::load(&config.store)?;
    let contract = Snapshot::contract(&store, config.model.level);
    let model = &config.model;
    let terms = json!({
        "intents": intents(&store),
        "tools": contract.tools,
        "cascade": {
            "steps": [
                "safety lines and off-limits topics, which no model overrides",
                "taps, and rules that explain the whole utterance",
                format!("the model, {}, at level {}", model.label(), model.level as u8),
                "validation: closed schema, unknown IDs dropped, at most one repair",
                "on failure, the embedded selector, and then keyword rules",
            ],
            "thresholds": { "min_confidence": model.min_confidence, "sum_tolerance": SUM_TOLERANCE, "selector": route::thresholds() },
            "off_limits": store.off_limits().asks,
            "tie_breaks": store.tie_breaks(),
        },
        "store": {
            "items": store.items().len(),
            "facts": store.facts().count(),
            "fields": store.fields().iter().map(|field| (&field.id, json!(field.kind))).collect::<Json>(),
            "files": store.files().map(|path| path.display().to_string()).collect::<Json>(),
            "changed_by": "whoever may write these files, and no model, client or route",
        },
        "prompt": {
            "purpose": "choose which of the store's lines answer the user",
            "authority": if contract.is_forced() { "select IDs through one forced call" } else { "select IDs, and say what the guard shows to state no fact" },
            "budgets": { "steps": model.max_steps, "tokens": model.max_tokens, "ms": model.timeout_ms },
            "versions": { "prompt": PROMPT_VERSION, "store": store.version(), "protocol": protocol::VERSION, "records": record::SCHEMA_VERSION },
            "text": contract.prompt,
        },
    });
    Ok(writeln!(std::io::stdout(), "{terms:#}")?)
}

/// Each intent, and what leads to it.
fn intents(store: &Store) -> Json {
    let describe = |intent: &str| match intent
        .split_once('.')
        .and_then(|(_, field)| store.field(field))
    {
        Some(field) => {
            json!({ "asks": store[field].asks, "words": store[field].words, "safety": store[field].safety })
        }
        None => match store.entry(intent) {
            Some(crate::store::Entry::Line(line)) => {
                let standing = &store[line];
                let asks: Vec<_> = standing.asks.iter().chain(&standing.built_in_asks).collect();
                let rules: Vec<_> = standing.rules.iter().map(|rule| rule.as_str()).collect();
                json!({ "say": standing.line.shown(), "asks": asks, "rules": rules, "safety": standing.line.is_safety() })
            }
            _ => Json::Null,
        },
    };
    crate::contract::intents(store).map(|intent| (intent.clone(), describe(&intent))).collect()
}
