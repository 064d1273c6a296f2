//! Finds the files of a checkout that may have changed since the last update, without reading them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pulse_store::{RepoName, RepoPath};

use super::digests::Digests;
use super::table::{Checkout, Table};
use crate::storage::catalog::Slot;
use crate::walk::{LARGE_FILE_BYTES, LeftOut, Walker};
use crate::{Repository, Skip, UpdateOptions};

/// The catalog keeps the names of this many files that were too large, or data.
const MAX_UNREAD_NAMES: usize = 1000;
/// A quick update does not list all that is skipped for these reasons, so it keeps the old counts.
const UNCOUNTED: [Skip; 6] = [
    Skip::Gitignore,
    Skip::Dependency,
    Skip::Generated,
    Skip::Excluded,
    Skip::Pulseignore,
    Skip::Knowledge,
];

pub(super) struct Scan<'a> {
    pub(super) repo: &'a RepoName,
    pub(super) root: &'a Path,
    /// Starts with only the versions that are certainly unchanged.
    pub(super) checkout: Checkout,
    /// The files that have to be read.
    pub(super) dirty_files: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl<'a> Scan<'a> {
    pub(super) fn of(
        repo: &'a Repository,
        root: &'a Path,
        table: &Table,
        walker: &Walker,
        options: &UpdateOptions,
    ) -> Self {
        let checkout = Checkout { root: Some(root.to_owned()), ..Checkout::default() };
        let mut scan =
            Self { repo: &repo.name, root, checkout, dirty_files: vec![], warnings: vec![] };
        let earlier = table.checkout(&repo.name, root);
        if !root.is_dir() {
            scan.warnings.extend((root == repo.root).then(|| missing(repo)));
        } else if let Some(earlier) = earlier.filter(|_| options.passes_over(repo, root)) {
            scan.checkout = earlier.clone();
        } else if let (Some(earlier), Some(changed)) = (earlier, &options.changed)
            && let Some(saved) = saved_files(repo, root, changed, earlier, table, walker)
        {
            scan.apply_saves(saved, earlier, table);
        } else {
            scan.walk(walker, earlier.unwrap_or(&Checkout::default()), table);
        }
        if root != repo.root {
            // A worktree would only repeat what is said of its main checkout.
            scan.warnings.clear();
        }
        scan
    }

    /// True if no file was added, changed or removed since `table` was written.
    pub(super) fn agrees_with(&self, table: &Table) -> bool {
        let earlier = table.checkout(self.repo, self.root);
        self.dirty_files.is_empty() && earlier.is_some_and(|it| it.slots == self.checkout.slots)
    }

    fn walk(&mut self, walker: &Walker, earlier: &Checkout, table: &Table) {
        let listing = walker.list(self.root);
        let digests = Digests::of(&listing.files, &earlier.digests);
        let is_unchanged = |path: &str| digests.is_unchanged(path, &earlier.digests);
        self.checkout.slots = slots_where(earlier, table, is_unchanged);
        let paths = listing.files.into_iter().map(|file| file.path);
        self.dirty_files = paths.filter(|path| !is_unchanged(path)).collect();
        self.checkout.digests = digests;
        for left_out in &listing.left_out {
            *self.checkout.skipped.entry(left_out.reason).or_default() += 1;
        }
        let with_reason = |reason| listing.left_out.iter().filter(move |it| it.reason == reason);
        let unread = with_reason(Skip::TooLarge).chain(with_reason(Skip::Unsupported));
        self.checkout.unread = unread.take(MAX_UNREAD_NAMES).cloned().collect();
        if !walker.lists_ignored {
            let uncounted = UNCOUNTED.iter().filter_map(|it| earlier.skipped.get_key_value(it));
            self.checkout.skipped.extend(uncounted);
        }

        let warnings =
            listing.warnings.into_iter().chain(listing.left_out.iter().filter_map(skip_warning));
        self.warnings = warnings.map(|warning| format!("{}: {warning}", self.repo)).collect();
    }

    fn apply_saves(&mut self, saved: Vec<String>, earlier: &Checkout, table: &Table) {
        self.checkout = Checkout {
            slots: slots_where(earlier, table, |path| !saved.iter().any(|saved| saved == path)),
            ..earlier.clone()
        };
        saved.iter().for_each(|path| self.checkout.digests.invalidate(path));
        self.dirty_files = saved;
    }
}

/// The changed paths in this checkout, if all are edits of small indexed files. Any other change
/// may involve the rules on which files count, and needs a full walk.
fn saved_files(
    repo: &Repository,
    root: &Path,
    changed: &[PathBuf],
    earlier: &Checkout,
    table: &Table,
    walker: &Walker,
) -> Option<Vec<String>> {
    const MAX_SAVED_FILES: usize = 32;
    let inner_roots =
        || repo.worktrees.iter().filter(|inner| *inner != root && inner.starts_with(root));
    let is_here = |path: &&PathBuf| {
        path.starts_with(root) && !inner_roots().any(|inner| path.starts_with(inner))
    };
    let here: Vec<_> = changed.iter().filter(is_here).collect();
    if here.len() > MAX_SAVED_FILES {
        return None;
    }
    let known = || table.versions.at(&earlier.slots).map(|version| version.path.as_str());
    let max_bytes = walker.sources.max_file_bytes.min(LARGE_FILE_BYTES);
    let mut saved = Vec::new();
    for file in here {
        let path =
            RepoPath::inside(root, file).filter(|path| !path.file_name().ends_with("ignore"))?;
        let is_known = known().any(|known| known == path.as_str());
        match fs::symlink_metadata(file) {
            Ok(metadata) if is_known && metadata.is_file() && metadata.len() <= max_bytes => {
                saved.push(path.to_string());
            }
            // An editor's temporary file that is already deleted.
            Err(cause)
                if cause.kind() == ErrorKind::NotFound
                    && !known().any(|known| known.starts_with(path.as_str())) => {}
            _ => return None,
        }
    }
    saved.sort();
    saved.dedup();
    Some(saved)
}

fn slots_where(checkout: &Checkout, table: &Table, keep: impl Fn(&str) -> bool) -> Vec<Slot> {
    let is_kept =
        |slot: &Slot| table.versions.get(*slot).is_some_and(|version| keep(&version.path));
    checkout.slots.iter().copied().filter(is_kept).collect()
}

/// A warning for a skipped path that the user would expect to be indexed.
pub(super) fn skip_warning(LeftOut { path, reason }: &LeftOut) -> Option<String> {
    let is_surprising =
        matches!(reason, Skip::NestedRepository | Skip::EmptySubmodule | Skip::Unreadable);
    let hint = is_surprising.then(|| reason.hint(path))??;
    Some(format!("{path} was left out ({reason}); {hint}"))
}

fn missing(Repository { name, root, .. }: &Repository) -> String {
    format!(
        "{name}: {} is gone; if it moved, run `pulse repo edit {name} --path NEW_PATH`, \
         or else `pulse repo remove {name}`",
        root.display()
    )
}
