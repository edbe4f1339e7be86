//! `callgate uninstall`

use std::path::{Path, PathBuf};

use super::{Place, back_up, companions, hooks_file, is_our_companion};
use crate::agents::hosts::{Host, sandbox};
use crate::cli::Shared;
use crate::error::Result;
use crate::policy::source::read_text;
use crate::store::Store;
use crate::store::receipts::Change;
use crate::text::home_as_tilde;

#[derive(clap::Args)]
pub struct Options {
    /// The agent
    #[arg(required_unless_present = "all")]
    host: Option<Host>,
    /// Undo all that `setup` and `install` did to the agents' files. The policy and the ledger stay
    #[arg(long, conflicts_with_all = ["host", "project"])]
    all: bool,
    #[command(flatten)]
    place: Place,
}

pub fn run(Options { host, all, place }: &Options, shared: &Shared) -> Result<()> {
    let (store, project) = (
        shared.store()?,
        place.project.then(|| shared.project_root()).transpose()?,
    );
    let hosts = host.map_or(Host::ALL.to_vec(), |host| vec![host]);
    let (mut failure, mut has_changed) = (None, false);
    for host in hosts {
        let mut files = vec![hooks_file(host, project.as_deref())?];
        files.extend(
            companions(host)
                .map(|(path, _)| path)
                .chain(sandbox::file(host))
                .filter(|_| project.is_none()),
        );
        let is_a_projects = |path: &PathBuf| {
            *all && path
                .ancestors()
                .any(|root| host.settings_file(Some(root)).as_ref() == Some(path))
        };
        files.extend(store.receipts()?.into_keys().filter(is_a_projects));
        for path in indexmap::IndexSet::<_>::from_iter(files) {
            // One file that cannot be read must not keep the others as they are.
            match remove_from(host, path, &store, place.dry_run, !all) {
                Ok(changed) => has_changed |= changed,
                Err(error) => failure
                    .replace(error)
                    .into_iter()
                    .for_each(|earlier| warn!("error: {earlier}")),
            }
        }
    }
    match (failure, host) {
        (Some(error), _) => return Err(error),
        _ if has_changed => {}
        (_, Some(host)) => {
            say!(
                "there is no callgate hook in {}",
                home_as_tilde(&hooks_file(*host, project.as_deref())?)
            )
        }
        (_, None) => say!("no agent has a callgate hook"),
    }
    Ok(())
}

/// True when there was something to remove.
fn remove_from(
    host: Host,
    path: PathBuf,
    store: &Store,
    is_dry: bool,
    backs_up: bool,
) -> Result<bool> {
    let (before, name) = (read_text(&path)?, home_as_tilde(&path));
    let change = Change {
        after: without_callgate(host, &path, before.as_deref(), store)?,
        path,
        before,
    };
    match &change.after {
        after if *after == change.before => return Ok(false),
        Some(text) if is_dry => say!("{name} would become:\n{}", text.trim_end()),
        None if is_dry => say!("{name} would be removed"),
        after => {
            let backup = if backs_up && after.is_some() {
                back_up(&change)?
            } else {
                String::new()
            };
            store.undo(&change)?;
            say!("removed the hook from {name}{backup}");
        }
    }
    Ok(true)
}

/// A host's file, less all that callgate has put there. `None` stands for no file.
pub fn without_callgate(
    host: Host,
    path: &Path,
    text: Option<&str>,
    store: &Store,
) -> Result<Option<String>> {
    let (Some(text), receipt) = (text, store.receipts()?.remove(path)) else {
        return Ok(None);
    };
    let text = match receipt {
        Some(receipt) if receipt.after.as_deref() == Some(text) => return Ok(receipt.before),
        _ if companions(host).any(|(own, _)| own == path) => {
            return Ok((!is_our_companion(text)).then(|| text.to_owned()));
        }
        Some(Change { before, after, .. }) if sandbox::file(host).as_deref() == Some(path) => {
            sandbox::turn_off(host, text, path, before.as_deref(), after.as_deref())?
        }
        _ => text.to_owned(),
    };
    if path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        Ok(Some(text))
    } else {
        host.without_hook(&text, path)
    }
}
