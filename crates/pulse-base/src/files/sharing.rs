//! Replacing a file that another process has open. Unix always allows that, and Windows may not.

use std::path::Path;
use std::{fs, io};

/// Renames `from` over `to`, even if `to` is being read.
///
/// Unlike `tempfile`'s rename, the standard library's succeeds under a reader that allows deletion,
/// as Pulse's own do.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_while_in_use(|| fs::rename(from, to))
}

/// Tries `change` again for about 2.5 s. Editors and virus scanners hold a file only briefly.
#[cfg(windows)]
fn retry_while_in_use(change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    use backon::{BlockingRetryable, ExponentialBuilder};

    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let delays = ExponentialBuilder::new()
        .with_min_delay(std::time::Duration::from_millis(5))
        .with_max_times(9);
    let is_in_use =
        |cause: &io::Error| matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
    change.retry(delays).when(is_in_use).call()
}

#[cfg(not(windows))]
fn retry_while_in_use(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    change()
}

/// Moves a finished temporary file to `target`, or else deletes it.
pub(super) fn persist(temp: tempfile::NamedTempFile, target: &Path) -> io::Result<()> {
    let temp = temp.into_temp_path().keep()?;
    rename(&temp, target).inspect_err(|_| _ = fs::remove_file(&temp))
}
