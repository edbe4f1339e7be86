//! Which project files the user has trusted, each by the digest of its exact content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Store, digest};
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::world::view::CallView;

const VERSION: u32 = 1;

/// The content of `trust.json`.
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
        let Ok(records) = read_text(&path).and_then(|text| Records::parse(text.as_deref(), &path))
        else {
            return false;
        };
        let digest = digest(content);
        keys(project_file)
            .iter()
            .any(|key| records.projects.get(key) == Some(&digest))
    }

    /// What the person was shown when they last trusted this file, unless an earlier release took
    /// that trust.
    pub fn last_trusted(&self, project_file: &Path) -> Option<String> {
        read_text(&self.copy_of(project_file)).ok()?
    }

    pub fn keep_as_trusted(&self, project_file: &Path, shown: String) -> Result<()> {
        super::atomic::write(&self.copy_of(project_file), shown)
    }

    fn copy_of(&self, project_file: &Path) -> PathBuf {
        let [shared, _] = keys(project_file);
        self.folder.join("trusted").join(digest(&shared))
    }

    /// Trusts `content` for this file, or with `None` withdraws the trust.
    pub fn set_trust(&self, project_file: &Path, content: Option<&str>) -> Result<()> {
        let path = self.trust_file();
        super::atomic::update(&path, |text| {
            let mut records = Records::parse(text, &path)?;
            let [shared, own] = keys(project_file);
            records.projects.remove(&shared);
            records.projects.remove(&own);
            if let Some(content) = content {
                records.projects.insert(shared, digest(content));
            }
            Ok((Some(serde_json::to_string_pretty(&records)? + "\n"), ()))
        })
    }
}

/// The file's place in the repository's main tree, which all worktrees share, and its own. Release
/// 1 stored the second.
fn keys(file: &Path) -> [String; 2] {
    let shared = in_the_main_tree(file).unwrap_or(file.to_owned());
    [shared.as_path(), file].map(|path| path.to_string_lossy().into_owned())
}

fn in_the_main_tree(file: &Path) -> Option<PathBuf> {
    let view = CallView::here();
    let inside = file.strip_prefix(view.work_tree(file)?).ok()?;
    Some(view.repository(file)?.join(inside))
}
