//! A change to one of a host's files.

use std::path::PathBuf;

use serde::Deserialize;

use super::files::is_our_companion;
use crate::error::{Error, Result};
use crate::limits;
use crate::store::atomic;

/// One file's text before and after. `None` stands for no file.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    /// A file past the limit could not be read again, and so not be undone.
    pub(super) fn check_writable(&self) -> Result<()> {
        if self
            .after
            .as_ref()
            .is_some_and(|text| text.len() > limits::FILE_BYTES)
        {
            let cause = format!(
                "it would be larger than the limit of {} MiB",
                limits::FILE_BYTES >> 20
            );
            return Err(Error::io("save", &self.path, cause));
        }
        atomic::check_writable(&self.path).map_err(|cause| Error::io("save", &self.path, cause))
    }

    /// Fails, and changes nothing, if someone has written the file since it was read.
    pub(super) fn apply(&self) -> Result<()> {
        atomic::update(&self.path, |now| {
            if now != self.before.as_deref() {
                return Err(Error::io("save", &self.path, "it has just changed").help("try again"));
            }
            if self.after.is_none() {
                std::fs::remove_file(&self.path)
                    .map_err(|cause| Error::io("remove", &self.path, cause))?;
            }
            Ok((self.after.clone(), ()))
        })
    }

    /// Copies the file before it changes, and returns the copy's path. An earlier backup is never
    /// overwritten.
    pub fn back_up(&self) -> Result<Option<PathBuf>> {
        let Some(text) = self.before.as_ref().filter(|text| !is_our_companion(text)) else {
            return Ok(None);
        };
        self.check_writable()?;
        let mut backup = self.path.with_added_extension("bak");
        let mut number = 0;
        while backup.symlink_metadata().is_ok() {
            number += 1;
            backup = self.path.with_added_extension(format!("bak.{number}"));
        }
        atomic::write(&backup, text.clone())?;
        Ok(Some(backup))
    }
}
