//! Records events: checks the user's consent, finds the repository and stores the event.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use pulse_base::{Code, Error, Result};
use pulse_store::{Home, Location, RepoName, RepoPath, State};

use crate::git::{ChangedFile, changed_files};
use crate::resolver::{FileResolver, ProjectFile, modified_at, real_file};
use crate::{CommandLine, Event, History, Kind, Origin, Recording, Run, Source};

/// A prompt or an agent may be waiting, and a lost event costs little.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);
/// More files than this at once were written by git or a formatter, not by a person.
const MAX_SAVES_AT_ONCE: usize = 20;

/// A command that has ended, as the shell or an agent saw it.
#[derive(Debug, Clone, Copy)]
pub struct Finished<'a> {
    pub line: CommandLine<'a>,
    pub exit_code: i32,
    pub duration: Option<Duration>,
}

/// What became of a command that was recorded.
#[derive(Debug, Clone, Copy)]
pub struct Recorded {
    pub has_output: bool,
    /// It failed, and the user has not silenced the hint.
    pub deserves_hint: bool,
}

/// Records what `source` reports from the working directory of the home's environment.
#[derive(Debug, Clone, Copy)]
pub struct Recorder<'a> {
    pub home: &'a Home,
    pub source: Source,
    /// These override what the folder implies.
    pub project: Option<&'a str>,
    pub repo: Option<&'a str>,
}

impl<'a> Recorder<'a> {
    pub fn new(home: &'a Home, source: Source) -> Self {
        Self { home, source, project: None, repo: None }
    }

    /// `output` is called only after a failure. `None` if recording is off.
    pub fn command(
        &self,
        finished: Finished,
        output: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Recorded>> {
        if !self.is_admitted()? || finished.line.runs_pulse() && self.source != Source::Capture {
            return Ok(None);
        }
        let (folder, line) = self.where_it_ran(finished.line);
        let location = self.home.locate_work(&folder, self.project, self.repo)?;
        let origin = self.origin(&location, &folder)?;
        let output = line.has_failed(finished.exit_code).then(output).flatten();
        let run = Run::new(line, finished.exit_code, finished.duration, output.as_deref());
        let places = FileResolver::new(&location, &folder).places(&run);

        let state = State::open_within(self.home, BUSY_TIMEOUT)?;
        let settings = location.project.settings()?;
        let history = History::new(&state, location.project.id(), &settings, self.home.env().now());
        let resolved = history.record_run(&origin, &folder, &run, &places)?;
        // An agent's hook starts no git process, and the agent's edits are already recorded.
        if !resolved.is_empty() && self.source != Source::Agent {
            self.record_fixes(&location, &history, &resolved)?;
        }
        let deserves_hint = run.kind == Kind::CommandFailed && settings.activity_hints;
        Ok(Some(Recorded { has_output: output.is_some(), deserves_hint }))
    }

    /// Records those of `files` that are the project's, and returns them as `repo:path`.
    pub fn saves(&self, location: &Location, files: &[PathBuf]) -> Result<Vec<String>> {
        if files.is_empty() || files.len() > MAX_SAVES_AT_ONCE || !self.is_admitted()? {
            return Ok(Vec::new());
        }
        let resolver = FileResolver::new(location, self.home.env().cwd());
        let found = files.iter().filter_map(|file| resolver.containing(&real_file(file)?));
        let saved: Vec<_> = found.filter(ProjectFile::is_source).collect();
        self.touch(location, Kind::FileSaved, &saved)?;
        Ok(saved.iter().map(ProjectFile::label).collect())
    }

    /// For a watcher that polls: the uncommitted files that were written after `time`.
    pub fn saves_since(&self, location: &Location, time: Timestamp) -> Result<Vec<String>> {
        let repos = location.project.repos().iter().map(|repo| &repo.name);
        let edits = self.edits(location, repos).into_iter().filter(|(_, at)| *at > time);
        self.saves(location, &edits.map(|(file, _)| file.on_disk()).collect_vec())
    }

    /// Records that an editor shows `spelled`: a path, or a bare name from a window's title.
    /// Returns the file, and whether recording was on.
    pub fn focus(&self, spelled: &str) -> Result<(RepoName, RepoPath, bool)> {
        let env = self.home.env();
        let on_disk = real_file(&env.absolute(spelled));
        let around = |folder: &Path| self.home.locate_work(folder, None, None);
        let location = match on_disk.as_deref().and_then(Path::parent).map(around) {
            Some(Ok(location)) => location,
            _ => self.home.locate_work(env.cwd(), self.project, self.repo)?,
        };
        let resolver = FileResolver::new(&location, env.cwd());
        let candidates = match &on_disk {
            Some(file) => Vec::from_iter(resolver.containing(file)),
            None => resolver.resembling(&spelled.replace('\\', "/")),
        };
        let [file] = candidates.as_slice() else { return Err(not_one_file(spelled, &candidates)) };
        let is_admitted = self.is_admitted()?;
        if is_admitted {
            self.touch(&location, Kind::FocusChanged, &candidates)?;
        }
        Ok((file.repo.clone(), file.path.clone(), is_admitted))
    }

    /// True without a home, so that the caller goes on to report that there is no project.
    fn is_admitted(&self) -> Result<bool> {
        Ok(!self.home.exists() || Recording::admits(self.home, self.source)?)
    }

    fn where_it_ran<'l>(&self, line: CommandLine<'l>) -> (PathBuf, CommandLine<'l>) {
        let env = self.home.env();
        let real = |folder: &Path| dunce::canonicalize(env.absolute(folder)).ok();
        let after_cd =
            line.after_cd().and_then(|(folder, rest)| Some((real(folder.as_ref())?, rest)));
        after_cd.unwrap_or_else(|| (real(env.cwd()).unwrap_or_else(|| env.cwd().to_owned()), line))
    }

