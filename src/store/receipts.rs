//! What `setup` and `install` changed in the hosts' files, so that it can be undone to the byte.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Store, atomic};
use crate::error::{Error, Result};
use crate::input::read_text;

const VERSION: u32 = 1;

/// One file's text before and after. `None` stands for no file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The content of `installed.json`.
#[derive(Debug, Serialize, Deserialize)]
struct Receipts {
    version: u32,
    files: BTreeMap<PathBuf, Change>,
    /// Folders that were made for them.
    folders: Vec<PathBuf>,
}

impl Receipts {
    fn parse(text: Option<&str>, path: &Path) -> Result<Self> {
        let Some(text) = text else {
            return Ok(Self {
                version: VERSION,
                files: BTreeMap::new(),
                folders: Vec::new(),
            });
        };
        match serde_json::from_str::<Self>(text) {
            Ok(receipts) if receipts.version == VERSION => Ok(receipts),
            _ => {
                let error = Error::io("read", path, "it is damaged, or from a newer callgate");
                Err(error.help("upgrade callgate, or delete it"))
            }
        }
    }
}

impl Change {
    /// Fails, and changes nothing, if someone has written the file since it was read.
    fn apply(&self) -> Result<()> {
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
}

impl Store {
    fn receipts_file(&self) -> PathBuf {
        self.folder.join("installed.json")
    }

    fn edit_receipts(&self, edit: impl FnOnce(&mut Receipts)) -> Result<()> {
        let path = self.receipts_file();
        atomic::update(&path, |text| {
            let mut receipts = Receipts::parse(text, &path)?;
            edit(&mut receipts);
            Ok((Some(serde_json::to_string_pretty(&receipts)? + "\n"), ()))
        })
    }

    pub fn receipts(&self) -> Result<BTreeMap<PathBuf, Change>> {
        let path = self.receipts_file();
        Receipts::parse(read_text(&path)?.as_deref(), &path).map(|receipts| receipts.files)
    }

    /// The receipt comes first, so that a failure half-way can be undone. `without` is the file
    /// without callgate.
    pub fn apply(&self, change: &Change, without: Option<String>) -> Result<()> {
        self.edit_receipts(|receipts| {
            for folder in change
                .path
                .ancestors()
                .skip(1)
                .take_while(|folder| !folder.exists())
            {
                receipts.folders.push(folder.to_owned());
            }
            receipts.files.insert(
                change.path.clone(),
                Change {
                    before: without,
                    ..change.clone()
                },
            );
        })?;
        change.apply()
    }

    pub fn undo(&self, change: &Change) -> Result<()> {
        change.apply()?;
        self.edit_receipts(|receipts| {
            receipts.files.remove(&change.path);
            receipts
                .folders
                .sort_by_key(|folder| std::cmp::Reverse(folder.components().count()));
            receipts
                .folders
                .retain(|folder| std::fs::remove_dir(folder).is_err() && folder.exists());
        })
    }
}
