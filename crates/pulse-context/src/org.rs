//! Answers that also cover the repositories on an organisation's cluster.
//!
//! Their files are fetched and then treated as local ones are. If the cluster fails, the answer is
//! the local one, with a warning.

use std::collections::HashMap;
use std::sync::Arc;

use pulse_base::{Error, Result};
use pulse_graph::{Codebase, Impact, Leads, Symbols};
use pulse_index::{Collection, Index, Note, SearchOptions};
use pulse_org::{Cluster, Content, Fetched, Narrowing, Reader};
use pulse_store::{Publication, Record, RepoName, RepoPath};

use crate::search::Question;
use crate::{Hit, Pulse};

/// Starts the id of a remote hit: `@billing:src/tax.ts:10-24`.
pub(crate) const ID_PREFIX: char = '@';
/// A declaration that is itself remote gives leads of its own, which take a second round.
const MAX_ROUNDS: usize = 2;

/// What is needed to describe the remote hits of an index.
#[derive(Default)]
pub(crate) struct Published {
    repos: HashMap<RepoName, Arc<Publication>>,
    /// By the id of its hit.
    records: HashMap<String, Record>,
}

impl Pulse {
    pub fn cluster(&self) -> Result<Cluster> {
        Cluster::of(self.env(), self.settings()).map_err(|error| {
            match self.project().suggested_org().filter(|_| self.settings().org.is_none()) {
                Some(url) => error.hint(format!(
                    "this project suggests {url}; if you trust it, run `pulse org connect` with that address"
                )),
                None => error,
            }
        })
    }
}

/// Adds the cluster's candidates for `question` to `index`.
pub(crate) fn add_candidates(
    pulse: &Pulse,
    index: Index,
    question: &Question,
    options: &SearchOptions,
    warnings: &mut Vec<String>,
) -> Result<(Index, Published)> {
    let cluster = pulse.cluster()?;
    let only = Narrowing { repo: options.only_repo.as_ref(), filter: &options.filter };
    if only.repo.is_some_and(|repo| pulse.project().existing_path_of(repo).is_ok()) {
        return Ok((index, Published::default()));
    }
    let read = match question {
        Question::Ranked(query) => cluster.read(pulse.project(), |reader| {
            let fetched = reader.candidates(query, only, options.limit)?;
            let collection = fetched.first().map(|best| reader.collection(query, only, best));
            Ok((fetched, collection.transpose()?.unwrap_or_default()))
        }),
        Question::Literal(text, _) => cluster.read(pulse.project(), |reader| {
            Ok((reader.with_words(text, only)?, Collection::default()))
        }),
        Question::Pattern(_) => {
            let gap = "a regular expression covers only this machine's repositories";
            warnings.push(format!("results are partial: {gap}"));
            return Ok((index, Published::default()));
        }
    };
    let (fetched, collection) = or_warn(read, warnings).unwrap_or_default();
    if let Some(repo) = only.repo.filter(|_| fetched.is_empty()) {
        warnings.push(format!(
            "{repo} is not on this machine; `pulse org list` shows whether it is published"
        ));
    }
    Published::add_to(index, pulse, fetched, collection)
}

/// An index of the published files that `path` or `name` may mean.
pub(crate) fn look_up(
    pulse: &Pulse,
    repo: Option<&RepoName>,
    path: &str,
    name: Option<&str>,
) -> Result<(Index, Published)> {
    let fetch = |reader: &mut Reader| match (reader.at_path(repo, path)?, name) {
        (files, Some(name)) if files.is_empty() => reader.declaring(repo, name),
        (files, _) => Ok(files),
    };
    let (fetched, gaps) = pulse.cluster()?.read(pulse.project(), fetch)?;
    if let Some(gap) = gaps.first().filter(|_| fetched.is_empty()) {
        return Err(Error::new(gap).hint("ask again"));
    }
    Published::add_to(Index::in_memory(&[], &[])?, pulse, fetched, Collection::default())
}

/// An answer about code, which the cluster may add to.
pub(crate) trait Answer {
    /// What else to look up, now that this much is known.
    fn leads(&self) -> Option<&Leads>;
    fn warnings(&mut self) -> &mut Vec<String>;
}

impl Answer for Symbols {
    fn leads(&self) -> Option<&Leads> {
        None
    }

    fn warnings(&mut self) -> &mut Vec<String> {
        &mut self.warnings
    }
}

