//! State shared between JavaScript and a running index update: progress, and a stop flag.
//!
//! JavaScript polls for progress, so indexing never waits for the event loop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use napi::Env;
use napi_derive::napi;
use schemars::JsonSchema;
use serde::Serialize;

use crate::job;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Progress {
    /// Such as "indexing api" or "embedding".
    step: String,
    done: u64,
    total: u64,
}

#[napi]
#[derive(Clone, Default)]
pub struct IndexRun {
    pub(crate) stop: Arc<AtomicBool>,
    /// The latest progress of each step since the last poll.
    uncollected: Arc<Mutex<Vec<Progress>>>,
}

#[napi]
impl IndexRun {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    #[napi]
    pub fn collect_progress(&self, env: &Env) -> napi::Result<String> {
        job::reply_now(env, || Ok(std::mem::take(&mut *self.uncollected())))
    }
}

impl IndexRun {
    pub(crate) fn report(&self, step: &str, done: u64, total: u64) {
        let mut uncollected = self.uncollected();
        match uncollected.iter_mut().find(|progress| progress.step == step) {
            // Threads report out of order.
            Some(progress) => (progress.done, progress.total) = (progress.done.max(done), total),
            None => uncollected.push(Progress { step: step.to_owned(), done, total }),
        }
    }

    fn uncollected(&self) -> MutexGuard<'_, Vec<Progress>> {
        self.uncollected.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
