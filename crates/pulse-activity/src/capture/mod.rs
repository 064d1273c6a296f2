//! Runs a command as a shell would, and keeps the end of what it prints.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod relay;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::time::{Duration, Instant};

use itertools::Itertools;
use pulse_base::{Environment, Error};

use crate::OUTPUT_READ;

/// A command that has finished, or could not start.
pub struct Captured {
    /// The command line, quoted as it would be typed.
    pub line: String,
    pub exit_code: i32,
    pub duration: Duration,
    /// The end of its stdout and stderr. It is not masked yet.
    pub output: String,
    pub start_error: Option<Error>,
}

/// The last bytes of a command's output.
#[derive(Default)]
struct Tail(VecDeque<u8>);

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(OUTPUT_READ));
    }
}

/// Runs `words`, which must not be empty, with this process's input, output and signals.
pub fn run(words: &[OsString], env: &Environment) -> Captured {
    let started = Instant::now();
    let mut tail = Tail::default();
    let (start_error, exit_code) = match relay::run(words, env, &mut tail) {
        Ok(exit_code) => (None, exit_code),
        Err(cause) => {
            let (error, exit_code) = cannot_start(&words[0], &cause);
            tail.push(error.message.as_bytes());
            (Some(error), exit_code)
        }
    };
    let output = String::from_utf8_lossy(tail.0.make_contiguous()).into_owned();
    let (line, duration) = (command_line(words), started.elapsed());
    Captured { line, exit_code, duration, output, start_error }
}

/// The error, and the status that a shell gives for it.
fn cannot_start(program: &OsString, cause: &io::Error) -> (Error, i32) {
    let error = Error::new(format!("cannot run {}: {cause}", program.display()));
    match cause.kind() {
        io::ErrorKind::NotFound => {
            (error.hint("for a pipeline or an alias, use: pulse capture -- sh -c '…'"), 127)
        }
        _ => (error.hint("check that it is executable"), 126),
    }
}

fn command_line(words: &[OsString]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@,+%".contains(c);
    let mut typed = words.iter().map(|word| match word.to_string_lossy() {
        word if !word.is_empty() && word.chars().all(is_plain) => word.into_owned(),
        word => shlex::try_quote(&word).unwrap_or_default().into_owned(),
    });
    typed.join(" ")
}
