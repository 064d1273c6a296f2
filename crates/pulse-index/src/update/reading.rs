//! Reads the suspect files of every checkout, on every core.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pulse_base::Result;
use rayon::prelude::*;
use tantivy::SegmentMeta;

use super::segments::Segments;
use super::survey::{Survey, notice};
use super::versions::{Identity, Versions};
use crate::ids::content_hash;
use crate::storage::catalog::Slot;
use crate::walk::{LeftOut, MAX_FILE_BYTES};
use crate::{Note, Progress, Skip};

/// Shared among the threads' open segments.
const MEMORY_BUDGET: usize = 384 << 20;
const SMALLEST_BUDGET: usize = 24 << 20;
/// Each thread leaves a segment behind, which a few files are not worth.
const FILES_A_THREAD: usize = 64;
/// Hashing a file that turns out to be known is about this much cheaper than indexing it.
const HASHES_A_PARSE: usize = 40;

/// May end the update, by failing.
pub(super) type AfterFile<'a> = &'a (dyn Fn(Progress) -> Result<()> + Sync);

/// A file of the survey at this place in the list.
type Job<'a> = (usize, &'a str);

#[derive(Default)]
pub(super) struct Written {
    pub(super) segments: Vec<SegmentMeta>,
    pub(super) notes: Vec<Slot>,
    /// The place of the survey, the path, and what became of the file.
    files: Vec<(usize, String, io::Result<Slot>)>,
}

/// Indexes what is new among `notes` and the surveys' suspects, and completes each checkout.
pub(super) fn read_suspects(
    index: &tantivy::Index,
    versions: &mut Versions,
    surveys: &mut [Survey],
    notes: &[&Note],
    after_file: AfterFile,
) -> Result<Written> {
    let mut written = Written::default();
    for share in share_out(index, versions, surveys, notes, after_file)? {
        written.segments.extend(share.segments);
        written.notes.extend(share.notes);
        for (place, path, outcome) in share.files {
            settle(&mut surveys[place], path, outcome);
        }
    }
    Ok(written)
}

fn share_out(
    index: &tantivy::Index,
    versions: &mut Versions,
    surveys: &[Survey],
    notes: &[&Note],
    after_file: AfterFile,
) -> Result<Vec<Written>> {
    let jobs = jobs(surveys);
    let threads = (jobs.len() / FILES_A_THREAD).clamp(1, rayon::current_num_threads());
    let memory_budget = (MEMORY_BUDGET / threads).max(SMALLEST_BUDGET);
    let (versions, next) = (Mutex::new(versions), AtomicUsize::new(0));
    let done: Vec<_> = surveys.iter().map(|_| AtomicUsize::new(0)).collect();

    let work = |thread: usize| -> Result<Written> {
        let mut segments = Segments::new(index, &versions, memory_budget);
        let notes = if thread == 0 { notes } else { &[] };
        let notes = notes.iter().map(|note| segments.add_note(note)).collect::<Result<_>>()?;
        let mut files = Vec::new();
        while let Some(&(place, path)) = jobs.get(next.fetch_add(1, Relaxed)) {
            let Survey { repo, root, suspects, .. } = &surveys[place];
            let outcome = match read(&root.join(path)) {
                Ok(bytes) => Ok(segments.add_file(repo, path, &bytes)?),
                Err(cause) => Err(cause),
            };
            files.push((place, path.to_owned(), outcome));
            let done = done[place].fetch_add(1, Relaxed) + 1;
            after_file(Progress { repo, done, total: suspects.len() })?;
        }
        Ok(Written { segments: segments.finish()?, notes, files })
    };
    // One thread's failure ends the others' work too.
    let work = |thread| work(thread).inspect_err(|_| next.store(jobs.len(), Relaxed));
    (0..threads).into_par_iter().with_max_len(1).map(work).collect()
}

fn settle(survey: &mut Survey, path: String, outcome: io::Result<Slot>) {
    let cause = match outcome {
        Ok(slot) => return survey.checkout.slots.push(slot),
        Err(cause) => cause.kind(),
    };
    survey.checkout.digests.forget(&path);
    let reason = match cause {
        ErrorKind::NotFound => return,
        ErrorKind::FileTooLarge => Skip::TooLarge,
        _ => Skip::Unreadable,
    };
    *survey.checkout.skipped.entry(reason).or_default() += 1;
    let notice = notice(&LeftOut { path, reason });
    survey.warnings.extend(notice.map(|notice| format!("{}: {notice}", survey.repo)));
}

/// Whether more than `limit` files would have to be parsed, or the like of that hashed.
pub(super) fn exceeds(limit: usize, surveys: &[Survey], versions: &Versions) -> bool {
    let jobs = jobs(surveys);
    let is_new = |&&(place, path): &&Job| {
        let Survey { repo, root, .. } = &surveys[place];
        let identity = |bytes: Vec<u8>| Identity::of(Some(repo), path, content_hash(&bytes));
        read(&root.join(path)).is_ok_and(|bytes| !versions.knows(identity(bytes)))
    };
    jobs.len() > limit.saturating_mul(HASHES_A_PARSE)
        || jobs.len() > limit && jobs.iter().filter(is_new).nth(limit).is_some()
}

fn jobs<'a>(surveys: &'a [Survey]) -> Vec<Job<'a>> {
    let of_survey = |(place, survey): (usize, &'a Survey)| {
        survey.suspects.iter().map(move |path| (place, path.as_str()))
    };
    surveys.iter().enumerate().flat_map(of_survey).collect()
}

/// The file may have grown since it was listed.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_FILE_BYTES) as usize + 1);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        Err(ErrorKind::FileTooLarge.into())
    } else {
        Ok(bytes)
    }
}
