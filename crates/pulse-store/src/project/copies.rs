//! A project directory that is committed in a repository, where each worktree has its own copy.

use std::path::{Path, PathBuf};

use pulse_base::{Checkout, Git, Result};

use super::Project;
use super::manifest::{FILE_NAME, Manifest};
use crate::{Home, RepoPath};

/// Where `setup` looks for a manifest. Deeper ones tend to be examples and test data.
const MANIFEST_PATTERNS: [&str; 3] =
    [":(glob)project.yaml", ":(glob)*/project.yaml", ":(glob)*/*pulse/project.yaml"];

impl Home {
    /// The project directories near the top of the checkout at `root`.
    pub fn projects_committed_in(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
        let listing = Git::new(self.env(), root).text(listing.iter().chain(&MANIFEST_PATTERNS));
        let mut paths: Vec<_> =
            listing.unwrap_or_default().split('\0').flat_map(RepoPath::new).collect();
        // Listed even if git cannot run here. A file with a merge conflict is listed repeatedly.
        paths.push(RepoPath::new(format!(".pulse/{FILE_NAME}"))?);
        paths.sort();
        paths.dedup();

        let mut directories = Vec::new();
        for path in paths {
            let file = path.under(root);
            let is_ours = match Manifest::read(&file) {
                Ok(manifest) => manifest.is_some_and(|it| it.id.is_some() && !it.repos.is_empty()),
                // Other tools have a project.yaml too.
                Err(_) if !path.as_str().contains("pulse/") => false,
                Err(error) => return Err(error),
            };
            directories.extend(file.parent().filter(|_| is_ours).map(Path::to_owned));
        }
        Ok(directories)
    }
}

impl Project {
    /// The project as it is in the linked worktree that contains `folder`, if that has a copy.
    pub fn seen_from(self, folder: &Path) -> Result<Self> {
        let Some(directory) = self.copy_for(folder) else { return Ok(self) };
        Ok(match Manifest::read(&directory.join(FILE_NAME))? {
            Some(manifest) if manifest.id == self.manifest.id => {
                Self { directory, manifest, loaded_cache: <_>::default(), ..self }
            }
            // The branch is older than the directory, or the directory is not committed.
            _ => self,
        })
    }

    /// The project as it is in its registered directory.
    pub fn registered(&self) -> Result<Self> {
        if self.is_worktree_copy() { self.home.project(self.id.as_str()) } else { Ok(self.clone()) }
    }

    pub fn registered_directory(&self) -> &Path {
        self.registration.directory.as_deref().unwrap_or(&self.directory)
    }

    pub fn is_worktree_copy(&self) -> bool {
        self.directory != self.registered_directory()
    }

    fn copy_for(&self, folder: &Path) -> Option<PathBuf> {
        let registered = self.registration.directory.as_deref()?;
        let here = folder.ancestors().find_map(Checkout::at)?;
        let inside = |checkout: &Checkout| registered.strip_prefix(&checkout.root).ok();
        let holder = registered.ancestors().find_map(Checkout::at)?;
        let is_other_checkout = holder.common_dir == here.common_dir && holder.root != here.root;
        inside(&holder).filter(|_| is_other_checkout).map(|inside| here.root.join(inside))
    }
}

/// The same path in the main checkout, if `path` is in a linked worktree.
pub(crate) fn in_main_checkout(path: &Path) -> Option<PathBuf> {
    let worktree = path.ancestors().find_map(Checkout::at).filter(Checkout::is_linked_worktree)?;
    Some(worktree.main_checkout()?.root.join(path.strip_prefix(&worktree.root).ok()?))
}
