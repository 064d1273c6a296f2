//! The file versions of all checkouts, deduplicated.

use pulse_store::RepoName;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::role::Role;
use crate::storage::catalog::{Content, Slot};

#[derive(Debug, Clone)]
pub(crate) struct Version {
    pub(crate) repo: Option<RepoName>,
    /// For knowledge, the record's id.
    pub(crate) path: String,
    pub(crate) hash: u64,
    pub(crate) content: Content,
    pub(crate) role: Role,
    pub(crate) length: u32,
    pub(crate) chunks: u32,
}

/// A hash of repository, path and content.
fn identity(repo: Option<&RepoName>, path: &str, hash: u64) -> u64 {
    let seed = xxh3_64_with_seed(repo.map_or("", RepoName::as_str).as_bytes(), hash);
    xxh3_64_with_seed(path.as_bytes(), seed)
}

pub(crate) enum Claim {
    Known(Slot),
    /// The caller must [fill](Versions::fill) it.
    New(Slot),
}

#[derive(Debug, Default)]
pub(crate) struct Versions {
    slots: Vec<Option<Version>>,
    by_identity: FxHashMap<u64, Slot>,
    /// Only slots that were free in the last generation, whose documents are deleted already.
    free: Vec<Slot>,
}

impl Versions {
    pub(crate) fn new(slots: Vec<Option<Version>>) -> Self {
        let mut by_identity = FxHashMap::with_capacity_and_hasher(slots.len(), Default::default());
        let mut free = Vec::new();
        for (slot, version) in slots.iter().enumerate().rev() {
            match version {
                Some(Version { repo, path, hash, .. }) => {
                    by_identity.insert(identity(repo.as_ref(), path, *hash), slot as Slot);
                }
                None => free.push(slot as Slot),
            }
        }
        Self { slots, by_identity, free }
    }

    pub(crate) fn slots(&self) -> &[Option<Version>] {
        &self.slots
    }

    pub(crate) fn get(&self, slot: Slot) -> Option<&Version> {
        self.slots.get(slot as usize)?.as_ref()
    }

    pub(crate) fn at<'a>(&'a self, slots: &'a [Slot]) -> impl Iterator<Item = &'a Version> {
        slots.iter().filter_map(|&slot| self.get(slot))
    }

    pub(crate) fn knows(&self, repo: &RepoName, path: &str, hash: u64) -> bool {
        self.by_identity.contains_key(&identity(Some(repo), path, hash))
    }

    pub(crate) fn claim(&mut self, repo: Option<&RepoName>, path: &str, hash: u64) -> Claim {
        let identity = identity(repo, path, hash);
        if let Some(&slot) = self.by_identity.get(&identity) {
            return Claim::Known(slot);
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as Slot - 1
        });
        self.by_identity.insert(identity, slot);
        Claim::New(slot)
    }

    pub(crate) fn fill(&mut self, slot: Slot, version: Version) {
        self.slots[slot as usize] = Some(version);
    }

    /// Returns the slots that this frees. Nothing may be claimed afterwards.
    pub(crate) fn keep_only<'a>(&mut self, seen: impl Iterator<Item = &'a Slot>) -> Vec<Slot> {
        let mut is_seen = vec![false; self.slots.len()];
        seen.for_each(|&slot| is_seen[slot as usize] = true);
        let unseen = (0..).zip(&mut self.slots).filter(|(slot, _)| !is_seen[*slot as usize]);
        unseen.filter_map(|(slot, version)| version.take().map(|_| slot)).collect()
    }
}
