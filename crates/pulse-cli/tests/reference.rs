//! The command reference is generated, and so must match the commands.

use std::process::Command;

#[test]
fn the_command_reference_is_current() {
    let output = Command::new(env!("CARGO_BIN_EXE_pulse")).arg("reference").output().unwrap();
    let generated = String::from_utf8(output.stdout).unwrap();
    let committed = include_str!("../../../docs/reference/commands.md").replace("\r\n", "\n");

    let difference = similar::TextDiff::from_lines(&committed, &generated);
    assert!(
        committed == generated,
        "docs/reference/commands.md is out of date; run `npm run generate`\n{}",
        difference.unified_diff()
    );
}
