//! File claims: which session is working on which files of a working tree.

mod pattern;

use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use pulse_base::{Checkout, Error, Result, real_path};
use pulse_store::{Home, Settings, State};
use rusqlite::{Connection, params};
use serde::Serialize;

use crate::scope::relative;
use crate::{Decision, Request};

/// How long a hook waits for another process's transaction, which takes about a millisecond.
const HOOK_LOCK_TIMEOUT: Duration = Duration::from_millis(1500);

/// The session or agent that holds a claim.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Holder {
    pub name: String,
    /// If given, the holder's claims end the moment that this process does.
    pub process: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Claim {
    /// The top folder of the working tree.
    pub tree: PathBuf,
    /// A path or a glob, relative to the tree.
    pub pattern: String,
    pub holder: String,
    pub process: Option<u32>,
    pub taken_at: Timestamp,
    pub expires_at: Timestamp,
}

/// Claims are taken all together or not at all.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Taken {
    All(Vec<Claim>),
    /// Nothing was claimed, because of these claims by others.
    None(Vec<Claim>),
}

pub struct Claims {
    state: State,
    now: Timestamp,
}

/// A working tree and a pattern in it.
type TreePattern = (PathBuf, String);

impl Claims {
    pub fn open(home: &Home) -> Result<Self> {
        Ok(Self { state: home.state()?, now: home.env().now() })
    }

    /// Called before a tool runs: renews the holder's claims, and claims the files that the call
    /// would edit. Does nothing if the `claims` setting is off.
    pub fn guard(
        home: &Home,
        settings: &Settings,
        holder: &Holder,
        request: &Request,
        cwd: &Path,
    ) -> Result<Decision> {
        if settings.claims == pulse_store::Claims::Off {
            return Ok(Decision::NoObjection);
        }
        let claims =
            Self { state: State::open_within(home, HOOK_LOCK_TIMEOUT)?, now: home.env().now() };
        let files: Vec<_> = request.paths().filter_map(|path| in_tree(&cwd.join(path))).collect();
        let Taken::None(held) = claims.take_in_trees(holder, &files, settings.claim_minutes)?
        else {
            return Ok(Decision::NoObjection);
        };
        let held = held.iter().map(|claim| claim.describe(claims.now)).join("; ");
        Ok(match settings.claims {
            pulse_store::Claims::Block => Decision::Deny(format!(
                "Denied by a Pulse file claim: {held}. Work on other files, use another worktree, or ask the user to run `pulse claim release`."
            )),
            _ => Decision::Warn(format!(
                "Another session is working here: {held}. Read the file again before you rely on it, and tell the user."
            )),
        })
    }

    /// Claims paths, folders or globs relative to `cwd`. They expire after `minutes` without
    /// activity.
    pub fn take(
        &self,
        holder: &Holder,
        cwd: &Path,
        patterns: &[String],
        minutes: u32,
    ) -> Result<Taken> {
        self.take_in_trees(holder, &locate(cwd, patterns)?, minutes)
    }

    /// The active claims in every working tree.
    pub fn list(&self) -> Result<Vec<Claim>> {
        let claims = self.state.read(all)?;
        Ok(claims.into_iter().filter(|claim| claim.is_active(self.now)).collect())
    }

    /// Releases all claims of `holder`, as when its session ends.
    pub fn release_all(&self, holder: &str) -> Result<Vec<Claim>> {
        self.release_where(|claim| claim.holder == holder)
    }

    /// Ends the claims that overlap `patterns`: those of `holder`, or of anyone.
    pub fn release(
        &self,
        holder: Option<&str>,
        cwd: &Path,
        patterns: &[String],
    ) -> Result<Vec<Claim>> {
        let wanted = locate(cwd, patterns)?;
        self.release_where(|claim| {
            holder.is_none_or(|holder| claim.holder == holder) && claim.overlaps(&wanted)
        })
    }

    fn release_where(&self, chosen: impl Fn(&Claim) -> bool) -> Result<Vec<Claim>> {
        // Most sessions hold no claims when they end, so avoid waiting for the write lock.
        if !self.state.read(all)?.iter().any(&chosen) {
            return Ok(Vec::new());
        }
        self.state.write(|transaction| {
            let released: Vec<_> =
                self.delete_expired(transaction)?.into_iter().filter(&chosen).collect();
            released.iter().try_for_each(|claim| delete(transaction, claim))?;
            Ok(released)
        })
    }

