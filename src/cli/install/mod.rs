//! `callgate install`

pub mod command;
pub mod uninstall;

use std::path::{Path, PathBuf};

use super::Shared;
use super::hook::Behaviour;
use crate::agents::hosts::protocol::Hook;
use crate::agents::hosts::{Host, jsonc};
use crate::error::{Error, Result};
use crate::policy::source::read_text;
use crate::store::Store;
use crate::store::receipts::Change;
use crate::text::{home_as_tilde, shell_quoted};

#[derive(clap::Args)]
pub struct Place {
    /// Use this project's settings, not the user's
    #[arg(long)]
    project: bool,
    /// Print the settings as they would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Options {
    /// The agent
    host: Host,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    behaviour: Behaviour,
}

pub fn hooks_file(host: Host, project: Option<&Path>) -> Result<PathBuf> {
    host.settings_file(project)
        .ok_or_else(|| Error::new("cannot find the home folder").help("set HOME"))
}

pub fn run(
    Options {
        host,
        place,
        behaviour,
    }: &Options,
    shared: &Shared,
) -> Result<()> {
    // With a policy that does not load, the new hook would block every call.
    shared.service()?.base()?;
    let (store, project) = (
        shared.store()?,
        place.project.then(|| shared.project_root()).transpose()?,
    );
    let (file, project) = (hooks_file(*host, project.as_deref())?, project.as_deref());
    let (hook, kept) = command::hook(*host, project, behaviour, shared)?;
    for change in changes(*host, project, &hook)? {
        let name = home_as_tilde(&change.path);
        if change.before == change.after {
            if change.path == file {
                say!("the hook is already installed in {name}");
            }
        } else if place.dry_run {
            say!(
                "{name} would become:\n{}",
                change.after.as_deref().unwrap_or_default().trim_end()
            );
        } else {
            let backup = back_up(&change)?;
            apply(*host, &change, &store)?;
            say!(
                "{} {name}{backup}",
                if change.path == file {
                    "installed the hook in"
                } else {
                    "wrote"
                }
            );
        }
    }
    if !kept.is_empty() {
        say!("- Kept from the earlier hook: {kept}. To drop these, uninstall first.");
    }
    if place.dry_run {
        return Ok(());
    }
    let on_path = project.map(|_| "Whoever uses these settings needs `callgate` on their PATH.");
    for note in host.notes().iter().copied().chain(on_path) {
        say!("- {note}");
    }
    let own = shared
        .project_root()
        .ok()
        .filter(|_| *host == Host::Claude)
        .map(|root| host.settings_files(Some(&root)));
    let mut files: Vec<_> = host
        .rule_files()
        .into_iter()
        .chain(
            own.into_iter()
                .flatten()
                .filter(|file| jsonc::peek(file).get("permissions").is_some()),
        )
        .collect();
    files.dedup();
    for file in files {
        say!(
            "- To bring your existing rules along: callgate import {}",
            shell_quoted(&file.to_string_lossy())
        );
    }
    Ok(())
}

/// The hooks' file comes first.
pub fn changes(host: Host, project: Option<&Path>, hook: &Hook) -> Result<Vec<Change>> {
    let path = hooks_file(host, project)?;
    let before = read_text(&path)?;
    let mut changes = vec![Change {
        after: Some(host.with_hook(before.as_deref(), &path, hook)?),
        path,
        before,
    }];
    for (path, text) in companions(host).filter(|_| project.is_none()) {
        let before = read_text(&path)?;
        // A file of that name that is the user's own stays.
        changes.extend(
            before
                .as_deref()
                .is_none_or(is_our_companion)
                .then(|| Change {
                    path,
                    before,
                    after: Some(text.to_owned()),
                }),
        );
    }
    Ok(changes)
}

fn companions(host: Host) -> impl Iterator<Item = (PathBuf, &'static str)> {
    host.companions()
        .iter()
        .filter_map(move |(name, text)| Some((host.user_folder()?.join(name), *text)))
}

fn is_our_companion(text: &str) -> bool {
    text.contains("callgate's hook")
}

pub fn apply(host: Host, change: &Change, store: &Store) -> Result<()> {
    store.apply(
        change,
        uninstall::without_callgate(host, &change.path, change.before.as_deref(), store)?,
    )
}

/// Returns the words that tell of it. An earlier backup is never overwritten.
fn back_up(Change { path, before, .. }: &Change) -> Result<String> {
    if before.as_deref().is_none_or(is_our_companion) {
        return Ok(String::new());
    }
    let name = |number: usize| {
        path.with_added_extension(if number == 0 {
            "bak".to_owned()
        } else {
            format!("bak.{number}")
        })
    };
    let backup = (0..)
        .map(name)
        .find(|backup| backup.symlink_metadata().is_err())
        .unwrap_or_default();
    std::fs::copy(path, &backup).map_err(|cause| Error::io("write", &backup, cause))?;
    Ok(format!(" (the old file is {})", home_as_tilde(&backup)))
}
