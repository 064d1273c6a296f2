//! Resolving symlinks and `..` in paths.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// As many symlinks as Linux follows in one path.
pub(crate) const MAX_LINKS: usize = 40;

/// `path` with every symlink resolved, in the letter case used on disk. Neither the path nor
/// a link's target need exist.
pub fn real_path(path: &Path) -> PathBuf {
    let mut links_left = MAX_LINKS;
    dunce::canonicalize(path).unwrap_or_else(|_| follow(PathBuf::new(), path, &mut links_left))
}

fn follow(mut reached: PathBuf, rest: &Path, links_left: &mut usize) -> PathBuf {
    for component in rest.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = reached.pop(),
            Component::Normal(name) => {
                let next = reached.join(name);
                reached = match fs::read_link(&next) {
                    Ok(target) if *links_left > 0 => {
                        *links_left -= 1;
                        follow(reached, &target, links_left)
                    }
                    _ => dunce::canonicalize(&next).unwrap_or(next),
                };
            }
            root => reached.push(root),
        }
    }
    reached
}

/// Resolves each `..` without reading the disk, so symlinks are not followed.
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
