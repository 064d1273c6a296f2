//! A project's search index: choosing its files, keeping it current, and ranking matches.
//!
//! [`update`] is the only writer. An [`Index`] is a read-only view of one commit (a "generation"),
//! opened without a lock. This crate never builds packets, tracks sessions or runs the embedding
//! model: the caller passes in recent activity and cosine similarities as numbers.
//!
//! | Module | The question that it answers |
//! |---|---|
//! | `walk` | Which files of a checkout belong in the index? |
//! | `entry`, `words` | What is kept of one file, and under which terms? |
//! | `storage`, `update` | How is it stored, and how is it updated? |
//! | `index` | Which version of each file does a checkout have? |
//! | `query`, `search` | What was asked, and where do its words occur? |
//! | `history` | Which commits are like a query, and which shaped these lines? |
//! | `rank` | Which matches are best, and are they relevant enough to offer unasked? |

mod entry;
mod history;
mod ids;
mod index;
mod passage;
mod query;
mod rank;
mod role;
mod search;
mod sources;
mod storage;
mod update;
mod walk;
mod words;

pub use entry::{EXCERPT_LINES, FieldTerms, ParsedFile};
pub use history::{Change, ChangedFile, Commit, History, Log, Trace, update_history};
pub use index::{
    Collection, ExactMatches, FileText, Index, IndexedFile, MatchingLine, RepoStatistics,
    SkippedFile, TextSize,
};
pub use passage::{Contribution, Kind, Lines, Match, Passage};
pub use query::{Query, is_stopword_anywhere};
pub use rank::Signal;
pub use role::{Role, is_production_code, subject_of_file};
pub use search::{Boost, Category, Filter, Neighbour, Ranking, Scored, SearchOptions, Viewpoint};
pub use sources::{Document, Note, Repository, Sources};
pub use update::{
    Outcome, Progress, RepoReport, Report, UpdateOptions, is_current, merge_segments, update,
};
pub use walk::{
    Blob, Counted, Explanation, File as ListedFile, LeftOut, MAX_FILE_BYTES, Skip, Tree, explain,
    folders_to_watch, indexable_files, list_files,
};
pub use words::{as_one_term as name_term, parts as word_parts, terms as terms_of};
