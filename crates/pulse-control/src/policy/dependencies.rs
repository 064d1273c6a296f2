//! Which dependencies a task may add. Those that a file already has are not checked.

use std::fs;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use itertools::Itertools;
use pulse_base::{Error, Result, read_text, real_path};
use pulse_syntax::{Ecosystem, FolderKind, Manifest};

use super::imports::{self, Origin};
use super::{AllowAndDeny, MAX_CHECKED_FILE_BYTES, Violation, quoted};
use crate::TaskScope;
use crate::scope::{RepoFile, Repository};

/// Deep enough for a monorepo's `packages/NAME/package.json`.
const PACKAGE_DEPTH: usize = 2;

#[derive(Debug, Clone)]
pub(super) struct DependencyRules {
    allow: Option<Vec<NamePattern>>,
    deny: Vec<NamePattern>,
}

/// A package, a glob over packages, or `repo:NAME`.
#[derive(Debug, Clone)]
struct NamePattern {
    written: String,
    glob: GlobMatcher,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Dependency {
    pub ecosystem: Ecosystem,
    /// A package in a manifest, or a module in an import.
    pub name: String,
    /// For a dependency given as a path: that path, relative to the file's folder.
    pub path: Option<String>,
    pub is_import: bool,
}

impl DependencyRules {
    pub(super) fn new(lists: AllowAndDeny) -> Result<Self> {
        let compile = |key, names: Vec<String>| -> Result<Vec<NamePattern>> {
            names.into_iter().map(|name| NamePattern::new(key, name)).collect()
        };
        Ok(Self {
            allow: lists.allow.map(|names| compile("dependencies.allow", names)).transpose()?,
            deny: compile("dependencies.deny", lists.deny.unwrap_or_default())?,
        })
    }

    /// Whether these rules apply to the content of `file`.
    pub(super) fn apply_to(&self, file: &Path) -> bool {
        let path = file.to_string_lossy().replace('\\', "/");
        (self.allow.is_some() || !self.deny.is_empty())
            && (Manifest::is_at(&path) || imports::ecosystem_of(&path).is_some())
    }

    pub(super) fn violations(
        &self,
        repo_file: &RepoFile,
        before: &str,
        after: &str,
        scope: &TaskScope,
    ) -> Vec<Violation> {
        if !self.apply_to(&repo_file.file()) {
            return Vec::new();
        }
        let label = repo_file.label();
        let known = dependencies_of(&repo_file.path, before).unwrap_or_default();
        match dependencies_of(&repo_file.path, after) {
            Ok(all) => (all.iter().unique().filter(|dependency| !known.contains(dependency)))
                .filter_map(|added| Some(self.judge(added, repo_file, scope)?.at(label.clone())))
                .collect(),
            Err(cause) => {
                let problem = format!(
                    "{label} would not be valid, so its dependencies cannot be checked ({cause})"
                );
                let instead = "Make the change in one edit that leaves the file valid.";
                vec![Violation::new("dependencies", problem, instead).at(label)]
            }
        }
    }

    fn judge(
        &self,
        dependency: &Dependency,
        repo_file: &RepoFile,
        scope: &TaskScope,
    ) -> Option<Violation> {
        let provider = provider(dependency, repo_file, scope);
        let repo = provider
            .filter(|provider| provider.root != repo_file.repository.root)
            .map(|provider| provider.name.as_str());
        let listed =
            |names: &'_ [NamePattern]| names.iter().position(|name| name.covers(dependency, repo));
        let verb = if dependency.is_import { "import" } else { "depend on" };
        let from = repo.map(|repo| format!(" from the repository {repo}")).unwrap_or_default();
        let problem = format!("{} would {verb} `{}`{from}", repo_file.label(), dependency.name);

        if let Some(index) = listed(&self.deny) {
            let problem = format!("{problem}, and `{}` is forbidden", self.deny[index].written);
            let instead = "Use what the repository already has, or write the code yourself.";
            return Some(Violation::new("dependencies.deny", problem, instead));
        }
        let allowed = self.allow.as_ref()?;
        let is_own_code = provider.is_some() && repo.is_none();
        if listed(allowed).is_some()
            || is_own_code
            || adds_no_package(dependency, repo_file, repo.is_some())
        {
            return None;
        }
        let instead = match allowed.as_slice() {
            [] => "Use what the repository already depends on.".to_owned(),
            names => format!(
                "Use what the repository already depends on, or: {}.",
                quoted(names.iter().map(|name| &name.written))
            ),
        };
        let problem = format!("{problem}, which is not listed");
        Some(Violation::new("dependencies.allow", problem, instead))
    }
}

fn dependencies_of(path: &str, text: &str) -> Result<Vec<Dependency>, String> {
    let mut dependencies = imports::of(path, text);
    if !text.trim().is_empty()
        && let Some(manifest) = Manifest::read(path, text).transpose()?
    {
        let ecosystem = manifest.ecosystem;
        let declared = manifest.dependencies.into_iter();
        dependencies.extend(declared.map(|package| Dependency {
            ecosystem,
            name: package.name,
            path: package.path,
            is_import: false,
        }));
    }
    Ok(dependencies)
}

/// True for an import of the standard library, the repository's own code or a declared package.
fn adds_no_package(
    dependency: &Dependency,
    repo_file: &RepoFile,
    is_from_other_repo: bool,
) -> bool {
    if !dependency.is_import {
        return false;
    }
    let file = repo_file.file();
    let in_repository = |folder: &&Path| folder.starts_with(&repo_file.repository.root);
    let folders: Vec<_> = file.ancestors().skip(1).take_while(in_repository).collect();
    let is_declared = || {
        let manifests = folders.iter().flat_map(|folder| manifests_in(folder, 0));
        let mut declared = manifests
            .filter(|manifest| manifest.ecosystem == dependency.ecosystem)
            .flat_map(|manifest| manifest.dependencies);
        dependency.path.is_none() && declared.any(|package| dependency.is_part_of(&package.name))
    };
    match imports::origin(dependency, &folders) {
        Origin::Unknown if !is_from_other_repo => true,
        Origin::BuiltInOrLocal => true,
        Origin::Package | Origin::Unknown => is_declared(),
    }
}

/// The repository that holds the dependency, or publishes it.
fn provider<'a>(
    dependency: &Dependency,
    repo_file: &RepoFile,
    scope: &'a TaskScope,
) -> Option<&'a Repository> {
    if let Some(path) = &dependency.path {
        let target = real_path(&repo_file.file().parent()?.join(path));
        return Some(scope.repo_file(&target)?.repository);
    }
    let publishes = |repository: &&Repository| {
        let manifests = manifests_in(&repository.root, PACKAGE_DEPTH).into_iter();
        let mut published = manifests
            .filter(|manifest| manifest.ecosystem == dependency.ecosystem)
            .filter_map(|manifest| manifest.publishes);
        published.any(|package| dependency.is_part_of(&package.name))
    };
    // Search other repositories first, so that a task cannot pass a package off as its own by
    // publishing the same name.
    let (same, others): (Vec<_>, Vec<_>) =
        scope.repositories.iter().partition(|other| other.root == repo_file.repository.root);
    others.into_iter().chain(same).find(publishes)
}

