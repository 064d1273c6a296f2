//! Importing existing files as records. Each record stores its origin, so it can be updated later.

mod scope;

use std::collections::HashSet;
use std::path::Path;

use jiff::Timestamp;
use pulse_base::{Error, Git, Result, read_text, real_path, split_frontmatter, yaml};
use pulse_runtimes::{folder_governed_by, is_in_rules_folder, is_instruction_file};
use pulse_syntax::mask_secrets;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::anchor::read_code;
use super::format::title_of;
use super::record::tidy_body;
use super::{Draft, Kind, MAX_FILE_BYTES, Origin, Record, Status};
use crate::named_enum::named_enum;
use crate::{Location, RepoName, RepoPath};

const DECISION_FOLDERS: [&str; 5] =
    ["adr", "adrs", "decisions", "decision-records", "architecture-decisions"];
const FIXTURE_FOLDERS: [&str; 2] = ["fixtures", "testdata"];

named_enum! {
    /// What importing a file would do.
    pub enum ImportState as "standing" {
        New,
        /// The file has changed since it was imported, and the record has not.
        Changed,
        /// It has been imported, and there is nothing to do.
        Imported,
        /// Both the file and its record have changed, so the record is left alone.
        Diverged,
    }
}

/// A file that could be imported as a record.
#[derive(Debug, Clone, Serialize)]
pub struct Offer {
    pub repo: RepoName,
    pub path: RepoPath,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub title: String,
    /// The globs to which a rule is scoped.
    pub paths: Vec<String>,
    pub standing: ImportState,
    /// The record that was made from it.
    pub id: Option<String>,
    #[serde(skip)]
    record: Record,
}

/// The result of [`Location::detect_knowledge`]: importable files, and errors for unusable ones.
#[derive(Debug, Default)]
pub struct Detected {
    pub offers: Vec<Offer>,
    pub problems: Vec<Error>,
}

/// The frontmatter keys that rule files and decision records commonly have.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ImportedFrontmatter {
    title: Option<String>,
    description: Option<String>,
    status: Option<String>,
}

impl Origin {
    /// Rounded down to the second, since people read it.
    pub(super) fn at(time: Timestamp) -> Self {
        Self { at: Timestamp::from_second(time.as_second()).ok(), ..Self::default() }
    }
}

impl Offer {
    pub fn is_open(&self) -> bool {
        matches!(self.standing, ImportState::New | ImportState::Changed)
    }

    fn compare_with(&mut self, known: &[Record]) {
        let from_this_file = |old: &&Record| {
            old.origin.as_ref().is_some_and(|it| {
                it.repo.as_ref() == Some(&self.repo) && it.path.as_ref() == Some(&self.path)
            })
        };
        let new = &self.record;
        let with_this_text = |old: &&Record| {
            old.repo.as_ref().is_none_or(|repo| *repo == self.repo)
                && old.body == new.body
                && (old.paths.is_empty() || old.paths == new.paths)
        };
        let Some(old) = known.iter().find(from_this_file) else {
            self.id = known.iter().find(with_this_text).map(|copy| copy.id.clone());
            self.standing =
                if self.id.is_some() { ImportState::Imported } else { ImportState::New };
            return;
        };
        let imported = old.origin.as_ref().and_then(|origin| origin.hash.as_ref());
        let was = |body: &str, paths: &[String]| imported == Some(&hash(body, paths));
        self.id = Some(old.id.clone());
        self.standing = if was(&new.body, &new.paths) {
            ImportState::Imported
        } else if was(&old.body, &old.paths) {
            ImportState::Changed
        } else if old.body == new.body || was(&new.body, &[]) {
            ImportState::Imported
        } else {
            ImportState::Diverged
        };
    }
}

