//! Knowledge records, each a Markdown file in the project's `knowledge/` folder.
//!
//! Agents' proposals and Pulse's own suggestions stay in local folders until someone confirms them.

mod anchor;
mod cache;
mod check;
mod duplicates;
mod format;
mod globs;
mod import;
mod operations;
mod proposals;
mod record;
mod review;
mod suggestions;
mod write;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pulse_base::{AtPath, Error, Result, conflict_line, read_text};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Project, RepoPath};
pub use anchor::{Anchor, AnchorState, CodeChange, Effort};
pub(crate) use cache::LoadedCache;
pub use check::{CheckOptions, CheckReport};
pub use duplicates::Stems;
pub use import::{Detected, ImportState, Offer, body_of};
pub use operations::{Changes, Draft, Filter};
pub use proposals::Proposal;
pub use record::{Kind, MAX_BODY_BYTES, Origin, Record, Scope, Status};
pub use review::{Duplicate, Review};

pub(crate) const FOLDER: &str = "knowledge";
const MAX_FILE_BYTES: usize = MAX_BODY_BYTES + (64 << 10);

/// A project's knowledge. Anchors are returned unchecked; [`crate::Location::check_anchors`] sets
/// their states.
#[derive(Debug, Clone, Copy)]
pub struct Knowledge<'a> {
    project: &'a Project,
}

/// The readable records in file-name order, and an error for each unreadable file.
#[derive(Debug, Default)]
pub struct Listing {
    pub records: Vec<Record>,
    pub problems: Vec<Error>,
    /// The unreadable files that hold a merge conflict.
    pub conflicted: Vec<PathBuf>,
}

impl Project {
    pub fn knowledge(&self) -> Knowledge<'_> {
        Knowledge { project: self }
    }
}

impl Knowledge<'_> {
    /// The folder of the project's records, then that of proposals. Neither need exist.
    pub fn folders(&self) -> [PathBuf; 2] {
        [self.project.directory().join(FOLDER), self.local_dir().join("proposals")]
    }

    fn local_dir(&self) -> PathBuf {
        self.project.home().local_dir(self.project.id())
    }

    /// The first of [`Self::folders`], in the registered directory rather than a worktree's copy.
    pub fn registered_folder(&self) -> PathBuf {
        self.project.registered_directory().join(FOLDER)
    }

    /// The paths of all record files.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for folder in self.folders() {
            let from = files.len();
            collect_files(&folder, &mut files)?;
            files[from..].sort();
        }
        Ok(files)
    }

    /// Reads every record. A bad file is reported, and the others are still returned.
    pub fn list(&self) -> Result<Listing> {
        let stamp = self.stamp();
        let mut listing = Listing::default();
        let mut positions = HashMap::new();
        for file in self.files()? {
            match self.read(&file) {
                Ok(Some(record)) => match positions.entry(record.id.clone()) {
                    Entry::Occupied(taken) => listing.resolve_duplicate(*taken.get(), record),
                    Entry::Vacant(free) => {
                        free.insert(listing.records.len());
                        listing.records.push(record);
                    }
                },
                Ok(None) => {}
                Err(problem) => {
                    listing.problems.push(problem);
                    let text = read_text(&file, MAX_FILE_BYTES).ok().flatten();
                    listing.conflicted.extend(text.and_then(|it| conflict_line(&it)).map(|_| file));
                }
            }
        }
        self.save_cache(stamp, &listing);
        Ok(listing)
    }

    /// The record in one of [`Self::files`]; `None` if the file has gone.
    pub fn read(&self, file: &Path) -> Result<Option<Record>> {
        let Some(text) = read_text(file, MAX_FILE_BYTES)? else { return Ok(None) };
        self.parse(&text, file).map(Some)
    }

    /// The record `id`, if there is one. Unless it has moved, no other record is read.
    pub fn find(&self, id: &str) -> Result<Option<Record>> {
        let cached = self.cached_file_of(id).and_then(|file| self.read(&file).ok()?);
        match cached.filter(|record| record.id == id) {
            Some(record) => Ok(Some(record)),
            None => Ok(self.list()?.records.into_iter().find(|record| record.id == id)),
        }
    }

    /// The record or suggestion with this id, or the only one whose id starts with it.
    pub fn get(&self, id: &str) -> Result<Record> {
        let Listing { mut records, problems, .. } = self.list()?;
        records.extend(self.suggestions()?);
        if let Some(exact) = records.iter().position(|record| record.id == id) {
            return Ok(records.swap_remove(exact));
        }
        records.retain(|record| id.len() >= 4 && record.id.starts_with(id));
        let (message, hint) = match (records.len(), problems.first()) {
            (1, _) => return Ok(records.remove(0)),
            (0, None) => {
                ("there is no record", "`pulse knowledge list` shows their ids".to_owned())
            }
            (0, Some(problem)) => ("there is no readable record", problem.to_string()),
            _ => ("several records start with", "give more of the id".to_owned()),
        };
        Err(Error::invalid("id", format!("{message} {id:?}")).hint(hint))
    }

    /// Parses `text` as the content of `file`, without reading that file.
    pub fn parse(&self, text: &str, file: &Path) -> Result<Record> {
        let [shared, proposals] = self.folders();
        let name = RepoPath::inside(&shared, file).or_else(|| RepoPath::inside(&proposals, file));
        let mut record = format::parse(text, file, name.as_ref().map_or("", RepoPath::as_str))?;
        record.proposed = file.starts_with(proposals) || self.is_suggestion(file);
        if let Some(repo) = &record.repo {
            self.project.repo(repo.as_str()).map_err(|cause| cause.within(file.display()))?;
        }
        Ok(record)
    }
}

impl Listing {
    /// Of two files with one id, keeps the one whose name Pulse generated, and reports the other.
    fn resolve_duplicate(&mut self, position: usize, mut copy: Record) {
        let kept = &mut self.records[position];
        // A confirmation that was interrupted leaves its proposal behind.
        if copy.proposed && !kept.proposed {
            return;
        }
        if format::is_named_for(&copy.file, &copy.id) && !format::is_named_for(&kept.file, &kept.id)
        {
            std::mem::swap(kept, &mut copy);
        }
        let (file, original) = (copy.file.display(), kept.file.display());
        let message = format!("{file}: the id {} is already used by {original}", copy.id);
        self.problems
            .push(Error::invalid("id", message).hint("delete its `id` line to have one made"));
    }
}

/// Skips symlinks, since one that a teammate committed could point to any file on this machine.
fn collect_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries.at("read", folder)?,
    };
    for entry in entries.flatten() {
        let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if kind.is_dir() {
            collect_files(&path, files)?;
        } else if kind.is_file() && is_record_file(&path) {
            files.push(path);
        }
    }
    Ok(())
}

/// Whether a file in a folder of knowledge is read as a record.
pub fn is_record_file(path: impl AsRef<Path>) -> bool {
    let extension = path.as_ref().extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}

/// Sixteen hexadecimal digits.
pub fn hash(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
