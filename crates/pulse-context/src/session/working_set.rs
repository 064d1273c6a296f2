//! The `working_set` table: the paths that each conversation has read or edited.

use std::collections::HashMap;

use rusqlite::{Connection, Result, Row, params};

use crate::conversation::{ProjectFile, WorkingSet};

/// How many of the project's latest sessions say which files are in use.
const RECENT_SESSIONS: u32 = 20;
/// Added to their number, so that one or two sessions prove little.
const PRIOR_SESSIONS: f32 = 2.0;
/// A hook reads at most this many of a conversation's files, the latest.
const MAX_FILES: u32 = 500;
/// Selects one conversation by its key and, if that is a session's main one, its subagents too.
const IS_HEARD: &str =
    "session = ?1 AND runtime = ?2 AND project = ?3 AND (subagent = ?4 OR ?4 = '') AND branch = ?5";

pub(super) fn add(connection: &Connection, conversation: i64, used: &WorkingSet) -> Result<()> {
    let upsert = "INSERT INTO working_set VALUES (?1, ?2, ?3, ?4,
            (SELECT coalesce(max(position), 0) + 1 FROM working_set WHERE conversation = ?1), 1)
        ON CONFLICT DO UPDATE SET edited = ?4 OR (edited AND in_context),
            position = excluded.position, in_context = 1";
    used.iter().try_for_each(|(ProjectFile { repo, path }, edited)| {
        let values = params![conversation, repo.as_str(), path.as_str(), edited];
        connection.execute(upsert, values).map(drop)
    })
}

/// Records that the files which [`read`] returns have left the model's context.
pub(super) fn forget(connection: &Connection, key: [&str; 5]) -> Result<()> {
    let update = format!(
        "UPDATE working_set SET in_context = 0 WHERE conversation IN (SELECT id FROM conversations WHERE {IS_HEARD})"
    );
    connection.execute(&update, key).map(drop)
}

/// `key` is a conversation's session, runtime, project, subagent and branch.
pub(super) fn read(connection: &Connection, key: [&str; 5]) -> Result<WorkingSet> {
    let select = format!(
        "SELECT * FROM (
            SELECT working_set.repo, path, edited, subagent = ?4 AS is_own, position
            FROM conversations JOIN working_set ON conversation = id
            WHERE {IS_HEARD} AND in_context
            ORDER BY is_own DESC, position DESC LIMIT {MAX_FILES}
        ) ORDER BY is_own, position"
    );
    let mut select = connection.prepare(&select)?;
    let rows = select.query_map(key, |row| Ok(file(row)?.zip(Some(row.get(2)?))))?;
    rows.filter_map(Result::transpose).collect()
}

/// For each file, the share of the project's latest sessions other than `session` that used it.
pub(super) fn popularity(
    connection: &Connection,
    project: &str,
    session: &str,
) -> Result<HashMap<ProjectFile, f32>> {
    let select = "WITH recent AS MATERIALIZED (
            SELECT session FROM conversations
            WHERE project = ?1 AND session != ?2 AND subagent = ''
                AND EXISTS (SELECT 1 FROM working_set WHERE conversation = id)
            ORDER BY id DESC LIMIT ?3
        )
        SELECT working_set.repo, path, count(DISTINCT session), (SELECT count(*) FROM recent)
        FROM recent JOIN conversations USING (session) JOIN working_set ON conversation = id
        WHERE project = ?1 GROUP BY 1, 2";
    let share = |row: &Row| {
        let (users, sessions): (f32, f32) = (row.get(2)?, row.get(3)?);
        Ok(file(row)?.map(|file| (file, users / (sessions + PRIOR_SESSIONS))))
    };
    let mut select = connection.prepare(select)?;
    let rows = select.query_map(params![project, session, RECENT_SESSIONS], share)?;
    rows.filter_map(Result::transpose).collect()
}

fn file(row: &Row) -> Result<Option<ProjectFile>> {
    let repo = row.get_ref(0)?.as_str()?.parse().ok();
    Ok(ProjectFile::new(repo.as_ref(), row.get_ref(1)?.as_str()?))
}