impl Location {
    /// A draft of `file`'s text, with its origin. Credentials in it are masked.
    pub fn draft_from_file(&self, file: &Path, kind: Kind) -> Result<Draft> {
        let file = real_path(&self.project.home().env().absolute(file));
        let text = read_text(&file, MAX_FILE_BYTES)?.ok_or_else(|| {
            Error::invalid("file", format!("{} does not exist", file.display()))
                .hint("check the path")
        })?;
        let in_repo = self.project.repos().iter().find_map(|repo| {
            RepoPath::inside(self.checkout_of(&repo.name)?, &file)
                .map(|path| (repo.name.clone(), path))
        });
        // A record may be shared, so it must not hold an absolute path.
        let (repo, path) = in_repo.unzip();
        let path = path.or_else(|| RepoPath::inside(file.parent()?, &file));
        Ok(self.draft_from_text(&text, kind, Origin { repo, path, ..Origin::default() }))
    }

    /// Looks through every repository for agents' instruction files and decision records.
    pub fn detect_knowledge(&self) -> Result<Detected> {
        let known = self.project.knowledge().list()?.records;
        let mut detected = Detected::default();
        for repo in self.project.repos() {
            if let Err(problem) = self.detect_in(&repo.name, &mut detected) {
                detected.problems.push(problem);
            }
        }
        detected.offers.iter_mut().for_each(|offer| offer.compare_with(&known));
        Ok(detected)
    }

    /// Creates or updates the record for an offer, unless another process has just done so.
    pub fn accept_offer(&self, offer: &mut Offer) -> Result<()> {
        let (lock, project) = self.project.lock()?;
        let knowledge = project.knowledge();
        offer.compare_with(&knowledge.list()?.records);
        let Record { body, paths, status, origin, .. } = offer.record.clone();
        let saved = match (offer.standing, &offer.id) {
            (ImportState::New, _) => knowledge.create(&lock, offer.record.clone())?,
            (ImportState::Changed, Some(id)) => knowledge.change(&lock, id, |record| {
                // A decision takes its status from its file; other records keep the one they have.
                let status = if record.kind == Kind::Decision { status } else { record.status };
                (record.body, record.paths) = (body, paths);
                (record.status, record.origin) = (status, origin);
                Ok(())
            })?,
            _ => return Ok(()),
        };
        (offer.id, offer.standing) = (Some(saved.id), ImportState::Imported);
        Ok(())
    }

