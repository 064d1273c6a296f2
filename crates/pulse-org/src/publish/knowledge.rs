//! The confirmed records that are published with a repository.

use std::path::Path;

use pulse_base::{Result, decode, yaml};
use pulse_index::{Blob, FieldTerms, Kind, Role, Tree};
use pulse_store::knowledge::{Status, is_record_file};
use pulse_store::{Location, Project, Record, RepoName, RepoPath};
use pulse_syntax::Masked;

use crate::document::{Content, Document, Encoded, Note};

/// Where `pulse setup` looks for a team's project.
const USUAL_DIRECTORY: &str = ".pulse";

pub(super) struct Knowledge {
    /// The project whose settings say which files count.
    pub(super) project: Project,
    /// The folder of the records, if they are committed in the repository.
    folder: Option<String>,
    records: Vec<Record>,
    pub(super) warnings: Vec<String>,
}

impl Knowledge {
    /// A project that is committed in the repository is read from the commit, since CI has no
    /// registered one. Of any other, the records that bear on this repository are taken.
    pub(super) fn of(location: &Location, root: &Path, tree: &Tree) -> Result<Self> {
        let own = RepoPath::inside(root, location.project.directory());
        let directories = own.iter().map(RepoPath::as_str).chain([USUAL_DIRECTORY]);
        let mut manifests =
            directories.filter_map(|it| Some((it, tree.file(&format!("{it}/project.yaml"))?)));
        let mut knowledge = match manifests.next() {
            Some((directory, manifest)) => {
                Self::committed(&location.project, tree, directory, manifest)?
            }
            None => Self::registered(location)?,
        };
        knowledge.records.retain(|record| record.status == Status::Confirmed && !record.proposed);
        Ok(knowledge)
    }

    fn committed(here: &Project, tree: &Tree, directory: &str, manifest: &Blob) -> Result<Self> {
        let text = decode(&tree.read(&[manifest])?.concat()).unwrap_or_default();
        let project =
            here.home().unregistered_project(yaml::parse(&text, Path::new(&manifest.path))?);
        let folder = format!("{directory}/knowledge/");
        let is_record = |it: &&Blob| it.path.starts_with(&folder) && is_record_file(&it.path);
        let blobs: Vec<_> = tree.files.iter().filter(is_record).collect();
        let (mut records, mut warnings) = (Vec::new(), Vec::new());
        let [shared, _] = project.knowledge().folders();
        for (blob, bytes) in blobs.iter().zip(tree.read(&blobs)?) {
            let file = shared.join(&blob.path[folder.len()..]);
            match project.knowledge().parse(&decode(&bytes).unwrap_or_default(), &file) {
                Ok(record) => records.push(record),
                Err(problem) => {
                    warnings
                        .push(problem.to_string().replace(&*file.to_string_lossy(), &blob.path));
                }
            }
        }
        Ok(Self { project, folder: Some(folder), records, warnings })
    }

    fn registered(Location { project, repo, .. }: &Location) -> Result<Self> {
        let (mut records, mut warnings) = (Vec::new(), Vec::new());
        if let Some(repo) = repo {
            let listing = project.knowledge().list()?;
            records.extend(
                listing.records.into_iter().filter(|it| it.repo.is_none() || it.concerns(repo)),
            );
            warnings.extend(listing.problems.iter().map(ToString::to_string));
        }
        Ok(Self { project: project.clone(), folder: None, records, warnings })
    }

    /// Such a file is no document too, or a record that is not confirmed would be published as one.
    pub(super) fn holds(&self, path: &str) -> bool {
        self.folder.as_ref().is_some_and(|folder| path.starts_with(folder))
    }

    pub(super) fn documents(&self, repo: &RepoName, origin: Option<&str>) -> Result<Vec<Encoded>> {
        let encode = |record: &Record| {
            let masked = |text: &String| Masked::new(text).into_string();
            let (title, body) = (masked(&record.title), masked(&record.body));
            let tags = record.tags.iter().map(masked).collect();
            let note = pulse_index::Note { id: record.id.clone(), repo: None, title, tags, body };
            let terms = FieldTerms::of_note(&note);
            let pulse_index::Note { id, title, tags, body, .. } = note;
            Document {
                repo,
                origin,
                path: &id,
                bytes: body.len(),
                kind: Kind::Knowledge,
                role: Role::Main,
                language: None,
                keys: Vec::new(),
                terms,
                content: Content::Note(Note { kind: record.kind, title, tags, body }),
            }
            .encode()
        };
        self.records.iter().map(encode).collect()
    }
}
