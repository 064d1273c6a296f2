//! `setup`, `status`, `overview` and `doctor`.

mod doctor;
mod scripting;
mod setup;
mod status;
