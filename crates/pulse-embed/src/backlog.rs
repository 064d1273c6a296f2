//! Embeds the texts that have no vector yet, on every core.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use pulse_base::Result;
use rustc_hash::FxHashSet;

use crate::installation::Installation;
use crate::lock::Lock;
use crate::model::Model;
use crate::vector::{Key, Vector};
use crate::vectors::{Vectors, Writer};

/// Each worker holds its own copy of the model; further cores help inside a worker instead.
const MAX_WORKERS: usize = 8;
/// Fewer texts than this do not repay the loading of another copy.
const TEXTS_PER_WORKER: usize = 32;
const LOCK_POLL: Duration = Duration::from_millis(200);

/// Gives each of `keys` a vector in `folder`, in order, and returns how many that took.
///
/// `texts_of` is asked only for the missing ones. Each vector is stored as soon as it is made, so
/// a run that is stopped, through `progress` or by a signal, loses nothing. `progress` is told how
/// many are done and how many were missing. The vectors of other keys may be dropped.
pub fn embed_missing(
    installation: &Installation,
    folder: &Path,
    mut keys: Vec<Key>,
    texts_of: impl FnOnce(&[Key]) -> Result<Vec<(Key, String)>>,
    mut progress: impl FnMut(u64, u64) -> ControlFlow<()>,
) -> Result<usize> {
    let mut wanted = FxHashSet::default();
    keys.retain(|key| wanted.insert(*key));
    let Some(lock) = await_turn(folder, &wanted, &mut progress)? else { return Ok(0) };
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

/// Waits while another process embeds into `folder`, and reports its progress as ours.
fn await_turn(
    folder: &Path,
    wanted: &FxHashSet<Key>,
    progress: &mut impl FnMut(u64, u64) -> ControlFlow<()>,
) -> Result<Option<Lock>> {
    loop {
        if let Some(lock) = Lock::attempt(&folder.join("vectors.lock"))? {
            return Ok(Some(lock));
        }
        let stored = Vectors::open(folder).map_or(0, |stored| stored.len());
        if progress(stored.min(wanted.len()) as u64, wanted.len() as u64).is_break() {
            return Ok(None);
        }
        thread::sleep(LOCK_POLL);
    }
}

/// Hands the vectors to `deliver` on this thread, until it has had them all or says to stop.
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
