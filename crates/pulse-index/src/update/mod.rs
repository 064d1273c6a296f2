//! Brings an index up to date with its sources.
//!
//! An update scans every checkout, reads the files that may have changed, indexes the new versions,
//! and commits. Until that commit, readers see the previous generation.

mod commit;
mod compact;
mod digests;
mod memory;
mod read;
mod report;
mod scan;
mod segments;
mod table;
mod versions;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use pulse_base::{Environment, Error, Lock, Result};
use rayon::prelude::*;

use self::commit::{Changes, Destination};
pub(crate) use self::memory::{build_from_parsed, build_in_memory};
use self::read::AfterFile;
pub use self::report::{Outcome, Progress, RepoReport, Report, UpdateOptions};
use self::scan::Scan;
use self::table::{Repo, Table};
use crate::storage::generation::Generation;
use crate::storage::{CHECKED, Layout, NOTES_CHECKED};
use crate::walk::Walker;
use crate::{Note, Sources};

const WRITE_LOCK: &str = "write.lock";
const TRY_AGAIN: &str = "run `pulse index` again";

/// Updates the index in `folder`, or builds it if it is missing, damaged or of another version.
pub fn update(
    env: &Environment,
    folder: &Path,
    sources: &Sources,
    options: &UpdateOptions,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Outcome> {
    let started = SystemTime::now();
    let layout = Layout::of(folder);
    let file = folder.join(WRITE_LOCK);
    let lock = if options.try_lock { Lock::try_acquire(file)? } else { Some(Lock::acquire(file)?) };
    let Some(_lock) = lock else { return Ok(Outcome::Busy) };
    layout.remove_obsolete();

    let mut warnings = Vec::new();
    let last = if options.rebuild { None } else { last_generation(&layout, &mut warnings) };
    let table = last.as_ref().map(|(last, _)| Table::decode(&last.catalog)).unwrap_or_default();
    let mut walker = Walker::new(env, sources, &mut warnings);
    walker.lists_ignored = options.max_files.is_none();
    let scans = scan_all(sources, &table, &walker, options);
    if options.max_files.is_some_and(|limit| read::exceeds(limit, &scans, &table.versions)) {
        return Ok(Outcome::TooManyFiles);
    }

    let is_partial = sources.missing.iter().any(|repo| !table.checkouts(repo).is_empty())
        || sources
            .repositories
            .iter()
            .any(|repo| repo.worktrees.iter().any(|root| options.passes_over(repo, root)));
    let destination = match last {
        Some((generation, folder)) => Destination::after(generation, folder),
        None => Destination::create(&layout)?,
    };
    let after_file = |so_far: Progress| {
        progress(so_far);
        fail_point("index::file")?;
        let is_stopped = options.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed));
        if is_stopped { Err(Error::new("indexing was stopped").hint(TRY_AGAIN)) } else { Ok(()) }
    };
    let outcome = write(&destination, table, scans, sources, options, &after_file)
        .and_then(|(changes, report)| {
            destination.commit(changes, &layout, &mut warnings).map(|()| report)
        })
        .inspect_err(|_| destination.discard_uncommitted());
    layout.remove_obsolete();

    let mut report = outcome.map_err(with_default_hint)?;
    report.warnings.append(&mut warnings);
    if options.changed.is_none() && !is_partial {
        layout.mark_checked(CHECKED, started)?;
    }
    layout.mark_checked(NOTES_CHECKED, started)?;
    Ok(Outcome::Done(report))
}

/// Whether the index has every file as it is now. Takes no lock, and reads no file.
pub fn is_current(
    env: &Environment,
    folder: &Path,
    sources: &Sources,
    options: &UpdateOptions,
) -> bool {
    let Some((last, _)) = last_generation(&Layout::of(folder), &mut Vec::new()) else {
        return false;
    };
    let table = Table::decode(&last.catalog);
    let mut walker = Walker::new(env, sources, &mut Vec::new());
    walker.lists_ignored = false;
    let is_wanted = |repo: &Repo| {
        sources.missing.contains(&repo.name)
            || sources.repositories.iter().any(|it| it.name == repo.name)
    };
    table.repos.iter().all(is_wanted)
        && scan_all(sources, &table, &walker, options).iter().all(|scan| scan.agrees_with(&table))
}

