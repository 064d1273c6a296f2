//! A project for one command in a clone that was never set up, as in CI.

use std::path::Path;

use pulse_base::{Environment, Error, Explain, Result};
use pulse_context::Selection;
use pulse_store::{Home, Location, NewProject, clones_in};
use tempfile::TempDir;

use super::registration::committed_project;

/// A project registered in a home of its own, which is deleted with it.
pub struct TemporaryProject {
    pub location: Location,
    _home: TempDir,
}

impl TemporaryProject {
    /// Opens the project in `directory`, or else the one committed in the clones at the working
    /// directory, and binds those clones to it. `None` if they hold no project.
    pub fn open(
        env: &Environment,
        directory: Option<&Path>,
        selection: &Selection,
    ) -> Result<Option<Self>> {
        let folder = tempfile::tempdir().cannot("create a temporary folder")?;
        let home = Home::locate(&env.with_var("PULSE_HOME", folder.path()))?;
        let directory = match directory {
            Some(given) => Some(given.to_owned()),
            None => committed_project(&home, &[])?,
        };
        let Some(directory) = directory else { return Ok(None) };
        let id = home.project_in(&directory)?.ok_or_else(|| {
            Error::invalid("directory", format!("{} holds no project", directory.display()))
                .hint("name the folder that has project.yaml")
        })?;
        let new = NewProject { id: id.clone(), name: None, directory: Some(directory) };
        home.create_project(new)?.bind_clones(&clones_in(env, env.cwd())?)?;
        let project = selection.project.as_deref().unwrap_or(id.as_str());
        let location = home.locate_work(env.cwd(), Some(project), selection.repo.as_deref())?;
        Ok(Some(Self { location, _home: folder }))
    }
}
