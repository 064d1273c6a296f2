//! Finding an anchored file that was renamed.

use std::path::Path;

use pulse_base::Git;

use super::{Anchor, AnchorState, Verifications, excerpt, read_code};
use crate::RepoPath;

const MAX_RENAMES: usize = 16;
const MAX_CANDIDATES: usize = 2_000;

/// The new path of the anchor's file: from git's rename detection, or else by its content.
pub(super) fn find(
    git: &Git,
    root: &Path,
    anchor: &Anchor,
    verifications: &Verifications,
) -> Option<RepoPath> {
    let mut path = anchor.path.clone();
    for _ in 0..MAX_RENAMES {
        let Some(next) = next_name(git, &path) else { break };
        path = next;
        if path.under(root).exists() {
            return Some(path);
        }
    }
    // If history lacks the file (a shallow clone, an amended commit), search tracked files too.
    let was_committed = last_commit_of(git, &path).is_some();
    let listing: &[&str] = if was_committed { &["--others"] } else { &["--others", "--cached"] };
    let files = git.text(["ls-files", "-z", "--exclude-standard"].iter().chain(listing)).ok()?;
    let extension = |path: &RepoPath| Path::new(path.as_str()).extension().map(ToOwned::to_owned);
    let mut candidates: Vec<RepoPath> =
        files.split('\0').filter_map(|file| file.parse().ok()).collect();
    candidates.retain(|candidate| extension(candidate) == extension(&path));
    candidates.sort_by_key(|candidate| candidate.file_name() != path.file_name());
    candidates.into_iter().take(MAX_CANDIDATES).find(|candidate| {
        read_code(root, candidate).is_some_and(|text| {
            let has_same_name = candidate.file_name() == path.file_name();
            excerpt::compare(anchor, verifications, &text) == AnchorState::Fresh
                || has_same_name
                    && anchor
                        .fingerprint_in(&text)
                        .is_some_and(|it| verifications.has_fingerprint(anchor, &it))
        })
    })
}

/// The name that `path` was last renamed to, in the working tree or in a commit.
fn next_name(git: &Git, path: &RepoPath) -> Option<RepoPath> {
    renamed_in(git, &["HEAD"], path).or_else(|| {
        let commit = last_commit_of(git, path)?;
        renamed_in(git, &[&format!("{commit}^"), &commit], path)
    })
}

fn last_commit_of(git: &Git, path: &RepoPath) -> Option<String> {
    let commit = git.text(["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path.as_str()]);
    commit.ok().filter(|commit| !commit.is_empty())
}

fn renamed_in(git: &Git, revisions: &[&str], path: &RepoPath) -> Option<RepoPath> {
    let options = ["diff", "--find-renames", "--diff-filter=R", "--name-status", "-z"];
    let listing = git.text(options.iter().chain(revisions).chain(&["--"])).ok()?;
    let fields: Vec<_> = listing.split('\0').collect();
    let (renames, _) = fields.as_chunks();
    let [_, _, to] = renames.iter().find(|[_, from, _]| *from == path.as_str())?;
    to.parse().ok()
}
