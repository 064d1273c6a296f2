//! Resolves Python imports against the folders that would be on `sys.path`.

use pulse_store::RepoName;
use pulse_syntax::{Ecosystem, Family};

use super::{Module, Modules};
use crate::codebase::{File, ancestors, join};

impl<'w> Modules<'w> {
    pub(super) fn python(&self, from: &'w File, written: &str) -> Option<Module<'w>> {
        let dotted = written.trim_start_matches('.');
        if let Some(levels) = (written.len() - dotted.len()).checked_sub(1) {
            return self.python_at(&from.repo, ancestors(from.folder()).nth(levels)?, dotted);
        }
        let is_package = |folder: &&str| self.file_at(&from.repo, folder, "__init__.py").is_some();
        let beside = ancestors(from.folder()).filter(|folder| !is_package(folder));
        let mut found: Vec<_> =
            beside.filter_map(|root| self.python_at(&from.repo, root, dotted)).collect();
        found.extend(self.source_roots(from).iter().filter_map(|(repo, root)| {
            // In other repositories only packages count, or their `redis.py` would shadow the
            // library.
            let top = dotted.split('.').next()?;
            let is_package = self.file_at(repo, root, &format!("{top}/__init__.py")).is_some();
            let is_published =
                self.codebase.published(Ecosystem::Python, repo).iter().any(|(name, manifest)| {
                    manifest.repo == **repo && name.replace('-', "_") == top
                });
            self.python_at(repo, root, dotted)
                .filter(|_| **repo == from.repo || is_package || is_published)
        }));
        // As in Python itself, a folder without `__init__.py` is the last resort.
        found.into_iter().min_by_key(|module| matches!(module, Module::Folder(..)))
    }

    pub(super) fn python_at(
        &self,
        repo: &'w RepoName,
        root: &str,
        dotted: &str,
    ) -> Option<Module<'w>> {
        let path = join(root, &dotted.replace('.', "/"))?;
        let file = ["/__init__.py", ".py", ".pyi"]
            .iter()
            .find_map(|ending| self.file_at(repo, "", &format!("{path}{ending}")));
        file.map(Module::File).or_else(|| {
            let inside =
                self.codebase.files_under(repo, format!("{path}/").trim_start_matches('/'));
            inside
                .iter()
                .any(|file| file.family == Family::Python)
                .then_some(Module::Folder(repo, path))
        })
    }

    /// The root and `src` of each repository and Python project, those of `from`'s repository
    /// first.
    fn source_roots(&self, from: &File) -> Vec<(&'w RepoName, String)> {
        let tops = self.codebase.location.project.repos().iter().map(|repo| (&repo.name, ""));
        let projects = self.codebase.published(Ecosystem::Python, &from.repo);
        let folders = tops
            .chain(projects.into_iter().map(|(_, manifest)| (&manifest.repo, manifest.folder())));
        let mut roots: Vec<_> = folders
            .flat_map(|(repo, folder)| [(repo, folder.to_owned()), (repo, format!("{folder}/src"))])
            .collect();
        roots.sort_by_key(|(repo, _)| **repo != from.repo);
        roots
    }
}
