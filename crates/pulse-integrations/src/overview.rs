//! A summary of the installation, for `status` and `overview`.
//!
//! It starts no process, and of a repository it reads only the files that records are anchored to.

use std::path::PathBuf;

use jiff::Timestamp;
use pulse_base::units::{ago, count};
use pulse_base::{Code, Environment, Result};
use pulse_context::{Pulse, Selection, SessionState, SessionSummary, semantic};
use pulse_store::knowledge::{self, Effort};
use pulse_store::{
    Component, Home, Location, Presence, ProjectId, Relationship, Repo, RepoName, Settings,
    Transcript,
};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Connection;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub version: &'static str,
    pub home: PathBuf,
    pub paused: bool,
    /// What `config.json` sets.
    pub config: Map<String, Value>,
    pub projects: Vec<ProjectOverview>,
    pub integrations: Vec<Connection>,
    pub semantic: pulse_embed::Status,
    /// What could not be read, and so is missing above.
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectOverview {
    pub id: ProjectId,
    pub name: String,
    pub directory: PathBuf,
    pub repos: Vec<RepoOverview>,
    pub components: Vec<Component>,
    pub relationships: Vec<Relationship>,
    pub settings: Settings,
    pub index: IndexOverview,
    pub to_review: ToReview,
    pub sessions: Vec<SessionSummary>,
    pub last_delivery: Option<LastDelivery>,
    /// How much the session logs hold.
    pub transcript: Transcript,
}

#[derive(Serialize)]
pub struct RepoOverview {
    #[serde(flatten)]
    pub repo: Repo,
    pub path: Option<PathBuf>,
    pub presence: Presence,
    /// Null until it is indexed.
    pub index: Option<RepoIndex>,
}

#[derive(Serialize)]
pub struct RepoIndex {
    pub files: usize,
    pub chunks: usize,
    pub language: Option<String>,
    pub worktrees: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IndexOverview {
    /// When it was last known to be current; null if it is not built, or damaged.
    pub checked_at: Option<Timestamp>,
    pub knowledge: usize,
    /// How much of it has vectors; null without a model.
    pub embedding: Option<semantic::Coverage>,
    pub problem: Option<String>,
}

/// The knowledge that waits for a person.
#[derive(Default, Serialize)]
pub struct ToReview {
    /// Findings that agents proposed, and nobody has confirmed or rejected.
    pub proposals: usize,
    /// Records whose anchored code has changed or gone.
    pub outdated: usize,
}

#[derive(Serialize)]
pub struct LastDelivery {
    pub at: Timestamp,
    pub bytes: u32,
    pub runtime: String,
    pub session: String,
}

/// The overview of one project, or of all of them outside any project.
#[derive(Serialize)]
pub struct Status {
    /// The project around the working directory; null outside one.
    pub project: Option<ProjectId>,
    #[serde(flatten)]
    pub overview: Overview,
}

impl Status {
    pub fn gather(home: &Home, project: Option<ProjectId>) -> Result<Self> {
        Ok(Self { overview: Overview::gather(home, project.as_ref())?, project })
    }
}

impl Overview {
    /// Covers the project `only`, or else every project.
    pub fn gather(home: &Home, only: Option<&ProjectId>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut projects = Vec::new();
        let is_wanted = |(id, _): &(ProjectId, _)| only.is_none_or(|only| only == id);
        for (id, project) in home.projects()?.into_iter().filter(is_wanted) {
            let project = project.and_then(|project| project.seen_from(home.env().cwd()));
            match project.and_then(|project| Pulse::at(project.into())) {
                Ok(pulse) => projects.push(ProjectOverview::gather(&pulse, &mut warnings)),
                Err(error) => warnings.push(error.within(id).to_string()),
            }
        }
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            home: home.root().to_owned(),
            paused: pulse_context::is_paused(home),
            config: home.config()?,
            projects,
            integrations: or_warn(crate::connections(home), &mut warnings),
            semantic: semantic::installation(home).status(),
            warnings,
        })
    }
}

