//! Whether a path lies in the project, in a temporary folder, or elsewhere.

use std::path::{Path, PathBuf};

use super::view::CallView;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Project,
    Temp,
    Other,
}

impl Zone {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Temp => "temp",
            Self::Other => "other",
        }
    }
}

impl CallView {
    pub fn real_home(&self) -> Option<PathBuf> {
        self.real(self.home()?)
    }

    /// The root, unless that is the home folder or above it, which is nobody's project.
    pub fn project(&self) -> Option<&Path> {
        self.root().filter(|root| {
            root.parent().is_some() && !self.real_home().is_some_and(|home| home.starts_with(root))
        })
    }

    pub fn temp_folders(&self) -> impl Iterator<Item = PathBuf> {
        let folders = [Path::new("/tmp"), Path::new("/var/tmp"), &self.world.temp];
        folders
            .into_iter()
            .filter_map(|folder| self.real(folder))
            .filter(|folder| folder.parent().is_some())
    }

    /// Strictly inside a temporary folder. A home folder or a project that lies there is not temporary.
    pub fn is_temporary(&self, real: &Path) -> bool {
        let home = self.real_home();
        let is_inside = |temp: PathBuf| {
            let is_kept = |kept: &Path| {
                kept.starts_with(real) || (real.starts_with(kept) && kept.starts_with(&temp))
            };
            real.starts_with(&temp)
                && real != temp
                && !home
                    .as_deref()
                    .into_iter()
                    .chain(self.project())
                    .any(is_kept)
        };
        self.temp_folders().any(is_inside)
    }

    /// Git's own folder is no part of the work, and without a project nothing is opened at all.
    pub fn zone(&self, real: &Path) -> Zone {
        match self.project().map(|project| real.strip_prefix(project)) {
            Some(Ok(inside)) if !inside.iter().any(|name| name.eq_ignore_ascii_case(".git")) => {
                Zone::Project
            }
            Some(Err(_)) if self.is_temporary(real) => Zone::Temp,
            _ => Zone::Other,
        }
    }
}
