//! Versions of stored formats.

use std::path::Path;

use crate::{Code, Error, Result};

/// Refuses a file whose format version is newer than the one that this Pulse supports.
pub fn check_format(path: &Path, found: u32, supported: u32) -> Result<()> {
    if found <= supported {
        return Ok(());
    }
    let message = format!(
        "{} was written by a newer Pulse (format {found}; this one reads up to {supported})",
        path.display()
    );
    Err(Error::coded(Code::DatabaseNewer, message).hint("upgrade Pulse; nothing was changed"))
}
