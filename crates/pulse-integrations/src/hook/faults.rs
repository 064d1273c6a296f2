//! What went wrong in hooks, kept for `doctor`, and whether the user has been told.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use pulse_base::{Code, Error, create_private_dir};
use pulse_store::Home;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const VERSION: u32 = 1;
/// Past this, the record starts again, so a fault on every prompt cannot fill the disk.
const SIZE_LIMIT: u64 = 128 << 10;
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(24);

/// One line of `integrations/faults.jsonl`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Fault {
    version: u32,
    pub(crate) at: Timestamp,
    pub(crate) runtime: String,
    pub(crate) session: String,
    pub(crate) message: String,
    pub(crate) hint: Option<String>,
}

/// Does its best: there is nowhere to report that a fault could not be recorded.
pub(super) fn record(home: &Home, runtime: &str, session: &str, error: &Error) {
    // `doctor` sees a missing or newer home for itself, and neither may be written to.
    let is_newer = |error: &Error| error.code == Code::DatabaseNewer;
    if !home.exists() || is_newer(error) || home.check_version().is_err_and(|e| is_newer(&e)) {
        return;
    }
    let fault = Fault {
        version: VERSION,
        at: home.env().now(),
        runtime: format!("{runtime:.40}"),
        session: format!("{session:.100}"),
        message: format!("{:.1000}", error.message),
        hint: error.hint.clone(),
    };
    let _ = create_private_dir(home.integrations_dir());
    let _ = append(home, &fault);
}

/// The faults of the last day, oldest first.
pub(crate) fn recent(home: &Home) -> Vec<Fault> {
    let text = fs::read_to_string(path(home)).unwrap_or_default();
    let faults = text.lines().filter_map(|line| serde_json::from_str::<Fault>(line).ok());
    faults.filter(|fault| home.env().now().duration_since(fault.at) < REMEMBERED_FOR).collect()
}

pub(crate) fn clear(home: &Home) {
    let _ = fs::remove_file(path(home));
}

/// True once for each session; `None` if that cannot be kept track of. The mark is in the system's
/// temporary folder, since the home may be what is broken.
pub(super) fn is_first_notice(home: &Home, session: &str) -> Option<bool> {
    let key = xxh3_64(format!("{}\n{session}", home.root().display()).as_bytes());
    match File::create_new(std::env::temp_dir().join(format!("pulse-notice-{key:016x}"))) {
        Ok(_) => Some(true),
        Err(cause) => (cause.kind() == ErrorKind::AlreadyExists).then_some(false),
    }
}

fn append(home: &Home, fault: &Fault) -> io::Result<()> {
    if fs::metadata(path(home)).is_ok_and(|record| record.len() > SIZE_LIMIT) {
        clear(home);
    }
    let line = serde_json::to_string(fault)? + "\n";
    File::options().create(true).append(true).open(path(home))?.write_all(line.as_bytes())
}

fn path(home: &Home) -> PathBuf {
    home.faults_file()
}
