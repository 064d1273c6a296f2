//! Keeps each file's findings, and reads a file again only when something that it used has changed.
//!
//! A finding can depend on many files: a route's prefix, a URL's constant and the imports between
//! them can each be anywhere. So the findings are kept with their [`Inputs`].

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use pulse_store::Location;
use pulse_syntax::Family;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::findings::{Draft, Fact, Finding};
use super::http::{GeneratedClients, Mounts};
use super::{End, spring_settings};
use crate::Codebase;
use crate::cache::Table;
use crate::codebase::{File, FileKey};
use crate::content::Words;
use crate::inputs::Inputs;
use crate::modules::configures_imports;
use crate::references::module_name;
use crate::resolve::Resolver;

/// Each checkout keeps two surveys, so that `impact --diff` finds both of the states that it needs.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Slot {
    WorkingTree,
    BaseRevision,
    /// Holds only the digest of the files from which hooks' links were last found.
    Published,
}

#[derive(Default, Serialize, Deserialize)]
struct Survey(FxHashMap<FileKey, Entry>);

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u64,
    /// True if it says how other files are to be read, as `tsconfig.json` does.
    is_settings: bool,
    inputs: Inputs,
    findings: Vec<(Fact, StoredEnd)>,
}

#[derive(Serialize, Deserialize)]
struct StoredEnd {
    file: FileKey,
    line: u32,
    spans: Vec<(FileKey, RangeInclusive<u32>)>,
}

type FilesByKey<'w> = FxHashMap<FileKey, &'w File>;

impl Codebase {
    /// The findings of every file, in the order of the files.
    pub(super) fn findings(&self, slot: Slot) -> Vec<Finding<'_>> {
        let (survey, files) = (self.survey(slot), self.files_by_key());
        let entries = self.local_files().iter().filter_map(|file| survey.0.get(&file.key));
        let published = self.files.iter().flat_map(|file| {
            file.remote.iter().flat_map(|it| &it.1).filter_map(move |end| end.in_file(file))
        });
        entries.flat_map(|entry| entry.bind(&files)).chain(published).collect()
    }

    /// Caches the findings of the files that have changed, so that no question has to wait for it.
    pub(crate) fn survey_ahead(&self) {
        self.survey(Slot::WorkingTree);
    }

    fn survey(&self, slot: Slot) -> Survey {
        self.files.par_iter().for_each(|file| _ = file.content.summary());
        let load = |key| self.cache.get::<Survey>(Table::Links, key);
        let own = survey_key(&self.location, slot);
        let mut survey = load(own).unwrap_or_default();
        if survey.distance(self) > 0 {
            let main = Location::from(self.location.project.clone());
            let others = [&self.location, &main].map(|it| survey_key(it, Slot::WorkingTree));
            let others = others.into_iter().chain([survey_key(&self.location, Slot::BaseRevision)]);
            let others = others.filter(|key| *key != own).collect::<FxHashSet<_>>();
            let surveys = others.into_iter().filter_map(load).chain([survey]);
            survey = surveys.min_by_key(|it| it.distance(self)).unwrap_or_default();
            survey.update(self, &self.files_by_key());
            // Otherwise an import may have led into a remote file, which the next call will lack.
            if self.local_files().len() == self.files.len() {
                self.cache.put(Table::Links, own, &survey);
                self.cache.flush();
            }
        }
        survey
    }

    fn files_by_key(&self) -> FilesByKey<'_> {
        self.files.iter().map(|file| (file.key, file)).collect()
    }
}

impl Survey {
    /// How many files have been edited, added or removed.
    fn distance(&self, codebase: &Codebase) -> usize {
        let known =
            codebase.local_files().iter().filter(|file| self.0.contains_key(&file.key)).count();
        self.changed(codebase).count() + self.0.len() - known
    }

