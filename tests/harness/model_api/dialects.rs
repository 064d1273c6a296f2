//! One scripted step, as each provider would put it on the wire.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::script::{Call, Input};
use super::{Request, Step};

#[derive(Clone, Copy)]
pub(super) enum Dialect {
    Anthropic,
    Responses,
    Chat,
    Gemini,
}

/// The same answer as one document and as server-sent events.
#[derive(Default)]
pub(super) struct Reply {
    pub(super) whole: Value,
    pub(super) events: Vec<String>,
    /// How many events come before the second half of the last text or call.
    pub(super) midpoint: usize,
}

impl Dialect {
    pub(super) fn of(request: &Request) -> Option<Self> {
        let routes = [
            ("/messages", Self::Anthropic),
            ("/responses", Self::Responses),
            ("/chat/completions", Self::Chat),
            (":generateContent", Self::Gemini),
            (":streamGenerateContent", Self::Gemini),
        ];
        let (_, dialect) = routes.into_iter().find(|(end, _)| request.route().ends_with(end))?;
        request.body.is_object().then_some(dialect)
    }

    pub(super) fn render(self, request: &Request, step: &Step) -> Reply {
        match self {
            Self::Anthropic => anthropic(request.model(), step),
            Self::Responses => responses(request.model(), step),
            Self::Chat => chat(request.model(), step),
            Self::Gemini => gemini(step),
        }
    }
}

impl Reply {
    /// An event with a `type` is also named by it.
    fn emit(&mut self, event: &Value) {
        let name = event["type"].as_str().map(|name| format!("event: {name}\n"));
        self.events.push(format!("{}data: {event}\n\n", name.unwrap_or_default()));
    }

    /// Real streams split text anywhere, so a client that does not join the pieces must fail.
    fn emit_in_halves(&mut self, text: &str, event: impl Fn(&str) -> Value) {
        let (first, second) = text.split_at(text.ceil_char_boundary(text.len() / 2));
        self.emit(&event(first));
        self.midpoint = self.events.len();
        self.emit(&event(second));
    }
}

pub(super) fn new_id(prefix: &str) -> String {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    format!("{prefix}{:016x}", COUNT.fetch_add(1, Ordering::Relaxed))
}

fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

fn anthropic(model: &str, step: &Step) -> Reply {
    let usage = json!({
        "input_tokens": step.usage.input,
        "output_tokens": step.usage.output,
        "cache_read_input_tokens": step.usage.cache_read,
        "cache_creation_input_tokens": step.usage.cache_write,
    });
    let message = json!({
        "id": new_id("msg_"), "type": "message", "role": "assistant", "model": model,
        "content": [], "stop_reason": null, "stop_sequence": null,
        "usage": merged(usage.clone(), json!({"output_tokens": 1})),
    });
    let mut reply = Reply::default();
    reply.emit(&json!({"type": "message_start", "message": message}));

    let mut content = Vec::new();
    let mut block = |empty: Value, filled: Value, (kind, field): (&str, &str), text: &str| {
        let index = content.len();
        reply.emit(&json!({"type": "content_block_start", "index": index, "content_block": empty}));
        reply.emit_in_halves(text, |half| {
            let delta = json!({"type": kind, field: half});
            json!({"type": "content_block_delta", "index": index, "delta": delta})
        });
        reply.emit(&json!({"type": "content_block_stop", "index": index}));
        content.push(merged(empty, filled));
    };
    if !step.text.is_empty() {
        let empty = json!({"type": "text", "text": ""});
        block(empty, json!({"text": step.text}), ("text_delta", "text"), &step.text);
    }
    for Call { name, input, .. } in &step.calls {
        let empty = json!({"type": "tool_use", "id": new_id("toolu_"), "name": name, "input": {}});
        let delta = ("input_json_delta", "partial_json");
        block(empty, json!({"input": input.value()}), delta, &input.text());
    }

    let reason = if step.calls.is_empty() { "end_turn" } else { "tool_use" };
    reply.emit(&json!({
        "type": "message_delta",
        "delta": {"stop_reason": reason, "stop_sequence": null},
        "usage": {"output_tokens": step.usage.output},
    }));
    reply.emit(&json!({"type": "message_stop"}));
    reply.whole =
        merged(message, json!({"content": content, "stop_reason": reason, "usage": usage}));
    reply
}

