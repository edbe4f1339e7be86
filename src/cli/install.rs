//! `callgate install` and `callgate uninstall`

use std::path::{Path, PathBuf};

use super::Shared;
use super::hook::{Behaviour, Unmatched};
use crate::error::{Error, Result};
use crate::hosts::Host;
use crate::hosts::settings::{BLOCK_ON_FAILURE, Settings};
use crate::policy::source::read_text;
use crate::store::atomic;
use crate::text::{home_as_tilde, shell_quoted};

#[derive(clap::Args)]
pub struct Target {
    /// The agent
    host: Host,
    /// Use this project's settings, not the user's
    #[arg(long)]
    project: bool,
    /// Print the settings as they would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    behaviour: Behaviour,
}

pub fn install(options: &Options, shared: &Shared) -> Result<()> {
    let Options { target, behaviour } = options;
    // With a policy that does not load, the new hook would block every call.
    shared.service()?.base()?;
    let command = hook_command(target.host, behaviour, shared)? + if behaviour.observe { "" } else { BLOCK_ON_FAILURE };
    change(target, shared, ["installed the hook in", "the hook is already installed in"], |settings| {
        settings.install(&command, !behaviour.observe)
    })?;
    for note in target.host.notes().iter().filter(|_| !target.dry_run) {
        say!("- {note}");
    }
    for file in importable(shared).into_iter().filter(|_| target.host == Host::Claude && !target.dry_run) {
        say!("- To bring your existing rules along: callgate import {}", shell_quoted(&file.to_string_lossy()));
    }
    Ok(())
}

pub fn uninstall(target: &Target, shared: &Shared) -> Result<()> {
    change(target, shared, ["removed the hook from", "there is no callgate hook in"], |settings| {
        settings.uninstall();
        Ok(())
    })
}

fn hook_command(host: Host, behaviour: &Behaviour, shared: &Shared) -> Result<String> {
    let text = |path: PathBuf| {
        path.into_os_string()
            .into_string()
            .map_err(|path| Error::new(format!("{} is not UTF-8, so JSON cannot hold it", path.display())))
    };
    let mut words = vec![text(std::env::current_exe()?)?, "hook".to_owned(), host.name().to_owned()];
    let rules = shared.rules.as_ref().map(|_| shared.store().and_then(|store| text(store.rules))).transpose()?;
    let valued = [
        ("--rules", rules),
        ("--approval", shared.mode().map(|mode| mode.to_string())),
        ("--audience", shared.audience.map(|audience| audience.to_string())),
        ("--unmatched", (behaviour.unmatched == Unmatched::Ask).then(|| "ask".to_owned())),
    ];
    words.extend(valued.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten());
    words.extend(
        [("--unattended", shared.unattended), ("--observe", behaviour.observe)]
            .iter()
            .filter(|(_, is_on)| *is_on)
            .map(|(flag, _)| (*flag).to_owned()),
    );
    Ok(words.iter().map(|word| shell_quoted(word)).collect::<Vec<_>>().join(" "))
}

/// `said` is what to say when the file changes, and when it does not.
fn change(target: &Target, shared: &Shared, said: [&str; 2], edit: impl Fn(&mut Settings) -> Result<()>) -> Result<()> {
    let project = target.project.then(|| shared.project_root()).transpose()?;
    let file = target
        .host
        .settings_file(project.as_deref())
        .ok_or_else(|| Error::new("cannot find the home folder").help("set HOME"))?;
    let edited = |text: Option<&str>| -> Result<Option<String>> {
        let mut settings = Settings::parse(target.host, text, &file)?;
        let before = settings.json().clone();
        edit(&mut settings)?;
        (*settings.json() != before).then(|| settings.render(text.unwrap_or_default())).transpose()
    };
    let ([changed, unchanged], name) = (said, home_as_tilde(&file));
    match edited(read_text(&file)?.as_deref())? {
        None => say!("{unchanged} {name}"),
        Some(text) if target.dry_run => say!("{name} would become:\n{}", text.trim_end()),
        Some(_) => {
            let backup = atomic::update(&file, |text| Ok((edited(text)?, text.map(|_| back_up(&file)).transpose()?)))?;
            say!(
                "{changed} {name}{}",
                backup.map(|backup| format!(" (the old file is {})", home_as_tilde(&backup))).unwrap_or_default()
            );
        }
    }
    Ok(())
}

/// An earlier backup is never overwritten.
fn back_up(file: &Path) -> Result<PathBuf> {
    let name =
        |number: usize| file.with_added_extension(if number == 0 { "bak".to_owned() } else { format!("bak.{number}") });
    let backup = (0..).map(name).find(|backup| backup.symlink_metadata().is_err()).unwrap_or_default();
    std::fs::copy(file, &backup).map_err(|cause| Error::io("write", &backup, cause))?;
    Ok(backup)
}

/// Claude Code's settings files that hold permission rules.
fn importable(shared: &Shared) -> Vec<PathBuf> {
    let project = shared
        .project_root()
        .ok()
        .map(|root| ["settings.json", "settings.local.json"].map(|name| root.join(".claude").join(name)));
    let mut files: Vec<_> = Host::Claude.settings_file(None).into_iter().chain(project.into_iter().flatten()).collect();
    files.dedup();
    files.retain(|file| {
        let settings = read_text(file).and_then(|text| Settings::parse(Host::Claude, text.as_deref(), file));
        let has_rules = |permissions: &serde_json::Value| {
            crate::verdict::Verdict::WORDS
                .iter()
                .any(|list| permissions.get(list).and_then(|list| list.get(0)).is_some())
        };
        settings.is_ok_and(|settings| settings.json().get("permissions").is_some_and(has_rules))
    });
    files
}
