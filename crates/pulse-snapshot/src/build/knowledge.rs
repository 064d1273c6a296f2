//! Records from the project's confirmed knowledge.

use std::fs;
use std::path::Path;

use pulse_base::{AtPath, Checkout, Error, Result, decode};
use pulse_store::knowledge::Status;
use pulse_store::{Project, RepoPath};
use pulse_syntax::mask_secrets;

use super::SourceFile;
use super::repositories::Repositories;
use super::tree::{Blob, Tree};
use crate::manifest::Knowledge;
use crate::model::{Record, Summary, sha256};

struct Collector<'a> {
    wanted: &'a Knowledge,
    project: &'a Project,
    records: Vec<Record>,
}

/// Knowledge shared through git is read as committed. Other knowledge is read from disk, and cited
/// only by its hash.
pub(super) fn records(
    wanted: &Knowledge,
    project: &Project,
    repositories: &mut Repositories,
    warnings: &mut Vec<String>,
) -> Result<Vec<Record>> {
    let [folder, _proposals] = project.knowledge().folders();
    let mut files = project.knowledge().files()?;
    files.retain(|file| file.starts_with(&folder));

    let mut collector = Collector { wanted, project, records: Vec::new() };
    match Checkout::containing(project.directory()).filter(|_| project.is_shared()) {
        Some(checkout) => {
            let tree = repositories.tree_of_checkout(&checkout)?;
            collector.take_committed(&tree, &checkout.root, &folder)?;
            let paths = files.iter().filter_map(|file| RepoPath::inside(&checkout.root, file));
            let uncommitted = paths.filter(|path| tree.file(path.as_str()).is_none());
            warnings
                .extend(uncommitted.map(|path| format!("left out {path}, which is not committed")));
        }
        None => files.iter().try_for_each(|file| {
            let path = RepoPath::inside(project.directory(), file);
            let bytes = fs::read(file).at("read", file)?;
            collector.take(file, None, path.as_ref().map_or("", RepoPath::as_str), &bytes)
        })?,
    }
    collector.finish()
}

impl Collector<'_> {
    fn take_committed(&mut self, tree: &Tree, root: &Path, folder: &Path) -> Result<()> {
        let is_record = |blob: &&Blob| {
            let file = root.join(&blob.path);
            let name = blob.path.to_lowercase();
            file.starts_with(folder) && (name.ends_with(".md") || name.ends_with(".markdown"))
        };
        let blobs: Vec<_> = tree.files.iter().filter(is_record).collect();
        for (blob, bytes) in blobs.iter().zip(tree.read(&blobs)?) {
            self.take(&root.join(&blob.path), Some((tree, blob)), &blob.path, &bytes)?;
        }
        Ok(())
    }

    /// An unreadable file fails the build, because it might be one that the manifest asks for.
    fn take(
        &mut self,
        file: &Path,
        committed: Option<(&Tree, &Blob)>,
        path: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let text = &decode(bytes).ok_or_else(|| {
            Error::new(format!("{} is not text", file.display())).hint("remove it")
        })?;
        let record = self.project.knowledge().parse(text, file)?;
        let is_wanted = self.wanted.all
            || self.wanted.ids.contains(&record.id)
            || record
                .tags
                .iter()
                .any(|tag| self.wanted.tags.iter().any(|wanted| wanted.eq_ignore_ascii_case(tag)));
        if !is_wanted || record.status != Status::Confirmed {
            return Ok(());
        }
        // Cite only the body, which ends the file. The frontmatter is Pulse's own metadata.
        let last_line = text.trim_end().lines().count();
        let first_line =
            (last_line + 1).saturating_sub(record.body.lines().count()).clamp(1, last_line.max(1));
        let (content, source) =
            SourceFile { committed, path, bytes, text }.cite(first_line..=last_line);
        let summary = Summary {
            id: record_id(&record.id),
            title: mask_secrets(&record.title).into_owned(),
            category: "knowledge".to_owned(),
            tags: [record.kind.to_string()].into_iter().chain(record.tags).collect(),
            applicability: Vec::new(),
            content_sha256: sha256(&content),
            source,
        };
        self.records.push(Record { summary, content });
        Ok(())
    }

    fn finish(self) -> Result<Vec<Record>> {
        let is_missing =
            |id: &&String| !self.records.iter().any(|record| record.summary.id == record_id(id));
        match self.wanted.ids.iter().find(is_missing) {
            Some(id) => Err(Error::invalid(
                "knowledge",
                format!("knowledge: no confirmed record has the id {id}"),
            )
            .hint("confirm it and, in a shared project, commit it")),
            None => Ok(self.records),
        }
    }
}

fn record_id(id: &str) -> String {
    format!("knowledge:{id}")
}