    fn changed<'w>(&self, codebase: &'w Codebase) -> impl Iterator<Item = &'w File> {
        codebase.local_files().iter().filter(|file| {
            self.0.get(&file.key).is_none_or(|it| it.version != file.content.summary().version)
        })
    }

    fn update<'w>(&mut self, codebase: &'w Codebase, files: &FilesByKey<'w>) {
        let outdated = self.remove_outdated(codebase, files);
        let mut drafts = Draft::start_all(self.missing(codebase, &[]));
        // Any file may call a generated client, so a change to one starts the survey again.
        let is_client = |fact: &Fact| matches!(fact, Fact::ClientFunction(_));
        let has_clients = self.0.values().any(|entry| entry.has(is_client));
        if outdated.iter().any(|entry| entry.has(is_client))
            || drafts.iter().any(|it| it.clues.is_generated && (it.clues.has_http || has_clients))
        {
            self.0.clear();
            drafts.extend(Draft::start_all(self.missing(codebase, &drafts)));
        }

        let resolver = Resolver::new(codebase);
        let mut mounts = Mounts::new(&resolver);
        drafts.iter_mut().for_each(|draft| draft.read_mounts(&mut mounts));
        self.remove_remounted_routes(&outdated, &drafts);
        for mut draft in Draft::start_all(self.missing(codebase, &drafts)) {
            draft.read_mounts(&mut mounts);
            drafts.push(draft);
        }
        if drafts.iter().any(|draft| draft.clues.has_http) {
            let kept = self.0.iter().filter(|(_, entry)| entry.has(Fact::affects_routes));
            kept.for_each(|(key, _)| drop(mounts.read(files[key])));
        }
        drafts.iter_mut().for_each(|draft| draft.read_calls(&mounts));

        let kept = self.0.values().filter(|entry| entry.has(is_client));
        let kept: Vec<_> = kept.flat_map(|entry| entry.bind(files)).collect();
        GeneratedClients::add_callers(&resolver, &kept, &mut drafts);
        self.0.extend(drafts.into_iter().map(|draft| (draft.file.key, Entry::of(draft))));
    }

    /// The files that have neither an entry nor a draft.
    fn missing<'w>(&self, codebase: &'w Codebase, drafts: &[Draft]) -> Vec<&'w File> {
        let started: FxHashSet<_> = drafts.iter().map(|draft| draft.file.key).collect();
        let is_missing = |it: &&File| !self.0.contains_key(&it.key) && !started.contains(&it.key);
        codebase.local_files().iter().filter(is_missing).collect()
    }

    /// Removes the entries of the files that have changed, and of those that used them.
    fn remove_outdated(&mut self, codebase: &Codebase, files: &FilesByKey) -> Vec<Entry> {
        let changed: Vec<_> = self.changed(codebase).collect();
        let removed: Vec<_> = self.0.keys().filter(|it| !files.contains_key(it)).copied().collect();
        // Settings are read once and remembered, so only their first user has them as an input.
        let is_used = |file: &File| self.0.values().any(|it| it.inputs.files.contains(&file.key));
        if self.0.is_empty()
            || changed.iter().any(|file| is_settings(file) || (!file.is_source() && is_used(file)))
            || removed.iter().any(|key| self.0[key].is_settings)
        {
            return self.0.drain().map(|(_, entry)| entry).collect();
        }

        let added: Vec<_> = changed.iter().filter(|it| !self.0.contains_key(&it.key)).collect();
        let has_other_paths = !added.is_empty() || !removed.is_empty();
        let gone: FxHashSet<_> = changed.iter().map(|file| file.key).chain(removed).collect();
        let new_names = added.iter().flat_map(|file| names_to_import(file));
        let types = changed.iter().flat_map(|file| &file.content.summary().types);
        let new_names: Vec<_> = new_names.chain(types.map(String::as_str)).map(Words::of).collect();
        // A name in one of these files may mean something else now.
        let is_in_doubt = |file: &&File| {
            new_names.iter().any(|name| file.content.summary().may_contain(name))
                || (file.family == Family::Go && added.iter().any(|it| it.is_beside(file)))
        };
        let in_doubt =
            codebase.local_files().iter().filter(|file| file.is_source()).filter(is_in_doubt);
        let in_doubt: FxHashSet<_> = in_doubt.map(|file| file.key).chain(gone.clone()).collect();

        let is_in_changed_file = |name: &String| {
            let words = Words::of(name);
            changed.iter().any(|file| file.content.summary().may_contain(&words))
        };
        let outdated = self.0.extract_if(|key, Entry { inputs, .. }| {
            gone.contains(key)
                || !inputs.files.is_disjoint(&in_doubt)
                || inputs.names.iter().any(is_in_changed_file)
                || (inputs.lists_files && has_other_paths)
        });
        outdated.map(|(_, entry)| entry).collect()
    }

    /// Removes the routes that the files being read again gave a prefix to, or do now.
    fn remove_remounted_routes(&mut self, outdated: &[Entry], drafts: &[Draft]) {
        let before = outdated.iter().flat_map(|it| &it.findings).map(|(it, end)| (it, end.file));
        let now = drafts.iter().flat_map(|it| &it.findings).map(|it| (&it.fact, it.end.file.key));
        let mounts: Vec<_> = before.chain(now).filter(|(fact, _)| fact.affects_routes()).collect();
        let affects_all = mounts.iter().any(|(fact, _)| matches!(fact, Fact::Application));
        let mounted: FxHashSet<_> = mounts.into_iter().map(|(_, file)| file).collect();
        self.0.retain(|_, entry| {
            !entry.has(|fact| matches!(fact, Fact::Route(_)))
                || (!affects_all && entry.inputs.files.is_disjoint(&mounted))
        });
    }
}

impl Entry {
    fn of(Draft { file, inputs, findings, .. }: Draft) -> Self {
        let store = |Finding { fact, end }: Finding| {
            let spans = end.spans.into_iter().map(|(file, lines)| (file.key, lines)).collect();
            (fact, StoredEnd { file: end.file.key, line: end.line, spans })
        };
        Self {
            version: file.content.summary().version,
            is_settings: is_settings(file),
            inputs,
            findings: findings.into_iter().map(store).collect(),
        }
    }

    fn bind<'w>(&self, files: &FilesByKey<'w>) -> impl Iterator<Item = Finding<'w>> {
        self.findings.iter().filter_map(|(fact, StoredEnd { file, line, spans })| {
            let span =
                |(file, lines): &(_, RangeInclusive<_>)| Some((*files.get(file)?, lines.clone()));
            let spans = spans.iter().filter_map(span).collect();
            Some(fact.clone().at(End { file: files.get(file)?, line: *line, spans }))
        })
    }

    fn has(&self, is_wanted: impl Fn(&Fact) -> bool) -> bool {
        self.findings.iter().any(|(fact, _)| is_wanted(fact))
    }
}

fn is_settings(file: &File) -> bool {
    configures_imports(file) || spring_settings::FILES.contains(&file.path.file_name())
}

/// The words that an import of `file` has. Go imports a folder.
fn names_to_import(file: &File) -> Option<&str> {
    let folder = file.folder().rsplit('/').next().filter(|_| file.family == Family::Go);
    let name = folder.unwrap_or_else(|| module_name(file));
    Some(name).filter(|name| file.is_source() && !file.is_test() && !name.is_empty())
}

pub(crate) fn survey_key(location: &Location, slot: Slot) -> u64 {
    let roots = location.project.repos().iter().map(|repo| location.checkout_of(&repo.name));
    hash((slot, roots.collect::<Vec<_>>()))
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}
