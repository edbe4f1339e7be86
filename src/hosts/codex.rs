//! Codex CLI.

use super::protocol::{Event, Payload, Protocol};
use crate::call::Call;
use crate::gate::decision::Decision;

pub struct Codex;

impl Protocol for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "Start `codex` once and trust the new hook. Until you do, `codex exec` skips it without a word.",
            "A Codex hook cannot raise a prompt, so an ask rule, a guard's ask or doubt becomes a deny there.",
            "Text sent to a shell that is already running, and hosted web search, fire no hook.",
        ]
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.0.contains_key("turn_id")
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("CODEX_HOME")
    }

    fn hooks_file(&self) -> &'static str {
        "hooks.json"
    }

    fn events(&self) -> &'static [&'static str] {
        &["PreToolUse", "PermissionRequest"]
    }

    fn can_prompt(&self, _: Event) -> bool {
        false
    }

    /// An allow before the call is an error to Codex, and what is typed into a running shell fires no hook.
    fn may_allow(&self, event: Event, _: &Call, decision: &Decision) -> bool {
        event == Event::PermissionRequest && !decision.opens_session
    }
}
