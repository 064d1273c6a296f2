//! A repository's files at one commit, read from git's objects.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::thread;

use pulse_base::{Environment, Error, Explain, Git, Result};

pub(super) struct Tree {
    git: Git,
    pub(super) repo: String,
    pub(super) commit: String,
    /// Regular files only, sorted by path.
    pub(super) files: Vec<Blob>,
}

pub(super) struct Blob {
    pub(super) path: String,
    pub(super) id: String,
    pub(super) size: usize,
}

impl Tree {
    pub(super) fn at(env: &Environment, repo: &str, root: &Path, revision: &str) -> Result<Self> {
        let git = Git::new(env, root);
        let commit = git.commit(revision).ok_or_else(|| {
            Error::new(format!("repository {repo} has no commit {revision}"))
                .hint("a snapshot is made of commits: commit first, or fetch that revision")
        })?;
        let listing = git.bytes(["ls-tree", "-r", "-z", "--long", "--full-tree", &commit])?;
        let mut files: Vec<_> = listing.split(|&byte| byte == 0).filter_map(regular_file).collect();
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Self { git, repo: repo.to_owned(), commit, files })
    }

    pub(super) fn file(&self, path: &str) -> Option<&Blob> {
        let position = self.files.binary_search_by(|blob| blob.path.as_str().cmp(path));
        position.ok().map(|position| &self.files[position])
    }

    /// The bytes of each blob, through one git process.
    pub(super) fn read(&self, blobs: &[&Blob]) -> Result<Vec<Vec<u8>>> {
        let reading = format!("read the objects of repository {}", self.repo);
        let mut command = self.git.command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = command.spawn().cannot(&reading)?;
        let (requests, answers) = (git.stdin.take(), git.stdout.take());
        let contents = thread::scope(|scope| {
            scope.spawn(|| {
                let ids: String = blobs.iter().flat_map(|blob| [&blob.id, "\n"]).collect();
                // If this write fails, reading the output below fails too.
                requests.map(|mut requests| requests.write_all(ids.as_bytes()))
            });
            let mut answers = BufReader::new(answers.ok_or(io::ErrorKind::BrokenPipe)?);
            blobs.iter().map(|blob| next_object(&mut answers, blob)).collect::<io::Result<_>>()
        });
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
