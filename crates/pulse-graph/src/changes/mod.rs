//! What a change affects, what it breaks, and what it may have left undone.
//!
//! A change breaks the users of the old code, such as the callers of a renamed function. So changed
//! files are analysed as they were at the base revision, with the changed lines as the target.

mod broken;
mod companions;
mod diff;
mod edit;
mod lists;
mod tests_to_run;

use pulse_base::Result;
use pulse_store::{CodeLocation, RepoName, RepoPath};
use serde::{Deserialize, Serialize};

pub use self::companions::Companion;
use self::diff::Diff;
pub use self::lists::IncompleteList;
pub use self::tests_to_run::TestRun;
use crate::codebase::excerpt;
use crate::impact::Trace;
use crate::links::Slot;
use crate::resolve::Resolver;
use crate::{Codebase, Impact};

/// Code that still uses a symbol, route or topic which is gone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrokenUse {
    pub place: CodeLocation,
    /// Such as `uses loadAccount` or `calls GET /users/:id`.
    pub via: String,
    /// The line's text, for [`crate::current_line`].
    pub text: String,
}

impl Codebase {
    /// Compares the current repository with `revision`; outside a repository, compares each of
    /// them.
    pub fn impact_of_changes(&self, revision: &str) -> Result<Impact> {
        let diff = Diff::since(self, revision)?;
        let before = diff.codebase_before();
        let resolver = Resolver::new(&before);
        let mut trace = Trace::new(&resolver);
        trace.impact.warnings.extend_from_slice(&diff.warnings);

        let mut symbols = Vec::new();
        for (edit, file) in diff.edits_in(&before) {
            let changed = edit.changed_symbols(file);
            trace.impact.targets.extend(changed.iter().map(|symbol| symbol.place()));
            trace.impact.targets.extend(changed.is_empty().then(|| file.top()));
            symbols.extend(changed);
            edit.changed_lines().for_each(|lines| trace.changed(file, lines));
        }
        let names: Vec<_> = symbols.iter().map(|symbol| symbol.name()).collect();
        trace.add_names(names.iter().copied());
        let mentions = resolver.mentions(&names);
        trace.impact.warnings.extend(mentions.warning);
        trace.uses(&symbols, &mentions.files, false);

        if !diff.edits.is_empty() {
            let links = before.links(Slot::BaseRevision);
            for found in broken::find(&diff, &resolver, &links) {
                trace.affect(found.file, found.line, found.via, true).broken = true;
            }
            trace.follow_links(&links);
            if self.wants_leads {
                links.add_leads_to_removed(&mut trace.impact.leads, self);
            }
        }
        let tests = tests_to_run::find(&diff, &mut trace);

        let mut impact = trace.finish();
        // A use on an edited line was presumably updated with the change.
        impact.affected.retain_mut(|it| {
            let line = diff.current_line(&it.place.repo, &it.place.path, it.place.line);
            line.map(|line| it.place.line = line).is_some()
        });
        let changed_files =
            diff.edits.iter().map(|it| (it.repo.clone(), it.path.clone())).collect();
        let ((companions, occasional_companions), lists) =
            (companions::find(&diff), lists::find(&diff));
        Ok(Impact { changed_files, tests, companions, occasional_companions, lists, ..impact })
    }

    /// The uses in other repositories and components that were broken by the changes to `paths`
    /// since `revision`.
    pub fn broken_elsewhere(
        &self,
        repo: &RepoName,
        paths: &[RepoPath],
        revision: &str,
    ) -> Result<Vec<BrokenUse>> {
        let diff = Diff::of_paths(self, repo, paths, revision)?;
        if diff.edits.is_empty() {
            return Ok(Vec::new());
        }
        let before = diff.codebase_before();
        let found = broken::find(&diff, &Resolver::new(&before), &before.links(Slot::BaseRevision));
        let elsewhere = found.into_iter().filter(|it| it.file.part != it.provider.part);
        let uses = elsewhere.filter_map(|broken::Broken { file, line, via, .. }| {
            let (text, place) = (excerpt(&file.text(), line), file.place(line));
            let line = diff.current_line(&file.repo, &file.path, line)?;
            Some(BrokenUse { place: CodeLocation { line, ..place }, via, text })
        });
        Ok(uses.collect())
    }
}
