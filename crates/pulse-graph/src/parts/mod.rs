//! Derives a project's parts from its files: the components, their purposes and their test commands.

pub(crate) mod test_runner;

use std::collections::{BTreeMap, BTreeSet};

use pulse_base::Result;
use pulse_index::Role;
use pulse_store::{ComponentName, Node, Part, RepoName, RepoPath};
use pulse_syntax::{Manifest, first_sentence, marks_package};
use rustc_hash::FxHashMap;

use self::test_runner::TestRunner;
use crate::Codebase;
use crate::codebase::{File, ancestors};
use crate::content::Words;

impl Codebase {
    /// Saves the derived parts, for [`pulse_store::Project::parts`].
    pub(crate) fn store_parts(&self) -> Result<()> {
        let mut parts = self.derive_parts();
        for part in &mut parts {
            let folder = self.only_package(part).unwrap_or(part.folder()).to_owned();
            part.purpose =
                [part.folder(), &folder].iter().find_map(|it| self.purpose(&part.repo, it));
            part.is_purpose_derived = part.purpose.is_some();
            let runner = TestRunner::of_folder(self, &part.repo, &folder);
            part.test_command = runner.map(|runner| runner.command_from(part.folder()));
        }
        self.location.project.store_derived_parts(&parts)
    }

    /// Sets each file's `part`.
    pub(crate) fn assign_parts(&mut self) {
        let parts = self.location.project.parts_with(&self.derive_parts());
        let by_path: FxHashMap<_, _> =
            parts.iter().map(|part| ((&part.repo, part.folder()), &part.node)).rev().collect();
        for file in &mut self.files {
            let innermost =
                ancestors(file.path.as_str()).find_map(|it| by_path.get(&(&file.repo, it)));
            file.part =
                innermost.map_or_else(|| Node::Repo(file.repo.clone()), |&node| node.clone());
        }
    }

    /// Every repository and derived component, without purposes or commands.
    fn derive_parts(&self) -> Vec<Part> {
        let repos = self.location.project.repos().iter().map(|repo| &repo.name);
        let mut parts = Vec::new();
        let mut folders = Vec::new();
        for repo in repos {
            parts.push(Part::derived(Node::Repo(repo.clone()), repo, None));
            // A repository that is one package needs no component for it.
            let packages = Some(self.package_folders(repo)).filter(|folders| folders.len() > 1);
            let packages = packages.into_iter().flatten().filter_map(|it| RepoPath::new(it).ok());
            folders.extend(packages.map(|folder| (repo, folder)));
        }
        let names = self.names_for(&folders);
        let components = folders.into_iter().zip(names);
        parts.extend(components.filter_map(|((repo, folder), name)| {
            Some(Part::derived(Node::Component(name?), repo, Some(folder)))
        }));
        parts
    }

    /// The folders that have their own manifest and source files, which may include the top one.
    fn package_folders(&self, repo: &RepoName) -> BTreeSet<&str> {
        let files = self.files_under(repo, "");
        let manifests = files.iter().filter(|file| marks_package(file.path.file_name()));
        let manifests = manifests.filter(|file| file.role() == Role::Main && is_package(file));
        let mut unproven: BTreeSet<_> = manifests.map(File::folder).collect();
        let (all, mut proven) = (unproven.clone(), BTreeSet::new());
        for file in files.iter().filter(|file| file.is_source()) {
            if unproven.is_empty() {
                break;
            }
            let owner = ancestors(file.folder()).find(|folder| all.contains(folder));
            if let Some(folder) = owner.filter(|folder| unproven.contains(folder))
                && file.role() == Role::Main
            {
                proven.extend(unproven.take(folder));
            }
        }
        proven
    }

    /// The folder of a repository's one package, which may not be its top folder.
    fn only_package(&self, part: &Part) -> Option<&str> {
        let mut folders = part.path.is_none().then(|| self.package_folders(&part.repo))?;
        folders.pop_first().filter(|_| folders.is_empty())
    }

    /// For each folder, the shortest name that nothing else has: `api`, `apps-api`, `shop-apps-api`.
    fn names_for(&self, folders: &[(&RepoName, RepoPath)]) -> Vec<Option<ComponentName>> {
        let project = &self.location.project;
        let choices = |(repo, folder): &(&RepoName, RepoPath)| {
            [folder.file_name(), folder.as_str(), &format!("{repo}/{folder}")]
                .map(ComponentName::suggest)
        };
        let mut wanted_by: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for folder in folders {
            for name in choices(folder) {
                wanted_by.entry(name).or_default().insert(folder);
            }
        }
        let name = |folder: &(&RepoName, RepoPath)| {
            let is_free = |name: &ComponentName| {
                let mut written = project.components().iter().filter(|it| it.name == *name);
                wanted_by[name].len() == 1
                    && project.repos().iter().all(|repo| repo.name.as_str() != name.as_str())
                    && written
                        .all(|it| it.repo == *folder.0 && it.path.iter().all(|it| *it == folder.1))
            };
            choices(folder).into_iter().find(is_free)
        };
        folders.iter().map(name).collect()
    }

    /// A manifest's description, or else the first sentence of the README.
    fn purpose(&self, repo: &RepoName, folder: &str) -> Option<String> {
        let described = self.files_in(repo, folder).filter_map(|file| manifest(file)?.description);
        let readmes =
            self.files_in(repo, folder).filter(|file| file.stem().eq_ignore_ascii_case("readme"));
        let mut readmes: Vec<_> = readmes.collect();
        // `README.md` before `README.ja.md`.
        readmes.sort_by_key(|file| file.path.as_str().len());
        described
            .chain(readmes.first().map(|file| file.text()))
            .find_map(|text| first_sentence(&text))
    }

    /// The files directly in `folder`.
    fn files_in(&self, repo: &RepoName, folder: &str) -> impl Iterator<Item = &File> {
        self.files_under(repo, folder).iter().filter(move |file| file.folder() == folder)
    }
}

/// A `package.json` that only sets options, such as `{"type": "module"}`, makes no package.
fn is_package(file: &File) -> bool {
    let has_key = |key| file.content.summary().may_contain(&Words::of(key));
    file.path.file_name() != "package.json" || has_key("name") || has_key("dependencies")
}

fn manifest(file: &File) -> Option<Manifest> {
    let path = file.path.as_str();
    Manifest::is_at(path).then(|| Manifest::read(path, &file.text()))??.ok()
}
