//! Anchors, which link a record to the code that it describes.

mod cache;
mod check;
mod excerpt;
mod history;
mod renames;
mod verifications;

use std::fmt;
use std::str::FromStr;

use pulse_base::{Error, Result};
use pulse_syntax::fingerprint;
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Record, Status, hash};
use crate::named_enum::named_enum;
use crate::{RepoName, RepoPath};
pub use check::Effort;
pub(super) use check::read_code;
pub use history::CodeChange;
use verifications::Verifications;

named_enum! {
    /// How anchored code compares with what it was when the record was last verified.
    #[derive(Default)]
    pub enum AnchorState as "state" {
        Fresh,
        /// Not checked yet, or cannot be checked on this machine.
        #[default]
        Unknown,
        Changed,
        Missing,
    }
}

/// A file, or a symbol in one. Written as `REPO:PATH` or `REPO:PATH#SYMBOL`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Anchor {
    pub repo: RepoName,
    /// Where the file is now, once a check has followed it.
    pub path: RepoPath,
    pub symbol: Option<String>,
    /// Worked out from the checkout, and never written into the record.
    pub state: AnchorState,
    /// The path in the record, if the file has been renamed since.
    pub renamed_from: Option<RepoPath>,
    /// A hash of the code when it was anchored, which ignores its layout.
    pub fingerprint: Option<String>,
    /// A hash of its text, which can be compared without a parser.
    pub excerpt: Option<String>,
    /// A hash of the record's title and body at that time.
    pub record_hash: Option<String>,
}

/// An anchor as a record's frontmatter holds it.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub(super) struct StoredAnchor {
    repo: RepoName,
    path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    excerpt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    record_hash: Option<String>,
}

impl AnchorState {
    pub fn is_outdated(self) -> bool {
        matches!(self, Self::Changed | Self::Missing)
    }
}

impl Anchor {
    /// The last segment of the symbol: `refresh` for `Token.refresh`.
    pub fn plain_symbol(&self) -> Option<&str> {
        self.symbol.as_deref()?.rsplit(['.', ':', '#', '\\']).next()
    }

    /// Where the file is now and, if it was renamed, where it was.
    pub(super) fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        [&self.path].into_iter().chain(&self.renamed_from)
    }

    /// The fingerprint of the anchored code in this `text` of its file; `None` if it is not there.
    pub(super) fn fingerprint_in(&self, text: &str) -> Option<String> {
        fingerprint(self.path.as_str(), text, self.symbol.as_deref()).map(|hash| hash.to_string())
    }

    /// What has happened to the code, in a few words; `None` unless it is outdated.
    fn outdated_reason(&self) -> Option<String> {
        let verb = if self.state == AnchorState::Missing { "is missing" } else { "changed" };
        self.state.is_outdated().then(|| format!("{self} {verb}"))
    }
}

impl Record {
    /// The worst state among its anchors; `None` if it has none.
    pub fn anchor_state(&self) -> Option<AnchorState> {
        self.anchors.iter().map(|anchor| anchor.state).max()
    }

    pub fn is_outdated(&self) -> bool {
        self.anchor_state().is_some_and(AnchorState::is_outdated)
    }

    fn text_hash(&self) -> String {
        hash(&format!("{}\n{}", self.title, self.body))
    }

    /// Ties the anchors that have just been hashed to the text that is about to be saved.
    pub(super) fn bind_new_anchors(&mut self) {
        let hash = self.text_hash();
        for anchor in self.anchors.iter_mut().filter(|it| it.state == AnchorState::Fresh) {
            anchor.record_hash = Some(hash.clone());
        }
    }

    /// A warning to show with the record if it is unreviewed or outdated. Check its anchors first.
    pub fn caveat(&self) -> Option<String> {
        let unreviewed = (self.status == Status::Provisional).then(|| "unreviewed".to_owned());
        let reasons: Vec<_> = self.anchors.iter().filter_map(Anchor::outdated_reason).collect();
        let outdated =
            (!reasons.is_empty()).then(|| format!("may be out of date: {}", reasons.join(", ")));
        unreviewed.into_iter().chain(outdated).reduce(|one, other| format!("{one}; {other}"))
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.repo, self.path)?;
        self.symbol.iter().try_for_each(|symbol| write!(f, "#{symbol}"))
    }
}

impl FromStr for Anchor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (repo, target) = text.trim().split_once(':')?;
            let (path, symbol) = target.split_once('#').unwrap_or((target, ""));
            let symbol = Some(symbol.trim().to_owned()).filter(|symbol| !symbol.is_empty());
            let (repo, path) = (repo.parse().ok()?, path.parse().ok()?);
            let (fingerprint, excerpt, record_hash) = (None, None, None);
            Some(StoredAnchor { repo, path, symbol, fingerprint, excerpt, record_hash }.into())
        };
        parse().ok_or_else(|| {
            Error::invalid("anchor", format!("{text:?} is not an anchor")).hint(
                "write REPO:PATH or REPO:PATH#SYMBOL, with the path from the repository's root",
            )
        })
    }
}

impl From<StoredAnchor> for Anchor {
    fn from(stored: StoredAnchor) -> Self {
        let StoredAnchor { repo, path, symbol, fingerprint, excerpt, record_hash } = stored;
        let (state, renamed_from) = (AnchorState::Unknown, None);
        Self { repo, path, symbol, state, renamed_from, fingerprint, excerpt, record_hash }
    }
}

impl From<&Anchor> for StoredAnchor {
    fn from(anchor: &Anchor) -> Self {
        let Anchor { repo, path, symbol, fingerprint, excerpt, record_hash, .. } = anchor.clone();
        Self { repo, path, symbol, fingerprint, excerpt, record_hash }
    }
}

impl Serialize for StoredAnchor {
    fn serialize<S: serde::Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, writer)
    }
}

/// Also accepts the one-line form that the command line takes.
impl<'de> Deserialize<'de> for StoredAnchor {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(LineOrMapping)
    }
}

struct LineOrMapping;

impl<'de> Visitor<'de> for LineOrMapping {
    type Value = StoredAnchor;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an anchor, such as auth:src/token.ts#refresh")
    }

    fn visit_str<E: de::Error>(self, line: &str) -> Result<StoredAnchor, E> {
        line.parse().map(|anchor: Anchor| (&anchor).into()).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<StoredAnchor, A::Error> {
        StoredAnchor::deserialize(MapAccessDeserializer::new(fields))
    }
}
