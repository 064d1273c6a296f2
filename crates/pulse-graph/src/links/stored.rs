//! Writes down the links between repositories and components, in a form that a hook reads quickly.

use std::cell::LazyCell;
use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use pulse_base::{Explain, Result, read_text, write_atomically};
use pulse_index::MAX_FILE_BYTES;
use pulse_store::{
    CodeLocation, Location, Node, Project, Relationship, RelationshipStatus, RepoName, RepoPath,
};
use pulse_syntax::mask_secrets;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{End, Kind, Link, Slot, hash, overlap};
use crate::Codebase;
use crate::cache::Table;
use crate::codebase::{File, excerpt};

#[derive(Serialize, Deserialize)]
struct Stored {
    kind: Kind,
    name: String,
    provider: Side,
    user: Side,
}

#[derive(Serialize, Deserialize)]
struct Side {
    place: CodeLocation,
    /// Its component, or else its repository.
    part: Option<Node>,
    /// The line's text, used to find it again after edits.
    text: String,
    spans: Vec<(RepoPath, RangeInclusive<u32>)>,
}

/// The other side of a link.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counterpart {
    /// Where it is now.
    pub place: CodeLocation,
    /// What it does, such as `serves GET /users/:id`.
    pub role: String,
}

/// The cached links, as JSON lines. Only the lines that mention a given file are parsed.
pub struct StoredLinks<'a> {
    location: &'a Location,
    lines: String,
}

impl<'a> StoredLinks<'a> {
    /// Empty before the first discovery.
    pub fn open(location: &'a Location) -> Self {
        Self { location, lines: fs::read_to_string(file_of(&location.project)).unwrap_or_default() }
    }

    pub fn exist(project: &Project) -> bool {
        file_of(project).exists()
    }

    /// The other sides of the links in a file, nearest to `lines` first. Links that were rejected,
    /// or whose line is gone from either side, are left out.
    pub fn counterparts(
        &self,
        repo: &RepoName,
        path: &RepoPath,
        lines: RangeInclusive<u32>,
    ) -> impl Iterator<Item = Counterpart> {
        let quoted = serde_json::to_string(path).unwrap_or_default();
        let links = self.lines.lines().filter(|line| line.contains(&quoted));
        let mut found = Vec::new();
        for link in links.filter_map(|line| serde_json::from_str::<Stored>(line).ok()) {
            let distance = |is_provider| {
                let (near, _) = link.sides(is_provider);
                let spans =
                    near.spans.iter().filter(|(own, _)| near.place.repo == *repo && own == path);
                let distances = spans.map(|(_, span)| match overlap(span, &lines) {
                    true => 0,
                    false => span.start().abs_diff(*lines.start()),
                });
                Some((distances.min()?, is_provider))
            };
            if let Some((distance, is_provider)) = distance(true).or_else(|| distance(false)) {
                found.push((distance, is_provider, link));
            }
        }
        found.sort_by_key(|(distance, ..)| *distance);

        let project = &self.location.project;
        let edges = LazyCell::new(|| project.relationships().unwrap_or_default());
        found.into_iter().filter_map(move |(_, is_provider, link)| {
            if edges.iter().any(|edge| link.is_rejected_by(edge)) {
                return None;
            }
            let (near, far) = link.sides(is_provider);
            let line_of = |side: &Side| current_line(self.location, &side.place, &side.text);
            let line = line_of(near).and_then(|_| line_of(far))?;
            Some(Counterpart {
                place: CodeLocation { line, ..far.place.clone() },
                role: link.kind.role(!is_provider, &link.name),
            })
        })
    }
}

/// The line nearest to `place` whose excerpt is still `wanted`.
pub fn current_line(location: &Location, place: &CodeLocation, wanted: &str) -> Option<u32> {
    let file = place.path.under(location.checkout_of(&place.repo)?);
    let text = read_text(file, MAX_FILE_BYTES as usize).ok()??;
    let text = mask_secrets(&text);
    let same = (1..).zip(text.lines()).filter(|(_, line)| excerpt(line, 1) == wanted);
    same.map(|(number, _)| number).min_by_key(|number: &u32| number.abs_diff(place.line))
}

impl Codebase {
    /// Brings [`StoredLinks`] up to date.
    pub(crate) fn store_links(&self) -> Result<()> {
        self.store_links_from(|| self.links_between_parts())
    }

    /// Calls `links` only if a file has changed.
    pub(super) fn store_links_from<'w, L: AsRef<[Link<'w>]>>(
        &self,
        links: impl FnOnce() -> L,
    ) -> Result<()> {
        let project = &self.location.project;
        let state = |file: &File| hash((file.key, &file.part, file.content.summary().version));
        let digest = hash(self.files.par_iter().map(state).collect::<Vec<_>>());
        let key = hash(Slot::Published);
        if self.cache.get(Table::Links, key) == Some(digest) && StoredLinks::exist(project) {
            return Ok(());
        }
        let links = links();
        let stored = links.as_ref().par_iter().map(|Link { kind, name, provider, user }| {
            let (provider, user) = (Side::of(provider), Side::of(user));
            let stored = Stored { kind: *kind, name: name.clone(), provider, user };
            Ok(serde_json::to_string(&stored).cannot("store a link")? + "\n")
        });
        let lines = stored.collect::<Result<String>>()? + &links_of_missing_repos(project);
        project.home().check_version()?;
        write_atomically(file_of(project), lines)?;
        self.cache.put(Table::Links, key, &digest);
        Ok(())
    }
}

impl Stored {
    fn is_rejected_by(&self, edge: &Relationship) -> bool {
        let (from, to) = self.kind.direction(&self.provider, &self.user);
        edge.status == RelationshipStatus::Rejected
            && edge.kind == self.kind.verb()
            && from.is_within(&edge.from)
            && to.is_within(&edge.to)
    }

    /// The given side, and then the other.
    fn sides(&self, is_provider: bool) -> (&Side, &Side) {
        if is_provider { (&self.provider, &self.user) } else { (&self.user, &self.provider) }
    }
}

impl Side {
    fn is_within(&self, node: &Node) -> bool {
        self.part.as_ref() == Some(node) || *node == Node::Repo(self.place.repo.clone())
    }

    fn of(end: &End) -> Self {
        let spans = end.spans.iter().filter(|(file, _)| file.repo == end.file.repo);
        Self {
            place: end.place(),
            part: Some(end.file.part.clone()),
            text: excerpt(&end.file.text(), end.line),
            spans: spans.map(|(file, lines)| (file.path.clone(), lines.clone())).collect(),
        }
    }
}

/// The stored lines that cannot be found again from here.
fn links_of_missing_repos(project: &Project) -> String {
    let names = project.repos().iter().map(|repo| &repo.name);
    let missing: Vec<_> = names.filter(|name| project.is_missing(name)).collect();
    let is_kept = |line: &&str| {
        let ends = serde_json::from_str(line).map(|it: Stored| [it.provider, it.user]);
        ends.is_ok_and(|ends| ends.iter().any(|end| missing.contains(&&end.place.repo)))
    };
    let stored = (!missing.is_empty()).then(|| fs::read_to_string(file_of(project)).ok()).flatten();
    stored.unwrap_or_default().split_inclusive('\n').filter(is_kept).collect()
}

fn file_of(project: &Project) -> PathBuf {
    project.home().links_file(project.id())
}
