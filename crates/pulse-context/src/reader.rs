//! The agent that reads what Pulse says, and the instruction files that it loads by itself.

use std::path::{Path, PathBuf};

use pulse_base::read_text;
use pulse_store::Record;
use pulse_store::knowledge::body_of;

use crate::{Hit, Pulse};

/// Agents cut longer files short, so Pulse does not count on them holding one.
const LARGEST_FILE: usize = 20_000;

/// What an agent loads by default. Where that is in doubt it is left out, and the text is sent.
struct Habits {
    /// Its name as a runtime, and as an MCP client.
    names: &'static [&'static str],
    /// In each folder, the first of these that exists.
    files: &'static [&'static str],
    /// Whether it looks in every folder from the working directory up to the repository's root.
    looks_upwards: bool,
    /// Whether `@path` in such a file brings in another.
    follows_includes: bool,
}

const AGENTS: &[Habits] = &[
    Habits {
        names: &["claude", "claude-code"],
        files: &["CLAUDE.md", ".claude/CLAUDE.md"],
        looks_upwards: true,
        follows_includes: true,
    },
    Habits {
        names: &["codex", "codex-mcp-client"],
        files: &["AGENTS.override.md", "AGENTS.md"],
        looks_upwards: true,
        follows_includes: false,
    },
    Habits {
        names: &["gemini", "gemini-cli-mcp-client"],
        files: &["GEMINI.md"],
        looks_upwards: true,
        follows_includes: true,
    },
    Habits {
        names: &["opencode", "pi"],
        files: &["AGENTS.md", "CLAUDE.md"],
        looks_upwards: true,
        follows_includes: false,
    },
    Habits {
        names: &["hermes"],
        files: &[
            ".hermes.md",
            "HERMES.md",
            "AGENTS.override.md",
            "AGENTS.md",
            "CLAUDE.md",
            ".cursorrules",
        ],
        looks_upwards: false,
        follows_includes: false,
    },
];

#[derive(Debug, Clone, Default)]
pub(crate) struct Reader {
    pub(crate) name: Option<String>,
    /// Each file that it holds already, with its text.
    loaded: Vec<(PathBuf, String)>,
}

/// Whether the reader holds the file or the record of `hit` without Pulse's help.
pub(crate) fn has_loaded(pulse: &Pulse, hit: &Hit) -> bool {
    if pulse.reader.loaded.is_empty() {
        return false;
    }
    let Some(file) = &hit.file else { return false };
    match hit.record_type {
        None => pulse.reader.loaded.iter().any(|(loaded, _)| loaded == file),
        Some(_) => {
            let record = pulse.project().knowledge().read(file).ok().flatten();
            record.is_some_and(|record| pulse.reader.file_with(&record).is_some())
        }
    }
}

/// Replaces the text of an imported rule that the reader holds with where it has it from.
pub(crate) fn replace_if_loaded(pulse: &Pulse, rule: &mut Record) {
    if let Some(file) = pulse.reader.file_with(rule) {
        rule.body =
            format!("As in {}, which is loaded already.", pulse.path_from_here(file).display());
    }
}

impl Reader {
    /// `name` is that of a runtime, or of an MCP client.
    pub(crate) fn named(name: &str, cwd: &Path, checkout: Option<&Path>) -> Self {
        let habits = AGENTS.iter().find(|habits| habits.names.contains(&name));
        let loaded = habits.zip(checkout).map(|(habits, root)| habits.load(cwd, root));
        Self { name: Some(name.to_owned()), loaded: loaded.unwrap_or_default() }
    }

    /// The loaded file that holds the whole text of an imported record.
    pub(crate) fn file_with(&self, record: &Record) -> Option<&Path> {
        record.origin.as_ref()?.path.as_ref()?;
        let holder = self.loaded.iter().find(|(_, text)| body_of(text).contains(&record.body));
        holder.map(|(file, _)| file.as_path())
    }
}

impl Habits {
    fn load(&self, cwd: &Path, root: &Path) -> Vec<(PathBuf, String)> {
        let read = |file: PathBuf| {
            let file =
                dunce::canonicalize(file).ok().filter(|it| it.starts_with(root) && it.is_file())?;
            read_text(&file, LARGEST_FILE).ok()?.map(|text| (file, text))
        };
        let first_in =
            |folder: &Path| self.files.iter().map(|name| folder.join(name)).find(|it| it.exists());
        let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
        let folders = folders.take(if self.looks_upwards { usize::MAX } else { 1 });
        let mut loaded: Vec<_> = folders.filter_map(first_in).filter_map(read).collect();

        if self.follows_includes {
            let included = loaded.iter().flat_map(|(file, text)| {
                let paths = text.lines().filter_map(|line| line.trim_end().strip_prefix('@'));
                paths.map(|path| file.with_file_name(path))
            });
            loaded.extend(included.filter_map(read).collect::<Vec<_>>());
        }
        loaded
    }
}