impl ProjectOverview {
    fn gather(pulse: &Pulse, warnings: &mut Vec<String>) -> Self {
        let project = pulse.project();
        let mut index =
            IndexOverview { problem: pulse.refresher().last_failure(), ..IndexOverview::default() };
        let mut statistics = Vec::new();
        match pulse.indexer().open() {
            Ok(Some(built)) => {
                index.checked_at = built.checked_at().try_into().ok();
                index.knowledge = built.knowledge_count();
                index.embedding = pulse.embeddings().coverage();
                statistics = built.repositories();
            }
            Ok(None) => {}
            Err(damage) => index.problem = Some(damage.to_string()),
        }
        let index_of = |name: &RepoName| {
            let indexed = statistics.iter().find(|indexed| indexed.name == *name)?;
            let language = indexed.language.clone();
            Some(RepoIndex {
                files: indexed.files,
                chunks: indexed.chunks,
                language,
                worktrees: indexed.worktrees,
            })
        };
        let repos = project.repos().iter().map(|repo| RepoOverview {
            repo: repo.clone(),
            path: project.path_of(&repo.name).map(Into::into),
            presence: project.presence_of(&repo.name),
            index: index_of(&repo.name),
        });
        let unreadable = or_warn(project.knowledge().list(), warnings).problems;
        warnings.extend(unreadable.iter().map(ToString::to_string));
        let sessions = or_warn(pulse_context::sessions(pulse.home(), Some(project.id())), warnings);
        Self {
            id: project.id().clone(),
            name: project.name().to_owned(),
            directory: project.directory().to_owned(),
            repos: repos.collect(),
            components: project.components().to_vec(),
            relationships: or_warn(project.relationships(), warnings),
            settings: pulse.settings().clone(),
            index,
            to_review: or_warn(ToReview::count(pulse.location(), Effort::Quick), warnings),
            last_delivery: sessions.iter().filter_map(last_delivery).max_by_key(|last| last.at),
            sessions,
            transcript: pulse.settings().transcript,
        }
    }
}

impl ToReview {
    /// Reads the proposals and the anchored records, and no others.
    pub(crate) fn count(location: &Location, effort: Effort) -> Result<Self> {
        let knowledge = location.project.knowledge();
        let [_, folder] = knowledge.folders();
        let files = knowledge.files()?.into_iter().filter(|file| file.starts_with(&folder));
        let proposals = files.filter_map(|file| knowledge.read(&file).ok()?);
        let mut anchored = knowledge.anchored()?;
        location.check_anchors(&mut anchored, effort);
        Ok(Self {
            proposals: proposals.filter(|it| it.status == knowledge::Status::Provisional).count(),
            outdated: anchored.iter().filter(|record| record.is_outdated()).count(),
        })
    }

    /// "2 proposals and 1 outdated record to review", or `None` if there is nothing.
    pub fn describe(&self) -> Option<String> {
        let counts = [(self.proposals, "proposal"), (self.outdated, "outdated record")];
        let parts: Vec<_> =
            counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
        (!parts.is_empty()).then(|| format!("{} to review", parts.join(" and ")))
    }
}

/// One line for a status bar. It opens no index, and reports a fault instead of failing.
pub fn status_line(env: &Environment, selection: &Selection) -> String {
    let describe = |pulse: Pulse| {
        let sessions = pulse_context::sessions(pulse.home(), Some(pulse.project().id()))?;
        let active = sessions.iter().filter(|session| session.state == SessionState::Active);
        let last = active.filter_map(last_delivery).max_by_key(|last| last.at);
        let parts = [
            Some(pulse.project().id().to_string()),
            pulse_context::is_paused(pulse.home()).then(|| "paused".to_owned()),
            pulse.refresher().last_failure().map(|_| "indexing failed".to_owned()),
            last.map(|last| {
                format!("sent {} {}", count(last.bytes, "byte"), ago(last.at, env.now()))
            }),
            ToReview::count(pulse.location(), Effort::Quick)?.describe(),
        ];
        Ok(parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    };
    match Pulse::open(env, selection).and_then(describe) {
        Ok(line) => format!("Pulse: {line}"),
        Err(error) if error.code == Code::NoProject => "Pulse: no project here".to_owned(),
        Err(_) => "Pulse: not working; run `pulse doctor`".to_owned(),
    }
}

fn last_delivery(session: &SessionSummary) -> Option<LastDelivery> {
    let (at, bytes) = session.last_delivery_at.zip(session.last_delivery_bytes)?;
    Some(LastDelivery { at, bytes, runtime: session.runtime.clone(), session: session.id.clone() })
}

/// Turns an error into a warning, so that the rest of the overview is still shown.
fn or_warn<T: Default>(part: Result<T>, warnings: &mut Vec<String>) -> T {
    part.unwrap_or_else(|error| {
        warnings.push(error.to_string());
        T::default()
    })
}
