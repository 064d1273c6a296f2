//! The knowledge operations of the command line and the Node library, relative to a [`Location`].
//!
//! Records are returned with their anchors checked.

use pulse_base::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Anchor, AnchorState, Effort, Kind, Listing, Origin, Record, Scope, Status, globs};
use crate::{Location, RepoName};

/// A record to add.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "KnowledgeDraft")]
pub struct Draft {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub title: String,
    pub body: String,
    /// By default `provisional` for a finding, and `confirmed` for the rest.
    pub status: Option<Status>,
    /// By default the repository that the caller stands in, if any.
    pub scope: Option<Scope>,
    pub repo: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// For a rule: globs from the repository's root, such as `web/**`, to which it is limited.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Each `REPO:PATH` or `REPO:PATH#SYMBOL`.
    #[serde(default)]
    pub anchors: Vec<String>,
    #[serde(skip)]
    pub origin: Option<Origin>,
}

/// The fields of a record to replace.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "KnowledgeChanges")]
pub struct Changes {
    #[serde(rename = "type")]
    pub kind: Option<Kind>,
    pub title: Option<String>,
    pub body: Option<String>,
    pub status: Option<Status>,
    pub scope: Option<Scope>,
    pub repo: Option<String>,
    pub tags: Option<Vec<String>>,
    pub paths: Option<Vec<String>>,
    pub anchors: Option<Vec<String>>,
}

/// Which records to list. Each field that is given must match.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "KnowledgeFilter")]
pub struct Filter {
    #[serde(rename = "type")]
    pub kind: Option<Kind>,
    pub status: Option<Status>,
    pub scope: Option<Scope>,
    pub repo: Option<String>,
    pub tag: Option<String>,
}

impl Draft {
    /// Takes the title, status, scope, tags, paths and anchors from `given`, where it has them.
    pub fn with(self, given: Changes) -> Self {
        Self {
            title: given.title.unwrap_or(self.title),
            status: given.status.or(self.status),
            scope: given.scope,
            repo: given.repo,
            tags: given.tags.unwrap_or_default(),
            paths: given.paths.unwrap_or(self.paths),
            anchors: given.anchors.unwrap_or_default(),
            ..self
        }
    }

    pub fn new(kind: Kind, title: impl Into<String>, body: impl Into<String>) -> Self {
        Self {
            kind,
            title: title.into(),
            body: body.into(),
            status: None,
            scope: None,
            repo: None,
            tags: Vec::new(),
            paths: Vec::new(),
            anchors: Vec::new(),
            origin: None,
        }
    }
}

impl Filter {
    fn matches(&self, record: &Record) -> bool {
        let repo = record.repo.as_ref().map(RepoName::as_str);
        let has_tag =
            |tag: &String| record.tags.iter().any(|it| it.to_lowercase() == tag.to_lowercase());
        self.kind.is_none_or(|kind| record.kind == kind)
            && self.status.is_none_or(|status| record.status == status)
            && self.scope.is_none_or(|scope| record.scope == scope)
            && self.repo.as_deref().is_none_or(|wanted| repo == Some(wanted))
            && self.tag.as_ref().is_none_or(has_tag)
    }
}

impl Location {
    pub fn add_knowledge(&self, draft: Draft) -> Result<Record> {
        let record = self.record_from(draft)?;
        self.project.knowledge().add(record).map(|record| self.checked(record))
    }

    pub fn show_knowledge(&self, id: &str) -> Result<Record> {
        self.project.knowledge().get(id).map(|record| self.checked(record))
    }

    pub fn list_knowledge(&self, filter: &Filter) -> Result<Listing> {
        filter.repo.as_deref().map(|repo| self.project.repo(repo)).transpose()?;
        let mut listing = self.project.knowledge().list()?;
        listing.records.retain(|record| filter.matches(record));
        self.check_anchors(&mut listing.records, Effort::Thorough);
        Ok(listing)
    }

