//! Corrections that the user has given agents in more than one session.

use std::path::{Path, PathBuf};

use pulse_base::Result;
use pulse_runtimes::Runtime;
use pulse_sessions::{Correction, repeated_corrections};
use pulse_store::knowledge::Kind;

use super::Suggestion;
use crate::Pulse;

/// Reads the sessions in `paths`. Without any, it reads the project's sessions in each runtime's
/// own folder.
pub(super) fn ranked(
    pulse: &Pulse,
    paths: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Result<Vec<Suggestion>> {
    let location_of = |folder: &Path| {
        let location = pulse.home().locate_work(folder, None, None).ok()?;
        (location.project.id() == pulse.project().id()).then_some(location)
    };
    let found = if paths.is_empty() {
        let folders = Runtime::all().filter_map(|runtime| runtime.settings_folder(pulse.env()));
        let folders = folders.chain([pulse.home().code_sessions_dir()]).filter(|it| it.is_dir());
        // A folder above the repositories, such as the user's home, may hold any other work too.
        let is_ours = |folder: &Path| location_of(folder).is_some_and(|it| it.repo.is_some());
        repeated_corrections(&folders.collect::<Vec<_>>(), |folder| folder.is_some_and(is_ours))?
    } else {
        let paths: Vec<_> = paths.iter().map(|path| pulse.env().absolute(path)).collect();
        repeated_corrections(&paths, |_| true)?
    };
    if found.sessions_read < 2 {
        warnings
            .push("found fewer than two sessions; name their folder after --sessions".to_owned());
    }

    let suggestion = |Correction { mut wordings, folders }| {
        let repos: Vec<_> = folders.iter().map(|it| location_of(it.as_deref()?)?.repo).collect();
        let quotes: Vec<_> = wordings.iter().map(|wording| format!("> {wording}")).collect();
        Suggestion {
            kind: Kind::Rule,
            body: quotes.join("\n\n"),
            repo: repos[0].clone().filter(|_| repos.iter().all(|repo| *repo == repos[0])),
            anchors: Vec::new(),
            evidence: format!("corrections in {} sessions", folders.len()),
            texts: wordings.iter().map(|wording| wording.to_lowercase()).collect(),
            title: wordings.swap_remove(0),
        }
    };
    Ok(found.corrections.into_iter().map(suggestion).collect())
}
