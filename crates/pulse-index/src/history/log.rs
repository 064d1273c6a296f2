//! Reads commits from git.

use std::path::Path;

use pulse_base::{Environment, Git, Result};
use pulse_store::RepoName;
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_MESSAGE_BYTES: usize = 4000;
const MAX_FILES: usize = 3000;
/// This many hashes fit on a Windows command line.
const COMMITS_PER_CALL: usize = 500;
/// Starts each commit in git's output.
pub(super) const SEPARATOR: char = '\x01';

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    pub repo: RepoName,
    pub hash: String,
    pub author: String,
    /// When it was written, in RFC 3339.
    pub date: String,
    /// With secrets masked.
    pub message: String,
    /// With their paths at the time. The list may be cut short.
    pub files: Vec<ChangedFile>,
    pub file_count: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    pub path: String,
    pub change: Change,
    /// The earlier path of a renamed file.
    pub from: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "FileChange")]
pub enum Change {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// The history of one checkout.
pub struct Log {
    pub(super) git: Git,
    repo: RepoName,
}

impl Log {
    pub fn new(env: &Environment, repo: &RepoName, root: &Path) -> Self {
        Self { git: Git::new(env, root), repo: repo.clone() }
    }

    /// Runs git so that a partial clone fetches nothing, and a path is never a pattern.
    pub(super) fn run(&self, arguments: &[&str]) -> Result<String> {
        self.git.text(["-c", "protocol.allow=never", "--literal-pathspecs"].iter().chain(arguments))
    }

    /// `git log`, whatever the user has configured for its output.
    pub(super) fn log(&self, arguments: &[&str]) -> Result<String> {
        let plain = "log --root --no-color --no-show-signature --no-ext-diff --no-textconv \
                     --no-notes --encoding=UTF-8";
        self.run(&plain.split(' ').chain(arguments.iter().copied()).collect::<Vec<_>>())
    }

    /// The hashes of the latest commits that are not merges, newest first.
    pub(super) fn latest(&self, count: usize) -> Result<Vec<String>> {
        let count = format!("--max-count={count}");
        let hashes = self.run(&["rev-list", "--no-merges", &count, "HEAD", "--"])?;
        Ok(hashes.lines().map(str::to_owned).collect())
    }

    /// In the same order.
    pub(super) fn commits(&self, hashes: &[&str]) -> Result<Vec<Commit>> {
        // Only exact renames are asked for, since finding the others reads every file's content.
        let format = "--format=%x01%H%x00%an%x00%aI%x00%B";
        let options = ["-z", "--no-walk=unsorted", "--name-status", "-M100%", format];
        let mut commits = Vec::new();
        for hashes in hashes.chunks(COMMITS_PER_CALL) {
            let output = self.log(&[&options, hashes, &["--"]].concat())?;
            let mut fields = output.split('\0').peekable();
            commits.extend(std::iter::from_fn(|| self.parse(&mut fields)));
        }
        Ok(commits)
    }

    fn parse(&self, fields: &mut std::iter::Peekable<std::str::Split<char>>) -> Option<Commit> {
        let hash = fields.next()?.trim_start().strip_prefix(SEPARATOR)?.to_owned();
        let (author, date) = (fields.next()?.to_owned(), fields.next()?.to_owned());
        let mut message = mask_secrets(fields.next()?.trim()).into_owned();
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));

        let mut files = Vec::new();
        let is_status = |field: &&str| field.trim_start().starts_with(char::is_alphabetic);
        while let Some(status) = fields.next_if(is_status) {
            let (change, from) = match status.trim_start().as_bytes()[0] {
                b'A' => (Change::Added, None),
                b'D' => (Change::Deleted, None),
                b'R' => (Change::Renamed, Some(fields.next()?.to_owned())),
                _ => (Change::Modified, None),
            };
            files.push(ChangedFile { path: fields.next()?.to_owned(), change, from });
        }
        let file_count = files.len();
        files.truncate(MAX_FILES);
        Some(Commit { repo: self.repo.clone(), hash, author, date, message, files, file_count })
    }
}

impl Commit {
    pub fn short_hash(&self) -> &str {
        self.hash.get(..10).unwrap_or(&self.hash)
    }

    pub fn day(&self) -> &str {
        self.date.split('T').next().unwrap_or_default()
    }

    /// As in `a.py, b.py (added), and 3 more`.
    pub fn list_files(&self) -> String {
        let describe = |file: &ChangedFile| match file.change {
            Change::Modified => file.path.clone(),
            change => format!("{} ({change})", file.path),
        };
        let more = self.file_count - self.files.len();
        let more = (more > 0).then(|| format!("and {more} more"));
        self.files.iter().map(describe).chain(more).collect::<Vec<_>>().join(", ")
    }

    /// Each old path with its new one. A file that was deleted, while one of the same name was
    /// added, counts as moved.
    pub(super) fn moves(&self) -> Vec<(&str, &str)> {
        let with = |change| self.files.iter().filter(move |file| file.change == change);
        let by_name =
            |file: &'_ ChangedFile| Path::new(&file.path).file_name().map(ToOwned::to_owned);
        let added: rustc_hash::FxHashMap<_, _> =
            with(Change::Added).map(|file| (by_name(file), file.path.as_str())).collect();
        let moved = with(Change::Deleted)
            .filter_map(|file| Some((file.path.as_str(), *added.get(&by_name(file))?)));
        let renamed =
            self.files.iter().filter_map(|it| Some((it.from.as_deref()?, it.path.as_str())));
        moved.chain(renamed).collect()
    }
}
