//! Cursor.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::protocol::{Event, Payload, Protocol, TIMEOUT_SECONDS};
use crate::call::Call;
use crate::error::{Error, Result};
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

    fn events(&self) -> &'static [&'static str] {
        &["preToolUse"]
    }

    fn registration(&self, command: &str, blocks: bool) -> Value {
        json!({"command": command, "timeout": TIMEOUT_SECONDS, "failClosed": blocks})
    }

    fn call(&self, payload: &mut Payload, event: Event) -> Result<Call> {
        if event == Event::BeforeShell {
            return payload
                .text(&["command"])
                .map(Call::shell)
                .ok_or_else(|| Error::new("the payload has no `command`"));
        }
        let is_mcp = payload.text(&["hook_event_name"]) == Some("beforeMCPExecution");
        let mcp_tool = payload.tool().and_then(|name| name.strip_prefix("MCP:").or(is_mcp.then_some(name)));
        payload.tool_call(mcp_tool.map(|tool| format!("mcp/{tool}")))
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
