//! The allows that have been imported or revoked. `setup` adds none of them again, so one that a
//! person has taken out stays out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Store, atomic, digest};
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::policy::entry::Entry;

const VERSION: u32 = 1;

/// The content of `imported.json`.
#[derive(Serialize, Deserialize)]
pub struct KnownAllows {
    version: u32,
    /// The digest of each, with the policy file that it was in.
    allows: BTreeSet<String>,
}

impl KnownAllows {
    fn parse(text: Option<&str>, path: &Path) -> Result<Self> {
        let Some(text) = text else {
            return Ok(Self {
                version: VERSION,
                allows: BTreeSet::new(),
            });
        };
        match serde_json::from_str::<Self>(text) {
            Ok(known) if known.version == VERSION => Ok(known),
            _ => Err(
                Error::io("read", path, "it is damaged, or from a newer callgate")
                    .help("upgrade callgate, or delete it"),
            ),
        }
    }

    pub fn has(&self, allow: &Entry, store: &Store) -> bool {
        self.allows.contains(&key(allow, store))
    }
}

fn key(allow: &Entry, store: &Store) -> String {
    digest(&format!(
        "{}\n{}\n{}",
        store.rules.display(),
        allow.rule.long(),
        allow.scope
    ))
}

impl Store {
    fn imported_file(&self) -> PathBuf {
        self.folder.join("imported.json")
    }

    pub fn known_allows(&self) -> Result<KnownAllows> {
        let path = self.imported_file();
        KnownAllows::parse(read_text(&path)?.as_deref(), &path)
    }

    pub fn remember_allows<'e>(&self, entries: impl IntoIterator<Item = &'e Entry>) -> Result<()> {
        let allows = entries.into_iter().filter(|entry| entry.allows());
        let keys: Vec<_> = allows.map(|allow| key(allow, self)).collect();
        if keys.is_empty() {
            return Ok(());
        }
        let path = self.imported_file();
        atomic::update(&path, |text| {
            let mut known = KnownAllows::parse(text, &path)?;
            known.allows.extend(keys);
            Ok((Some(serde_json::to_string_pretty(&known)? + "\n"), ()))
        })
    }
}
