//! The agent that reads what Pulse says, and the instruction files that it loads by itself.

use std::path::{Path, PathBuf};

use pulse_base::read_text;
use pulse_runtimes::{InstructionFiles, Runtime};
use pulse_store::Record;
use pulse_store::knowledge::body_of;

use crate::{Hit, Pulse};

/// Agents cut longer files short, so Pulse does not count on them holding one.
const LARGEST_FILE: usize = 20_000;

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

/// Whether the reader has an imported rule from its own files, at the latest once it reads `file`.
pub(crate) fn loads_on_reading(pulse: &Pulse, file: &Path, rule: &Record) -> bool {
    let runtime = pulse.reader.name.as_deref().and_then(Runtime::find);
    let Some(files) = runtime.map(|it| &it.instructions).filter(|_| rule.origin.is_some()) else {
        return false;
    };
    let subfolders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(pulse.cwd()));
    let nested = subfolders.filter(|_| files.loads_nested);
    let loaded = nested.flat_map(|folder| load(files, folder, folder)).collect();
    let source = rule.origin.as_ref().and_then(|origin| origin.path.as_ref());
    let is_own_rule = source.zip(files.rules_folder).is_some_and(|(path, folder)| {
        rule.repo.as_ref() == pulse.repo() && path.as_str().starts_with(folder)
    });
    is_own_rule
        || pulse.reader.file_with(rule).is_some()
        || Reader { name: None, loaded }.file_with(rule).is_some()
}

impl Reader {
    /// `name` is that of a runtime, or of an MCP client.
    pub(crate) fn named(name: &str, cwd: &Path, checkout: Option<&Path>) -> Self {
        let runtime = Runtime::find(name);
        let loaded =
            runtime.zip(checkout).map(|(runtime, root)| load(&runtime.instructions, cwd, root));
        Self { name: Some(name.to_owned()), loaded: loaded.unwrap_or_default() }
    }

    /// The loaded file that holds the whole text of an imported record.
    pub(crate) fn file_with(&self, record: &Record) -> Option<&Path> {
        record.origin.as_ref()?.path.as_ref()?;
        let holder = self.loaded.iter().find(|(_, text)| body_of(text).contains(&record.body));
        holder.map(|(file, _)| file.as_path())
    }
}

fn load(files: &InstructionFiles, cwd: &Path, root: &Path) -> Vec<(PathBuf, String)> {
    let read = |file: PathBuf| {
        let file =
            dunce::canonicalize(file).ok().filter(|it| it.starts_with(root) && it.is_file())?;
        read_text(&file, LARGEST_FILE).ok()?.map(|text| (file, text))
    };
    let first_in =
        |folder: &Path| files.names.iter().map(|name| folder.join(name)).find(|it| it.exists());
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    let folders = folders.take(if files.searches_parents { usize::MAX } else { 1 });
    let mut loaded: Vec<_> = folders.filter_map(first_in).filter_map(read).collect();

    if files.follows_includes {
        let included = loaded.iter().flat_map(|(file, text)| {
            let paths = text.lines().filter_map(|line| line.trim_end().strip_prefix('@'));
            paths.map(|path| file.with_file_name(path))
        });
        loaded.extend(included.filter_map(read).collect::<Vec<_>>());
    }
    loaded
}
