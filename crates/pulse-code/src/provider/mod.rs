//! Talking to a model: one streamed request, retried until it is whole.
//!
//! A dialect is two things: the body that it sends, and how its events add up to a [`Reply`].

mod anthropic;
mod chat;
mod draft;
mod endpoint;
mod failure;
mod responses;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use eventsource_stream::Eventsource;
use futures::StreamExt;
use pulse_base::Result;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use self::draft::Draft;
pub use self::endpoint::Dialect;
pub(crate) use self::endpoint::Endpoint;
pub(crate) use self::failure::Failure;
use crate::conversation::{Message, Reply, ToolCall};
use crate::frontend::Event;
use crate::tool::ToolSpec;

const FIRST_DELAY: Duration = Duration::from_millis(400);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// Many times the longest answer of any model, with each token in an event of its own.
const STREAM_LIMIT: usize = 128 << 20;

/// What the model is about to be asked, apart from the messages.
#[derive(Debug, Clone)]
pub struct ModelCall {
    pub model: String,
    pub system_prompt: String,
    pub tools: Vec<ToolSpec>,
}

pub(crate) struct Provider {
    pub(crate) endpoint: Endpoint,
    client: Client,
    retries: usize,
    max_output_tokens: u64,
}

impl Provider {
    pub(crate) fn new(endpoint: Endpoint, retries: usize, max_output_tokens: u64) -> Result<Self> {
        Ok(Self {
            client: crate::http::client(&endpoint.url)?,
            endpoint,
            retries,
            max_output_tokens,
        })
    }

    /// A stream that breaks off is dropped whole, so half a tool call is never acted on.
    pub(crate) async fn ask(
        &self,
        call: &ModelCall,
        messages: &[Message],
        show: &(dyn Fn(Event) + Sync),
    ) -> Result<Reply, Failure> {
        let body = match self.endpoint.dialect {
            Dialect::Anthropic => anthropic::body(call, messages, self.max_output_tokens),
            Dialect::Chat => chat::body(call, messages),
            Dialect::Responses => responses::body(call, messages),
        };
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_DELAY)
            .with_max_delay(LONGEST_DELAY)
            .with_max_times(self.retries)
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
        let mut draft = Draft::default();
        let mut received = 0;
        while let Some(event) = events.next().await {
            let data = event.map_err(Failure::dropped)?.data;
            received += data.len();
            if received > STREAM_LIMIT {
                return Err(Failure::endless());
            }
            let shown = draft.reply.content.len();
            self.take_in(&data, &mut draft)?;
            if let Some(text) = draft.reply.content.get(shown..).filter(|text| !text.is_empty()) {
                show(Event::Text { text: text.to_owned() });
            }
            if draft.closed {
                break;
            }
        }
        draft.finish().ok_or_else(|| Failure::dropped("it ended before the answer did"))
    }

    fn take_in(&self, data: &str, draft: &mut Draft) -> Result<(), Failure> {
        if data.trim() == "[DONE]" {
            draft.close();
            return Ok(());
        }
        // Proxies send keep-alive events that are not JSON.
        let Ok(event) = serde_json::from_str::<Value>(data) else { return Ok(()) };
        if let Some(failure) = Failure::in_event(&event) {
            return Err(failure);
        }
        match self.endpoint.dialect {
            Dialect::Anthropic => anthropic::take_in(&event, draft),
            Dialect::Chat => chat::take_in(&event, draft),
            Dialect::Responses => responses::take_in(&event, draft),
        }
        Ok(())
    }

    fn request(&self) -> RequestBuilder {
        let request = self.client.post(self.endpoint.url.clone());
        let request = match self.endpoint.dialect {
            Dialect::Anthropic => request.header("anthropic-version", "2023-06-01"),
            Dialect::Chat | Dialect::Responses => request,
        };
        match (&self.endpoint.key, self.endpoint.dialect) {
            (Some(key), Dialect::Anthropic) => request.header("x-api-key", key),
            (Some(key), _) => request.bearer_auth(key),
            (None, _) => request,
        }
    }
}

/// Servers refuse a history with arguments that are not an object, even those of their own model.
fn arguments(call: &ToolCall) -> Value {
    if call.input.is_object() { call.input.clone() } else { json!({}) }
}

/// An empty list of tools is an error to some servers.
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
