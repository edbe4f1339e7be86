//! Cursor.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::protocol::{Event, Obstacle, Payload, Protocol, UNNAMED_SERVER};
use super::{Host, jsonc};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::verdict::Verdict;

pub struct Cursor;

impl Protocol for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "This follows Cursor's documentation, and has not been tried against the real client.",
            "This hook can neither raise nor skip a prompt, so an ask rule, a guard's ask or doubt becomes a deny.",
        ]
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.0.contains_key("cursor_version")
    }

    fn hooks_file(&self) -> &'static str {
        "hooks.json"
    }

    fn is_versioned(&self) -> bool {
        true
    }

    /// Only the second names an MCP tool's server.
    fn events(&self, _: bool) -> &'static [&'static str] {
        &["preToolUse", "beforeMCPExecution"]
    }

    fn registration(&self, _: &str, command: &str, blocks: bool, seconds: u64) -> Value {
        json!({"command": command, "timeout": seconds, "failClosed": blocks})
    }

    fn obstacles(&self, hooks: &Path, _: Option<&Path>) -> Vec<Obstacle> {
        let link = hooks.ancestors().take(2).find(|path| path.is_symlink());
        let message = "cursor ignores hooks behind a link".to_owned();
        link.map(|link| Obstacle {
            file: link.to_owned(),
            message,
            help: "put a plain file or folder in its place",
        })
        .into_iter()
        .collect()
    }

    fn rule_files(&self) -> Vec<PathBuf> {
        self.user_folder()
            .map(|folder| folder.join("cli-config.json"))
            .into_iter()
            .filter(|file| jsonc::peek(file).get("permissions").is_some())
            .collect()
    }

    fn call(&self, payload: &mut Payload, event: Event) -> Result<Call> {
        if event == Event::BeforeShell {
            return payload
                .text(&["command"])
                .map(Call::shell)
                .ok_or_else(|| Error::new("the payload has no `command`"));
        }
        let is_mcp = payload.text(&["hook_event_name"]) == Some("beforeMCPExecution");
        let mcp_tool = payload
            .tool()
            .and_then(|name| name.strip_prefix("MCP:").or(is_mcp.then_some(name)));
        let server = payload.text(&["mcp_server_name"]).unwrap_or(UNNAMED_SERVER);
        payload.tool_call(mcp_tool.map(|tool| format!("{server}/{tool}")))
    }

    /// Where the server is not named, the call may be to any that a deny names.
    fn decide(&self, gate: &Gate, payload: &Payload, call: &Call) -> Decision {
        let own = gate.decide(call);
        let Some((UNNAMED_SERVER, tool)) = call
            .tool
            .split_once('/')
            .filter(|_| payload.text(&["hook_event_name"]) != Some("beforeMCPExecution"))
        else {
            return own;
        };
        let is_judged_again = Host::Cursor
            .installed(Some("beforeMCPExecution"), call.root.as_deref())
            .is_some();
        let stops = gate
            .entries()
            .filter(|entry| entry.verdict != Verdict::Allow)
            .filter_map(|entry| entry.tool.split_once('/'));
        let servers = stops
            .filter(|(_, named)| !is_judged_again || named.eq_ignore_ascii_case(tool))
            .map(|(server, _)| server.replace('*', ""));
        let others = servers.map(|server| {
            gate.decide(&Call {
                tool: format!("{server}/{tool}"),
                ..call.clone()
            })
        });
        others
            .filter(|other| other.entry.is_some())
            .fold(own, |own, other| {
                if other.verdict >= own.verdict {
                    other
                } else {
                    own
                }
            })
    }

    fn root(&self, payload: &Payload) -> Option<PathBuf> {
        payload.text(&["workspace_roots/0"]).map(PathBuf::from)
    }

    fn can_prompt(&self, event: Event) -> bool {
        event == Event::BeforeShell
    }

    /// Cursor blocks on silence, and its allow only hands the call to its own approval.
    fn no_opinion(&self) -> Option<Value> {
        Some(json!({"permission": "allow"}))
    }

    fn reply(&self, _: Event, verdict: Verdict, message: &str) -> Value {
        json!({"permission": verdict, "user_message": message, "agent_message": message})
    }
}
