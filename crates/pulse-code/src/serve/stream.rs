//! The event stream of one run, buffered so that a client can connect late or reconnect.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use axum::response::sse;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::engine::{Outcome, Stop};
use crate::frontend::{Event, Frontend, Question};
use crate::lock;

/// Beyond this size, the oldest events are dropped.
const MAX_LOG_BYTES: usize = 4 << 20;

pub(super) struct Stream {
    pub(super) id: String,
    pub(super) abort: CancellationToken,
    log: watch::Sender<Log>,
    /// The id of the pending question, and the channel for its answer.
    question: Mutex<Option<(String, oneshot::Sender<String>)>>,
}

#[derive(Default)]
struct Log {
    /// Name and data.
    events: VecDeque<(String, String)>,
    dropped: usize,
    bytes: usize,
    ended: bool,
}

impl Stream {
    pub(super) fn new(abort: CancellationToken) -> Self {
        let id = Uuid::new_v4().to_string();
        Self { id, abort, log: watch::Sender::default(), question: Mutex::default() }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.log.borrow().ended
    }

    /// Whether `id` names this stream or its open question.
    pub(super) fn has_id(&self, id: &str) -> bool {
        self.id == id || lock(&self.question).as_ref().is_some_and(|(question, _)| question == id)
    }

    /// Returns whether a question was waiting.
    pub(super) fn answer(&self, answer: String) -> bool {
        lock(&self.question).take().is_some_and(|(_, waiting)| waiting.send(answer).is_ok())
    }

    pub(super) fn end(&self, outcome: &Outcome) {
        let mut data = json!(outcome);
        if matches!(outcome.stop, Stop::Done | Stop::Aborted) {
            self.publish("done", &data);
        } else {
            data["message"] = json!(outcome.reason);
            self.publish("error", &data);
        }
        self.log.send_modify(|log| log.ended = true);
    }

    /// The events from number `first` on, as they come, until the run ends.
    pub(super) fn follow(
        self: Arc<Self>,
        first: usize,
    ) -> impl futures::Stream<Item = Result<sse::Event, Infallible>> {
        futures::stream::unfold((self.log.subscribe(), first), async |(mut watcher, wanted)| {
            let (number, event) = {
                let has_news = |log: &Log| log.ended || log.dropped + log.events.len() > wanted;
                let log = watcher.wait_for(has_news).await.ok()?;
                let number = wanted.max(log.dropped);
                let (name, data) = log.events.get(number - log.dropped)?;
                (number, sse::Event::default().id(number.to_string()).event(name).data(data))
            };
            Some((Ok(event), (watcher, number + 1)))
        })
    }

    fn publish(&self, name: &str, data: &Value) {
        let data = data.to_string();
        self.log.send_modify(|log| {
            while log.bytes > MAX_LOG_BYTES
                && let Some((_, oldest)) = log.events.pop_front()
            {
                log.bytes -= oldest.len();
                log.dropped += 1;
            }
            log.bytes += data.len();
            log.events.push_back((name.to_owned(), data));
        });
    }
}

#[async_trait]
impl Frontend for Stream {
    fn show(&self, event: Event) {
        let data = json!(event);
        self.publish(data["type"].as_str().unwrap_or_default(), &data);
    }

    async fn clarify(&self, question: &Question) -> Option<String> {
        let (id, (sender, answer)) = (Uuid::new_v4().to_string(), oneshot::channel());
        let mut data = json!(question);
        data["id"] = json!(id);
        *lock(&self.question) = Some((id, sender));
        self.publish("clarification", &data);
        answer.await.ok()
    }
}
