//! A project's events in `state.sqlite`, bounded in age, number and size.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use pulse_base::Result;
use pulse_store::{ProjectId, RepoPath, Settings, State};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::output::{MAX_STORED_OUTPUT_BYTES, tail};
use crate::{Event, Kind, Origin, Place, Run};

const COLUMNS: &str = "id, at, kind, source, repo, checkout, subject, folder, exit_code, \
    duration_ms, summary, resolved_at, places, run_key, signature";
/// Older failures keep their summary and places.
const MAX_STORED_OUTPUTS: u32 = 200;
/// A hook reads only this many of the latest events. Older ones have little heat left.
const MAX_WARM_EVENTS: u32 = 300;

pub struct History<'a> {
    state: &'a State,
    project: &'a str,
    now: Timestamp,
    oldest: Timestamp,
    max_events: u32,
}

impl<'a> History<'a> {
    pub fn new(
        state: &'a State,
        project: &'a ProjectId,
        settings: &Settings,
        now: Timestamp,
    ) -> Self {
        let kept = SignedDuration::from_hours(i64::from(settings.activity_days) * 24);
        let oldest = now.checked_sub(kept).unwrap_or(Timestamp::MIN);
        Self { state, project: project.as_str(), now, oldest, max_events: settings.activity_events }
    }

    /// Records a command that ran in `folder`, and returns the failures that it resolved.
    pub(crate) fn record_run(
        &self,
        origin: &Origin,
        folder: &Path,
        run: &Run,
        places: &[Place],
    ) -> Result<Vec<Event>> {
        let key = run.key(folder);
        self.state.write(|db| {
            let id = self.insert(db, origin, run.kind, &run.command, self.now)?;
            db.execute(
                "UPDATE activity SET folder = ?, exit_code = ?, duration_ms = ?, run_key = ?,
                    signature = ?, summary = ?, places = ?, output = ? WHERE id = ?",
                params![
                    RepoPath::inside(&origin.checkout, folder).as_ref().map_or(".", |f| f.as_str()),
                    run.exit_code,
                    run.duration.and_then(|duration| i64::try_from(duration.as_millis()).ok()),
                    key,
                    (run.kind == Kind::CommandFailed).then(|| run.signature(&origin.repo, places)),
                    run.summary,
                    serde_json::to_string(places).ok().filter(|_| !places.is_empty()),
                    run.output.as_deref().map(|output| tail(output, MAX_STORED_OUTPUT_BYTES)),
                    id,
                ],
            )?;
            self.prune(db)?;
            if run.output.is_some() {
                drop_old_outputs(db)?;
            }
            if run.kind == Kind::CommandOk { self.resolve(db, &key) } else { Ok(Vec::new()) }
        })
    }

    /// Records that a file was saved or focused `at` a time.
    pub(crate) fn record_touch(
        &self,
        origin: &Origin,
        kind: Kind,
        path: &RepoPath,
        at: Timestamp,
    ) -> Result<()> {
        self.state.write(|db| {
            self.insert(db, origin, kind, path.as_str(), at)?;
            self.prune(db)
        })
    }

    /// Every event from `start` on, oldest first.
    pub fn since(&self, start: Timestamp) -> Result<Vec<Event>> {
        self.select(start, "TRUE", u32::MAX)
    }

    /// The events from `start` on that give anything heat, oldest first.
    pub fn warm_since(&self, start: Timestamp) -> Result<Vec<Event>> {
        let warms = "resolved_at IS NULL AND kind != 'command_stopped'
            AND (kind != 'command_ok' OR places IS NOT NULL)";
        self.select(start, warms, MAX_WARM_EVENTS)
    }

    /// The end of what a failed command printed, if that was captured and is still kept.
    pub fn output(&self, event: &Event) -> Result<Option<String>> {
        let query = "SELECT output FROM activity WHERE id = ?";
        self.state
            .read(|db| Ok(db.query_row(query, [event.id], |row| row.get(0)).optional()?.flatten()))
    }

