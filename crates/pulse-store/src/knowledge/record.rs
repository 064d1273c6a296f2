//! A knowledge record and its validation.

use std::path::PathBuf;

use jiff::Timestamp;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use pulse_base::{Error, Result, lenient::tidy_tags, too_large};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Anchor;
use crate::named_enum::named_enum;
use crate::{RepoName, RepoPath};

/// The maximum size of a record's body.
pub const MAX_BODY_BYTES: usize = 256 << 10;
pub(super) const MAX_TITLE_CHARS: usize = 300;
const MAX_TAGS: usize = 100;
const MAX_ANCHORS: usize = 100;

named_enum! {
    #[schemars(rename = "KnowledgeType")]
    pub enum Kind as "type" {
        Fact,
        /// Fetched before planning or editing, and never injected.
        Rule,
        Decision,
        Architecture,
        Finding,
        /// A description and exactly one mermaid block.
        Diagram,
    }
}

named_enum! {
    #[schemars(rename = "KnowledgeStatus")]
    pub enum Status as "status" {
        /// Delivered, labelled as unreviewed.
        Provisional,
        Confirmed,
        /// Kept as history, and never delivered.
        Superseded,
    }
}

named_enum! {
    #[schemars(rename = "KnowledgeScope")]
    pub enum Scope as "scope" {
        Project,
        #[strum(to_string = "repo", serialize = "repository")]
        Repo,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "KnowledgeRecord")]
pub struct Record {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub title: String,
    pub status: Status,
    /// Follows from `repo`, and is brought into line with it when the record is saved.
    pub scope: Scope,
    pub repo: Option<RepoName>,
    pub tags: Vec<String>,
    /// Globs from a repository's root. A rule that has any applies only to the files that match.
    pub paths: Vec<String>,
    pub body: String,
    pub file: PathBuf,
    pub anchors: Vec<Anchor>,
    pub origin: Option<Origin>,
    /// An agent proposed it or Pulse suggested it, and it stays on this machine until someone confirms it.
    pub proposed: bool,
}

/// Where a record's text came from, when it was not typed in.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "KnowledgeOrigin")]
pub struct Origin {
    /// The agent that proposed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The repository of the imported file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<RepoName>,
    /// The imported file: its path in `repo`, or else only its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// What a suggested record was drafted from, such as `commit 1a2b3c4d5e`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// A hash of the text that it was imported or drafted from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
}

impl Kind {
    pub fn default_status(self) -> Status {
        if self == Self::Finding { Status::Provisional } else { Status::Confirmed }
    }
}

impl Record {
    /// A record about the whole project, which gets its id and file when it is added.
    pub fn new(kind: Kind, title: impl Into<String>, body: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            kind,
            title: title.into(),
            status: kind.default_status(),
            scope: Scope::Project,
            repo: None,
            tags: Vec::new(),
            paths: Vec::new(),
            body: body.into(),
            file: PathBuf::new(),
            anchors: Vec::new(),
            origin: None,
            proposed: false,
        }
    }

    pub fn is_deliverable(&self) -> bool {
        self.status != Status::Superseded
    }

    /// Whether it is scoped to `repo`, or anchored in it.
    pub fn concerns(&self, repo: &RepoName) -> bool {
        self.repo.as_ref() == Some(repo) || self.anchors.iter().any(|anchor| anchor.repo == *repo)
    }

    /// Normalises and validates the fields. The error names every invalid field.
    pub fn normalise(&mut self) -> Result<()> {
        self.title = self.title.split_whitespace().collect::<Vec<_>>().join(" ");
        self.body = tidy_body(&self.body);
        self.tags = tidy_tags(&self.tags);
        self.scope = if self.repo.is_some() { Scope::Repo } else { Scope::Project };

        let checks = [self.check_title(), self.check_body(), self.check_counts()];
        let errors = checks.into_iter().filter_map(Result::err);
        let joined = errors.reduce(|mut all, next| {
            all.message = format!("{}, and {}", all.message, next.message);
            all.fields.extend(next.fields);
            all
        });
        joined.map_or(Ok(()), Err)
    }

    fn check_title(&self) -> Result<()> {
        let message = match self.title.chars().count() {
            0 => "the title is empty".to_owned(),
            1..=MAX_TITLE_CHARS => return Ok(()),
            _ => format!("the title is over {MAX_TITLE_CHARS} characters"),
        };
        Err(Error::invalid("title", message).hint("say in one line what the record is about"))
    }

    fn check_body(&self) -> Result<()> {
        if self.body.len() > MAX_BODY_BYTES {
            let error = too_large("the text", MAX_BODY_BYTES);
            return Err(Error { fields: vec!["body".into()], ..error });
        }
        if self.body.is_empty() {
            return Err(
                Error::invalid("body", "the text is empty").hint("write what should be known")
            );
        }
        if self.kind == Kind::Diagram { check_diagram(&self.body) } else { Ok(()) }
    }

    fn check_counts(&self) -> Result<()> {
        let counts =
            [("tags", self.tags.len(), MAX_TAGS), ("anchors", self.anchors.len(), MAX_ANCHORS)];
        match counts.into_iter().find(|(_, count, max)| count > max) {
            Some((field, _, max)) => {
                Err(Error::invalid(field, format!("there are over {max} {field}"))
                    .hint("split the record into several"))
            }
            None => Ok(()),
        }
    }
}

/// Converts line ends to LF, and drops blank lines around the text.
pub(super) fn tidy_body(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let first_word = text.len() - text.trim_start().len();
    let first_line = text[..first_word].rfind('\n').map_or(0, |at| at + 1);
    text[first_line..].trim_end().to_owned()
}

fn check_diagram(body: &str) -> Result<()> {
    let (mut blocks, mut in_code, mut is_described) = (0, false, false);
    for event in Parser::new(body) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                let language = label.split_whitespace().next().unwrap_or_default();
                blocks += usize::from(language.eq_ignore_ascii_case("mermaid"));
                in_code = true;
            }
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) | Event::Code(_) => is_described |= !in_code,
            _ => {}
        }
    }
    let message = match (blocks, is_described) {
        (1, true) => return Ok(()),
        (1, false) => "the diagram has no description".to_owned(),
        _ => format!("a diagram needs exactly one mermaid block, and this has {blocks}"),
    };
    Err(Error::invalid("body", message).hint("describe it in words, then add one ```mermaid block"))
}
