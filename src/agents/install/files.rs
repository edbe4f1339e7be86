//! The files of a host that callgate writes.

use std::path::{Path, PathBuf};

use crate::agents::hosts::Host;
use crate::error::{Error, Result};
use crate::store::receipts::Change;

pub fn hooks_file(host: Host, project: Option<&Path>) -> Result<PathBuf> {
    host.settings_file(project)
        .ok_or_else(|| Error::new("cannot find the home folder").help("set HOME"))
}

/// Further files that the user's hook needs, each with its text.
pub fn companions(host: Host) -> Vec<(PathBuf, &'static str)> {
    let Some(folder) = host.user_folder() else {
        return Vec::new();
    };
    host.facts()
        .companions
        .iter()
        .map(|(name, text)| (folder.join(name), *text))
        .collect()
}

pub fn is_our_companion(text: &str) -> bool {
    text.contains("callgate's hook")
}

/// Copies the file before it changes, and returns the copy's path. An earlier backup is never
/// overwritten.
pub fn back_up(change: &Change) -> Result<Option<PathBuf>> {
    if change.before.as_deref().is_none_or(is_our_companion) {
        return Ok(None);
    }
    let mut backup = change.path.with_added_extension("bak");
    let mut number = 0;
    while backup.symlink_metadata().is_ok() {
        number += 1;
        backup = change.path.with_added_extension(format!("bak.{number}"));
    }
    std::fs::copy(&change.path, &backup).map_err(|cause| Error::io("write", &backup, cause))?;
    Ok(Some(backup))
}
