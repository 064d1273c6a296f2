//! `pulse repo`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use pulse_base::Result;
use pulse_integrations::uninstall;
use pulse_store::views::RepoView;
use pulse_store::{Presence, Project, Repo, RepoName};

use super::folder;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bad, bold, dim, warning};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Register a git repository where it is
    Add {
        /// The repository, or any folder in it
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Its name in the project; by default its folder's
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        description: Description,
    },
    /// List the project's repositories
    List,
    /// Change a repository's description, or where it is on this machine
    Edit {
        /// The repository to change
        name: String,
        /// Where its clone is
        #[arg(long, value_name = "DIR")]
        path: Option<PathBuf>,
        #[command(flatten)]
        description: Description,
    },
    /// Take a repository out of the project; its source stays
    Remove {
        /// The repository to take out
        name: String,
        /// Remove it even while an agent session is using the project
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub(crate) struct Description {
    /// What it is for, as agents should be told
    #[arg(long)]
    purpose: Option<String>,
    /// Words that bring its purpose into a session
    #[arg(long, value_name = "A,B")]
    tags: Option<Vec<String>>,
    /// Give every session its whole purpose
    #[arg(long, overrides_with = "no_mandatory")]
    mandatory: bool,
    /// Undo --mandatory
    #[arg(long)]
    no_mandatory: bool,
}

impl Description {
    fn apply(self, repo: &mut Repo) {
        repo.purpose = self.purpose.or(repo.purpose.take());
        repo.mandatory = (repo.mandatory || self.mandatory) && !self.no_mandatory;
        if let Some(tags) = self.tags {
            repo.tags = tags;
        }
    }
}

fn location_label(repo: &RepoView) -> Text {
    match (&repo.path, repo.presence) {
        (Some(path), Presence::Present) => folder(path),
        (Some(path), _) => bad(format!("{} (gone)", path.display())),
        (None, _) => warning("not on this machine"),
    }
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Add { path, name, description } => {
            let name = name.map(RepoName::new).transpose()?;
            let mut project = project_of(invocation.repo.as_deref(), invocation)?;
            let name = project.add_repo(&path, name, |repo| description.apply(repo))?;
            report("Registered", &project, name.as_str(), true, invocation)
        }
        Command::List => list(&invocation.location()?.project, invocation),
        Command::Edit { name, path, description } => {
            let mut project = project_of(Some(&name), invocation)?;
            project.edit_repo(&name, path.as_deref(), |repo| description.apply(repo))?;
            report("Updated", &project, &name, path.is_some(), invocation)
        }
        Command::Remove { name, force } => remove(&name, force, invocation),
    }
}

pub(super) fn table(page: &mut Page, repos: &[RepoView]) {
    if repos.is_empty() {
        return page.next("Add a repository with", "pulse repo add DIR");
    }
    let rows = repos.iter().map(|repo| {
        let name = accent(&repo.name) + dim(if repo.mandatory { " (mandatory)" } else { "" });
        let purpose = repo.purpose.as_deref().unwrap_or_default();
        [name, location_label(repo), repo.tags.join(", ").into(), purpose.into()]
    });
    page.table(["name", "path", "tags", "purpose"], rows);
}

fn list(project: &Project, invocation: &Invocation) -> Result<Exit> {
    let repos = RepoView::all(project);
    let missing = repos.iter().filter_map(|repo| project.existing_path_of(&repo.name).err());
    invocation.warn_each(missing);
    invocation.print(&repos, |page| table(page, &repos))
}

fn remove(name: &str, force: bool, invocation: &Invocation) -> Result<Exit> {
    let mut project = project_of(Some(name), invocation)?;
    let removed = RepoView::of(&project, project.repo(name)?);
    uninstall::repo(&mut project, name, force, |it| invocation.warn(it))?;
    let what = Text::from("Removed ") + bold(name) + " from " + project.id();
    invocation.done(&removed, what + dim("; its source was not touched"))
}

fn report(
    verb: &str,
    project: &Project,
    name: &str,
    needs_index: bool,
    invocation: &Invocation,
) -> Result<Exit> {
    let repo = RepoView::of(project, project.repo(name)?);
    invocation.print(&repo, |page| {
        let what = Text::from(verb) + " " + bold(name) + " in " + project.id();
        page.done(what + ": " + location_label(&repo));
        if needs_index {
            page.next("Index it with", "pulse index");
        }
    })
}

fn project_of(repo: Option<&str>, invocation: &Invocation) -> Result<Project> {
    invocation.home()?.project_for_repo_edit(invocation.project.as_deref(), repo)
}
