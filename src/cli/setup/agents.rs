//! What `setup` changes in one agent's files, and the proof that it works.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::agents::hosts::Host;
use crate::agents::hosts::sandbox::{
    Limits, {self},
};
use crate::agents::install::examine::is_on_path;
use crate::cli::hook::Behaviour;
use crate::cli::{Shared, install};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::source::read_text;
use crate::store::receipts::Change;
use crate::text::visible;

pub struct Plan {
    pub host: Host,
    pub changes: Vec<Change>,
}

/// With a gate, the host's sandbox is set to follow it.
pub fn plan(
    host: Host,
    behaviour: &Behaviour,
    sandboxed: Option<&Gate>,
    shared: &Shared,
) -> Result<Plan> {
    let (hook, _) = install::command::hook(host, None, behaviour, shared)?;
    let mut changes = install::changes(host, None, &hook)?;
    if let Some((gate, path)) = sandboxed.zip(sandbox::file(host)) {
        if let Some(tool) = ["bwrap", "socat"]
            .into_iter()
            .find(|tool| cfg!(target_os = "linux") && host == Host::Claude && !is_on_path(tool))
        {
            warn!(
                "warning: Claude Code's sandbox needs `{tool}`, and Claude Code will not start until that is installed"
            );
        }
        if changes.iter().all(|change| change.path != path) {
            let text = read_text(&path)?;
            changes.push(Change {
                path: path.clone(),
                before: text.clone(),
                after: text,
            });
        }
        for change in changes.iter_mut().filter(|change| change.path == path) {
            change.after = Some(sandbox::turn_on(
                host,
                change.after.as_deref(),
                &path,
                &Limits::of(gate),
            )?);
        }
    } else if sandboxed.is_some() {
        say!("{} has no sandbox that callgate can set up", host.name());
    }
    changes.retain(|change| change.before != change.after);
    Ok(Plan { host, changes })
}

/// Runs the command that the host's file now holds, on a call that must be denied. The call itself never runs.
pub fn prove(Plan { host, changes }: &Plan, shared: &Shared) -> Result<()> {
    let (name, file) = (host.name(), install::hooks_file(*host, None)?);
    let failure = |cause: &str| {
        Error::new(format!("the {name} hook did not deny a test call: {cause}"))
            .help("`callgate doctor` may say why")
    };
    let unseen = "the settings hold no hook whose program's name starts with `callgate`";
    let hook = host
        .installed_in(&file)?
        .into_iter()
        .next()
        .ok_or_else(|| failure(unseen))?;
    let mut child = Command::new("/bin/sh")
        .args(["-c", &hook.command])
        .env("APPROVAL_LEDGER", "/dev/null")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": shared.store()?.rules.to_string_lossy(), "content": ""}});
    child
        .stdin
        .take()
        .map(|mut input| input.write_all(payload.to_string().as_bytes()));
    let output = child.wait_with_output()?;
    let said = String::from_utf8_lossy(if output.status.success() {
        &output.stdout
    } else {
        &output.stderr
    });
    if !output.status.success() || !said.contains(r#""deny""#) || said.contains("(error)") {
        return Err(failure(if said.trim().is_empty() {
            "it gave no opinion"
        } else {
            said.trim()
        }));
    }
    say!("{name}: the hook is installed, and denied a test call");
    for note in host.notes().iter().filter(|_| !changes.is_empty()) {
        say!("  - {note}");
    }
    for obstacle in host.obstacles(&file, shared.project_root().ok().as_deref()) {
        say!(
            "  not gated yet: {}; {}",
            visible(&obstacle.message),
            obstacle.help
        );
    }
    Ok(())
}
