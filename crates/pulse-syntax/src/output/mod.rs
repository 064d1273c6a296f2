//! Stack frames and error lines, in a program's output or pasted into a prompt.
//!
//! [`file_mentions`] compiles no regex, so a hook can run it on every prompt. The other functions
//! compile their patterns on first use, and are meant for the output of a command.

mod errors;
mod frames;
mod mentions;

pub use self::errors::{check_failed, command_failed, is_check_failure, stated_error, summary};
pub use self::frames::{frames, quoted_symbols};
pub use self::mentions::file_mentions;

/// On the JVM, this introduces the exception that led to the one above.
const CAUSE: &str = "Caused by: ";

/// A source location as the text gives it. The file may not exist.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    /// With `/` as separator. It may be absolute, relative or only the end of a path.
    pub path: String,
    pub line: Option<u32>,
    pub symbol: Option<String>,
}
