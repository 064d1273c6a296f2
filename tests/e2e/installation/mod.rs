//! `setup`, `status`, `overview` and `doctor`.

mod doctor;
mod setup;
mod status;
