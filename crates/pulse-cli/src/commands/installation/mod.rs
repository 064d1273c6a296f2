//! The installation as a whole: setting it up, seeing it and checking it.

pub(super) mod doctor;
pub(super) mod setup;
pub(super) mod status;