fn manifests_in(folder: &Path, depth: usize) -> Vec<Manifest> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let read = |path: PathBuf, name: &str| {
        Manifest::read(name, &read_text(path, MAX_CHECKED_FILE_BYTES).ok()??)?.ok()
    };
    let mut manifests = Vec::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_installed = name.starts_with('.')
            || name == "target"
            || FolderKind::of(&name).is_some_and(|kind| kind != FolderKind::Output);
        if Manifest::is_at(&name) {
            manifests.extend(read(entry.path(), &name));
        } else if depth > 0 && !is_installed && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            manifests.extend(manifests_in(&entry.path(), depth - 1));
        }
    }
    manifests
}

impl Dependency {
    /// The names that a rule may match it by: `a`, `a/b` and `a/b/c` for the import `a/b/c`.
    fn names(&self) -> Vec<String> {
        let name = normalized(&self.name).replace("::", "/").replace('\\', "/");
        let is_dotted = matches!(
            self.ecosystem,
            Ecosystem::Python | Ecosystem::Maven | Ecosystem::NuGet | Ecosystem::Mix
        );
        let ends = name
            .match_indices(|c| c == '/' || c == ':' || (is_dotted && c == '.'))
            .map(|(at, _)| at);
        let mut names: Vec<String> =
            ends.chain([name.len()]).map(|end| name[..end].to_owned()).collect();
        names.extend(name.split_once(':').map(|(_, artifact)| artifact.to_owned()));
        if self.ecosystem == Ecosystem::Python {
            let distributions = |name: &String| imports::python_distributions(name, self.is_import);
            names = names.iter().flat_map(distributions).collect();
        }
        if self.ecosystem == Ecosystem::Composer && self.is_import {
            names.extend(imports::composer_packages(&name));
        }
        names
    }

    fn is_part_of(&self, package: &str) -> bool {
        let package = normalized(package);
        if self.is_import {
            self.names().contains(&package)
        } else {
            normalized(&self.name) == package
        }
    }
}

/// A package's name and its import may differ in case, and in `-` versus `_`.
fn normalized(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}

impl NamePattern {
    fn new(key: &str, written: String) -> Result<Self> {
        let glob = GlobBuilder::new(&normalized(&written).replace('\\', "/")).build().map_err(
            |cause| {
                Error::invalid(key, format!("{key} has `{written}`: {}", cause.kind()))
                    .hint("write a package's name, a glob or repo:NAME")
            },
        )?;
        Ok(Self { written, glob: glob.compile_matcher() })
    }

    fn covers(&self, dependency: &Dependency, repo: Option<&str>) -> bool {
        let by_repo = repo.map(normalized).map(|repo| [format!("repo:{repo}"), repo]);
        let is_relative_import = dependency.is_import && dependency.path.is_some();
        let by_name = if is_relative_import {
            imports::installed_as(&dependency.name).into_iter().collect()
        } else {
            dependency.names()
        };
        by_repo.into_iter().flatten().chain(by_name).any(|name| self.glob.is_match(name))
    }
}
