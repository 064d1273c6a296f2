//! Drafts records from what a team has already written down. No model is involved.
//!
//! Each source ranks its texts by English [`cues`]. The best go to the store, to wait for review.

mod comments;
mod commits;
mod corrections;
mod cues;

use std::path::{Path, PathBuf};

use pulse_base::{Code, Result, read_text};
use pulse_index::{MAX_FILE_BYTES, indexable_files, is_production_code};
use pulse_store::knowledge::{Draft, Kind, Scope, hash};
use pulse_store::{Record, RepoName, RepoPath};
use pulse_syntax::{Declaration, is_generated, mask_secrets};
use serde::Serialize;

use crate::Pulse;
use crate::text::shorten;

const MAX_TITLE_BYTES: usize = 120;

#[derive(Debug, Clone)]
pub struct SuggestRequest {
    /// How many suggestions may wait for review, those from earlier runs included.
    pub limit: usize,
    pub commits: bool,
    pub comments: bool,
    /// Session files and folders of them; if empty, the runtimes' own folders. `None` reads none.
    pub sessions: Option<Vec<PathBuf>>,
    pub only_repo: Option<RepoName>,
}

#[derive(Debug, Serialize)]
pub struct Suggestions {
    /// How many of them are new.
    pub added: usize,
    /// All that wait for review, best first.
    pub suggestions: Vec<Record>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// A record that a source offers.
struct Suggestion {
    kind: Kind,
    title: String,
    body: String,
    repo: Option<RepoName>,
    anchors: Vec<String>,
    evidence: String,
    /// The texts that it was drafted from, which identify it even after a rebase or a move.
    texts: Vec<String>,
}

/// The production code of one repository.
struct SourceTree<'a> {
    repo: &'a RepoName,
    root: &'a Path,
    files: Vec<RepoPath>,
}

type Ranked<'a> = Box<dyn Iterator<Item = Suggestion> + 'a>;

impl Pulse {
    /// Tops up the suggestions that wait for review, taking from each source in turn.
    pub fn suggest_knowledge(&self, request: &SuggestRequest) -> Result<Suggestions> {
        let (location, mut warnings) = (self.location(), Vec::new());
        let trees = source_trees(self, request.only_repo.as_ref(), &mut warnings)?;
        let mut sources: Vec<Ranked> = Vec::new();
        if let Some(paths) = &request.sessions {
            sources.push(Box::new(corrections::ranked(self, paths, &mut warnings)?.into_iter()));
        }
        if request.comments {
            sources.push(Box::new(comments::ranked(&trees)));
        }
        if request.commits {
            sources.push(Box::new(commits::ranked(self.env(), &trees, &mut warnings)));
        }

        let wanted = request.limit.saturating_sub(location.waiting_suggestions()?.len());
        let mut added = 0;
        while added < wanted && !sources.is_empty() {
            let mut source = sources.remove(0);
            if save_next(self, &mut source)? {
                added += 1;
                sources.push(source);
            }
        }
        Ok(Suggestions { added, suggestions: location.waiting_suggestions()?, warnings })
    }
}

/// Saves the best suggestion that has not been made before. False if there is none.
fn save_next(pulse: &Pulse, source: &mut Ranked) -> Result<bool> {
    let location = pulse.location();
    for Suggestion { kind, title, body, repo, mut anchors, evidence, texts } in source {
        let keys: Vec<_> = texts.iter().map(|text| hash(&mask_secrets(text))).collect();
        anchors.retain(|anchor| location.anchor(anchor).is_ok());
        let title = shorten(&mask_secrets(&title), MAX_TITLE_BYTES);
        let draft = Draft {
            scope: repo.is_none().then_some(Scope::Project),
            repo: repo.map(|name| name.to_string()),
            anchors,
            ..Draft::new(kind, title, mask_secrets(&body))
        };
        match location.suggest(draft, evidence, &keys) {
            Ok(true) => return Ok(true),
            Err(error) if error.code != Code::InvalidInput => return Err(error),
            // It was suggested before, or its text makes no valid record.
            Ok(false) | Err(_) => {}
        }
    }
    Ok(false)
}

fn source_trees<'a>(
    pulse: &'a Pulse,
    only: Option<&RepoName>,
    warnings: &mut Vec<String>,
) -> Result<Vec<SourceTree<'a>>> {
    let (project, sources) = (pulse.project(), pulse.indexer().sources()?);
    let mut trees = Vec::new();
    let repos = project.repos().iter().map(|repo| &repo.name);
    for repo in repos.filter(|repo| only.is_none_or(|only| only == *repo)) {
        match project.existing_path_of(repo) {
            Ok(clone) => {
                let root = pulse.location().checkout_of(repo).unwrap_or(clone);
                let mut files = indexable_files(pulse.env(), &sources, root);
                files.retain(|path| is_production_code(path.as_str()));
                files.sort();
                trees.push(SourceTree { repo, root, files });
            }
            Err(problem) => warnings.push(problem.to_string()),
        }
    }
    Ok(trees)
}

impl SourceTree<'_> {
    /// `None` for a generated file.
    fn read(&self, path: &RepoPath) -> Option<String> {
        let text = read_text(path.under(self.root), MAX_FILE_BYTES as usize).ok()??;
        (!is_generated(path.as_str(), &text)).then_some(text)
    }

    fn anchor(&self, path: &RepoPath, declaration: Option<&Declaration>) -> String {
        let symbol = declaration.map(|it| format!("#{}", it.qualified_name)).unwrap_or_default();
        format!("{}:{path}{symbol}", self.repo)
    }
}

/// The innermost declaration that contains `line`.
fn declaration_at(outline: &[Declaration], line: u32) -> Option<&Declaration> {
    let around = outline.iter().filter(|it| (it.start_line..=it.end_line).contains(&line));
    around.min_by_key(|it| it.end_line - it.start_line)
}
