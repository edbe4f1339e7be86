//! Cursor.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::payload::Payload;
use super::protocol::{Facts, HooksFormat, Obstacle, Protocol, Registration};
use super::{claude_form, jsonc};
use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::Event;
use crate::call::Call;
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::verdict::Verdict;
use crate::world;

pub struct Cursor;

/// The only event that names an MCP tool's server.
const MCP_EVENT: &str = "beforeMCPExecution";
/// Stands for the server elsewhere.
const UNNAMED_SERVER: &str = "mcp";

static FACTS: Facts = Facts {
    name: "cursor",
    notes: &[
        "This follows Cursor's documentation, and has not been tried against the real client.",
        "This hook can neither raise nor skip a prompt, \
         so an ask rule, a guard's ask or doubt becomes a deny.",
    ],
    unmatched: "is left to it, since a hook cannot prompt there",
    folder_variable: None,
    project_folder: ".cursor",
    hooks_file: "hooks.json",
    format: HooksFormat::Json {
        allows_comments: true,
        is_versioned: true,
        ticks: 1,
        entry,
    },
    other_project_files: &[],
    off_switches: &[],
    companions: &[],
    events: &[
        ("preToolUse", Event::BeforeTool),
        (MCP_EVENT, Event::BeforeTool),
    ],
    gating_events: &["preToolUse", MCP_EVENT],

    side_events: &[],
    session_keys: &["session_id", "conversation_id"],
    history_folder: None,
};

fn entry(registration: &Registration<'_>) -> Value {
    let Registration {
        command,
        timeout,
        blocks,
        ..
    } = registration;
    json!({"command": command, "timeout": timeout, "failClosed": blocks})
}

impl Protocol for Cursor {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn user_folder(&self) -> Option<PathBuf> {
        Some(world::home()?.join(".cursor"))
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.has("cursor_version")
    }

    fn call(&self, payload: &mut Payload) -> Result<Call> {
        let name = payload.tool().unwrap_or_default();
        let server = payload.text(&["mcp_server_name"]).unwrap_or(UNNAMED_SERVER);
        let mcp_name = match name.strip_prefix("MCP:") {
            Some(tool) => Some(format!("{server}/{tool}")),
            None if payload.event_name() == Some(MCP_EVENT) => Some(format!("{server}/{name}")),
            None => None,
        };
        payload.take_call(mcp_name)
    }

    fn root(&self, payload: &Payload) -> Option<PathBuf> {
        payload.text(&["workspace_roots/0"]).map(PathBuf::from)
    }

    fn can_prompt(&self, _: Event) -> bool {
        false
    }

    /// No payload shows its mode, and blocking every unmatched call would leave no way to approve
    /// one.
    fn approves_by_itself(&self, _: &Payload, _: &Call, _: &Decision) -> bool {
        false
    }

    /// Its allow only hands the call to Cursor's own approval.
    fn may_allow(&self, _: Event, _: &Call, _: &Decision) -> bool {
        true
    }

    fn reply(&self, _: Event, verdict: Verdict, message: &str) -> Value {
        json!({"permission": verdict, "user_message": message, "agent_message": message})
    }

    /// Cursor blocks on silence.
    fn no_opinion(&self) -> Option<Value> {
        Some(json!({"permission": "allow"}))
    }

    fn in_place_of_a_turn(&self, text: &str) -> Value {
        claude_form::in_place_of_a_turn(text)
    }

    fn is_running_the_hook_of(&self, _: &str, payload: &Payload) -> bool {
        self.recognises(payload)
    }

    /// Where the server is not named, the call may be to any that a deny or ask names.
    fn other_readings(&self, payload: &Payload, call: &Call, gate: &Gate) -> Vec<Call> {
        let mut readings = Vec::new();
        let Some((UNNAMED_SERVER, tool)) = call.tool.split_once('/') else {
            return readings;
        };
        if payload.event_name() == Some(MCP_EVENT) {
            return readings;
        }
        // Then a rule for a whole server can wait for the event that names it.
        let is_judged_again = Host::Cursor.has_hook(MCP_EVENT, call.location.root.as_deref());
        for entry in gate.entries() {
            if !entry.allows()
                && let Some((server, named)) = entry.tool.split_once('/')
                && (!is_judged_again || named.eq_ignore_ascii_case(tool))
            {
                let tool = format!("{}/{tool}", server.replace('*', ""));
                readings.push(Call {
                    tool,
                    ..call.clone()
                });
            }
        }
        readings
    }

    fn obstacles(&self, hooks: &Path, _: Option<&Path>) -> Vec<Obstacle> {
        let Some(link) = hooks.ancestors().take(2).find(|path| path.is_symlink()) else {
            return Vec::new();
        };
        vec![Obstacle {
            file: link.to_owned(),
            message: "cursor ignores hooks behind a link".to_owned(),
            help: "put a plain file or folder in its place",
        }]
    }

    fn rule_files(&self, _: Option<&Path>) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(
            self.user_folder()
                .map(|folder| folder.join("cli-config.json")),
        );
        files.retain(|file| jsonc::peek(file).get("permissions").is_some());
        files
    }
}
