//! The files and folders that a language's build tools and package managers use.

use std::sync::LazyLock;

use super::{Ecosystem, Parser};
use crate::languages::LANGUAGES;

/// Declared in a language's module, and shared by related languages such as Java and Kotlin.
pub(crate) struct Toolchain {
    pub(crate) ecosystem: Option<Ecosystem>,
    /// Lower-case path patterns, separated by spaces, and the parser for those files.
    pub(crate) manifests: &'static [(&'static str, Parser)],
    /// Files that mark the root of a package, each with its tool's name.
    pub(crate) build_files: &'static [(&'static str, &'static str)],
    /// Other files that show a tool is in use, each with the tool's name.
    pub(crate) tool_files: &'static [(&'static str, &'static str)],
    /// See [`FolderKind`].
    pub(crate) installed: &'static [&'static str],
    pub(crate) vendored: &'static [&'static str],
    pub(crate) caches: &'static [&'static str],
    /// Parts of an absolute path that put it inside an installed library.
    pub(crate) library_paths: &'static [&'static str],
}

impl Toolchain {
    pub(crate) const NONE: Self = Self {
        ecosystem: None,
        manifests: &[],
        build_files: &[],
        tool_files: &[],
        installed: &[],
        vendored: &[],
        caches: &[],
        library_paths: &[],
    };
}

pub(super) fn all() -> impl Iterator<Item = &'static Toolchain> {
    static ALL: LazyLock<Vec<&Toolchain>> = LazyLock::new(|| {
        let mut all: Vec<_> = LANGUAGES.iter().filter_map(|row| row.toolchain).collect();
        all.dedup_by(|a, b| std::ptr::eq(*a, *b));
        all
    });
    ALL.iter().copied()
}

/// What a folder's name suggests about its content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FolderKind {
    /// Only a package manager uses this name: `node_modules`.
    Installed,
    /// Only a tool uses this name: `__pycache__`.
    Cache,
    /// Often copied dependencies, but people use the name too: `vendor`.
    Vendored,
    /// Often a build's output, but people use the name too: `dist`.
    Output,
}

impl FolderKind {
    pub fn of(name: &str) -> Option<Self> {
        let of_any_language = match name {
            ".hg" | ".svn" => Some(Self::Cache),
            "_build" | "build" | "coverage" | "dist" | "out" | "target" => Some(Self::Output),
            _ => None,
        };
        let mut lists = all().flat_map(|it| {
            [
                (it.installed, Self::Installed),
                (it.caches, Self::Cache),
                (it.vendored, Self::Vendored),
            ]
        });
        of_any_language
            .or_else(|| lists.find_map(|(names, kind)| names.contains(&name).then_some(kind)))
    }
}

/// The names of folders that usually hold other people's code, sorted.
pub fn dependency_folders() -> Vec<&'static str> {
    let listed = all().flat_map(|it| it.installed.iter().chain(it.vendored)).copied();
    sorted(listed.chain(["third_party"]))
}

/// The names of the files that mark the root of a package.
pub fn build_files() -> impl Iterator<Item = &'static str> {
    all().flat_map(|it| it.build_files).map(|(file, _)| *file)
}

/// Whether a file called `name` makes its folder a package. CMake has a file in every folder.
pub fn marks_package(name: &str) -> bool {
    const OTHERS: &[&str] = &["Package.swift", "build.sbt", "pubspec.yaml", "requirements.txt"];
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        build_files()
            .filter(|name| *name != "CMakeLists.txt")
            .chain(OTHERS.iter().copied())
            .collect()
    });
    NAMES.contains(&name) || [".csproj", ".fsproj", ".vbproj"].iter().any(|it| name.ends_with(it))
}

/// The files that show a tool is in use, each with the tool's name, sorted by file.
pub fn tool_files() -> Vec<(&'static str, &'static str)> {
    sorted(all().flat_map(|it| it.build_files.iter().chain(it.tool_files)).copied())
}

/// The part of `path` inside an installed library's folder, if it lies in one.
pub fn path_in_library(path: &str) -> Option<&str> {
    let folders = all().flat_map(|it| it.library_paths);
    let start = folders.filter_map(|folder| Some(path.rfind(folder)? + folder.len())).max()?;
    Some(&path[start..])
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    std::collections::BTreeSet::from_iter(items).into_iter().collect()
}
