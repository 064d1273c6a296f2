//! The searches behind each kind of question.

use std::collections::BTreeSet;

use pulse_base::Result;
use pulse_graph::{Leads, RemoteFile};
use pulse_index::{Category, Filter, Query, name_term};
use pulse_store::{RepoName, RepoPath};
use serde_json::{Value, json};

use crate::reader::Search;
use crate::{Content, Fetched, Reader};

/// Each field of terms, with its weight. They follow the index's own first pass.
pub(crate) const FIELDS: [(&str, f32); 4] =
    [("terms.text", 1.0), ("terms.path", 2.0), ("terms.names", 0.6), ("terms.declared", 0.6)];
/// With a clause for each field, this stays under the cluster's usual limit of 1,024.
const MAX_TERMS: usize = 160;
const MIN_CANDIDATES: usize = 64;
const MAX_NOTES: usize = 12;
/// The most files that are read for one kind of lead, or for an exact search.
const MAX_FILES: usize = 300;

/// The part of the organisation that a search covers.
#[derive(Clone, Copy)]
pub struct Narrowing<'a> {
    pub repo: Option<&'a RepoName>,
    pub filter: &'a Filter,
}

impl Reader<'_> {
    /// The files and records that may be among the best `limit` for `query`.
    pub fn candidates(
        &mut self,
        query: &Query,
        only: Narrowing,
        limit: usize,
    ) -> Result<Vec<Fetched>> {
        let terms = query.weighted_terms();
        let clauses = terms.iter().take(MAX_TERMS).flat_map(|(term, weight)| {
            FIELDS.map(
                |(field, share)| json!({"term": {field: {"value": term, "boost": weight * share}}}),
            )
        });
        let words = json!({"should": clauses.collect::<Vec<_>>(), "minimum_should_match": 1});
        let priors = query
            .role_factors()
            .map(|(role, factor)| json!({"filter": {"term": {"role": role}}, "weight": factor}));
        let (priors, is_note) =
            (priors.collect::<Vec<_>>(), json!({"term": {"kind": "knowledge"}}));
        let search = |kind: Value, limit| {
            let mut words = words.clone();
            words["filter"] = only.filters().chain([kind]).collect();
            let query = json!({"function_score": {"query": {"bool": words}, "functions": priors}});
            Search { query, limit, wants_all: None }
        };
        let files = search(
            json!({"bool": {"must_not": is_note}}),
            MIN_CANDIDATES.max(limit).min(MAX_FILES),
        );
        let searches = [files, search(is_note, MAX_NOTES)];
        self.fetch(if terms.is_empty() { &[] } else { &searches })
    }

    /// The files and records that have every word of `text`.
    pub fn with_words(&mut self, text: &str, only: Narrowing) -> Result<Vec<Fetched>> {
        let terms = pulse_index::terms_of(text).take(MAX_TERMS);
        let mut filters: Vec<_> = terms.map(|term| json!({"term": {"terms.text": term}})).collect();
        if filters.is_empty() {
            self.note_gap(
                "published repositories are searched by words, and this has none".to_owned(),
            );
            return Ok(Vec::new());
        }
        filters.extend(only.filters());
        self.fetch(&[all_of(json!({"bool": {"filter": filters}}), "files have these words")])
    }

    /// The file or record at `path`, or else the files whose paths end so.
    pub fn at_path(&mut self, repo: Option<&RepoName>, path: &str) -> Result<Vec<Fetched>> {
        let exact = json!({"term": {"path": path}});
        let name_terms =
            pulse_index::terms_of(path).map(|term| json!({"term": {"terms.path": term}}));
        let ending = json!({"wildcard": {"path": format!("*/{}", escape_wildcards(path))}});
        let ending = json!({"bool": {"filter": name_terms.chain([ending]).collect::<Vec<_>>()}});
        let filters: Vec<_> =
            repo.map(|repo| json!({"term": {"repo": repo}})).into_iter().collect();
        let query = json!({"bool": {"should": [exact, ending], "minimum_should_match": 1, "filter": filters}});
        self.fetch(&[Search { query, limit: MAX_NOTES, wants_all: None }])
    }

    /// The files that may declare `name`.
    pub fn declaring(&mut self, repo: Option<&RepoName>, name: &str) -> Result<Vec<Fetched>> {
        let Some(term) = name_term(name) else { return Ok(Vec::new()) };
        let mut filters = vec![json!({"term": {"terms.declared": term}})];
        filters.extend(repo.map(|repo| json!({"term": {"repo": repo}})));
        let query = json!({"bool": {"filter": filters, "should": {"term": {"role": "main"}}}});
        self.fetch(&[Search { query, limit: MIN_CANDIDATES, wants_all: None }])
    }

    /// The files that `leads` point to, and those that their imports are resolved through.
    pub fn follow(&mut self, leads: &Leads) -> Result<Vec<RemoteFile>> {
        let linked = [
            (&leads.users, "files may call or listen to it"),
            (&leads.servers, "files may serve the same routes"),
            (&leads.dependents, "manifests depend on its package"),
        ];
        let searches = linked.into_iter().filter(|(keys, _)| !keys.is_empty());
        let searches: Vec<_> =
            searches.map(|(keys, what)| all_of(self.any_of(keys), what)).collect();
        let mut fetched = self.fetch(&searches)?;

        let related: BTreeSet<_> = fetched.iter().map(|it| &it.repo).collect();
        let names = self.mentioning(&leads.names, &related);
        fetched.extend(self.fetch(names.as_slice())?);

        let files = |fetched: Vec<Fetched>| fetched.into_iter().filter_map(Fetched::into_file);
        let mut found: Vec<_> = files(fetched).collect();
        let folders: BTreeSet<_> = found.iter().flat_map(RemoteFile::folder_keys).collect();
        let around = json!({"terms": {"keys": folders}});
        let around =
            (!folders.is_empty()).then(|| all_of(around, "files say how their imports resolve"));
        found.extend(files(self.fetch(around.as_slice())?));
        Ok(found)
    }

    /// Matches a document that has all the keys of one of `choices`.
    fn any_of(&mut self, choices: &BTreeSet<Vec<String>>) -> Value {
        if choices.len() > MAX_TERMS {
            self.note_gap(format!("only {MAX_TERMS} routes, topics and packages were looked up"));
        }
        let has_all = |keys: &Vec<String>| {
            let keys: Vec<_> = keys.iter().map(|key| json!({"term": {"keys": key}})).collect();
            json!({"bool": {"must": keys}})
        };
        json!({"bool": {"should": choices.iter().take(MAX_TERMS).map(has_all).collect::<Vec<_>>()}})
    }

    /// If too many files match, those that declare a name or are in a `related` repository win.
    fn mentioning(
        &mut self,
        names: &BTreeSet<String>,
        related: &BTreeSet<&RepoName>,
    ) -> Option<Search> {
        let terms: BTreeSet<_> = names.iter().filter_map(|name| name_term(name)).collect();
        if terms.len() > MAX_TERMS {
            self.note_gap(format!("only {MAX_TERMS} names were looked up"));
        }
        let clauses = |field: &str, boost: f32| -> Vec<_> {
            let clause = |term| json!({"term": {field: {"value": term, "boost": boost}}});
            terms.iter().take(MAX_TERMS).map(clause).collect()
        };
        let mut preferred = clauses("terms.declared", 3.0);
        preferred.push(json!({"terms": {"repo": related, "boost": 100}}));
        let query = json!({"bool": {
            "must": {"bool": {"should": clauses("terms.text", 1.0)}},
            "filter": {"term": {"kind": "source"}},
            "should": preferred,
        }});
        (!terms.is_empty()).then(|| all_of(query, "files have such a name"))
    }
}

