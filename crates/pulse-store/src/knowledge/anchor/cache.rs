//! A local cache of the results of thorough checks, which quick checks reuse.

use std::fs;
use std::path::PathBuf;

use pulse_base::write_cache;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Anchor;
use crate::{Project, RepoPath};

const FILE_NAME: &str = "anchors-2.json";
const MAX_ENTRIES: usize = 2_000;

/// A fingerprint is keyed by a hash of the anchor and the file's text, so it never goes stale. The
/// oldest entries are dropped first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct CheckCache {
    fingerprints: Vec<(u64, Option<String>)>,
    renames: Vec<(u64, RepoPath)>,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    is_dirty: bool,
}

impl CheckCache {
    pub(super) fn load(project: &Project) -> Self {
        let file = project.home().local_dir(project.id()).join(FILE_NAME);
        let known = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { file, ..known.unwrap_or_default() }
    }

    pub(super) fn save(mut self) {
        if self.is_dirty {
            self.fingerprints.drain(..self.fingerprints.len().saturating_sub(MAX_ENTRIES));
            self.renames.drain(..self.renames.len().saturating_sub(MAX_ENTRIES));
            write_cache(&self.file, &self);
        }
    }

    /// `Some(None)` if `text` is known not to hold the anchor's symbol.
    pub(super) fn fingerprint(&self, anchor: &Anchor, text: &str) -> Option<Option<String>> {
        latest(&self.fingerprints, text_key(anchor, text))
    }

    pub(super) fn compute_fingerprint(&mut self, anchor: &Anchor, text: &str) -> Option<String> {
        let fingerprint = anchor.fingerprint_in(text);
        self.fingerprints.push((text_key(anchor, text), fingerprint.clone()));
        self.is_dirty = true;
        fingerprint
    }

    pub(super) fn new_path(&self, anchor: &Anchor) -> Option<RepoPath> {
        latest(&self.renames, key(anchor))
    }

    pub(super) fn insert_rename(&mut self, anchor: &Anchor, to: &RepoPath) {
        self.renames.push((key(anchor), to.clone()));
        self.is_dirty = true;
    }
}

fn latest<T: Clone>(entries: &[(u64, T)], key: u64) -> Option<T> {
    entries.iter().rfind(|(known, _)| *known == key).map(|(_, value)| value.clone())
}

fn key(anchor: &Anchor) -> u64 {
    let fingerprint = anchor.fingerprint.as_deref().unwrap_or_default();
    xxh3_64(format!("{anchor} {fingerprint}").as_bytes())
}

fn text_key(anchor: &Anchor, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), key(anchor))
}
