//! Prints an error: as text on stderr, and under `--json` also on stdout.

use pulse_base::{Code, Error};
use serde::Serialize;

use crate::invocation::Exit;
use crate::terminal::{self, bad, warning};

#[derive(Serialize)]
struct Document<'a> {
    ok: bool,
    error: Failure<'a>,
}

#[derive(Serialize)]
struct Failure<'a> {
    code: Code,
    message: String,
    details: Option<&'a [String]>,
}

pub(crate) fn report(error: &Error, json: bool) -> Exit {
    terminal::print_to_stderr(|page| {
        page.line(bad("error: ") + &error.message);
        if let Some(hint) = &error.hint {
            page.line(warning(" hint: ") + hint);
        }
    });

    if json {
        let details = (!error.fields.is_empty()).then_some(error.fields.as_slice());
        let error = Failure { code: error.code, message: error.to_string(), details };
        // The cause is already on stderr, and there is nowhere else to report a second one.
        let _ = terminal::write_json(&Document { ok: false, error });
    }
    Exit::Failure
}
