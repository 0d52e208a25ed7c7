//! A reply as each HTTP provider would send it.

use serde_json::{Value as Json, json};

use super::{End, Reply};

pub fn chat_completions(reply: &Reply) -> Vec<String> {
    let chunk = |delta: Json, finish_reason: Option<&str>| {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish_reason });
        json!({ "id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": [choice] })
            .to_string()
    };
    let part = |part: Json| chunk(json!({ "tool_calls": [part] }), None);
    let mut events: Vec<_> =
        reply.words.iter().map(|piece| chunk(json!({ "content": piece }), None)).collect();
    if let Some((name, _)) = &reply.call {
        events.push(part(json!({ "index": 0, "id": "call_a1", "type": "function", "function": { "name": name, "arguments": "" } })));
        events.extend(
            reply
                .fragments()
                .iter()
                .map(|fragment| part(json!({ "index": 0, "function": { "arguments": fragment } }))),
        );
    }
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 300, "completion_tokens": 12, "total_tokens": 312 } });
    let finish = |reason| vec![chunk(json!({}), Some(reason)), usage.to_string(), "[DONE]".into()];
    events.extend(match reply.end {
        End::Whole | End::RacesCancel => {
            finish(if reply.call.is_some() { "tool_calls" } else { "stop" })
        }
        End::Length => finish("length"),
        End::Refusal => {
            [vec![chunk(json!({ "refusal": "I can't help with that." }), None)], finish("stop")]
                .concat()
        }
        End::Error => vec![
            json!({ "error": { "message": "overloaded", "type": "server_error" } }).to_string(),
        ],
        End::Garbage => vec!["<html>".into()],
        End::CutOff | End::Hang => Vec::new(),
    });
    events.iter().map(|data| format!("data: {data}\n\n")).collect()
}

pub fn messages(reply: &Reply) -> Vec<String> {
    let usage = json!({ "input_tokens": 100, "cache_read_input_tokens": 200, "output_tokens": 1 });
    let message = json!({ "id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage });
    let mut events =
        vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
    let mut index = 0;
    let mut block = |start: Json, deltas: Vec<Json>| {
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": start }));
        events.extend(
            deltas.iter().map(
                |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            ),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
        index += 1;
    };
    if !reply.words.is_empty() {
        block(
            json!({ "type": "text", "text": "" }),
            reply.words.iter().map(|text| json!({ "type": "text_delta", "text": text })).collect(),
        );
    }
    if let Some((name, _)) = &reply.call {
        let deltas = reply
            .fragments()
            .iter()
            .map(|json| json!({ "type": "input_json_delta", "partial_json": json }))
            .collect();
        block(json!({ "type": "tool_use", "id": "toolu_1", "name": name, "input": {} }), deltas);
    }
    let stop = |reason| {
        let delta = json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 12 } });
        vec![delta, json!({ "type": "message_stop" })]
    };
    events.extend(match reply.end {
        End::Whole | End::RacesCancel => stop(if reply.call.is_some() { "tool_use" } else { "end_turn" }),
        End::Length => stop("max_tokens"),
        End::Refusal => stop("refusal"),
        End::Error => vec![json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } })],
        End::Garbage => vec![json!({ "type": "something_new" })],
        End::CutOff | End::Hang => Vec::new(),
    });
    events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect()
}

pub fn typesafe(reply: &Reply, request: &Json) -> Vec<String> {
    let Some((given, choice)) = &reply.typed else { return reply.words.clone() };
    let asked = request["questions"]["route"]["criteria"]
        .as_object()
        .unwrap()
        .keys()
        .map(|option| (option.clone(), json!(0.0)));
    let probabilities: Json = asked.chain(given.as_object().unwrap().clone()).collect();
    let answer = json!({ "type": "choice", "choice": choice, "confidence": 0.8, "probabilities": probabilities });
    let mut body = json!({ "model": "scripted-1", "usage": { "input_tokens": 90, "output_tokens": 9 }, "answers": { "route": answer } }).to_string();
    if reply.end != End::Whole {
        body.truncate(body.len() / 2);
    }
    vec![body]
}
