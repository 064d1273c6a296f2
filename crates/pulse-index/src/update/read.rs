//! Reads and indexes, in parallel, the files that may have changed.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pulse_base::Result;
use rayon::prelude::*;
use tantivy::SegmentMeta;

use super::scan::{Scan, skip_warning};
use super::segments::Segments;
use super::versions::Versions;
use crate::ids::content_hash;
use crate::storage::catalog::Slot;
use crate::walk::{LeftOut, MAX_FILE_BYTES};
use crate::{Note, Progress, Skip};

/// Shared among the threads' open segments.
const MEMORY_BUDGET: usize = 384 << 20;
const MIN_MEMORY_BUDGET: usize = 24 << 20;
/// Each thread writes its own segment, which is not worth it for fewer files.
const MIN_FILES_PER_THREAD: usize = 64;
/// Hashing a file that turns out to be known is about this much cheaper than indexing it.
const HASHES_PER_PARSE: usize = 40;

/// Called after each file. An error aborts the update.
pub(super) type AfterFile<'a> = &'a (dyn Fn(Progress) -> Result<()> + Sync);

/// An index into the scans, and the path of a file to read.
type Job<'a> = (usize, &'a str);

#[derive(Default)]
pub(super) struct Written {
    pub(super) segments: Vec<SegmentMeta>,
    pub(super) notes: Vec<Slot>,
    /// For each file: the index of its scan, its path, and its slot or read error.
    files: Vec<(usize, String, io::Result<Slot>)>,
}

/// Indexes the new versions among `notes` and the scans' dirty files, and adds them to their
/// checkouts.
pub(super) fn index_dirty_files(
    index: &tantivy::Index,
    versions: &mut Versions,
    scans: &mut [Scan],
    notes: &[&Note],
    after_file: AfterFile,
) -> Result<Written> {
    let jobs = jobs(scans);
    let threads = (jobs.len() / MIN_FILES_PER_THREAD).clamp(1, rayon::current_num_threads());
    let memory_budget = (MEMORY_BUDGET / threads).max(MIN_MEMORY_BUDGET);
    let (versions, next) = (Mutex::new(versions), AtomicUsize::new(0));
    let done: Vec<_> = scans.iter().map(|_| AtomicUsize::new(0)).collect();

    let work = |thread: usize| -> Result<Written> {
        let mut segments = Segments::new(index, &versions, memory_budget);
        let notes = if thread == 0 { notes } else { &[] };
        let notes = notes.iter().map(|note| segments.add_note(note)).collect::<Result<_>>()?;
        let mut files = Vec::new();
        while let Some(&(position, path)) = jobs.get(next.fetch_add(1, Relaxed)) {
            let Scan { repo, root, dirty_files, .. } = &scans[position];
            let outcome = match read(&root.join(path)) {
                Ok(bytes) => Ok(segments.add_file(repo, path, &bytes)?),
                Err(cause) => Err(cause),
            };
            files.push((position, path.to_owned(), outcome));
            let done = done[position].fetch_add(1, Relaxed) + 1;
            after_file(Progress { repo, done, total: dirty_files.len() })?;
        }
        Ok(Written { segments: segments.finish()?, notes, files })
    };
    // One thread's failure ends the others' work too.
    let work = |thread| work(thread).inspect_err(|_| next.store(jobs.len(), Relaxed));
    let shares = (0..threads).into_par_iter().with_max_len(1).map(work);

    let mut written = Written::default();
    for share in shares.collect::<Result<Vec<_>>>()? {
        written.segments.extend(share.segments);
        written.notes.extend(share.notes);
        for (position, path, outcome) in share.files {
            record_outcome(&mut scans[position], path, outcome);
        }
    }
    Ok(written)
}

fn record_outcome(scan: &mut Scan, path: String, outcome: io::Result<Slot>) {
    let cause = match outcome {
        Ok(slot) => return scan.checkout.slots.push(slot),
        Err(cause) => cause.kind(),
    };
    scan.checkout.digests.invalidate(&path);
    let reason = match cause {
        ErrorKind::NotFound => return,
        ErrorKind::FileTooLarge => Skip::TooLarge,
        _ => Skip::Unreadable,
    };
    *scan.checkout.skipped.entry(reason).or_default() += 1;
    let warning = skip_warning(&LeftOut { path, reason });
    scan.warnings.extend(warning.map(|warning| format!("{}: {warning}", scan.repo)));
}

/// True if more than `limit` files need parsing, or so many need hashing that it would take as
/// long.
pub(super) fn exceeds(limit: usize, scans: &[Scan], versions: &Versions) -> bool {
    let jobs = jobs(scans);
    let is_new = |&&(position, path): &&Job| {
        let Scan { repo, root, .. } = &scans[position];
        read(&root.join(path)).is_ok_and(|bytes| !versions.knows(repo, path, content_hash(&bytes)))
    };
    jobs.len() > limit.saturating_mul(HASHES_PER_PARSE)
        || jobs.len() > limit && jobs.iter().filter(is_new).nth(limit).is_some()
}

fn jobs<'a>(scans: &'a [Scan]) -> Vec<Job<'a>> {
    let of_scan = |(position, scan): (usize, &'a Scan)| {
        scan.dirty_files.iter().map(move |path| (position, path.as_str()))
    };
    scans.iter().enumerate().flat_map(of_scan).collect()
}

/// The file may have grown since it was listed.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    pulse_base::read_file_bounded(path, MAX_FILE_BYTES)?.ok_or(ErrorKind::FileTooLarge.into())
}
