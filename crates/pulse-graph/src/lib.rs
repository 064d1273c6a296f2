//! Code relationships across repositories: definitions and references, links between services, and
//! the impact of a change.
//!
//! Every answer comes from the files on disk, so none is stale and there is no symbol table to
//! keep. A text search picks the files that matter, and only those are parsed. This crate never
//! ranks search results, builds packets or prints.
//!
//! | Module | The question that it answers |
//! |---|---|
//! | `codebase` | Which files are there, and what is in each? |
//! | `modules` | Which file does an import mean? |
//! | `resolve` | Which declaration does a name mean? |
//! | `references`, `symbols` | Where is a declaration used? |
//! | `links` | Who serves, and who asks for, each package, route, service and topic? |
//! | `impact` | What depends on this? |
//! | `picture` | What does the whole system look like? |

mod codebase;
mod impact;
mod links;
mod modules;
pub mod picture;
mod references;
mod resolve;
mod symbols;

pub use codebase::Codebase;
pub use impact::{Affected, Impact};
pub use links::{Counterpart, StoredLinks};
pub use symbols::{Definition, Reference, Symbols};
