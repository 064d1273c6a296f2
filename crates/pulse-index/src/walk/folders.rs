//! Folders of dependencies and of generated files. A name that people also give to their own
//! source, such as `build` or `vendor`, needs more evidence than the name.

use pulse_syntax::{FolderKind, build_files};

use super::Skip;
use super::paths::ListedPaths;

/// Files by which a tool marks a folder as its own.
pub(super) const MARKERS: &[(&str, Skip)] =
    &[("pyvenv.cfg", Skip::Dependency), ("CACHEDIR.TAG", Skip::Generated)];

/// What package managers leave in a folder of copied dependencies.
const VENDOR_MARKERS: &[&str] = &["modules.txt", "autoload.php", "Manifest.lock"];

pub(super) fn by_name(folder: &str) -> Option<Skip> {
    match kind_of(folder)? {
        FolderKind::Installed => Some(Skip::Dependency),
        FolderKind::Cache => Some(Skip::Generated),
        FolderKind::Vendored | FolderKind::Output => None,
    }
}

pub(super) fn by_content(folder: &str, paths: &ListedPaths) -> Option<Skip> {
    let holds = |file: &str| paths.contains(&format!("{folder}/{file}"));
    if let Some((_, reason)) = MARKERS.iter().find(|(marker, _)| holds(marker)) {
        return Some(*reason);
    }
    let parent = &folder[..folder.rfind('/').map_or(0, |slash| slash + 1)];
    // An untracked folder beside a build file was made by the build.
    let is_built = || {
        build_files().any(|file| paths.contains(&format!("{parent}{file}")))
            && !paths.tracks_anything_in(folder)
    };
    match kind_of(folder)? {
        FolderKind::Vendored => {
            (VENDOR_MARKERS.iter().copied().any(holds) || is_built()).then_some(Skip::Dependency)
        }
        FolderKind::Output => is_built().then_some(Skip::Generated),
        FolderKind::Installed | FolderKind::Cache => None,
    }
}

pub(super) fn kind_of(folder: &str) -> Option<FolderKind> {
    FolderKind::of(folder.rsplit('/').next()?)
}
