//! Real git repositories.

use std::fs;
use std::path::PathBuf;

use super::sandbox::write_file;
use super::{Run, Sandbox};

pub(crate) struct Repo<'a> {
    sandbox: &'a Sandbox,
    pub(crate) root: PathBuf,
}

impl<'a> Repo<'a> {
    /// With no files, the repository has no commit either.
    pub(super) fn create(sandbox: &'a Sandbox, root: PathBuf, files: &[(&str, &str)]) -> Self {
        fs::create_dir_all(&root).unwrap();
        let repo = Self { sandbox, root };
        repo.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        for (path, content) in files {
            repo.write(path, content);
        }
        if !files.is_empty() {
            repo.commit("Start");
        }
        repo
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        write_file(self.path(relative), content.as_ref())
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Returns what git printed, less the last newline.
    #[track_caller]
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        self.program("git").args(arguments).ok().stdout.trim_end().to_owned()
    }

    /// Commits everything.
    pub(crate) fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["-c", "maintenance.auto=false", "commit", "--quiet", "--message", message]);
    }

    /// A linked worktree at `root`, on a new branch.
    pub(crate) fn worktree(&self, root: PathBuf, branch: &str) -> Self {
        self.git(&["worktree", "add", "--quiet", "-b", branch, root.to_str().unwrap()]);
        Self { sandbox: self.sandbox, root }
    }

    /// Any program, standing in this repository.
    pub(crate) fn program(&self, program: &str) -> Run {
        self.sandbox.program(program).cwd(&self.root)
    }

    /// Pulse, standing in this repository.
    pub(crate) fn pulse(&self, arguments: &[&str]) -> Run {
        self.sandbox.pulse(arguments).cwd(&self.root)
    }
}
