//! What keeps failing, how often, and what ended it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use jiff::Timestamp;
use pulse_store::{RepoName, RepoPath};
use serde::Serialize;

use crate::{Event, Kind, Place};

const MAX_FIX_FILES: usize = 5;

/// All the failures that have one signature.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Insight {
    pub id: String,
    pub repo: RepoName,
    /// The command and the error of the latest failure.
    pub command: String,
    pub summary: Option<String>,
    pub place: Option<Place>,
    pub count: usize,
    /// Every finished run of the commands that have failed this way.
    pub runs: usize,
    pub failure_rate: f64,
    pub last_at: Timestamp,
    pub resolved: bool,
    /// How many times it went from failing to passing, and the median time that took.
    pub fixes: usize,
    pub time_to_green_ms: Option<i64>,
    pub fix_files: Vec<FixFile>,
}

/// A file that was edited while the failure lasted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FixFile {
    pub repo: RepoName,
    pub path: RepoPath,
    /// How many of the fixes it preceded.
    pub fixes: usize,
}

/// Consecutive runs of one command that failed for one reason.
struct Episode<'a> {
    failures: Vec<&'a Event>,
    /// The run that passed, or failed for another reason.
    ended_at: Option<Timestamp>,
}

impl Episode<'_> {
    /// The latest failure whose output was captured, or else the first.
    fn described(&self) -> &Event {
        self.failures.iter().rfind(|run| run.summary.is_some()).unwrap_or(&self.failures[0])
    }

    /// A failure with no captured output is assumed to have the same cause as its neighbours.
    fn goes_on_with(&self, run: &Event) -> bool {
        let known = self.described();
        run.kind == Kind::CommandFailed
            && (run.summary.is_none()
                || known.summary.is_none()
                || run.signature == known.signature)
    }
}

/// Groups the failures among `events`, which are in order, with the commonest first.
pub fn insights(events: &[Event]) -> Vec<Insight> {
    let mut runs: IndexMap<_, Vec<&Event>> = IndexMap::new();
    for run in events.iter().filter(|run| matches!(run.kind, Kind::CommandFailed | Kind::CommandOk))
    {
        runs.entry(&run.run_key).or_default().push(run);
    }
    let groups = (runs.values().flat_map(|runs| episodes(runs)))
        .into_group_map_by(|episode| episode.described().signature.clone());
    let summarise = |episodes: Vec<Episode>| {
        let keys = episodes.iter().map(|episode| &episode.failures[0].run_key).unique();
        insight(&episodes, keys.map(|key| runs[key].len()).sum(), events)
    };
    let mut insights: Vec<_> = groups.into_values().filter_map(summarise).collect();
    insights.sort_by_key(|insight| (Reverse((insight.count, insight.last_at)), insight.id.clone()));
    insights
}

fn episodes<'a>(runs: &[&'a Event]) -> Vec<Episode<'a>> {
    let mut episodes: Vec<Episode> = Vec::new();
    for &run in runs {
        match episodes.last_mut().filter(|episode| episode.ended_at.is_none()) {
            Some(open) if open.goes_on_with(run) => {
                open.failures.push(run);
                continue;
            }
            Some(open) => open.ended_at = Some(run.at),
            None => {}
        }
        if run.kind == Kind::CommandFailed {
            episodes.push(Episode { failures: vec![run], ended_at: None });
        }
    }
    episodes
}

fn insight(episodes: &[Episode], runs: usize, events: &[Event]) -> Option<Insight> {
    let failures = || episodes.iter().flat_map(|episode| &episode.failures);
    let latest = episodes.iter().map(Episode::described).max_by_key(|run| (run.at, run.id))?;
    let fixed = || episodes.iter().filter(|episode| episode.failures[0].resolved_at.is_some());
    let times_to_green: Vec<_> = fixed()
        .map(|episode| episode.failures[0])
        .filter_map(|first| Some(first.resolved_at?.as_millisecond() - first.at.as_millisecond()))
        .sorted()
        .collect();
    let count = failures().count();
    Some(Insight {
        id: latest.signature.clone()?,
        repo: latest.repo.clone(),
        command: latest.command.clone()?,
        summary: latest.summary.clone(),
        place: latest.places.first().cloned(),
        count,
        runs,
        failure_rate: count as f64 / runs as f64,
        last_at: failures().map(|run| run.at).max()?,
        resolved: failures().all(|run| run.resolved_at.is_some()),
        fixes: times_to_green.len(),
        time_to_green_ms: median(&times_to_green),
        fix_files: fix_files(fixed(), events),
    })
}

fn median(sorted: &[i64]) -> Option<i64> {
    let upper = sorted.get(sorted.len() / 2)?;
    Some(sorted[(sorted.len() - 1) / 2].midpoint(*upper))
}

fn fix_files<'a>(fixed: impl Iterator<Item = &'a Episode<'a>>, events: &[Event]) -> Vec<FixFile> {
    let saved_during = |episode: &Episode| {
        let start = events.partition_point(|event| event.at < episode.failures[0].at);
        let meanwhile =
            events[start..].iter().take_while(|event| Some(event.at) <= episode.ended_at);
        let saves = meanwhile.filter(|event| event.kind == Kind::FileSaved);
        saves.filter_map(|save| Some((&save.repo, save.path.as_ref()?))).collect::<BTreeSet<_>>()
    };
    (fixed.flat_map(saved_during).counts().into_iter())
        .k_smallest_by_key(MAX_FIX_FILES, |&(file, fixes)| (Reverse(fixes), file))
        .map(|((repo, path), fixes)| FixFile { repo: repo.clone(), path: path.clone(), fixes })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::samples::{minute, run, touch};

    fn failure(at: i64, error: &str, resolved: i64) -> Event {
        Event {
            summary: Some(error.into()),
            signature: Some(error.into()),
            resolved_at: Some(minute(resolved)),
            ..run(at, Kind::CommandFailed, "make")
        }
    }

    #[test]
    fn each_error_is_credited_with_the_edits_that_ended_it() {
        let unheard =
            Event { resolved_at: Some(minute(10)), ..run(2, Kind::CommandFailed, "make") };
        let found = insights(&[
            failure(0, "syntax", 10),
            touch(1, Kind::FileSaved, "parser.c"),
            unheard,
            failure(3, "link", 10),
            touch(4, Kind::FileSaved, "Makefile"),
            run(5, Kind::CommandStopped, "make"),
            run(6, Kind::CommandOk, "ls"),
            run(10, Kind::CommandOk, "make"),
            touch(11, Kind::FileSaved, "README.md"),
        ]);
        let brief: Vec<_> = found
            .iter()
            .map(|insight| {
                let files: Vec<_> =
                    insight.fix_files.iter().map(|file| file.path.as_str()).collect();
                (insight.id.as_str(), insight.failure_rate, insight.time_to_green_ms, files)
            })
            .collect();
        assert_eq!(
            brief,
            [
                ("syntax", 0.5, Some(600_000), vec!["parser.c"]),
                ("link", 0.25, Some(420_000), vec!["Makefile"]),
            ]
        );
    }
}
