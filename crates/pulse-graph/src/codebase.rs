//! The files of every repository, as they are on disk now.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pulse_base::{Error, Result};
use pulse_index::{Kind, Repository, Role, Sources, list_files};
use pulse_store::{CodeLocation, Location, Node, Publication, RepoName, RepoPath};
use pulse_syntax::{ChunkKind, Code, Family, Language, is_generated};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::cache::{Cache, Table};
use crate::content::{Content, Origin};
use crate::inputs::Inputs;
use crate::links::PublishedEnd;
use crate::modules::Package;
use crate::unseen::Unseen;

/// The files of a project's repositories on this machine. Inside a worktree, that worktree's files
/// replace those of its main checkout.
pub struct Codebase {
    pub(crate) location: Location,
    pub(crate) cache: Arc<Cache>,
    pub(crate) files: Vec<File>,
    /// Each repository's range of `files`, within which they are sorted by path.
    by_repo: FxHashMap<RepoName, Range<usize>>,
    pub(crate) packages: OnceLock<Vec<Package>>,
    /// Source files that were left out for a reason that the user did not choose.
    pub(crate) skipped: Vec<Unseen>,
    /// Repositories that could not be read, each with a hint.
    pub(crate) warnings: Vec<String>,
    /// True if remote repositories may use what no local one does.
    pub(crate) wants_leads: bool,
}

/// A hash of a file's repository and path. Unlike its `id`, it lasts when other files come and go.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FileKey(u64);

pub(crate) struct File {
    pub(crate) id: usize,
    pub(crate) key: FileKey,
    pub(crate) repo: RepoName,
    /// The innermost component that contains it, or else its repository.
    pub(crate) part: Node,
    pub(crate) path: RepoPath,
    pub(crate) full_path: PathBuf,
    pub(crate) language: Option<Language>,
    pub(crate) family: Family,
    pub(crate) is_tracked: bool,
    pub(crate) content: Arc<Content>,
    /// For a file that is not on this machine: its commit, and the ends that were found in it.
    pub(crate) remote: Option<Arc<(Arc<Publication>, Vec<PublishedEnd>)>>,
}

impl Codebase {
    /// Lists the same files that the index would hold.
    pub fn open(location: &Location) -> Result<Self> {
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
        let cache = Arc::new(Cache::open(project));
        let checkouts =
            sources.repositories.par_iter().map(|Repository { name, root, worktrees }| {
                let root = worktrees.first().unwrap_or(root);
                (name, root, list_files(project.home().env(), &sources, root))
            });
        let (mut files, mut skipped) = (Vec::new(), Vec::new());
        for (repo, root, (listed, left_out)) in checkouts.collect::<Vec<_>>() {
            skipped.extend(left_out.into_iter().filter_map(|it| Unseen::left_out(repo, it)));
            // Files of two checkouts can agree in path, size and times.
            let in_root = |stamp| xxh3_64_with_seed(root.as_os_str().as_encoded_bytes(), stamp);
            let stamps: Vec<_> = listed.iter().map(|file| file.stamp.map(in_root)).collect();
            let mut summaries = cache.get_each(Table::Summaries, &stamps).into_iter();
            for (listed, stamp) in listed.iter().zip(stamps) {
                let summary = summaries.next().flatten();
                let Ok(path) = RepoPath::new(&listed.path) else { continue };
                let origin = Origin::Disk { file: path.under(root), stamp };
                let content = Content::new(&cache, &path, origin, summary);
                files.push(File {
                    is_tracked: listed.is_tracked,
                    ..File::new(repo, root, path, content)
                });
            }
        }
        Ok(Self { skipped, warnings, ..Self::of(location, cache, files) })
    }

    /// A codebase of other files, such as some of these or earlier versions of them.
    pub(crate) fn with_files(&self, files: impl IntoIterator<Item = File>) -> Self {
        let (skipped, warnings) = (self.skipped.clone(), self.warnings.clone());
        let files = files.into_iter().collect();
        let codebase = Self::of(&self.location, Arc::clone(&self.cache), files);
        Self { skipped, warnings, wants_leads: self.wants_leads, ..codebase }
    }

    pub(crate) fn of(location: &Location, cache: Arc<Cache>, mut files: Vec<File>) -> Self {
        let repos = location.project.repos();
        let positions: FxHashMap<_, _> = repos.iter().map(|repo| &repo.name).zip(0..).collect();
        let order = |it: &File| (it.remote.is_some(), positions.get(&it.repo), it.repo.clone());
        // They are nearly in order already, which a stable sort makes use of.
        files.sort_by(|a, b| match a.repo == b.repo {
            true => a.path.cmp(&b.path),
            false => order(a).cmp(&order(b)),
        });
        let mut by_repo = FxHashMap::default();
        for (id, file) in files.iter_mut().enumerate() {
            file.id = id;
            by_repo.entry(file.repo.clone()).or_insert(id..id).end = id + 1;
        }
        let mut codebase = Self {
            location: location.clone(),
            cache,
            files,
            by_repo,
            packages: OnceLock::new(),
            skipped: Vec::new(),
            warnings: Vec::new(),
            wants_leads: false,
        };
        codebase.assign_parts();
        codebase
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
                self.local_files()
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

    /// Reads the files that pass `wanted` in parallel, and collects the results of `read`. It is
    /// given the text with its secrets, so it must return none of it.
    pub(crate) fn scan<'w, T: Send>(
        &'w self,
        wanted: impl Fn(&File) -> bool + Sync,
        read: impl Fn(&'w File, &str) -> Option<T> + Sync,
    ) -> Vec<T> {
        let files = self.files.par_iter().filter(|file| wanted(file));
        files.filter_map(|file| read(file, &file.content.unmasked_text()?)).collect()
    }
}

impl File {
    pub(crate) fn new(repo: &RepoName, root: &Path, path: RepoPath, content: Arc<Content>) -> Self {
        let language = Language::of(path.as_str());
        Self {
            id: 0,
            key: FileKey(xxh3_64_with_seed(
                path.as_str().as_bytes(),
                xxh3_64(repo.as_str().as_bytes()),
            )),
            repo: repo.clone(),
            part: Node::Repo(repo.clone()),
            full_path: path.under(root),
            path,
            language,
            family: language.map_or(Family::Other, Language::family),
            is_tracked: true,
            content,
            remote: None,
        }
    }

    /// The same file for another codebase. What has been parsed is shared.
    pub(crate) fn share(&self) -> Self {
        Self {
            repo: self.repo.clone(),
            part: self.part.clone(),
            path: self.path.clone(),
            full_path: self.full_path.clone(),
            content: Arc::clone(&self.content),
            remote: self.remote.clone(),
            ..*self
        }
    }

    /// What it is for, going by its path alone.
    pub(crate) fn role(&self) -> Role {
        Role::of(self.path.as_str(), Kind::Source, false)
    }

    pub(crate) fn is_source(&self) -> bool {
        self.language.is_none_or(|language| language.kind() == ChunkKind::Source)
    }

    pub(crate) fn has_generated_name(&self) -> bool {
        is_generated(self.path.as_str(), "")
    }

    /// With its secrets masked. A file that has gone, or cannot be read, is empty.
    pub(crate) fn text(&self) -> String {
        self.note_use();
        self.content.text()
    }

    pub(crate) fn code(&self) -> &Code {
        self.note_use();
        self.content.code()
    }

    fn note_use(&self) {
        Inputs::note(|inputs| inputs.files.insert(self.key));
    }

    /// Whether both are directly in the same folder.
    pub(crate) fn is_beside(&self, other: &Self) -> bool {
        self.repo == other.repo && self.folder() == other.folder()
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
