//! `setup`, `status`, `overview` and `doctor`.

mod doctor;
mod first_start;
mod scripting;
mod setup;
mod status;