    fn detect_in(&self, repo: &RepoName, detected: &mut Detected) -> Result<()> {
        let registered = self.project.existing_path_of(repo)?;
        let root = self.checkout_of(repo).unwrap_or(registered);
        let git = Git::new(self.project.home().env(), root);
        let listing = git.text(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        let mut paths: Vec<RepoPath> =
            listing.split('\0').filter_map(|path| path.parse().ok()).collect();
        paths.retain(|path| {
            !path.under(root).starts_with(self.project.directory().join(super::FOLDER))
        });
        paths.sort_by_key(|path| (!folder_governed_by(path.as_str()).is_empty(), path.clone()));

        // CLAUDE.md is often a link to AGENTS.md, a copy of it, or the one line `@AGENTS.md`.
        let mut texts = HashSet::new();
        let is_only_includes =
            |body: &str| body.split_whitespace().all(|word| word.starts_with('@'));
        for path in paths {
            let Some(kind) = kind_of(&path) else { continue };
            let Some(text) = read_code(root, &path) else { continue };
            let origin =
                Origin { repo: Some(repo.clone()), path: Some(path.clone()), ..Origin::default() };
            let draft =
                Draft { repo: Some(repo.to_string()), ..self.draft_from_text(&text, kind, origin) };
            let is_copy = texts.contains(&hash(&draft.body, &[]))
                || !texts.insert(hash(&draft.body, &draft.paths));
            if is_copy || is_only_includes(&draft.body) {
                continue;
            }
            let record =
                match self.record_from(draft).and_then(|mut it| it.normalise().map(|()| it)) {
                    Ok(record) => record,
                    Err(problem) => {
                        detected.problems.push(problem.within(format!("{repo}:{path}")));
                        continue;
                    }
                };
            let (repo, title, standing) = (repo.clone(), record.title.clone(), ImportState::New);
            let paths = record.paths.clone();
            detected.offers.push(Offer {
                repo,
                path,
                kind,
                title,
                paths,
                standing,
                id: None,
                record,
            });
        }
        Ok(())
    }

    fn draft_from_text(&self, text: &str, kind: Kind, source: Origin) -> Draft {
        let text = mask_secrets(text);
        let (frontmatter, body) = split_imported(&text);
        let front: ImportedFrontmatter =
            yaml::parse(frontmatter, Path::new("")).unwrap_or_default();
        let paths = match kind {
            Kind::Rule => scope::paths_of(frontmatter, source.path.as_ref()),
            _ => Vec::new(),
        };
        let name = source.path.as_ref().map(RepoPath::as_str).unwrap_or_default();
        let heading = title_of(&body, Path::new(name));
        let title = match front
            .title
            .or(front.description)
            .filter(|title| (1..=120).contains(&title.len()))
        {
            Some(title) => title,
            None if kind == Kind::Rule && is_instruction_file(name) => {
                format!("Instructions in {name}")
            }
            None => heading,
        };
        let status =
            (kind == Kind::Decision).then(|| decision_status(front.status.as_deref(), &body));
        let at = Origin::at(self.project.home().env().now()).at;
        let origin = Some(Origin { hash: Some(hash(&body, &paths)), at, ..source });
        Draft { status, paths, origin, ..Draft::new(kind, title, body) }
    }
}

/// The body that importing this Markdown would give: secrets masked and frontmatter removed.
pub fn body_of(text: &str) -> String {
    split_imported(&mask_secrets(text)).1
}

/// The frontmatter, which may be empty, and the body.
fn split_imported(text: &str) -> (&str, String) {
    // An opening `---` may be a horizontal rule rather than frontmatter.
    let has_keys = |front: &str| {
        front
            .lines()
            .skip(1)
            .find(|line| !line.trim().is_empty())
            .is_some_and(|it| it.contains(':'))
    };
    let (front, body) =
        split_frontmatter(text).filter(|(front, _)| has_keys(front)).unwrap_or(("", text));
    (front, tidy_body(body))
}

fn kind_of(path: &RepoPath) -> Option<Kind> {
    let (path, name) = (format!("/{path}").to_lowercase(), path.file_name().to_lowercase());
    let is_in =
        |folders: &[&str]| path.split('/').rev().skip(1).any(|folder| folders.contains(&folder));
    let is_document = [".md", ".mdc", ".markdown"].iter().any(|end| name.ends_with(end));
    let is_index_or_template =
        name.starts_with("readme.") || name.starts_with("index.") || name.contains("template.");
    if is_in(&FIXTURE_FOLDERS) || is_in(&pulse_syntax::dependency_folders()) {
        None
    } else if is_instruction_file(&name) || is_document && is_in_rules_folder(&path) {
        Some(Kind::Rule)
    } else {
        (is_document && !is_index_or_template && is_in(&DECISION_FOLDERS)).then_some(Kind::Decision)
    }
}

/// From `status:` in the frontmatter, a `Status: …` line, or the line under a `Status` heading.
fn decision_status(stated: Option<&str>, body: &str) -> Status {
    let body = body.to_lowercase();
    let mut lines = body.lines().map(|line| line.trim_matches(['#', '*', '-', '_', '|', ':', ' ']));
    let in_body = lines.find_map(|line| line.strip_prefix("status")).and_then(|rest| {
        if rest.is_empty() { lines.find(|line| !line.is_empty()) } else { Some(rest) }
    });
    let status = stated.or(in_body).unwrap_or_default().to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| status.contains(word));
    if says(&["superseded", "superceded", "deprecated", "rejected", "obsolete", "withdrawn"]) {
        Status::Superseded
    } else if says(&["proposed", "draft"]) {
        Status::Provisional
    } else {
        Status::Confirmed
    }
}

fn hash(body: &str, paths: &[String]) -> String {
    format!("{:016x}", xxh3_64(format!("{body}{}", paths.join("\0")).as_bytes()))
}
