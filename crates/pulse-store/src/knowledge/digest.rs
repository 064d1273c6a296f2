//! The records that every prompt needs, rules and anchored ones, cached in one file.
//!
//! A hook cannot afford to parse every record. The digest is believed while the knowledge folders
//! and the files of its own records are as they were, and every full listing renews it.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use pulse_error::Result;
use serde::{Deserialize, Serialize};

use super::{CLOCK_SLACK, Kind, Knowledge, Record, Status, modified};
use crate::files::write_cache;

/// Named by its format, which is free to change, since it can always be made again.
const FILE_NAME: &str = "knowledge-1.json";
const FINE_CLOCK_TICK: Duration = Duration::from_millis(20);

/// When the manifest and the two knowledge folders were last changed, and when that was looked up.
#[derive(Serialize, Deserialize)]
pub(super) struct Stamp {
    changed: Vec<(PathBuf, Option<SystemTime>)>,
    taken: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct Digest {
    stamp: Stamp,
    records: Vec<Record>,
}

impl Stamp {
    /// A change in the same tick of the file system's clock as `time` could not be told from it.
    fn is_clearly_after(&self, time: SystemTime) -> bool {
        let has_fine_clock = time.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() != 0);
        time + if has_fine_clock { FINE_CLOCK_TICK } else { CLOCK_SLACK } < self.taken
    }
}

impl Knowledge<'_> {
    /// The confirmed rules of the project and of all its repositories. Cheap enough for a hook.
    pub fn rules(&self) -> Result<Vec<Record>> {
        Ok(self.digest()?.into_iter().filter(is_binding_rule).collect())
    }

    /// The deliverable records that have anchors. Cheap enough for a hook.
    pub fn anchored(&self) -> Result<Vec<Record>> {
        Ok(self.digest()?.into_iter().filter(is_anchored).collect())
    }

    pub(super) fn stamp(&self) -> Stamp {
        let taken = SystemTime::now();
        let paths = self.folders().into_iter().chain([self.project.manifest_file()]);
        Stamp { changed: paths.map(|path| (path.clone(), modified(&path))).collect(), taken }
    }

    pub(super) fn save_digest(&self, stamp: Stamp, records: &[Record]) {
        let records = records.iter().filter(|record| belongs(record)).cloned().collect();
        let digest = Digest { stamp, records };
        if self.read_digest().is_none_or(|current| current.records != digest.records) {
            write_cache(&self.digest_file(), &digest);
        }
    }

    pub(super) fn forget_digest(&self) {
        let _ = fs::remove_file(self.digest_file());
    }

    fn digest(&self) -> Result<Vec<Record>> {
        if !self.folders().iter().any(|folder| folder.exists()) {
            return Ok(Vec::new());
        }
        match self.read_digest() {
            Some(digest) => Ok(digest.records),
            None => Ok(self.list()?.records),
        }
    }

    fn read_digest(&self) -> Option<Digest> {
        let digest: Digest = serde_json::from_slice(&fs::read(self.digest_file()).ok()?).ok()?;
        let stamp = &digest.stamp;
        let is_older = |time| stamp.is_clearly_after(time);
        let is_current = stamp.changed == self.stamp().changed
            && stamp.changed.iter().filter_map(|(_, time)| *time).all(is_older)
            && digest.records.iter().all(|record| modified(&record.file).is_some_and(is_older));
        is_current.then_some(digest)
    }

    fn digest_file(&self) -> PathBuf {
        self.project.home().local_dir(self.project.id()).join(FILE_NAME)
    }
}

fn belongs(record: &Record) -> bool {
    is_binding_rule(record) || is_anchored(record)
}

fn is_binding_rule(record: &Record) -> bool {
    record.kind == Kind::Rule && record.status == Status::Confirmed
}

fn is_anchored(record: &Record) -> bool {
    record.is_deliverable() && !record.anchors.is_empty()
}
