//! How code hangs together across repositories: symbols, the links between services, and impact.
//!
//! Every answer is read from the files as they are on disk, so none can be stale and there is no
//! symbol table to keep. A scan finds the few files that matter, and only those are parsed.
//! This crate never knows about search, packets or terminals.
//!
//! | Module | The question that it answers |
//! |---|---|
//! | `workspace` | Which files are there, and what does each say? |
//! | `modules` | Which file does an import mean? |
//! | `resolve` | Which declaration does a name mean? |
//! | `references`, `symbols` | Where is a declaration used? |
//! | `links` | Who serves, and who asks for, each package, route, service and topic? |
//! | `impact` | What depends on this? |
//! | `picture` | What does the whole system look like? |

mod impact;
mod links;
mod modules;
pub mod picture;
mod references;
mod resolve;
mod symbols;
mod workspace;

pub use impact::{Affected, Impact};
pub use links::{Counterpart, StoredLinks};
pub use symbols::{Definition, Reference, Symbols};
pub use workspace::Workspace;
