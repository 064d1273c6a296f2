//! Embeds the texts that have no vector yet, on every core.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use pulse_base::{Lock, Result};
use rustc_hash::FxHashSet;

use crate::installation::Installation;
use crate::model::Model;
use crate::vector::{Key, Vector};
use crate::vector_file::{Vectors, Writer};

/// Each worker holds its own copy of the model, so further cores become threads within a worker.
const MAX_WORKERS: usize = 8;
/// Loading another copy of the model is not worth it for fewer texts than this.
const TEXTS_PER_WORKER: usize = 32;
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Stores a vector in `folder` for each of `keys` that has none, in order, and returns how many
/// were embedded.
///
/// `texts_of` is called only with the missing keys. Each vector is stored as soon as it is made, so
/// stopping, through `progress` or by a signal, loses nothing. `progress` receives the number done
/// and the number missing. Vectors of keys that are not in `keys` may be deleted.
pub fn embed_missing(
    installation: &Installation,
    folder: &Path,
    mut keys: Vec<Key>,
    texts_of: impl FnOnce(&[Key]) -> Result<Vec<(Key, String)>>,
    mut progress: impl FnMut(u64, u64) -> ControlFlow<()>,
) -> Result<usize> {
    let mut wanted = FxHashSet::default();
    keys.retain(|key| wanted.insert(*key));
    let Some(lock) = wait_for_lock(folder, &wanted, &mut progress)? else { return Ok(0) };
    let (mut writer, stored) = Writer::open(folder, lock, &wanted)?;
    keys.retain(|key| !stored.contains(*key));
    if keys.is_empty() {
        return Ok(0);
    }
    let jobs = texts_of(&keys)?;
    if progress(0, jobs.len() as u64).is_break() {
        return Ok(0);
    }

    let mut done = 0;
    embed_all(installation, &jobs, |key, vector| {
        writer.append(key, vector)?;
        done += 1;
        Ok(progress(done as u64, jobs.len() as u64))
    })?;
    writer.sync()?;
    Ok(done)
}

/// Takes the folder's lock. While another process holds it, reports that process's progress.
fn wait_for_lock(
    folder: &Path,
    wanted: &FxHashSet<Key>,
    progress: &mut impl FnMut(u64, u64) -> ControlFlow<()>,
) -> Result<Option<Lock>> {
    loop {
        if let Some(lock) = Lock::try_acquire(folder.join("vectors.lock"))? {
            return Ok(Some(lock));
        }
        let stored = Vectors::open(folder).map_or(0, |stored| stored.len());
        if progress(stored.min(wanted.len()) as u64, wanted.len() as u64).is_break() {
            return Ok(None);
        }
        thread::sleep(LOCK_POLL_INTERVAL);
    }
}

/// Embeds `jobs` in parallel, and calls `deliver` on this thread until it is done or breaks.
fn embed_all(
    installation: &Installation,
    jobs: &[(Key, String)],
    mut deliver: impl FnMut(Key, Vector) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let workers = cores.min(MAX_WORKERS).min(jobs.len().div_ceil(TEXTS_PER_WORKER));
    let threads = cores.div_ceil(MAX_WORKERS);
    let next = AtomicUsize::new(0);
    let work = |results: &SyncSender<Result<(Key, Vector)>>| -> Result<()> {
        let mut model = Model::load(installation, threads)?;
        while let Some((key, text)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            if results.send(Ok((*key, model.embed(text)?))).is_err() {
                break;
            }
        }
        Ok(())
    };

    thread::scope(|scope| {
        // Leaving this closure drops the receiver, which is what stops the workers early.
        let (sender, results) = mpsc::sync_channel(workers);
        for sender in std::iter::repeat_n(sender, workers) {
            scope.spawn(move || work(&sender).map_err(|error| sender.send(Err(error)).ok()));
        }
        for result in results {
            let (key, vector) = result?;
            if deliver(key, vector)?.is_break() {
                break;
            }
        }
        Ok(())
    })
}
