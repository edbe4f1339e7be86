//! Gemini CLI.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::protocol::{Event, Payload, Protocol, TIMEOUT_SECONDS, folder_in};
use crate::call::Call;
use crate::error::Result;
use crate::verdict::Verdict;

pub struct Gemini;

impl Protocol for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "Trust your project folders in Gemini CLI: in an untrusted one, no hook runs.",
            "A Gemini hook cannot skip a prompt, so an allow still leaves Gemini's own.",
            "An ask ends a headless run. Start those with `callgate run -- gemini ...`.",
        ]
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.text(&["hook_event_name"]) == Some("BeforeTool")
    }

    fn events(&self) -> &'static [&'static str] {
        &["BeforeTool"]
    }

    fn registration(&self, command: &str, _: bool) -> Value {
        json!({"matcher": ".*", "hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000}]})
    }

    fn call(&self, payload: &mut Payload, _: Event) -> Result<Call> {
        let mcp = payload.text(&["mcp_context/server_name"]).zip(payload.text(&["mcp_context/tool_name"]));
        payload.tool_call(mcp.map(|(server, tool)| format!("{server}/{tool}")))
    }

    fn root(&self, _: &Payload) -> Option<PathBuf> {
        folder_in("CLAUDE_PROJECT_DIR")
    }

    fn reply(&self, _: Event, verdict: Verdict, message: &str) -> Value {
        if verdict == Verdict::Allow {
            json!({"decision": "allow"})
        } else {
            json!({"decision": verdict, "reason": message, "systemMessage": message})
        }
    }
}
