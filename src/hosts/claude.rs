//! Claude Code.

use std::path::PathBuf;

use super::protocol::{Event, Payload, Protocol, folder_in};
use crate::call::Call;
use crate::gate::decision::Decision;

pub struct Claude;

impl Protocol for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "Start a new Claude Code session. Its own deny and ask rules still beat an allow from callgate.",
            "`claude --bare`, and `disableAllHooks` in a project's settings, switch the hook off.",
        ]
    }

    fn recognises(&self, _: &Payload) -> bool {
        false
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CONFIG_DIR")
    }

    fn other_project_files(&self) -> &'static [&'static str] {
        &[".claude/settings.local.json"]
    }

    fn root(&self, _: &Payload) -> Option<PathBuf> {
        folder_in("CLAUDE_PROJECT_DIR")
    }

    fn may_allow(&self, _: Event, call: &Call, _: &Decision) -> bool {
        call.input.get("dangerouslyDisableSandbox").is_none_or(|leaves| leaves != true)
    }
}
