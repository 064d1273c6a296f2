//! What holds for every command under `--json`.

use harness::Sandbox;

#[test]
fn help_and_scripts_are_the_text_of_one_document() {
    let sandbox = Sandbox::new();
    let commands: [&[&str]; 4] = [
        &["--version"],
        &["search", "--help"],
        &["completions", "zsh"],
        &["shell", "init", "bash"],
    ];
    for command in commands {
        let plain = sandbox.pulse(command).ok().stdout;
        assert_eq!(sandbox.pulse(command).json()["text"], plain, "{command:?}");
    }
}

#[test]
fn a_flag_with_no_command_is_a_usage_error() {
    let error = Sandbox::new().pulse(&[]).error();
    assert_eq!(error["code"], "usage");
    assert_eq!(error["message"], "a command is missing; --help lists them");
}
