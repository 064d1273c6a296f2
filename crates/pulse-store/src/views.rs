//! Projects, repositories and components as they are listed. Unlike the manifest, these include
//! every field, and what is known only on this machine.

use std::path::PathBuf;

use pulse_base::Result;
use serde::Serialize;

use crate::{
    Component, Home, Part, Presence, Project, ProjectId, Relationship, Repo, RepoName, RepoPath,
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
pub struct ProjectDetails {
    #[serde(flatten)]
    pub summary: ProjectView,
    pub components: Vec<ComponentView>,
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
#[serde(rename_all = "camelCase")]
pub struct ComponentView {
    pub name: String,
    pub repo: RepoName,
    pub path: Option<RepoPath>,
    pub purpose: Option<String>,
    pub tags: Vec<String>,
    pub test_command: Option<String>,
    /// True if it was found in the code, and is not in the manifest.
    pub derived: bool,
    pub purpose_derived: bool,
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

impl ProjectDetails {
    pub fn of(project: &Project) -> Result<Self> {
        Ok(Self {
            summary: ProjectView::of(project),
            components: ComponentView::all(project),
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

impl ComponentView {
    /// The written components and the derived ones.
    pub fn all(project: &Project) -> Vec<Self> {
        let components = project.parts().into_iter().filter(|part| !part.is_repo());
        let view = |part: Part| Self {
            name: part.node.name().to_owned(),
            repo: part.repo,
            path: part.path,
            purpose: part.purpose,
            tags: part.tags,
            test_command: part.test_command,
            derived: part.is_derived,
            purpose_derived: part.is_purpose_derived,
        };
        components.map(view).collect()
    }
}

impl From<&Component> for ComponentView {
    fn from(component: &Component) -> Self {
        let Component { name, repo, path, purpose, tags } = component.clone();
        let name = name.to_string();
        Self {
            name,
            repo,
            path,
            purpose,
            tags,
            test_command: None,
            derived: false,
            purpose_derived: false,
        }
    }
}
