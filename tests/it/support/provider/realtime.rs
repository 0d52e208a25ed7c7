//! The Realtime API: speech at any speed, with its transcript before it, after it or unlike it.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::Response;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::{End, Reply, Script, refusal};

/// 100 ms at 24 kHz.
const CHUNK_BYTES: usize = 4800;

#[derive(Clone)]
pub struct Voice {
    /// Samples at 24 kHz.
    pub pcm: Vec<u8>,
    /// How many times faster than playback they are sent.
    pub speed: u32,
    pub transcript_is_late: bool,
}

pub(super) async fn upgrade(
    State(script): State<Arc<Script>>,
    upgrade: WebSocketUpgrade,
) -> Response<Body> {
    if let Some(refusal) = refusal(script.peek()) {
        script.take();
        return refusal;
    }
    upgrade.on_upgrade(async |socket| {
        Session { socket, script, events: 0 }.run().await;
    })
}

struct Session {
    socket: WebSocket,
    script: Arc<Script>,
    events: u32,
}

impl Session {
    async fn run(mut self) -> Option<()> {
        let session = json!({ "type": "realtime", "expires_at": self.script.peek().expires_at });
        self.send(json!({ "type": "session.created", "session": session })).await?;
        loop {
            let event = self.receive().await?;
            let id = &event["item_id"];
            match event["type"].as_str().unwrap() {
                "session.update" => {
                    self.send(json!({ "type": "session.updated", "session": event["session"] }))
                        .await?
                }
                "conversation.item.create" => {
                    self.send(json!({ "type": "conversation.item.added", "item": event["item"] }))
                        .await?
                }
                "conversation.item.delete" => {
                    self.send(json!({ "type": "conversation.item.deleted", "item_id": id })).await?
                }
                "conversation.item.truncate" => {
                    let end = &event["audio_end_ms"];
                    self.send(json!({ "type": "conversation.item.truncated", "item_id": id, "content_index": 0, "audio_end_ms": end })).await?;
                }
                "response.create" => self.respond(self.script.take()).await?,
                "response.cancel" => {
                    self.error("invalid_request_error", "response_cancel_not_active").await?
                }
                other => panic!("the daemon sent {other}"),
            }
        }
    }

    async fn respond(&mut self, reply: Reply) -> Option<()> {
        let number = *self.script.served.lock().unwrap();
        let (id, item) = (format!("resp_{number}"), format!("item_{number}"));
        let response = |status: &str, reason: Option<&str>, output: &[Json]| {
            let details = reason.map(|reason| json!({ "type": status, "reason": reason }));
            let usage = json!({ "input_tokens": 300, "output_tokens": 12, "total_tokens": 312 });
            json!({ "id": id, "object": "realtime.response", "status": status, "status_details": details, "output": output, "usage": usage })
        };
        self.send(
            json!({ "type": "response.created", "response": response("in_progress", None, &[]) }),
        )
        .await?;
        let (steps, output) = steps(&reply, &id, &item);
        let waits = matches!(reply.end, End::Hang | End::RacesCancel)
            .then_some((Duration::from_secs(600), Json::Null));
        let (mut due, mut is_cancelled) = (Instant::now(), false);
        for (wait, step) in steps.into_iter().chain(waits) {
            due += wait;
            // A cancelled response still finishes its events, only without waiting.
            if !is_cancelled && let Ok(event) = timeout_at(due, self.receive()).await {
                assert_eq!(
                    event?["type"], "response.cancel",
                    "only a cancel may come during a response"
                );
                self.script.hung_up.notify_one();
                is_cancelled = true;
            }
            if !step.is_null() {
                self.send(step).await?;
            }
        }
        if is_cancelled {
            sleep(reply.cancel_delay).await;
        }
        let done = match reply.end {
            End::RacesCancel => response("completed", None, &output),
            _ if is_cancelled => response("cancelled", Some("client_cancelled"), &output),
            End::Whole | End::Hang => response("completed", None, &output),
            End::Length => response("incomplete", Some("max_output_tokens"), &output),
            End::Refusal => response("incomplete", Some("content_filter"), &output),
            End::Error => response("failed", None, &output),
            End::Garbage => return self.socket.send(Message::text("<html>")).await.ok(),
            End::CutOff => return None,
        };
        self.script
            .requests
            .send_modify(|events| events.push(json!({ "type": "(response.done)" })));
        self.send(json!({ "type": "response.done", "response": done })).await?;
        if reply.end == End::RacesCancel {
            self.error("invalid_request_error", "response_cancel_not_active").await?;
        }
        Some(())
    }

