//! Reading and writing files so that a crash, a full disk or a second process loses nothing.

mod atomic;
mod json;
mod lock;
mod text;

pub use atomic::write_cache;
pub use atomic::{create_private_dir, write_atomically, write_private};
pub use json::check_json_size;
pub use lock::Lock;
pub use text::read_text;
pub use text::{conflict_line, too_large};
