//! Reads the agent's configuration from the user's and the repository's `.pulse-coder/` folders.

pub(crate) mod definition;
pub(crate) mod format;
pub(crate) mod trust;
pub(crate) mod variables;

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use pulse_base::{Error, Result, read_text};
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::format::{Config, McpSection};

const CONFIG_NAMES: [&str; 3] = ["config.json", "config.yaml", "config.yml"];
const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    User,
    Repository,
}

/// A folder that may hold `.pulse-coder/`: the user's home, a checkout, or the working directory.
#[derive(Debug, Clone)]
pub(crate) struct ConfigRoot {
    pub(crate) folder: PathBuf,
    pub(crate) owner: Owner,
}

pub(crate) struct ConfigFile {
    pub(crate) path: PathBuf,
    pub(crate) config_root: ConfigRoot,
    pub(crate) config: Config,
}

impl ConfigRoot {
    /// The path `relative` under each of the agent's settings folders.
    pub(crate) fn paths(&self, relative: &str) -> [PathBuf; 2] {
        pulse_runtimes::code::SETTINGS_FOLDERS.map(|name| self.folder.join(name).join(relative))
    }

    /// An unreadable config file is an error, not a warning, because it may contain restrictions.
    pub(crate) fn config_files(&self, warnings: &mut Vec<String>) -> Result<Vec<ConfigFile>> {
        let mut files = Vec::new();
        for folder in self.paths("") {
            let servers = folder.join("mcp.json");
            match read_document(&servers).and_then(|found| typed::<McpSection>(found, &servers)) {
                Ok(mcp) => files.push((servers, Config { mcp, ..Config::default() })),
                Err(error) => warnings.push(error.to_string()),
            }
            for path in CONFIG_NAMES.map(|name| folder.join(name)) {
                let config: Config = typed(read_document(&path)?, &path)?;
                let ignored = |key| format!("{}: `{key}` is not a setting", path.display());
                warnings.extend(config.unknown_keys().map(ignored));
                files.push((path, config));
            }
        }
        files.retain(|(path, _)| path.is_file());
        let file = |(path, config)| ConfigFile { path, config_root: self.clone(), config };
        Ok(files.into_iter().map(file).collect())
    }

    pub(crate) fn scripts(&self) -> Vec<PathBuf> {
        let is_plugin = |name: &str| name.ends_with(".plugin.js") || name.ends_with(".plugin.mjs");
        self.paths("engine-plugins").iter().flat_map(|folder| files_in(folder, is_plugin)).collect()
    }
}

/// The files below `folder` whose name, in lower case, is `wanted`; sorted.
pub(crate) fn files_in(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    if !folder.is_dir() {
        return Vec::new();
    }
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .follow_links(true)
        .max_depth(Some(MAX_DEPTH))
        .filter_entry(|entry| {
            !["node_modules", ".git"].iter().any(|name| entry.file_name() == *name)
        })
        .sort_by_file_name(Ord::cmp)
        .build();
    walk.flatten()
        .filter(|entry| wanted(&entry.file_name().to_string_lossy().to_lowercase()))
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.is_file())
        .collect()
}

/// Null for a file that is absent or empty.
fn read_document(path: &Path) -> Result<Value> {
    let text = if path.is_file() { read_text(path, MAX_FILE_BYTES)? } else { None };
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(Value::Null) };
    if path.extension().is_some_and(|extension| extension == "json") {
        let parsed = jsonc_parser::parse_to_serde_value(&text, &Default::default());
        parsed.map_err(|cause| unreadable(path, cause))
    } else {
        parse_yaml(&text).map_err(|cause| unreadable(path, cause))
    }
}

/// Errors leave out the parser's source snippet, which could contain a token.
fn parse_yaml(text: &str) -> Result<Value, String> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| cause.to_string())
}

/// Treats a key with no value as absent.
fn drop_empty_keys(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    fields.retain(|_, value| !value.is_null());
    fields.values_mut().for_each(drop_empty_keys);
}

fn typed<T: DeserializeOwned + Default>(mut document: Value, path: &Path) -> Result<T> {
    if document.is_null() {
        return Ok(T::default());
    }
    drop_empty_keys(&mut document);
    serde_path_to_error::deserialize(document).map_err(|cause| Error {
        fields: vec![cause.path().to_string()],
        ..unreadable(path, cause)
    })
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid("config", format!("{}: {cause}", path.display()))
        .hint("correct the file, or move it away")
}
