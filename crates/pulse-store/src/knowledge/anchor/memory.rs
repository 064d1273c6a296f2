//! What thorough checks have found, kept on this machine so that quick ones can repeat it.

use std::fs;
use std::path::PathBuf;

use pulse_base::write_cache;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Anchor, AnchorState};
use crate::{Project, RepoPath};

const FILE_NAME: &str = "anchors-1.json";
const MOST_ENTRIES: usize = 2_000;

/// A verdict is keyed by all that it depends on, so it never goes stale. The oldest are dropped.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    verdicts: Vec<(u64, AnchorState)>,
    renames: Vec<(u64, RepoPath)>,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    has_news: bool,
}

impl Memory {
    pub(super) fn load(project: &Project) -> Self {
        let file = project.home().local_dir(project.id()).join(FILE_NAME);
        let known = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { file, ..known.unwrap_or_default() }
    }

    pub(super) fn save(mut self) {
        if self.has_news {
            self.verdicts.drain(..self.verdicts.len().saturating_sub(MOST_ENTRIES));
            self.renames.drain(..self.renames.len().saturating_sub(MOST_ENTRIES));
            write_cache(&self.file, &self);
        }
    }

    pub(super) fn verdict(&self, anchor: &Anchor, text: &str) -> Option<AnchorState> {
        latest(&self.verdicts, verdict_key(anchor, text))
    }

    pub(super) fn note_verdict(&mut self, anchor: &Anchor, text: &str, state: AnchorState) {
        self.verdicts.push((verdict_key(anchor, text), state));
        self.has_news = true;
    }

    pub(super) fn new_path(&self, anchor: &Anchor) -> Option<RepoPath> {
        latest(&self.renames, key(anchor))
    }

    pub(super) fn note_rename(&mut self, anchor: &Anchor, to: &RepoPath) {
        self.renames.push((key(anchor), to.clone()));
        self.has_news = true;
    }
}

fn latest<T: Clone>(entries: &[(u64, T)], key: u64) -> Option<T> {
    entries.iter().rfind(|(known, _)| *known == key).map(|(_, value)| value.clone())
}

fn key(anchor: &Anchor) -> u64 {
    let fingerprint = anchor.fingerprint.as_deref().unwrap_or_default();
    xxh3_64(format!("{anchor} {fingerprint}").as_bytes())
}

fn verdict_key(anchor: &Anchor, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), key(anchor))
}
