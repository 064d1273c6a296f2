//! Decides, before a tool call runs, whether it may: policies and file claims.
//!
//! A tool call becomes a [`Request`]. A [`Policy`] judges it within a [`TaskScope`], and [`Claims`]
//! say whether another session is working on its files. This crate never knows which runtime asks,
//! and never changes a repository.

mod claims;
mod policy;
mod request;
mod scope;

pub use crate::claims::{Claim, Claims, Holder, Taken};
pub use crate::policy::{Policy, Review, Violation};
pub use crate::request::Request;
pub use crate::scope::TaskScope;

/// Names the policy file that hooks enforce. `pulse run --policy` sets it.
pub const POLICY_VARIABLE: &str = "PULSE_POLICY";

#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum Decision {
    /// Pulse does not object. The runtime's own permission checks still apply.
    NoObjection,
    /// The call may go ahead, and the agent should be told this.
    Warn(String),
    /// The call must not run. The text says which rule stopped it, and what to do instead.
    Deny(String),
}
