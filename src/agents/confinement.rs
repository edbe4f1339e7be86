//! Whether a host's sandbox follows the policy, and whether one call will run inside it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::hosts::protocol::Event;
use super::hosts::sandbox::Sandbox;
use super::hosts::{HookEvent, Host};
use super::processes;
use crate::analysis::catalog::table::REGISTRY_COMMANDS;
use crate::analysis::part::url::{UrlValue, find_in};
use crate::call::{Call, Location};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::access::{Access, Survey};
use crate::gate::decision::Decision;
use crate::input::read_text;
use crate::store::service::Service;
use crate::store::{Store, atomic};
use crate::text::cut_at;
use crate::verdict::Mode;

const VERSION: u32 = 1;

/// The content of `sandbox.json`: what `setup --sandbox` was told besides the policy.
#[derive(Serialize, Deserialize)]
pub struct Agreed {
    version: u32,
    /// Where it was run. Their files that can only be closed by name stay closed.
    pub projects: Vec<PathBuf>,
    pub registries: Vec<String>,
}

/// A host's sandbox, for one project.
pub enum State {
    Off,
    /// It is on, and callgate has not set it.
    NotCallgates,
    Looser(String),
    FollowsThePolicy,
}

impl Agreed {
    fn file(store: &Store) -> PathBuf {
        store.folder.join("sandbox.json")
    }

    pub fn exists(store: &Store) -> bool {
        Self::file(store).exists()
    }

    /// `None` before the first `setup --sandbox`.
    pub fn read(store: &Store) -> Result<Option<Self>> {
        let path = Self::file(store);
        let Some(text) = read_text(&path)? else {
            return Ok(None);
        };
        match serde_json::from_str::<Self>(&text) {
            Ok(agreed) if agreed.version == VERSION => Ok(Some(agreed)),
            _ => Err(
                Error::io("read", &path, "it is damaged, or from a newer callgate")
                    .help("upgrade callgate, or delete it"),
            ),
        }
    }

    pub fn nothing() -> Self {
        Self {
            version: VERSION,
            projects: Vec::new(),
            registries: Vec::new(),
        }
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        atomic::write(
            &Self::file(store),
            serde_json::to_string_pretty(self)? + "\n",
        )
    }

    /// The lists for the user's settings, which hold in all projects.
    pub fn access(&self, service: &mut Service, here: &Location) -> Result<Access> {
        let mut access = as_a_sandbox_sees_it(&service.gate_at(here)?).access(
            here,
            &self.registries,
            Survey::Everywhere,
        );
        for project in &self.projects {
            let there = Location::in_folder(Some(project));
            if let Ok(gate) = service.gate_at(&there) {
                access.add_closings_of(as_a_sandbox_sees_it(&gate).access(
                    &there,
                    &self.registries,
                    Survey::Project,
                ));
            }
        }
        Ok(access)
    }
}

/// yolo has no lists at all.
fn as_a_sandbox_sees_it(gate: &Gate) -> crate::gate::what_if::WhatIf {
    gate.what_if().mode(Mode::Normal).attended()
}

pub fn state(sandbox: &dyn Sandbox, gate: &Gate, here: &Location, store: &Store) -> State {
    examine(sandbox, gate, here, store).0
}

fn examine(sandbox: &dyn Sandbox, gate: &Gate, here: &Location, store: &Store) -> (State, Access) {
    let view = gate.view(here);
    let Some(project) = view.root().filter(|root| sandbox.is_on(Some(root))) else {
        return (State::Off, Access::default());
    };
    let Ok(Some(agreed)) = Agreed::read(store) else {
        return (State::NotCallgates, Access::default());
    };
    let access = as_a_sandbox_sees_it(gate).access(here, &agreed.registries, Survey::Project);
    let gap = access
        .gaps
        .first()
        .map(|gap| format!("it cannot enforce all of the policy: {gap}"));
    (
        gap.or_else(|| sandbox.why_looser(&access, project))
            .map_or(State::FollowsThePolicy, State::Looser),
        access,
    )
}