/// Merges the segments that an update leaves apart to save time, since each one slows every hook.
/// Does nothing while another process writes.
pub fn merge_segments(folder: &Path) -> Result<()> {
    let Some(_lock) = Lock::try_acquire(folder.join(WRITE_LOCK))? else { return Ok(()) };
    let Some(current) = Layout::of(folder).current()? else { return Ok(()) };
    Destination::after(Generation::open(&current)?, current).compact_when_idle()
}

/// The current generation and its folder, unless it is missing or damaged.
fn last_generation(layout: &Layout, warnings: &mut Vec<String>) -> Option<(Generation, PathBuf)> {
    let open = |folder: PathBuf| {
        let generation = Generation::open(&folder)?;
        generation.catalog.verify().map(|()| (generation, folder))
    };
    let last = layout.current().transpose()?.and_then(open);
    last.map_err(|error| warnings.push(format!("{}; it was built again", error.message))).ok()
}

/// Scans every checkout, each repository's main one first.
fn scan_all<'a>(
    sources: &'a Sources,
    table: &Table,
    walker: &Walker,
    options: &UpdateOptions,
) -> Vec<Scan<'a>> {
    let checkouts = sources.repositories.iter().flat_map(|repo| {
        [&repo.root].into_iter().chain(&repo.worktrees).map(move |root| (repo, root))
    });
    let scan = |(repo, root): (_, &'a PathBuf)| Scan::of(repo, root, table, walker, options);
    checkouts.collect::<Vec<_>>().into_par_iter().map(scan).collect()
}

/// Writes the new segments, and works out the catalog that goes with them.
fn write(
    destination: &Destination,
    mut table: Table,
    mut scans: Vec<Scan>,
    sources: &Sources,
    options: &UpdateOptions,
    after_file: AfterFile,
) -> Result<(Changes, Report)> {
    let notes = Note::distinct(&sources.notes);
    let (index, versions) = (&destination.index, &mut table.versions);
    let written = read::index_dirty_files(index, versions, &mut scans, &notes, after_file)?;

    let mut report = Report { knowledge: notes.len(), ..Report::default() };
    let mut repos = Vec::new();
    for of_repo in scans.chunk_by_mut(|a, b| a.repo == b.repo) {
        report.warnings.extend(of_repo.iter_mut().flat_map(|scan| scan.warnings.drain(..)));
        let checkouts = of_repo.iter_mut().map(|scan| std::mem::take(&mut scan.checkout)).collect();
        let repo = Repo { name: of_repo[0].repo.clone(), checkouts };
        report.repos.push(RepoReport::of(&repo, &table));
        repos.push(repo);
    }
    if !options.drops_missing_worktrees {
        table.keep_missing_worktrees(sources, &mut repos);
    }
    table.keep_missing_repos(sources, &mut repos);
    table.replace(repos, written.notes);
    let deleted = table.free_unused();
    Ok((Changes { added: written.segments, deleted, catalog: table.encode()? }, report))
}

fn with_default_hint(error: Error) -> Error {
    let hint = format!("check the home's free space and permissions, then {TRY_AGAIN}");
    if error.hint.is_some() { error } else { error.hint(hint) }
}

/// A fail point for tests. `return` simulates a full disk; `return(FILE)` creates that file and
/// waits to be killed.
fn fail_point(name: &str) -> Result<()> {
    let act = |signal: Option<String>| {
        if signal.is_some_and(|file| std::fs::write(file, name).is_ok()) {
            std::thread::sleep(Duration::MAX);
        }
        Error::io("write", Path::new("the index"), &ErrorKind::StorageFull.into())
    };
    fail::has_failpoints().then(|| fail::eval(name, act)).flatten().map_or(Ok(()), Err)
}
