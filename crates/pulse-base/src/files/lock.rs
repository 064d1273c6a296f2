//! Exclusive locks between processes. The system releases a lock when its holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use super::create_private_dir;
use crate::{AtPath, Code, Error, Result};

/// Held until dropped. The lock file is never deleted, since two processes could then lock two
/// different files of the same name.
#[derive(Debug)]
#[must_use = "the lock is released when this is dropped"]
pub struct Lock(File);

impl Lock {
    /// Takes the lock, or returns `None` at once if another holder has it.
    pub fn try_acquire(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let path = path.as_ref();
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::io("lock", path, &cause)),
        }
    }

    /// Waits for the lock for as long as it takes.
    pub fn acquire(path: impl AsRef<Path>) -> Result<Self> {
        let file = open(path.as_ref())?;
        file.lock().at("lock", path)?;
        Ok(Self(file))
    }

    /// Waits for the lock, and fails with [`Code::Busy`] after `timeout`.
    pub fn acquire_within(path: impl AsRef<Path>, timeout: Duration) -> Result<Self> {
        let (path, started) = (path.as_ref(), Instant::now());
        loop {
            if let Some(lock) = Self::try_acquire(path)? {
                return Ok(lock);
            }
            if started.elapsed() >= timeout {
                let message = format!("another Pulse process still holds {}", path.display());
                let busy = Error::coded(Code::Busy, message);
                return Err(busy.hint("try again when it has finished"));
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would not release it while a child that is being spawned has a copy of the
        // descriptor.
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> Result<File> {
    if let Some(folder) = path.parent() {
        create_private_dir(folder)?;
    }
    File::options().create(true).truncate(false).write(true).open(path).at("lock", path)
}
