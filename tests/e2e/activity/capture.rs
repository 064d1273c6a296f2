//! `pulse capture` changes nothing for the command or for the reader of its output.

use harness::{Sandbox, Signal, pulse_executable};

use super::{Shop, capture};

#[test]
fn streams_bytes_and_status_pass_through_unchanged() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let script = r"cat; printf '\033[31mno\033[0m\n' >&2; exit 7";

    let output = capture(&shop.web, &["sh", "-c", script]).stdin("in\r\nput").exits(7);

    assert_eq!(
        (output.stdout.as_str(), output.stderr.as_str()),
        ("in\r\nput", "\x1b[31mno\x1b[0m\n")
    );
    let failure = &shop.now()["failures"][0];
    assert_eq!(failure["exitCode"], 7);
    assert!(!failure["output"].as_str().unwrap().contains('\x1b'));
}

#[test]
fn on_a_terminal_the_command_has_one_too_and_ctrl_c_is_no_failure() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let script = r#"test -t 0 -a -t 1 -a -t 2 && printf '\033[32mname?\033[0m '
        read name </dev/tty; echo "hello $name at $(stty size)"; exec sleep 600"#;
    let mut terminal = capture(&shop.web, &["sh", "-c", script]).in_terminal();

    terminal.expect("name?");
    terminal.press("you\r");
    terminal.expect("hello you at 40 120");
    terminal.press("\x03");

    assert_eq!(terminal.finish().exit_code(), 130);
    assert!(
        terminal.raw().starts_with("\x1b[32mname?\x1b[0m you\r\nhello"),
        "{:?}",
        terminal.raw()
    );
    assert_eq!(shop.events()[0]["kind"], "command_stopped");
}

#[test]
fn a_signal_reaches_the_command() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut process = capture(&shop.web, &["sh", "-c", "echo up; exec sleep 600"]).spawn();
    assert_eq!(process.read_line(), "up");

    process.signal(Signal::TERM);

    assert_eq!(process.finish().status, Some(143));
}

#[test]
fn capture_ends_when_the_command_ends_or_its_output_is_closed() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    sandbox.put_on_path("pulse", &pulse_executable());
    let shell = |line| sandbox.program("sh").cwd(&shop.web.root).args(["-c", line]).ok().stdout;

    assert_eq!(shell("pulse capture -- yes | head -1"), "y\n");
    assert_eq!(shell("pulse capture -- seq 200000 | tail -1"), "200000\n");
    // The loop that is left running ends when nobody reads it.
    shell("pulse capture -- sh -c 'while echo more; do sleep 1; done &' >/dev/null");
}

#[test]
fn the_end_of_a_long_output_is_kept() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    capture(&shop.web, &["sh", "-c", "seq 100000; exit 1"]).fails();

    let now = shop.now();
    let output = now["failures"][0]["output"].as_str().unwrap();
    assert!(output.ends_with("\n99999\n100000") && output.len() <= 16 * 1024, "{}", output.len());
}

#[test]
fn the_command_runs_even_outside_any_project() {
    let sandbox = Sandbox::new();

    let output = sandbox.pulse(&["capture", "--", "sh", "-c", "echo ran; exit 3"]).exits(3);
    let missing = sandbox.pulse(&["capture", "--", "no-such-program"]).exits(127);

    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("ran\n", ""));
    assert!(missing.stderr.starts_with("error: cannot run no-such-program"), "{}", missing.stderr);
    assert!(!sandbox.pulse_home().exists());
}
