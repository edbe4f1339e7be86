//! Changing a file so that nothing is lost: under a lock, and all at once.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::policy::source::read_text;
use crate::world::view::CallView;

pub fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn lock(folder: &Path) -> std::io::Result<File> {
    File::open(folder).and_then(|folder| folder.lock().map(|()| folder))
}

/// Hands `change` the file's text (`None` if it is missing) and saves the text that it returns, if any.
pub fn update<T>(
    path: &Path,
    change: impl FnOnce(Option<&str>) -> Result<(Option<String>, T)>,
) -> Result<T> {
    let fail = |cause: std::io::Error| Error::io("save", path, cause);
    let real = CallView::current(&Call::shell("")).real(&std::path::absolute(path).map_err(fail)?);
    let real = real.ok_or_else(|| Error::io("save", path, "its links form a loop"))?;
    let folder = real.parent().unwrap_or(Path::new("/"));
    create_private_folder(folder).map_err(fail)?;
    // The file is about to be replaced, so the lock is on its folder.
    let lock = lock(folder).map_err(fail)?;
    let before = read_text(&real)?;
    let (after, outcome) = change(before.as_deref())?;
    if let Some(after) = after.filter(|after| Some(after) != before.as_ref()) {
        replace(&real, &after)
            .and_then(|()| lock.sync_all())
            .map_err(fail)?;
    }
    Ok(outcome)
}

fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let old = std::fs::metadata(path).ok();
    if old
        .as_ref()
        .is_some_and(|old| old.permissions().readonly() || !old.is_file())
    {
        return Err(std::io::Error::other(
            "it is read-only, or not a plain file",
        ));
    }
    // Under the lock one name will do, so a killed save leaves no growing litter.
    let draft = path.with_file_name(format!(
        ".{}.new",
        path.file_name().unwrap_or_default().to_string_lossy()
    ));
    std::fs::remove_file(&draft).ok();
    let write = || {
        let mut file = OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&draft)?;
        if let Some(old) = &old {
            // Only root can give a file away, and only root needs to.
            std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid())).ok();
            file.set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        std::fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(std::fs::remove_file(&draft)))
}