impl Narrowing<'_> {
    /// They may let more through than the filter does, since the index applies it again.
    pub(crate) fn filters(self) -> impl Iterator<Item = Value> {
        let Filter { pattern, language, category, .. } = self.filter;
        let literals = pattern.iter().flat_map(|it| it.split(['[', '{']).take(1));
        let longest = literals.flat_map(|it| it.split(['*', '?', '\\'])).max_by_key(|it| it.len());
        let path = longest.map(|it| format!("*{}*", it.trim_matches('/')));
        let category = category.map(|category| match category {
            Category::Test => json!({"term": {"role": "test"}}),
            Category::Source => json!({"term": {"kind": "source"}}),
            Category::Doc => json!({"term": {"kind": "doc"}}),
            Category::Config => json!({"term": {"kind": "config"}}),
            Category::Knowledge => json!({"term": {"kind": "knowledge"}}),
        });
        // A C++ project's headers are published as C.
        let languages = |name| if name == "C++" { vec![name, "C"] } else { vec![name] };
        let filters = [
            self.repo.map(|repo| json!({"term": {"repo": repo}})),
            language.map(|it| json!({"terms": {"language": languages(it.name())}})),
            path.map(|it| json!({"wildcard": {"path": {"value": it, "case_insensitive": true}}})),
            category,
        ];
        filters.into_iter().flatten()
    }
}

impl Fetched {
    fn into_file(self) -> Option<RemoteFile> {
        let Self { repo, path, content: Content::File { parsed, ends }, publication, .. } = self
        else {
            return None;
        };
        Some(RemoteFile {
            repo,
            path: RepoPath::new(path).ok()?,
            text: parsed.text,
            ends,
            publication,
        })
    }
}

fn all_of(query: Value, what: &str) -> Search {
    Search { query, limit: MAX_FILES, wants_all: Some(what.to_owned()) }
}

fn escape_wildcards(text: &str) -> String {
    text.replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?")
}
