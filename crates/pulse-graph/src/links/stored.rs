//! Caches the links between repositories, so that a hook can use them without a parser.

use std::cell::LazyCell;
use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use pulse_base::{Explain, Result, read_text, write_atomically};
use pulse_index::MAX_FILE_BYTES;
use pulse_store::{CodeLocation, Location, Node, Project, RelationshipStatus, RepoName, RepoPath};
use pulse_syntax::mask_secrets;
use serde::{Deserialize, Serialize};

use super::{End, Kind, Link, overlap};
use crate::Codebase;
use crate::codebase::excerpt;
use crate::resolve::Resolver;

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

    /// How long ago the links were found. `None` if they never were.
    pub fn age(project: &Project) -> Option<Duration> {
        let written =
            fs::metadata(file_of(project)).and_then(|metadata| metadata.modified()).ok()?;
        Some(SystemTime::now().duration_since(written).unwrap_or_default())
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
            let is_provider = link.provider.place.repo == *repo;
            let (near, _) = link.sides(is_provider);
            let spans =
                near.spans.iter().filter(|(own, _)| near.place.repo == *repo && own == path);
            let distance = |span: &RangeInclusive<u32>| {
                if overlap(span, &lines) { 0 } else { span.start().abs_diff(*lines.start()) }
            };
            if let Some(distance) = spans.map(|(_, span)| distance(span)).min() {
                found.push((distance, is_provider, link));
            }
        }
        found.sort_by_key(|(distance, ..)| *distance);

        let project = &self.location.project;
        let edges = LazyCell::new(|| project.relationships().unwrap_or_default());
        found.into_iter().filter_map(move |(_, is_provider, link)| {
            let (from, to) = link.kind.direction(&link.provider, &link.user);
            let is_repo = |node: &Node, side: &Side| node.name() == side.place.repo.as_str();
            let mut rejected = edges.iter().filter(|it| it.status == RelationshipStatus::Rejected);
            if rejected.any(|edge| {
                edge.kind == link.kind.verb() && is_repo(&edge.from, from) && is_repo(&edge.to, to)
            }) {
                return None;
            }
            let (near, far) = link.sides(is_provider);
            let line = self.current_line(near).and_then(|_| self.current_line(far))?;
            Some(Counterpart {
                place: CodeLocation { line, ..far.place.clone() },
                role: link.kind.role(!is_provider, &link.name),
            })
        })
    }

    /// The nearest line that still has the stored text.
    fn current_line(&self, side: &Side) -> Option<u32> {
        let file = side.place.path.under(self.location.checkout_of(&side.place.repo)?);
        let text = read_text(file, MAX_FILE_BYTES as usize).ok()??;
        let text = mask_secrets(&text);
        let same = (1..).zip(text.lines()).filter(|(_, line)| excerpt(line, 1) == side.text);
        same.map(|(number, _)| number).min_by_key(|number: &u32| number.abs_diff(side.place.line))
    }
}

impl Codebase {
    /// Finds the links between repositories again, for [`StoredLinks`]. Suggests nothing.
    pub fn refresh_links(&self) -> Result<()> {
        self.store_links().map(drop)
    }

    pub(super) fn store_links(&self) -> Result<Vec<Link<'_>>> {
        let mut links = if self.location.project.repos().len() > 1 {
            Resolver::new(self).links()
        } else {
            Vec::new()
        };
        links.retain(Link::crosses_repos);
        let mut lines = String::new();
        for Link { kind, name, provider, user } in &links {
            let (provider, user) = (Side::of(provider), Side::of(user));
            let stored = Stored { kind: *kind, name: name.clone(), provider, user };
            lines += &(serde_json::to_string(&stored).cannot("store a link")? + "\n");
        }
        self.location.project.home().check_version()?;
        write_atomically(file_of(&self.location.project), lines)?;
        Ok(links)
    }
}

impl Stored {
    /// The given side, and then the other.
    fn sides(&self, is_provider: bool) -> (&Side, &Side) {
        if is_provider { (&self.provider, &self.user) } else { (&self.user, &self.provider) }
    }
}

impl Side {
    fn of(end: &End) -> Self {
        let spans = end.spans.iter().filter(|(file, _)| file.repo == end.file.repo);
        Self {
            place: end.place(),
            text: excerpt(&end.file.text(), end.line),
            spans: spans.map(|(file, lines)| (file.path.clone(), lines.clone())).collect(),
        }
    }
}

fn file_of(project: &Project) -> PathBuf {
    project.home().links_file(project.id())
}
