//! Git. [`Git`] runs the command; [`Checkout`] only reads files, which is fast enough for hooks.

mod checkout;
mod remote;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Environment, Error, Result};
pub use checkout::Checkout;
pub use remote::{remote_identity, same_remote, without_credentials};

/// Git sets these for its own hooks, where they would point every command at one repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// The git command, run in one folder.
#[derive(Debug, Clone)]
pub struct Git {
    env: Environment,
    folder: PathBuf,
}

impl Git {
    pub fn new(env: &Environment, folder: impl AsRef<Path>) -> Self {
        Self { env: env.clone(), folder: env.absolute(folder) }
    }

    /// A command that never prompts, does not quote paths, and takes no optional locks.
    pub fn command(&self) -> Command {
        let mut command = self.env.command("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command
            .current_dir(&self.folder)
            .args(["-c", "core.quotePath=false"])
            .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0")])
            .stdin(Stdio::null());
        command
    }

    /// Runs git and returns its standard output. On failure, the error holds its standard error.
    pub fn bytes(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
        let output = self.command().args(args).output().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound if self.folder.is_dir() => {
                Error::new("git was not found").hint("install git, or add it to PATH")
            }
            _ => Error::io("run git in", &self.folder, &cause),
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        Err(Error::new(format!("git failed in {}: {}", self.folder.display(), stderr.trim())))
    }

    /// Like [`Self::bytes`], as text without its last line break.
    pub fn text(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(args)?).trim_end_matches(['\r', '\n']).to_owned())
    }

    /// The paths that a command lists. `args` must include `-z`.
    pub fn paths(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<String>> {
        Ok(self.text(args)?.split_terminator('\0').map(String::from).collect())
    }

    /// The id of the commit that `revision` names, if there is one.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        self.text(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()
    }

    /// The commit that is checked out; `None` before the first one.
    pub fn head(&self) -> Option<String> {
        self.commit("HEAD")
    }

    /// Also true if the two are the same commit.
    pub fn is_ancestor(&self, older: &str, newer: &str) -> bool {
        self.bytes(["merge-base", "--is-ancestor", older, newer]).is_ok()
    }

    /// The address of every remote, `origin` first, without credentials. Remotes that are folders
    /// of this machine are included.
    pub fn remotes(&self) -> Vec<String> {
        let listing =
            self.text(["config", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
        let mut remotes: Vec<_> = listing.lines().filter_map(|line| line.split_once(' ')).collect();
        remotes.sort_by_key(|(key, _)| *key != "remote.origin.url");
        remotes.into_iter().map(|(_, address)| without_credentials(address)).collect()
    }
}
