//! `read`, `write`, `edit` and `ls`.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};

use pulse_base::{AtPath, write_atomically};
use schemars::JsonSchema;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::text_file::TextFile;
use crate::config::variables::MASK;
use crate::engine::Run;
use crate::frontend::Event;
use crate::tool::{Access, Action, Effect, ToolError, ToolOutput, Typed, diff};

/// Read a text file. Each line comes after its number and a tab, which are not part of it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Read {
    file_path: PathBuf,
    /// How many lines to skip.
    offset: Option<usize>,
    /// The most lines to return.
    limit: Option<usize>,
}

impl Typed for Read {
    const NAME: &str = "read";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let path = run.workspace().resolve(&self.file_path);
        let file = existing(&path)?;
        note_as_seen(run, &path, file.fingerprint)?;

        let (offset, total) = (self.offset.unwrap_or(0), file.text.lines().count());
        let end = total.min(offset.saturating_add(self.limit.unwrap_or(total)));
        if offset >= total {
            return Ok(format!("(The file has {total} lines.)"));
        }
        let mut page = String::new();
        for (line, number) in file.text.lines().zip(1usize..).take(end).skip(offset) {
            let _ = writeln!(page, "{number}\t{line}");
        }
        if end < total {
            let _ = write!(page, "({} more lines; continue with offset {end}.)", total - end);
        }
        Ok(page)
    }
}

/// Create a file, with its folders, or replace all of one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Write {
    file_path: PathBuf,
    content: String,
}

impl Typed for Write {
    const NAME: &str = "write";
    const ACCESS: Access = Access::AsksPermission;

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let path = run.workspace().resolve(&self.file_path);
        let file = TextFile::read(&path)?;
        refuse_if_changed(run, &path, file.as_ref())?;
        let content = file.as_ref().map(|file| file.with_own_endings(&self.content));
        let verb = if file.is_some() { "Replaced" } else { "Created" };
        save(run, &path, file, &content.unwrap_or(self.content)).await?;
        Ok(format!("{verb} {}.", run.workspace().label(&path)))
    }
}

/// Replace exact text in a file.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Edit {
    file_path: PathBuf,
    /// Must occur once, unless replaceAll is set.
    old_string: String,
    new_string: String,
    replace_all: Option<bool>,
}

impl Typed for Edit {
    const NAME: &str = "edit";
    const ACCESS: Access = Access::AsksPermission;

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        if self.old_string.is_empty() || self.old_string == self.new_string {
            return Err(ToolError::new("oldString must not be empty, nor the same as newString."));
        }
        let path = run.workspace().resolve(&self.file_path);
        let (file, label) = (existing(&path)?, run.workspace().label(&path));
        refuse_if_changed(run, &path, Some(&file))?;
        match file.replaced(&self.old_string, &self.new_string) {
            (_, 0) => Err(ToolError(format!(
                "oldString is not in {label}. Read the file and copy the text exactly."
            ))),
            (_, count @ 2..) if self.replace_all != Some(true) => Err(ToolError(format!(
                "oldString occurs {count} times in {label}. Add the lines around it, or set replaceAll."
            ))),
            (text, count) => {
                save(run, &path, Some(file), &text).await?;
                Ok(format!("Edited {label} in {count} place{}.", if count == 1 { "" } else { "s" }))
            }
        }
    }
}

/// List a folder. The names of folders end in a slash.
#[derive(Deserialize, JsonSchema)]
pub(super) struct List {
    /// The working directory, if left out.
    path: Option<PathBuf>,
}

impl Typed for List {
    const NAME: &str = "ls";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let folder = run.workspace().resolve(self.path.unwrap_or_default());
        let name = |entry: fs::DirEntry| {
            let slash = if entry.path().is_dir() { "/" } else { "" };
            format!("{}{slash}", entry.file_name().display())
        };
        let mut names: Vec<_> =
            fs::read_dir(&folder).at("list", &folder)?.flatten().map(name).collect();
        names.sort();
        Ok(names.join("\n"))
    }
}

fn existing(path: &Path) -> Result<TextFile, ToolError> {
    TextFile::read(path)?.ok_or_else(|| ToolError(format!("There is no file {}.", path.display())))
}

async fn save(
    run: &Run<'_>,
    path: &Path,
    old: Option<TextFile>,
    text: &str,
) -> Result<(), ToolError> {
    let blank = TextFile::empty();
    let before = old.as_ref().unwrap_or(&blank);
    if text.contains(MASK) && !before.text.contains(MASK) && old.is_some() {
        return Err(ToolError(format!("{MASK} stands for a real key. Use `edit` on other lines.")));
    }
    if fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(ToolError(format!("{} is read-only.", path.display())));
    }
    let bytes = before.encode(text)?;
    run.permit(&Action::Write { path, before: &before.text, after: text }).await?;
    // The file may have changed while the user was being asked for approval.
    if TextFile::read(path)? != old || run.workspace().resolve(path) != path {
        return Err(changed(path));
    }
    write_atomically(path, &bytes)?;
    note_as_seen(run, path, xxh3_64(&bytes))?;
    run.notify_effect(&Effect::Wrote { path });

    let mut diff = diff(&before.text, text);
    run.engine.withhold_keys(&mut diff);
    run.frontend.show(Event::FileChange { path: run.workspace().label(path), diff });
    Ok(())
}

fn seen_key(path: &Path) -> String {
    format!("seen:{}", path.display())
}

fn note_as_seen(run: &Run<'_>, path: &Path, fingerprint: u64) -> Result<(), ToolError> {
    Ok(run.session.remember(&seen_key(path), format!("{fingerprint:x}"))?)
}

fn refuse_if_changed(run: &Run<'_>, path: &Path, file: Option<&TextFile>) -> Result<(), ToolError> {
    match (run.session.recall::<String>(&seen_key(path)), file) {
        (Some(seen), Some(file)) if seen != format!("{:x}", file.fingerprint) => Err(changed(path)),
        _ => Ok(()),
    }
}

fn changed(path: &Path) -> ToolError {
    ToolError(format!("{} has changed since you read it. Read it again first.", path.display()))
}
