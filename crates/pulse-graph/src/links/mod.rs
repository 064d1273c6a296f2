//! Finds links between repositories and components: package dependencies, HTTP, gRPC and queues.
//!
//! Each kind works the same way: a provider offers something under a name, a user refers to that
//! name, and a [`Link`] joins the two locations. Each file's side is read into `findings`, which
//! the `survey` keeps; joining them is cheap, and is done for each question.

mod calls;
mod findings;
mod grpc;
pub(crate) mod http;
mod packages;
mod published;
mod queues;
mod spring_settings;
mod stored;
mod survey;
mod texts;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use pulse_base::Result;
use pulse_store::{CodeLocation, Node, Relationship};
use pulse_syntax::Term;
use regex::Regex;
use serde::{Deserialize, Serialize};

use self::findings::Finding;
pub(crate) use self::packages::{dependent_key, package_keys};
pub use self::published::PublishedEnd;
pub(crate) use self::published::published_ends;
pub use self::stored::{Counterpart, StoredLinks, current_line};
pub(crate) use self::survey::{Slot, hash, survey_key};
use crate::Codebase;
use crate::codebase::File;
use crate::resolve::{Expression, Symbol};

/// A relationship shows this many of its links as evidence.
const MAX_EVIDENCE: usize = 3;
const TEST_WORDS: &[&str] =
    &["test", "tests", "spec", "specs", "e2e", "cypress", "mocks", "fixtures", "testdata"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    Package,
    Http,
    Grpc,
    Queue,
}

pub(crate) struct Links<'w> {
    pub(crate) links: Vec<Link<'w>>,
    /// For a remote request that several repositories could serve, a link to each.
    guesses: Vec<Link<'w>>,
    findings: Vec<Finding<'w>>,
    /// Every route, whether or not a request was found for it.
    pub(crate) routes: Vec<End<'w>>,
    /// Requests whose URL could not be worked out.
    pub(crate) unread_urls: Vec<End<'w>>,
    /// OpenAPI files that could not be read, each with the cause.
    pub(crate) unread_descriptions: Vec<(&'w File, String)>,
}

#[derive(Clone)]
pub(crate) struct Link<'w> {
    pub(crate) kind: Kind,
    /// The package, route, service or topic.
    pub(crate) name: String,
    /// Publishes the package, serves the route, or sends the message.
    pub(crate) provider: End<'w>,
    pub(crate) user: End<'w>,
}

/// One side of a link.
#[derive(Clone)]
pub(crate) struct End<'w> {
    pub(crate) file: &'w File,
    pub(crate) line: u32,
    /// The code behind it, such as a route's handler, which may be in another file.
    pub(crate) spans: Vec<(&'w File, RangeInclusive<u32>)>,
}

impl Codebase {
    /// Finds the links between repositories and components, and suggests a relationship for each
    /// pair that has some. One that was confirmed or rejected before is not suggested again.
    pub fn discover(&self) -> Result<Vec<Relationship>> {
        self.store_parts()?;
        let links = self.links_between_parts();
        self.store_links_from(|| &links)?;
        self.location.project.suggest_relationships(relationships(&links)?)
    }

    /// What [`Self::discover`] would suggest now.
    pub fn unconfirmed_relationships(&self) -> Result<Vec<Relationship>> {
        self.location.project.undecided(relationships(&self.links_between_parts())?)
    }

    pub(crate) fn traffic(&self) -> http::Traffic<'_> {
        http::Traffic::of(&self.findings(Slot::WorkingTree))
    }

    fn links_between_parts(&self) -> Vec<Link<'_>> {
        let has_several_parts = self.files.windows(2).any(|pair| pair[0].part != pair[1].part);
        let links = has_several_parts.then(|| self.links(Slot::WorkingTree).links);
        links.into_iter().flatten().filter(Link::crosses_parts).collect()
    }

    /// Every link, including those within one repository or component.
    pub(crate) fn links(&self, slot: Slot) -> Links<'_> {
        let findings = self.findings(slot);
        let traffic = http::Traffic::of(&findings);
        let mut links = packages::links(self);
        let (certain, guesses) = traffic.links();
        links.extend(certain);
        links.extend(grpc::links(self, &findings));
        links.extend(queues::links(&findings));
        let key = |link: &Link| {
            (link.kind, link.user.file.id, link.user.line, link.provider.file.id, link.name.clone())
        };
        links.sort_by_key(key);
        links.dedup_by_key(|link| key(link));
        let http::Traffic { routes, unread_urls, unread_descriptions, .. } = traffic;
        let routes = routes.into_iter().map(|route| route.end).collect();
        Links { links, guesses, findings, routes, unread_urls, unread_descriptions }
    }
}

