//! The hashes that name files and chunks.

use std::fmt::{self, Display};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub(crate) fn content_hash(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

/// A hash of a repository and a path. Collisions are possible, so callers still compare paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileKey(pub(crate) u32);

impl FileKey {
    pub(crate) fn of(repo: &str, path: &str) -> Self {
        Self(xxh3_64_with_seed(path.as_bytes(), xxh3_64(repo.as_bytes())) as u32)
    }
}

impl Display for FileKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

/// A chunk's id starts with the key of its file, so that no table of chunks is needed to find it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ChunkId {
    pub(crate) file: FileKey,
    pub(crate) content: u32,
}

impl ChunkId {
    /// `occurrence` counts the earlier chunks of the file that have the same text.
    pub(crate) fn hash(text: &str, occurrence: usize) -> u32 {
        xxh3_64_with_seed(text.as_bytes(), occurrence as u64) as u32
    }

    pub(crate) fn parse(id: &str) -> Option<Self> {
        let number = u64::from_str_radix(id, 16).ok().filter(|_| id.len() == 16)?;
        Some(Self { file: FileKey((number >> 32) as u32), content: number as u32 })
    }
}

impl Display for ChunkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:08x}", self.file, self.content)
    }
}
