//! From a host's hook payload to a call.

use std::path::PathBuf;

use super::Host;
pub use super::protocol::Event;
use super::protocol::{Payload, folder_in};
use crate::call::Call;
use crate::error::{Error, Result};

pub struct Request {
    pub host: Host,
    pub event: Event,
    /// For an event that gates nothing, it only says where the session stands.
    pub call: Call,
    pub is_planning: bool,
    /// All but the call's input.
    pub payload: Payload,
}

pub fn read(text: &str, named: Option<Host>) -> Result<Request> {
    let mut payload = Payload(serde_json::from_str(crate::text::without_bom(text))?);
    // Cursor and Copilot also run the hooks in Claude Code's settings.
    let host = match named
        .filter(|_| !Host::Cursor.recognises(&payload))
        .unwrap_or_else(|| Host::of(&payload))
    {
        Host::Claude
            if folder_in("COPILOT_CLI").is_some() && !payload.0.contains_key("transcript_path") =>
        {
            Host::Copilot
        }
        host => host,
    };
    let event = match payload
        .text(&["hook_event_name", "hookName"])
        .unwrap_or_default()
    {
        "" if payload.0.contains_key("toolResult") => Event::After,
        "PreToolUse" | "preToolUse" | "BeforeTool" | "beforeMCPExecution" | "" => Event::BeforeTool,
        "PermissionRequest" | "permissionRequest" => Event::PermissionRequest,
        "beforeShellExecution" => Event::BeforeShell,
        "UserPromptSubmit" | "BeforeAgent" => Event::Prompt,
        "UserPromptExpansion" => Event::Command,
        // A call that is still to run must not pass because its event has a name that is new here.
        other
            if payload.tool().is_some()
                && ["pre", "before"]
                    .iter()
                    .any(|start| other.to_lowercase().starts_with(start)) =>
        {
            return Err(Error::new(format!(
                "callgate does not know the event `{other}`"
            )));
        }
        _ => Event::After,
    };
    let mut call = if event.gates() {
        host.call(&mut payload, event)?
    } else {
        Call::shell("")
    };
    call.root = host.root(&payload);
    call.cwd = payload
        .text(&["cwd"])
        .map(PathBuf::from)
        .or(call.root.clone());
    call.session = payload
        .text(&[
            "session_id",
            "parentAgentId",
            "sessionId",
            "conversation_id",
        ])
        .map(str::to_owned);
    Ok(Request {
        host,
        event,
        call,
        is_planning: payload.text(&["permission_mode"]) == Some("plan"),
        payload,
    })
}

/// The project root that Claude Code hands to what it starts.
pub fn project_folder() -> Option<PathBuf> {
    Host::Claude.root(&Payload(Default::default()))
}
