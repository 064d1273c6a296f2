//! OpenAI Responses, used without state: the provider is asked to store nothing.

use serde_json::{Value, json};

use super::draft::{Draft, PartialCall};
use super::{ModelCall, arguments, count, text, with_tools};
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
            let said = (!reply.content.is_empty())
                .then(|| json!({"role": "assistant", "content": reply.content}));
            let calls = reply.tool_calls.iter().map(|call| {
                json!({
                    "type": "function_call", "call_id": call.id, "name": call.name,
                    "arguments": arguments(call).to_string(),
                })
            });
            reasoning.cloned().chain(said).chain(calls).collect()
        }
        Message::Tool(result) => vec![json!({
            "type": "function_call_output", "call_id": result.tool_call_id, "output": result.content,
        })],
    }
}

/// Reasoning without its encrypted content points at state that was not stored.
fn can_replay(item: &Value) -> bool {
    item["type"] == "reasoning" && item["encrypted_content"].is_string()
}

pub(super) fn take_in(event: &Value, draft: &mut Draft) {
    match text(&event["type"]) {
        "response.output_text.delta" | "response.refusal.delta" => {
            draft.reply.content += text(&event["delta"]);
        }
        "response.output_item.done" => take_in_item(&event["item"], draft),
        end @ ("response.completed" | "response.incomplete") => {
            let usage = &event["response"]["usage"];
            let cached = count(&usage["input_tokens_details"]["cached_tokens"]);
            draft.count_openai(
                count(&usage["input_tokens"]),
                cached,
                count(&usage["output_tokens"]),
            );
            draft.reply.truncated = end == "response.incomplete";
            draft.close();
        }
        _ => {}
    }
}

fn take_in_item(item: &Value, draft: &mut Draft) {
    if item["type"] == "function_call" {
        let [id, name, arguments] =
            ["call_id", "name", "arguments"].map(|key| text(&item[key]).into());
        draft.calls.insert(draft.calls.len() as u64, PartialCall { id, name, arguments });
    } else if can_replay(item) {
        draft.reply.reasoning.push(item.clone());
    } else if item["type"] == "message" {
        // Not every server streams the text first.
        let parts = item["content"].as_array().into_iter().flatten();
        let whole: String = parts.map(|part| text(&part["text"])).collect();
        if !draft.reply.content.ends_with(&whole) {
            draft.reply.content += &whole;
        }
    }
}
