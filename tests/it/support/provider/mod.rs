//! A server that follows a script, in each provider's dialect.

mod realtime;
mod streams;

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Response, Uri};
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use serde_json::{Value as Json, json};
use tokio::net::TcpListener;
use tokio::sync::{Notify, watch};

pub use realtime::Voice;

/// One scripted reply.
#[derive(Clone, Default)]
pub struct Reply {
    pub status: Option<(u16, &'static str)>,
    pub retry_after: Option<&'static str>,
    pub words: Vec<String>,
    pub call: Option<(String, String)>,
    pub end: End,
    /// TypeSafe's probabilities, by option, and its choice. Every other option that was asked gets 0.
    pub typed: Option<(Json, &'static str)>,
    pub voice: Option<Voice>,
    /// How long the Realtime API takes to confirm a cancel.
    pub cancel_delay: Duration,
    /// When a Realtime session that starts with this reply expires, in seconds since 1970.
    pub expires_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum End {
    #[default]
    Whole,
    Length,
    Refusal,
    /// An error event in mid-stream.
    Error,
    /// The connection closes with no last event.
    CutOff,
    /// The connection stays open, and nothing more comes.
    Hang,
    /// Something that is not in the protocol.
    Garbage,
    /// The response completes just as the daemon's cancel arrives.
    RacesCancel,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status: Some((status, "scripted")), ..Self::default() }
    }

    pub fn words(pieces: &[&str]) -> Self {
        Self { words: pieces.iter().map(|&piece| piece.into()).collect(), ..Self::default() }
    }

    pub fn call(name: &str, arguments: impl ToString) -> Self {
        Self::default().and_call(name, arguments)
    }

    pub fn and_call(self, name: &str, arguments: impl ToString) -> Self {
        Self { call: Some((name.into(), arguments.to_string())), ..self }
    }

    pub fn typed(probabilities: Json, choice: &'static str) -> Self {
        Self { typed: Some((probabilities, choice)), ..Self::default() }
    }

    pub fn ending(self, end: End) -> Self {
        Self { end, ..self }
    }

    fn fragments(&self) -> Vec<String> {
        let arguments: Vec<_> =
            self.call.iter().flat_map(|(_, arguments)| arguments.chars()).collect();
        arguments.chunks(7).map(String::from_iter).collect()
    }
}

struct Script {
    replies: Vec<Reply>,
    served: Mutex<usize>,
    /// Each request's body, or each of a Realtime client's events.
    requests: watch::Sender<Vec<Json>>,
    headers: Mutex<HeaderMap>,
    hung_up: Notify,
}

impl Script {
    fn peek(&self) -> &Reply {
        &self.replies[(*self.served.lock().unwrap()).min(self.replies.len() - 1)]
    }

    fn take(&self) -> Reply {
        let reply = self.peek().clone();
        *self.served.lock().unwrap() += 1;
        reply
    }
}

pub struct Provider {
    address: std::net::SocketAddr,
    script: Arc<Script>,
}

impl Provider {
    /// Gives the replies in order, and then the last one for ever.
    pub async fn start(replies: impl Into<Vec<Reply>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (served, requests, headers, hung_up) = Default::default();
        let script =
            Arc::new(Script { replies: replies.into(), served, requests, headers, hung_up });
        let routes = Router::new()
            .route("/v1/realtime", get(realtime::upgrade))
            .fallback(post(reply))
            .with_state(script.clone());
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { address, script }
    }

    /// The `[model]` table that points here. More keys may follow it.
    pub fn config(&self, kind: &str) -> String {
        format!("[model]\nkind = '{kind}'\nurl = 'http://{}/v1'\nname = 'scripted'\n", self.address)
    }

    pub fn requests(&self) -> Vec<Json> {
        self.script.requests.borrow().clone()
    }

    /// Waits for a Realtime client's first event of a type.
    pub async fn event(&self, kind: &str) -> Json {
        let find = |events: &Vec<Json>| events.iter().find(|event| event["type"] == kind).cloned();
        let mut events = self.script.requests.subscribe();
        let found = tokio::time::timeout(
            Duration::from_secs(60),
            events.wait_for(|events| find(events).is_some()),
        )
        .await;
        find(&found.unwrap_or_else(|_| panic!("no {kind} in {:#?}", self.requests())).unwrap())
            .unwrap()
    }

    /// How many replies have been given.
    pub fn served(&self) -> usize {
        *self.script.served.lock().unwrap()
    }

    pub fn headers(&self) -> HeaderMap {
        self.script.headers.lock().unwrap().clone()
    }

    /// Waits for the daemon to drop a reply that hangs.
    pub async fn hung_up(&self) {
        self.script.hung_up.notified().await;
    }
}

struct NotifyOnDrop(Arc<Script>);

impl Drop for NotifyOnDrop {
    fn drop(&mut self) {
        self.0.hung_up.notify_one();
    }
}

fn refusal(reply: &Reply) -> Option<Response<Body>> {
    let (status, message) = reply.status?;
    let error = json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } });
    let response =
        reply.retry_after.iter().fold(Response::builder().status(status), |response, seconds| {
            response.header("retry-after", *seconds)
        });
    Some(
        response.header("content-type", "application/json").body(error.to_string().into()).unwrap(),
    )
}

async fn reply(
    State(script): State<Arc<Script>>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response<Body> {
    let request: Json = serde_json::from_str(&body).unwrap();
    let reply = script.take();
    script.requests.send_modify(|requests| requests.push(request.clone()));
    *script.headers.lock().unwrap() = headers;
    if let Some(refusal) = refusal(&reply) {
        return refusal;
    }
    let (kind, pieces) = match uri.path() {
        "/v1/chat/completions" => ("text/event-stream", streams::chat_completions(&reply)),
        "/v1/messages" => ("text/event-stream", streams::messages(&reply)),
        "/v1/systemone" => ("application/json", streams::typesafe(&reply, &request)),
        other => panic!("no provider serves {other}"),
    };
    let watcher = (reply.end == End::Hang).then(|| NotifyOnDrop(script));
    let tail = stream::pending().take(watcher.is_some().into()).inspect(move |_| _ = &watcher);
    let body = Body::from_stream(stream::iter(pieces).chain(tail).map(Ok::<_, Infallible>));
    Response::builder().header("content-type", kind).body(body).unwrap()
}
