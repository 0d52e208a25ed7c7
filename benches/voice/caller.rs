//! A microphone that never stops: one 20 ms frame every 20 ms, speech or silence.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, StreamExt};
use serde_json::Value as Json;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};
use verbatim::audio::to_pcm;

use crate::support::event;

pub const RATE: usize = 16_000;
const FRAME: usize = RATE / 50;

pub struct Caller {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    due: Instant,
    /// What has come, and when. Audio is an event of the type `audio`.
    pub events: Vec<(Instant, Json)>,
}

impl Caller {
    pub async fn connect(address: &str, query: &str) -> Result<Self> {
        let (socket, _) =
            connect_async_with_config(format!("ws://{address}/v1/talk{query}"), None, true).await?;
        Ok(Self { socket, due: Instant::now(), events: Vec::new() })
    }

    /// Returns when the last sample was sent. Padding goes first, so that it ends a frame.
    pub async fn say(&mut self, samples: &[f32]) -> Result<Instant> {
        let padding = vec![0.0; samples.len().next_multiple_of(FRAME) - samples.len()];
        for frame in [&padding, samples].concat().chunks(FRAME) {
            self.due += Duration::from_millis(20);
            while let Ok(message) =
                tokio::time::timeout_at(self.due.into(), self.socket.next()).await
            {
                let event = event(message.context("the daemon hung up")??)?;
                self.events.push((Instant::now(), event));
            }
            self.socket.send(Message::Binary(to_pcm(frame))).await?;
        }
        Ok(Instant::now())
    }

    pub async fn wait(&mut self, seconds: f32) -> Result<Instant> {
        self.say(&vec![0.0; (seconds * RATE as f32) as usize]).await
    }

    /// Stays silent until an event of this type has come since `since`, and returns when it did.
    pub async fn until(&mut self, kind: &str, since: Instant) -> Result<Instant> {
        loop {
            if let Some((at, _)) = self.first(kind, since) {
                return Ok(at);
            }
            self.tick(since).await.with_context(|| format!("waiting for {kind}"))?;
        }
    }

    /// Stays silent for one more frame, unless the wait `since` then has been too long.
    pub async fn tick(&mut self, since: Instant) -> Result<()> {
        ensure!(since.elapsed() < Duration::from_secs(30), "nothing came");
        self.wait(0.02).await.map(drop)
    }

    /// The first event of this type that has come since `since`, and when it did.
    pub fn first(&self, kind: &str, since: Instant) -> Option<(Instant, &Json)> {
        let later = &self.events[self.events.partition_point(|(at, _)| *at <= since)..];
        later.iter().find(|(_, event)| event["type"] == kind).map(|(at, event)| (*at, event))
    }

    /// Each transcript that is final, or each that is not.
    pub fn transcripts(&self, is_final: bool) -> impl DoubleEndedIterator<Item = (Instant, &str)> {
        let events = self.events.iter().filter(move |(_, event)| event["final"] == is_final);
        events.filter_map(|(at, event)| Some((*at, event["text"].as_str()?)))
    }
}
