//! The installation as data. It starts no process and reads no repository.

use std::path::PathBuf;

use jiff::Timestamp;
use pulse_base::Result;
use pulse_context::{Pulse, SessionSummary, semantic};
use pulse_integrations::Connection;
use pulse_store::{
    Component, Home, Presence, ProjectId, Relationship, Repo, RepoName, Settings, Transcript,
};
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Overview {
    pub(super) version: &'static str,
    pub(super) home: PathBuf,
    pub(super) paused: bool,
    /// What `config.json` sets.
    config: Map<String, Value>,
    pub(super) projects: Vec<ProjectOverview>,
    pub(super) integrations: Vec<Connection>,
    pub(super) semantic: pulse_embed::Status,
    /// What could not be read, and so is missing above.
    pub(super) warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ProjectOverview {
    pub(super) id: ProjectId,
    pub(super) name: String,
    directory: PathBuf,
    pub(super) repos: Vec<RepoOverview>,
    components: Vec<Component>,
    relationships: Vec<Relationship>,
    settings: Settings,
    pub(super) index: IndexOverview,
    pub(super) sessions: Vec<SessionSummary>,
    pub(super) last_delivery: Option<LastDelivery>,
    /// How much the session logs hold.
    pub(super) transcript: Transcript,
}

#[derive(Serialize)]
pub(super) struct RepoOverview {
    #[serde(flatten)]
    pub(super) repo: Repo,
    pub(super) path: Option<PathBuf>,
    pub(super) presence: Presence,
    /// Null until it is indexed.
    pub(super) index: Option<RepoIndex>,
}

#[derive(Serialize)]
pub(super) struct RepoIndex {
    pub(super) files: usize,
    pub(super) chunks: usize,
    pub(super) language: Option<String>,
    worktrees: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct IndexOverview {
    /// When it was last known to be current; null if it is not built, or damaged.
    pub(super) checked_at: Option<Timestamp>,
    pub(super) knowledge: usize,
    /// How much of it has vectors; null without a model.
    pub(super) embedding: Option<semantic::Coverage>,
    pub(super) problem: Option<String>,
}

#[derive(Serialize)]
pub(super) struct LastDelivery {
    pub(super) at: Timestamp,
    pub(super) bytes: u32,
    pub(super) runtime: String,
    session: String,
}

impl Overview {
    /// Of the project `only`, or of all.
    pub(super) fn gather(home: &Home, only: Option<&ProjectId>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut projects = Vec::new();
        for (id, project) in
            home.projects()?.into_iter().filter(|(id, _)| only.is_none_or(|only| only == id))
        {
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
            integrations: or_warn(pulse_integrations::connections(home), &mut warnings),
            semantic: semantic::installation(home).status(),
            warnings,
        })
    }
}

impl ProjectOverview {
    fn gather(pulse: &Pulse, warnings: &mut Vec<String>) -> Self {
        let project = pulse.project();
        let mut index =
            IndexOverview { problem: pulse.refresh_failure(), ..IndexOverview::default() };
        let mut statistics = Vec::new();
        match pulse.open_index() {
            Ok(Some(built)) => {
                index.checked_at = built.checked_at().try_into().ok();
                index.knowledge = built.knowledge_count();
                index.embedding = pulse.embedding_coverage();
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
            last_delivery: sessions
                .iter()
                .filter_map(LastDelivery::of)
                .max_by_key(|delivery| delivery.at),
            sessions,
            transcript: pulse.settings().transcript,
        }
    }
}

impl LastDelivery {
    fn of(session: &SessionSummary) -> Option<Self> {
        let (at, bytes) = session.last_delivery_at.zip(session.last_delivery_bytes)?;
        Some(Self { at, bytes, runtime: session.runtime.clone(), session: session.id.clone() })
    }
}

/// One part that cannot be read does not hide the others.
fn or_warn<T: Default>(part: Result<T>, warnings: &mut Vec<String>) -> T {
    part.unwrap_or_else(|error| {
        warnings.push(error.to_string());
        T::default()
    })
}
