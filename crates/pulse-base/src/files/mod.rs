//! Reading and writing files so that a crash, a full disk or a second process loses nothing.

mod atomic;
mod drafts;
mod json;
mod lock;
mod read;
mod sharing;

pub use atomic::{create_private_dir, remove_file, write_atomically, write_cache, write_private};
pub use drafts::{abandoned_drafts, clear_drafts, is_draft, touch_folder};
pub use json::{check_json_size, has_too_many_values};
pub use lock::Lock;
pub use read::{read_bounded, read_file_bounded, read_text, too_large};
pub use sharing::rename;
