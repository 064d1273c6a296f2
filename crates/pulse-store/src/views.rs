//! Projects, repositories and components as they are listed. Unlike the manifest, these include
//! every field, and what is known only on this machine.

use std::path::PathBuf;

use pulse_base::Result;
use serde::Serialize;

use crate::{
    Component, ComponentName, Home, Presence, Project, ProjectId, Relationship, Repo, RepoName,
    RepoPath,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectView {
    pub id: ProjectId,
    pub name: String,
    pub directory: Option<PathBuf>,
    pub shared: bool,
    pub repos: Vec<RepoView>,
    /// Why the project cannot be opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct ProjectDetails<'a> {
    #[serde(flatten)]
    pub summary: ProjectView,
    pub components: Vec<ComponentView<'a>>,
    pub relationships: Vec<Relationship>,
}

#[derive(Serialize)]
pub struct RepoView {
    pub name: RepoName,
    pub path: Option<PathBuf>,
    pub purpose: Option<String>,
    pub tags: Vec<String>,
    pub mandatory: bool,
    pub remote: Option<String>,
    pub presence: Presence,
}

#[derive(Serialize)]
pub struct ComponentView<'a> {
    pub name: &'a ComponentName,
    pub repo: &'a RepoName,
    pub path: Option<&'a RepoPath>,
    pub purpose: Option<&'a str>,
    pub tags: &'a [String],
}

impl ProjectView {
    /// Every project, including those that cannot be opened.
    pub fn all(home: &Home) -> Result<Vec<Self>> {
        let view = |(id, project): (ProjectId, Result<Project>)| match project {
            Ok(project) => Self::of(&project),
            Err(problem) => Self::unreadable(id, problem.to_string()),
        };
        Ok(home.projects()?.into_iter().map(view).collect())
    }

    pub fn of(project: &Project) -> Self {
        Self {
            id: project.id().clone(),
            name: project.name().to_owned(),
            directory: Some(project.directory().into()),
            shared: project.is_shared(),
            repos: RepoView::all(project),
            problem: None,
        }
    }

    fn unreadable(id: ProjectId, problem: String) -> Self {
        let name = id.to_string();
        Self { id, name, directory: None, shared: false, repos: Vec::new(), problem: Some(problem) }
    }
}

impl<'a> ProjectDetails<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        Ok(Self {
            summary: ProjectView::of(project),
            components: project.components().iter().map(ComponentView::from).collect(),
            relationships: project.confirmed_relationships()?,
        })
    }
}

impl RepoView {
    pub fn all(project: &Project) -> Vec<Self> {
        project.repos().iter().map(|repo| Self::of(project, repo)).collect()
    }

    pub fn of(project: &Project, repo: &Repo) -> Self {
        let Repo { name, remote, purpose, tags, mandatory, .. } = repo.clone();
        let (path, presence) = (project.path_of(&name).map(Into::into), project.presence_of(&name));
        Self { name, path, purpose, tags, mandatory, remote, presence }
    }
}

impl<'a> From<&'a Component> for ComponentView<'a> {
    fn from(Component { name, repo, path, purpose, tags }: &'a Component) -> Self {
        Self { name, repo, path: path.as_ref(), purpose: purpose.as_deref(), tags }
    }
}
