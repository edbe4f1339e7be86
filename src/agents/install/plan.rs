//! What installing would change in one host's files. All of it is worked out before anything is
//! written.

use std::path::Path;

use super::change::Change;
use super::command::{HookCommand, HookFlags};
use super::files::{companions, hooks_file, is_our_companion};
use super::receipts;
use super::receipts::Receipts;
use super::uninstall::without_callgate;
use crate::agents::hosts::Host;
use crate::agents::hosts::sandbox::{Limits, Sandbox};
use crate::error::Result;
use crate::gate::Gate;
use crate::input::read_verbatim;
use crate::store::Store;

/// The changes for one host, the file of hooks first. Some may change nothing.
pub struct Plan {
    pub host: Host,
    pub changes: Vec<Change>,
    /// The flags that the hook keeps from the earlier one.
    pub kept: Vec<String>,
}

impl Plan {
    pub fn new(host: Host, project: Option<&Path>, flags: &HookFlags) -> Result<Self> {
        let HookCommand { hook, kept } = HookCommand::new(host, project, flags)?;
        let path = hooks_file(host, project)?;
        let before = read_verbatim(&path)?;
        let after = host.with_hook(before.as_deref(), &path, &hook)?;
        let mut changes = vec![Change {
            path,
            before,
            after: Some(after),
        }];
        if project.is_none() {
            for (path, text) in companions(host) {
                let before = read_verbatim(&path)?;
                // A file of that name that is the user's own stays.
                if before.as_deref().is_none_or(is_our_companion) {
                    changes.push(Change {
                        path,
                        before,
                        after: Some(text.to_owned()),
                    });
                }
            }
        }
        Ok(Self {
            host,
            changes,
            kept,
        })
    }

    /// Also sets the host's sandbox to follow the gate.
    pub fn add_sandbox(&mut self, sandbox: &dyn Sandbox, gate: &Gate) -> Result<()> {
        let Some(path) = sandbox.file() else {
            return Ok(());
        };
        if self.changes.iter().all(|change| change.path != path) {
            let text = read_verbatim(&path)?;
            self.changes.push(Change {
                path: path.clone(),
                before: text.clone(),
                after: text,
            });
        }
        if let Some(change) = self.changes.iter_mut().find(|change| change.path == path) {
            change.after =
                Some(sandbox.turn_on(change.after.as_deref(), &path, &Limits::of(gate))?);
        }
        Ok(())
    }

    pub fn real_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| change.before != change.after)
    }

    /// Makes one of the changes, with a receipt.
    pub fn apply(&self, change: &Change, store: &Store) -> Result<()> {
        let original = without_callgate(
            &change.path,
            change.before.as_deref(),
            &Receipts::read(store)?,
        )?;
        receipts::apply(change, original, store)
    }
}