fn responses(model: &str, step: &Step) -> Reply {
    let response = json!({"id": new_id("resp_"), "object": "response", "model": model});
    let mut reply = Reply::default();
    reply.emit(&json!({"type": "response.created", "response": response}));

    let mut output = Vec::new();
    let mut item = |empty: Value, filled: Value, kind: &str, text: &str| {
        let (index, id) = (output.len(), empty["id"].clone());
        let event = |kind, item| json!({"type": kind, "output_index": index, "item": item});
        reply.emit(&event("response.output_item.added", empty.clone()));
        reply.emit_in_halves(text, |half| {
            json!({
                "type": format!("response.{kind}.delta"), "delta": half,
                "item_id": id, "output_index": index, "content_index": 0,
            })
        });
        let done = merged(merged(empty, filled), json!({"status": "completed"}));
        reply.emit(&event("response.output_item.done", done.clone()));
        output.push(done);
    };
    if !step.text.is_empty() {
        let empty =
            json!({"type": "message", "id": new_id("msg_"), "role": "assistant", "content": []});
        let content = json!([{"type": "output_text", "text": step.text, "annotations": []}]);
        item(empty, json!({"content": content}), "output_text", &step.text);
    }
    for Call { name, input, namespace } in &step.calls {
        let (kind, field, text) = match input {
            Input::Json(Value::String(text)) => ("custom_tool_call", "input", text.clone()),
            other => ("function_call", "arguments", other.text()),
        };
        let mut empty = json!({
            "type": kind, "id": new_id("fc_"), "call_id": new_id("call_"), "name": name, field: "",
        });
        if let Some(namespace) = namespace {
            empty["namespace"] = json!(namespace);
        }
        item(empty, json!({field: text}), &format!("{kind}_{field}"), &text);
    }

    let usage = json!({
        "input_tokens": step.usage.input,
        "input_tokens_details": {"cached_tokens": step.usage.cache_read},
        "output_tokens": step.usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": step.usage.input + step.usage.output,
    });
    let whole = merged(response, json!({"status": "completed", "output": output, "usage": usage}));
    reply.emit(&json!({"type": "response.completed", "response": whole}));
    Reply { whole, ..reply }
}

fn chat(model: &str, step: &Step) -> Reply {
    let head = json!({"id": new_id("chatcmpl-"), "created": 1_800_000_000, "model": model});
    let chunk = |delta: Value, finish: Option<&str>| {
        let choices = json!([{"index": 0, "delta": delta, "finish_reason": finish}]);
        merged(head.clone(), json!({"object": "chat.completion.chunk", "choices": choices}))
    };
    let mut message = json!({"role": "assistant", "content": null});
    let mut reply = Reply::default();
    reply.emit(&chunk(message.clone(), None));

    if !step.text.is_empty() {
        reply.emit_in_halves(&step.text, |half| chunk(json!({"content": half}), None));
        message["content"] = json!(step.text);
    }
    let mut calls = Vec::new();
    for (index, Call { name, input, .. }) in step.calls.iter().enumerate() {
        let mut call = json!({
            "index": index, "id": new_id("call_"), "type": "function",
            "function": {"name": name, "arguments": ""},
        });
        reply.emit(&chunk(json!({"tool_calls": [call]}), None));
        reply.emit_in_halves(&input.text(), |half| {
            chunk(json!({"tool_calls": [{"index": index, "function": {"arguments": half}}]}), None)
        });
        call["function"]["arguments"] = json!(input.text());
        calls.push(call);
        message["tool_calls"] = json!(calls);
    }

    let finish = if calls.is_empty() { "stop" } else { "tool_calls" };
    let usage = json!({
        "prompt_tokens": step.usage.input,
        "prompt_tokens_details": {"cached_tokens": step.usage.cache_read},
        "completion_tokens": step.usage.output,
        "total_tokens": step.usage.input + step.usage.output,
    });
    reply.emit(&chunk(json!({}), Some(finish)));
    reply.emit(&merged(chunk(json!({}), None), json!({"choices": [], "usage": usage})));
    reply.events.push("data: [DONE]\n\n".into());
    let choices = json!([{"index": 0, "message": message, "finish_reason": finish}]);
    reply.whole =
        merged(head, json!({"object": "chat.completion", "choices": choices, "usage": usage}));
    reply
}

fn gemini(step: &Step) -> Reply {
    let text = (!step.text.is_empty()).then(|| json!({"text": step.text}));
    let calls = step
        .calls
        .iter()
        .map(|call| json!({"functionCall": {"name": call.name, "args": call.input.value()}}));
    let content =
        json!({"role": "model", "parts": Value::from_iter(text.into_iter().chain(calls))});
    let whole = json!({
        "candidates": [{"index": 0, "finishReason": "STOP", "content": content}],
        "usageMetadata": {
            "promptTokenCount": step.usage.input,
            "candidatesTokenCount": step.usage.output,
            "cachedContentTokenCount": step.usage.cache_read,
            "totalTokenCount": step.usage.input + step.usage.output,
        },
    });
    let mut reply = Reply::default();
    reply.emit(&whole);
    Reply { whole, ..reply }
}
