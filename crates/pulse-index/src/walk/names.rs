//! The names in a checkout that git does not ignore. Git itself is asked wherever it can answer,
//! since no other reader of its rules agrees with it everywhere.

use std::fs;
use std::path::Path;

use pulse_error::Result;
use pulse_store::{Environment, Git};

use super::patterns::{IgnoreFiles, Ruling};
use super::{LeftOut, Skip};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Name {
    pub(super) path: String,
    pub(super) is_tracked: bool,
}

#[derive(Debug, Default)]
pub(super) struct Names {
    /// Sorted. A repository inside this one is one name, without its content.
    pub(super) found: Vec<Name>,
    pub(super) left_out: Vec<LeftOut>,
}

impl Names {
    pub(super) fn from_git(env: &Environment, root: &Path) -> Result<Self> {
        let git = Git::new(env, root);
        let list = |what: [&str; 2]| {
            let command = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--others"];
            git.bytes(command.into_iter().chain(["--exclude-standard"]).chain(what))
        };
        let (seen, ignored) =
            rayon::join(|| list(["--cached", "-t"]), || list(["--ignored", "--directory"]));

        let mut names = Self::default();
        for entry in entries(&seen?) {
            let Some((tag, path)) = entry.split_at_checked("? ".len()) else { continue };
            match str::from_utf8(path) {
                Ok(path) => names.add(path.trim_end_matches('/'), tag != b"? "),
                Err(_) => names.leave_out(&String::from_utf8_lossy(path), Skip::Unreadable),
            }
        }
        for path in entries(&ignored?) {
            names.leave_out(String::from_utf8_lossy(path).trim_end_matches('/'), Skip::Gitignore);
        }
        Ok(names.sorted())
    }

    /// Honours `.gitignore` files, and does not enter the folders for which `closed` has a reason.
    pub(super) fn from_folder(
        root: &Path,
        closed: impl Fn(&str) -> Option<Skip>,
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut names = Self::default();
        let mut ignore_files = IgnoreFiles::default();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let Ok(entries) = fs::read_dir(root.join(&folder)) else {
                names.leave_out(folder.trim_end_matches('/'), Skip::Unreadable);
                continue;
            };
            ignore_files.read(root, &format!("{folder}.gitignore"), warnings);
            for entry in entries.flatten().filter(|entry| entry.file_name() != ".git") {
                let path = format!("{folder}{}", entry.file_name().to_string_lossy());
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if entry.file_name().to_str().is_none() {
                    names.leave_out(&path, Skip::Unreadable);
                } else if let Some(Ruling::Out(_)) = ignore_files.ruling(&path, is_folder) {
                    names.leave_out(&path, Skip::Gitignore);
                } else if !is_folder || entry.path().join(".git").exists() {
                    names.add(&path, false);
                } else if let Some(reason) = closed(&path) {
                    names.leave_out(&path, reason);
                } else {
                    folders.push(path + "/");
                }
            }
        }
        names.sorted()
    }

    pub(super) fn contains(&self, path: &str) -> bool {
        self.found.binary_search_by(|name| name.path.as_str().cmp(path)).is_ok()
    }

    pub(super) fn tracks_anything_in(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let from = &self.found[self.found.partition_point(|name| name.path < prefix)..];
        from.iter().take_while(|name| name.path.starts_with(&prefix)).any(|name| name.is_tracked)
    }

    fn add(&mut self, path: &str, is_tracked: bool) {
        self.found.push(Name { path: path.to_owned(), is_tracked });
    }

    fn leave_out(&mut self, path: &str, reason: Skip) {
        self.left_out.push(LeftOut::new(path, reason));
    }

    fn sorted(mut self) -> Self {
        self.found.sort_by(|a, b| a.path.cmp(&b.path));
        // During a merge, git lists a file once for each side of its conflict.
        self.found.dedup_by(|a, b| a.path == b.path);
        self
    }
}

fn entries(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|entry| !entry.is_empty())
}
