//! `pulse component`.

use clap::{Args, Subcommand};
use pulse_base::{Error, Result};
use pulse_store::views::ComponentView;
use pulse_store::{Component, Location, Project, RepoPath};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bold, dim};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Name a part of the current repository, or of --repo
    Add {
        /// A short name, such as `tokens`
        name: String,
        #[command(flatten)]
        description: Description,
    },
    /// List the project's components, including those derived from package manifests
    List,
    /// Change a component; --repo moves it to another repository
    Edit {
        /// The component to change
        name: String,
        #[command(flatten)]
        description: Description,
    },
    /// Remove a component
    Remove {
        /// The component to remove
        name: String,
    },
}

#[derive(Args)]
pub(crate) struct Description {
    /// What it is for
    #[arg(long)]
    purpose: Option<String>,
    /// Its folder or file, from the repository's root
    #[arg(long)]
    path: Option<String>,
    /// Words that describe it
    #[arg(long, value_name = "A,B")]
    tags: Option<Vec<String>>,
}

impl Description {
    fn apply(self, component: &mut Component) -> Result<()> {
        component.purpose = self.purpose.or(component.purpose.take());
        if let Some(path) = self.path {
            component.path = (!path.is_empty()).then(|| path.parse()).transpose()?;
        }
        if let Some(tags) = self.tags {
            component.tags = tags;
        }
        Ok(())
    }
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    let Location { mut project, repo, .. } = invocation.location()?;
    match command {
        Command::Add { name, description } => {
            let repo = repo.ok_or_else(|| {
                Error::invalid("repo", "a component belongs to a repository")
                    .hint("name it with --repo")
            })?;
            let mut component =
                Component { name: name.parse()?, repo, path: None, purpose: None, tags: vec![] };
            description.apply(&mut component)?;
            project.add_component(component)?;
            report_change("Added", &project, &name, invocation)
        }
        Command::List => {
            let components = ComponentView::all(&project);
            invocation.print(&components, |page| table(page, &components))
        }
        Command::Edit { name, description } => {
            project.write_down_component(&name)?;
            project.edit_manifest(|manifest| {
                let component = manifest.component_mut(&name)?;
                if let Some(chosen) = repo.filter(|_| invocation.repo.is_some()) {
                    component.repo = chosen;
                }
                description.apply(component)
            })?;
            report_change("Updated", &project, &name, invocation)
        }
        Command::Remove { name } => {
            report("Removed", &project.remove_component(&name)?, invocation)
        }
    }
}

pub(super) fn table(page: &mut Page, components: &[ComponentView]) {
    if components.is_empty() {
        return page
            .next("No components yet. Name one with", "pulse component add NAME --repo REPO");
    }
    let rows = components.iter().map(|component| {
        let path = component.path.as_ref().map(RepoPath::as_str).unwrap_or_default();
        let mark = |is_derived, text| dim(if is_derived { text } else { "" });
        let name = accent(&component.name) + mark(component.derived, " (derived)");
        let is_marked = component.purpose_derived && !component.derived;
        let purpose =
            mark(is_marked, "(derived) ") + component.purpose.as_deref().unwrap_or_default();
        [name, Text::from(&component.repo), path.into(), purpose]
    });
    page.table(["name", "repo", "path", "purpose"], rows);
}

/// A path that is not there may be on another branch, so it is only a warning.
fn report_change(
    verb: &str,
    project: &Project,
    name: &str,
    invocation: &Invocation,
) -> Result<Exit> {
    let component = project.manifest().component(name)?;
    if let (Some(path), Ok(root)) = (&component.path, project.existing_path_of(&component.repo))
        && !path.under(root).exists()
    {
        let repo = &component.repo;
        invocation.warn(format!("{repo} has no {path}; --path starts at the repository's root"));
    }
    report(verb, component, invocation)
}

fn report(verb: &str, component: &Component, invocation: &Invocation) -> Result<Exit> {
    let what = Text::from(verb) + " component " + bold(&component.name) + " of " + &component.repo;
    invocation.done(&ComponentView::from(component), what)
}
