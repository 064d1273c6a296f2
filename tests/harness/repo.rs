//! Real git repositories.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::write_file;
use crate::{Run, Sandbox};

pub struct Repo<'a> {
    sandbox: &'a Sandbox,
    pub root: PathBuf,
}

impl<'a> Repo<'a> {
    /// With no files, the repository has no commit either.
    pub(crate) fn create(sandbox: &'a Sandbox, root: PathBuf, files: &[(&str, &str)]) -> Self {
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

    /// A clone of the repository at `source`, which may be in another sandbox.
    pub fn clone_of(sandbox: &'a Sandbox, source: &str, name: &str, options: &[&str]) -> Self {
        let arguments = ["clone", "--quiet", "--template=", source, name];
        sandbox.program("git").args(arguments).args(options).ok();
        Self { sandbox, root: sandbox.path("code").join(name) }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        write_file(self.path(relative), content.as_ref())
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Returns what git printed, without the last newline.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.program("git").args(arguments).ok().stdout.trim_end().to_owned()
    }

    /// Commits everything.
    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["-c", "maintenance.auto=false", "commit", "--quiet", "--message", message]);
    }

    /// A linked worktree at `root`, on a new branch.
    pub fn worktree(&self, root: PathBuf, branch: &str) -> Self {
        self.git(&["worktree", "add", "--quiet", "-b", branch, root.to_str().unwrap()]);
        Self { sandbox: self.sandbox, root }
    }

    /// Any program, run in this repository.
    pub fn program(&self, program: &str) -> Run {
        self.sandbox.program(program).cwd(&self.root)
    }

    /// Pulse, run in this repository.
    pub fn pulse(&self, arguments: &[&str]) -> Run {
        self.sandbox.pulse(arguments).cwd(&self.root)
    }
}
