//! Chat Completions, as OpenAI, llama.cpp, Ollama and vLLM each speak it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::ensure;
use futures_util::stream::BoxStream;
use serde_json::{Value as Json, json};

use super::{Delta, Failure, Message, ModelConfig, Provider, Request, ToolCall, sse};
use crate::contract::Tool;

const VENDOR_URL: &str = "https://api.openai.com/v1";

pub(super) struct OpenAi {
    client: reqwest::Client,
    url: reqwest::Url,
    key: Option<String>,
    config: ModelConfig,
    /// Whether the server has answered a forced request with words, as Ollama does.
    ignores_forcing: Arc<AtomicBool>,
}

impl OpenAi {
    pub fn new(config: &ModelConfig) -> anyhow::Result<Self> {
        ensure!(
            config.url.is_some() || config.name.is_some(),
            "OpenAI needs a model; set model.name, or model.url for your own server"
        );
        Ok(Self {
            client: crate::http::client().build()?,
            url: config.endpoint(VENDOR_URL, "/chat/completions")?,
            key: config.key(VENDOR_URL, "OPENAI_API_KEY"),
            config: config.clone(),
            ignores_forcing: Arc::default(),
        })
    }

    fn body(&self, request: &Request<'_>, by_schema: bool) -> Json {
        let system = json!({ "role": "system", "content": request.system });
        let messages: Vec<_> =
            std::iter::once(system).chain(request.messages.iter().flat_map(messages)).collect();
        // OpenAI's reasoning models refuse the older key, and Ollama knows no other.
        let limit =
            if self.config.is_at(VENDOR_URL) { "max_completion_tokens" } else { "max_tokens" };
        let mut body = json!({
            "model": self.config.name.as_deref().unwrap_or("default"),
            "messages": messages,
            "stream": true,
            "stream_options": { "include_usage": true },
            limit: request.max_tokens,
        });
        if by_schema {
            let schema = call_schema(request.tools);
            body["messages"][0]["content"] =
                format!("{}\n\nWrite the call as JSON of this schema: {schema}", request.system)
                    .into();
            body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": "call", "strict": true, "schema": schema } });
        } else if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(tool).collect();
            // llama.cpp silently takes a named choice for `auto`, so only the permitted tools are offered.
            body["tool_choice"] = if request.forced { "required" } else { "auto" }.into();
            body["parallel_tool_calls"] = false.into();
        }
        self.config.with_extra(body)
    }
}

impl Provider for OpenAi {
    fn reply(&self, request: &Request<'_>) -> BoxStream<'static, Result<Delta, Failure>> {
        let by_schema = request.forced && self.ignores_forcing.load(Ordering::Relaxed);
        let mut post = self.client.post(self.url.clone()).json(&self.body(request, by_schema));
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
        }
        let forced = request.forced.then(|| self.ignores_forcing.clone());
        sse::stream(
            post,
            Chunks { forced, written_call: by_schema.then(String::new), ..Chunks::default() },
        )
    }
}

fn tool(tool: &Tool) -> Json {
    let Tool { name, description, parameters } = tool;
    json!({ "type": "function", "function": { "name": name, "description": description, "parameters": parameters, "strict": true } })
}

/// The schema of a call to any one of the tools, for a server that constrains text and not calls.
fn call_schema(tools: &[Tool]) -> Json {
    let call = |tool: &Tool| {
        let properties = json!({ "name": { "type": "string", "enum": [tool.name] }, "arguments": tool.parameters });
        json!({ "description": tool.description, "type": "object", "properties": properties, "required": ["name", "arguments"], "additionalProperties": false })
    };
    let call = json!({ "anyOf": tools.iter().map(call).collect::<Json>() });
    json!({ "type": "object", "properties": { "call": call }, "required": ["call"], "additionalProperties": false })
}

fn messages(message: &Message) -> Vec<Json> {
    let calls = match message {
        Message::User(text) => return vec![json!({ "role": "user", "content": text })],
        Message::Calls(calls) => calls,
    };
    let made = calls.iter().map(|(call, _)| {
        let arguments = call.input().to_string();
        json!({ "id": call.id, "type": "function", "function": { "name": call.name, "arguments": arguments } })
    });
    let results = calls.iter().map(
        |(call, result)| json!({ "role": "tool", "tool_call_id": call.id, "content": result }),
    );
    std::iter::once(
        json!({ "role": "assistant", "content": null, "tool_calls": made.collect::<Json>() }),
    )
    .chain(results)
    .collect()
}

