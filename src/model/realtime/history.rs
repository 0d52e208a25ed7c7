//! Keeps the provider's conversation true to what the user heard.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value as Json, json};

use super::RATE;
use crate::model::{Heard, Message};

/// What the provider holds of the turn under way.
#[derive(Default)]
pub(super) struct History {
    has_question: bool,
    /// The model's messages, each with the bytes of audio received for it.
    messages: Vec<(String, usize)>,
    /// Calls that have no result yet: the item's ID, the call's ID, and whether its response completed.
    calls: Vec<(String, String, bool)>,
}

impl History {
    /// Notes an item that the model has started.
    pub fn add(&mut self, item: &Json) {
        let Some(id) = item["id"].as_str().map(str::to_owned) else { return };
        match item["call_id"].as_str() {
            Some(call) => self.calls.push((id, call.to_owned(), false)),
            None => self.messages.push((id, 0)),
        }
    }

    pub fn add_audio(&mut self, item: &Json, bytes: usize) {
        self.messages
            .iter_mut()
            .filter(|(id, _)| item == id)
            .for_each(|(_, received)| *received += bytes);
    }

    pub fn complete_calls(&mut self) {
        self.calls.iter_mut().for_each(|(.., completed)| *completed = true);
    }

    /// The events that bring the provider up to the turn's last message.
    pub fn tell(&mut self, messages: &[Message], speech: Option<&[u8]>) -> Vec<Json> {
        // A new socket has none of the turn, and cannot be given calls that it did not make.
        let is_new = !std::mem::replace(&mut self.has_question, true);
        let untold = if is_new { messages } else { &messages[messages.len().saturating_sub(1)..] };
        let mut events = Vec::new();
        for message in untold {
            match message {
                Message::User(text) => {
                    let speech = speech.filter(|_| events.is_empty() && is_new);
                    let audio = speech.map(|pcm| json!({ "type": "input_audio", "audio": BASE64_STANDARD.encode(pcm) }));
                    events.push(create_message(
                        "user",
                        [user_text(text)].into_iter().chain(audio).collect(),
                    ));
                }
                Message::Calls(calls) => events.extend(calls.iter().map(|(call, result)| {
                    let made_here =
                        self.calls.extract_if(.., |(_, id, _)| *id == call.id).count() > 0;
                    if made_here {
                        call_result(&call.id, result)
                    } else {
                        create_message("user", json!([user_text(result)]))
                    }
                })),
            }
        }
        events
    }

    /// The events that end the turn as it was heard.
    pub fn settle(&mut self, heard: &Heard) -> Vec<Json> {
        let Self { has_question, messages, calls } = std::mem::take(self);
        let mut events = Vec::new();
        // A turn that the daemon took by itself reaches the model only with the next one's evidence.
        if !has_question {
            return events;
        }
        for (item, call, completed) in calls {
            events.push(if completed { call_result(&call, "{}") } else { delete(&item) });
        }
        let mut played = heard.own_voice;
        for (item, bytes) in messages {
            let received = Duration::from_secs(bytes as u64 / 2) / RATE;
            match played {
                // The API refuses to truncate an item to nothing.
                Some(left) if left.as_millis() == 0 || bytes == 0 => events.push(delete(&item)),
                Some(left) if left < received => events.push(json!({
                    "type": "conversation.item.truncate", "item_id": item, "content_index": 0, "audio_end_ms": left.as_millis() as u64,
                })),
                _ => {}
            }
            played = played.map(|left| left.saturating_sub(received));
        }
        if !heard.lines.is_empty() {
            events.push(create_message(
                "assistant",
                json!([{ "type": "output_text", "text": heard.lines.join(" ") }]),
            ));
        }
        events
    }
}

fn user_text(text: &str) -> Json {
    json!({ "type": "input_text", "text": text })
}

fn create_message(role: &str, content: Json) -> Json {
    json!({ "type": "conversation.item.create", "item": { "type": "message", "role": role, "content": content } })
}

fn call_result(call: &str, output: &str) -> Json {
    json!({ "type": "conversation.item.create", "item": { "type": "function_call_output", "call_id": call, "output": output } })
}

fn delete(item: &str) -> Json {
    json!({ "type": "conversation.item.delete", "item_id": item })
}
