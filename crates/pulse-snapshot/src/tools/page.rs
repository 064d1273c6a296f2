//! Splits a record into pages which, concatenated, give its exact bytes.

use serde::Serialize;

use super::reply::size;
use crate::model::{Record, Summary};

const MAX_RAW_BYTES: usize = 12 << 10;
const MAX_ESCAPED_BYTES: usize = 16 << 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page {
    #[serde(flatten)]
    summary: Summary,
    content: String,
    offset: usize,
    total_bytes: usize,
    #[serde(flatten)]
    pub(super) more: Continuation,
}

impl Page {
    /// `offset` must be on a character boundary.
    pub(super) fn of(record: &Record, offset: usize) -> Self {
        let content = first_page(&record.content[offset..]);
        let total_bytes = record.content.len();
        Self {
            summary: record.summary.clone(),
            content: content.to_owned(),
            offset,
            total_bytes,
            more: Continuation::after(offset + content.len(), total_bytes),
        }
    }
}

/// Whether there is another page, and its offset.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Continuation {
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

impl Continuation {
    pub(super) fn after(end: usize, total: usize) -> Self {
        Self { truncated: end < total, next_offset: (end < total).then_some(end) }
    }
}

fn first_page(text: &str) -> &str {
    let mut page = &text[..text.floor_char_boundary(MAX_RAW_BYTES)];
    while size(&page) > MAX_ESCAPED_BYTES {
        page = &page[..page.floor_char_boundary(page.len() * 3 / 4)];
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_of_any_text_stay_within_both_limits_and_join_back() {
        let mut random = fastrand::Rng::with_seed(10);
        let characters = ['a', '"', '\\', '\n', '\u{1}', 'é', '語', '🦀'];
        for _ in 0..24 {
            let alphabet = &characters[random.usize(..characters.len())..];
            let length = random.usize(..20_000);
            let text: String = (0..length).map(|_| *random.choice(alphabet).unwrap()).collect();

            let mut joined = String::new();
            while joined.len() < text.len() {
                let page = first_page(&text[joined.len()..]);
                assert!((1..=MAX_RAW_BYTES).contains(&page.len()));
                assert!(serde_json::to_string(page).unwrap().len() <= MAX_ESCAPED_BYTES);
                joined += page;
            }
            assert_eq!(joined, text);
        }
    }
}
