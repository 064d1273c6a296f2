//! The index of a project: which files are in it, how it stays current, and what answers a query.
//!
//! [`update`] is the only writer. An [`Index`] is one generation, opened without a lock, and never
//! writes. This crate never knows about packets, sessions or the model: heat, links and meaning
//! reach it as numbers that the caller supplies.
//!
//! | Module | The question that it answers |
//! |---|---|
//! | `walk` | Which files of a checkout belong in the index? |
//! | `entry`, `words` | What is kept of one file, and under which terms? |
//! | `storage`, `update` | How does it lie on disk, and how does one generation follow another? |
//! | `index` | What does a reader in this checkout see? |
//! | `query`, `search` | What was asked, and where do its words occur? |
//! | `rank` | What is that evidence worth, and is it enough to speak up? |

mod entry;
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

pub use entry::Gist;
pub use index::{Index, IndexedFile, RepoStatistics};
pub use passage::{Contribution, Kind, Lines, Match, Passage};
pub use query::Query;
pub use rank::Signal;
pub use search::{Boost, Neighbour, SearchOptions, Target, Viewpoint};
pub use sources::{Document, Note, Repository, Sources};
pub use update::{Outcome, Progress, RepoReport, Report, UpdateOptions, update};
pub use walk::{Explanation, MAX_FILE_BYTES, Skip, explain, folders_to_watch, indexable_files};
