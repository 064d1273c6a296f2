//! Lists the agent sessions on this machine.

use jiff::{SignedDuration, Timestamp};
use pulse_base::{Code, Error, Result};
use pulse_store::{Home, ProjectId};
use rusqlite::Row;
use serde::Serialize;

/// A runtime that is killed never reports the end of its session.
const STALE_AFTER: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub id: String,
    pub runtime: String,
    pub project: String,
    pub repo: Option<String>,
    pub state: SessionState,
    pub started_at: Timestamp,
    pub last_seen_at: Timestamp,
    pub last_delivery_at: Option<Timestamp>,
    pub last_delivery_bytes: Option<u32>,
    pub map_over_budget: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum SessionState {
    Active,
    /// Silent for an hour, without having ended.
    Stale,
    Ended,
}

/// The sessions of `project`, or of all projects, the last seen first.
pub fn sessions(home: &Home, project: Option<&ProjectId>) -> Result<Vec<SessionSummary>> {
    if !home.state_file().exists() {
        return Ok(Vec::new());
    }
    // A session is all its conversations, and its last delivery is the latest among them.
    let select = "SELECT * FROM (
            SELECT session, runtime, project, repo, delivered_at, delivered_bytes,
                min(started_at) OVER whole AS started, max(seen_at) OVER whole AS seen,
                min(ended_at IS NOT NULL) OVER whole AS ended, max(map_over_budget) OVER whole AS over_budget,
                row_number() OVER (whole ORDER BY delivered_at DESC) AS place
            FROM conversations WHERE ?1 IS NULL OR project = ?1
            WINDOW whole AS (PARTITION BY session, runtime, project)
        ) WHERE place = 1 ORDER BY seen DESC";
    let now = home.env().now();
    home.state()?.read(|connection| {
        let mut rows = connection.prepare(select)?;
        rows.query_map([project.map(ProjectId::as_str)], |row| summary(row, now))?.collect()
    })
}

/// Answers `live_sessions` while an agent is using `project`.
pub fn refuse_if_live(home: &Home, project: &ProjectId) -> Result<()> {
    let live: Vec<_> = (sessions(home, Some(project))?.into_iter())
        .filter(|session| session.state == SessionState::Active)
        .map(|session| format!("{} {}", session.runtime, session.id))
        .collect();
    if live.is_empty() {
        return Ok(());
    }
    let message = format!("agent sessions are using the project {project}: {}", live.join(", "));
    Err(Error::coded(Code::LiveSessions, message).hint("end them first, or pass --force"))
}

fn summary(row: &Row, now: Timestamp) -> rusqlite::Result<SessionSummary> {
    let time = |milliseconds| Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    let last_seen_at = time(row.get("seen")?);
    let state = match row.get("ended")? {
        true => SessionState::Ended,
        false if now.duration_since(last_seen_at) > STALE_AFTER => SessionState::Stale,
        false => SessionState::Active,
    };
    Ok(SessionSummary {
        id: row.get("session")?,
        runtime: row.get("runtime")?,
        project: row.get("project")?,
        repo: row.get("repo")?,
        state,
        started_at: time(row.get("started")?),
        last_seen_at,
        last_delivery_at: row.get::<_, Option<i64>>("delivered_at")?.map(time),
        last_delivery_bytes: row.get("delivered_bytes")?,
        map_over_budget: row.get("over_budget")?,
    })
}
