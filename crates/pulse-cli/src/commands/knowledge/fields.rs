//! The flags that describe a record.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use pulse_base::{Error, Result, read_text};
use pulse_store::knowledge::{Changes, MAX_BODY_BYTES};

use crate::invocation::Invocation;

/// Values are parsed here rather than by clap, so that a wrong one is `invalid_input` and names
/// its field.
#[derive(Args)]
pub(crate) struct Fields {
    /// fact, rule, decision, architecture, finding or diagram
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// One line that says what it is about
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// provisional, confirmed or superseded
    #[arg(long)]
    status: Option<String>,
    /// `project` for all repositories; by default the current repository, or --repo
    #[arg(long)]
    scope: Option<String>,
    /// Words to find it by
    #[arg(long, value_name = "A,B")]
    tags: Option<Vec<String>>,
    /// For a rule: the files that it applies to, such as `web/**` or `*.ts`; "" for all
    #[arg(long, value_name = "GLOB,GLOB")]
    paths: Option<Vec<String>>,
    /// Code that it describes; repeat for more
    #[arg(long = "anchor", value_name = "REPO:PATH[#SYMBOL]")]
    anchors: Option<Vec<String>>,
}

#[derive(Args)]
pub(crate) struct Text {
    /// Its text, in Markdown; `-` reads standard input
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// Read its text from a file
    #[arg(long, conflicts_with = "body")]
    file: Option<PathBuf>,
}

impl Fields {
    pub(super) fn into_changes(self, invocation: &Invocation) -> Result<Changes> {
        Ok(Changes {
            kind: parse(self.kind)?,
            title: self.title,
            body: None,
            status: parse(self.status)?,
            scope: parse(self.scope)?,
            repo: invocation.repo.clone(),
            tags: self.tags,
            paths: self.paths,
            anchors: self.anchors,
        })
    }
}

impl Text {
    pub(super) fn read(self, invocation: &Invocation) -> Result<Option<String>> {
        let file = match (self.body, self.file) {
            (Some(body), _) => return invocation.text_or_stdin(body).map(Some),
            (None, Some(file)) if file == *"-" => {
                return invocation.text_or_stdin("-".into()).map(Some);
            }
            (None, Some(file)) => invocation.env.absolute(file),
            (None, None) => return Ok(None),
        };
        // Twice the limit allows for UTF-16. The decoded text is checked when it is saved.
        let text = read_text(&file, MAX_BODY_BYTES * 2)
            .map_err(|cause| Error { fields: vec!["file".into()], ..cause })?;
        let missing = || {
            Error::invalid("file", format!("{} does not exist", file.display()))
                .hint("check the path")
        };
        text.ok_or_else(missing).map(Some)
    }
}

pub(super) fn parse<T: FromStr<Err = Error>>(flag: Option<String>) -> Result<Option<T>> {
    flag.map(|text| text.parse()).transpose()
}
