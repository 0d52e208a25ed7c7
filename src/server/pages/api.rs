//! What the pages read over HTTP. All of it comes from the snapshot in memory.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::audio::wav;
use crate::server::Server;
use crate::spoken::words;
use crate::store::{Line, Store};

const LINES_A_PAGE: usize = 50;
/// More than a search box needs. Each word is looked for in every line.
const MOST_SEARCH_WORDS: usize = 8;

type Refusal = (StatusCode, String);

fn reply(body: Json) -> Response {
    ([(CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

fn unavailable(cause: impl ToString) -> Refusal {
    (StatusCode::SERVICE_UNAVAILABLE, cause.to_string())
}

/// What the kiosk shows before anyone speaks.
pub(super) async fn kiosk(State(server): State<Arc<Server>>) -> Response {
    let (config, snapshot) = (server.engine.config(), server.engine.snapshot());
    reply(json!({
        "look": config.kiosk,
        "idle_s": config.dialog.idle_s,
        "greeting": snapshot.store.built_in("greeting").shown(),
        "chips": snapshot.starters(),
    }))
}

pub(super) async fn status(State(server): State<Arc<Server>>) -> Response {
    let mut status = json!(*server.engine.status());
    status["store"] = server.engine.snapshot().store.version().into();
    reply(status)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Search {
    find: String,
    skip: usize,
}

/// One page of the lines whose ID or text holds every word of `find`.
pub(super) async fn lines(
    State(server): State<Arc<Server>>,
    Query(search): Query<Search>,
) -> Result<Response, Refusal> {
    let store = server.engine.snapshot().store.clone();
    // A search that finds little hydrates every line of the store.
    let page = tokio::task::spawn_blocking(move || page_of(&store, &search)).await;
    page.map(reply).map_err(unavailable)
}

fn page_of(store: &Store, search: &Search) -> Json {
    let wanted = words(&search.find);
    let is_found = |line: &Line| {
        let text = words(&format!("{} {}", line.id(), line.shown())).join(" ");
        wanted.iter().take(MOST_SEARCH_WORDS).all(|word| text.contains(word))
    };
    let mut found = store.spoken_lines().filter(is_found).skip(search.skip);
    let describe =
        |line: Line| json!({ "id": line.id(), "text": line.shown(), "safety": line.is_safety() });
    let lines: Vec<_> = found.by_ref().take(LINES_A_PAGE).map(describe).collect();
    json!({ "lines": lines, "more": found.next().is_some() })
}

/// The clip of a line, by its ID in the store.
pub(super) async fn clip(
    State(server): State<Arc<Server>>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Refusal> {
    let line = server.engine.snapshot().store.line(&id);
    let line = line.ok_or((StatusCode::NOT_FOUND, "the store has no such line\n".into()))?;
    let clips = server.engine.clips();
    let clip = clips.get(line.spoken()).await.map_err(unavailable)?;
    Ok(([(CONTENT_TYPE, "audio/wav")], wav(&clip.pcm(), clips.rate())))
}
