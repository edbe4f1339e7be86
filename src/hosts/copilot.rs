//! GitHub Copilot CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::protocol::{Event, Payload, Protocol, TIMEOUT_SECONDS};
use crate::verdict::Verdict;

pub struct Copilot;

impl Protocol for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "This follows Copilot CLI's documentation, and has not been tried against the real client.",
            "Use 1.0.70 or later. A hook that times out lets the call through.",
        ]
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.0.contains_key("toolName")
    }

    fn project_folder(&self, project: &Path) -> PathBuf {
        project.join(".github")
    }

    fn hooks_file(&self) -> &'static str {
        "hooks/callgate.json"
    }

    fn is_versioned(&self) -> bool {
        true
    }

    fn events(&self) -> &'static [&'static str] {
        &["preToolUse"]
    }

    fn registration(&self, command: &str, _: bool) -> Value {
        json!({"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS})
    }

    fn reply(&self, _: Event, verdict: Verdict, message: &str) -> Value {
        json!({"permissionDecision": verdict, "permissionDecisionReason": message})
    }
}
