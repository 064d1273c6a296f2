//! Versions of stored formats.

use std::path::Path;

use crate::{Code, Error, Result};

/// Refuses a file whose format is later than the one that this Pulse `understands`.
pub fn check_format(path: &Path, found: u32, understands: u32) -> Result<()> {
    if found <= understands {
        return Ok(());
    }
    let message = format!(
        "{} was written by a newer Pulse (format {found}; this one reads up to {understands})",
        path.display()
    );
    Err(Error::coded(Code::DatabaseNewer, message).hint("upgrade Pulse; nothing was changed"))
}
