//! A prompt with its matches: the part of a packet that does not depend on the conversation.

use pulse_base::Result;
use pulse_index::{Index, Query, Ranking, SearchOptions};

use super::subject::subject_of;
use crate::Pulse;
use crate::search::search_options;
use crate::semantic::Access;

const CANDIDATES: usize = 32;

pub(crate) struct Prompt<'a> {
    /// Its text, less what says nothing about the code.
    pub(super) subject: String,
    pub(super) query: Query,
    /// Those of the search, apart from closeness in meaning.
    pub(super) options: SearchOptions,
    /// `None` if it has no word to search for.
    pub(super) ranking: Option<Ranking<'a>>,
}

impl<'a> Prompt<'a> {
    pub(crate) fn search(pulse: &Pulse, index: &'a Index, text: &str) -> Result<Self> {
        let subject = subject_of(text);
        let query = Query::new(&subject, &pulse.settings().stopwords);
        if query.is_empty() {
            return Ok(Self { subject, query, options: SearchOptions::default(), ranking: None });
        }
        let options = SearchOptions { one_per_file: true, ..search_options(pulse, CANDIDATES) };
        let nearest = pulse.embeddings().neighbours(index, &subject, Access::Borrow);
        let by_meaning = SearchOptions { nearest: nearest.unwrap_or_default(), ..options.clone() };
        let ranking = Some(index.rank(&query, &by_meaning)?);
        Ok(Self { subject, query, options, ranking })
    }
}
