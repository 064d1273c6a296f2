//! A project as it is seen from one place.

use std::path::{Path, PathBuf};

use pulse_base::{Environment, Result};
use pulse_index::{SearchOptions, Viewpoint};
use pulse_store::knowledge::Effort;
use pulse_store::{Home, Location, Project, Record, RepoName, Settings};

use crate::reader::Reader;

/// Overrides for what the working directory implies.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub project: Option<String>,
    pub repo: Option<String>,
}

/// Cheap to open and to clone. It holds the manifest and settings as they were when it was opened,
/// and reads the index and knowledge afresh for each call.
#[derive(Debug, Clone)]
pub struct Pulse {
    location: Location,
    settings: Settings,
    /// The working directory, with its symlinks resolved as those of checkouts are.
    cwd: PathBuf,
    pub(crate) reader: Reader,
}

impl Pulse {
    pub fn open(env: &Environment, selection: &Selection) -> Result<Self> {
        let (project, repo) = (selection.project.as_deref(), selection.repo.as_deref());
        Self::at(Home::locate(env)?.locate_work(env.cwd(), project, repo)?)
    }

    pub fn at(location: Location) -> Result<Self> {
        let cwd = location.project.home().env().cwd();
        let cwd = dunce::canonicalize(cwd).unwrap_or_else(|_| cwd.to_owned());
        Ok(Self {
            settings: location.project.settings()?,
            location,
            cwd,
            reader: Reader::default(),
        })
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn project(&self) -> &Project {
        &self.location.project
    }

    /// The repository that the caller stands in.
    pub fn repo(&self) -> Option<&RepoName> {
        self.location.repo.as_ref()
    }

    pub fn home(&self) -> &Home {
        self.project().home()
    }

    pub fn env(&self) -> &Environment {
        self.home().env()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The worktrees that stand in for their repositories' clones here.
    pub fn viewpoint(&self) -> Viewpoint {
        let elsewhere = |repo: &RepoName| {
            let checkout = self.location.checkout_of(repo)?;
            (Some(checkout) != self.project().path_of(repo))
                .then(|| (repo.clone(), checkout.to_owned()))
        };
        Viewpoint {
            checkouts: self
                .project()
                .repos()
                .iter()
                .filter_map(|repo| elsewhere(&repo.name))
                .collect(),
        }
    }

    /// A path that opens `file` from the working directory. One that leaves it is absolute, since
    /// `..` goes astray below a symlink.
    pub fn path_from_here<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(&self.cwd).ok().filter(|inside| *inside != Path::new("")).unwrap_or(file)
    }

    pub(crate) fn search_options(&self, limit: usize) -> SearchOptions {
        SearchOptions {
            limit,
            viewpoint: self.viewpoint(),
            current_repo: self.repo().cloned(),
            deprioritise: self.settings.deprioritise.clone(),
            boosts: self.heat_boosts(),
            ..SearchOptions::default()
        }
    }

    /// A record as it is now, with its anchors checked. `None` if it has gone, is superseded or
    /// cannot be read.
    pub(crate) fn deliverable_record(&self, id: &str, effort: Effort) -> Option<Record> {
        let mut record =
            self.project().knowledge().find(id).ok()?.filter(Record::is_deliverable)?;
        self.location.check_anchors([&mut record], effort);
        Some(record)
    }
}