impl<'w> Links<'w> {
    /// Each link, and whether it is certain.
    pub(crate) fn with_guesses(&self) -> impl Iterator<Item = (&Link<'w>, bool)> {
        self.links.iter().map(|it| (it, true)).chain(self.guesses.iter().map(|it| (it, false)))
    }
}

fn relationships(links: &[Link]) -> Result<Vec<Relationship>> {
    let mut by_edge: BTreeMap<_, Vec<&Link>> = BTreeMap::new();
    for link in links {
        let (from, to) = link.direction();
        by_edge.entry((&from.file.part, link.kind.verb(), &to.file.part)).or_default().push(link);
    }
    let relationship = |((from, verb, to), mut links): ((&Node, _, &Node), Vec<&Link>)| {
        links.sort_by(|a, b| a.name.cmp(&b.name));
        links.dedup_by(|a, b| a.name == b.name);
        let shown = &links[..links.len().min(MAX_EVIDENCE)];
        let mut description =
            shown.iter().map(|link| link.kind.describe(&link.name)).collect::<Vec<_>>().join(", ");
        if links.len() > shown.len() {
            description += &format!(" and {} more", links.len() - shown.len());
        }
        let ends = shown.iter().flat_map(|link| <[_; 2]>::from(link.direction()));
        Ok(Relationship {
            description: Some(description),
            evidence: ends.map(|end| end.place()).collect(),
            ..Relationship::new(Node::clone(from), verb, Node::clone(to))?
        })
    };
    by_edge.into_iter().map(relationship).collect()
}

impl Kind {
    /// The type of the relationship.
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Package => "depends-on",
            Self::Http | Self::Grpc => "calls",
            Self::Queue => "publishes-to",
        }
    }

    /// Orders a provider and a user as the relationship reads.
    fn direction<T>(self, provider: T, user: T) -> (T, T) {
        if self == Self::Queue { (provider, user) } else { (user, provider) }
    }

    /// What one side does with `name`.
    pub(crate) fn role(self, is_provider: bool, name: &str) -> String {
        let (provides, uses) = match self {
            Self::Package => ("publishes", "depends on"),
            Self::Http | Self::Grpc => ("serves", "calls"),
            Self::Queue => ("sends to", "listens on"),
        };
        format!("{} {}", if is_provider { provides } else { uses }, self.describe(name))
    }

    fn describe(self, name: &str) -> String {
        match self {
            Self::Package => format!("package {name}"),
            Self::Http => name.to_owned(),
            Self::Grpc => format!("gRPC {name}"),
            Self::Queue => format!("topic {name}"),
        }
    }
}

impl<'w> Link<'w> {
    fn direction(&self) -> (&End<'w>, &End<'w>) {
        self.kind.direction(&self.provider, &self.user)
    }

    pub(crate) fn crosses_parts(&self) -> bool {
        self.provider.file.part != self.user.file.part
    }
}

impl<'w> End<'w> {
    fn line(file: &'w File, line: u32) -> Self {
        Self { file, line, spans: vec![(file, line..=line)] }
    }

    fn symbol(symbol: Symbol<'w>) -> Self {
        Self::line(symbol.file, symbol.declaration().line).with(symbol)
    }

    /// A call, spanning all the lines of its arguments.
    fn call(call: Expression<'w>) -> Self {
        let (file, Term { line, bytes, .. }) = (call.file, call.term());
        let inside = file.code().terms().filter(|(_, term)| bytes.contains(&term.bytes.start));
        let last = inside.map(|(_, term)| term.line).fold(*line, u32::max);
        Self { file, line: *line, spans: vec![(file, *line..=last)] }
    }

    /// A call, with the function that makes it.
    fn caller(call: Expression<'w>) -> Self {
        let function =
            Symbol::around(call.file, call.term().bytes.start).find(|it| it.kind().is_callable());
        function.into_iter().fold(Self::call(call), Self::with)
    }

    fn with(mut self, symbol: Symbol<'w>) -> Self {
        self.spans.push((symbol.file, symbol.lines()));
        self
    }

    pub(crate) fn place(&self) -> CodeLocation {
        self.file.place(self.line)
    }

    pub(crate) fn touches(&self, file: &File, lines: &RangeInclusive<u32>) -> bool {
        self.spans.iter().any(|(own, span)| *own == file && overlap(span, lines))
    }
}

pub(crate) fn overlap(a: &RangeInclusive<u32>, b: &RangeInclusive<u32>) -> bool {
    a.start() <= b.end() && b.start() <= a.end()
}

impl File {
    /// Tests make no links: their servers are mocks, and their requests go to their own repository.
    pub(crate) fn is_test(&self) -> bool {
        let words = self.path.as_str().split(['/', '.', '_', '-']);
        words.into_iter().any(|word| TEST_WORDS.iter().any(|test| word.eq_ignore_ascii_case(test)))
            || ["Test", "Tests", "Spec"].iter().any(|ending| self.stem().ends_with(ending))
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns in this crate are valid")
}
