//! A reply while it is still arriving.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};
use uuid::Uuid;

use super::count;
use crate::conversation::{Reply, ToolCall, Usage};

#[derive(Default)]
pub(super) struct PartialReply {
    pub(super) reply: Reply,
    /// Keyed by their index in the stream.
    pub(super) calls: BTreeMap<u64, PartialCall>,
    /// The model has said why it stopped.
    pub(super) complete: bool,
    /// Nothing more will come, not even a token count.
    pub(super) closed: bool,
}

#[derive(Default)]
pub(super) struct PartialCall {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) arguments: String,
}

impl PartialReply {
    pub(super) fn close(&mut self) {
        self.complete = true;
        self.closed = true;
    }

    /// OpenAI counts cached tokens inside the input.
    pub(super) fn count_openai(&mut self, input: &Value, cached: &Value, output: &Value) {
        let [input, cached, output] = [input, cached, output].map(count);
        let input = input.saturating_sub(cached);
        self.reply.usage = Usage { input, output, cache_read: cached, cache_write: 0 };
    }

    /// Adds to one field of the reasoning block that is being streamed.
    pub(super) fn extend_reasoning(&mut self, field: &str, more: &str) {
        if let Some(block) = self.reply.reasoning.last_mut() {
            match &mut block[field] {
                Value::String(text) => text.push_str(more),
                absent => *absent = json!(more),
            }
        }
    }

    pub(super) fn finish(self) -> Option<Reply> {
        let mut ids = HashSet::new();
        let calls = self.calls.into_values().map(|PartialCall { mut id, name, arguments }| {
            // Some local servers give no ids, or one id to every call.
            if id.is_empty() || !ids.insert(id.clone()) {
                id = format!("call_{}", Uuid::new_v4().simple());
            }
            let input = match arguments.trim() {
                "" => json!({}),
                text => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
            };
            ToolCall { id, name, input }
        });
        self.complete.then(|| Reply { tool_calls: calls.collect(), ..self.reply })
    }
}
