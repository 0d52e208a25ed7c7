//! Conversations with a small garden centre, through the router's public methods.

mod conversations;
mod hearing;
mod models;
mod questions;
mod robustness;
mod screening;

use std::sync::{Arc, LazyLock};

use super::{Context, Decision, Router};
use crate::speech::{Embedder, Models};
use crate::store::Store;

const STORE: &str = include_str!("store.toml");

static SELECTOR: LazyLock<Router> =
    LazyLock::new(|| Router::new(store(STORE), Some(embedder())).unwrap());
static KEYWORDS: LazyLock<Router> = LazyLock::new(|| keywords(STORE));

pub fn embedder() -> Arc<Embedder> {
    static EMBEDDER: LazyLock<Arc<Embedder>> =
        LazyLock::new(|| Arc::new(Embedder::load(&Models::new(None)).unwrap()));
    Arc::clone(&EMBEDDER)
}

fn store(toml: &str) -> Arc<Store> {
    Arc::new(Store::from_toml(toml).unwrap())
}

fn keywords(toml: &str) -> Router {
    Router::new(store(toml), None).unwrap()
}

fn ids(decision: &Decision) -> String {
    decision.lines.iter().map(|line| line.id().as_str()).collect::<Vec<_>>().join(" ")
}

fn text(decision: &Decision) -> String {
    decision.lines.iter().map(|line| line.shown()).collect::<Vec<_>>().join(" ")
}

fn ask(router: &Router, words: &str) -> Decision {
    router.select(words, &Context::default())
}

/// Plays a script of `words => reply` rows, in which a blank row starts a new conversation.
/// A reply is its lines' IDs, or their text in quotes. Every miss is reported at once.
#[track_caller]
fn converse(router: &Router, script: &str) {
    let (mut context, mut misses) = (Context::default(), Vec::new());
    for row in script.lines().map(str::trim) {
        let Some((words, expected)) = row.split_once(" => ") else {
            assert!(row.is_empty(), "{row}");
            context = Context::default();
            continue;
        };
        let decision = router.select(words, &context);
        let got = if expected.starts_with('"') {
            format!("\"{}\"", text(&decision))
        } else {
            ids(&decision)
        };
        misses.extend((got != expected).then(|| format!("{row}, but got {got}")));
        context = decision.context;
    }
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}

/// The same, with each row in a conversation of its own.
#[track_caller]
fn each(router: &Router, script: &str) {
    converse(router, &script.replace('\n', "\n\n"));
}
