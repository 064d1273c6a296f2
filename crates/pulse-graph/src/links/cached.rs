//! Keeps the links that were found, until a file that they depend on changes.
//!
//! A link depends on many files: a route's prefix, a URL's constant and the imports between them
//! can each be anywhere. So links are cached as a whole, with a record of which files were read.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{End, Kind, Link, Links};
use crate::Codebase;
use crate::cache::Table;
use crate::codebase::File;
use crate::resolve::Resolver;

/// Each checkout caches links twice, so that `impact --diff` finds both of the states that it needs.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Slot {
    WorkingTree,
    BaseRevision,
    /// Holds only the digest of the links that hooks were last given.
    Published,
}

/// [`Links`], with files as indexes into the codebase.
#[derive(Hash, Serialize, Deserialize)]
pub(super) struct CachedLinks {
    /// A hash of every file's repository, component and path.
    layout: u64,
    /// Each file's version, and whether it was read.
    files: Vec<(u64, bool)>,
    searched: Vec<String>,
    links: Vec<(Kind, String, CachedEnd, CachedEnd)>,
    routes: Vec<CachedEnd>,
    unread_urls: Vec<CachedEnd>,
    unread_descriptions: Vec<(usize, String)>,
}

#[derive(Hash, Serialize, Deserialize)]
struct CachedEnd {
    file: usize,
    line: u32,
    spans: Vec<(usize, RangeInclusive<u32>)>,
}

impl Codebase {
    /// Every link, including those within one repository or component.
    pub(crate) fn links(&self, slot: Slot) -> Links<'_> {
        self.cached_links(slot).bind(self)
    }

    pub(super) fn cached_links(&self, slot: Slot) -> CachedLinks {
        self.files.par_iter().for_each(|file| _ = file.content.summary());
        let (key, layout) = (self.links_key(slot), self.layout());
        let valid = |key| {
            let cached: CachedLinks = self.cache.get(Table::Links, key)?;
            (cached.layout == layout && cached.holds_for(self)).then_some(cached)
        };
        valid(key).unwrap_or_else(|| {
            let mut others = self.cache.keys(Table::Links).into_iter().filter(|it| *it != key);
            let found = others.find_map(valid).unwrap_or_else(|| CachedLinks::find(self));
            self.cache.put(Table::Links, key, &found);
            self.cache.flush();
            found
        })
    }

    pub(crate) fn links_key(&self, slot: Slot) -> u64 {
        let repos = self.location.project.repos().iter();
        let roots = repos.map(|repo| self.location.checkout_of(&repo.name));
        hash((slot, roots.collect::<Vec<_>>()))
    }

    fn layout(&self) -> u64 {
        hash(self.files.iter().map(|file| (&file.repo, &file.part, &file.path)).collect::<Vec<_>>())
    }
}

impl CachedLinks {
    fn find(codebase: &Codebase) -> Self {
        fail::fail_point!("graph::find_links");
        // In a copy, no file counts as read yet.
        let codebase = codebase.with_files(codebase.files.iter().map(File::share));
        let found = Resolver::new(&codebase).find_links();
        let link = |it: &Link| {
            (it.kind, it.name.clone(), CachedEnd::of(&it.provider), CachedEnd::of(&it.user))
        };
        let state = |file: &File| (file.content.summary().version, file.was_read());
        let descriptions = found.unread_descriptions.into_iter();
        Self {
            layout: codebase.layout(),
            files: codebase.files.iter().map(state).collect(),
            searched: codebase.searched.lock().map(|names| names.clone()).unwrap_or_default(),
            links: found.links.iter().map(link).collect(),
            routes: found.routes.iter().map(CachedEnd::of).collect(),
            unread_urls: found.unread_urls.iter().map(CachedEnd::of).collect(),
            unread_descriptions: descriptions.map(|(file, cause)| (file.id, cause)).collect(),
        }
    }

    /// True if the files that have changed played no part, and would play none now.
    fn holds_for(&self, codebase: &Codebase) -> bool {
        let files = codebase.files.iter().zip(&self.files);
        let changed: Vec<_> = files
            .filter(|(file, (version, _))| file.content.summary().version != *version)
            .collect();
        if changed.is_empty() {
            return true;
        }
        // The search for a gRPC method's calls starts from a client, which may be in another file.
        let has_grpc = self.links.iter().any(|(kind, ..)| *kind == Kind::Grpc);
        if has_grpc || changed.iter().any(|(_, (_, was_read))| *was_read) {
            return false;
        }
        let changed = codebase.with_files(changed.iter().map(|(file, _)| file.share()));
        Resolver::new(&changed).find_links();
        let searched: Vec<_> = self.searched.iter().map(String::as_str).collect();
        !changed.files.iter().any(File::was_read) && changed.files_mentioning(&searched).is_empty()
    }

    pub(super) fn bind<'w>(&self, codebase: &'w Codebase) -> Links<'w> {
        let file = |id: &usize| &codebase.files[*id];
        let end = |end: &CachedEnd| End {
            file: file(&end.file),
            line: end.line,
            spans: end.spans.iter().map(|(id, lines)| (file(id), lines.clone())).collect(),
        };
        let links = self.links.iter().map(|(kind, name, provider, user)| Link {
            kind: *kind,
            name: name.clone(),
            provider: end(provider),
            user: end(user),
        });
        let descriptions = self.unread_descriptions.iter();
        Links {
            links: links.collect(),
            routes: self.routes.iter().map(end).collect(),
            unread_urls: self.unread_urls.iter().map(end).collect(),
            unread_descriptions: descriptions
                .map(|(id, cause)| (file(id), cause.clone()))
                .collect(),
        }
    }
}

impl CachedEnd {
    fn of(end: &End) -> Self {
        let spans = end.spans.iter().map(|(file, lines)| (file.id, lines.clone())).collect();
        Self { file: end.file.id, line: end.line, spans }
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}
