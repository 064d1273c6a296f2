//! The system as a picture: repositories, their components, and the relationships between them.

mod curves;
mod html;
mod layers;
mod layout;
mod text;

use std::path::Path;

use pulse_base::Result;
use pulse_store::knowledge::{Anchor, Effort, Kind, Record};
use pulse_store::{
    Component, Location, Node, Position, Relationship, RelationshipStatus, RepoName,
};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Picture {
    pub project: String,
    pub name: String,
    /// Each repository, followed by its components.
    pub nodes: Vec<Shape>,
    /// Confirmed and suggested relationships.
    pub edges: Vec<Relationship>,
    /// The knowledge that holds for the whole project.
    pub knowledge: Vec<Note>,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Shape {
    pub id: Node,
    pub name: String,
    /// The repository that it is, or is part of.
    pub repo: RepoName,
    pub purpose: Option<String>,
    pub tags: Vec<String>,
    pub owner: Option<String>,
    /// Its top left corner, if `layout.yaml` gives one.
    pub position: Option<Position>,
    pub knowledge: Vec<Note>,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Note {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub title: String,
    pub body: String,
    /// Why it may not be true: unreviewed, or about code that has changed.
    pub caveat: Option<String>,
}

impl Picture {
    pub fn of(location: &Location) -> Result<Self> {
        let project = &location.project;
        let mut records = project.knowledge().list()?.records;
        records.retain(Record::is_deliverable);
        location.check_anchors(&mut records, Effort::Quick);
        let notes = |about: &dyn Fn(&Record) -> bool| {
            records.iter().filter(|record| about(record)).map(Note::of).collect()
        };

        let positions = project.layout()?;
        let mut nodes = Vec::new();
        for repo in project.repos() {
            let shape = |id: Node, purpose: &Option<String>, tags: &[String], knowledge| Shape {
                name: id.name().to_owned(),
                repo: repo.name.clone(),
                purpose: purpose.clone(),
                tags: tags.to_vec(),
                owner: project.owner_of(&repo.name).map(|agent| agent.name.to_string()),
                position: positions.get(&id).copied(),
                knowledge,
                id,
            };
            let knowledge = notes(&|record| record.concerns(&repo.name));
            nodes.push(shape(Node::Repo(repo.name.clone()), &repo.purpose, &repo.tags, knowledge));
            for part in project.components().iter().filter(|part| part.repo == repo.name) {
                let (id, knowledge) =
                    (Node::Component(part.name.clone()), notes(&|record| is_about(record, part)));
                nodes.push(shape(id, &part.purpose, &part.tags, knowledge));
            }
        }

        let is_drawn = |end: &Node| nodes.iter().any(|shape| shape.id == *end);
        let mut edges = project.relationships()?;
        edges.retain(|edge| edge.status != RelationshipStatus::Rejected);
        edges.retain(|edge| is_drawn(&edge.from) && is_drawn(&edge.to));
        let knowledge = notes(&|record| record.repo.is_none());
        let (name, project) = (project.name().to_owned(), project.id().to_string());
        Ok(Self { project, name, nodes, edges, knowledge })
    }

    /// The indexes in `nodes` of an edge's two ends.
    fn ends(&self, edge: &Relationship) -> [usize; 2] {
        let index_of = |end: &Node| self.nodes.iter().position(|shape| shape.id == *end);
        [&edge.from, &edge.to].map(|end| index_of(end).expect("edges join drawn nodes"))
    }

    /// The index of the repository that the node at `index` is, or is part of.
    fn repo_index(&self, index: usize) -> usize {
        self.nodes[..=index].iter().rposition(Shape::is_repo).unwrap_or(index)
    }

    /// The indexes of the components of the repository at `index`.
    fn parts_of(&self, index: usize) -> impl Iterator<Item = usize> {
        (index + 1..self.nodes.len())
            .take_while(move |&part| self.nodes[index].is_repo() && !self.nodes[part].is_repo())
    }

    fn repos(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&index| self.nodes[index].is_repo())
    }
}

impl Shape {
    fn is_repo(&self) -> bool {
        matches!(self.id, Node::Repo(_))
    }
}

impl Note {
    fn of(record: &Record) -> Self {
        Self {
            id: record.id.clone(),
            kind: record.kind,
            title: record.title.clone(),
            body: pulse_syntax::mask_secrets(&record.body).into_owned(),
            caveat: record.caveat(),
        }
    }
}

/// A record is about a component if it is tagged with its name, or anchored inside its folder.
fn is_about(record: &Record, component: &Component) -> bool {
    let is_inside = |anchor: &Anchor| {
        let mut folder = component.path.iter().filter(|_| anchor.repo == component.repo);
        folder.any(|folder| Path::new(anchor.path.as_str()).starts_with(folder.as_str()))
    };
    record.tags.iter().any(|tag| tag == component.name.as_str())
        || record.anchors.iter().any(is_inside)
}

fn is_suggested(edge: &Relationship) -> bool {
    edge.status == RelationshipStatus::Suggested
}