impl Answer for Impact {
    fn leads(&self) -> Option<&Leads> {
        Some(&self.leads)
    }

    fn warnings(&mut self) -> &mut Vec<String> {
        &mut self.warnings
    }
}

/// Asks the local code, follows that answer's leads on the cluster, and asks again with what they
/// found.
pub(crate) fn ask_everywhere<T: Answer>(
    pulse: &Pulse,
    mut leads: Leads,
    ask: impl Fn(&Codebase) -> Result<T>,
) -> Result<T> {
    let (cluster, local) = (pulse.cluster()?, pulse.workspace()?.with_remote(&[]));
    let alone = ask(&local);
    add_leads(&mut leads, &alone);

    let follow = |reader: &mut Reader| {
        let (mut asked, mut new) = (leads.clone(), leads.clone());
        let (mut files, mut answer) = (Vec::new(), None);
        for _ in 0..MAX_ROUNDS {
            let more = reader.follow(&new)?;
            if more.is_empty() {
                break;
            }
            files.extend(more);
            new = add_leads(&mut asked, answer.insert(ask(&local.with_remote(&files))));
        }
        Ok(answer)
    };
    let mut warnings = Vec::new();
    let answer = or_warn(cluster.read(pulse.project(), follow), &mut warnings).flatten();
    match answer.unwrap_or(alone) {
        Ok(mut answer) => {
            answer.warnings().extend(warnings);
            Ok(answer)
        }
        Err(error) if warnings.is_empty() => Err(error),
        Err(error) => Err(error.hint(warnings.join("; "))),
    }
}

/// Returns the answer's leads that were not `known`.
fn add_leads(known: &mut Leads, answer: &Result<impl Answer>) -> Leads {
    let leads = answer.as_ref().ok().and_then(Answer::leads);
    leads.map(|leads| known.merge(leads)).unwrap_or_default()
}

fn or_warn<T>(read: Result<(T, Vec<String>)>, warnings: &mut Vec<String>) -> Option<T> {
    match read {
        Ok((result, gaps)) => {
            warnings.extend(gaps);
            Some(result)
        }
        Err(cause) => {
            warnings.push(format!("results are partial, from this machine alone: {cause}"));
            None
        }
    }
}

impl Published {
    fn add_to(
        index: Index,
        pulse: &Pulse,
        fetched: Vec<Fetched>,
        collection: Collection,
    ) -> Result<(Index, Self)> {
        let (mut published, mut files, mut notes) = (Self::default(), Vec::new(), Vec::new());
        let mut record_ids = Vec::new();
        for Fetched { repo, path, content, publication, .. } in fetched {
            published.repos.insert(repo.clone(), publication);
            match content {
                Content::File { parsed, .. } => {
                    files.extend(RepoPath::new(path).ok().map(|it| (repo, it, parsed)))
                }
                // Each repository of a project publishes the records about all of it.
                Content::Note(_) if record_ids.contains(&path) || is_local_record(pulse, &path) => {
                }
                Content::Note(pulse_org::Note { kind, title, tags, body }) => {
                    let (id, repo) = (format!("{ID_PREFIX}{repo}:{path}"), Some(repo));
                    let record = Record {
                        id: id.clone(),
                        repo: repo.clone(),
                        ..Record::new(kind, &title, &body)
                    };
                    published.records.insert(id.clone(), record);
                    notes.push(Note { id, repo, title, tags, body });
                    record_ids.push(path);
                }
            }
        }
        Ok((index.with_remote(&files, &notes, collection)?, published))
    }

    pub(crate) fn record(&self, id: &str) -> Option<Record> {
        self.records.get(id).cloned()
    }

    /// If `hit` is remote, says where it is, and gives it an id by which it can be read.
    pub(crate) fn mark(&self, hit: &mut Hit) {
        let is_remote = hit.file.is_none() || self.records.contains_key(&hit.id);
        let publication = hit.repo.as_ref().and_then(|repo| self.repos.get_key_value(repo));
        let Some((repo, publication)) = publication.filter(|_| is_remote) else { return };
        let place = hit.path.as_ref().zip(hit.start_line);
        if let Some((path, start)) = place {
            hit.id = format!("{ID_PREFIX}{repo}:{path}:{start}");
        }
        (hit.remote, hit.file, hit.stale) = (Some(publication.at(place)), None, false);
    }
}

fn is_local_record(pulse: &Pulse, id: &str) -> bool {
    matches!(pulse.project().knowledge().find(id), Ok(Some(_)))
}
