//! The proof that an installed hook works.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use super::files::hooks_file;
use super::variables;
use crate::agents::hosts::Host;
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::store::ledger::Record;
use crate::store::{LEDGER_VARIABLE, Store};
use crate::verdict::{Reason, Verdict};

/// Runs the command that the host's file now holds, on a call that must be denied. The call itself
/// never runs.
pub fn prove(host: Host, store: &Store) -> Result<()> {
    let failure = |cause: &str| {
        Error::new(format!(
            "the {} hook did not deny a test call: {cause}",
            host.name()
        ))
        .help("`callgate doctor` may say why")
    };
    let Some(hook) = host
        .installed_in(&hooks_file(host, None)?)?
        .into_iter()
        .next()
    else {
        return Err(failure(
            "the settings hold no hook whose program's name starts with `callgate`",
        ));
    };
    let folder = tempfile::tempdir()?;
    let ledger = folder.path().join("ledger.jsonl");
    let ledger_in = |path: &str| variables::assigning(LEDGER_VARIABLE, path);
    let own = ledger_in(hook.variable(LEDGER_VARIABLE).unwrap_or_default());
    let line = hook
        .command
        .replacen(&own, &ledger_in(&ledger.to_string_lossy()), 1);
    let mut child = Command::new("/bin/sh")
        .args(["-c", &line])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": store.rules.to_string_lossy(), "content": ""},
    });
    if let Some(mut input) = child.stdin.take() {
        // A hook that has ended already shows that by its status.
        input.write_all(payload.to_string().as_bytes()).ok();
    }
    let output = child.wait_with_output()?;
    let record = read_text(&ledger)?.and_then(|line| Record::parse(&line));
    let has_denied = record.is_some_and(|record| {
        record.verdict == Verdict::Deny && record.reason != Reason::Error && !record.observed
    });
    if output.status.success() && has_denied && !output.stdout.is_empty() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(if output.status.success() {
        &output.stdout
    } else {
        &output.stderr
    });
    Err(failure(if said.trim().is_empty() {
        "it gave no opinion"
    } else {
        said.trim()
    }))
}
