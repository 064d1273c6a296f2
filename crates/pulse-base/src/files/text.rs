//! Reading files that people write, in whatever encoding their editor chose.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::{AtPath, Code, Error, Result};

/// The text of a file of at most `limit` bytes, or `None` if there is no such file.
pub fn read_text(path: impl AsRef<Path>, limit: usize) -> Result<Option<String>> {
    let path = path.as_ref();
    let metadata = match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        metadata => metadata.at("read", path)?,
    };
    if metadata.len() > limit as u64 {
        return Err(too_large(path.display(), limit));
    }
    // A pipe has no length, so the read is bounded too.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .at("read", path)?;
    if bytes.len() > limit {
        return Err(too_large(path.display(), limit));
    }
    let text = crate::decode(&bytes).ok_or_else(|| {
        Error::coded(Code::InvalidInput, format!("{} is not a text file", path.display()))
            .hint("save it as UTF-8 text")
    })?;
    Ok(Some(text))
}

pub fn too_large(what: impl std::fmt::Display, limit: usize) -> Error {
    Error::coded(Code::InvalidInput, format!("{what} is over the limit of {} KiB", limit / 1024))
        .hint("shorten it, or split it into several")
}

/// The line on which an unresolved git merge conflict starts. One shown in a code block is text.
pub fn conflict_line(text: &str) -> Option<usize> {
    let mut in_code_block = false;
    let mut lines = text.lines().enumerate();
    let (start, _) = lines.find(|(_, line)| {
        in_code_block ^= line.starts_with("```");
        !in_code_block && line.starts_with("<<<<<<<")
    })?;
    lines.any(|(_, line)| line.starts_with(">>>>>>>")).then_some(start + 1)
}
