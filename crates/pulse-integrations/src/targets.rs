//! Connecting or disconnecting a runtime in several repositories at once: in all of them or none.

use std::path::PathBuf;

use pulse_base::{Error, Result};
use pulse_store::{Home, Location, Project};

use crate::connection::{connect, disconnect, site_of};
use crate::install::Site;
use crate::{Adapter, Mode, Outcome, Scope, connections};

/// Where to install or uninstall.
pub struct Targets<'a> {
    home: &'a Home,
    /// The roots of repositories, or a single `None` for user scope.
    repos: Vec<Option<PathBuf>>,
}

pub struct Uninstalled {
    pub outcomes: Vec<Outcome>,
    /// How many connections the runtime still has elsewhere.
    pub remaining: usize,
}

impl<'a> Targets<'a> {
    pub fn user(home: &'a Home) -> Self {
        Self { home, repos: vec![None] }
    }

    pub fn current_repo(home: &'a Home, location: &Location) -> Result<Self> {
        let repo = location.repo.as_ref().ok_or_else(|| {
            Error::invalid("repo", format!("{} is in no repository", home.env().cwd().display()))
                .hint("pass --all-repos, --repo NAME or --scope user")
        })?;
        Ok(Self { home, repos: vec![Some(location.project.existing_path_of(repo)?.to_owned())] })
    }

    /// A repository that is not on this machine is skipped, with a warning.
    pub fn all_repos(home: &'a Home, project: &Project, warn: impl Fn(&Error)) -> Self {
        let roots = project.repos().iter().map(|repo| project.existing_path_of(&repo.name));
        let present = roots.filter_map(|root| root.inspect_err(&warn).ok());
        Self { home, repos: present.map(|root| Some(root.to_owned())).collect() }
    }

    pub fn install(
        &self,
        adapter: &'static Adapter,
        allow_tools: bool,
        mode: Mode,
    ) -> Result<Vec<Outcome>> {
        all_or_none(&self.repos, mode, |repo, mode| {
            let site = Site { allow_tools, ..site_of(self.home, adapter, repo.as_deref())? };
            connect(self.home, adapter, site, mode)
        })
    }

    /// `name` is a runtime's, or [`crate::shell::NAME`].
    pub fn uninstall(&self, name: &str, mode: Mode) -> Result<Uninstalled> {
        let (chosen, others): (Vec<_>, Vec<_>) = (connections(self.home)?.into_iter())
            .filter(|connection| connection.runtime.eq_ignore_ascii_case(name))
            .partition(|connection| {
                self.repos.iter().any(|repo| match repo {
                    Some(root) => connection.is_for(root),
                    None => connection.scope == Scope::User,
                })
            });
        let outcomes =
            all_or_none(&chosen, mode, |connection, mode| disconnect(self.home, connection, mode))?;
        Ok(Uninstalled { outcomes, remaining: others.len() })
    }
}

/// Dry-runs every step first, so that a conflict in any of them leaves all files unchanged.
fn all_or_none<T>(
    steps: &[T],
    mode: Mode,
    step: impl Fn(&T, Mode) -> Result<Outcome>,
) -> Result<Vec<Outcome>> {
    if steps.len() > 1 {
        steps.iter().try_for_each(|each| step(each, Mode { dry_run: true, ..mode }).map(drop))?;
    }
    steps.iter().map(|each| step(each, mode)).collect()
}
