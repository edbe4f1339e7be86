//! Putting a gate together from the files on disk.

use std::path::Path;
use std::sync::Arc;

use super::Service;
use crate::call::Location;
use crate::error::{Error, Result};
use crate::gate::what_if::WhatIf;
use crate::gate::{Gate, Project, check_mode};
use crate::policy::Policy;
use crate::policy::packaged::GATES_FILES;
use crate::store::watched::Watched;
use crate::store::{Store, may_exist};
use crate::verdict::Mode;

/// Project and session files that are kept parsed.
const MOST_CACHED: usize = 256;

/// A gate whose guards also keep agents away from callgate's own files.
pub fn guarding_the_store(policy: Policy, store: &Store) -> Gate {
    let mut files = vec![store.rules.clone(), store.ledger.clone()];
    files.retain(|file| !file.starts_with(&store.folder));
    files.push(store.folder.clone());
    files.extend_from_slice(&store.system);
    Gate::new(policy).guarding(GATES_FILES, files)
}

impl Service {
    /// For many calls that are judged at one moment. Until the next pass begins, the gates follow
    /// the links in a rule's path only once.
    #[cfg(feature = "cli")]
    pub(crate) fn begin_a_pass(&mut self) {
        self.anchors = Some(std::sync::Arc::default());
        self.gates = None;
    }

    /// As `begin_a_pass`, where nothing is saved or set meanwhile. The files are then looked at
    /// only once, too.
    #[cfg(feature = "cli")]
    pub(crate) fn begin_a_pass_without_saves(&mut self) {
        self.begin_a_pass();
        self.gates = Some(std::collections::HashMap::new());
    }

    /// The gate without any project or session.
    pub(crate) fn base(&mut self) -> Result<Gate> {
        let gate = self
            .users_gate()?
            .with_anchors(self.anchors.clone())
            .with_audience(self.settings.audience)
            .with_unattended(self.settings.is_unattended)
            .with_confined(self.settings.is_confined)
            .with_system(self.system_files()?);
        let mode = match self.settings.mode.or(gate.policy().mode) {
            Some(mode) => mode,
            // Whoever has chosen no mode gets normal or, where that is ruled out, strict.
            None if check_mode(Mode::Normal, gate.system()).is_ok() => Mode::Normal,
            None => Mode::Strict,
        };
        if self.settings.is_autonomous {
            gate.in_mode(mode)
        } else {
            gate.with_mode(mode)
        }
    }

    /// The gate that stops what the system files stop, and nothing else. `None` without such a
    /// file.
    pub(crate) fn floor(&mut self) -> Result<Option<WhatIf>> {
        let files = self.system_files()?;
        if files.is_empty() {
            return Ok(None);
        }
        let gate = Gate::new(Policy::default())
            .with_audience(self.settings.audience)
            .with_unattended(self.settings.is_unattended)
            .with_confined(self.settings.is_confined)
            .with_system(files);
        Ok(Some(gate.what_if().mode(Mode::Yolo)))
    }

    /// The gate for calls that are made at `location`.
    pub(crate) fn gate_at(&mut self, location: &Location) -> Result<Gate> {
        if let Some(gate) = self.gates.as_ref().and_then(|gates| gates.get(location)) {
            return Ok(gate.clone());
        }
        let gate = self.load_gate_at(location)?;
        if let Some(gates) = self
            .gates
            .as_mut()
            .filter(|gates| gates.len() < MOST_CACHED)
        {
            gates.insert(location.clone(), gate.clone());
        }
        Ok(gate)
    }

    fn load_gate_at(&mut self, location: &Location) -> Result<Gate> {
        let mut gate = self.base()?;
        let session = if self.store.has_sessions() {
            location.session.as_deref()
        } else {
            None
        };
        // A mode that this process may not use leaves it with the one that it has.
        if let Some(session) = session
            && let Some(mode) = self.store.session_mode(session, gate.mode())?
            && check_mode(mode, gate.system()).is_ok()
        {
            // Where the command line names a mode too, the stricter holds.
            gate = gate.in_mode(self.settings.mode.map_or(mode, |named| named.min(mode)))?;
        }
        if gate.mode() != Mode::Yolo {
            if let Some(file) = self.store.project_file(&gate.view(location)) {
                let project = self.project(&file, gate.policy())?;
                gate = gate.with_project(project);
            }
            if let Some(session) = session {
                for grant in &self.session_policy(session)?.grants.entries {
                    gate.grant(grant.rule.clone(), grant.scope.clone());
                }
            }
        }
        for grant in &self.in_memory {
            gate.add_grant(grant.clone());
        }
        Ok(gate)
    }

    fn users_gate(&mut self) -> Result<Gate> {
        if let Some(gate) = &self.fixed {
            return Ok(gate.clone());
        }
        let Self {
            store,
            settings,
            user,
            ..
        } = self;
        user.refresh(&store.rules, |gate| gate.policy().is_stale());
        user.get(&store.rules, |text| {
            if text.is_none() && settings.needs_file {
                let error = Error::io("read", &store.rules, "there is no such file");
                return Err(error.help("check the path, or create it with `callgate init`"));
            }
            let policy = Policy::read(text.unwrap_or_default(), Some(&store.rules))?;
            let policy = if settings.is_lazy {
                policy
            } else {
                policy.compiled()?
            };
            Ok(guarding_the_store(policy, store))
        })
    }

    pub(super) fn system_files(&mut self) -> Result<Vec<Policy>> {
        let mut policies = Vec::new();
        for file in self.store.system.clone() {
            if !may_exist(&file) {
                continue;
            }
            policies.push(self.cached(&file).get(&file, |text| match text {
                Some(text) => Policy::read_system(text, &file)?.compiled(),
                None => Err(Error::io(
                    "read",
                    &file,
                    "its folder is a link that leads nowhere",
                )),
            })?);
        }
        Ok(policies)
    }

    /// A project's file is read with the user's catalog, so it is read again when that changes.
    fn project(&mut self, file: &Path, user: &Policy) -> Result<Project> {
        check_is_inside_its_project(file)?;
        let is_lazy = self.settings.is_lazy;
        let watched = self.cached(file);
        watched.refresh(file, |policy| {
            policy.is_stale() || !Arc::ptr_eq(&policy.catalog, &user.catalog)
        });
        let policy = watched.get(file, |text| {
            let policy = Policy::read_project(text.unwrap_or_default(), file, user)?;
            if is_lazy {
                Ok(policy)
            } else {
                policy.compiled()
            }
        })?;
        let has_allows = policy.rules.entries.iter().any(|entry| entry.allows());
        Ok(Project {
            is_trusted: has_allows && self.store.is_trusted(file, &policy.content()),
            policy,
        })
    }

    fn session_policy(&mut self, session: &str) -> Result<Policy> {
        let file = self.store.session_file(session);
        self.cached(&file).get(&file, |text| {
            Policy::read(text.unwrap_or_default(), Some(&file))
        })
    }

    fn cached(&mut self, file: &Path) -> &mut Watched<Policy> {
        if self.others.len() > MOST_CACHED {
            self.others.clear();
        }
        self.others.entry(file.to_owned()).or_default()
    }
}

/// An error quotes the file, so a cloned link to some secret must not be followed.
fn check_is_inside_its_project(file: &Path) -> Result<()> {
    let root = file.ancestors().nth(2).unwrap_or(file);
    let real = file
        .canonicalize()
        .map_err(|cause| Error::io("read", file, cause))?;
    if !real.starts_with(root) || !real.is_file() {
        return Err(Error::io(
            "read",
            file,
            "it is not a plain file inside the project",
        ));
    }
    Ok(())
}
