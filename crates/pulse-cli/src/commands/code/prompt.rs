//! The line editor: history, multi-line paste, and completion of commands.

use std::path::PathBuf;

use pulse_base::{Explain, Result, create_private_dir};
use pulse_code::Engine;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{
    Cmd, CompletionType, Config, Context, Editor, Helper, KeyCode, KeyEvent, Modifiers,
};

use super::slash::COMMANDS;

const MAX_HISTORY_LINES: usize = 1_000;

pub(super) struct Prompt {
    editor: Editor<Commands, FileHistory>,
    history: PathBuf,
}

impl Prompt {
    pub(super) fn open(engine: &Engine) -> Result<Self> {
        let home = engine.workspace().home();
        create_private_dir(home.code_dir())?;
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .max_history_size(MAX_HISTORY_LINES);
        let editor = config.and_then(|config| Editor::with_config(config.build()));
        let mut editor = editor.cannot("set up the terminal")?;
        editor.set_helper(Some(Commands));
        editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
        let history = home.code_history_file();
        // The file does not exist on first use.
        let _ = editor.load_history(&history);
        Ok(Self { editor, history })
    }

    /// `None` on Ctrl-C or Ctrl-D.
    pub(super) fn read(&mut self, typed_ahead: &str) -> Result<Option<String>> {
        match self.editor.readline_with_initial("› ", (typed_ahead, "")) {
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
            line => line.map(Some).cannot("read from the terminal"),
        }
    }

    pub(super) fn remember(&mut self, line: &str, engine: &Engine) {
        let mut line = line.to_owned();
        engine.withhold_keys(&mut line);
        // Failing to save history is harmless: the session also stores the prompt.
        let added = self.editor.add_history_entry(line);
        let _ = added.and_then(|_| self.editor.append_history(&self.history));
    }
}

struct Commands;

impl Completer for Commands {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        let names = COMMANDS.iter().filter_map(|(usage, _)| usage.split(' ').next());
        let matching = names.filter(|name| !typed.is_empty() && name.starts_with(typed));
        Ok((0, matching.map(Into::into).collect()))
    }
}

impl Hinter for Commands {
    type Hint = String;
}

impl Highlighter for Commands {}

impl Validator for Commands {}

impl Helper for Commands {}
