//! What every prompt needs of knowledge, cached in one file: the rules, the anchored records, and
//! where each record is.
//!
//! A hook cannot afford to parse every record. The digest is believed while the knowledge folders
//! and the files of its own records are as they were, and every full listing renews it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use pulse_base::{Result, write_cache};
use serde::{Deserialize, Serialize};

use super::{Kind, Knowledge, Record, Status};

/// Named by its format, which is free to change, since it can always be made again.
const FILE_NAME: &str = "knowledge-1.json";

/// File times come from a coarser clock than the one that a process reads, and on some file
/// systems they have no fraction of a second at all.
const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(2);

/// When the manifest and the two knowledge folders were last changed, and when that was looked up.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Stamp {
    changed: Vec<(PathBuf, Option<SystemTime>)>,
    taken: SystemTime,
}

#[derive(Debug, Serialize, Deserialize)]
struct Digest {
    stamp: Stamp,
    records: Vec<Record>,
    files: BTreeMap<String, PathBuf>,
}

/// The digest that this process saw last, so that one prompt parses it once.
#[derive(Debug, Clone, Default)]
pub(crate) struct LastDigest(Arc<Mutex<Option<Arc<Digest>>>>);

impl LastDigest {
    fn get(&self) -> Option<Arc<Digest>> {
        self.0.lock().ok()?.clone()
    }

    fn set(&self, digest: Arc<Digest>) {
        if let Ok(mut last) = self.0.lock() {
            *last = Some(digest);
        }
    }
}

impl Knowledge<'_> {
    /// The confirmed rules of the project and of all its repositories. Cheap enough for a hook.
    pub fn rules(&self) -> Result<Vec<Record>> {
        self.digested(is_binding_rule)
    }

    /// The deliverable records that have anchors. Cheap enough for a hook.
    pub fn anchored(&self) -> Result<Vec<Record>> {
        self.digested(is_anchored)
    }

    /// Whether a record may have been added, removed or rewritten by Pulse or git since `time`.
    /// It costs two `stat` calls, and can miss an edit by hand.
    pub fn has_changed_since(&self, time: SystemTime) -> bool {
        self.folders()
            .iter()
            .filter_map(|folder| modified(folder))
            .any(|at| !is_clearly_before(at, time))
    }

    /// Where the record `id` was when the records were last listed.
    pub(super) fn last_file_of(&self, id: &str) -> Option<PathBuf> {
        let digest = self.project.last_digest().get().or_else(|| self.load_digest())?;
        let file = digest.files.get(id)?;
        self.folders().iter().any(|folder| file.starts_with(folder)).then(|| file.clone())
    }

    pub(super) fn stamp(&self) -> Stamp {
        let taken = SystemTime::now();
        let paths = self.folders().into_iter().chain([self.project.manifest_file()]);
        Stamp { changed: paths.map(|path| (path.clone(), modified(&path))).collect(), taken }
    }

    pub(super) fn save_digest(&self, stamp: Stamp, all: &[Record]) {
        let files = all.iter().map(|record| (record.id.clone(), record.file.clone())).collect();
        let records =
            all.iter().filter(|it| is_binding_rule(it) || is_anchored(it)).cloned().collect();
        let new = Digest { stamp, records, files };
        let is_same = |old: Arc<Digest>| old.records == new.records && old.files == new.files;
        if !self.has_no_folder() && !self.current_digest().is_some_and(is_same) {
            write_cache(&self.digest_file(), &new);
            self.project.last_digest().set(new.into());
        }
    }

    fn digested(&self, is_wanted: fn(&Record) -> bool) -> Result<Vec<Record>> {
        if self.has_no_folder() {
            return Ok(Vec::new());
        }
        Ok(match self.current_digest() {
            Some(digest) => digest.records.iter().filter(|it| is_wanted(it)).cloned().collect(),
            None => self.list()?.records.into_iter().filter(is_wanted).collect(),
        })
    }

    fn current_digest(&self) -> Option<Arc<Digest>> {
        let is_current = |digest: &Arc<Digest>| {
            let is_older = |time| is_clearly_before(time, digest.stamp.taken);
            digest.stamp.changed == self.stamp().changed
                && digest.stamp.changed.iter().filter_map(|(_, time)| *time).all(is_older)
                && digest.records.iter().all(|record| modified(&record.file).is_some_and(is_older))
        };
        let in_memory = self.project.last_digest().get().filter(is_current);
        in_memory.or_else(|| self.load_digest().filter(is_current))
    }

    fn load_digest(&self) -> Option<Arc<Digest>> {
        let digest = Arc::new(serde_json::from_slice(&fs::read(self.digest_file()).ok()?).ok()?);
        self.project.last_digest().set(Arc::clone(&digest));
        Some(digest)
    }

    fn has_no_folder(&self) -> bool {
        !self.folders().iter().any(|folder| folder.exists())
    }

    fn digest_file(&self) -> PathBuf {
        self.project.home().local_dir(self.project.id()).join(FILE_NAME)
    }
}

fn is_binding_rule(record: &Record) -> bool {
    record.kind == Kind::Rule && record.status == Status::Confirmed
}

fn is_anchored(record: &Record) -> bool {
    record.is_deliverable() && !record.anchors.is_empty()
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

fn is_clearly_before(file_time: SystemTime, time: SystemTime) -> bool {
    let has_fraction = file_time.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() != 0);
    file_time + if has_fraction { FINE_TICK } else { COARSE_TICK } < time
}
