//! The folders in which a change can matter to the index.

use std::fs;
use std::path::{Path, PathBuf};

use pulse_base::{Environment, Result};
use rustc_hash::FxHashSet;

use super::Walker;
use crate::Sources;

/// Every folder of the checkout at `root`, except ignored ones, dependencies and other checkouts.
/// Empty folders are included, since a file may be saved in one.
pub fn folders_to_watch(env: &Environment, sources: &Sources, root: &Path) -> Result<Vec<PathBuf>> {
    let listing = Walker::new(env, sources, &mut Vec::new()).list(root);
    let left_out = listing.left_out.iter().map(|left_out| &left_out.path);
    let skipped_folders: FxHashSet<_> =
        left_out.chain(&listing.skipped_folders).map(Path::new).collect();
    // Git may track a file inside a folder that it otherwise ignores.
    let needed: FxHashSet<_> =
        listing.files.iter().flat_map(|file| Path::new(&file.path).ancestors()).collect();
    let is_open = |folder: &PathBuf| {
        let relative = folder.strip_prefix(root).unwrap_or(folder);
        needed.contains(relative)
            || !(skipped_folders.contains(relative) || relative.ends_with(".git"))
    };

    let mut watched = vec![root.to_owned()];
    let mut next = 0;
    while let Some(folder) = watched.get(next) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let children = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        watched.extend(children.map(|entry| entry.path()).filter(is_open));
        next += 1;
    }
    Ok(watched)
}
