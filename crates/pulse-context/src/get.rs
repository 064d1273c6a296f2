//! Fetches the full text of a hit by its id, a page at a time.

use pulse_base::{Error, Result};
use pulse_store::knowledge::Effort;
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::text::Mark;
use crate::{Hit, Pulse, search};

const PAGE_BYTES: usize = 8_000;

/// One page. Pages join into the whole text.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    #[serde(flatten)]
    pub hit: Hit,
    pub content: String,
    /// The offset of the next page, in bytes; null on the last.
    pub next_offset: Option<usize>,
}

/// An id is only ever looked up, never used as a path.
pub(crate) fn get(pulse: &Pulse, id: &str, offset: usize) -> Result<Content> {
    let (hit, text) = find(pulse, id.trim().trim_matches(['[', ']']))?;
    if !text.is_char_boundary(offset) {
        let message =
            format!("offset {offset} is not the start of a page of these {} bytes", text.len());
        return Err(
            Error::invalid("offset", message).hint("pass the nextOffset of the page before")
        );
    }
    let content = first_page(&text[offset..]).to_owned();
    let end = offset + content.len();
    Ok(Content { hit, content, next_offset: (end < text.len()).then_some(end) })
}

fn find(pulse: &Pulse, id: &str) -> Result<(Hit, String)> {
    if let Some(index) = pulse.indexer().open()?
        && let Some(passage) =
            index.get(id, &pulse.viewpoint())?.filter(|passage| passage.path.is_some())
    {
        return Ok((Hit::of_passage(&passage, passage.lines), passage.text));
    }
    // A packet names a record together with its revision.
    let ids = [id.to_owned(), Mark::parse(id).subject];
    let record = ids.iter().find_map(|id| search::deliverable_record(pulse, id, Effort::Thorough));
    let record = record.ok_or_else(|| {
        Error::invalid("id", format!("nothing has the id {:?}", crate::text::shorten(id, 80)))
            .hint("search again: an id changes when its code does")
    })?;
    Ok((Hit::of_record(&record), mask_secrets(&record.body).into_owned()))
}

/// Ends at a line's end, unless the line is longer than a page.
fn first_page(text: &str) -> &str {
    let page = &text[..text.floor_char_boundary(PAGE_BYTES)];
    match page.rfind('\n') {
        Some(line_end) if page.len() < text.len() => &page[..=line_end],
        _ => page,
    }
}
