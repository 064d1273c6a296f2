//! What a command line means: whether its status is a failure, and which runs repeat it.

use std::path::Path;

use itertools::Itertools;
use pulse_runtimes::shell::{self, commands};

use crate::event::Kind;

/// Programs whose exit status 1 means "no" or "nothing found", not a failure.
const QUESTIONS: &[&str] = &[
    "[", "[[", "ack", "ag", "cmp", "command", "diff", "egrep", "fgrep", "grep", "pgrep", "pkill",
    "rg", "test", "type", "which", "zgrep",
];
const GIT_QUESTIONS: &[&str] = &["check-ignore", "diff", "grep", "merge-base"];
/// 128 plus SIGINT, SIGPIPE, and the signals that suspend a job on Linux and macOS.
const STOPPED: &[i32] = &[130, 141, 145, 146, 147, 148];
/// `STATUS_CONTROL_C_EXIT`.
const STOPPED_ON_WINDOWS: i32 = 0xC000_013A_u32.cast_signed();

/// A line as it was typed at a shell.
#[derive(Debug, Clone, Copy)]
pub struct CommandLine<'a>(pub &'a str);

impl<'a> CommandLine<'a> {
    /// A leading space keeps a command out of the shell's history, and out of Pulse's.
    pub fn is_private(self) -> bool {
        self.0.starts_with(' ') || self.0.trim().is_empty()
    }

    /// Pulse's own commands are not the developer's work, and `pulse capture` records itself.
    pub fn runs_pulse(self) -> bool {
        commands(self.0).iter().any(|stage| program(stage) == "pulse")
    }

    /// Splits `cd DIR && rest` into the folder and the command that ran there.
    pub fn after_cd(self) -> Option<(String, Self)> {
        let (change, rest) = self.0.split_once("&&")?;
        match shlex::split(change)?.as_slice() {
            [cd, folder] if cd == "cd" => Some((folder.clone(), Self(rest.trim_start()))),
            _ => None,
        }
    }

    pub fn has_failed(self, exit_code: i32) -> bool {
        self.outcome(exit_code) == Kind::CommandFailed
    }

    pub(crate) fn outcome(self, exit_code: i32) -> Kind {
        match exit_code {
            0 => Kind::CommandOk,
            1 if commands(self.0).last().is_some_and(|stage| is_question(stage)) => Kind::CommandOk,
            STOPPED_ON_WINDOWS => Kind::CommandStopped,
            code if STOPPED.contains(&code) => Kind::CommandStopped,
            _ => Kind::CommandFailed,
        }
    }

    /// The words of the line, whatever its quoting and spacing.
    pub(crate) fn words(self) -> Vec<String> {
        let mut words = shell::words(self.0);
        words.retain(|word| word != "2>&1");
        words
    }

    /// The program and its subcommand, as in `cargo test` or `npm run build`.
    pub(crate) fn family(self) -> String {
        let stages = commands(self.0);
        let Some(stage) = stages.first() else { return String::new() };
        let arguments = stage.iter().skip(1).filter(|word| !word.starts_with('-'));
        let length = if stage.get(1).is_some_and(|word| word == "run") { 2 } else { 1 };
        let mut words =
            [program(stage)].into_iter().chain(arguments.take(length).map(String::as_str));
        words.join(" ")
    }
}

fn program(stage: &[String]) -> &str {
    let name = stage.first().and_then(|word| Path::new(word).file_name()?.to_str());
    name.unwrap_or_default().trim_end_matches(".exe")
}

fn is_question(stage: &[String]) -> bool {
    // `./test` is the developer's own script, not the shell's `test`.
    let is_local = stage[0].contains('/') && !stage[0].starts_with('/');
    match program(stage) {
        "git" => stage.get(1).is_some_and(|word| GIT_QUESTIONS.contains(&word.as_str())),
        name => !is_local && QUESTIONS.contains(&name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_failures_count_as_failures() {
        for (line, status, expected) in [
            ("cargo test", 101, Kind::CommandFailed),
            ("cargo test", 130, Kind::CommandStopped),
            ("vim notes.md", 148, Kind::CommandStopped),
            ("grep -r needle .", 1, Kind::CommandOk),
            ("grep -r needle missing", 2, Kind::CommandFailed),
            ("cat log 2>&1|LC_ALL=C /bin/grep 'a|b'", 1, Kind::CommandOk),
            ("git grep needle", 1, Kind::CommandOk),
            ("git push", 1, Kind::CommandFailed),
            ("grep x list | python check.py", 1, Kind::CommandFailed),
            ("sh -c 'make | grep x'", 1, Kind::CommandFailed),
            ("npm test", 1, Kind::CommandFailed),
            ("./test", 1, Kind::CommandFailed),
        ] {
            assert_eq!(CommandLine(line).outcome(status), expected, "{line}");
        }
    }

    #[test]
    fn quoting_and_spacing_do_not_make_another_command() {
        let typed = CommandLine(r#"pytest  -k "a b" 2>&1"#);
        assert_eq!(typed.words(), CommandLine("pytest -k 'a b'").words());
        assert_ne!(typed.words(), CommandLine("pytest -k a b").words());
    }

    #[test]
    fn a_family_is_the_program_and_its_subcommand() {
        assert_eq!(CommandLine("RUST_LOG=1 cargo test -p api login").family(), "cargo test");
        assert_eq!(CommandLine("npm run build -- --watch").family(), "npm run build");
        assert_eq!(CommandLine("/usr/bin/make -j4 | tail").family(), "make");
    }

    #[test]
    fn pulse_is_recognised_only_as_a_program() {
        assert!(CommandLine("cd api && ~/bin/pulse capture -- make | tee log").runs_pulse());
        assert!(CommandLine("pulse fix").runs_pulse());
        assert!(!CommandLine("cargo test -p pulse").runs_pulse());
    }

    #[test]
    fn a_leading_cd_names_the_folder() {
        let (folder, rest) = CommandLine("cd 'my api' && make && ./run").after_cd().unwrap();
        assert_eq!((folder.as_str(), rest.0), ("my api", "make && ./run"));
        assert!(CommandLine("make && cd out").after_cd().is_none());
    }
}
