//! Finding damage in `state.sqlite`, setting the file aside and saving the rows that still read.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pulse_base::{AtPath, Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use serde::Serialize;

use super::{PATIENCE, beside, check_version, connect, damaged, explain, is_damage};
use crate::Home;

/// What [`Home::repair_state`] did.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Repair {
    /// Where the damaged file now is. It is never deleted.
    pub set_aside: PathBuf,
    pub recovered_rows: usize,
}

impl Home {
    /// Reads the whole state database, and describes the damage if it has any.
    pub fn state_damage(&self) -> Result<Option<Error>> {
        let file = self.state_file();
        if !file.exists() {
            return Ok(None);
        }
        check_version(&file)?;
        let verdict: rusqlite::Result<String> = connect(&file, PATIENCE).and_then(|connection| {
            connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))
        });
        match verdict {
            Ok(verdict) if verdict == "ok" => Ok(None),
            Ok(verdict) => Ok(Some(damaged(&file, verdict.replace('\n', " ")))),
            Err(cause) if is_damage(&cause) => Ok(Some(damaged(&file, cause))),
            Err(cause) => Err(explain(&file, &cause)),
        }
    }

    /// Replaces a damaged state database with a sound one. `None` if there was no damage.
    pub fn repair_state(&self) -> Result<Option<Repair>> {
        let _lock = self.lock_files()?;
        if self.state_damage()?.is_none() {
            return Ok(None);
        }
        let set_aside = self.set_state_aside()?;
        let state = self.state()?;
        // Rows come back table by table, and some may have lost the row that they refer to.
        state.read(|sound| sound.pragma_update(None, "foreign_keys", false))?;
        let recovered_rows = state.write(|sound| recover(&set_aside, sound))?;
        state.checkpoint()?;
        Ok(Some(Repair { set_aside, recovered_rows }))
    }

    fn set_state_aside(&self) -> Result<PathBuf> {
        let file = self.state_file();
        let label = format!(".damaged-{}", self.env().now().strftime("%Y%m%dT%H%M%SZ"));
        let mut target = beside(&file, &label);
        while target.exists() {
            target = beside(&target, "-again");
        }
        // The log goes first: left behind, it would be replayed into the new database.
        for suffix in ["-wal", "-shm", ""] {
            match fs::rename(beside(&file, suffix), beside(&target, suffix)) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                outcome => outcome.at("set aside", &file)?,
            }
        }
        Ok(target)
    }
}

fn recover(damaged: &Path, sound: &Connection) -> rusqlite::Result<usize> {
    let Ok(source) = open_damaged(damaged) else { return Ok(0) };
    let tables: Vec<String> = sound
        .prepare(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'",
        )?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let mut recovered = 0;
    for table in &tables {
        // Reading stops at a damaged page, so the rows behind it are reached from the other end.
        for order in ["", "ORDER BY rowid DESC"] {
            let _ = copy_rows(&source, sound, table, order, &mut recovered);
        }
    }
    Ok(recovered)
}

fn open_damaged(file: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(file, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // This makes SQLite read a file that is shorter than its header says.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
    Ok(connection)
}

fn copy_rows(
    source: &Connection,
    sound: &Connection,
    table: &str,
    order: &str,
    copied: &mut usize,
) -> rusqlite::Result<()> {
    // Copying the row id, where there is one, makes the second pass skip what the first brought.
    let mut select = source
        .prepare(&format!("SELECT rowid AS _rowid_, * FROM \"{table}\" {order}"))
        .or_else(|_| source.prepare(&format!("SELECT * FROM \"{table}\" {order}")))?;
    let columns: Vec<_> = select.column_names().map(|name| format!("\"{name}\"")).collect();
    let mut insert = sound.prepare(&format!(
        "INSERT OR IGNORE INTO \"{table}\" ({}) VALUES ({})",
        columns.join(", "),
        vec!["?"; columns.len()].join(", ")
    ))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let values: Vec<Value> =
            (0..columns.len()).map(|at| row.get(at)).collect::<Result<_, _>>()?;
        *copied += insert.execute(params_from_iter(values)).unwrap_or(0);
    }
    Ok(())
}
