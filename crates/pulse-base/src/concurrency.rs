//! Doing two things at once.

use std::{panic, thread};

use crate::{Explain, Result};

/// Runs `aside` on one more thread. A pool would not do: starting it slows a hook, and a job that
/// waits for a lock could be run by the very thread that holds it.
pub fn at_once<A: Send, B>(
    aside: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let aside = thread::Builder::new().spawn_scoped(scope, aside).cannot("start a thread")?;
        let here = here();
        Ok((aside.join().unwrap_or_else(|panic| panic::resume_unwind(panic)), here))
    })
}