#[derive(Default)]
struct Chunks {
    calls: BTreeMap<u64, ToolCall>,
    /// Where a call was forced: the flag to raise if none comes.
    forced: Option<Arc<AtomicBool>>,
    /// Where the call was asked for by schema: its text so far.
    written_call: Option<String>,
    thoughts: Thoughts,
    finished: bool,
    done: bool,
}

impl sse::Decoder for Chunks {
    fn event(&mut self, data: &str) -> Result<Vec<Delta>, Failure> {
        self.done = data.trim() == "[DONE]";
        if self.done {
            return Ok(Vec::new());
        }
        let chunk: Json = serde_json::from_str(data).map_err(|_| Failure::Broken)?;
        let choice = &chunk["choices"][0];
        let delta = &choice["delta"];
        if !chunk["error"].is_null() {
            return Err(Failure::Broken);
        } else if delta["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) {
            return Err(Failure::Refused);
        }
        match choice["finish_reason"].as_str() {
            Some("length") => return Err(Failure::TooLong),
            Some("content_filter") => return Err(Failure::Refused),
            reason => self.finished |= reason.is_some(),
        }
        for part in delta["tool_calls"].as_array().into_iter().flatten() {
            self.add_to_call(part);
        }
        let text = delta["content"]
            .as_str()
            .map(|text| self.thoughts.strip(text))
            .filter(|text| !text.is_empty());
        self.written_call.iter_mut().for_each(|written| written.extend(text.clone()));
        let count = |key: &str| chunk["usage"][key].as_u64().map(|count| count as u32);
        let usage = count("prompt_tokens")
            .zip(count("completion_tokens"))
            .map(|(input, output)| Delta::Usage { input, output });
        Ok(text.map(Delta::Text).into_iter().chain(usage).collect())
    }

    fn is_done(&self) -> bool {
        self.done
    }

    fn end(self) -> Result<Vec<Delta>, Failure> {
        if !self.finished && !self.done {
            return Err(Failure::Broken);
        }
        if let Some(ignores_forcing) = self.forced.filter(|_| self.calls.is_empty()) {
            ignores_forcing.store(true, Ordering::Relaxed);
        }
        let written = self.written_call.and_then(|text| {
            let call = &serde_json::from_str::<Json>(&text).ok()?["call"];
            Some(ToolCall {
                id: "call_0".into(),
                name: call["name"].as_str()?.into(),
                arguments: call["arguments"].to_string(),
            })
        });
        Ok(self.calls.into_values().chain(written).map(Delta::Call).collect())
    }
}

impl Chunks {
    fn add_to_call(&mut self, part: &Json) {
        let index = part["index"].as_u64().unwrap_or(0);
        let call = self
            .calls
            .entry(index)
            .or_insert_with(|| ToolCall { id: format!("call_{index}"), ..ToolCall::default() });
        for (known, given) in
            [(&mut call.id, &part["id"]), (&mut call.name, &part["function"]["name"])]
        {
            if let Some(given) = given.as_str().filter(|given| !given.is_empty()) {
                given.clone_into(known);
            }
        }
        match &part["function"]["arguments"] {
            Json::Null => {}
            Json::String(fragment) => call.arguments.push_str(fragment),
            // Some releases of llama.cpp send the object itself.
            whole => call.arguments = whole.to_string(),
        }
    }
}

/// Drops the `<think>` block that opens a reply when the server has no parser for it.
#[derive(Default)]
struct Thoughts {
    held: String,
    past: bool,
}

impl Thoughts {
    fn strip(&mut self, piece: &str) -> String {
        const OPEN: &str = "<think>";
        if self.past {
            return piece.to_owned();
        }
        self.held.push_str(piece);
        let start = self.held.trim_start();
        let words = match start.strip_prefix(OPEN) {
            Some(thinking) => thinking.split_once("</think>").map(|(_, after)| after),
            None => Some(start).filter(|start| !OPEN.starts_with(start)),
        };
        self.past = words.is_some();
        words.unwrap_or_default().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_are_dropped_however_they_are_cut() {
        for (reply, words) in [
            (" <think>Let me check.</think>Hello!", "Hello!"),
            ("<b>Hi", "<b>Hi"),
            ("Hi <think>", "Hi <think>"),
        ] {
            for cut in 0..reply.len() {
                let mut thoughts = Thoughts::default();
                assert_eq!(thoughts.strip(&reply[..cut]) + &thoughts.strip(&reply[cut..]), words);
            }
        }
    }
}
