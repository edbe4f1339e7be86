//! Changing a file so that nothing is lost: under a lock, and all at once.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::input::read_verbatim;
use crate::world::view::CallView;

pub fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn lock(folder: &Path) -> std::io::Result<File> {
    let folder = File::open(folder)?;
    folder.lock()?;
    Ok(folder)
}

/// Hands `change` the file's text, or `None` if it is missing. It saves the text that `change`
/// returns, if any, and passes on the outcome.
pub fn update<T>(
    path: &Path,
    change: impl FnOnce(Option<&str>) -> Result<(Option<String>, T)>,
) -> Result<T> {
    update_reading_with(read_verbatim, path, change)
}

/// As `update`, for a file that is not read in the usual way.
pub fn update_reading_with<T>(
    read: fn(&Path) -> Result<Option<String>>,
    path: &Path,
    change: impl FnOnce(Option<&str>) -> Result<(Option<String>, T)>,
) -> Result<T> {
    let fail = |cause: std::io::Error| Error::io("save", path, cause);
    let absolute = std::path::absolute(path).map_err(fail)?;
    let Some(real) = CallView::here().real(&absolute) else {
        return Err(Error::io("save", path, "its links form a loop"));
    };
    let folder = real.parent().unwrap_or(Path::new("/"));
    create_private_folder(folder).map_err(fail)?;
    // The file is about to be replaced, so the lock is on its folder.
    let lock = lock(folder).map_err(fail)?;
    std::fs::remove_file(draft_of(&real)).ok();
    let before = read(&real)?;
    let (after, outcome) = change(before.as_deref())?;
    if after != before
        && let Some(after) = after
    {
        replace(&real, &after).map_err(fail)?;
        lock.sync_all().map_err(fail)?;
    }
    Ok(outcome)
}

/// Saves `text`, whatever the file holds.
pub fn write(path: &Path, text: String) -> Result<()> {
    update(path, |_| Ok((Some(text), ())))
}

fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    check_writable(path)?;
    let old = std::fs::metadata(path).ok();
    let draft = draft_of(path);
    let saved =
        write_draft(&draft, text, old.as_ref()).and_then(|()| std::fs::rename(&draft, path));
    if saved.is_err() {
        std::fs::remove_file(&draft).ok();
    }
    saved
}

/// Fails for a file that `update` would not replace.
pub fn check_writable(path: &Path) -> std::io::Result<()> {
    if path
        .metadata()
        .is_ok_and(|old| old.permissions().readonly() || !old.is_file())
    {
        return Err(std::io::Error::other(
            "it is read-only, or not a plain file",
        ));
    }
    Ok(())
}

/// Under the lock one name will do, so a killed save leaves no growing litter.
fn draft_of(path: &Path) -> PathBuf {
    path.with_file_name(format!(
        ".{}.new",
        path.file_name().unwrap_or_default().to_string_lossy()
    ))
}

/// Removes what a killed save has left.
pub fn remove_draft(path: &Path) {
    let real = path.canonicalize().unwrap_or(path.to_owned());
    if let Some(Ok(_lock)) = real.parent().map(lock) {
        std::fs::remove_file(draft_of(&real)).ok();
    }
}

/// With the owner and the permissions of the `old` file.
fn write_draft(draft: &Path, text: &str, old: Option<&Metadata>) -> std::io::Result<()> {
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(draft)?;
    if let Some(old) = old {
        // Only root can give a file away, and only root needs to.
        std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid())).ok();
        file.set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()
}
