//! `pulse policy` and `pulse claim`: limits on what agents may do, and which files they may edit.

pub(super) mod claim;
pub(super) mod policy;
