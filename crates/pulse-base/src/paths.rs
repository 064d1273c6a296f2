//! Paths as the file system resolves them.

use std::path::{Component, Path, PathBuf};

/// Resolves each `..` by the spelling alone, without asking the disk about links.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
