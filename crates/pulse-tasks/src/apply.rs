//! Bringing a finished task's branches into the user's checkouts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use pulse_base::{Checkout, Environment, Error, Explain, Git, Result};
use pulse_store::{Location, RepoName};
use serde::Serialize;

use crate::tree::{Tree, commit_tree};
use crate::{Isolation, LockedTask, Status};

/// What git leaves in its folder during a merge or the like, or while another git is running.
const BUSY_MARKERS: &[&str] = &[
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "rebase-merge",
    "rebase-apply",
    "index.lock",
];

/// What applying a task does to one checkout.
#[derive(Debug, Serialize)]
pub struct Landing {
    pub repo: RepoName,
    pub path: PathBuf,
    /// The user's branch.
    pub into: String,
    pub action: Action,
    pub files: Vec<String>,
    /// The tip of the task's branch, and the tree that the checkout will have.
    #[serde(skip)]
    result: (String, String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    FastForward,
    /// The user's branch has moved on since the task began.
    Merge,
    UpToDate,
}

impl LockedTask {
    /// What applying the task would do, in dependency order. Fails, naming every obstacle, unless
    /// all of its repositories can take it.
    pub fn plan_landing(&self, location: &Location) -> Result<Vec<Landing>> {
        let task = self.task().clone();
        if task.isolation == Isolation::InPlace {
            return Err(Error::new(format!("task {} was done in your checkouts", task.id))
                .hint("its changes are there, uncommitted"));
        }
        if task.status != Status::Done {
            return Err(Error::new(format!("task {} is not done", task.id))
                .hint(format!("finish it with `pulse task resume {}`", task.id)));
        }
        let plan = |tree: &Tree| {
            let root = self.users_checkout(location, &tree.repo)?;
            Landing::plan(location.project.home().env(), tree, root)
        };
        let changed = task.trees().filter(|tree| tree.has_changes());
        let plans =
            changed.map(|tree| plan(tree).map_err(|error| format!("  {}: {error}", tree.repo)));
        let (landings, obstacles): (Vec<_>, Vec<_>) = plans.partition_result();
        if obstacles.is_empty() {
            return Ok(landings);
        }
        Err(Error::new(format!("nothing was applied:\n{}", obstacles.join("\n"))))
    }

    /// Safe to repeat if it stops part of the way.
    pub fn land(&self, env: &Environment, landings: &[Landing]) -> Result<()> {
        let task = self.task().clone();
        let message = format!("Merge task {}: {}", task.id, task.description);
        for (done, landing) in landings.iter().enumerate() {
            landing.carry_out(env, &message).map_err(|error| {
                let applied = landings[..done].iter().map(|landing| &landing.repo).join(", ");
                let applied = if done == 0 { "none" } else { &applied };
                error
                    .within(&landing.repo)
                    .hint(format!("applied so far: {applied}; mend this and apply again"))
            })?;
        }
        self.update(|task| task.applied_at = Some(env.now()))
    }
}

impl Landing {
    fn plan(env: &Environment, tree: &Tree, root: &Path) -> Result<Self> {
        let (git, branch) = (Git::new(env, root), tree.branch.as_deref().unwrap_or_default());
        let into = current_branch(root)?;
        let tip = (git.commit(&format!("refs/heads/{branch}")))
            .ok_or_else(|| Error::new(format!("the branch {branch} is gone")))?;
        let (action, result) = match &tree.start {
            _ if git.is_ancestor(&tip, "HEAD") => (Action::UpToDate, "HEAD".to_owned()),
            // Merging would bring in that commit's history too.
            Some(start) if !git.is_ancestor(start, "HEAD") => {
                return Err(Error::new(format!("{into} lacks the commit that the task began at"))
                    .hint(format!("switch back, or run `git cherry-pick {start:.12}..{branch}`")));
            }
            _ if git.is_ancestor("HEAD", &tip) => (Action::FastForward, tip.clone()),
            _ => (Action::Merge, merged_tree(&git, branch, &tip)?),
        };
        let files = git.paths(["diff-tree", "-r", "-z", "--name-only", "HEAD", &result])?;
        let endangered = uncommitted_among(&git, root, &files)?;
        if !endangered.is_empty() {
            let message =
                format!("your uncommitted {} would be overwritten", endangered.join(", "));
            return Err(Error::new(message).hint("commit, stash or move that work"));
        }
        let (repo, path) = (tree.repo.clone(), root.to_owned());
        Ok(Self { repo, path, into, action, files, result: (tip, result) })
    }

    fn carry_out(&self, env: &Environment, message: &str) -> Result<()> {
        let (git, (tip, tree)) = (Git::new(env, &self.path), &self.result);
        let commit = match self.action {
            Action::UpToDate => return Ok(()),
            Action::FastForward => tip.clone(),
            Action::Merge => commit_tree(&git, tree, &["HEAD", tip], message)?,
        };
        let flags =
            ["--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash"];
        git.text(["merge"].into_iter().chain(flags).chain([&*commit])).map(drop)
    }
}

fn current_branch(root: &Path) -> Result<String> {
    let checkout = Checkout::at(root).ok_or_else(|| Error::new("it is not a git checkout"))?;
    if let Some(marker) = BUSY_MARKERS.iter().find(|name| checkout.git_dir.join(name).exists()) {
        return Err(Error::new(format!("git is in the middle of something ({marker})"))
            .hint("finish or abort that"));
    }
    checkout.branch().ok_or_else(|| Error::new("it is on no branch").hint("switch to one"))
}

/// Merges in memory, so that a conflict leaves the checkout as it is.
fn merged_tree(git: &Git, branch: &str, tip: &str) -> Result<String> {
    let merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "HEAD", tip];
    let output = git.command().args(merge).output().cannot("run git")?;
    let text = String::from_utf8_lossy(&output.stdout);
    let mut lines = text.lines().filter(|line| !line.is_empty());
    match (output.status.code(), lines.next()) {
        (Some(0), Some(tree)) => Ok(tree.to_owned()),
        (Some(1), Some(_)) => {
            Err(Error::new(format!("the task conflicts with your commits in {}", lines.join(", ")))
                .hint(format!("resolve that with `git merge {branch}`, then apply again")))
        }
        _ => Err(Error::new("your branch has moved on, and a trial merge needs git 2.38")
            .hint(format!("run `git merge {branch}`, then apply again"))),
    }
}

/// The user's changed, untracked and ignored files that are among `files` or in the way of one.
fn uncommitted_among(git: &Git, root: &Path, files: &[String]) -> Result<Vec<String>> {
    let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
    let entries = git.paths(status.into_iter().chain(["--ignored=matching"]))?;
    let paths = entries.iter().filter_map(|entry| entry.get(3..));
    let mut endangered = BTreeSet::new();
    for (mine, file) in paths.cartesian_product(files) {
        // An ignored folder is listed whole, and is in the way only if it has the file.
        if mine.ends_with('/') && file.starts_with(mine) {
            endangered.extend(root.join(file).symlink_metadata().is_ok().then_some(file.as_str()));
        } else if Path::new(mine).starts_with(file) || Path::new(file).starts_with(mine) {
            endangered.insert(mine);
        }
    }
    Ok(endangered.into_iter().map(String::from).collect())
}
