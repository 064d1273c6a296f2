//! What an agent is told: search results, packets, the project map and rules.
//!
//! The command line, the hooks, MCP, Node and the built-in agent all go through the [`Pulse`]
//! facade, so they give the same answers. This crate knows none of their wire formats.

pub mod activity;
mod conversation;
mod explain;
mod facade;
mod folder;
mod get;
mod hit;
mod impact;
mod indexing;
pub mod logged;
mod map;
mod org;
mod packet;
mod reader;
mod refresh;
mod relationships;
pub mod replay;
mod rules;
mod search;
pub mod semantic;
mod session;
mod suggest;
mod target;
mod text;
mod why;

pub use pulse_index::{Category, Commit, Kind, Query};

pub use crate::explain::{FileExplanation, explain_file};
pub use crate::facade::{Pulse, Selection, ShownPath};
pub use crate::folder::{is_too_broad_to_index, search_folder};
pub use crate::get::Content;
pub use crate::hit::Hit;
pub use crate::impact::Impact;
pub use crate::indexing::{IndexReport, IndexRequest, Indexer, OnProgress};
pub use crate::map::Map;
pub use crate::packet::{Chance, Item, Omission, Omitted, Packet};
pub use crate::refresh::{Refresher, is_paused, spawn_detached};
pub use crate::rules::{OtherPaths, OtherRepo, Rule, Rules, RulesOptions};
pub use crate::search::{Mode, SearchRequest, SearchResults};
pub use crate::session::{
    Delivery, Session, SessionKey, SessionState, SessionSummary, Start, refuse_if_live, sessions,
};
pub use crate::suggest::{SuggestRequest, Suggestions};
pub use crate::target::is_remote_id;
pub use crate::text::{Budget, FRAME_END, FRAME_START, inert};
pub use crate::why::Why;
pub use pulse_graph::{Affected, Companion, Unseen, Whereabouts};
