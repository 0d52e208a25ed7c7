//! Anthropic's Messages API.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use serde_json::{Value as Json, json};

use super::{Delta, Failure, Message, ModelConfig, Provider, Request, ToolCall, sse, text, tokens};
use crate::contract::Tool;

const VENDOR_URL: &str = "https://api.anthropic.com/v1";
const API_VERSION: &str = "2026-10-21";
const DEFAULT_MODEL: &str = "claude-haiku-5-5";

pub(super) struct Anthropic {
    client: reqwest::Client,
    url: reqwest::Url,
    key: Option<String>,
    config: ModelConfig,
    /// Some models refuse a forced call, and nothing but their error says which.
    refuses_forcing: Arc<AtomicBool>,
}

impl Anthropic {
    pub fn new(config: &ModelConfig) -> anyhow::Result<Self> {
        let mut url = config.endpoint(VENDOR_URL, "/messages")?;
        // The vendor's SDKs take a base without the version.
        if url.path() == "/messages" {
            url.set_path("/v1/messages");
        }
        Ok(Self {
            // A redirect would carry the key's header to another host.
            client: crate::http::client().redirect(reqwest::redirect::Policy::none()).build()?,
            key: config.key(VENDOR_URL, "ANTHROPIC_API_KEY"),
            config: config.clone(),
            refuses_forcing: Arc::default(),
            url,
        })
    }

    fn post(
        &self,
        request: &Request<'_>,
        forced: bool,
    ) -> BoxStream<'static, Result<Delta, Failure>> {
        let mut body = json!({
            "model": self.config.name.as_deref().unwrap_or(DEFAULT_MODEL),
            "max_tokens": request.max_tokens,
            "stream": true,
            // The cached prefix is the tools and then this, neither of which changes between turns.
            "system": [{ "type": "text", "text": request.system, "cache_control": { "type": "ephemeral" } }],
            "messages": request.messages.iter().flat_map(messages).collect::<Json>(),
        });
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(tool).collect();
            body["tool_choice"] = json!({ "type": if forced { "any" } else { "auto" }, "disable_parallel_tool_use": true });
        }
        let mut post = self.client.post(self.url.clone()).header("anthropic-version", API_VERSION);
        if let Some(key) = &self.key {
            post = post.header("x-api-key", key);
        }
        sse::stream(post.json(&self.config.with_extra(body)), Events::default())
    }
}

impl Provider for Anthropic {
    fn reply(&self, request: &Request<'_>) -> BoxStream<'static, Result<Delta, Failure>> {
        if !request.forced || self.refuses_forcing.load(Ordering::Relaxed) {
            return self.post(request, false);
        }
        // A stream sends nothing until it is polled.
        let mut unforced = Some(self.post(request, false));
        let refuses_forcing = self.refuses_forcing.clone();
        let or_unforced =
            move |delta| match unforced.take_if(|_| delta == Err(Failure::ForcingRefused)) {
                Some(unforced) => {
                    refuses_forcing.store(true, Ordering::Relaxed);
                    unforced
                }
                None => stream::iter([delta]).boxed(),
            };
        self.post(request, true).flat_map(or_unforced).boxed()
    }
}

fn tool(tool: &Tool) -> Json {
    json!({ "name": tool.name, "description": tool.description, "strict": true, "input_schema": tool.parameters })
}

fn messages(message: &Message) -> Vec<Json> {
    let calls = match message {
        Message::User(text) => return vec![json!({ "role": "user", "content": text })],
        Message::Calls(calls) => calls,
    };
    let made = calls.iter().map(|(call, _)| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.input() }));
    let results = calls.iter().map(|(call, result)| json!({ "type": "tool_result", "tool_use_id": call.id, "content": result }));
    vec![
        json!({ "role": "assistant", "content": made.collect::<Json>() }),
        json!({ "role": "user", "content": results.collect::<Json>() }),
    ]
}

#[derive(Default)]
struct Events {
    calls: BTreeMap<u64, ToolCall>,
    input_tokens: u32,
    stopped_for_tools: bool,
    done: bool,
}

impl sse::Decoder for Events {
    fn event(&mut self, data: &str) -> Result<Vec<Delta>, Failure> {
        let event: Json = serde_json::from_str(data).map_err(|_| Failure::Broken)?;
        let (index, block, delta) =
            (event["index"].as_u64().unwrap_or(0), &event["content_block"], &event["delta"]);
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => {
                let kinds =
                    ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
                self.input_tokens = kinds
                    .iter()
                    .map(|kind| tokens(&event["message"]["usage"][kind]))
                    .fold(0, u32::saturating_add);
            }
            "content_block_start" if block["type"] == "tool_use" => {
                self.calls.insert(
                    index,
                    ToolCall {
                        id: text(&block["id"]),
                        name: text(&block["name"]),
                        arguments: String::new(),
                    },
                );
            }
            "content_block_delta" if delta["type"] == "text_delta" => {
                return Ok(vec![Delta::Text(text(&delta["text"]))]);
            }
            "content_block_delta" => {
                self.calls
                    .entry(index)
                    .and_modify(|call| call.arguments += &text(&delta["partial_json"]));
            }
            "message_delta" => {
                match delta["stop_reason"].as_str() {
                    Some("tool_use") => self.stopped_for_tools = true,
                    Some("end_turn" | "stop_sequence") | None => {}
                    Some("refusal") => return Err(Failure::Refused),
                    Some("max_tokens" | "model_context_window_exceeded") => {
                        return Err(Failure::TooLong);
                    }
                    Some("schema_enforcement_failed") => return Err(Failure::Invalid),
                    Some(_) => return Err(Failure::Broken),
                }
                return Ok(vec![Delta::Usage {
                    input: self.input_tokens,
                    output: tokens(&event["usage"]["output_tokens"]),
                }]);
            }
            "message_stop" => self.done = true,
            "error" => return Err(Failure::Broken),
            _ => {}
        }
        Ok(Vec::new())
    }

    fn is_done(&self) -> bool {
        self.done
    }

    fn end(self) -> Result<Vec<Delta>, Failure> {
        let calls = self.calls.into_values().filter(|_| self.stopped_for_tools);
        if self.done { Ok(calls.map(Delta::Call).collect()) } else { Err(Failure::Broken) }
    }
}
