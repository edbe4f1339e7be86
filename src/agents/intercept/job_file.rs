//! The file through which `callgate run` and the front ends inside it talk.
//!
//! Its first line is the job, and each later one a note. `run` keeps it locked, so a file that is
//! made up, or whose run has ended, counts for nothing.

use std::fs::File;
use std::io;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::store::{Store, age_of, atomic, paths_in};
use crate::world::World;

pub const VARIABLE: &str = "CALLGATE_RUN";
const PREFIX: &str = "callgate-run-";
const SUFFIX: &str = ".job";
/// In callgate's folder.
const FOLDER: &str = "runs";

/// The file, as `run` holds it.
pub struct JobFile(NamedTempFile);

impl JobFile {
    /// Where callgate's folder cannot be written, only the variable leads to the file.
    pub fn create(first_line: &str, store: &Store) -> Result<Self> {
        let folder = store.folder.join(FOLDER);
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .rand_bytes(16)
            .append(true);
        let in_the_folder =
            atomic::create_private_folder(&folder).and_then(|()| builder.tempfile_in(&folder));
        let mut file = in_the_folder
            .or_else(|_| builder.tempfile())
            .map_err(|cause| Error::io("write in", &std::env::temp_dir(), cause))?;
        file.as_file().lock()?;
        writeln!(file, "{first_line}")?;
        remove_ended(&folder);
        Ok(Self(file))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Read through the open file, since the job may have removed its name.
    pub fn text(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.0.rewind()?;
        self.0.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The file that the variable names.
pub fn named() -> Option<PathBuf> {
    World::current().path_in(VARIABLE)?.canonicalize().ok()
}

pub fn all_in(store: &Store) -> Vec<PathBuf> {
    paths_in(&store.folder.join(FOLDER))
}

/// `None` unless a run holds the file now.
pub fn first_line(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    if !name.starts_with(PREFIX) || !name.ends_with(SUFFIX) || !path.is_file() {
        return None;
    }
    let file = File::open(path).ok()?;
    if !matches!(
        file.try_lock_shared(),
        Err(std::fs::TryLockError::WouldBlock)
    ) {
        return None;
    }
    BufReader::new(file).lines().next()?.ok()
}

pub fn append(path: &Path, line: &str) -> io::Result<()> {
    File::options()
        .append(true)
        .open(path)?
        .write_all(format!("{line}\n").as_bytes())
}

/// A run that is killed leaves its file. A new file may be about to get its lock.
fn remove_ended(folder: &Path) {
    for path in paths_in(folder) {
        if first_line(&path).is_none()
            && age_of(&path).is_some_and(|age| age > Duration::from_secs(60))
        {
            std::fs::remove_file(path).ok();
        }
    }
}
