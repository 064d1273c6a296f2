//! A repository's files at one commit, read from git's objects.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use pulse_base::{Environment, Error, Explain, Git, Result, at_once, decode};

use super::paths::ListedPaths;
use super::patterns::{IgnoreFiles, PULSEIGNORE};
use super::rules::Rules;
use super::{LeftOut, Skip, Walker};
use crate::Sources;

pub struct Tree {
    env: Environment,
    root: PathBuf,
    pub repo: String,
    pub commit: String,
    /// Regular files only, sorted by path.
    pub files: Vec<Blob>,
}

pub struct Blob {
    pub path: String,
    pub id: String,
    pub size: usize,
}

/// The files of a [`Tree`], split by the rules that the index has for a checkout.
pub struct Counted<'a> {
    pub files: Vec<&'a Blob>,
    /// Files only, sorted by path.
    pub left_out: Vec<LeftOut>,
}

impl Tree {
    pub fn at(env: &Environment, repo: &str, root: &Path, revision: &str) -> Result<Self> {
        let git = Git::new(env, root);
        let commit = git.commit(revision).ok_or_else(|| {
            Error::new(format!("repository {repo} has no commit {revision}"))
                .hint("only commits are published: commit first, or fetch that revision")
        })?;
        let listing = git.bytes(["ls-tree", "-r", "-z", "--long", "--full-tree", &commit])?;
        let mut files: Vec<_> = listing.split(|&byte| byte == 0).filter_map(regular_file).collect();
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Self { env: env.clone(), root: root.to_owned(), repo: repo.to_owned(), commit, files })
    }

    pub fn file(&self, path: &str) -> Option<&Blob> {
        let position = self.files.binary_search_by(|blob| blob.path.as_str().cmp(path));
        position.ok().map(|position| &self.files[position])
    }

    /// Applies the committed `.pulseignore` files and Pulse's own rules. What is read from a
    /// commit gets published, so the `.pulseignore` files on disk can leave out more, and an invalid
    /// pattern is an error: it may be meant to hide a file.
    pub fn counted(&self, sources: &Sources) -> Result<Counted<'_>> {
        let mut problems = Vec::new();
        let paths = ListedPaths::of_tracked(self.files.iter().map(|blob| blob.path.as_str()));
        let walker = Walker::new(&self.env, sources, &mut problems);
        let mut rules = Rules::with(&walker, &self.root, self.ignore_files(&mut problems)?);
        rules.decide_folders(&paths);
        let mut on_disk = IgnoreFiles::default();
        on_disk.read(&self.root, PULSEIGNORE, &mut problems);
        for folder in paths.folders() {
            on_disk.read(&self.root, &format!("{folder}/{PULSEIGNORE}"), &mut problems);
        }
        if let Some(problem) = problems.first() {
            return Err(Error::new(format!("{}: {problem}", self.repo)));
        }

        let mut counted = Counted { files: Vec::new(), left_out: Vec::new() };
        for blob in &self.files {
            let ignored = on_disk.ignores(&blob.path).then_some(Skip::Pulseignore);
            let by_rules = || rules.blob_skip_reason(&blob.path, blob.size as u64);
            // It names what must stay private. The index drops it once it has read it.
            let is_rules = IgnoreFiles::is_pulseignore(&blob.path).then_some(Skip::Unsupported);
            match ignored.or_else(by_rules).or(is_rules) {
                Some(reason) => counted.left_out.push(LeftOut::new(&blob.path, reason)),
                None => counted.files.push(blob),
            }
        }
        Ok(counted)
    }

    fn ignore_files(&self, problems: &mut Vec<String>) -> Result<IgnoreFiles> {
        let is_ignore_file = |blob: &&Blob| IgnoreFiles::is_pulseignore(&blob.path);
        let blobs: Vec<_> = self.files.iter().filter(is_ignore_file).collect();
        let mut files = IgnoreFiles::default();
        for (blob, bytes) in blobs.iter().zip(self.read(&blobs)?) {
            files.add(&blob.path, &decode(&bytes).unwrap_or_default(), problems);
        }
        Ok(files)
    }

    /// The bytes of each blob, through one git process.
    pub fn read(&self, blobs: &[&Blob]) -> Result<Vec<Vec<u8>>> {
        let reading = format!("read the objects of repository {}", self.repo);
        let mut command = Git::new(&self.env, &self.root).command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = command.spawn().cannot(&reading)?;
        let (requests, answers) = (git.stdin.take(), git.stdout.take());
        let ask = || {
            let ids: String = blobs.iter().flat_map(|blob| [&blob.id, "\n"]).collect();
            requests.map(|mut requests| requests.write_all(ids.as_bytes()))
        };
        let read = || {
            let mut answers = BufReader::new(answers.ok_or(io::ErrorKind::BrokenPipe)?);
            blobs.iter().map(|blob| next_object(&mut answers, blob)).collect::<io::Result<_>>()
        };
        // If asking fails, reading fails too.
        let (_, contents) = at_once(ask, read)?;
        git.wait().cannot(&reading)?;
        contents.cannot(&reading)
    }
}

/// Parses `MODE TYPE ID SIZE\tPATH`, leaving out symlinks and submodules.
fn regular_file(entry: &[u8]) -> Option<Blob> {
    let (about, path) = str::from_utf8(entry).ok()?.split_once('\t')?;
    match about.split_whitespace().collect::<Vec<_>>()[..] {
        ["100644" | "100755", "blob", id, size] => {
            Some(Blob { path: path.to_owned(), id: id.to_owned(), size: size.parse().ok()? })
        }
        _ => None,
    }
}

fn next_object(answers: &mut impl BufRead, blob: &Blob) -> io::Result<Vec<u8>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    if header.trim_end() != format!("{} blob {}", blob.id, blob.size) {
        return Err(io::Error::other(format!("{} is missing", blob.path)));
    }
    let mut content = vec![0; blob.size];
    Read::read_exact(answers, &mut content)?;
    answers.read_line(&mut String::new())?;
    Ok(content)
}
