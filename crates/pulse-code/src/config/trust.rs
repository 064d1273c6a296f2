//! The folders whose own plugins, tools and servers the user has agreed to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pulse_base::{Explain, Lock, Result, check_format, read_text, write_private};
use pulse_store::Home;
use serde::{Deserialize, Serialize};

use super::{MAX_FILE_BYTES, unreadable};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Trusted {
    version: u32,
    folders: BTreeSet<PathBuf>,
}

/// Trust does not extend to subfolders: a clone inside a trusted folder is somebody else's code.
pub(crate) fn is_trusted(home: &Home, folder: &Path) -> Result<bool> {
    Ok(read(home)?.folders.contains(folder))
}

pub(crate) fn set_trusted(home: &Home, folder: &Path, trusted: bool) -> Result<()> {
    let _lock = Lock::acquire(home.lock_file("code-trust"))?;
    let mut list = read(home)?;
    list.folders.remove(folder);
    list.folders.extend(trusted.then(|| folder.to_owned()));
    let json = serde_json::to_vec_pretty(&list).cannot("record the folder")?;
    write_private(home.code_trust_file(), json)
}

fn read(home: &Home) -> Result<Trusted> {
    let file = home.code_trust_file();
    let Some(text) = read_text(&file, MAX_FILE_BYTES)? else {
        return Ok(Trusted { version: FORMAT, folders: BTreeSet::new() });
    };
    let list: Trusted = serde_json::from_str(&text).map_err(|cause| unreadable(&file, cause))?;
    check_format(&file, list.version, FORMAT)?;
    Ok(list)
}
