//! Runs a hook's work on a thread that is abandoned at the deadline.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use pulse_base::{Code, Environment, Error, Explain, Result};

/// Far above a hook's cost, for cold disks and busy machines.
const DEADLINE: Duration = Duration::from_secs(2);

pub(super) struct Deadline {
    started: Instant,
    allowed: Duration,
}

impl Deadline {
    pub(super) fn starting_now(env: &Environment) -> Self {
        let chosen = env.var("PULSE_HOOK_DEADLINE_MS").and_then(|ms| ms.parse().ok());
        let allowed = chosen.map_or(DEADLINE, Duration::from_millis);
        Self { started: Instant::now(), allowed }
    }

    /// Turns a panic in `work` into an error.
    pub(super) fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let guarded = move || {
            let _ = sender.send(panic::catch_unwind(AssertUnwindSafe(work)));
            // A thread that ends frees its memory piece by piece, which would delay the exit.
            thread::sleep(Duration::MAX);
        };
        thread::Builder::new().spawn(guarded).cannot("start the hook's thread")?;
        match receiver.recv_timeout(self.allowed.saturating_sub(self.started.elapsed())) {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(panic)) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                Err(Error::new(format!("the hook panicked: {text:.120}")).hint("please report it"))
            }
            Err(_) => {
                let message = format!("the hook missed its deadline of {:?}", self.allowed);
                Err(Error::coded(Code::Busy, message)
                    .hint("on a slow machine, raise PULSE_HOOK_DEADLINE_MS"))
            }
        }
    }
}
