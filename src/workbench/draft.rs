//! A policy file's text that is not saved, loaded as that file would be.

use std::path::{Path, PathBuf};

use super::lint;
use crate::call::Location;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::gate::{Gate, Project};
use crate::policy::Policy;
use crate::policy::roles::FileRole;
use crate::store::service::Service;
use crate::store::{FOLDER, Store};

/// Whose file it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    User,
    /// It is named under `use` in the user's file.
    Used,
    Project,
    System,
}

pub struct Draft {
    /// The gate as it would be with this text.
    pub gate: Gate,
    /// What the text itself holds.
    pub policy: Policy,
    /// Where its tests run.
    pub here: Location,
    path: PathBuf,
}

impl Owner {
    /// A file that callgate does not know is taken for the user's, which may hold the most.
    pub fn of(path: &Path, service: &mut Service) -> Self {
        let store = service.store();
        if store.system.iter().any(|file| file == path) {
            Self::System
        } else if is_a_projects(path, store) {
            Self::Project
        } else if service
            .base()
            .is_ok_and(|gate| gate.policy().files().skip(1).any(|file| file == path))
        {
            Self::Used
        } else {
            Self::User
        }
    }

    /// The top-level keys that such a file may have.
    pub fn keys(self) -> &'static [&'static str] {
        let role = match self {
            Self::User => FileRole::User,
            Self::Used => FileRole::Used,
            Self::Project => FileRole::Project(Path::new("")),
            Self::System => FileRole::System,
        };
        role.keys().1
    }
}

fn is_a_projects(path: &Path, store: &Store) -> bool {
    let Some(folder) = path.parent() else {
        return false;
    };
    let is_in_the_home = crate::world::home().is_some_and(|home| folder == home.join(FOLDER));
    folder.ends_with(FOLDER)
        && folder != store.folder
        && path != store.rules
        && !is_in_the_home
        && !store.is_the_users(path)
}

impl Draft {
    pub fn load(
        text: &str,
        path: &Path,
        owner: Owner,
        service: &Service,
        here: &Location,
    ) -> Result<Self> {
        let mut here = here.clone();
        // A broken file of the user's is no fault of this one.
        let users_gate = || {
            service
                .clone()
                .base()
                .unwrap_or_else(|_| Gate::new(Policy::default()))
        };
        let (policy, gate) = match owner {
            Owner::User | Owner::Used => {
                let policy = if owner == Owner::User {
                    Policy::read(text, Some(path))
                } else {
                    Policy::read_used(text, path)
                }?
                .compiled()?;
                (policy.clone(), service.with_policy(policy).base()?)
            }
            Owner::Project => {
                let gate = users_gate();
                let policy = Policy::read_project(text, path, gate.policy())?.compiled()?;
                if path.parent().is_some_and(|folder| folder.ends_with(FOLDER)) {
                    here = Location::in_folder(path.ancestors().nth(2));
                }
                (
                    policy.clone(),
                    gate.with_project(Project {
                        policy,
                        is_trusted: true,
                    }),
                )
            }
            Owner::System => {
                let policy = Policy::read_system(text, path)?.compiled()?;
                (
                    policy.clone(),
                    Gate::new(Policy::default()).with_system(vec![policy]),
                )
            }
        };
        Ok(Self {
            gate,
            policy,
            here,
            path: path.to_owned(),
        })
    }

    /// Its failed tests and its lints.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let mut problems = lint::examine(&self.gate, &self.here);
        problems.retain(|problem| problem.file.as_deref() == Some(&self.path));
        problems
    }
}
