//! `pulse capture`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use pulse_activity::capture::{self, Captured};
use pulse_activity::{CommandLine, Finished, Source};
use pulse_base::{Code, Result};

use super::recorder;
use super::shell::print_hint;
use crate::failure;
use crate::invocation::{Exit, Invocation};

/// Exits with the command's status, even if recording it fails.
pub(crate) fn run(words: &[OsString], invocation: &Invocation) -> Result<Exit> {
    let Captured { line, exit_code, duration, output, start_error } =
        capture::run(words, &invocation.env);
    if let Some(error) = start_error {
        failure::report(&error, false);
    }

    let finished = Finished { line: CommandLine(&line), exit_code, duration: Some(duration) };
    let recorded = invocation.home().and_then(|home| {
        recorder(&home, Source::Capture, invocation).command(finished, || Some(output))
    });
    let failed_in_terminal = exit_code != 0 && io::stderr().is_terminal();
    match recorded {
        Ok(recorded) => print_hint(recorded),
        // A script that reads the command's stderr must find nothing else there.
        Err(error) if error.code == Code::NoProject && !failed_in_terminal => {}
        Err(error) => invocation.warn(error.within("the command was not recorded")),
    }
    Ok(Exit::Child(u8::try_from(exit_code).unwrap_or(1)))
}
