//! Recognising a clone as one of a project's repositories when its remote does not say so: a fork,
//! a mirror, or the checkout of a CI job.

use std::path::Path;

use pulse_base::{Checkout, Git};

use super::clones::folder_name;
use super::{Project, Repo};
use crate::RepoName;

impl Project {
    /// The only absent repository that the clone at `root` appears to be a copy of.
    pub(super) fn match_fork(&self, root: &Path, remotes: &[String]) -> Option<&RepoName> {
        let first = self.absent_repos().next().and_then(|_| self.first_commit(root));
        let has_its_name = |repo: &Repo| {
            repo.remote
                .as_ref()
                .is_some_and(|its| remotes.iter().any(|it| name_in(it) == name_in(its)))
        };
        let is_copy = |repo: &&Repo| match (&repo.first_commit, &first) {
            (Some(its), Some(first)) => its == first,
            _ => has_its_name(repo) || self.is_kept_in(root) && self.resembles(repo, root),
        };
        let mut copies: Vec<_> = self.absent_repos().filter(is_copy).collect();
        // Repositories that were split from one another share their first commit.
        if copies.len() > 1 {
            copies.retain(|repo| has_its_name(repo) || repo.name.as_str() == folder_name(root));
        }
        if let [only] = copies[..] { Some(&only.name) } else { None }
    }

    /// `None` in a shallow clone, whose oldest commit is not the first.
    pub(super) fn first_commit(&self, root: &Path) -> Option<String> {
        let is_whole = !Checkout::at(root)?.common_dir.join("shallow").exists();
        let arguments = ["rev-list", "--first-parent", "--max-parents=0", "HEAD"];
        is_whole.then(|| Git::new(self.home.env(), root).text(arguments).ok())?
    }

    fn is_kept_in(&self, root: &Path) -> bool {
        let common_dir = |checkout: Option<Checkout>| checkout.map(|it| it.common_dir);
        common_dir(Checkout::containing(&self.directory)) == common_dir(Checkout::at(root))
    }

    /// Whether the clone has the repository's name, or most of the files that are anchored in it.
    fn resembles(&self, repo: &Repo, root: &Path) -> bool {
        let records = self.knowledge().anchored().unwrap_or_default();
        let anchors = records.iter().flat_map(|it| &it.anchors).filter(|it| it.repo == repo.name);
        let (found, lacking): (Vec<_>, Vec<_>) =
            anchors.partition(|it| it.path.under(root).exists());
        repo.name.as_str() == folder_name(root) || found.len() > lacking.len()
    }
}

/// `api` for `git@host:acme/API.git`.
fn name_in(remote: &str) -> String {
    let name = remote.trim_end_matches('/').rsplit(['/', '\\', ':']).next().unwrap_or(remote);
    name.trim_end_matches(".git").to_lowercase()
}
