//! The standard library has no private local socket on Windows, so there is no embedding server:
//! hooks search by keywords only, and each MCP server loads the model for itself.

use std::io;
use std::path::Path;
use std::time::Duration;

pub(super) const IS_SUPPORTED: bool = false;

pub(super) fn ask(_: &Path, _: &[u8], _: &mut [u8], _: Duration) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn serve(_: &Path, _: usize, _: impl FnMut(&[u8]) -> Option<Vec<u8>>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
