//! Taking out of a host's files all that callgate has put there.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::change::Change;
use super::files::{companions, hooks_file, is_our_companion};
use super::owned;
use super::receipts::Receipts;
use crate::agents::hosts::sandbox::Sandbox;
use crate::agents::hosts::{Host, settings};
use crate::error::Result;
use crate::input::read_verbatim;
use crate::store::digest;

/// The files in which `install` and `setup` may have left something.
pub fn files_of(host: Host, project: Option<&Path>) -> Result<IndexSet<PathBuf>> {
    let mut files = IndexSet::from([hooks_file(host, project)?]);
    if project.is_none() {
        files.extend(companions(host).into_iter().map(|(path, _)| path));
        files.extend(host.sandbox().and_then(Sandbox::file));
    }
    Ok(files)
}

/// Its two texts are the same when the file holds nothing of callgate's.
pub fn removal(path: PathBuf, receipts: &Receipts) -> Result<Change> {
    let before = if path.exists() {
        read_verbatim(&path)?
    } else {
        None
    };
    let after = without_callgate(&path, before.as_deref(), receipts)?;
    Ok(Change {
        path,
        before,
        after,
    })
}

/// A host's file, less all that callgate has put there. `None` stands for no file.
pub fn without_callgate(
    path: &Path,
    text: Option<&str>,
    receipts: &Receipts,
) -> Result<Option<String>> {
    let Some(text) = text else {
        return Ok(None);
    };
    let receipt = receipts.files.get(path);
    // Removing a link would leave its target as it is.
    let may_go = !path.is_symlink();
    if let Some(receipt) = receipt
        && receipt.digest == digest(text)
        && (may_go || receipt.original.is_some())
    {
        return Ok(receipt.original.clone());
    }
    let Some(old) = owned::settings_in(text, path)? else {
        if !is_our_companion(text) && !settings::is_our_plugin(text) {
            return Ok(Some(text.to_owned()));
        }
        return Ok(if may_go { None } else { Some(String::new()) });
    };
    let mut new = old.clone();
    if let Some(receipt) = receipt {
        owned::take_back(&receipt.entries, &mut new);
    }
    settings::remove_hooks(&mut new);
    if new == old {
        return Ok(Some(text.to_owned()));
    }
    let rest = owned::rewrite(text, &new, path)?;
    let was_made_by_callgate = receipt.is_some_and(|receipt| receipt.original.is_none());
    Ok(if may_go && was_made_by_callgate && is_blank(&rest) {
        None
    } else {
        Some(rest)
    })
}

fn is_blank(text: &str) -> bool {
    let marks: String = text.split_whitespace().collect();
    ["", "{}", r#"{"version":1}"#].contains(&marks.as_str())
}
