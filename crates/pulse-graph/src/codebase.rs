//! The files of every repository, as they are on disk now. Each is parsed at most once, on demand.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pulse_base::{Error, Result, read_text};
use pulse_index::{MAX_FILE_BYTES, Repository, Sources, indexable_files};
use pulse_store::{CodeLocation, Location, RepoName, RepoPath};
use pulse_syntax::{ChunkKind, Code, Family, Language, is_generated, is_minified, mask_secrets};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::modules::Package;

/// The files of a project's repositories on this machine. Inside a worktree, that worktree's files
/// replace those of its main checkout.
pub struct Codebase {
    pub(crate) location: Location,
    pub(crate) files: Vec<File>,
    /// Each repository's range of `files`, within which they are sorted by path.
    by_repo: FxHashMap<RepoName, Range<usize>>,
    pub(crate) packages: OnceLock<Vec<Package>>,
    /// Repositories that could not be read, each with a hint.
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct File {
    pub(crate) id: usize,
    pub(crate) repo: RepoName,
    pub(crate) path: RepoPath,
    pub(crate) full_path: PathBuf,
    pub(crate) language: Option<Language>,
    pub(crate) family: Family,
    /// Its text at an earlier revision, used instead of what is on disk.
    old_text: Option<String>,
    code: OnceLock<Code>,
}

impl Codebase {
    /// Lists the same files that the index would hold.
    pub fn open(location: &Location) -> Result<Self> {
        Self::with_old_texts(location, &[])
    }

    /// Like [`Self::open`], but with an earlier text for some files, which may since have been
    /// deleted.
    pub(crate) fn with_old_texts(
        location: &Location,
        old_texts: &[(RepoName, RepoPath, String)],
    ) -> Result<Self> {
        let project = &location.project;
        let (mut repositories, mut warnings) = (Vec::new(), Vec::new());
        for name in project.repos().iter().map(|repo| &repo.name) {
            match project.existing_path_of(name) {
                Ok(root) => repositories.push(Repository {
                    name: name.clone(),
                    root: root.to_owned(),
                    worktrees: location.checkout_of(name).map(Path::to_owned).into_iter().collect(),
                }),
                Err(problem) => warnings.push(problem.to_string()),
            }
        }
        let sources = Sources::new(project, &project.settings()?, repositories);
        let (mut files, mut by_repo) = (Vec::new(), FxHashMap::default());
        for Repository { name: repo, root, worktrees } in &sources.repositories {
            let root = worktrees.first().unwrap_or(root);
            let mut paths = indexable_files(project.home().env(), &sources, root);
            let old_texts = || old_texts.iter().filter(|(own, ..)| own == repo);
            paths.extend(old_texts().map(|(_, path, _)| path.clone()));
            paths.sort();
            paths.dedup();
            by_repo.insert(repo.clone(), files.len()..files.len() + paths.len());
            for path in paths {
                let old_text =
                    old_texts().find(|(_, own, _)| *own == path).map(|(.., text)| text.clone());
                files.push(File { old_text, ..File::new(files.len(), repo, root, path) });
            }
        }
        Ok(Self { location: location.clone(), files, by_repo, packages: OnceLock::new(), warnings })
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn file(&self, repo: &RepoName, path: &str) -> Option<&File> {
        self.files_under(repo, path).first().filter(|file| file.path.as_str() == path)
    }

    /// The files of `repo` whose paths start with `prefix`.
    pub(crate) fn files_under<'w>(&'w self, repo: &RepoName, prefix: &str) -> &'w [File] {
        let files = &self.files[self.by_repo.get(repo).cloned().unwrap_or_default()];
        let from = &files[files.partition_point(|file| file.path.as_str() < prefix)..];
        &from[..from.partition_point(|file| file.path.as_str().starts_with(prefix))]
    }

