//! Calls a model: one streamed request, retried until it completes.
//!
//! Each dialect's module builds the request body, and assembles the events into a [`Reply`].

mod anthropic;
mod chat;
mod endpoint;
mod failure;
mod partial;
mod responses;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use eventsource_stream::Eventsource;
use futures::StreamExt;
use pulse_base::Result;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

pub use self::endpoint::Dialect;
pub(crate) use self::endpoint::Endpoint;
pub(crate) use self::failure::Failure;
use self::partial::PartialReply;
use crate::conversation::{Message, Reply, ToolCall};
use crate::engine::Limits;
use crate::frontend::Event;
use crate::tool::ToolSpec;

const MIN_BACKOFF: Duration = Duration::from_millis(400);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// Far more than any model's longest answer, even with one event per token.
const MAX_STREAM_BYTES: usize = 128 << 20;

/// A request to the model, without the messages.
#[derive(Debug, Clone)]
pub struct ModelCall {
    pub model: String,
    pub system_prompt: String,
    pub tools: Vec<ToolSpec>,
}

pub(crate) struct Provider {
    pub(crate) endpoint: Endpoint,
    client: Client,
    limits: Limits,
}

impl Provider {
    pub(crate) fn new(endpoint: Endpoint, limits: Limits) -> Result<Self> {
        Ok(Self { client: crate::http::client(&endpoint.url)?, endpoint, limits })
    }

    /// An interrupted stream is discarded entirely, so a partial tool call is never run.
    pub(crate) async fn ask(
        &self,
        call: &ModelCall,
        messages: &[Message],
        show: &(dyn Fn(Event) + Sync),
    ) -> Result<Reply, Failure> {
        let body = match self.endpoint.dialect {
            Dialect::Anthropic => anthropic::body(call, messages, self.limits.output_tokens),
            Dialect::Chat => chat::body(call, messages),
            Dialect::Responses => responses::body(call, messages),
        };
        let backoff = ExponentialBuilder::new()
            .with_min_delay(MIN_BACKOFF)
            .with_max_delay(MAX_BACKOFF)
            .with_max_times(self.limits.retries)
            .with_jitter();
        let reply = (|| self.stream(&body, show))
            .retry(backoff)
            .adjust(Failure::delay)
            .notify(|failure, delay| {
                let reason = self.endpoint.without_key(&failure.message);
                show(Event::Retry { reason, delay_ms: delay.as_millis() as u64 });
            })
            .await?;
        Ok(Reply { model: call.model.clone(), ..reply })
    }

    async fn stream(&self, body: &Value, show: &(dyn Fn(Event) + Sync)) -> Result<Reply, Failure> {
        let response = self.request().json(body).send().await.map_err(Failure::unsent)?;
        let mut events = Failure::check(response).await?.bytes_stream().eventsource();
        let mut partial = PartialReply::default();
        let mut received = 0;
        while let Some(event) = events.next().await {
            let data = event.map_err(Failure::dropped)?.data;
            received += data.len();
            if received > MAX_STREAM_BYTES {
                return Err(Failure::endless());
            }
            let shown = partial.reply.content.len();
            self.apply_event(&data, &mut partial)?;
            if let Some(text) = partial.reply.content.get(shown..).filter(|text| !text.is_empty()) {
                show(Event::Text { text: text.to_owned() });
            }
            if partial.closed {
                break;
            }
        }
        partial.finish().ok_or_else(|| Failure::dropped("it ended before the answer did"))
    }

    fn apply_event(&self, data: &str, partial: &mut PartialReply) -> Result<(), Failure> {
        if data.trim() == "[DONE]" {
            partial.close();
            return Ok(());
        }
        // Proxies send keep-alive events that are not JSON.
        let Ok(event) = serde_json::from_str::<Value>(data) else { return Ok(()) };
        if let Some(failure) = Failure::in_event(&event) {
            return Err(failure);
        }
        match self.endpoint.dialect {
            Dialect::Anthropic => anthropic::apply_event(&event, partial),
            Dialect::Chat => chat::apply_event(&event, partial),
            Dialect::Responses => responses::apply_event(&event, partial),
        }
        Ok(())
    }

    fn request(&self) -> RequestBuilder {
        let mut request = self.client.post(self.endpoint.url.clone());
        let is_anthropic = self.endpoint.dialect == Dialect::Anthropic;
        if is_anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        match &self.endpoint.key {
            Some(key) if is_anthropic => request.header("x-api-key", key),
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }
}

/// Replaces non-object arguments with `{}`. Servers reject them even if their own model sent them.
fn arguments(call: &ToolCall) -> Value {
    if call.input.is_object() { call.input.clone() } else { json!({}) }
}

/// Omits `tools` if there are none, because some servers reject an empty list.
fn with_tools(mut body: Value, call: &ModelCall, describe: impl Fn(&ToolSpec) -> Value) -> Value {
    if !call.tools.is_empty() {
        body["tools"] = call.tools.iter().map(describe).collect();
    }
    body
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}
