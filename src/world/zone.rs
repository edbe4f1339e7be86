//! Whether a path lies in the project, in a temporary folder, or elsewhere.

use std::path::{Path, PathBuf};

use super::view::CallView;

/// The three kinds of place that `@in` tells apart.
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
        let root = self.root()?;
        let holds_home = self.real_home().is_some_and(|home| home.starts_with(root));
        if root.parent().is_none() || holds_home {
            None
        } else {
            Some(root)
        }
    }

    pub fn temp_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for folder in [Path::new("/tmp"), Path::new("/var/tmp"), &self.world.temp] {
            if let Some(real) = self.real(folder)
                && real.parent().is_some()
            {
                folders.push(real);
            }
        }
        folders
    }

    /// Strictly inside a temporary folder. A home folder or a project that lies there is not
    /// temporary.
    pub fn is_temporary(&self, real: &Path) -> bool {
        let home = self.real_home();
        for temp in self.temp_folders() {
            if !real.starts_with(&temp) || real == temp {
                continue;
            }
            let belongs_to = |kept: Option<&Path>| match kept {
                Some(kept) => {
                    kept.starts_with(real) || (real.starts_with(kept) && kept.starts_with(&temp))
                }
                None => false,
            };
            if !belongs_to(home.as_deref()) && !belongs_to(self.project()) {
                return true;
            }
        }
        false
    }

    /// Git's own folder is no part of the project. Without a project, everything is `Other`.
    pub fn zone(&self, real: &Path) -> Zone {
        let Some(project) = self.project() else {
            return Zone::Other;
        };
        match real.strip_prefix(project) {
            Ok(inside) if inside.iter().any(|name| name.eq_ignore_ascii_case(".git")) => {
                Zone::Other
            }
            Ok(_) => Zone::Project,
            Err(_) if self.is_temporary(real) => Zone::Temp,
            Err(_) => Zone::Other,
        }
    }
}
