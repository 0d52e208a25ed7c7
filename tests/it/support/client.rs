use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value as Json, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

/// Only a hung test waits this long. The first run also downloads the voice.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Client {
    pub socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    /// Every event so far.
    pub events: Vec<Json>,
    /// The audio since the last response was taken.
    pub pcm: Vec<u8>,
}

/// The events up to a response's ending.
#[derive(Debug)]
pub struct Response {
    pub events: Vec<Json>,
    pub pcm: Vec<u8>,
}

impl Client {
    pub async fn connect(request: impl IntoClientRequest + Unpin) -> Result<Self, Error> {
        let mut client =
            Self { socket: connect_async(request).await?.0, events: Vec::new(), pcm: Vec::new() };
        assert_eq!(client.event().await["type"], "ready");
        Ok(client)
    }

    pub async fn send(&mut self, message: Json) {
        self.socket.send(Message::text(message.to_string())).await.unwrap();
    }

    pub async fn say(&mut self, text: &str) {
        self.send(json!({ "type": "transcript", "text": text, "final": true })).await;
    }

    pub async fn draft(&mut self, text: &str, is_final: bool) {
        self.send(json!({ "type": "draft", "text": text, "final": is_final })).await;
    }

    pub async fn ask(&mut self, text: &str) -> Response {
        self.say(text).await;
        self.response().await
    }

    pub async fn frame(&mut self) -> Message {
        tokio::time::timeout(PATIENCE, self.socket.next())
            .await
            .expect("a frame in time")
            .expect("an open socket")
            .unwrap()
    }

    pub async fn event(&mut self) -> Json {
        loop {
            match self.frame().await {
                Message::Text(text) => {
                    let event: Json = serde_json::from_str(&text).unwrap();
                    self.events.push(event.clone());
                    return event;
                }
                Message::Binary(pcm) => self.pcm.extend_from_slice(&pcm),
                Message::Ping(_) => {}
                other => panic!("unexpected frame {other:?}"),
            }
        }
    }

    /// Skips to the next event of a type.
    pub async fn until(&mut self, kind: &str) -> Json {
        loop {
            let event = self.event().await;
            if event["type"] == kind {
                return event;
            }
        }
    }

    pub async fn response(&mut self) -> Response {
        let first = self.events.len();
        while !matches!(
            self.event().await["type"].as_str(),
            Some("response.done" | "response.cancelled")
        ) {}
        Response { events: self.events[first..].to_vec(), pcm: std::mem::take(&mut self.pcm) }
    }

    /// Whether a frame held this text, among those left to read from a daemon that has gone.
    pub async fn was_sent_before_closing(&mut self, text: &str) -> bool {
        while let Some(Ok(frame)) = self.socket.next().await {
            if frame.to_text().is_ok_and(|frame| frame.contains(text)) {
                return true;
            }
        }
        false
    }

    /// Whether any event so far held this text.
    pub fn was_sent(&self, text: &str) -> bool {
        self.events
            .iter()
            .any(|event| event.to_string().to_lowercase().contains(&text.to_lowercase()))
    }
}

impl Response {
    pub fn ending(&self) -> &Json {
        self.events.last().unwrap()
    }

    pub fn all(&self, kind: &str) -> Vec<&Json> {
        self.events.iter().filter(|event| event["type"] == kind).collect()
    }

    pub fn texts(&self) -> Vec<&str> {
        self.all("say").into_iter().map(|say| say["text"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_done(&self, via: &str, ids: &[&str]) {
        let ending = self.ending();
        assert_eq!(
            (&ending["type"], &ending["via"], &ending["ids"]),
            (&json!("response.done"), &json!(via), &json!(ids)),
            "{:#?}",
            self.events
        );
    }

    #[track_caller]
    pub fn assert_cancelled(&self, reason: &str) {
        let ending = self.ending();
        assert_eq!(
            (&ending["type"], &ending["reason"]),
            (&json!("response.cancelled"), &json!(reason)),
            "{:#?}",
            self.events
        );
    }
}
