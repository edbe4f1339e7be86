//! The files that callgate keeps: finding them, reading them, and changing them safely.

pub mod atomic;
pub mod document;
#[cfg(all(feature = "cli", any(test, fuzzing)))]
pub mod edit_check;
pub mod ledger;
pub mod lines;
#[cfg(feature = "cli")]
pub mod receipts;
pub mod save;
pub mod service;
pub mod sessions;
pub mod trust;
pub mod watched;

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::policy::source::read_text;
use crate::world::with_home;

pub const FOLDER: &str = ".callgate";
const SYSTEM_FILE: &str = "/etc/callgate/approvals.yaml";
pub const FILE: &str = "approvals.yaml";

#[derive(Debug, Clone)]
pub struct Store {
    pub folder: PathBuf,
    pub rules: PathBuf,
    pub ledger: PathBuf,
    /// The organisation's files, which need not exist.
    pub system: Vec<PathBuf>,
}

impl Store {
    /// `rules` is the file that the command line names, if it names one.
    pub fn locate(rules: Option<&Path>) -> Result<Self> {
        let home = crate::world::home();
        let absolute = |path: &Path| {
            std::path::absolute(with_home(path, home.as_deref()))
                .map_err(|cause| Error::io("find", path, cause))
        };
        let named = |variable| {
            std::env::var_os(variable)
                .filter(|path| !path.is_empty())
                .map(|path| absolute(Path::new(&path)))
                .transpose()
        };
        let folder = named("CALLGATE_HOME")?.or_else(|| Some(home.as_ref()?.join(FOLDER)));
        let folder = folder.ok_or_else(|| {
            Error::new("cannot find the home folder").help("set HOME or CALLGATE_HOME")
        })?;
        Ok(Self {
            rules: rules
                .map(absolute)
                .transpose()?
                .or(named("USER_APPROVALS_PATH")?)
                .unwrap_or_else(|| folder.join(FILE)),
            ledger: named("APPROVAL_LEDGER")?.unwrap_or_else(|| folder.join("ledger.jsonl")),
            system: [PathBuf::from(SYSTEM_FILE)]
                .into_iter()
                .chain(named("CALLGATE_SYSTEM_RULES")?)
                .collect(),
            folder,
        })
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
    pub fn project_file(&self, root: &Path) -> Option<PathBuf> {
        let at =
            |folder: &Path| Some(folder.join(FOLDER).join(FILE)).filter(|file| may_exist(file));
        let file = at(root)
            .or_else(|| at(crate::world::git::work_tree(root).filter(|tree| *tree != root)?))?;
        let users = [
            Some(self.rules.clone()),
            Some(self.folder.join(FILE)),
            std::env::home_dir().map(|home| home.join(FOLDER).join(FILE)),
        ];
        let real = file.canonicalize().ok();
        (real.is_none()
            || users
                .into_iter()
                .flatten()
                .all(|users| users.canonicalize().ok() != real))
        .then_some(file)
    }
}

pub fn digest(text: &str) -> String {
    Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Only "no such file" means no rules. A folder that cannot be entered, or a link that leads nowhere, may hide some.
pub fn may_exist(file: &Path) -> bool {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    let is_dangling = || {
        file.parent()
            .is_some_and(|folder| folder.is_symlink() && !folder.exists())
    };
    file.symlink_metadata().map_or_else(
        |cause| !matches!(cause.kind(), NotFound | NotADirectory) || is_dangling(),
        |_| true,
    )
}
