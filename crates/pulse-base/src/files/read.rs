//! Reading files and streams up to a size limit.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::{AtPath, Code, Error, Result};

/// All of `source`, or `None` if it holds more than `max_bytes`.
pub fn read_bounded(source: impl Read, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    read_into(Vec::new(), source, max_bytes)
}

/// All of a file, or `None` if it holds more than `max_bytes`.
pub fn read_file_bounded(path: &Path, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > max_bytes {
        return Ok(None);
    }
    // A pipe has no length and a file can grow, so the read is bounded too.
    read_into(Vec::with_capacity(length as usize + 1), file, max_bytes)
}

fn read_into(mut bytes: Vec<u8>, source: impl Read, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    source.take(max_bytes + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= max_bytes).then_some(bytes))
}

/// The text of a file in any encoding, or `None` if there is no such file. A binary file, or one
/// of more than `max_bytes`, is an error.
pub fn read_text(path: impl AsRef<Path>, max_bytes: usize) -> Result<Option<String>> {
    let path = path.as_ref();
    let bytes = match read_file_bounded(path, max_bytes as u64) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.at("read", path)?.ok_or_else(|| too_large(path.display(), max_bytes))?,
    };
    let text = crate::decode(&bytes).ok_or_else(|| {
        Error::coded(Code::InvalidInput, format!("{} is not a text file", path.display()))
            .hint("save it as UTF-8 text")
    })?;
    Ok(Some(text))
}

/// The error for input of more than `max_bytes`.
pub fn too_large(what: impl std::fmt::Display, max_bytes: usize) -> Error {
    Error::coded(
        Code::InvalidInput,
        format!("{what} is over the limit of {} KiB", max_bytes / 1024),
    )
    .hint("shorten it, or split it into several")
}
