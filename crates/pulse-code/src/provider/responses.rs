//! OpenAI Responses, used without state: the provider is asked to store nothing.

use serde_json::{Value, json};

use super::partial::{PartialCall, PartialReply};
use super::{ModelCall, arguments, text, with_tools};
use crate::conversation::Message;

pub(super) fn body(call: &ModelCall, messages: &[Message]) -> Value {
    let body = json!({
        "model": call.model,
        "stream": true,
        "store": false,
        "instructions": call.system_prompt,
        "input": Value::from_iter(messages.iter().flat_map(|message| items(message, &call.model))),
    });
    with_tools(body, call, |tool| {
        json!({
            "type": "function", "name": tool.name, "description": tool.description,
            "parameters": tool.input_schema, "strict": false,
        })
    })
}

fn items(message: &Message, model: &str) -> Vec<Value> {
    match message {
        Message::User { content } | Message::Context { content } => {
            vec![json!({"role": "user", "content": content})]
        }
        Message::Assistant(reply) => {
            let reasoning = reply.reasoning_for(model).iter().filter(|item| can_replay(item));
            let answer = (!reply.content.is_empty())
                .then(|| json!({"role": "assistant", "content": reply.content}));
            let calls = reply.tool_calls.iter().map(|call| {
                json!({
                    "type": "function_call", "call_id": call.id, "name": call.name,
                    "arguments": arguments(call).to_string(),
                })
            });
            reasoning.cloned().chain(answer).chain(calls).collect()
        }
        Message::Tool(result) => vec![json!({
            "type": "function_call_output", "call_id": result.tool_call_id, "output": result.content,
        })],
    }
}

/// Without its encrypted content, a reasoning item refers to server state that was not stored.
fn can_replay(item: &Value) -> bool {
    item["type"] == "reasoning" && item["encrypted_content"].is_string()
}

pub(super) fn apply_event(event: &Value, partial: &mut PartialReply) {
    match text(&event["type"]) {
        "response.output_text.delta" | "response.refusal.delta" => {
            partial.reply.content += text(&event["delta"]);
        }
        "response.output_item.done" => apply_item(&event["item"], partial),
        end @ ("response.completed" | "response.incomplete") => {
            let usage = &event["response"]["usage"];
            let cached = &usage["input_tokens_details"]["cached_tokens"];
            partial.count_openai(&usage["input_tokens"], cached, &usage["output_tokens"]);
            partial.reply.truncated = end == "response.incomplete";
            partial.close();
        }
        _ => {}
    }
}

fn apply_item(item: &Value, partial: &mut PartialReply) {
    if item["type"] == "function_call" {
        let [id, name, arguments] =
            ["call_id", "name", "arguments"].map(|key| text(&item[key]).into());
        partial.calls.insert(partial.calls.len() as u64, PartialCall { id, name, arguments });
    } else if can_replay(item) {
        partial.reply.reasoning.push(item.clone());
    } else if item["type"] == "message" {
        // Not every server streams the text first.
        let parts = item["content"].as_array().into_iter().flatten();
        let whole: String = parts.map(|part| text(&part["text"])).collect();
        if !partial.reply.content.ends_with(&whole) {
            partial.reply.content += &whole;
        }
    }
}
