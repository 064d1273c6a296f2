//! What every other crate stands on: errors, the environment, files, text and git.
//!
//! This crate knows nothing of projects or agents, and compiles no grammar.

mod decode;
mod environment;
mod error;
mod files;
mod format;
mod git;
pub mod lenient;
mod paths;
mod spelling;
pub mod units;
pub mod yaml;

pub use decode::decode;
pub use environment::Environment;
pub use error::{AtPath, Code, Error, Explain, Result};
pub use files::{
    Lock, check_json_size, conflict_line, create_private_dir, read_text, too_large,
    write_atomically, write_cache, write_private,
};
pub use format::check_format;
pub use git::{Checkout, Git, same_remote, without_credentials};
pub use paths::without_dots;
pub use spelling::{keys_of, misspelt_keys};
