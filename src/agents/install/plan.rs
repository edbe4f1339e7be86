//! What installing would change in one host's files. All of it is worked out before anything is
//! written.

use std::path::Path;

use super::change::Change;
use super::command::{HookCommand, HookFlags};
use super::files::{companions, hooks_file, is_our_companion};
use super::receipts::Receipts;
use super::uninstall::without_callgate;
use super::{owned, receipts};
use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::Hook;
use crate::error::Result;
use crate::gate::access::Access;
use crate::input::read_verbatim;
use crate::store::Store;

/// The changes for one host, the file of hooks first. Some may change nothing.
pub struct Plan {
    pub host: Host,
    pub changes: Vec<Change>,
    /// The flags that the hook keeps from the earlier one.
    pub kept: Vec<String>,
    hook: Hook,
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
            hook,
        })
    }

    /// Also sets the host's sandbox, in place of what callgate had set before. Returns where it
    /// differs from the lists.
    pub fn add_sandbox(&mut self, access: &Access, store: &Store) -> Result<Vec<String>> {
        let Some((sandbox, path)) = self
            .host
            .sandbox()
            .and_then(|sandbox| Some((sandbox, sandbox.file()?)))
        else {
            return Ok(Vec::new());
        };
        let before = read_verbatim(&path)?;
        let mut text = without_callgate(&path, before.as_deref(), &Receipts::read(store)?)?;
        if self.changes.iter().any(|change| change.path == path) {
            text = Some(self.host.with_hook(text.as_deref(), &path, &self.hook)?);
        }
        let written = sandbox.turn_on(text.as_deref(), &path, access)?;
        let settings_in = |text: Option<&str>| owned::settings_in(text?, &path).ok()?;
        let is_the_same =
            before.is_some() && settings_in(before.as_deref()) == settings_in(Some(&written.text));
        let after = if is_the_same {
            before.clone()
        } else {
            Some(written.text)
        };
        match self.changes.iter_mut().find(|change| change.path == path) {
            Some(change) => change.after = after,
            None => self.changes.push(Change {
                path,
                before,
                after,
            }),
        }
        Ok(written.notes)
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
