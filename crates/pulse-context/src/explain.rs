//! Why a file is in the index, or left out of it.

use std::path::{Path, PathBuf};

use pulse_base::{Error, Result};
use pulse_index::{Explanation, Sources};
use pulse_store::{RepoName, RepoPath};
use serde::Serialize;

use crate::Pulse;

#[derive(Serialize)]
pub struct FileExplanation {
    pub repo: RepoName,
    #[serde(flatten)]
    pub explanation: Explanation,
}

pub fn explain_file(pulse: &Pulse, path: &Path) -> Result<FileExplanation> {
    let sources = pulse.indexer().sources()?;
    let file = locate(pulse, path);
    let (repo, root, path) = checkout_holding(&file, &sources).ok_or_else(|| {
        let message =
            format!("{} is no file in a repository of {}", file.display(), pulse.project().id());
        Error::invalid("explain", message).hint("`pulse repo list` shows where they are")
    })?;
    let explanation = pulse_index::explain(pulse.env(), &sources, root, &path)?;
    Ok(FileExplanation { repo: repo.clone(), explanation })
}

/// Resolves `path` against the working directory, or else the current repository's root.
fn locate(pulse: &Pulse, path: &Path) -> PathBuf {
    let from_here = pulse.env().absolute(path);
    let from_root = pulse
        .repo()
        .and_then(|repo| pulse.location().checkout_of(repo))
        .map(|root| root.join(path));
    let file = from_root.filter(|_| from_here.symlink_metadata().is_err()).unwrap_or(from_here);
    // Resolve symlinks in the folders only, since the file itself may be one.
    let folder = file.parent().and_then(|folder| dunce::canonicalize(folder).ok());
    folder.zip(file.file_name()).map_or_else(|| file.clone(), |(folder, name)| folder.join(name))
}

/// Picks the innermost checkout, since a worktree may lie inside its main checkout.
fn checkout_holding<'a>(
    file: &Path,
    sources: &'a Sources,
) -> Option<(&'a RepoName, &'a Path, RepoPath)> {
    let checkouts = sources.repositories.iter().flat_map(|repo| {
        repo.worktrees.iter().chain([&repo.root]).map(|root| (&repo.name, root.as_path()))
    });
    let holders =
        checkouts.filter_map(|(repo, root)| Some((repo, root, RepoPath::inside(root, file)?)));
    holders.min_by_key(|(.., path)| path.as_str().len())
}
