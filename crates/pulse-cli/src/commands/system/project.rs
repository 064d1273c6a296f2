//! `pulse project`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use pulse_base::Result;
use pulse_base::units::count;
use pulse_integrations::uninstall;
use pulse_store::views::{ProjectDetails, ProjectView};
use pulse_store::{NewProject, Presence, Project};
use serde::Serialize;

use super::{component, folder, relationship, repo};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Text, accent, bad, bold, dim};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Create a project, or adopt the one that a directory holds
    Create {
        /// A short name for commands and folders, such as `shop`
        id: String,
        /// A longer name for people
        #[arg(long)]
        name: Option<String>,
        /// Keep its manifests and knowledge here, where your team versions them
        #[arg(long, value_name = "DIR")]
        directory: Option<PathBuf>,
    },
    /// List the projects of this machine
    List,
    /// Show a project's repositories, components and relationships
    Show {
        /// The project; by default the current one
        id: Option<String>,
    },
    /// Move a project's files to a directory that your team versions
    Move {
        /// The project; by default the current one
        id: Option<String>,
        /// Where its manifests and knowledge go
        #[arg(long, value_name = "DIR")]
        directory: PathBuf,
    },
    /// Forget a project; its files and repositories stay
    Remove {
        /// The project to forget
        id: String,
        /// Remove it even while an agent session is using it
        #[arg(long)]
        force: bool,
    },
}

#[derive(Serialize)]
struct Removed<'a> {
    id: &'a str,
    directory: PathBuf,
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Create { id, name, directory } => {
            create(NewProject { id: id.parse()?, name, directory }, invocation)
        }
        Command::List => list(invocation),
        Command::Show { id } => show(&named_or_current(id, invocation)?, invocation),
        Command::Move { id, directory } => {
            move_to(named_or_current(id, invocation)?, &directory, invocation)
        }
        Command::Remove { id, force } => remove(&id, force, invocation),
    }
}

fn named_or_current(id: Option<String>, invocation: &Invocation) -> Result<Project> {
    match id {
        Some(id) => invocation.home()?.project(&id),
        None => Ok(invocation.location()?.project),
    }
}

fn create(new: NewProject, invocation: &Invocation) -> Result<Exit> {
    let project = invocation.home()?.create_project(new)?;
    let summary = ProjectView::of(&project);
    invocation.print(&summary, |page| {
        let verb = if summary.repos.is_empty() { "Created" } else { "Adopted" };
        let (id, directory) = (project.id(), project.directory());
        page.done(Text::from(verb) + " project " + bold(id) + " in " + folder(directory));
        if summary.repos.is_empty() {
            return page
                .next("Add a repository with", format!("pulse repo add DIR --project {id}"));
        }
        page.gap();
        repo::table(page, &summary.repos);
        if summary.repos.iter().any(|repo| repo.presence != Presence::Present) {
            let command = format!("pulse setup --directory {} FOLDER", directory.display());
            page.gap();
            page.next("Bind your clones with", command);
        }
    })
}

fn list(invocation: &Invocation) -> Result<Exit> {
    let projects = ProjectView::all(&invocation.home()?)?;
    invocation.print(&projects, |page| {
        if projects.is_empty() {
            return page.next("No projects yet. Start with", "pulse setup");
        }
        let rows = projects.iter().map(|project| {
            let place = match &project.directory {
                Some(directory) => folder(directory),
                None => bad(project.problem.as_deref().unwrap_or_default()),
            };
            let repos = project.repos.len().to_string();
            [accent(&project.id), (&project.name).into(), repos.into(), place]
        });
        page.table(["id", "name", "repos", "directory"], rows);
    })
}

fn show(project: &Project, invocation: &Invocation) -> Result<Exit> {
    let details = ProjectDetails::of(project)?;
    invocation.warn_each(project.warnings());
    invocation.print(&details, |page| {
        let name = Some(project.name()).filter(|name| *name != project.id().as_str());
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        page.line(bold(project.id()) + name + dim(" in ") + folder(project.directory()));
        page.heading(count(details.summary.repos.len(), "repository"));
        repo::table(page, &details.summary.repos);
        if !details.components.is_empty() {
            page.heading(count(details.components.len(), "component"));
            component::table(page, &details.components);
        }
        if !details.relationships.is_empty() {
            page.heading(count(details.relationships.len(), "relationship"));
            relationship::table(page, &details.relationships);
        }
    })
}

fn move_to(mut project: Project, directory: &Path, invocation: &Invocation) -> Result<Exit> {
    project.move_to(directory)?;
    invocation.print(&ProjectView::of(&project), |page| {
        let directory = folder(project.directory());
        page.done(Text::from("The files of ") + bold(project.id()) + " are now in " + directory);
        page.next("Commit them; teammates then run", "pulse setup --directory DIR ~/code");
    })
}

fn remove(id: &str, force: bool, invocation: &Invocation) -> Result<Exit> {
    let directory = uninstall::project(&invocation.home()?, id, force, |it| invocation.warn(it))?;
    let removed = Removed { id, directory };
    invocation.print(&removed, |page| {
        page.done(Text::from("Removed project ") + bold(id));
        page.line(dim("Its files are still in ") + folder(&removed.directory));
    })
}