    /// Erases the events of one project, or of all, and returns how many there were.
    pub fn clear(state: &State, project: Option<&ProjectId>) -> Result<usize> {
        let erase = "DELETE FROM activity WHERE project = coalesce(?, project)";
        let count = state.write(|db| db.execute(erase, [project.map(ProjectId::as_str)]))?;
        state.checkpoint()?;
        Ok(count)
    }

    fn insert(
        &self,
        db: &Connection,
        Origin { source, repo, checkout }: &Origin,
        kind: Kind,
        subject: &str,
        at: Timestamp,
    ) -> rusqlite::Result<i64> {
        db.execute(
            "INSERT INTO activity (project, repo, at, kind, source, subject, checkout)
                VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![
                self.project,
                repo.as_str(),
                at.as_millisecond(),
                name_of(kind),
                name_of(source),
                subject,
                checkout.to_string_lossy(),
            ],
        )?;
        Ok(db.last_insert_rowid())
    }

    fn resolve(&self, db: &Connection, run_key: &str) -> rusqlite::Result<Vec<Event>> {
        // A success is recorded in the background, so a later failure may have got here first.
        let mut update = db.prepare(&format!(
            "UPDATE activity INDEXED BY activity_unresolved SET resolved_at = ?1
                WHERE project = ?2 AND run_key = ?3 AND at <= ?1
                    AND kind = 'command_failed' AND resolved_at IS NULL
                RETURNING {COLUMNS}"
        ))?;
        update
            .query_map(params![self.now.as_millisecond(), self.project, run_key], event)?
            .collect()
    }

    fn prune(&self, db: &Connection) -> rusqlite::Result<()> {
        let by_age = "DELETE FROM activity WHERE project = ? AND at < ?";
        db.execute(by_age, params![self.project, self.oldest.as_millisecond()])?;
        // The `+` keeps SQLite to the short range of ids, and off the project's whole index.
        let by_number = "DELETE FROM activity WHERE +project = ? AND id <= last_insert_rowid() - ?";
        db.execute(by_number, params![self.project, self.max_events]).map(drop)
    }

    fn select(&self, start: Timestamp, condition: &str, latest: u32) -> Result<Vec<Event>> {
        let start = start.max(self.oldest).as_millisecond();
        let mut events: Vec<_> = self.state.read(|db| {
            let mut select = db.prepare(&format!(
                "SELECT {COLUMNS} FROM activity WHERE project = ? AND at >= ? AND {condition}
                    ORDER BY at DESC, id DESC LIMIT ?"
            ))?;
            select.query_map(params![self.project, start, latest], event)?.collect()
        })?;
        events.reverse();
        Ok(events)
    }
}

fn drop_old_outputs(db: &Connection) -> rusqlite::Result<usize> {
    db.execute(
        "UPDATE activity SET output = NULL WHERE id IN
            (SELECT id FROM activity WHERE output IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?)",
        [MAX_STORED_OUTPUTS],
    )
}

/// Reads [`COLUMNS`].
fn event(row: &Row) -> rusqlite::Result<Event> {
    let time = |millisecond| Timestamp::from_millisecond(millisecond).unwrap_or_default();
    let kind = parsed(row, 2)?;
    let is_file = matches!(kind, Kind::FileSaved | Kind::FocusChanged);
    let places: Option<String> = row.get(12)?;
    Ok(Event {
        id: row.get(0)?,
        at: time(row.get(1)?),
        kind,
        source: parsed(row, 3)?,
        repo: parsed(row, 4)?,
        checkout: row.get::<_, String>(5)?.into(),
        path: is_file.then(|| parsed(row, 6)).transpose()?,
        command: (!is_file).then(|| row.get(6)).transpose()?,
        folder: row.get(7)?,
        exit_code: row.get(8)?,
        duration_ms: row.get(9)?,
        summary: row.get(10)?,
        resolved_at: row.get::<_, Option<i64>>(11)?.map(time),
        places: places.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
        run_key: row.get(13)?,
        signature: row.get(14)?,
    })
}

/// Enums and names are stored as they are spelled in JSON.
fn name_of(value: impl Serialize) -> Option<String> {
    serde_json::to_value(value).ok()?.as_str().map(str::to_owned)
}

fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_value(Value::String(row.get(column)?)).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, cause.into())
    })
}
