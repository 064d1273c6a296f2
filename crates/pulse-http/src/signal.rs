//! Turns Ctrl-C and SIGTERM into a cancellation.

use std::io;

use pulse_base::{Explain, Result};
use tokio_util::sync::CancellationToken;

/// From now on, Ctrl-C or SIGTERM cancels `stop` instead of killing the process. Must be called
/// inside a Tokio runtime.
pub fn stop_on_signal(stop: &CancellationToken) -> Result<()> {
    let (stop, signal) = (stop.clone(), next_signal().cannot("listen for signals")?);
    tokio::spawn(async move {
        signal.await;
        stop.cancel();
    });
    Ok(())
}

#[cfg(unix)]
fn next_signal() -> io::Result<impl Future<Output: Send>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () }
    })
}

#[cfg(windows)]
fn next_signal() -> io::Result<impl Future<Output: Send>> {
    tokio::signal::windows::ctrl_c().map(|mut presses| async move { presses.recv().await })
}
