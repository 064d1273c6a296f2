//! Finds the files that may have changed, from about one byte a file.
//!
//! Files are hashed into buckets by path, and each bucket has one digest of its files' sizes and
//! times. Only the files of a bucket whose digest changed are read. A stamp per file would make
//! every worktree cost as much as a whole file table.

use xxhash_rust::xxh3::xxh3_64;

use crate::walk::File;

const FILES_PER_BUCKET: usize = 8;
const EMPTY: u64 = 1;
/// Never equal to anything, so the bucket is read again.
const UNKNOWN: u64 = 0;

#[derive(Debug, Clone, Default)]
pub(crate) struct Digests(pub(crate) Vec<u64>);

impl Digests {
    /// Keeps the bucket count of `earlier` while it is reasonable, so that the two can be compared.
    pub(crate) fn of(files: &[File], earlier: &Self) -> Self {
        let ideal = files.len() / FILES_PER_BUCKET + 1;
        let is_reusable = (ideal.div_ceil(4)..=ideal * 4).contains(&earlier.0.len());
        let mut digests = Self(vec![EMPTY; if is_reusable { earlier.0.len() } else { ideal }]);
        for file in files {
            let bucket = digests.bucket(&file.path);
            digests.0[bucket] = digests.0[bucket].wrapping_add(file.stamp.unwrap_or_default());
        }
        for file in files.iter().filter(|file| file.stamp.is_none()) {
            digests.invalidate(&file.path);
        }
        digests
    }

    /// True if `path` was certainly not added, changed or removed since `earlier`.
    pub(crate) fn is_unchanged(&self, path: &str, earlier: &Self) -> bool {
        let bucket = self.bucket(path);
        self.0.len() == earlier.0.len()
            && self.0[bucket] != UNKNOWN
            && self.0[bucket] == earlier.0[bucket]
    }

    pub(crate) fn invalidate(&mut self, path: &str) {
        let bucket = self.bucket(path);
        if let Some(digest) = self.0.get_mut(bucket) {
            *digest = UNKNOWN;
        }
    }

    fn bucket(&self, path: &str) -> usize {
        xxh3_64(path.as_bytes()) as usize % self.0.len().max(1)
    }
}
