//! Joins the model to the index: embeds what the index holds, and finds what is near a query.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use pulse_base::{Error, Result};
use pulse_embed::{EmbedServer, Installation, Vector, Vectors};
use pulse_index::{Index, Neighbour, Report};
use pulse_store::Home;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Pulse;

const NEAREST_TEXTS: usize = 800;
const NEAREST_NOTES: usize = 10;
/// Up to this many notes without a vector are embedded together with a query.
const NEW_NOTES: usize = 8;
/// The embedding server answers in a few milliseconds, so this is reached only on a very busy machine.
const HOOK_EMBED_TIMEOUT: Duration = Duration::from_millis(250);

/// Where a query's embedding may come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Only from the model that a running `pulse mcp` has loaded.
    Borrow,
    /// From that model, or else by loading it in this process.
    Load,
}

/// How many of an index's texts have a vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Coverage {
    pub embedded: usize,
    pub total: usize,
}

pub fn installation(home: &Home) -> Installation {
    let env = home.env();
    // A bare file name is for the system's library search, and is not a relative path.
    let locate = |path: PathBuf| if path.iter().count() > 1 { env.absolute(path) } else { path };
    let own_runtime = env.var_os("ORT_DYLIB_PATH").map(PathBuf::from).map(locate);
    Installation::new(home.models_dir(), own_runtime)
}

/// Keeps the model warm for this home's hooks and searches, until the result is dropped.
pub fn lend_model(home: &Home) -> EmbedServer {
    EmbedServer::start(installation(home))
}

/// The vectors of a project's indexed texts.
pub struct Embeddings<'a> {
    pub(crate) pulse: &'a Pulse,
}

impl Embeddings<'_> {
    /// `None` before the first index.
    pub fn coverage(&self) -> Option<Coverage> {
        let keys = self.pulse.indexer().open().ok()??.summary_keys().ok()?;
        let vectors = Vectors::open(&self.pulse.indexer().folder()).unwrap_or_default();
        let embedded = keys.iter().filter(|&&key| vectors.contains(key)).count();
        Some(Coverage { embedded, total: keys.len() })
    }

    /// Embeds the indexed texts that have no vector yet, and returns how many those were.
    ///
    /// It does nothing until the user has set the model up. `progress` is told how many are done
    /// and how many were missing, and may stop it; the next call carries on from there.
    pub fn update(&self, progress: impl FnMut(u64, u64) -> ControlFlow<()>) -> Result<usize> {
        let installation = installation(self.pulse.home());
        if !installation.is_set_up() {
            return Ok(0);
        }
        let Some(index) = self.pulse.indexer().open()? else { return Ok(0) };
        let (folder, keys) = (self.pulse.indexer().folder(), index.summary_keys()?);
        let texts_of = |missing: &[u64]| index.summaries(missing);
        pulse_embed::embed_missing(&installation, &folder, keys, texts_of, progress)
            .map_err(|error| error.within("the text is searchable, but was not embedded"))
    }

    /// Leaves the embedding of what a catch-up has just indexed to a background refresh.
    pub(crate) fn update_later(&self, report: &Report) {
        let has_new_text = report.repos.iter().any(|repo| repo.added + repo.changed > 0);
        if has_new_text && installation(self.pulse.home()).is_set_up() {
            // If this fails, the new text is found by its words until the next refresh.
            let _ = self.pulse.refresher().request();
        }
    }

    /// The texts of `index` that are closest in meaning to `query`, best first.
    ///
    /// An error means that the search has to be lexical, and reads as the warning to give.
    pub(crate) fn neighbours(
        &self,
        index: &Index,
        query: &str,
        access: Access,
    ) -> Result<Vec<Neighbour>> {
        self.find_neighbours(index, query, access)
            .map_err(|error| error.within("only words were matched"))
    }

    fn find_neighbours(
        &self,
        index: &Index,
        query: &str,
        access: Access,
    ) -> Result<Vec<Neighbour>> {
        let installation = installation(self.pulse.home());
        installation.check()?;
        let vectors = Vectors::open(&self.pulse.indexer().folder())?;
        if vectors.is_empty() {
            return Err(Error::new("nothing is embedded yet").hint("run `pulse index`"));
        }
        let meaning = access.embed(&installation, query)?;

        // Notes are ranked apart, or the many near texts of a large repository would crowd them out.
        let mut note_keys = index.note_keys()?;
        note_keys.sort_unstable();
        let (mut notes, texts): (Vec<_>, _) = vectors
            .similarities(&meaning)
            .map(|(key, cosine)| Neighbour { key, cosine })
            .partition(|neighbour| note_keys.binary_search(&neighbour.key).is_ok());

        let new_notes = without_a_vector(note_keys, &notes);
        if !new_notes.is_empty() {
            for (key, text) in index.summaries(&new_notes)? {
                let cosine = meaning.similarity(&access.embed(&installation, &text)?);
                notes.push(Neighbour { key, cosine });
            }
            // A failure only means that the next query embeds them again.
            let _ = self.pulse.refresher().request();
        }

        let mut nearest = [best(notes, NEAREST_NOTES), best(texts, NEAREST_TEXTS)].concat();
        nearest.sort_unstable_by(best_first);
        Ok(nearest)
    }
}

impl Access {
    fn embed(self, installation: &Installation, text: &str) -> Result<Vector> {
        match self {
            Self::Load => pulse_embed::embed_query(installation, text),
            Self::Borrow => pulse_embed::embed_remote(installation, text, HOOK_EMBED_TIMEOUT)
                .ok_or_else(|| Error::new("no `pulse mcp` is lending the model")),
        }
    }
}

fn without_a_vector(keys: Vec<u64>, compared: &[Neighbour]) -> Vec<u64> {
    let compared: HashSet<_> = compared.iter().map(|neighbour| neighbour.key).collect();
    keys.into_iter().filter(|key| !compared.contains(key)).take(NEW_NOTES).collect()
}

fn best(mut neighbours: Vec<Neighbour>, count: usize) -> Vec<Neighbour> {
    if count < neighbours.len() {
        neighbours.select_nth_unstable_by(count, best_first);
        neighbours.truncate(count);
    }
    neighbours
}

fn best_first(a: &Neighbour, b: &Neighbour) -> Ordering {
    b.cosine.total_cmp(&a.cosine).then(a.key.cmp(&b.key))
}
