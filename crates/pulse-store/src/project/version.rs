//! The format version of `project.yaml`, `relationships.yaml` and `layout.yaml`.

use std::path::Path;

use pulse_base::{Result, check_format, yaml};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Adding a key needs no new version, since every release preserves unknown keys.
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Version(u32);

impl Default for Version {
    fn default() -> Self {
        Self(FORMAT_VERSION)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    version: Version,
}

/// Reads one of a project's files. A newer format is reported in preference to a parse error.
pub(super) fn read<T: DeserializeOwned>(
    file: &Path,
    version_of: fn(&T) -> Version,
) -> Result<Option<T>> {
    let value = yaml::read(file);
    let version = match &value {
        Ok(value) => value.as_ref().map(version_of),
        Err(_) => yaml::read::<Header>(file)?.map(|header| header.version),
    };
    check_format(file, version.unwrap_or_default().0, FORMAT_VERSION)?;
    value
}
