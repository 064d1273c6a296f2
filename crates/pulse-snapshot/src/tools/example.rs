use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page::{More, Page};
use super::reply::{MAX_REPLY_BYTES, Refusal, Status, size};
use super::{Filter, Library, Request, position};
use crate::model::{Example, Record, Step};

/// Kept free for the reply's own fields.
const ENVELOPE_BYTES: usize = 1 << 10;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ShowExample {
    /// The example's exact id.
    id: String,
    /// Only these files: record ids, or paths inside the example.
    files: Option<Vec<String>>,
    /// The nextOffset of the reply before.
    offset: Option<i64>,
    #[serde(flatten)]
    filter: Filter,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Answer {
    /// The example's records or, when it is unknown, the examples that there are.
    available_ids: Vec<String>,
    steps: Vec<Step>,
    records: Vec<Page>,
    total_records: usize,
    #[serde(flatten)]
    more: More,
}

impl Request for ShowExample {
    const NAME: &str = "pulse.example";
    const DESCRIPTION: &str =
        "Get a maintained example: its steps and its files. Long files continue in pulse.read.";
    type Answer = Answer;

    fn answer(self, library: &Library) -> Result<Answer, Refusal> {
        let example = library.example(&self.id)?;
        self.filter.require(&example.applicability, library)?;
        let wanted = (self.files.as_ref().unwrap_or(&example.records).iter())
            .map(|file| library.file_of(example, file))
            .collect::<Result<Vec<_>, _>>()?;
        let offset = position(self.offset, wanted.len())?;

        let mut answer = Answer {
            available_ids: example.records.clone(),
            steps: example.steps.clone(),
            total_records: wanted.len(),
            ..Answer::default()
        };
        let mut used = ENVELOPE_BYTES + size(&answer);
        for page in wanted[offset..].iter().map(|record| Page::of(record, 0)) {
            used += size(&page) + 1;
            if used > MAX_REPLY_BYTES && !answer.records.is_empty() {
                break;
            }
            answer.records.push(page);
        }
        answer.more = More::after(offset + answer.records.len(), wanted.len());
        Ok(answer)
    }

    fn guidance(library: &Library) -> Answer {
        let examples = &library.snapshot.contents.catalogue.examples;
        let available_ids = examples.iter().map(|example| example.id.clone()).collect();
        Answer { available_ids, ..Answer::default() }
    }
}

impl Library {
    pub(super) fn example(&self, id: &str) -> Result<&Example, Refusal> {
        let examples = &self.snapshot.contents.catalogue.examples;
        let unknown = || Refusal::new(Status::UnknownExample, "no example has this id");
        examples.iter().find(|example| example.id == id).ok_or_else(unknown)
    }

    fn file_of(&self, example: &Example, file: &str) -> Result<&Record, Refusal> {
        let by_path = Example::record_id(&example.id, file);
        match example.records.iter().find(|id| **id == file || **id == by_path) {
            Some(id) => self.record(id),
            None => Err(Refusal::new(Status::UnknownId, "the example has no such file")),
        }
    }
}
