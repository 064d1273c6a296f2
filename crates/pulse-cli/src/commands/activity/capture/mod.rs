//! `pulse capture`: runs a command as the shell would, and keeps the end of what it prints.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod relay;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::time::Instant;

use pulse_activity::{CommandLine, OUTPUT_READ, Source};
use pulse_base::{Code, Error, Result};
use pulse_context::activity::Finished;

use super::recorder;
use super::shell::print_hint;
use crate::failure;
use crate::invocation::{Exit, Invocation};

/// The last bytes of a command's output.
#[derive(Default)]
struct Tail(VecDeque<u8>);

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(OUTPUT_READ));
    }
}

/// Whatever happens to the record, the command runs and its status is Pulse's own.
pub(super) fn run(words: &[OsString], invocation: &Invocation) -> Result<Exit> {
    let started = Instant::now();
    let mut tail = Tail::default();
    let exit_code = relay::run(words, &invocation.env, &mut tail).unwrap_or_else(|cause| {
        let (error, exit_code) = cannot_start(&words[0], &cause);
        failure::report(&error, false);
        tail.push(error.message.as_bytes());
        exit_code
    });

    let line = command_line(words);
    let finished =
        Finished { line: CommandLine(&line), exit_code, duration: Some(started.elapsed()) };
    // A script that reads the command's stderr must find nothing else there.
    if let Err(error) = record(finished, tail, invocation)
        && (error.code != Code::NoProject || exit_code != 0 && io::stderr().is_terminal())
    {
        invocation.warn(error.within("the command was not recorded"));
    }
    Ok(Exit::Child(u8::try_from(exit_code).unwrap_or(1)))
}

fn record(finished: Finished, Tail(mut output): Tail, invocation: &Invocation) -> Result<()> {
    let output = || Some(String::from_utf8_lossy(output.make_contiguous()).into_owned());
    let recorded =
        recorder(&invocation.home()?, Source::Capture, invocation).command(finished, output)?;
    print_hint(recorded);
    Ok(())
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

/// The words as one would type them.
fn command_line(words: &[OsString]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@,+%".contains(c);
    let typed = words.iter().map(|word| match word.to_string_lossy() {
        word if !word.is_empty() && word.chars().all(is_plain) => word.into_owned(),
        word => shlex::try_quote(&word).unwrap_or_default().into_owned(),
    });
    typed.collect::<Vec<_>>().join(" ")
}
