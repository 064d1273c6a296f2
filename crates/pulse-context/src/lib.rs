//! The [`Pulse`] handle that every door calls: search, packets, the map, rules and the ledger.
//!
//! The command line, the hooks, MCP, Node and the built-in agent all come through here, so they
//! cannot disagree. This crate knows none of their wire formats.

pub mod activity;
mod folder;
mod get;
mod handle;
mod hit;
mod indexing;
mod links;
mod map;
mod packet;
mod reader;
mod refresh;
mod relationships;
mod rules;
mod search;
pub mod semantic;
mod session;
mod text;

pub use pulse_index::{Kind, Query};

pub use crate::folder::search_folder;
pub use crate::get::Content;
pub use crate::handle::{Pulse, Selection};
pub use crate::hit::Hit;
pub use crate::indexing::{IndexReport, IndexRequest, OnProgress};
pub use crate::links::Impact;
pub use crate::map::Map;
pub use crate::packet::{Item, Omission, Omitted, Packet};
pub use crate::refresh::{is_paused, spawn_detached};
pub use crate::rules::{OtherRepo, Rule, Rules};
pub use crate::search::{Mode, SearchRequest, SearchResults};
pub use crate::session::{
    Delivery, Session, SessionKey, SessionState, SessionSummary, Start, refuse_if_live, sessions,
};
pub use crate::text::{Budget, FRAME_END, FRAME_START, inert};
