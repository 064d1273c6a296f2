//! The impact of what has changed since a revision.
//!
//! A change breaks the users of the old code, such as the callers of a renamed function. So changed
//! files are analysed as they were at the revision, with the changed lines as the target.

use std::ops::RangeInclusive;

use pulse_base::{Error, Git, Result, decode, read_text};
use pulse_index::MAX_FILE_BYTES;
use pulse_store::{Location, RepoName, RepoPath};
use pulse_syntax::{Language, is_secret_file};
use similar::{DiffTag, TextDiff};

use super::trace::Trace;
use super::{Impact, declarations_at};
use crate::Codebase;
use crate::codebase::File;
use crate::resolve::{Resolver, Symbol};

const MAX_CHANGED_FILES: usize = 300;

impl Codebase {
    /// Compares the current repository with `revision`; outside a repository, compares each of
    /// them.
    pub fn impact_of_changes(&self, revision: &str) -> Result<Impact> {
        let (old_texts, warnings) = texts_at_revision(&self.location, revision)?;
        let before = Self::with_old_texts(&self.location, &old_texts)?;
        let resolver = Resolver::new(&before);
        let mut trace = Trace::new(&resolver);
        trace.impact.warnings.extend(warnings);

        let mut symbols = Vec::new();
        let mut edits = Vec::new();
        for (repo, path, old) in &old_texts {
            let Some(file) = before.file(repo, path.as_str()) else { continue };
            let new = self
                .file(repo, path.as_str())
                .and_then(|now| read_text(&now.full_path, MAX_FILE_BYTES as usize).ok()?);
            let edit = Edit::between(file, old, &new.unwrap_or_default());
            let changed = edit.changed_symbols();
            if changed.is_empty() {
                trace.impact.targets.push(file.top());
            }
            symbols.extend(changed);
            edit.replaced.iter().for_each(|lines| trace.changed(file, lines.clone()));
            edits.push(edit);
        }
        let mentions =
            resolver.mentions(&symbols.iter().map(|symbol| symbol.name()).collect::<Vec<_>>());
        trace.impact.warnings.extend(mentions.warning);
        trace.symbols(&symbols, &mentions.files, false);

        let mut impact = trace.finish();
        impact.affected.retain_mut(|affected| {
            let edit = edits.iter().find(|edit| {
                edit.file.repo == affected.place.repo && edit.file.path == affected.place.path
            });
            // A use on an edited line was presumably updated with the change.
            let line = edit
                .map_or(Some(affected.place.line), |edit| edit.current_line(affected.place.line));
            line.map(|line| affected.place.line = line).is_some()
        });
        Ok(impact)
    }
}

/// How one file has changed, in the line numbers of its old text.
struct Edit<'w> {
    file: &'w File,
    replaced: Vec<RangeInclusive<u32>>,
    /// The lines after which something was inserted.
    inserted_after: Vec<u32>,
    /// Each unchanged run of lines: its old first line, new first line and length.
    kept: Vec<(u32, u32, u32)>,
}

impl<'w> Edit<'w> {
    fn between(file: &'w File, old: &str, new: &str) -> Self {
        let mut edit =
            Self { file, replaced: Vec::new(), inserted_after: Vec::new(), kept: Vec::new() };
        let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
        for operation in TextDiff::from_lines(&old, &new).ops() {
            let (tag, old, new) = operation.as_tag_tuple();
            let (start, end) = (old.start as u32, old.end as u32);
            match tag {
                DiffTag::Equal => edit.kept.push((start + 1, new.start as u32 + 1, end - start)),
                DiffTag::Insert => edit.inserted_after.push(start),
                DiffTag::Delete | DiffTag::Replace => edit.replaced.push(start + 1..=end),
            }
        }
        edit
    }

    fn changed_symbols(&self) -> Vec<Symbol<'w>> {
        let replaced = self.replaced.iter().flat_map(|lines| declarations_at(self.file, lines));
        // An insertion between two declarations changes neither.
        let grown = self.inserted_after.iter().flat_map(|&line| {
            let around = declarations_at(self.file, &(line..=line)).into_iter();
            around.filter(move |symbol| symbol.lines().contains(&(line + 1)))
        });
        let mut symbols: Vec<_> = replaced.chain(grown).collect();
        symbols.sort_by_key(|symbol| symbol.index);
        symbols.dedup();
        symbols
    }

    fn current_line(&self, line: u32) -> Option<u32> {
        let (old, new, _) =
            self.kept.iter().find(|(old, _, length)| (*old..old + length).contains(&line))?;
        Some(new + (line - old))
    }
}

type OldText = (RepoName, RepoPath, String);

/// The changed files as they were at `revision`, and warnings. A new file has no users yet.
fn texts_at_revision(location: &Location, revision: &str) -> Result<(Vec<OldText>, Vec<String>)> {
    let repos = location.project.repos().iter().map(|repo| &repo.name);
    let repos = repos.filter(|repo| location.repo.as_ref().is_none_or(|own| own == *repo));
    let (mut old_texts, mut warnings, mut is_known) = (Vec::new(), Vec::new(), false);
    for (repo, root) in repos.filter_map(|repo| Some((repo, location.checkout_of(repo)?))) {
        let git = Git::new(location.project.home().env(), root);
        let Some(commit) = commit_named(&git, revision) else {
            warnings.push(format!("{repo} has no revision {revision}"));
            continue;
        };
        is_known = true;
        let changed = ["diff", "--name-only", "-z", "--no-renames", "--diff-filter=DMT"];
        let names = git.paths(changed.into_iter().chain([commit.as_str(), "--"]))?.into_iter();
        let paths = names.filter(|name| Language::of(name).is_some() && !is_secret_file(name));
        let paths: Vec<_> = paths.filter_map(|name| RepoPath::new(name).ok()).collect();
        if paths.len() > MAX_CHANGED_FILES {
            warnings.push(format!(
                "{} files of {repo} have changed; only the first {MAX_CHANGED_FILES} were followed",
                paths.len()
            ));
        }
        for path in paths.into_iter().take(MAX_CHANGED_FILES) {
            let bytes =
                git.bytes(["cat-file", "blob", &format!("{commit}:{path}")]).unwrap_or_default();
            let text = decode(&bytes).filter(|_| bytes.len() as u64 <= MAX_FILE_BYTES);
            old_texts.extend(text.map(|text| (repo.clone(), path, text)));
        }
    }
    if !is_known {
        let problem = format!("there is no revision {revision:?} to compare with");
        return Err(Error::invalid("rev", problem)
            .hint("give a commit, branch or tag, such as HEAD or origin/main"));
    }
    Ok((old_texts, warnings))
}

/// `main...` means the commit at which this branch left `main`.
fn commit_named(git: &Git, revision: &str) -> Option<String> {
    match revision.trim_end_matches("HEAD").strip_suffix("...") {
        Some(branch) => git.text(["merge-base", &git.commit(branch)?, "HEAD"]).ok(),
        None => git.commit(revision.strip_suffix("..HEAD").unwrap_or(revision)),
    }
}
