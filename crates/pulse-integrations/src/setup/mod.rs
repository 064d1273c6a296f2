//! First-time setup: [`Setup::register`], [`Setup::index`], then [`Indexed::connect`].
//!
//! The caller asks its questions between the steps. Each step is safe to repeat.

pub mod model;
mod registration;
mod temporary;

use std::path::{Path, PathBuf};

use pulse_base::Result;
use pulse_context::{Budget, IndexReport, IndexRequest, Map, Pulse};
use pulse_store::{Home, Project, Relationship, RelationshipStatus, Repo};
use serde::Serialize;

use self::registration::Registered;
pub use self::temporary::TemporaryProject;
use crate::connection::{connect, site_of};
use crate::{Adapter, Mode, Outcome, Scope, State, connections};

/// A project whose repositories are registered.
pub struct Setup {
    pulse: Pulse,
    to_clone: Vec<Repo>,
    warnings: Vec<String>,
}

/// A project that is registered and indexed.
pub struct Indexed {
    setup: Setup,
    index: IndexReport,
    suggested: Vec<Relationship>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub index: IndexReport,
    /// The project's repositories that are not on this machine.
    pub to_clone: Vec<Repo>,
    /// Relationships that were found in the code, and wait to be confirmed.
    pub suggested: Vec<Relationship>,
    pub connected: Vec<Outcome>,
    /// Runtimes on this machine that were left unconnected.
    pub unconnected: Vec<&'static str>,
    pub map: Map,
}

impl Setup {
    /// Registers the repositories in `folders`, or else in the working directory. `directory` is
    /// where the project's files are kept, if not in the home.
    pub fn register(
        home: &Home,
        folders: &[PathBuf],
        project: Option<&str>,
        directory: Option<&Path>,
    ) -> Result<Self> {
        let Registered { project, to_clone, warnings } =
            registration::register(home, folders, project, directory)?;
        let location = home.locate_work(home.env().cwd(), Some(project.id().as_str()), None)?;
        Ok(Self { pulse: Pulse::at(location)?, to_clone, warnings })
    }

    pub fn project(&self) -> &Project {
        self.pulse.project()
    }

    pub fn index(mut self, progress: &(dyn Fn(&str, u64, u64) + Sync)) -> Result<Indexed> {
        // Before indexing, which would otherwise look for the same relationships itself.
        let suggested = self.pulse.workspace()?.discover()?;
        let mut index = self.pulse.indexer().update(IndexRequest::default(), progress)?;

        // Repositories that are still to be cloned are listed separately, so need no warning.
        let not_cloned = |repo: &Repo| self.project().existing_path_of(&repo.name).err();
        let listed: Vec<_> = self.to_clone.iter().filter_map(not_cloned).collect();
        index.report.warnings.retain(|warning| !listed.iter().any(|it| it.to_string() == *warning));
        index.report.warnings.append(&mut self.warnings);
        Ok(Indexed { setup: self, index, suggested })
    }
}

impl Indexed {
    /// The relationships that were found in the code and are not confirmed yet.
    pub fn suggested(&self) -> &[Relationship] {
        &self.suggested
    }

    pub fn confirm_suggested(&mut self) -> Result<()> {
        let ids: Vec<_> = self.suggested.drain(..).map(|edge| edge.id).collect();
        self.setup.project().set_relationship_status(&ids, RelationshipStatus::Confirmed).map(drop)
    }

    /// Connects each runtime on this machine that is not connected yet, if `confirm` agrees.
    /// One that cannot be connected becomes a warning, and the others still are.
    pub fn connect(self, confirm: impl Fn(&Adapter) -> Result<bool>) -> Result<Report> {
        let Self { setup: Setup { pulse, to_clone, .. }, mut index, suggested } = self;
        let map = pulse.map(Budget::UNLIMITED)?;
        let (mut connected, mut unconnected) = (Vec::new(), Vec::new());
        for adapter in Adapter::all().filter(|adapter| adapter.is_present(pulse.env())) {
            let targets = unconnected_targets(pulse.project(), adapter)?;
            if !targets.is_empty() && !confirm(adapter)? {
                unconnected.push(adapter.name());
                continue;
            }
            for repo in targets {
                let site = site_of(pulse.home(), adapter, repo);
                match site.and_then(|site| connect(pulse.home(), adapter, site, Mode::default())) {
                    Ok(outcome) => connected.push(outcome),
                    Err(cause) => {
                        index.report.warnings.push(cause.within(adapter.title()).to_string())
                    }
                }
            }
        }
        Ok(Report { index, to_clone, suggested, connected, unconnected, map })
    }
}

/// Where a runtime still has to be connected to work in all of `project`. `None` is user scope.
fn unconnected_targets<'a>(
    project: &'a Project,
    adapter: &Adapter,
) -> Result<Vec<Option<&'a Path>>> {
    let clones =
        project.repos().iter().filter_map(|repo| project.existing_path_of(&repo.name).ok());
    let mut repos = match adapter.default_scope() {
        Scope::User => vec![None],
        Scope::Local => clones.map(Some).collect(),
    };
    let mut working = connections(project.home())?;
    working.retain(|known| known.runtime == adapter.name() && known.state == State::Connected);
    repos.retain(|repo| {
        !working.iter().any(|known| known.scope == Scope::User || known.path.as_deref() == *repo)
    });
    Ok(repos)
}
