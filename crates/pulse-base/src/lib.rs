//! What every other crate is built on: errors, the environment, files, text, git, and editing
//! JSON, TOML and YAML without losing comments.
//!
//! This crate knows nothing of projects or agents, uses no network and compiles no grammar.

mod clock;
mod concurrency;
mod decode;
pub mod edit;
mod environment;
mod error;
mod files;
mod git;
pub mod lenient;
mod paths;
mod plain_words;
mod spelling;
mod text;
pub mod units;
mod version;
pub mod yaml;

pub use clock::age_of;
pub use concurrency::at_once;
pub use decode::{TextEncoding, decode};
pub use environment::Environment;
pub use error::{AtPath, Code, Error, Explain, Result};
pub use files::{
    Lock, abandoned_drafts, check_json_size, clear_drafts, create_private_dir, has_too_many_values,
    is_draft, read_bounded, read_file_bounded, read_text, remove_file, rename, too_large,
    touch_folder, write_atomically, write_cache, write_private,
};
pub use git::{Checkout, Git, remote_identity, same_remote, without_credentials};
pub use paths::{real_path, without_dots};
pub use plain_words::in_plain_words;
pub use spelling::{keys_of, misspelt_keys};
pub use text::{conflict_line, find_word, has_word, is_identifier_char, split_frontmatter};
pub use version::check_format;