    /// The file named by `REPO:PATH`, or by a path relative to the working directory.
    pub(crate) fn file_named(&self, text: &str) -> Result<&File> {
        let project = &self.location.project;
        let named = text.split_once(':').filter(|(repo, _)| project.repo(repo).is_ok());
        let found = match named {
            Some((repo, path)) => {
                self.file(&project.repo(repo)?.name, RepoPath::new(path)?.as_str())
            }
            None => {
                let here = dunce::canonicalize(project.home().env().absolute(Path::new(text))).ok();
                let from_root = || self.file(self.location.repo.as_ref()?, text);
                self.files
                    .iter()
                    .find(|file| Some(&file.full_path) == here.as_ref())
                    .or_else(from_root)
            }
        };
        found.ok_or_else(|| {
            Error::invalid("file", format!("{text} is not an indexed file of {}", project.id()))
                .hint("write REPO:PATH; `pulse index --explain PATH` says why a file is left out")
        })
    }

    /// Reads the files that pass `wanted` in parallel, and collects the results of `read`.
    pub(crate) fn scan<'w, T: Send>(
        &'w self,
        wanted: impl Fn(&File) -> bool + Sync,
        read: impl Fn(&'w File, &str) -> Option<T> + Sync,
    ) -> Vec<T> {
        let files = self.files.par_iter().filter(|file| wanted(file));
        files.filter_map(|file| read(file, &file.unmasked_text()?)).collect()
    }
}

impl File {
    fn new(id: usize, repo: &RepoName, root: &Path, path: RepoPath) -> Self {
        let language = Language::of(path.as_str());
        let family = language.map_or(Family::Other, Language::family);
        let (repo, full_path) = (repo.clone(), path.under(root));
        Self { id, repo, path, full_path, language, family, old_text: None, code: OnceLock::new() }
    }

    pub(crate) fn is_source(&self) -> bool {
        self.language.is_none_or(|language| language.kind() == ChunkKind::Source)
    }

    pub(crate) fn has_generated_name(&self) -> bool {
        is_generated(self.path.as_str(), "")
    }

    /// With its secrets masked. A file that has gone, or cannot be read, is empty.
    pub(crate) fn text(&self) -> String {
        self.unmasked_text().map(|text| mask_secrets(&text).into_owned()).unwrap_or_default()
    }

    /// Secrets are not masked, so use it only to decide whether to parse the file.
    fn unmasked_text(&self) -> Option<String> {
        let on_disk = || read_text(&self.full_path, MAX_FILE_BYTES as usize).ok()?;
        let text = self.old_text.clone().or_else(on_disk)?;
        (!is_minified(&text)).then_some(text)
    }

    pub(crate) fn code(&self) -> &Code {
        self.code.get_or_init(|| Code::read(self.path.as_str(), &self.text()))
    }

    /// The folder that contains it; empty at the top of the repository.
    pub(crate) fn folder(&self) -> &str {
        parent(self.path.as_str())
    }

    /// Its name up to the first dot.
    pub(crate) fn stem(&self) -> &str {
        self.path.file_name().split('.').next().unwrap_or_default()
    }

    /// The location of the whole file.
    pub(crate) fn top(&self) -> CodeLocation {
        CodeLocation { repo: self.repo.clone(), path: self.path.clone(), line: 1, symbol: None }
    }

    /// The location of `line`, with the innermost declaration around it, preferring functions.
    pub(crate) fn place(&self, line: u32) -> CodeLocation {
        let around = self.code().definitions.iter().map(|definition| &definition.declaration);
        let around = around.filter(|it| (it.start_line..=it.end_line).contains(&line));
        let innermost = around.max_by_key(|it| (it.kind.is_callable(), it.start_line));
        CodeLocation { line, symbol: innermost.map(|it| it.qualified_name.clone()), ..self.top() }
    }
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `folder`, the folders above it, and last the top of the repository.
pub(crate) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// Follows `relative` from `folder`. `None` if that leaves the repository.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// One line of `text`, trimmed and truncated for display.
pub(crate) fn excerpt(text: &str, line: u32) -> String {
    const MAX_EXCERPT_BYTES: usize = 160;
    let line = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().trim();
    line[..line.floor_char_boundary(MAX_EXCERPT_BYTES)].to_owned()
}
