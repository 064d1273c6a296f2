//! `pulse shell init`, and the command that its hooks call after each command line.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Subcommand, ValueEnum};
use pulse_activity::{CommandLine, Recording, Source, from_scrollback};
use pulse_base::{Environment, Error, Result};
use pulse_context::activity::{Finished, Recorded, Recorder};
use pulse_integrations::{Mode, Outcome};
use pulse_store::Home;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{self, Page, accent, dim};

/// How far back tmux is asked for a command's own line.
const SCROLLBACK_LINES: &str = "-2000";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the hooks, for a start-up file: eval "$(pulse shell init bash)"
    Init { shell: Shell },
    /// Record the command line in PULSE_COMMAND
    #[command(hide = true)]
    Record { status: i32, folder: PathBuf, microseconds: Option<String> },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub(super) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Init { shell } => {
            terminal::write_text(&shell.hooks(invocation.env.executable()), invocation.json)?
        }
        Command::Record { status, folder, microseconds } => {
            let duration =
                microseconds.and_then(|text| text.parse().ok()).map(Duration::from_micros);
            // Most folders are in no project, and no fault is worth a message at every prompt.
            print_hint(record(status, duration, &invocation.env.with_cwd(folder)).unwrap_or(None));
        }
    }
    Ok(Exit::Success)
}

/// Adds one line to the start-up file of `shell`, or of the user's login shell.
pub(crate) fn install(home: &Home, shell: Option<Shell>, mode: Mode) -> Result<Outcome> {
    let shell = shell.map_or_else(|| Shell::of_user(home.env()), Ok)?;
    let file = shell.startup_file(home.env());
    let line = |executable: &Path| shell.startup_line(executable);
    let mut outcome =
        pulse_integrations::connect_line(home, "shell", &file, line, "pulse shell init", mode)?;
    if !mode.dry_run {
        Recording::turn_on(home)?;
    }
    if Recording::read(home)? == Recording::Paused {
        outcome.to_do.push("recording is paused; run `pulse activity resume`".to_owned());
    }
    Ok(outcome)
}

pub(super) fn print_hint(recorded: Option<Recorded>) {
    let Some(Recorded { deserves_hint: true, has_output }) = recorded else { return };
    if io::stderr().is_terminal() {
        let mut page = Page::for_stderr();
        let hint = dim("pulse: tell your agent \"fix that\", or run ") + accent("pulse fix");
        let missing = dim("; for its output too, use ") + accent("pulse capture");
        page.line(if has_output { hint } else { hint + missing });
        terminal::write_stderr(&page.into_string());
    }
}

fn record(
    exit_code: i32,
    duration: Option<Duration>,
    env: &Environment,
) -> Result<Option<Recorded>> {
    let home = Home::locate(env)?;
    let typed = env.var_os("PULSE_COMMAND").unwrap_or_default().to_string_lossy();
    let line = CommandLine(&typed);
    if line.is_private() || pulse_context::is_paused(&home) {
        return Ok(None);
    }
    Recorder::new(&home, Source::Shell)
        .command(Finished { line, exit_code, duration }, || tmux_output(line, env))
}

/// What the command printed, if this is a pane of tmux.
fn tmux_output(line: CommandLine, env: &Environment) -> Option<String> {
    let pane = env.var("TMUX").and(env.var("TMUX_PANE"))?;
    let arguments = ["capture-pane", "-p", "-J", "-S", SCROLLBACK_LINES, "-t", pane];
    let screen = env.command("tmux").args(arguments).output().ok()?.stdout;
    from_scrollback(&String::from_utf8_lossy(&screen), line.0).map(str::to_owned)
}

impl Shell {
    fn of_user(env: &Environment) -> Result<Self> {
        let name = env.var_os("SHELL").and_then(|path| Path::new(path).file_stem()?.to_str());
        Self::from_str(name.unwrap_or("bash"), true).map_err(|_| {
            Error::invalid("shell", format!("Pulse has no hooks for {}", name.unwrap_or_default()))
                .hint("pass --shell bash, zsh or fish, or run commands with `pulse capture`")
        })
    }

    fn hooks(self, executable: &Path) -> String {
        let script = match self {
            Self::Bash => include_str!("../../../../../integrations/shell/pulse.bash"),
            Self::Zsh => include_str!("../../../../../integrations/shell/pulse.zsh"),
            Self::Fish => include_str!("../../../../../integrations/shell/pulse.fish"),
        };
        script.replace("@PULSE@", &self.quote(executable))
    }

    fn startup_file(self, env: &Environment) -> PathBuf {
        let folder = |variable, usual| env.absolute(env.var(variable).unwrap_or(usual));
        match self {
            // A terminal on macOS starts login shells, which do not read .bashrc.
            Self::Bash if cfg!(target_os = "macos") && env.absolute("~/.bash_profile").exists() => {
                env.absolute("~/.bash_profile")
            }
            Self::Bash => env.absolute("~/.bashrc"),
            Self::Zsh => folder("ZDOTDIR", "~").join(".zshrc"),
            Self::Fish => folder("XDG_CONFIG_HOME", "~/.config").join("fish/conf.d/pulse.fish"),
        }
    }

    /// Harmless once the executable has gone.
    fn startup_line(self, executable: &Path) -> String {
        let pulse = self.quote(executable);
        match self {
            Self::Bash => {
                format!(r#"if [ -x {pulse} ]; then eval "$({pulse} shell init bash)"; fi"#)
            }
            Self::Zsh => format!(r#"if [ -x {pulse} ]; then eval "$({pulse} shell init zsh)"; fi"#),
            Self::Fish => format!("if test -x {pulse}; {pulse} shell init fish | source; end"),
        }
    }

    fn quote(self, path: &Path) -> String {
        let path = path.to_string_lossy();
        match self {
            Self::Fish => format!("'{}'", path.replace('\\', r"\\").replace('\'', r"\'")),
            Self::Bash | Self::Zsh => format!("'{}'", path.replace('\'', r"'\''")),
        }
    }
}
