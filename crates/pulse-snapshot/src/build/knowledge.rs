//! Records from the project's confirmed knowledge.

use std::fs;
use std::path::Path;

use pulse_base::{AtPath, Checkout, Error, Result};
use pulse_index::Blob;
use pulse_store::knowledge::{Status, is_record_file};
use pulse_store::{Project, RepoPath};

use super::SourceFile;
use super::repositories::Repositories;
use crate::manifest::Knowledge;
use crate::model::{Record, Summary, sha256};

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

    let mut records = Vec::new();
    match Checkout::containing(project.directory()).filter(|_| project.is_shared()) {
        Some(checkout) => {
            let tree = repositories.tree_of_checkout(&checkout)?;
            let is_record = |blob: &&Blob| {
                checkout.root.join(&blob.path).starts_with(&folder) && is_record_file(&blob.path)
            };
            let blobs: Vec<_> = tree.files.iter().filter(is_record).collect();
            for (&blob, bytes) in blobs.iter().zip(tree.read(&blobs)?) {
                let source = SourceFile::committed(&tree, blob, &bytes);
                records.extend(record(wanted, project, &checkout.root.join(&blob.path), source)?);
            }
            let paths = files.iter().filter_map(|file| RepoPath::inside(&checkout.root, file));
            let uncommitted = paths.filter(|path| tree.file(path.as_str()).is_none());
            warnings
                .extend(uncommitted.map(|path| format!("left out {path}, which is not committed")));
        }
        None => {
            for file in &files {
                let path = RepoPath::inside(project.directory(), file);
                let bytes = fs::read(file).at("read", file)?;
                let source = SourceFile::new(path.as_ref().map_or("", RepoPath::as_str), &bytes);
                records.extend(record(wanted, project, file, source)?);
            }
        }
    }
    let is_missing = |id: &&String| !records.iter().any(|found| found.summary.id == record_id(id));
    if let Some(id) = wanted.ids.iter().find(is_missing) {
        let message = format!("knowledge: no confirmed record has the id {id}");
        return Err(Error::invalid("knowledge", message)
            .hint("confirm it and, in a shared project, commit it"));
    }
    Ok(records)
}

/// The record in `file`, if it is wanted and confirmed. An unreadable file fails the build, because
/// it might be one that the manifest asks for.
fn record(
    wanted: &Knowledge,
    project: &Project,
    file: &Path,
    source: Option<SourceFile>,
) -> Result<Option<Record>> {
    let source = source
        .ok_or_else(|| Error::new(format!("{} is not text", file.display())).hint("remove it"))?;
    let record = project.knowledge().parse(&source.text, file)?;
    let has_tag = |tag: &String| record.tags.iter().any(|own| own.eq_ignore_ascii_case(tag));
    let is_wanted =
        wanted.all || wanted.ids.contains(&record.id) || wanted.tags.iter().any(has_tag);
    if !is_wanted || record.status != Status::Confirmed {
        return Ok(None);
    }
    // Cite only the body, which ends the file. The frontmatter is Pulse's own metadata.
    let last_line = source.text.trim_end().lines().count();
    let first_line =
        (last_line + 1).saturating_sub(record.body.lines().count()).clamp(1, last_line.max(1));
    let (content, source) = source.cite(first_line..=last_line);
    let summary = Summary {
        id: record_id(&record.id),
        title: record.title,
        category: "knowledge".to_owned(),
        tags: [record.kind.to_string()].into_iter().chain(record.tags).collect(),
        applicability: Vec::new(),
        content_sha256: sha256(&content),
        source,
    };
    Ok(Some(Record { summary, content }))
}

fn record_id(id: &str) -> String {
    format!("knowledge:{id}")
}
