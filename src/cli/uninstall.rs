//! `callgate uninstall`

use indexmap::IndexSet;

use super::flags::{Shared, Target};
use super::render;
use crate::agents::hosts::Host;
use crate::agents::install::change::Change;
use crate::agents::install::receipts::Receipts;
use crate::agents::install::{hooks_file, receipts, uninstall};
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
    let receipts = Receipts::read(&store)?;
    let mut files = IndexSet::new();
    for host in options.host.map_or(Host::ALL.to_vec(), |host| vec![host]) {
        files.extend(uninstall::files_of(host, project.as_deref())?);
    }
    if options.all {
        files.extend(receipts.files.keys().cloned());
    }
    let mut failures = Vec::new();
    let mut has_changed = false;
    for path in files {
        // One file that cannot be read must not keep the others as they are.
        match uninstall::removal(path, &receipts)
            .and_then(|change| carry_out(&change, &store, options))
        {
            Ok(was_there) => has_changed |= was_there,
            Err(error) => failures.push(error),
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
fn carry_out(change: &Change, store: &Store, options: &Options) -> Result<bool> {
    let has_ours = change.before != change.after;
    if options.target.dry_run {
        if has_ours {
            say!("{}", render::rehearsal(change));
        }
        return Ok(has_ours);
    }
    let backup = if has_ours && !options.all && change.after.is_some() {
        change.back_up()?
    } else {
        None
    };
    receipts::undo(change, store)?;
    let name = render::path(&change.path);
    match &change.after {
        _ if !has_ours => {}
        Some(_) => say!(
            "removed callgate's entries from {name}{}",
            render::backup(backup)
        ),
        None => say!("removed {name}"),
    }
    Ok(has_ours)
}
