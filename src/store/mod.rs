//! The files that callgate keeps: finding them, reading them, and changing them safely.

pub mod atomic;
pub mod document;
#[cfg(all(feature = "cli", any(test, fuzzing)))]
pub mod edit_check;
pub mod grants;
pub mod imported;
pub mod ledger;

pub mod passes;
pub mod save;
pub mod service;
pub mod sessions;
#[cfg(feature = "cli")]
pub mod starter;
pub mod trust;
pub mod watched;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::input::read_text;
use crate::policy::Policy;
use crate::world::view::CallView;
use crate::world::{World, from_home};
use crate::{environment, world};

pub const FOLDER: &str = ".callgate";
const SYSTEM_FILE: &str = "/etc/callgate/approvals.yaml";
pub const FILE: &str = "approvals.yaml";

/// Where callgate's files are.
#[derive(Debug, Clone)]
pub struct Store {
    pub folder: PathBuf,
    pub rules: PathBuf,
    pub ledger: PathBuf,
    /// The organisation's files, which need not exist.
    pub system: Vec<PathBuf>,
}

/// The files and folders that variables name in place of the usual ones.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct NamedPaths {
    pub folder: Option<PathBuf>,
    pub rules: Option<PathBuf>,
    pub ledger: Option<PathBuf>,
    pub system: Vec<PathBuf>,
}

pub const FOLDER_VARIABLE: &str = "CALLGATE_HOME";

pub const RULES_VARIABLE: &str = "USER_APPROVALS_PATH";

pub const LEDGER_VARIABLE: &str = "APPROVAL_LEDGER";

pub const SYSTEM_VARIABLE: &str = "CALLGATE_SYSTEM_RULES";

impl NamedPaths {
    pub fn in_the_environment() -> Result<Self> {
        let mut system = Vec::from_iter(named_by(SYSTEM_VARIABLE)?);
        system.extend(named_by(&environment::installed_name(SYSTEM_VARIABLE))?);
        Ok(Self {
            folder: named_by(FOLDER_VARIABLE)?,
            rules: named_by(RULES_VARIABLE)?,
            ledger: named_by(LEDGER_VARIABLE)?,
            system,
        })
    }

    /// Fills in what is missing from `other`. The system files of both count.
    pub fn or(self, other: Self) -> Self {
        Self {
            folder: self.folder.or(other.folder),
            rules: self.rules.or(other.rules),
            ledger: self.ledger.or(other.ledger),
            system: [self.system, other.system].concat(),
        }
    }
}

impl Store {
    /// `rules` is the file that the command line names, if it names one.
    pub fn locate(rules: Option<&Path>) -> Result<Self> {
        Self::at(NamedPaths::in_the_environment()?, rules)
    }

    pub fn at(named: NamedPaths, rules: Option<&Path>) -> Result<Self> {
        let Some(folder) = named.folder.or_else(|| Some(world::home()?.join(FOLDER))) else {
            return Err(Error::new("cannot find the home folder").help("set HOME or CALLGATE_HOME"));
        };
        let rules = match rules {
            Some(file) => absolute(file)?,
            None => named.rules.unwrap_or(folder.join(FILE)),
        };
        let system: IndexSet<_> = [PathBuf::from(SYSTEM_FILE)]
            .into_iter()
            .chain(named.system)
            .collect();
        Ok(Self {
            ledger: named.ledger.unwrap_or(folder.join("ledger.jsonl")),
            system: Vec::from_iter(system),
            folder,
            rules,
        })
    }

    pub fn has_a_system_file(&self) -> bool {
        self.system.iter().any(|file| may_exist(file))
    }

    /// The user's policy. A missing file is an empty one.
    pub fn policy(&self) -> Result<Policy> {
        Policy::read(
            &read_text(&self.rules)?.unwrap_or_default(),
            Some(&self.rules),
        )?
        .compiled()
    }

    /// The project's rule file: at its root, else at the Git root above that.
    pub fn project_file(&self, view: &CallView) -> Option<PathBuf> {
        let root = view.root()?;
        let mut file = root.join(FOLDER).join(FILE);
        if !may_exist(&file) {
            let work_tree = view.work_tree(root).filter(|tree| *tree != root)?;
            file = work_tree.join(FOLDER).join(FILE);
            if !may_exist(&file) {
                return None;
            }
        }
        if self.is_the_users(&file) {
            None
        } else {
            Some(file)
        }
    }

    /// Where the project's file is, or would be.
    pub fn project_file_to_write(&self, view: &CallView) -> Result<PathBuf> {
        let Some(root) = view.root() else {
            return Err(Error::new("the working directory is gone"));
        };
        let file = self
            .project_file(view)
            .unwrap_or(root.join(FOLDER).join(FILE));
        if Some(root) == view.home() || file == self.rules || root.parent().is_none() {
            return Err(
                Error::new("this folder is no project").help("go to a project's folder first")
            );
        }
        // A cloned link must not lead a save to some other file.
        if view.real(&file).as_ref() != Some(&file) {
            return Err(Error::io(
                "change",
                &file,
                "it is a link, or lies behind one",
            ));
        }
        Ok(file)
    }

    /// In the home folder, the file that looks like a project's is the user's own.
    pub fn is_the_users(&self, file: &Path) -> bool {
        let Ok(real) = file.canonicalize() else {
            return false;
        };
        let mut own = vec![self.rules.clone(), self.folder.join(FILE)];
        own.extend(world::home().map(|home| home.join(FOLDER).join(FILE)));
        own.iter()
            .any(|own| own.canonicalize().is_ok_and(|own| own == real))
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(from_home(path)).map_err(|cause| Error::io("find", path, cause))
}

fn named_by(variable: &str) -> Result<Option<PathBuf>> {
    World::current()
        .path_in(variable)
        .as_deref()
        .map(absolute)
        .transpose()
}

pub fn digest(text: &str) -> String {
    Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Only "no such file" means no rules. A folder that cannot be entered, or a link that leads
/// nowhere, may hide some.
pub fn may_exist(file: &Path) -> bool {
    let Err(cause) = file.symlink_metadata() else {
        return true;
    };
    let is_missing = matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    !is_missing
        || file
            .parent()
            .is_some_and(|folder| folder.is_symlink() && !folder.exists())
}

/// What a folder holds, in order of name. One that cannot be read holds nothing.
pub fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The time since a file was last written.
pub fn age_of(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok()
}
