//! The form of hooks that Claude Code began, and that other hosts have taken over.

use serde_json::{Value, json};

use super::protocol::Registration;
use crate::agents::hosts::protocol::Event;
use crate::verdict::Verdict;

pub const EVENTS: &[(&str, Event)] = &[
    ("PreToolUse", Event::BeforeTool),
    ("UserPromptSubmit", Event::Prompt),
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
