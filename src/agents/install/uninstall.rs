//! Taking out of a host's files all that callgate has put there.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::files::{companions, hooks_file, is_our_companion};
use crate::agents::hosts::Host;
use crate::agents::hosts::sandbox::Sandbox;
use crate::error::Result;
use crate::input::read_verbatim;
use crate::store::Store;
use crate::store::receipts::Change;

/// The files in which `install` and `setup` may have left something.
pub fn files_of(host: Host, project: Option<&Path>) -> Result<IndexSet<PathBuf>> {
    let mut files = IndexSet::from([hooks_file(host, project)?]);
    if project.is_none() {
        files.extend(companions(host).into_iter().map(|(path, _)| path));
        files.extend(host.sandbox().and_then(Sandbox::file));
    }
    Ok(files)
}

/// The files of all projects in which the hook was installed.
pub fn projects_files(host: Host, store: &Store) -> Result<Vec<PathBuf>> {
    let mut files: Vec<_> = store.receipts()?.into_keys().collect();
    files.retain(|file| {
        file.ancestors()
            .any(|root| host.settings_file(Some(root)).as_ref() == Some(file))
    });
    Ok(files)
}

/// `None` when the file holds nothing of callgate's.
pub fn removal(host: Host, path: PathBuf, store: &Store) -> Result<Option<Change>> {
    let before = read_verbatim(&path)?;
    let after = without_callgate(host, &path, before.as_deref(), store)?;
    Ok(if before == after {
        None
    } else {
        Some(Change {
            path,
            before,
            after,
        })
    })
}

/// A host's file, less all that callgate has put there. `None` stands for no file.
pub(super) fn without_callgate(
    host: Host,
    path: &Path,
    text: Option<&str>,
    store: &Store,
) -> Result<Option<String>> {
    let Some(text) = text else {
        return Ok(None);
    };
    let receipt = store.receipts()?.remove(path);
    if let Some(receipt) = &receipt
        && receipt.after.as_deref() == Some(text)
    {
        return Ok(receipt.before.clone());
    }
    if companions(host).iter().any(|(own, _)| own == path) {
        return Ok(if is_our_companion(text) {
            None
        } else {
            Some(text.to_owned())
        });
    }
    let Some(sandbox) = host
        .sandbox()
        .filter(|sandbox| sandbox.file().as_deref() == Some(path))
    else {
        return host.without_hook(text, path);
    };
    let text = match &receipt {
        Some(receipt) => sandbox.turn_off(text, receipt)?,
        None => text.to_owned(),
    };
    if host.settings_file(None).as_deref() == Some(path) {
        host.without_hook(&text, path)
    } else {
        Ok(Some(text))
    }
}
