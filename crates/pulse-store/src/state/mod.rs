//! `state.sqlite`: this machine's sessions, activity and claims.
//!
//! This module opens, migrates and repairs the database. Each feature keeps its tables in
//! `schema/`, and its queries in its own crate.

mod repair;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pulse_base::{Code, Error, Lock, Result, check_format, create_private_dir};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::Home;
pub use repair::Repair;

/// Migration `n` takes the database from version `n` to `n + 1`. A released one never changes.
const MIGRATIONS: &[&str] = &[
    concat!(
        include_str!("schema/sessions.sql"),
        include_str!("schema/activity.sql"),
        include_str!("schema/claims.sql"),
    ),
    include_str!("schema/working_set.sql"),
];
const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;
/// Where `user_version` ends in the header of SQLite's file format.
const USER_VERSION_END: usize = 64;

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// A checkpoint costs two disk syncs, so a write-ahead log up to this size is left for the next
/// process, which reads it in far less time.
const MAX_WAL_BYTES: u64 = 256 << 10;

/// Closing a file drops all of a process's locks on it, so only SQLite may open the database once
/// this is set.
static HAS_CONNECTED: Mutex<bool> = Mutex::new(false);

/// An open connection to the state database.
#[derive(Debug)]
pub struct State {
    connection: Connection,
    file: PathBuf,
}

impl State {
    pub(crate) fn open(home: &Home) -> Result<Self> {
        Self::open_within(home, BUSY_TIMEOUT)
    }

    /// Like [`Home::state`], for a caller with a deadline: this and every later call wait at most
    /// `timeout` for another writer, and then fail with [`Code::Busy`].
    pub fn open_within(home: &Home, timeout: Duration) -> Result<Self> {
        let file = home.state_file();
        check_version(&file)?;
        create_private_dir(home.root())?;
        let connection = connect(&file, timeout).map_err(|cause| explain(&file, &cause))?;
        let state = Self { connection, file };

        let version = state.read(version_of)?;
        check_format(&state.file, version, FORMAT_VERSION)?;
        if version < FORMAT_VERSION {
            // SQLite does not wait for other processes when it changes its journal mode.
            let _lock = Lock::acquire_within(home.lock_file("state"), timeout)?;
            state.read(migrate)?;
        }
        Ok(state)
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Runs queries, which never wait for a writer.
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        query(&self.connection).map_err(|cause| explain(&self.file, &cause))
    }

    /// Runs `change` in a transaction that blocks other writers. Keep it to milliseconds.
    pub fn write<T>(&self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|connection| {
            let transaction =
                Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let outcome = change(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }

    /// Moves the write-ahead log into the database and truncates it, so deleted rows leave the
    /// disk.
    pub fn checkpoint(&self) -> Result<()> {
        self.read(checkpoint)
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if fs::metadata(with_suffix(&self.file, "-wal")).is_ok_and(|log| log.len() > MAX_WAL_BYTES)
        {
            let _ =
                self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false);
        }
    }
}

/// Checks the version without creating the `-wal` and `-shm` files, as an ordinary connection
/// would. Other errors are ignored here, since that connection reports them.
pub(crate) fn check_version(file: &Path) -> Result<()> {
    let has_connected = HAS_CONNECTED.lock().unwrap_or_else(PoisonError::into_inner);
    // Reading the header saves a hook from opening the database twice.
    let version = if *has_connected { version_in_file(file) } else { version_in_header(file) };
    check_format(file, version.unwrap_or(0), FORMAT_VERSION)
}

fn version_in_header(file: &Path) -> Option<u32> {
    let mut header = [0; USER_VERSION_END];
    fs::File::open(file).ok()?.read_exact(&mut header).ok()?;
    header.strip_prefix(b"SQLite format 3\0")?.last_chunk().copied().map(u32::from_be_bytes)
}

fn version_in_file(file: &Path) -> Option<u32> {
    let address = url::Url::from_file_path(file).ok()?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    version_of(&Connection::open_with_flags(format!("{address}?immutable=1"), flags).ok()?).ok()
}

fn connect(file: &Path, timeout: Duration) -> rusqlite::Result<Connection> {
    *HAS_CONNECTED.lock().unwrap_or_else(PoisonError::into_inner) = true;
    let connection = Connection::open(file)?;
    connection.busy_timeout(timeout)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // A temporary table that may spill to a file starts by touching 20 pages of fresh memory.
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
        PRAGMA temp_store = MEMORY;",
    )?;
    Ok(connection)
}

fn version_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn migrate(connection: &Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    for (migration, version) in MIGRATIONS.iter().zip(1..).skip(version_of(connection)? as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    transaction.commit()?;
    // An older Pulse looks for the version in the database file, not in its log.
    checkpoint(connection)
}

fn checkpoint(connection: &Connection) -> rusqlite::Result<()> {
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
}

/// `file` with `suffix` appended, as SQLite names its `-wal` and `-shm` files.
fn with_suffix(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn is_damage(cause: &rusqlite::Error) -> bool {
    matches!(cause.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

fn damaged(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("{} is damaged: {cause}", file.display()))
        .hint("run `pulse doctor --repair`, which sets it aside and recovers what it can")
}

fn explain(file: &Path, cause: &rusqlite::Error) -> Error {
    if is_damage(cause) {
        return damaged(file, cause);
    }
    let error = Error::new(format!("cannot use {}: {cause}", file.display()));
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            Error { code: Code::Busy, ..error }.hint("another program holds it; try again")
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            error.hint("check that the disk has free space")
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            error.hint("make the home writable, or set PULSE_HOME to a folder that is")
        }
        _ => error.hint("run `pulse doctor`"),
    }
}
