//! `node bin/pulse.mjs` must behave exactly as the executable does.

use std::env;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use harness::{Repo, Signal, wait_for};

use super::*;

/// Runs `scenario` with the executable and with the shim, and returns what both gave.
#[track_caller]
fn the_same_in_both<T: PartialEq + std::fmt::Debug>(scenario: impl Fn(&Sandbox) -> T) -> T {
    let native = scenario(&tools::sandbox());
    let mut sandbox = tools::sandbox();
    through_shim(&mut sandbox);
    assert_eq!(scenario(&sandbox), native);
    native
}

fn shop(sandbox: &Sandbox) -> Repo<'_> {
    let repo = sandbox.repo("api", &[("billing.py", "def invoice_total(lines):\n    return 0\n")]);
    sandbox.project("shop", &[&repo]);
    repo
}

#[test]
fn output_status_and_input_are_the_same() {
    let outcomes = the_same_in_both(|sandbox| {
        let repo = shop(sandbox);
        let commands: [&[&str]; 6] = [
            &["--help"],
            &["--version"],
            &["search", "-", "--no-semantic"],
            &["search", "größe 合計", "--json"],
            &["no-such-command", "--json"],
            &["analyze"],
        ];
        commands.map(|arguments| {
            let output = repo.pulse(arguments).stdin("invoice total").output();
            (output.status, sandbox.portable(&output.stdout), sandbox.portable(&output.stderr))
        })
    });
    assert_eq!(outcomes.each_ref().map(|outcome| outcome.0.unwrap()), [0, 0, 0, 0, 1, 2]);
    assert!(outcomes[2].1.contains("billing.py:1"), "{outcomes:?}");
}

#[test]
fn a_program_that_pulse_starts_has_its_streams() {
    let outcome = the_same_in_both(|sandbox| {
        let script = "cat; echo complaint >&2; exit 7";
        let output =
            shop(sandbox).pulse(&["capture", "--", "sh", "-c", script]).stdin("typed\n").output();
        (output.status, output.stdout, output.stderr)
    });
    assert_eq!(outcome, (Some(7), "typed\n".to_owned(), "complaint\n".to_owned()));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let outcome = the_same_in_both(|sandbox| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.pulse(&["completions", "bash"]).into_command();
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        (output.status.code(), output.stderr)
    });
    assert_eq!(outcome, (Some(0), Vec::new()));
}

#[test]
fn a_question_is_answered_or_interrupted_at_the_terminal() {
    let ending = |keys| {
        the_same_in_both(|sandbox| {
            let mut terminal = shop(sandbox).pulse(&["setup"]).in_terminal();
            terminal.expect("downloads a model");
            terminal.press(keys);
            let status = terminal.finish();
            (status.success(), status.signal().map(str::to_owned))
        })
    };
    assert_eq!(ending("n\r"), (true, None));
    assert_eq!(ending("\x03"), (false, Some("Interrupt".to_owned())));
}

#[test]
fn a_command_that_handles_a_signal_gets_to_do_so() {
    for signal in [Signal::INT, Signal::TERM] {
        let ending = the_same_in_both(|sandbox| {
            let repo = shop(sandbox);
            let build = ["snapshot", "build", "--snapshot-version", "1", "--out", "shop.snapshot"];
            repo.pulse(&build).ok();
            let mut server =
                repo.pulse(&["snapshot", "serve", "shop.snapshot", "--port", "0"]).spawn();
            server.read_line();
            server.signal(signal);
            let status = wait_for("the server to end", || server.child.try_wait().unwrap());
            (status.code(), status.signal())
        });
        assert_eq!(ending, (Some(0), None));
    }
}

/// Runs other features' tests again, with every sandbox launching the shim.
#[test]
fn a_part_of_the_whole_suite_passes_through_it() {
    const MODULES: [&str; 2] = ["settings::", "semantic::embed_server::a_hook"];
    let mut suite = Command::new(env::current_exe().unwrap());
    suite.args(MODULES).env("PULSE_TEST_SHIM", package().join("bin/pulse.mjs"));
    let output = suite.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}");
    for module in MODULES {
        assert!(report.contains(&format!("test {module}")), "no test matches {module}:\n{report}");
    }
}