    async fn error(&mut self, kind: &str, code: &str) -> Option<()> {
        self.send(json!({ "type": "error", "error": { "type": kind, "code": code, "message": "scripted" } })).await
    }

    async fn receive(&mut self) -> Option<Json> {
        let event: Json =
            serde_json::from_str(self.socket.recv().await?.ok()?.to_text().ok()?).ok()?;
        log("client", &event);
        self.script.requests.send_modify(|events| events.push(event.clone()));
        Some(event)
    }

    async fn send(&mut self, mut event: Json) -> Option<()> {
        self.events += 1;
        event["event_id"] = format!("event_{}", self.events).into();
        log("server", &event);
        self.socket.send(Message::text(event.to_string())).await.ok()
    }
}

/// With `REALTIME_EVENTS` set to a file, every event is added to it, to be checked against OpenAI's own types.
fn log(side: &str, event: &Json) {
    if let Some(path) = std::env::var_os("REALTIME_EVENTS") {
        let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
        file.write_all(format!("{}\n", json!({ side: event })).as_bytes()).unwrap();
    }
}

/// A response's events, each with the wait before it, and its output items.
fn steps(reply: &Reply, response: &str, item: &str) -> (Vec<(Duration, Json)>, Vec<Json>) {
    let event = |kind: &str, item: &str, mut fields: Json| {
        let place = [
            ("type", json!(kind)),
            ("response_id", json!(response)),
            ("item_id", json!(item)),
            ("output_index", json!(0)),
            ("content_index", json!(0)),
        ];
        place.into_iter().for_each(|(key, value)| fields[key] = value);
        (Duration::ZERO, fields)
    };
    let about = |kind: &str, item: &Json| {
        (
            Duration::ZERO,
            json!({ "type": kind, "response_id": response, "output_index": 0, "item": item }),
        )
    };
    let (mut steps, mut output) = (Vec::new(), Vec::new());
    if !reply.words.is_empty() {
        let transcript = reply.words.concat();
        let message = json!({ "id": item, "type": "message", "role": "assistant", "content": [{ "type": "output_audio", "transcript": transcript }] });
        let words = reply.words.iter().map(|piece| {
            event("response.output_audio_transcript.delta", item, json!({ "delta": piece }))
        });
        let audio = reply.voice.iter().flat_map(|voice| {
            let delta = |pcm| {
                event(
                    "response.output_audio.delta",
                    item,
                    json!({ "delta": BASE64_STANDARD.encode(pcm) }),
                )
                .1
            };
            voice
                .pcm
                .chunks(CHUNK_BYTES)
                .map(move |pcm| (Duration::from_millis(100) / voice.speed, delta(pcm)))
        });
        steps.push(about("response.output_item.added", &message));
        match reply.voice.as_ref().is_some_and(|voice| voice.transcript_is_late) {
            true => steps.extend(audio.chain(words)),
            false => steps.extend(words.chain(audio)),
        }
        steps.push(event("response.output_audio.done", item, json!({})));
        steps.push(event(
            "response.output_audio_transcript.done",
            item,
            json!({ "transcript": transcript }),
        ));
        steps.push(about("response.output_item.done", &message));
        output.push(message);
    }
    if let Some((name, arguments)) = &reply.call {
        let (item, call) = (format!("{item}_call"), format!("call_{item}"));
        let made = json!({ "id": item, "type": "function_call", "call_id": call, "name": name, "arguments": arguments });
        steps.push(about("response.output_item.added", &made));
        let delta = |delta: &String| {
            event(
                "response.function_call_arguments.delta",
                &item,
                json!({ "call_id": call, "delta": delta }),
            )
        };
        steps.extend(reply.fragments().iter().map(delta));
        steps.push(event(
            "response.function_call_arguments.done",
            &item,
            json!({ "call_id": call, "name": name, "arguments": arguments }),
        ));
        steps.push(about("response.output_item.done", &made));
        output.push(made);
    }
    (steps, output)
}
