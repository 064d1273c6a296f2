//! Agents that own repositories, and tasks that are carried across them.
//!
//! A [`Task`] is a list of [`Assignment`]s, one for each owner. Each goes through plan, implement,
//! check and review. What comes next is always worked out from the stages on record, and the record
//! is saved after each, so resuming a task is the same as running it.
//!
//! This crate never knows a terminal, and never merges or pushes.

pub mod agents;
mod approvals;
mod briefs;
mod changes;
mod claude;
mod lead;
mod runner;
mod stages;
mod store;
mod task;
mod tree;

pub use crate::approvals::Approvals;
pub use crate::runner::{Progress, Runner};
pub use crate::store::{Held, Tasks};
pub use crate::task::{Assignment, Stage, StageRecord, StageResult, Status, Task};
pub use crate::tree::{Isolation, Tree};