    /// Checks and inserts in one transaction, so that only one of several competing holders wins.
    fn take_in_trees(
        &self,
        holder: &Holder,
        wanted: &[TreePattern],
        minutes: u32,
    ) -> Result<Taken> {
        let lifetime = SignedDuration::from_mins(minutes.into());
        let expires_at = self.now.checked_add(lifetime).unwrap_or(Timestamp::MAX);
        let (now, expires_at) = (self.now.as_millisecond(), expires_at.as_millisecond());
        self.state.write(|transaction| {
            let mut conflicts = self.delete_expired(transaction)?;
            conflicts.retain(|claim| claim.holder != holder.name && claim.overlaps(wanted));
            transaction.execute(
                "UPDATE claims SET expires_at = max(expires_at, ?2), process = coalesce(?3, process) WHERE holder = ?1",
                params![holder.name, expires_at, holder.process],
            )?;
            if !conflicts.is_empty() {
                return Ok(Taken::None(conflicts));
            }
            for (tree, pattern) in wanted {
                transaction.execute(
                    "INSERT OR IGNORE INTO claims (tree, pattern, holder, process, taken_at, expires_at)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    params![tree.to_string_lossy(), pattern, holder.name, holder.process, now, expires_at],
                )?;
            }
            let is_taken = |claim: &Claim| claim.holder == holder.name && wanted.contains(&(claim.tree.clone(), claim.pattern.clone()));
            Ok(Taken::All(all(transaction)?.into_iter().filter(is_taken).collect()))
        })
    }

    /// Deletes the claims that have ended, and returns the others.
    fn delete_expired(&self, connection: &Connection) -> rusqlite::Result<Vec<Claim>> {
        let (active, ended): (Vec<_>, Vec<_>) =
            all(connection)?.into_iter().partition(|claim| claim.is_active(self.now));
        ended.iter().try_for_each(|claim| delete(connection, claim))?;
        Ok(active)
    }
}

impl Claim {
    /// Who holds what, and for how long.
    pub fn describe(&self, now: Timestamp) -> String {
        let (pattern, holder, minutes) = (&self.pattern, &self.holder, self.minutes_left(now));
        format!(
            "{pattern} is held by {holder}, until it ends or stays quiet for {minutes} more min"
        )
    }

    pub fn minutes_left(&self, now: Timestamp) -> u64 {
        self.expires_at.duration_since(now).unsigned_abs().as_secs().div_ceil(60)
    }

    fn is_active(&self, now: Timestamp) -> bool {
        now < self.expires_at && self.process.is_none_or(is_running)
    }

    fn overlaps(&self, wanted: &[TreePattern]) -> bool {
        wanted
            .iter()
            .any(|(tree, pattern)| *tree == self.tree && pattern::overlap(pattern, &self.pattern))
    }
}

fn all(connection: &Connection) -> rusqlite::Result<Vec<Claim>> {
    let time = |milliseconds| Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    let mut query = connection
        .prepare("SELECT tree, pattern, holder, process, taken_at, expires_at FROM claims ORDER BY tree, pattern")?;
    let claims = query.query_map([], |row| {
        Ok(Claim {
            tree: row.get::<_, String>(0)?.into(),
            pattern: row.get(1)?,
            holder: row.get(2)?,
            process: row.get(3)?,
            taken_at: time(row.get(4)?),
            expires_at: time(row.get(5)?),
        })
    })?;
    claims.collect()
}

fn delete(connection: &Connection, claim: &Claim) -> rusqlite::Result<()> {
    let key = params![claim.tree.to_string_lossy(), claim.pattern, claim.holder];
    connection
        .execute("DELETE FROM claims WHERE tree = ?1 AND pattern = ?2 AND holder = ?3", key)
        .map(drop)
}

fn locate(cwd: &Path, patterns: &[String]) -> Result<Vec<TreePattern>> {
    let locate = |written: &String| {
        let path = cwd.join(written);
        if written.trim().is_empty()
            || (written.contains('{') && written.contains(',') && !path.exists())
        {
            return Err(Error::invalid("path", format!("{written:?} is not a path or a glob"))
                .hint("a claim's wildcards are *, ** and ?"));
        }
        let is_folder = path.is_dir() || written.ends_with('/');
        in_tree(&if is_folder { path.join("**") } else { path }).ok_or_else(|| {
            Error::invalid("path", format!("{written} is in no git working tree"))
                .hint("claim files from inside their repository")
        })
    };
    patterns.iter().map(locate).collect()
}

fn in_tree(path: &Path) -> Option<TreePattern> {
    let path = real_path(path);
    let tree = path.ancestors().find_map(Checkout::at)?.root;
    Some((tree.clone(), relative(&path, &tree)?))
}

#[cfg(unix)]
fn is_running(process: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let pid = i32::try_from(process).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// On these systems the process is not checked, so a dead holder's claims last until they expire.
#[cfg(not(unix))]
fn is_running(_: u32) -> bool {
    true
}
