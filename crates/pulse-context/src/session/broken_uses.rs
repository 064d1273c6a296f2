//! Tells an agent when its edits have broken code in another repository or component.
//!
//! Finding that out takes git and a parser, so the background refresh does it and writes a file,
//! which the session's next hook reads.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use pulse_base::{Git, Result, write_cache};
use pulse_graph::{BrokenUse, Codebase, current_line};
use pulse_store::{RepoName, RepoPath};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::SessionKey;
use crate::Pulse;
use crate::text::{Delivered, Entry, Mark, Section};

/// The edits of a session that was seen this recently are checked again at each refresh.
const ACTIVE: SignedDuration = SignedDuration::from_mins(10);
/// What was found for a session is kept this long, in case it is resumed.
const RETENTION: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_ENTRIES: usize = 5;
const MAX_USES_PER_ENTRY: usize = 3;

/// What one session's edits in one checkout have broken.
#[derive(Serialize, Deserialize)]
struct Breakage {
    session: String,
    repo: RepoName,
    checkout: PathBuf,
    /// In milliseconds since 1970.
    found_at: i64,
    uses: Vec<BrokenUse>,
}

/// The files that one session has edited in one repository.
struct Edits {
    session: String,
    started_at: i64,
    repo: RepoName,
    paths: Vec<RepoPath>,
}

/// Checks the edits of the active sessions, and stores what they have broken.
pub(crate) fn update(pulse: &Pulse) -> Result<()> {
    let (project, now) = (pulse.project(), pulse.env().now());
    let mut found = read(pulse);
    found.retain(|it| it.found_at > (now - RETENTION).as_millisecond());
    // Reopened, to see the components that this refresh has derived.
    if pulse.home().project(project.id().as_str())?.parts().len() > 1
        && pulse.home().state_file().exists()
    {
        let since = (now - ACTIVE).as_millisecond();
        for edits in
            pulse.home().state()?.read(|it| edits_since(it, project.id().as_str(), since))?
        {
            let Edits { session, repo, .. } = &edits;
            found.retain(|it| it.session != *session || it.repo != *repo);
            let main = project.existing_path_of(repo).ok().map(Path::to_owned);
            for checkout in main.into_iter().chain(project.worktrees_of(repo)) {
                // If git fails here, `impact --diff` says why; the refresh has done its job.
                let uses = broken_by(pulse, &edits, &checkout).unwrap_or_default();
                let (session, repo, found_at) =
                    (session.clone(), repo.clone(), now.as_millisecond());
                found.extend((!uses.is_empty()).then_some(Breakage {
                    session,
                    repo,
                    checkout,
                    found_at,
                    uses,
                }));
            }
        }
    }
    let file = pulse.home().broken_uses_file(project.id());
    match found.is_empty() {
        true => _ = fs::remove_file(file),
        false => write_cache(&file, &found),
    }
    Ok(())
}

/// One entry for each thing that the session has broken and not been told of.
pub(super) fn entries(pulse: &Pulse, key: &SessionKey, delivered: &Delivered) -> Vec<Entry> {
    let location = pulse.location();
    let mut found = read(pulse);
    found.retain(|it| {
        it.session == key.id
            && key.subagent.is_none()
            && location.checkout_of(&it.repo) == Some(&it.checkout)
    });
    let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for broken in found.iter().flat_map(|it| &it.uses) {
        by_cause.entry(&broken.via).or_default().push(broken);
    }
    // A line that has been edited since was presumably repaired.
    let label = |BrokenUse { place, text, .. }: &BrokenUse| {
        let file = place.path.under(location.checkout_of(&place.repo)?);
        let line = current_line(location, place, text)?;
        Some(format!("{}: {}:{line}", place.repo, pulse.path_from_here(&file).display()))
    };
    let entry = |(via, uses): (&String, Vec<&BrokenUse>)| {
        let mark = Mark::new(&format!("broken-{}", Mark::revised("", via).revision));
        let entry = |head: &str| Entry::marked(Section::Broken, head, &mark);
        if delivered.has(&entry("")) {
            return None;
        }
        let labels: Vec<_> =
            uses.iter().filter_map(|it| label(it)).take(MAX_USES_PER_ENTRY).collect();
        let more = if uses.len() > MAX_USES_PER_ENTRY {
            "; context_impact with a diff lists them all"
        } else {
            ""
        };
        (!labels.is_empty()).then(|| entry(&format!("{via}: {}{more}", labels.join(", "))))
    };
    by_cause.into_iter().take(MAX_ENTRIES).filter_map(entry).collect()
}

fn read(pulse: &Pulse) -> Vec<Breakage> {
    let json = fs::read(pulse.home().broken_uses_file(pulse.project().id())).unwrap_or_default();
    serde_json::from_slice(&json).unwrap_or_default()
}

fn edits_since(connection: &Connection, project: &str, since: i64) -> rusqlite::Result<Vec<Edits>> {
    let select =
        "SELECT session, min(started_at), working_set.repo, json_group_array(DISTINCT path)
        FROM conversations JOIN working_set ON conversation = id
        WHERE project = ?1 AND edited
            AND session IN (SELECT session FROM conversations WHERE project = ?1 AND seen_at > ?2)
        GROUP BY session, working_set.repo";
    let mut select = connection.prepare(select)?;
    let rows = select.query_map(params![project, since], |row| {
        let (session, started_at, repo, paths): (_, _, String, String) = row.try_into()?;
        let parsed = repo.parse().ok().zip(serde_json::from_str(&paths).ok());
        Ok(parsed.map(|(repo, paths)| Edits { session, started_at, repo, paths }))
    })?;
    rows.filter_map(rusqlite::Result::transpose).collect()
}

/// Compares with `HEAD`, and with the commit on which the session began, since it may have
/// committed its work.
fn broken_by(pulse: &Pulse, edits: &Edits, checkout: &Path) -> Result<Vec<BrokenUse>> {
    let git = Git::new(pulse.env(), checkout);
    let before = format!("--min-age={}", edits.started_at / 1000);
    let first = git.text(["rev-list", "-1", "--first-parent", &before, "HEAD"])?;
    let mut uses = Vec::new();
    for commit in BTreeSet::from_iter(git.head().into_iter().chain([first]))
        .iter()
        .filter(|it| !it.is_empty())
    {
        let compare = ["--literal-pathspecs", "diff", "--quiet", commit, "--"];
        if git.bytes(compare.into_iter().chain(edits.paths.iter().map(RepoPath::as_str))).is_err() {
            let location =
                pulse.home().locate_work(checkout, Some(pulse.project().id().as_str()), None)?;
            let found =
                Codebase::open(&location)?.broken_elsewhere(&edits.repo, &edits.paths, commit)?;
            let new: Vec<_> = found.into_iter().filter(|it| !uses.contains(it)).collect();
            uses.extend(new);
        }
    }
    Ok(uses)
}
