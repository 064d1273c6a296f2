//! The format version of `project.yaml`, `relationships.yaml` and `layout.yaml`.

use std::path::Path;

use pulse_base::{Result, check_format, yaml};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A new key does not raise it, since every release keeps the keys that it does not know.
const FORMAT: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Version(u32);

impl Default for Version {
    fn default() -> Self {
        Self(FORMAT)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    version: Version,
}

/// Reads one of a project's files, and refuses a later format whether or not the rest parses.
pub(super) fn read<T: DeserializeOwned>(
    file: &Path,
    version_of: fn(&T) -> Version,
) -> Result<Option<T>> {
    let value = yaml::read(file);
    let version = match &value {
        Ok(value) => value.as_ref().map(version_of),
        Err(_) => yaml::read::<Header>(file)?.map(|header| header.version),
    };
    check_format(file, version.unwrap_or_default().0, FORMAT)?;
    value
}
