//! `installed.json`: what `setup` and `install` have changed in the hosts' files.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::change::Change;
use super::owned;
use super::owned::OwnedEntry;
use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::TrustMark;
use crate::error::{Error, Result};
use crate::store::{Store, atomic, digest};

const VERSION: u32 = 2;

/// The content of `installed.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipts {
    version: u32,
    pub files: BTreeMap<PathBuf, Receipt>,
    /// Folders that were made for them.
    folders: Vec<PathBuf>,
    /// For each mark of trust that a host has had: the content that it was given for.
    trusted: BTreeMap<String, String>,
}

/// What callgate has done to one file, in all its runs together.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    /// The file without callgate. `None` stands for no file.
    pub original: Option<String>,
    /// Of the file as callgate left it. While that holds, `original` brings back every byte.
    pub digest: String,
    pub entries: Vec<OwnedEntry>,
}

/// Version 1 kept each file's whole text, before and after.
#[derive(Deserialize)]
struct FirstFormat {
    files: BTreeMap<PathBuf, Change>,
    folders: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct AnyFormat {
    version: u32,
}

impl Receipt {
    fn new(path: &Path, original: Option<String>, after: &str) -> Self {
        let settings = |text: &str| {
            owned::settings_in(text, path)
                .ok()
                .flatten()
                .unwrap_or_default()
        };
        Self {
            entries: owned::between(
                &settings(original.as_deref().unwrap_or_default()),
                &settings(after),
            ),
            digest: digest(after),
            original,
        }
    }
}

impl Receipts {
    pub fn read(store: &Store) -> Result<Self> {
        let path = file_in(store);
        Self::parse(read_whole(&path)?.as_deref(), &path)
    }

    fn parse(text: Option<&str>, path: &Path) -> Result<Self> {
        let Some(text) = text else {
            return Ok(Self::default());
        };
        let read = match serde_json::from_str(text) {
            Ok(AnyFormat { version: 1 }) => serde_json::from_str(text).ok().map(Self::migrated),
            Ok(AnyFormat { version: VERSION }) => serde_json::from_str(text).ok(),
            _ => None,
        };
        read.ok_or_else(|| {
            Error::io("read", path, "it is damaged, or from a newer callgate")
                .help("upgrade callgate, or delete it")
        })
    }

    fn migrated(old: FirstFormat) -> Self {
        let mut receipts = Self {
            folders: old.folders,
            ..Self::default()
        };
        for (path, change) in old.files {
            let receipt = Receipt::new(&path, change.before, &change.after.unwrap_or_default());
            receipts.files.insert(path, receipt);
        }
        receipts
    }

    /// True when the host's mark was given for what the hook was before it changed.
    pub fn has_outdated(&self, mark: &TrustMark) -> bool {
        self.trusted
            .get(&mark.mark)
            .is_some_and(|content| *content != mark.content)
    }

    /// Before a change to `file`, which a host's marks would outlive.
    fn note_trust(&mut self, file: &Path) {
        for mark in Host::ALL.iter().flat_map(|host| host.trust_marks(file)) {
            self.trusted.entry(mark.mark).or_insert(mark.content);
        }
    }
}

fn file_in(store: &Store) -> PathBuf {
    store.folder.join("installed.json")
}

/// It holds whole files, so the limit on one file's size is not for it.
fn read_whole(path: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, cause)),
    }
}

fn edit(store: &Store, change: impl FnOnce(&mut Receipts)) -> Result<()> {
    let path = file_in(store);
    atomic::update_reading_with(read_whole, &path, |text| {
        let mut receipts = Receipts::parse(text, &path)?;
        receipts.version = VERSION;
        change(&mut receipts);
        Ok((Some(serde_json::to_string_pretty(&receipts)? + "\n"), ()))
    })
}

/// The receipt comes first, so that a failure half-way can be undone. `original` is the file
/// without callgate.
pub fn apply(change: &Change, original: Option<String>, store: &Store) -> Result<()> {
    let path = &change.path;
    change.check_writable()?;
    edit(store, |receipts| {
        receipts.note_trust(path);
        for folder in path
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.exists())
        {
            receipts.folders.push(folder.to_owned());
        }
        let receipt = Receipt::new(path, original, change.after.as_deref().unwrap_or_default());
        receipts.files.insert(path.clone(), receipt);
    })?;
    change.apply()
}

/// Makes a change that takes all of callgate's out of a file, and forgets that file.
pub fn undo(change: &Change, store: &Store) -> Result<()> {
    atomic::remove_draft(&change.path);
    if change.before != change.after {
        edit(store, |receipts| receipts.note_trust(&change.path))?;
        change.apply()?;
    }
    if !Receipts::read(store)?.files.contains_key(&change.path) {
        return Ok(());
    }
    edit(store, |receipts| {
        receipts.files.remove(&change.path);
        receipts
            .folders
            .sort_by_key(|folder| Reverse(folder.components().count()));
        receipts
            .folders
            .retain(|folder| std::fs::remove_dir(folder).is_err() && folder.exists());
    })
}
