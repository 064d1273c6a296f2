//! The working tree in which an owner changes one repository, and what it has changed there.

use std::fs;
use std::path::{Path, PathBuf};

use pulse_base::{AtPath, Checkout, Environment, Error, Explain, Git, Result};
use pulse_store::{Location, Project, RepoName};
use serde::{Deserialize, Serialize};

const MAX_SUBJECT_CHARS: usize = 72;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    /// The user's own checkout, where changes are left uncommitted.
    InPlace,
    /// A git worktree in the task's folder, on a branch of its own.
    Worktree,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tree {
    pub repo: RepoName,
    pub path: PathBuf,
    /// `None` in the user's own checkout.
    pub branch: Option<String>,
    /// The git tree of the files before the owner began.
    base: String,
    /// The git tree of the files after the latest implement stage.
    latest: String,
}

impl Tree {
    /// Safe to repeat after a kill.
    pub(crate) fn prepare(
        location: &Location,
        repo: &RepoName,
        isolation: Isolation,
        task_folder: &Path,
    ) -> Result<Self> {
        let clone = location.project.existing_path_of(repo)?;
        let (checkout, env) =
            (location.checkout_of(repo).unwrap_or(clone), location.project.home().env());
        let (path, branch) = match isolation {
            Isolation::InPlace => (checkout.to_owned(), None),
            Isolation::Worktree => {
                let branch =
                    format!("pulse/task-{}", task_folder.file_name().unwrap_or_default().display());
                let path = task_folder.join("repos").join(repo.as_str());
                add_worktree(env, checkout, &path, &branch).map_err(|error| error.within(repo))?;
                (path, Some(branch))
            }
        };
        let base = snapshot(env, &path)?;
        Ok(Self { repo: repo.clone(), path, branch, latest: base.clone(), base })
    }

    pub(crate) fn note_changes(&mut self, env: &Environment) -> Result<()> {
        self.latest = snapshot(env, &self.path)?;
        Ok(())
    }

    pub fn has_changes(&self) -> bool {
        self.latest != self.base
    }

    pub fn diff(&self, env: &Environment) -> Result<String> {
        let options = ["diff-tree", "--patch", "--find-renames", &self.base, &self.latest];
        Ok(String::from_utf8_lossy(&Git::new(env, &self.path).bytes(options)?).into_owned())
    }

    /// Commits the reviewed tree to the branch, leaving out files that the check created later.
    pub(crate) fn commit(&self, env: &Environment, message: &str) -> Result<()> {
        let git = Git::new(env, &self.path);
        if self.branch.is_none() || git.text(["rev-parse", "HEAD^{tree}"])? == self.latest {
            return Ok(());
        }
        let subject: String =
            message.lines().take(1).flat_map(str::chars).take(MAX_SUBJECT_CHARS).collect();
        let message = if subject == message { subject } else { format!("{subject}\n\n{message}") };
        let has_no_identity = git.text(["var", "GIT_COMMITTER_IDENT"]).is_err();
        let identity =
            ["-c", "user.name=Pulse", "-c", "user.email="].into_iter().filter(|_| has_no_identity);
        let commit =
            git.text(identity.chain(["commit-tree", "-p", "HEAD", "-m", &message, &self.latest]))?;
        git.text(["reset", "--quiet", &commit]).map(drop)
    }

    /// Commits whatever is in the worktree first, so that removing it loses nothing.
    pub(crate) fn remove(&self, project: &Project, description: &str) -> Result<()> {
        let env = project.home().env();
        let Some(checkout) = Checkout::at(&self.path).filter(|_| self.branch.is_some()) else {
            return Ok(());
        };
        let whole = Self { latest: snapshot(env, &self.path)?, ..self.clone() };
        whole.commit(env, &format!("Left over from: {description}"))?;
        let remove = ["worktree", "remove", "--force"].map(Path::new).into_iter();
        Git::new(env, checkout.common_dir).text(remove.chain([self.path.as_path()])).map(drop)
    }
}

fn add_worktree(env: &Environment, checkout: &Path, path: &Path, branch: &str) -> Result<()> {
    let git = Git::new(env, checkout);
    if git.head().is_none() {
        return Err(Error::new("there is no commit to start from").hint("commit something first"));
    }
    // An existing folder is left over from an interrupted set-up, so it contains no agent's work.
    if path.exists() {
        fs::remove_dir_all(path).at("delete", path)?;
    }
    // Disable git hooks, which are meant for the user's own checkouts.
    let no_hooks = format!("core.hooksPath={}", path.with_file_name(".no-hooks").display());
    let path = path.to_string_lossy();
    git.text([
        "-c", &no_hooks, "worktree", "add", "--quiet", "--force", "--force", "--detach", &path,
    ])?;
    Git::new(env, &*path).text(["-c", &no_hooks, "checkout", "--quiet", "-B", branch]).map(drop)
}

/// Writes the working files as a git tree, using a copy of the index to leave the real one
/// unchanged.
fn snapshot(env: &Environment, root: &Path) -> Result<String> {
    let checkout = Checkout::at(root).ok_or_else(|| {
        Error::new(format!("{} is no longer a git checkout", root.display()))
            .hint("start a new task")
    })?;
    let scratch = tempfile::tempdir().cannot("create a temporary folder")?;
    let (real, copy) = (checkout.git_dir.join("index"), scratch.path().join("index"));
    if let Ok(written) = fs::metadata(&real).and_then(|index| index.modified()) {
        // Keep the index's mtime. With a newer one, git could miss a file edited in the same
        // instant.
        let dated = |_| fs::File::options().write(true).open(&copy)?.set_modified(written);
        fs::copy(&real, &copy).and_then(dated).at("copy", &real)?;
    }
    let git = |arguments: &[&str]| -> Result<String> {
        let mut command = Git::new(env, root).command();
        let output =
            command.env("GIT_INDEX_FILE", &copy).args(arguments).output().cannot("run git")?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        output.status.success().then(|| text(&output.stdout)).ok_or_else(|| {
            Error::new(format!("git failed in {}: {}", root.display(), text(&output.stderr)))
        })
    };
    git(&["add", "--all"])?;
    git(&["write-tree"])
}