/// True only when that is certain. `decision` is the call's verdict outside a sandbox.
pub fn is_confined(
    event: &HookEvent,
    call: &Call,
    decision: &Decision,
    gate: &Gate,
    store: &Store,
) -> bool {
    // Where the host is about to prompt, the call is leaving the sandbox, or there is none.
    let (Some(sandbox), Event::BeforeTool) = (event.host.sandbox(), event.event) else {
        return false;
    };
    let (State::FollowsThePolicy, access) = examine(sandbox, gate, &call.location, store) else {
        return false;
    };
    sandbox.will_hold(&event.payload, call, decision, &access)
        && !sandbox.is_overridden_by(&processes::words_of(event.host.name()))
}

/// The hosts that the person's own tools fetch packages from. They are asked outside any project,
/// which could name its own.
pub fn registries() -> Vec<String> {
    let mut hosts = Vec::new();
    for question in REGISTRY_COMMANDS.iter() {
        let (line, marker) = cut_at(question, '>');
        let mut words = line.split(',');
        let answer = Command::new(words.next().unwrap_or_default())
            .args(words)
            .current_dir("/")
            .env("COLUMNS", "4000")
            .stdin(Stdio::null())
            .output();
        let Ok(answer) = answer else { continue };
        let text = String::from_utf8_lossy(&answer.stdout).replace([',', '|'], " ");
        let after = marker.map_or(Some(text.as_str()), |marker| {
            Some(text.split_once(&format!("{marker} <"))?.1)
        });
        if let Some(url) = find_in(after.unwrap_or_default())
            .first()
            .map(|url| UrlValue::new(url))
            .filter(UrlValue::is_web)
        {
            let host = url
                .port
                .map_or(url.host.clone(), |port| format!("{}:{port}", url.host));
            if !hosts.contains(&host) {
                hosts.push(host);
            }
        }
    }
    hosts
}

/// What this machine's sandboxes are built on, set to keep all files from being written.
const BARE_SANDBOX: &[&str] = if cfg!(target_os = "macos") {
    &[
        "sandbox-exec",
        "-p",
        "(version 1)(allow default)(deny file-write*)",
    ]
} else {
    &[
        "bwrap",
        "--ro-bind",
        "/",
        "/",
        "--unshare-net",
        "--unshare-pid",
        "--proc",
        "/proc",
        "--",
    ]
};

/// Fails with the cause, unless this machine can run the host's sandbox.
pub fn can_run(sandbox: &dyn Sandbox) -> Result<()> {
    match sandbox
        .needed_programs()
        .iter()
        .find(|program| !crate::environment::is_on_path(program))
    {
        Some(program) => Err(Error::new(format!(
            "it needs `{program}`, which is not installed"
        ))),
        None if sandbox.runner().is_some() => Ok(()),
        None => try_writing(BARE_SANDBOX, &tempfile::tempdir()?.path().join("probe")),
    }
}

/// After the settings are written: they follow the policy, and a command inside cannot write to
/// callgate's folder.
pub fn prove(host: Host, gate: &Gate, here: &Location, store: &Store) -> Result<()> {
    let Some(sandbox) = host.sandbox() else {
        return Ok(());
    };
    can_run(sandbox)?;
    match state(sandbox, gate, here, store) {
        State::FollowsThePolicy => try_writing(
            sandbox.runner().unwrap_or(BARE_SANDBOX),
            &store.folder.join("sandbox-probe"),
        ),
        State::Looser(why) => Err(Error::new(why)),
        State::Off | State::NotCallgates => Err(Error::new("its settings do not have it on")),
    }
}

/// The command must run, and its write must fail.
fn try_writing(runner: &[&str], file: &Path) -> Result<()> {
    let Some((program, words)) = runner.split_first() else {
        return Ok(());
    };
    let ran = Command::new(program)
        .args(words)
        .args(["/bin/sh", "-c", "echo ran; echo > \"$0\""])
        .arg(file)
        .stdin(Stdio::null())
        .output();
    let ran = ran.map_err(|cause| {
        Error::new(if cause.kind() == ErrorKind::NotFound {
            format!("`{program}` is not on the PATH, so it was not tried")
        } else {
            cause.to_string()
        })
    })?;
    if std::fs::remove_file(file).is_ok() {
        return Err(Error::new("a command inside it could write a closed file"));
    }
    if !ran.stdout.starts_with(b"ran") {
        let said = String::from_utf8_lossy(&ran.stderr);
        return Err(Error::new(format!(
            "`{program}` did not run a command: {}",
            crate::text::clip(said.trim(), 200)
        )));
    }
    Ok(())
}
