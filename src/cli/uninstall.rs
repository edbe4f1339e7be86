//! `callgate uninstall`

use std::path::PathBuf;

use super::flags::{Shared, Target};
use super::render;
use crate::agents::hosts::Host;
use crate::agents::install::{back_up, hooks_file, uninstall};
use crate::error::Result;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Options {
    /// The agent
    #[arg(required_unless_present = "all")]
    host: Option<Host>,
    /// Undo all that `setup` and `install` did to the agents' files. The policy and the ledger stay
    #[arg(long, conflicts_with_all = ["host", "project"])]
    all: bool,
    #[command(flatten)]
    target: Target,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let store = shared.store()?;
    let project = options.target.project(shared)?;
    let hosts = options.host.map_or(Host::ALL.to_vec(), |host| vec![host]);
    let mut failures = Vec::new();
    let mut has_changed = false;
    for host in hosts {
        let mut files = uninstall::files_of(host, project.as_deref())?;
        if options.all {
            files.extend(uninstall::projects_files(host, &store)?);
        }
        for path in files {
            // One file that cannot be read must not keep the others as they are.
            match remove_from(host, path, &store, options) {
                Ok(was_there) => has_changed |= was_there,
                Err(error) => failures.push(error),
            }
        }
    }
    if let Some(last) = failures.pop() {
        for error in failures {
            warn!("error: {error}");
        }
        return Err(last);
    }
    match options.host {
        _ if has_changed => {}
        Some(host) => say!(
            "there is no callgate hook in {}",
            render::path(&hooks_file(host, project.as_deref())?)
        ),
        None => say!("no agent has a callgate hook"),
    }
    Ok(())
}

/// True when there was something to remove.
fn remove_from(host: Host, path: PathBuf, store: &Store, options: &Options) -> Result<bool> {
    let Some(change) = uninstall::removal(host, path, store)? else {
        return Ok(false);
    };
    if options.target.dry_run {
        say!("{}", render::rehearsal(&change));
        return Ok(true);
    }
    let backup = if !options.all && change.after.is_some() {
        back_up(&change)?
    } else {
        None
    };
    store.undo(&change)?;
    say!(
        "removed the hook from {}{}",
        render::path(&change.path),
        render::backup(backup)
    );
    Ok(true)
}
