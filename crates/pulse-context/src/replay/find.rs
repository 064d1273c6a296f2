//! Finds the sessions to replay, and the repository that each ran in.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use pulse_base::{AtPath, Error, Result};
use pulse_runtimes::Runtime;
use pulse_sessions::session_files;
use pulse_sessions::steps::{self, Header};
use pulse_store::RepoName;

use super::ReplayRequest;
use crate::Pulse;

pub(super) struct FoundSession {
    pub(super) file: PathBuf,
    pub(super) header: Header,
    /// Its repository and the top of its checkout. `None` if it ran in a folder above them.
    pub(super) checkout: Option<(RepoName, PathBuf)>,
}

/// The latest sessions, oldest first.
pub(super) fn sessions(
    pulse: &Pulse,
    request: &ReplayRequest,
    warnings: &mut Vec<String>,
) -> Result<Vec<FoundSession>> {
    let is_named = !request.paths.is_empty();
    let roots = match is_named {
        true => request.paths.iter().map(|path| pulse.env().absolute(path)).collect(),
        false => usual_folders(pulse),
    };
    let mut files = Vec::new();
    for root in &roots {
        let is_folder = root.metadata().at("read", root)?.is_dir();
        files.extend(if is_folder { session_files(root)? } else { vec![root.clone()] });
    }
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));

    let mut found = Vec::new();
    for file in files {
        if found.len() == request.limit {
            warnings
                .push(format!("sessions before the latest {}; --limit takes more", found.len()));
            break;
        }
        match steps::header(&file) {
            Ok(header) => found.extend(header.and_then(|it| locate(pulse, file, it, is_named))),
            Err(cause) if roots.contains(&file) => return Err(cause),
            Err(cause) if is_named => warnings.push(cause.message),
            // Runtimes keep other files beside their sessions.
            Err(_) => {}
        }
    }
    found.sort_by_key(|session| session.header.started_at);
    if found.is_empty() {
        return Err(nothing_found(pulse, &roots));
    }
    Ok(found)
}

fn usual_folders(pulse: &Pulse) -> Vec<PathBuf> {
    let folders = Runtime::all().filter_map(|runtime| runtime.sessions_folder(pulse.env()));
    folders.chain([pulse.home().code_sessions_dir()]).filter(|folder| folder.is_dir()).collect()
}

/// A file that the user named may come from another machine or a deleted worktree. It is taken to
/// have run at the top of the current repository.
fn locate(pulse: &Pulse, file: PathBuf, header: Header, is_named: bool) -> Option<FoundSession> {
    let folder = header.folder.as_deref();
    let location =
        folder.filter(|it| it.is_dir()).map(|it| pulse.home().locate_work(it, None, None));
    let checkout = match location {
        Some(Ok(it)) if it.project.id() == pulse.project().id() => it.repo.zip(it.checkout),
        _ if is_named => {
            let repo = pulse.repo().or(pulse.project().repos().first().map(|repo| &repo.name))?;
            let root = folder.or(pulse.location().checkout_of(repo)).map(Path::to_owned)?;
            Some((repo.clone(), root))
        }
        _ => return None,
    };
    Some(FoundSession { file, header, checkout })
}

fn nothing_found(pulse: &Pulse, roots: &[PathBuf]) -> Error {
    let places: Vec<_> = roots.iter().map(|root| root.display().to_string()).collect();
    let looked = match places.as_slice() {
        [] => "Claude Code, Codex, Pi and `pulse code` have kept none here".to_owned(),
        places => format!("looked in {}", places.join(", ")),
    };
    Error::new(format!("no session of the project {} was found: {looked}", pulse.project().id()))
        .hint("name session files, or folders of them")
}
