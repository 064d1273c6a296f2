//! Reading and writing files so that a crash, a full disk or a second process loses nothing.

mod atomic;
mod json;
mod lock;
mod read;

pub use atomic::{create_private_dir, write_atomically, write_cache, write_private};
pub use json::check_json_size;
pub use lock::Lock;
pub use read::{read_bounded, read_file_bounded, read_text, too_large};
