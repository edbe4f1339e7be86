//! The form of hooks that Claude Code began, and that other hosts have taken over.

use serde_json::{Value, json};

use super::payload::Payload;
use super::protocol::Registration;
use crate::agents::hosts::protocol::Event;
use crate::call::Call;
use crate::verdict::Verdict;

pub const EVENTS: &[(&str, Event)] = &[
    ("PreToolUse", Event::BeforeTool),
    ("UserPromptSubmit", Event::Prompt),
    ("SessionStart", Event::SessionStart),
    ("SessionEnd", Event::SessionEnd),
];

pub fn entry(registration: &Registration<'_>) -> Value {
    let Registration {
        command, timeout, ..
    } = registration;
    let hook = if registration.blocks {
        json!({"type": "command", "command": command, "timeout": timeout, "onFailure": "block"})
    } else {
        json!({"type": "command", "command": command, "timeout": timeout})
    };
    if registration.is_for_tools {
        json!({"matcher": ".*", "hooks": [hook]})
    } else {
        json!({"hooks": [hook]})
    }
}

pub fn reply(event: Event, verdict: Verdict, message: &str) -> Value {
    if event != Event::PermissionRequest {
        return json!({"hookSpecificOutput": before_tool(verdict, message)});
    }
    let decision = if verdict == Verdict::Allow {
        json!({"behavior": "allow"})
    } else {
        json!({"behavior": "deny", "message": message})
    };
    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
}

pub fn before_tool(verdict: Verdict, message: &str) -> Value {
    json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": verdict,
        "permissionDecisionReason": message,
    })
}

pub fn in_place_of_a_turn(text: &str) -> Value {
    json!({"decision": "block", "reason": text})
}

/// VS Code names an MCP tool `mcp_server_tool`, and does not say where the server's name ends.
pub fn mcp_readings(payload: &Payload, call: &Call) -> Vec<Call> {
    const MOST_READINGS: usize = 32;
    let mut readings = Vec::new();
    let name = payload
        .tool()
        .and_then(|tool| tool.strip_prefix("mcp_"))
        .unwrap_or_default();
    if name.starts_with('_') {
        return readings;
    }
    for (at, _) in name.match_indices('_').take(MOST_READINGS) {
        let (server, tool) = name.split_at(at);
        readings.push(Call {
            tool: format!("{server}/{}", tool.replacen('_', "", 1)),
            ..call.clone()
        });
    }
    readings
}
