//! Patterns in `.gitignore` syntax, and the ignore files of a tree.

use std::path::Path;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

const MAX_IGNORE_FILE_BYTES: usize = 1024 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ruling<'a> {
    /// By this pattern.
    Out(&'a str),
    /// By a pattern that starts with `!`.
    In,
}

#[derive(Debug, Clone)]
pub(crate) struct Patterns(Gitignore);

impl Patterns {
    /// A pattern that cannot be understood is reported, and the rest still apply.
    pub(crate) fn new<'a>(
        lines: impl IntoIterator<Item = &'a str>,
        mut complain: impl FnMut(usize, ignore::Error),
    ) -> Self {
        let mut builder = GitignoreBuilder::new(".");
        for (number, line) in (1..).zip(lines) {
            if let Err(cause) = builder.add_line(None, unpadded(line)) {
                complain(number, cause);
            }
        }
        Self(builder.build().unwrap_or_else(|cause| {
            complain(1, cause);
            Gitignore::empty()
        }))
    }

    /// About `path` itself, whatever is said of the folders above it.
    pub(crate) fn ruling(&self, path: &str, is_folder: bool) -> Option<Ruling<'_>> {
        match self.0.matched(path, is_folder) {
            Match::None => None,
            Match::Ignore(glob) => Some(Ruling::Out(glob.original())),
            Match::Whitelist(_) => Some(Ruling::In),
        }
    }

    /// Whether the file, or a folder above it, is ruled out.
    pub(crate) fn cover(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file, false).is_ignore()
    }
}

/// A space after a backslash is part of the name.
fn unpadded(line: &str) -> &str {
    if line.ends_with("\\ ") { line.trim_start() } else { line.trim() }
}

/// The ignore files of one name in a tree. The nearest one that speaks of a path decides.
#[derive(Debug, Default)]
pub(super) struct IgnoreFiles {
    /// Each with its folder, which is empty or ends in `/`. Outer folders come first.
    files: Vec<(String, Patterns)>,
}

impl IgnoreFiles {
    /// Reads `path`, if it exists. Those of the folders above it must have been read before.
    pub(super) fn read(&mut self, root: &Path, path: &str, warnings: &mut Vec<String>) {
        let text = match pulse_base::read_text(root.join(path), MAX_IGNORE_FILE_BYTES) {
            Ok(Some(text)) => text.replace("\r\n", "\n"),
            Ok(None) => return,
            Err(error) => return warnings.push(error.to_string()),
        };
        let patterns = Patterns::new(text.split(['\n', '\r']), |line, cause| {
            warnings.push(format!("{path}:{line}: {cause}; correct the line, which has no effect"));
        });
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        self.files.push((folder.to_owned(), patterns));
    }

    pub(super) fn ruling(&self, path: &str, is_folder: bool) -> Option<Ruling<'_>> {
        self.files.iter().rev().find_map(|(folder, patterns)| {
            patterns.ruling(path.strip_prefix(folder.as_str())?, is_folder)
        })
    }
}
