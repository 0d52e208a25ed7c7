//! A Chat Completions server that follows a script.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Response};
use axum::routing::post;
use futures_util::{StreamExt, stream};
use serde_json::{Value as Json, json};
use tokio::net::TcpListener;
use tokio::sync::Notify;

/// One scripted reply.
#[derive(Clone, Default)]
pub struct Reply {
    status: Option<u16>,
    headers: Vec<(&'static str, &'static str)>,
    events: Vec<String>,
    hangs: bool,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        let error = json!({ "error": { "message": "scripted", "type": "server_error" } });
        Self { status: Some(status), events: vec![error.to_string()], ..Self::default() }
    }

    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    /// Words, not yet finished.
    pub fn words(pieces: &[&str]) -> Self {
        pieces
            .iter()
            .fold(Self::default(), |reply, piece| reply.delta(json!({ "content": piece }), None))
    }

    /// A whole reply of one call.
    pub fn call(name: &str, arguments: impl ToString) -> Self {
        Self::default().and_call(name, arguments)
    }

    /// Ends with a call, whose arguments come in fragments.
    pub fn and_call(self, name: &str, arguments: impl ToString) -> Self {
        let part = |part: Json| json!({ "tool_calls": [part] });
        let opening = json!({ "index": 0, "id": "call_a1", "type": "function", "function": { "name": name, "arguments": "" } });
        let fragments = arguments
            .to_string()
            .chars()
            .collect::<Vec<_>>()
            .chunks(7)
            .map(String::from_iter)
            .collect::<Vec<_>>();
        let add = |reply: Self, fragment| {
            reply.delta(part(json!({ "index": 0, "function": { "arguments": fragment } })), None)
        };
        fragments.into_iter().fold(self.delta(part(opening), None), add).finish("tool_calls")
    }

    pub fn finish(self, reason: &str) -> Self {
        let usage = json!({ "choices": [], "usage": { "prompt_tokens": 300, "completion_tokens": 12, "total_tokens": 312 } });
        self.delta(json!({}), Some(reason)).data(usage).data("[DONE]")
    }

    /// Keeps the connection open, and sends nothing more.
    pub fn hang(self) -> Self {
        Self { hangs: true, ..self }
    }

    pub fn delta(self, delta: Json, finish_reason: Option<&str>) -> Self {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish_reason });
        self.data(
            json!({ "id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": [choice] }),
        )
    }

    pub fn data(mut self, data: impl ToString) -> Self {
        self.events.push(format!("data: {}\n\n", data.to_string()));
        self
    }
}

pub struct Provider {
    pub url: String,
    requests: Arc<Mutex<Vec<(HeaderMap, Json)>>>,
    /// Notified when the daemon drops a reply that hangs.
    pub hung_up: Arc<Notify>,
}

struct NotifyOnDrop(Arc<Notify>);

impl Drop for NotifyOnDrop {
    fn drop(&mut self) {
        self.0.notify_one();
    }
}

impl Provider {
    /// Gives the replies in order, and then the last one for ever.
    pub async fn start(script: impl Into<Vec<Reply>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let provider = Self { url, requests: Arc::default(), hung_up: Arc::default() };
        let (script, requests, hung_up) =
            (script.into(), provider.requests.clone(), provider.hung_up.clone());
        let reply = async move |headers: HeaderMap, body: String| {
            let mut requests = requests.lock().unwrap();
            let reply = script[requests.len().min(script.len() - 1)].clone();
            requests.push((headers, serde_json::from_str(&body).unwrap()));
            let watcher = reply.hangs.then(|| NotifyOnDrop(hung_up));
            let tail = stream::pending().take(reply.hangs.into()).inspect(move |_| _ = &watcher);
            let body =
                Body::from_stream(stream::iter(reply.events).chain(tail).map(Ok::<_, Infallible>));
            let kind =
                if reply.status.is_some() { "application/json" } else { "text/event-stream" };
            let response = Response::builder()
                .status(reply.status.unwrap_or(200))
                .header("content-type", kind);
            reply
                .headers
                .into_iter()
                .fold(response, |response, (name, value)| response.header(name, value))
                .body(body)
                .unwrap()
        };
        tokio::spawn(
            axum::serve(listener, Router::new().route("/v1/chat/completions", post(reply)))
                .into_future(),
        );
        provider
    }

    /// The `[model]` table that points here.
    pub fn config(&self) -> String {
        format!("[model]\nkind = 'openai'\nurl = '{}'\nname = 'scripted'\n", self.url)
    }

    pub fn requests(&self) -> Vec<Json> {
        self.requests.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }

    pub fn headers(&self) -> HeaderMap {
        self.requests.lock().unwrap()[0].0.clone()
    }
}
