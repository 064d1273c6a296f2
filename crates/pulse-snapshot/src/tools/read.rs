use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page::{Continuation, Page};
use super::reply::RequestError;
use super::{Filter, IndexedSnapshot, Request, position};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Read {
    /// A record's exact id.
    id: String,
    /// The nextOffset of the page before.
    offset: Option<i64>,
    #[serde(flatten)]
    filter: Filter,
}

#[derive(Default, Serialize)]
pub(super) struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<Page>,
    #[serde(flatten)]
    more: Continuation,
}

impl Request for Read {
    const NAME: &str = "pulse.read";
    const DESCRIPTION: &str = "Read one record with its citation, a page at a time.";
    type Answer = Answer;

    fn answer(self, indexed: &IndexedSnapshot) -> Result<Answer, RequestError> {
        let record = indexed.record(&self.id)?;
        self.filter.require(&record.summary.applicability, indexed)?;
        let offset = position(self.offset, record.content.len())?;
        if !record.content.is_char_boundary(offset) {
            return Err(RequestError::invalid(
                "offset falls inside a character; pass nextOffset back",
            ));
        }
        let page = Page::of(record, offset);
        Ok(Answer { more: page.more, record: Some(page) })
    }
}
