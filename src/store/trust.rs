//! Which project files the user has trusted, each by the digest of its exact content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Store, digest};
use crate::error::{Error, Result};
use crate::policy::source::read_text;
use crate::world::git;

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
struct Records {
    version: u32,
    projects: BTreeMap<String, String>,
}

impl Records {
    fn parse(text: Option<&str>, path: &Path) -> Result<Self> {
        let Some(text) = text else {
            return Ok(Self {
                version: VERSION,
                projects: BTreeMap::new(),
            });
        };
        let records: Self =
            serde_json::from_str(text).map_err(|cause| Error::io("read", path, cause))?;
        if records.version != VERSION {
            return Err(
                Error::io("read", path, format!("it has version {}", records.version))
                    .help("upgrade callgate"),
            );
        }
        Ok(records)
    }
}

impl Store {
    fn trust_file(&self) -> PathBuf {
        self.folder.join("trust.json")
    }

    /// Records that cannot be read trust nothing.
    pub fn is_trusted(&self, project_file: &Path, content: &str) -> bool {
        let path = self.trust_file();
        let records = read_text(&path).and_then(|text| Records::parse(text.as_deref(), &path));
        records.is_ok_and(|records| {
            keys(project_file)
                .iter()
                .any(|key| records.projects.get(key) == Some(&digest(content)))
        })
    }

    /// Trusts `content` for this file, or with `None` withdraws the trust.
    pub fn set_trust(&self, project_file: &Path, content: Option<&str>) -> Result<()> {
        let path = self.trust_file();
        super::atomic::update(&path, |text| {
            let mut records = Records::parse(text, &path)?;
            let [shared, own] = keys(project_file);
            records
                .projects
                .retain(|key, _| *key != shared && *key != own);
            records
                .projects
                .extend(content.map(|content| (shared, digest(content))));
            Ok((Some(serde_json::to_string_pretty(&records)? + "\n"), ()))
        })
    }
}

/// The file's place in the repository's main tree, which all worktrees share, and its own.
fn keys(file: &Path) -> [String; 2] {
    let shared =
        || Some(git::main_tree(file)?.join(file.strip_prefix(git::work_tree(file)?).ok()?));
    [shared().as_deref().unwrap_or(file), file].map(|path| path.to_string_lossy().into_owned())
}
