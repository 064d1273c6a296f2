//! OpenAI Chat Completions, which Ollama, llama.cpp and vLLM also speak.

use serde_json::{Value, json};

use super::partial::PartialReply;
use super::{ModelCall, arguments, text, with_tools};
use crate::conversation::{Message, Reply};

const REASONING: &str = "reasoning_content";

pub(super) fn body(call: &ModelCall, messages: &[Message]) -> Value {
    let mut turns = vec![json!({"role": "system", "content": call.system_prompt})];
    for message in messages {
        match (message, turns.last_mut()) {
            (Message::Assistant(reply), _) => turns.push(assistant(reply, &call.model)),
            (Message::Tool(result), _) => turns.push(json!({
                "role": "tool", "tool_call_id": result.tool_call_id, "content": result.content,
            })),
            // Many models' chat templates refuse two user messages in a row.
            (_, Some(last)) if last["role"] == "user" => {
                last["content"] = json!([text(&last["content"]), message.content()].join("\n\n"));
            }
            _ => turns.push(json!({"role": "user", "content": message.content()})),
        }
    }
    let body = json!({
        "model": call.model,
        "stream": true,
        "stream_options": {"include_usage": true},
        "messages": turns,
    });
    with_tools(body, call, |tool| {
        json!({"type": "function", "function": {
            "name": tool.name, "description": tool.description, "parameters": tool.input_schema,
        }})
    })
}

fn assistant(reply: &Reply, model: &str) -> Value {
    let mut turn = json!({"role": "assistant", "content": reply.content});
    if reply.tool_calls.is_empty() {
        return turn;
    }
    let calls = reply.tool_calls.iter().map(|call| {
        let function = json!({"name": call.name, "arguments": arguments(call).to_string()});
        json!({"id": call.id, "type": "function", "function": function})
    });
    turn["tool_calls"] = calls.collect();
    if let Some(thought) = reply.reasoning_for(model).iter().find_map(|block| block.get(REASONING))
    {
        turn[REASONING] = thought.clone();
    }
    turn
}

pub(super) fn apply_event(event: &Value, partial: &mut PartialReply) {
    let choice = &event["choices"][0];
    let delta = &choice["delta"];
    partial.reply.content += text(&delta["content"]);
    if let Some(thought) = delta[REASONING].as_str() {
        partial.reply.reasoning.resize(1, json!({}));
        partial.extend_reasoning(REASONING, thought);
    }
    for piece in delta["tool_calls"].as_array().into_iter().flatten() {
        apply_call_delta(piece, partial);
    }
    if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
        partial.complete = true;
        partial.reply.truncated = reason == "length";
    }
    if let usage @ Value::Object(_) = &event["usage"] {
        let cached = &usage["prompt_tokens_details"]["cached_tokens"];
        partial.count_openai(&usage["prompt_tokens"], cached, &usage["completion_tokens"]);
    }
}

fn apply_call_delta(piece: &Value, partial: &mut PartialReply) {
    let (id, function) = (text(&piece["id"]), &piece["function"]);
    let newest = partial.calls.keys().next_back().copied().unwrap_or_default();
    let mut index = piece["index"].as_u64().unwrap_or(newest);
    // Some servers omit the index or always send 0. Then a new id with a name starts a new call.
    let taken = partial.calls.get(&index).is_some_and(|call| call.id != id);
    if taken && !id.is_empty() && !text(&function["name"]).is_empty() {
        index = newest + 1;
    }
    let call = partial.calls.entry(index).or_default();
    if call.name.is_empty() {
        call.id += id;
        call.name += text(&function["name"]);
    }
    match &function["arguments"] {
        Value::Object(_) => call.arguments = function["arguments"].to_string(),
        more => call.arguments += text(more),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_with_the_same_index_stay_separate() {
        let mut partial = PartialReply::default();
        for (id, path) in [("a", "src"), ("b", "docs")] {
            let function = json!({"name": "ls", "arguments": {"path": path}});
            let calls = json!([{"index": 0, "id": id, "function": function}]);
            apply_event(&json!({"choices": [{"delta": {"tool_calls": calls}}]}), &mut partial);
        }
        partial.close();
        let inputs = partial.finish().unwrap().tool_calls.into_iter().map(|call| call.input);
        assert_eq!(Value::from_iter(inputs), json!([{"path": "src"}, {"path": "docs"}]));
    }
}
