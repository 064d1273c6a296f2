//! Replacing a file in one step: a reader, or a crash, sees all of the old or all of the new.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use crate::{AtPath, Result};

const DRAFT_PREFIX: &str = ".pulse-draft-";
/// No write takes this long, so an older draft was left by a process that was killed.
const DRAFT_LIFETIME: Duration = Duration::from_secs(600);
const MOST_LINKS: usize = 40;

/// Creates or replaces `path`, and its folders. A symlink stays a symlink, and permissions stay.
pub fn write_atomically(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path.as_ref(), content.as_ref(), 0o666).at("write", path)
}

/// Like [`write_atomically`], but a new file can be read by its owner alone.
pub fn write_private(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path.as_ref(), content.as_ref(), 0o600).at("write", path)
}

/// Saves something that can be worked out again: not synced, and a failure is no failure.
pub fn write_cache(path: &Path, value: &impl Serialize) {
    let write = || {
        create_private_dir(path.parent()?).ok()?;
        let mut draft =
            tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(path.parent()?).ok()?;
        draft.write_all(&serde_json::to_vec(value).ok()?).ok()?;
        draft.persist(path).ok()
    };
    write();
}

/// Creates a folder, and those above it, for its owner alone. Existing ones are left as they are.
pub fn create_private_dir(path: impl AsRef<Path>) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path).at("create", path)
}

fn replace(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    let target = follow_links(path)?;
    let folder = target.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;

    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = permissions_of_new_file(mode) {
        builder.permissions(permissions);
    }
    let mut draft = builder.prefix(DRAFT_PREFIX).tempfile_in(folder)?;
    if let Ok(old) = fs::metadata(&target) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    fail::fail_point!("store::write::opened", await_kill);
    fail::fail_point!("store::write::no-space", |_| Err(io::ErrorKind::StorageFull.into()));
    draft.as_file_mut().write_all(content)?;
    draft.as_file().sync_all()?;
    fail::fail_point!("store::write::drafted", await_kill);
    draft.persist(&target)?;
    fail::fail_point!("store::write::replaced", await_kill);

    // The file is in place; a folder that cannot be synced or tidied does not undo that.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    let _ = remove_abandoned_drafts(folder);
    Ok(())
}

/// Tells a crash test, by creating the file `sign`, that now is the time for SIGKILL.
#[allow(dead_code, reason = "fail points are compiled only into the tests' build")]
fn await_kill(sign: Option<String>) -> io::Result<()> {
    File::create(sign.unwrap_or_default())?;
    loop {
        std::thread::park();
    }
}

/// The file that `path` leads to, which need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symlinks go round in a circle"))
}

fn remove_abandoned_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
            && entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > DRAFT_LIFETIME)
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn permissions_of_new_file(mode: u32) -> Option<Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// On Windows a file inherits its folder's access list.
#[cfg(not(unix))]
fn permissions_of_new_file(_mode: u32) -> Option<Permissions> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_symlink_and_its_targets_permissions_survive() {
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("link"), folder.path().join("target"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
        symlink("target", &link).unwrap();

        write_atomically(&link, "new").unwrap();

        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
