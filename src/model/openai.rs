//! Chat Completions, as OpenAI, llama.cpp, Ollama and vLLM each speak it.

use std::collections::BTreeMap;

use anyhow::ensure;
use futures_util::stream::BoxStream;
use serde_json::{Value as Json, json};

use super::{Delta, Failure, Message, ModelConfig, Provider, Request, ToolCall, sse};
use crate::contract::{Tool, Via};

const VENDOR_URL: &str = "https://api.openai.com/v1";

pub(super) struct OpenAi {
    client: reqwest::Client,
    url: reqwest::Url,
    key: Option<String>,
    config: ModelConfig,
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
        })
    }

    fn body(&self, request: &Request<'_>) -> Json {
        let system = json!({ "role": "system", "content": request.system });
        let messages: Vec<_> =
            std::iter::once(system).chain(request.messages.iter().flat_map(messages)).collect();
        // OpenAI's reasoning models refuse the older key, and Ollama knows no other.
        let limit = if self.url.as_str().starts_with(VENDOR_URL) {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        let mut body = json!({
            "model": self.config.name.as_deref().unwrap_or("default"),
            "messages": messages,
            "stream": true,
            "stream_options": { "include_usage": true },
            limit: request.max_tokens,
        });
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(tool).collect();
            body["tool_choice"] = "auto".into();
            body["parallel_tool_calls"] = false.into();
        }
        self.config.extra.iter().for_each(|(key, value)| body[key] = value.clone());
        body
    }
}

impl Provider for OpenAi {
    fn via(&self) -> Via {
        Via::Openai
    }

    fn reply(&self, request: &Request<'_>) -> BoxStream<'static, Result<Delta, Failure>> {
        let mut post = self.client.post(self.url.clone()).json(&self.body(request));
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
        }
        sse::stream(post, Chunks::default())
    }
}

fn tool(tool: &Tool) -> Json {
    let Tool { name, description, parameters } = tool;
    json!({ "type": "function", "function": { "name": name, "description": description, "parameters": parameters, "strict": true } })
}

fn messages(message: &Message) -> Vec<Json> {
    let calls = match message {
        Message::User(text) => return vec![json!({ "role": "user", "content": text })],
        Message::Calls(calls) => calls,
    };
    let made = calls.iter().map(|(call, _)| {
        // Servers parse the history's arguments, and fail the request if they are not JSON.
        let is_object = serde_json::from_str::<Json>(&call.arguments).is_ok_and(|json| json.is_object());
        let arguments = if is_object { &call.arguments } else { "{}" };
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
        if self.finished || self.done {
            Ok(self.calls.into_values().map(Delta::Call).collect())
        } else {
            Err(Failure::Broken)
        }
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
