//! What an answer could not take into account.

use pulse_base::units::count;
use pulse_index::{LeftOut, Role, Skip};
use pulse_store::{CodeLocation, RepoName, RepoPath};
use pulse_syntax::{ChunkKind, Language};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Codebase;
use crate::codebase::File;
use crate::references::Use;
use crate::resolve::Resolver;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Unseen {
    pub kind: UnseenKind,
    #[serde(flatten)]
    pub place: CodeLocation,
    /// Why a file was skipped, or what an import names. Empty for a request.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum UnseenKind {
    /// A file or folder that was skipped.
    File,
    /// An import that seems to be of the project's own code, but leads to no file.
    Import,
    /// An HTTP request whose URL could not be worked out.
    Url,
}

impl Unseen {
    /// One line for each kind in a sorted list, which names at most `max_named` of them.
    pub fn summaries(unseen: &[Self], max_named: usize) -> impl Iterator<Item = String> {
        unseen.chunk_by(|a, b| a.kind == b.kind).map(move |all| {
            let (noun, problem) = match all[0].kind {
                UnseenKind::File => ("file", "skipped"),
                UnseenKind::Import => ("import", "not resolved"),
                UnseenKind::Url => ("request", "with an unknown URL"),
            };
            let mut named: Vec<_> = all.iter().take(max_named).map(Self::label).collect();
            named.extend((all.len() > max_named).then(|| "…".to_owned()));
            format!("{} {problem}: {}", count(all.len(), noun), named.join(", "))
        })
    }

    fn label(&self) -> String {
        let (CodeLocation { repo, path, line, .. }, detail) = (&self.place, &self.detail);
        match self.kind {
            UnseenKind::File => format!("{repo}:{path} ({detail})"),
            UnseenKind::Import => format!("{repo}:{path}:{line} ({detail})"),
            UnseenKind::Url => format!("{repo}:{path}:{line}"),
        }
    }

    pub(crate) fn at(kind: UnseenKind, file: &File, line: u32, detail: impl Into<String>) -> Self {
        Self { kind, place: CodeLocation { line, ..file.top() }, detail: detail.into() }
    }

    /// `None` for what was left out on purpose, or is not source code.
    pub(crate) fn left_out(repo: &RepoName, LeftOut { path, reason }: LeftOut) -> Option<Self> {
        let is_source = || Language::of(&path).is_some_and(|it| it.kind() == ChunkKind::Source);
        let may_hide_uses = match reason {
            Skip::TooLarge => is_source(),
            Skip::Unreadable | Skip::EmptySubmodule | Skip::NestedRepository => true,
            _ => false,
        };
        let path = RepoPath::new(may_hide_uses.then_some(path)?).ok()?;
        let place = CodeLocation { repo: repo.clone(), path, line: 1, symbol: None };
        Some(Self { kind: UnseenKind::File, place, detail: reason.to_string() })
    }
}

impl<'w> Resolver<'w> {
    /// The imports that have made some of `uses` match by name alone.
    pub(crate) fn unresolved_imports_behind(&self, uses: &[Use<'w>]) -> Vec<Unseen> {
        let mut files: Vec<_> =
            uses.iter().filter(|it| it.has_unresolved_import).map(|it| it.file).collect();
        files.dedup();
        let in_file = |file: &'w File| {
            let imports = self.unresolved_imports(file).into_iter();
            imports.map(move |(line, written)| Unseen::at(UnseenKind::Import, file, line, written))
        };
        files.into_iter().flat_map(in_file).collect()
    }
}

impl Codebase {
    pub(crate) fn skipped_files(&self) -> Vec<Unseen> {
        let skipped = |file: &File| {
            let summary = file.content.summary();
            let is_minified = summary.is_minified && file.role() != Role::Generated;
            let reason = if is_minified { Skip::Minified } else { Skip::Unreadable };
            (is_minified || summary.is_unreadable)
                .then(|| Unseen::at(UnseenKind::File, file, 1, reason.to_string()))
        };
        let sources = self.files.iter().filter(|file| file.is_source());
        let mut unseen = self.skipped.clone();
        unseen.extend(sources.filter_map(skipped));
        unseen.sort();
        unseen
    }
}
