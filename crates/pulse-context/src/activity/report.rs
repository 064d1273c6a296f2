//! A report of the commits, commands and failures in a period, across all repositories.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use pulse_activity::{Commit, Event, Insight, Kind, commits};
use pulse_base::{Git, Result};
use pulse_store::{ProjectId, RepoName, RepoPath};
use serde::Serialize;

use super::Activity;
use crate::{SessionSummary, sessions};

const PERIODS: i32 = 24;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub project: ProjectId,
    pub since: Timestamp,
    pub until: Timestamp,
    pub repos: Vec<RepoWork>,
    /// Each thing that failed, however often.
    pub failures: Vec<Insight>,
    pub sessions: Vec<SessionSummary>,
    /// The period, divided into equal parts.
    pub timeline: Vec<Period>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RepoWork {
    pub name: RepoName,
    /// Whose commits these are; `None` for everyone's.
    pub author: Option<String>,
    pub commits: Vec<Commit>,
    /// Committed or saved.
    pub files: BTreeSet<RepoPath>,
    pub insertions: u64,
    pub deletions: u64,
    pub commands: usize,
    pub failures_met: usize,
    pub failures_fixed: usize,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Period {
    pub start: Timestamp,
    pub commits: usize,
    pub saves: usize,
    pub commands: usize,
    pub failures: usize,
}

impl Activity<'_> {
    /// Commits are those of the user's git address on any local branch, unless `all_authors`.
    pub fn report(&self, since: Timestamp, all_authors: bool) -> Result<Report> {
        let until = self.pulse.env().now();
        let events = self.since(since)?;
        let failures = pulse_activity::insights(&events);
        let repos: Vec<_> = (self.pulse.project().repos().iter())
            .map(|repo| {
                let author = self.author_in(&repo.name).filter(|_| !all_authors);
                let commits = self.commits_in(&repo.name, since, author.as_deref());
                RepoWork::of(&repo.name, author, commits, &events, &failures)
            })
            .collect();
        let mut sessions = sessions(self.pulse.home(), Some(self.pulse.project().id()))?;
        sessions.retain(|session| session.last_seen_at >= since);
        let timeline = timeline(since, until, &repos, &events);
        Ok(Report {
            project: self.pulse.project().id().clone(),
            since,
            until,
            repos,
            failures,
            sessions,
            timeline,
        })
    }

    fn author_in(&self, repo: &RepoName) -> Option<String> {
        let configured = || {
            Git::new(self.pulse.env(), self.pulse.project().path_of(repo)?)
                .text(["config", "user.email"])
                .ok()
        };
        self.pulse.env().var("GIT_AUTHOR_EMAIL").map(str::to_owned).or_else(configured)
    }

    fn commits_in(&self, repo: &RepoName, since: Timestamp, author: Option<&str>) -> Vec<Commit> {
        let Some(root) = self.pulse.project().path_of(repo) else { return Vec::new() };
        let after = format!("--max-age={}", since.as_second().max(0));
        let by = format!(
            "--author={}",
            author.map(|address| format!("<{address}>")).unwrap_or_default()
        );
        let selection =
            ["HEAD", "--branches", "--no-merges", "--fixed-strings", "-i", &after, &by, "--"];
        let mut commits = commits(self.pulse.env(), root, &selection);
        // git goes by when a commit was last rewritten, which a rebase makes today.
        commits.retain(|commit| commit.at.as_second() >= since.as_second());
        commits
    }
}

impl RepoWork {
    fn of(
        name: &RepoName,
        author: Option<String>,
        commits: Vec<Commit>,
        events: &[Event],
        failures: &[Insight],
    ) -> Self {
        let here = || events.iter().filter(|event| event.repo == *name);
        let saved = here()
            .filter(|event| event.kind == Kind::FileSaved)
            .filter_map(|event| event.path.as_ref());
        let failures = || failures.iter().filter(|failure| failure.repo == *name);
        Self {
            name: name.clone(),
            author,
            files: commits.iter().flat_map(|commit| &commit.files).chain(saved).cloned().collect(),
            insertions: commits.iter().map(|commit| commit.insertions).sum(),
            deletions: commits.iter().map(|commit| commit.deletions).sum(),
            commits,
            commands: here().filter(|event| event.command.is_some()).count(),
            failures_met: failures().count(),
            failures_fixed: failures().filter(|failure| failure.resolved).count(),
        }
    }
}

fn timeline(
    since: Timestamp,
    until: Timestamp,
    repos: &[RepoWork],
    events: &[Event],
) -> Vec<Period> {
    let step = (until.duration_since(since) / PERIODS).max(SignedDuration::from_nanos(1));
    let period_of = |at: Timestamp| {
        (at.duration_since(since).div_duration_f64(step) as i32).clamp(0, PERIODS - 1)
    };
    let period = |number| {
        let events = || events.iter().filter(move |event| period_of(event.at) == number);
        let commits = repos.iter().flat_map(|repo| &repo.commits);
        Period {
            start: since + step * number,
            commits: commits.filter(|commit| period_of(commit.at) == number).count(),
            saves: events().filter(|event| event.kind == Kind::FileSaved).count(),
            commands: events().filter(|event| event.command.is_some()).count(),
            failures: events().filter(|event| event.kind == Kind::CommandFailed).count(),
        }
    };
    (0..PERIODS).map(period).collect()
}
