//! First-time setup: [`Setup::register`], [`Setup::index`], then [`Indexed::connect`].
//!
//! The caller asks its questions between the steps. Each step is safe to repeat.

pub mod model;
mod registration;
mod temporary;

use std::path::{Path, PathBuf};

use pulse_base::{Result, real_path};
use pulse_context::{Budget, IndexReport, IndexRequest, Map, Pulse};
use pulse_store::knowledge::Offer;
use pulse_store::{Home, Project, Relationship, RelationshipStatus, Repo};
use serde::Serialize;

use self::registration::Registered;
pub use self::temporary::TemporaryProject;
use crate::connection::{connect, site_of};
use crate::install::Site;
use crate::targets::folder_of_repos;
use crate::{Adapter, Connection, Mode, Outcome, Permissions, Scope, State, connections};

/// A project whose repositories are registered.
pub struct Setup {
    pulse: Pulse,
    to_clone: Vec<Repo>,
    warnings: Vec<String>,
    /// The working directory and the named folders, where they hold the project's repositories.
    folders: Vec<PathBuf>,
    offers: Vec<Offer>,
}

/// The user's answers about connecting a runtime.
pub trait Consent {
    fn to_connect(&self, adapter: &Adapter) -> Result<bool>;
    /// `is_new` is false if the runtime was connected before.
    fn to_allow_reading(&self, adapter: &Adapter, is_new: bool) -> Result<bool>;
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
    /// The instruction files and decision records that were found, each with its state.
    pub importable: Vec<Offer>,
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
        let named = folders.iter().map(PathBuf::as_path).chain([home.env().cwd()]);
        let mut folders: Vec<_> = named.map(|it| real_path(&home.env().absolute(it))).collect();
        folders.retain(|folder| folder_of_repos(home, folder).as_ref() == Some(project.id()));
        folders.sort();
        folders.dedup();
        // `knowledge import --detect` reports what cannot be read.
        let offers = location.detect_knowledge().unwrap_or_default().offers;
        Ok(Self { pulse: Pulse::at(location)?, to_clone, warnings, folders, offers })
    }

    /// The instruction files and decision records that are new, or changed since their import.
    pub fn open_offers(&self) -> impl Iterator<Item = &Offer> {
        self.offers.iter().filter(|offer| offer.is_open())
    }

    pub fn import_offers(&mut self) -> Result<()> {
        let mut open = self.offers.iter_mut().filter(|offer| offer.is_open());
        open.try_for_each(|offer| self.pulse.location().accept_offer(offer))
    }

    pub fn project(&self) -> &Project {
        self.pulse.project()
    }

    /// Where a runtime has to be connected to work in all of the project. `None` is user scope.
    fn targets(&self, adapter: &Adapter, known: &[Connection]) -> Vec<Option<&Path>> {
        if adapter.default_scope() == Scope::User || known.iter().any(|it| it.scope == Scope::User)
        {
            return vec![None];
        }
        let project = self.project();
        let clones =
            project.repos().iter().filter_map(|it| project.existing_path_of(&it.name).ok());
        clones.chain(self.folders.iter().map(PathBuf::as_path)).map(Some).collect()
    }

    pub fn index(mut self, progress: &(dyn Fn(&str, u64, u64) + Sync)) -> Result<Indexed> {
        let mut index = self.pulse.indexer().update(IndexRequest::default(), progress)?;
        let suggested = self.pulse.workspace()?.discover()?;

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

    /// Connects each runtime on this machine where it is not connected yet, if the user agrees.
    /// One that cannot be connected becomes a warning, and the others still are.
    pub fn connect(self, consent: &impl Consent) -> Result<Report> {
        let Self { setup, mut index, suggested } = self;
        let (home, map) = (setup.pulse.home(), setup.pulse.map(Budget::UNLIMITED)?);
        let (mut connected, mut unconnected) = (Vec::new(), Vec::new());
        for adapter in Adapter::all().filter(|adapter| adapter.is_present(home.env())) {
            let mut known = connections(home)?;
            known.retain(|connection| connection.runtime == adapter.name());
            let working = |target: &Option<&Path>| {
                known
                    .iter()
                    .find(|it| it.path.as_deref() == *target && it.state == State::Connected)
            };
            let mut targets = setup.targets(adapter, &known);
            let is_new = targets.iter().any(|target| working(target).is_none());
            if is_new && !consent.to_connect(adapter)? {
                unconnected.push(adapter.name());
                continue;
            }
            let allow_reading =
                adapter.asks_before_reading && consent.to_allow_reading(adapter, is_new)?;
            let permissions = Permissions { allow_reading, ..Permissions::default() };
            targets.retain(|target| {
                working(target)
                    .is_none_or(|it| allow_reading && !it.record.site.permissions.allow_reading)
            });
            for target in targets {
                let site = site_of(home, adapter, target).map(|site| Site { permissions, ..site });
                match site.and_then(|site| connect(home, adapter, site, Mode::default())) {
                    Ok(outcome) => connected.push(outcome),
                    Err(cause) => {
                        index.report.warnings.push(cause.within(adapter.title()).to_string())
                    }
                }
            }
        }
        let Setup { to_clone, offers: importable, .. } = setup;
        Ok(Report { index, to_clone, suggested, importable, connected, unconnected, map })
    }
}
