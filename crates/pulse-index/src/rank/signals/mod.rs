//! The lexical signals. Each is a pure function of the query and one candidate.

mod names;
mod path;
mod text;

pub(super) use self::text::quoted_line;
use super::{Candidate, Signal, WeightedQuery};

type Measure = fn(&WeightedQuery, &Candidate) -> f32;

/// How a signal's values are brought between 0 and 1, before they are weighted.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// Divided by the highest value among the candidates.
    Relative,
    /// Divided by the number of production files that have it.
    Shared,
    Absolute,
}

pub(super) const LEXICAL: [(Signal, Scale, Measure); 17] = [
    (Signal::Chunk, Scale::Relative, text::best_chunks),
    (Signal::File, Scale::Relative, text::whole_file),
    (Signal::Opening, Scale::Relative, text::opening),
    (Signal::RareWords, Scale::Relative, text::rare_words),
    (Signal::Phrase, Scale::Relative, text::phrases),
    (Signal::Quotation, Scale::Shared, text::quotation),
    (Signal::Declarations, Scale::Relative, names::declarations),
    (Signal::BestName, Scale::Relative, names::best_name),
    (Signal::Identifier, Scale::Relative, names::identifiers),
    (Signal::Member, Scale::Shared, names::member),
    (Signal::Path, Scale::Relative, path::path),
    (Signal::FileName, Scale::Relative, path::file_name),
    (Signal::Folder, Scale::Relative, path::folder),
    (Signal::Area, Scale::Relative, path::area),
    (Signal::Module, Scale::Shared, path::module),
    (Signal::NamedFile, Scale::Absolute, |_, it| it.named.map_or(0.0, |(_, share)| share)),
    (Signal::History, Scale::Relative, |_, candidate| candidate.votes),
];
