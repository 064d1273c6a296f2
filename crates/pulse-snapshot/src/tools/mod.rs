//! The five tools, as plain functions from a request to a reply. They know no transport.

mod diagnostic;
mod example;
mod page;
mod read;
mod reply;
mod search;
mod start;

use std::collections::BTreeSet;
use std::sync::Arc;

use pulse_base::Result;
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::reply::MAX_VERSION_BYTES;
use self::reply::{Refusal, Status};
use self::search::Finder;
use crate::Snapshot;
use crate::model::{Contents, Record, Selection, Summary};

/// A snapshot, ready to answer.
pub(crate) struct Library {
    pub(crate) snapshot: Snapshot,
    finder: Finder,
    /// Every provider and target that the snapshot names.
    selections: BTreeSet<Selection>,
}

impl Library {
    pub(crate) fn new(snapshot: Snapshot) -> Result<Self> {
        let Contents { catalogue, records } = &snapshot.contents;
        let variants = catalogue.goals.iter().flat_map(|goal| &goal.variants);
        let selections = (records.iter().flat_map(|record| &record.summary.applicability))
            .chain(variants.filter_map(|variant| variant.selection.as_ref()))
            .cloned()
            .collect();
        Ok(Self { finder: Finder::new(records)?, selections, snapshot })
    }

    fn record(&self, id: &str) -> Result<&Record, Refusal> {
        let unknown = || Refusal::new(Status::UnknownId, "no record has this id; search for one");
        self.snapshot.contents.record(id).ok_or_else(unknown)
    }

    fn summaries(&self, ids: &[String]) -> Result<Vec<Summary>, Refusal> {
        ids.iter().map(|id| Ok(self.record(id)?.summary.clone())).collect()
    }
}

/// A tool's arguments, less the version that every tool takes.
trait Request: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    type Answer: Serialize + Default;

    fn answer(self, library: &Library) -> Result<Self::Answer, Refusal>;

    /// What goes with a refusal, to help the caller ask again.
    fn guidance(_: &Library) -> Self::Answer {
        Self::Answer::default()
    }
}

#[derive(Deserialize, JsonSchema)]
struct Versioned<R> {
    /// The snapshot's exact version.
    version: String,
    #[serde(flatten)]
    request: R,
}

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) schema: fn() -> Arc<JsonObject>,
    /// Fails only for arguments of the wrong type.
    pub(crate) call: fn(&Library, Value) -> serde_json::Result<Value>,
}

pub(crate) static TOOLS: [Tool; 5] = [
    tool::<start::Start>(),
    tool::<search::Search>(),
    tool::<read::Read>(),
    tool::<example::ShowExample>(),
    tool::<diagnostic::ExplainDiagnostic>(),
];

const fn tool<R: Request>() -> Tool {
    Tool {
        name: R::NAME,
        description: R::DESCRIPTION,
        schema: pulse_http::mcp::input_schema::<Versioned<R>>,
        call: |library, arguments| {
            match Versioned::<R>::deserialize(&arguments) {
                Ok(Versioned { version, request }) => {
                    reply::to(Ok(request), Some(&version), library)
                }
                // A model can mend this, given a reply that names the version.
                Err(cause) if cause.to_string().starts_with("missing field") => {
                    let refusal = Refusal::invalid(cause.to_string());
                    reply::to::<R>(Err(refusal), arguments["version"].as_str(), library)
                }
                Err(cause) => Err(cause),
            }
        },
    }
}

/// Narrows a request to what holds for one provider, one target or both.
#[derive(Deserialize, JsonSchema)]
struct Filter {
    provider: Option<String>,
    target: Option<String>,
}

impl Filter {
    fn matches(&self, selection: &Selection) -> bool {
        self.provider.as_ref().is_none_or(|provider| *provider == selection.provider)
            && self.target.as_ref().is_none_or(|target| *target == selection.target)
    }

    fn admits(&self, applicability: &[Selection]) -> bool {
        applicability.is_empty() || applicability.iter().any(|selection| self.matches(selection))
    }

    /// Refuses a provider or target that the snapshot has never heard of.
    fn check(&self, library: &Library) -> Result<(), Refusal> {
        let unfiltered = self.provider.is_none() && self.target.is_none();
        if unfiltered || library.selections.iter().any(|known| self.matches(known)) {
            return Ok(());
        }
        Err(Refusal::new(
            Status::UnsupportedSelection,
            "the snapshot has no such provider or target",
        ))
    }

    fn require(&self, applicability: &[Selection], library: &Library) -> Result<(), Refusal> {
        self.check(library)?;
        if self.admits(applicability) {
            return Ok(());
        }
        Err(Refusal::new(Status::UnsupportedSelection, "this is for another provider or target"))
    }
}

/// Signed in the request, so that a negative one is an answerable mistake and not a type error.
fn position(offset: Option<i64>, end: usize) -> Result<usize, Refusal> {
    let offset = usize::try_from(offset.unwrap_or(0)).ok().filter(|&offset| offset <= end);
    offset.ok_or_else(|| Refusal::invalid("offset must be a nextOffset from an earlier reply"))
}
