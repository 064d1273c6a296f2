//! Anthropic Messages, with prompt caching.

use serde_json::{Value, json};

use super::partial::{PartialCall, PartialReply};
use super::{ModelCall, arguments, count, text, with_tools};
use crate::conversation::{Message, Usage};
use crate::tool::portable_name;

pub(super) fn body(call: &ModelCall, messages: &[Message], max_tokens: u64) -> Value {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in messages {
        let role = if matches!(message, Message::Assistant(_)) { "assistant" } else { "user" };
        match turns.last_mut() {
            Some((last, content)) if *last == role => content.extend(blocks(message, &call.model)),
            _ => turns.push((role, blocks(message, &call.model))),
        }
    }
    // Mark the last two user turns. The last writes the cache. The earlier one hits the previous
    // request's entry, however many blocks were added since.
    let from_user = turns.iter_mut().rev().filter(|(role, _)| *role == "user");
    from_user.take(2).filter_map(|(_, content)| content.last_mut()).for_each(mark_for_cache);

    let turns = turns.into_iter().map(|(role, content)| json!({"role": role, "content": content}));
    let mut body = json!({
        "model": call.model,
        "max_tokens": max_tokens,
        "stream": true,
        "messages": Value::from_iter(turns),
    });
    if let Some(mut system) = text_block(&call.system_prompt) {
        mark_for_cache(&mut system);
        body["system"] = json!([system]);
    }
    with_tools(
        body,
        call,
        |tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}),
    )
}

fn blocks(message: &Message, model: &str) -> Vec<Value> {
    match message {
        Message::User { content } | Message::Context { content } => {
            text_block(content).into_iter().collect()
        }
        Message::Assistant(reply) => {
            let calls = reply.tool_calls.iter().map(|call| {
                let id = portable_name(&call.id);
                json!({"type": "tool_use", "id": id, "name": call.name, "input": arguments(call)})
            });
            let reasoning = reply.reasoning_for(model).iter().filter(|block| is_thinking(block));
            reasoning.cloned().chain(text_block(&reply.content)).chain(calls).collect()
        }
        Message::Tool(result) => vec![json!({
            "type": "tool_result",
            "tool_use_id": portable_name(&result.tool_call_id),
            "content": result.content,
            "is_error": result.is_error,
        })],
    }
}

fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn is_thinking(block: &Value) -> bool {
    matches!(text(&block["type"]), "thinking" | "redacted_thinking")
}

fn mark_for_cache(block: &mut Value) {
    block["cache_control"] = json!({"type": "ephemeral"});
}

pub(super) fn apply_event(event: &Value, partial: &mut PartialReply) {
    let (index, block, delta) = (count(&event["index"]), &event["content_block"], &event["delta"]);
    match text(&event["type"]) {
        "message_start" => update_usage(&event["message"]["usage"], &mut partial.reply.usage),
        "content_block_start" if block["type"] == "tool_use" => {
            let (id, name) = (text(&block["id"]).into(), text(&block["name"]).into());
            partial.calls.insert(index, PartialCall { id, name, arguments: String::new() });
        }
        "content_block_start" if is_thinking(block) => partial.reply.reasoning.push(block.clone()),
        "content_block_start" => partial.reply.content += text(&block["text"]),
        "content_block_delta" => match text(&delta["type"]) {
            "text_delta" => partial.reply.content += text(&delta["text"]),
            "thinking_delta" => partial.extend_reasoning("thinking", text(&delta["thinking"])),
            "signature_delta" => partial.extend_reasoning("signature", text(&delta["signature"])),
            _ => {
                if let Some(call) = partial.calls.get_mut(&index) {
                    call.arguments += text(&delta["partial_json"]);
                }
            }
        },
        "message_delta" => {
            update_usage(&event["usage"], &mut partial.reply.usage);
            partial.reply.truncated = delta["stop_reason"] == "max_tokens";
        }
        "message_stop" => partial.close(),
        _ => {}
    }
}

/// Later events repeat only the counts that changed.
fn update_usage(counts: &Value, usage: &mut Usage) {
    for (field, total) in [
        ("input_tokens", &mut usage.input),
        ("output_tokens", &mut usage.output),
        ("cache_read_input_tokens", &mut usage.cache_read),
        ("cache_creation_input_tokens", &mut usage.cache_write),
    ] {
        *total = counts[field].as_u64().unwrap_or(*total);
    }
}