    pub fn edit_knowledge(&self, id: &str, changes: Changes) -> Result<Record> {
        let is_rescoped = changes.scope.is_some() || changes.repo.is_some();
        let edited = self.project.knowledge().edit(id, |record| {
            if is_rescoped {
                let current = self.repo.as_ref().or(record.repo.as_ref());
                record.repo = self.scope_for(changes.scope, changes.repo.as_deref(), current)?;
            }
            replace(&mut record.kind, changes.kind);
            replace(&mut record.title, changes.title);
            replace(&mut record.body, changes.body);
            replace(&mut record.status, changes.status);
            replace(&mut record.tags, changes.tags);
            replace(&mut record.anchors, changes.anchors.map(|it| self.anchors(&it)).transpose()?);
            changes.paths.map_or(Ok(()), |paths| set_paths(record, &paths))
        });
        self.keep_fresh(edited?)
    }

    /// Marks a record as true of the current code, as well as of the versions verified before.
    pub fn verify_knowledge(&self, id: &str) -> Result<Record> {
        self.verify(id, None)
    }

    /// Verifies a record and marks it confirmed.
    pub fn confirm_knowledge(&self, id: &str) -> Result<Record> {
        self.verify(id, Some(Status::Confirmed))
    }

    fn verify(&self, id: &str, status: Option<Status>) -> Result<Record> {
        let record = self.project.knowledge().edit(id, |record| {
            replace(&mut record.status, status);
            let current = self.current_anchors(record)?;
            if record.proposed {
                record.anchors = current;
            } else {
                // New hashes in a shared file would conflict with those of another branch.
                record.anchors.iter_mut().zip(current).for_each(|(old, now)| old.path = now.path);
            }
            Ok(())
        })?;
        self.add_verifications(&record, |_| true)?;
        Ok(self.checked(record))
    }

    /// Checks a record that was just edited, and verifies its new text against its fresh anchors.
    pub(super) fn keep_fresh(&self, record: Record) -> Result<Record> {
        let record = self.checked(record);
        self.add_verifications(&record, |it| !record.proposed && it.state == AnchorState::Fresh)?;
        Ok(record)
    }

    pub(super) fn record_from(&self, draft: Draft) -> Result<Record> {
        let mut record = Record {
            status: draft.status.unwrap_or(draft.kind.default_status()),
            repo: self.scope_for(draft.scope, draft.repo.as_deref(), self.repo.as_ref())?,
            tags: draft.tags,
            anchors: self.anchors(&draft.anchors)?,
            origin: draft.origin,
            ..Record::new(draft.kind, draft.title, draft.body)
        };
        set_paths(&mut record, &draft.paths)?;
        Ok(record)
    }

    pub(super) fn checked(&self, mut record: Record) -> Record {
        self.check_anchors([&mut record], Effort::Thorough);
        record
    }

    fn anchors(&self, texts: &[String]) -> Result<Vec<Anchor>> {
        let mut anchors = texts.iter().map(|text| self.anchor(text)).collect::<Result<Vec<_>>>()?;
        let mut seen = std::collections::HashSet::new();
        anchors.retain(|anchor| seen.insert(anchor.to_string()));
        Ok(anchors)
    }

    fn scope_for(
        &self,
        scope: Option<Scope>,
        named: Option<&str>,
        current: Option<&RepoName>,
    ) -> Result<Option<RepoName>> {
        match (scope, named) {
            (Some(Scope::Project), _) => Ok(None),
            (_, Some(name)) => Ok(Some(self.project.repo(name)?.name.clone())),
            (Some(Scope::Repo), None) if current.is_none() => {
                Err(Error::invalid("repo", "the scope is repo, but no repository is named")
                    .hint("pass --repo NAME, or stand in one"))
            }
            (_, None) => Ok(current.cloned()),
        }
    }
}

fn set_paths(record: &mut Record, paths: &[String]) -> Result<()> {
    record.paths = globs::tidy(paths);
    if record.kind != Kind::Rule && !record.paths.is_empty() {
        return Err(Error::invalid("paths", format!("a {} cannot have paths", record.kind))
            .hint("only a rule can; tie other records to code with an anchor"));
    }
    record.check_paths()
}

fn replace<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}
