//! The file table of one generation. It is memory-mapped, so opening it does not depend on its
//! size.
//!
//! Each version of a file (repository, path, content) has one row, whose number is its slot. A row
//! says whether the main checkout has that version; a worktree lists only the slots that differ.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use pulse_base::{Explain, Result};
use pulse_store::RepoName;
use serde::{Deserialize, Serialize};
use tantivy::directory::OwnedBytes;

use super::damaged;
use crate::role::Role;
use crate::walk::LeftOut;
use crate::{Kind, Skip};

pub(crate) type Slot = u32;

/// A version's kind, or why it was skipped. Skipped versions are kept so that they are read only
/// once.
pub(crate) type Content = Result<Kind, Skip>;

/// A row stores its content as an index into this list, counted from 1; 0 is a free slot.
const CONTENTS: [Content; 8] = [
    Ok(Kind::Source),
    Ok(Kind::Doc),
    Ok(Kind::Config),
    Ok(Kind::Knowledge),
    Err(Skip::Binary),
    Err(Skip::Minified),
    Err(Skip::Unsupported),
    Err(Skip::Unreadable),
];

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(crate) struct Row {
    pub(crate) hash: u64,
    pub(crate) path_start: u32,
    pub(crate) path_length: u16,
    /// An index into the header's repositories. One past the end means the whole project.
    pub(crate) repo: u16,
    /// The length of the text, in bytes.
    pub(crate) length: u32,
    pub(crate) chunks: u32,
    content: u8,
    role: u8,
    in_main: u8,
}

impl Row {
    pub(crate) fn new(content: Content, role: Role, in_main: bool) -> Self {
        let position = CONTENTS.iter().position(|known| *known == content);
        let content = position.map_or(CONTENTS.len(), |position| position + 1) as u8;
        Self { content, role: role as u8, in_main: in_main.into(), ..Self::zeroed() }
    }

    /// `None` for a free slot.
    pub(crate) fn content(&self) -> Option<Content> {
        CONTENTS.get(usize::from(self.content).checked_sub(1)?).copied()
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        self.content()?.ok()
    }

    pub(crate) fn role(&self) -> Role {
        Role::from_repr(self.role.into()).unwrap_or_default()
    }

    pub(crate) fn is_in_main(&self) -> bool {
        self.in_main != 0
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) repos: Vec<RepoHeader>,
    /// A range of the slots section.
    pub(crate) notes: Range<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RepoHeader {
    pub(crate) name: RepoName,
    pub(crate) files: usize,
    pub(crate) chunks: usize,
    pub(crate) language: Option<String>,
    /// The main one first. Empty for a repository that only knowledge records name.
    pub(crate) checkouts: Vec<CheckoutHeader>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CheckoutHeader {
    /// `None` for documents in memory.
    pub(crate) root: Option<PathBuf>,
    /// A range of the slots section: the versions in either this checkout or the main one, not
    /// both.
    pub(crate) differences: Range<usize>,
    /// A range of the digests section.
    pub(crate) digests: Range<usize>,
    /// What was left out without being read.
    pub(crate) skipped: BTreeMap<Skip, usize>,
    /// A range of the paths section: as JSON, the text files among those, which a user may miss.
    pub(crate) unread: Range<usize>,
}

/// A catalog's sections before they are encoded.
#[derive(Default)]
pub(crate) struct Sections {
    pub(crate) header: Header,
    pub(crate) rows: Vec<Row>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) digests: Vec<u64>,
    pub(crate) paths: String,
}

impl Sections {
    /// The lengths of the five sections, then the sections.
    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        let header = serde_json::to_vec(&self.header).cannot("write the index's catalog")?;
        let sections: [&[u8]; 5] = [
            &header,
            bytemuck::cast_slice(&self.rows),
            bytemuck::cast_slice(&self.slots),
            bytemuck::cast_slice(&self.digests),
            self.paths.as_bytes(),
        ];
        let lengths = sections.map(|section| section.len() as u64);
        Ok([bytemuck::bytes_of(&lengths)].into_iter().chain(sections).collect::<Vec<_>>().concat())
    }
}

pub(crate) struct Catalog {
    pub(crate) header: Header,
    /// Its file name.
    pub(crate) name: String,
    whole: OwnedBytes,
    rows: OwnedBytes,
    slots: OwnedBytes,
    digests: OwnedBytes,
    paths: OwnedBytes,
}

impl Catalog {
    pub(crate) fn decode(whole: OwnedBytes, name: String) -> Result<Self> {
        let cut_short = || damaged("its catalog is cut short");
        let mut end = size_of::<[u64; 5]>();
        let lengths: [u64; 5] =
            bytemuck::pod_read_unaligned(whole.get(..end).ok_or_else(cut_short)?);
        let [header, rows, slots, digests, paths] = lengths.map(|length| {
            let section = end..end.saturating_add(length as usize);
            end = section.end;
            (end <= whole.len()).then(|| whole.slice(section)).ok_or_else(cut_short)
        });
        let header = serde_json::from_slice(&header?).map_err(damaged)?;
        let (rows, slots, digests, paths) = (rows?, slots?, digests?, paths?);
        Ok(Self { header, name, whole, rows, slots, digests, paths })
    }

    /// A catalog's file is named after its content, so the name is its checksum too.
    pub(crate) fn file_name(bytes: &[u8]) -> String {
        format!("catalog-{:016x}", crate::ids::content_hash(bytes))
    }

    pub(crate) fn verify(&self) -> Result<()> {
        let is_whole = Self::file_name(&self.whole) == self.name;
        is_whole.then_some(()).ok_or_else(|| damaged("its catalog fails its checksum"))
    }

    pub(crate) fn rows(&self) -> &[Row] {
        bytemuck::try_cast_slice(&self.rows).unwrap_or_default()
    }

    /// For knowledge, the record's id.
    pub(crate) fn path(&self, row: &Row) -> &str {
        let start = row.path_start as usize;
        let bytes = self.paths.get(start..start + usize::from(row.path_length));
        bytes.and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    pub(crate) fn repo(&self, row: &Row) -> Option<&RepoHeader> {
        self.header.repos.get(usize::from(row.repo))
    }

    pub(crate) fn checkout(&self, repo: &RepoName, root: &Path) -> Option<&CheckoutHeader> {
        let repo = self.header.repos.iter().find(|known| known.name == *repo)?;
        repo.checkouts.iter().find(|checkout| checkout.root.as_deref() == Some(root))
    }

    pub(crate) fn unread(&self, checkout: &CheckoutHeader) -> Vec<LeftOut> {
        let json = self.paths.get(checkout.unread.clone()).unwrap_or_default();
        serde_json::from_slice(json).unwrap_or_default()
    }

    pub(crate) fn slots(&self, range: &Range<usize>) -> impl Iterator<Item = Slot> {
        numbers(&self.slots, range)
    }

    pub(crate) fn digests(&self, range: &Range<usize>) -> impl Iterator<Item = u64> {
        numbers(&self.digests, range)
    }
}

fn numbers<'a, T: Pod>(
    bytes: &'a [u8],
    range: &Range<usize>,
) -> impl Iterator<Item = T> + use<'a, T> {
    let all = bytes.chunks_exact(size_of::<T>());
    all.skip(range.start).take(range.len()).map(bytemuck::pod_read_unaligned)
}
