//! The copy of Pulse in `bin/` that agents call. Its path survives upgrades and needs no Node.
//!
//! No install script runs on an upgrade, so the copy is replaced by the first command of the new
//! Pulse, or by the first session start that sees the installed program change. A rename does it,
//! which leaves running servers on the file that they started from.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use pulse_base::{AtPath, Explain, Lock, Result, create_private_dir, write_private};
use pulse_store::Home;
use semver::Version;
use serde::{Deserialize, Serialize};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PATIENCE: Duration = Duration::from_secs(60);

/// `bin/pulse.json`: which Pulse the copy is.
#[derive(Serialize, Deserialize)]
struct Stamp {
    version: String,
    /// `None` while the copy is being replaced.
    source: Option<Source>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Source {
    path: PathBuf,
    bytes: u64,
    modified: SystemTime,
}

pub(crate) fn path(home: &Home) -> PathBuf {
    home.executable_file()
}

/// Replaces the copy if there is one and this Pulse should take its place. Costs a few file
/// lookups otherwise, so every command calls it before it opens the home.
pub fn upgrade_executable(home: &Home) -> Result<()> {
    if stamp_path(home).exists() { install(home) } else { Ok(()) }
}

/// Makes the copy, unless it is as new as this Pulse.
pub(crate) fn install(home: &Home) -> Result<()> {
    let Some(source) = Source::at(home.env().executable()) else { return Ok(()) };
    if !supersedes_copy(home, &source) || home.check_version().is_err() {
        return Ok(());
    }
    let _lock = Lock::acquire_within(home.lock_file("executable"), PATIENCE)?;
    if supersedes_copy(home, &source) { replace(home, source) } else { Ok(()) }
}

/// For a session's start, when it is usually the copy that runs: lets the program that it came
/// from take over, if that has changed. A failure leaves the old copy, which still works.
pub(crate) fn follow_upgrade(home: &Home) {
    let _ = upgrade_executable(home);
    let Some(known) = Stamp::read(home).and_then(|stamp| stamp.source) else { return };
    if Source::at(&known.path).is_some_and(|now| now != known) {
        // Any command will do, and this one reads the least.
        let mut command = home.env().command(&known.path);
        command.args(["integration", "show", "mcp"]).env("PULSE_HOME", home.root());
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}

/// Removes the copy and what goes with it. Anything else in its folder stays.
pub(crate) fn remove(home: &Home) -> Result<()> {
    let files = fs::read_dir(home.bin_dir()).into_iter().flatten().flatten();
    for file in
        files.map(|file| file.path()).filter(|file| file.file_prefix() == Some("pulse".as_ref()))
    {
        fs::remove_file(&file).at("remove", &file)?;
    }
    let _ = fs::remove_dir(home.bin_dir());
    Ok(())
}

fn supersedes_copy(home: &Home, running: &Source) -> bool {
    let Some(copy) = Source::at(&path(home)) else { return true };
    if copy.path == running.path {
        return false;
    }
    let Some(stamp) = Stamp::read(home) else { return true };
    let [ours, theirs] = [VERSION, &stamp.version].map(|version| Version::parse(version).ok());
    if ours != theirs {
        return ours > theirs;
    }
    // Two installations of one version must not take turns; a rebuilt or moved one takes over.
    stamp.source.is_none_or(|known| {
        let rebuilt = known.path == running.path && known != *running;
        rebuilt || !known.path.exists() || known.bytes != copy.bytes
    })
}

fn replace(home: &Home, source: Source) -> Result<()> {
    let target = path(home);
    let draft = target.with_extension("draft");
    create_private_dir(home.bin_dir())?;
    let _ = fs::remove_file(&draft);
    fs::copy(&source.path, &draft).at("write", &draft)?;
    // Windows syncs only a file that is open for writing; elsewhere it must not be, to be run.
    let opened = File::options().read(true).write(cfg!(windows)).open(&draft);
    opened.and_then(|file| file.sync_all()).at("write", &draft)?;

    // The version goes first, so that after a crash no older Pulse takes the copy for its junior.
    Stamp::write(home, None)?;
    if cfg!(windows) {
        // A running program cannot be replaced there, but it can be moved aside.
        let _ = fs::rename(&target, target.with_extension(format!("{}.old", std::process::id())));
    }
    fs::rename(&draft, &target).at("replace", &target)?;
    Stamp::write(home, Some(source))
}

fn stamp_path(home: &Home) -> PathBuf {
    home.executable_info_file()
}

impl Stamp {
    fn read(home: &Home) -> Option<Self> {
        serde_json::from_slice(&fs::read(stamp_path(home)).ok()?).ok()
    }

    fn write(home: &Home, source: Option<Source>) -> Result<()> {
        let stamp = Self { version: VERSION.to_owned(), source };
        write_private(
            stamp_path(home),
            serde_json::to_vec(&stamp).cannot("describe the executable")?,
        )
    }
}

impl Source {
    fn at(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let path = dunce::canonicalize(path).ok()?;
        Some(Self { path, bytes: metadata.len(), modified: metadata.modified().ok()? })
    }
}
