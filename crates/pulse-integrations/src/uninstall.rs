//! Removing a repository, a project or all of Pulse, along with the connections that they had.

use std::path::{Path, PathBuf};

use pulse_base::{Error, Result};
use pulse_context::refuse_if_live;
use pulse_store::{Home, Project, ProjectId};
use pulse_watch::Instance;
use serde::Serialize;

use crate::connection::disconnect;
use crate::hook::faults;
use crate::{Mode, Outcome, connections, executable};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub dry_run: bool,
    pub removed: Vec<Outcome>,
    /// Why some connections are still there.
    pub problems: Vec<String>,
    /// The projects whose watchers were stopped.
    pub watchers: Vec<ProjectId>,
    pub executable: Option<PathBuf>,
    /// The home, with its projects and knowledge.
    pub kept: PathBuf,
}

/// Removes every connection, stops every watcher and deletes the installed executable.
pub fn everything(home: &Home, mode: Mode) -> Result<Report> {
    home.check_version()?;
    let mut report =
        Report { dry_run: mode.dry_run, kept: home.root().into(), ..Report::default() };
    for connection in connections(home)? {
        match disconnect(home, &connection, mode) {
            Ok(outcome) => report.removed.push(outcome),
            Err(error) => report.problems.push(error.to_string()),
        }
    }
    report.watchers = stop_watchers(home, mode)?;
    // A connection that could not be removed still needs the executable.
    if report.problems.is_empty() {
        report.executable = Some(home.executable_file()).filter(|path| path.exists());
        if !mode.dry_run {
            executable::remove(home)?;
            faults::clear(home);
        }
    }
    Ok(report)
}

/// Forgets a project and disconnects its repositories. Returns the folder that still holds its
/// files. Unless `force` is set, it refuses while a session is using the project.
pub fn project(home: &Home, id: &str, force: bool, warn: impl Fn(Error)) -> Result<PathBuf> {
    if !force {
        refuse_if_live(home, &id.parse()?)?;
    }
    let (directory, clones) = home.remove_project(id)?;
    clones.iter().for_each(|root| disconnect_or_warn(home, root, &warn));
    Ok(directory)
}

/// Takes a repository out of its project and disconnects it. `force` is as for [`project`].
pub fn repo(project: &mut Project, name: &str, force: bool, warn: impl Fn(Error)) -> Result<()> {
    let root = project.path_of(&project.repo(name)?.name).map(Path::to_owned);
    if !force {
        refuse_if_live(project.home(), project.id())?;
    }
    project.remove_repo(name)?;
    root.iter().for_each(|root| disconnect_or_warn(project.home(), root, &warn));
    Ok(())
}

/// A hook that is left behind is only a warning, since it is silent outside every project.
fn disconnect_or_warn(home: &Home, root: &Path, warn: impl Fn(Error)) {
    let disconnected = connections(home).and_then(|all| {
        // A folder of repositories stays connected while it holds another one.
        let emptied = root.parent().filter(|folder| home.locate_work(folder, None, None).is_err());
        let mut here = all
            .iter()
            .filter(|it| it.is_for(root) || emptied.is_some_and(|folder| it.is_for(folder)));
        here.try_for_each(|connection| disconnect(home, connection, Mode::default()).map(drop))
    });
    if let Err(error) = disconnected {
        warn(error.within("an agent is still connected"));
    }
}

/// A watcher starts its workers from the installed executable, which is about to be deleted.
fn stop_watchers(home: &Home, mode: Mode) -> Result<Vec<ProjectId>> {
    let mut watched = Vec::new();
    for (project, _) in home.projects()? {
        let watcher = Instance::of(home, &project);
        if watcher.status()?.is_some() && (mode.dry_run || watcher.stop()?) {
            watched.push(project);
        }
    }
    Ok(watched)
}
