//! The switch that turns hooks and refreshes off.

use std::fs;
use std::io::ErrorKind;

use pulse_base::{AtPath, Result, create_private_dir, write_private};
use pulse_store::Home;

/// Writes or removes the marker that [`pulse_context::is_paused`] looks for.
pub fn set_paused(home: &Home, paused: bool) -> Result<()> {
    home.check_version()?;
    let marker = home.pause_marker();
    if paused {
        return create_private_dir(home.root()).and_then(|()| write_private(marker, ""));
    }
    match fs::remove_file(&marker) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.at("remove", marker),
    }
}