    fn origin(&self, location: &Location, folder: &Path) -> Result<Origin> {
        let (repo, checkout) =
            location.repo.clone().zip(location.checkout.clone()).ok_or_else(|| {
                Error::coded(Code::NoProject, format!("{} is in no repository", folder.display()))
                    .hint("run it inside one, or name one with --repo")
            })?;
        Ok(Origin { source: self.source, repo, checkout })
    }

    fn touch(&self, location: &Location, kind: Kind, files: &[ProjectFile]) -> Result<()> {
        let (state, now) = (State::open_within(self.home, BUSY_TIMEOUT)?, self.home.env().now());
        let history =
            History::new(&state, location.project.id(), &location.project.settings()?, now);
        files
            .iter()
            .try_for_each(|file| history.record_touch(&self.origin_of(file), kind, &file.path, now))
    }

    fn origin_of(&self, file: &ProjectFile) -> Origin {
        Origin { source: self.source, repo: file.repo.clone(), checkout: file.checkout.clone() }
    }

    /// Records the edits that fixed a failure from the files' modification times, since no watcher
    /// may have seen them.
    fn record_fixes(
        &self,
        location: &Location,
        history: &History,
        failures: &[Event],
    ) -> Result<()> {
        let Some(start) = failures.iter().map(|failure| failure.at).min() else { return Ok(()) };
        let named = failures.iter().flat_map(|failure| &failure.places).map(|place| &place.repo);
        let repos: BTreeSet<_> = named.chain(&location.repo).collect();
        let mut edits = self.edits(location, repos.into_iter());
        edits.retain(|(_, at)| (start..=self.home.env().now()).contains(at));
        if edits.len() > MAX_SAVES_AT_ONCE {
            return Ok(());
        }
        let seen = history.since(start)?;
        for (file, at) in edits {
            let is_its_save = |event: &Event| {
                event.kind == Kind::FileSaved
                    && event.repo == file.repo
                    && event.path.as_ref() == Some(&file.path)
            };
            if !seen.iter().any(is_its_save) {
                history.record_touch(&self.origin_of(&file), Kind::FileSaved, &file.path, at)?;
            }
        }
        Ok(())
    }

    /// The uncommitted source files of `repos`, with when each was written.
    fn edits<'r>(
        &self,
        location: &Location,
        repos: impl Iterator<Item = &'r RepoName>,
    ) -> Vec<(ProjectFile, Timestamp)> {
        let mut edits = Vec::new();
        for (repo, root) in repos.filter_map(|repo| Some((repo, location.checkout_of(repo)?))) {
            for ChangedFile { path, .. } in changed_files(self.home.env(), root) {
                let file = ProjectFile { repo: repo.clone(), path, checkout: root.to_owned() };
                if file.is_source() {
                    edits.extend(modified_at(&file.on_disk()).map(|at| (file, at)));
                }
            }
        }
        edits
    }
}

fn not_one_file(spelled: &str, candidates: &[ProjectFile]) -> Error {
    if candidates.is_empty() {
        return Error::invalid("file", format!("{spelled} is no file of the project"))
            .hint("give the path of a file in a registered repository");
    }
    let names = candidates.iter().take(5).map(ProjectFile::label).join(" or ");
    Error::invalid("file", format!("{spelled} could be {names}")).hint("give more of its path")
}
