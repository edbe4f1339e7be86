//! From a host's hook payload to a call.

use std::path::PathBuf;

use super::Host;
pub use super::protocol::Event;
use super::protocol::Payload;
use crate::call::Call;
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Request {
    pub host: Host,
    pub event: Event,
    pub call: Call,
    pub is_planning: bool,
}

pub fn read(text: &str, named: Option<Host>) -> Result<Request> {
    let mut payload = Payload(serde_json::from_str(crate::text::without_bom(text))?);
    // Cursor also runs the hooks in Claude Code's settings, with a payload of its own.
    let host = named.filter(|_| !Host::Cursor.recognises(&payload)).unwrap_or_else(|| Host::of(&payload));
    let event = match payload.text(&["hook_event_name"]).unwrap_or_default() {
        "PreToolUse" | "preToolUse" | "BeforeTool" | "beforeMCPExecution" | "" => Event::BeforeTool,
        "PermissionRequest" => Event::PermissionRequest,
        "beforeShellExecution" => Event::BeforeShell,
        other => return Err(Error::new(format!("callgate does not gate the event `{other}`"))),
    };
    let mut call = host.call(&mut payload, event)?;
    call.root = host.root(&payload);
    call.cwd = payload.text(&["cwd"]).map(PathBuf::from).or(call.root.clone());
    call.session = payload.text(&["session_id", "sessionId", "conversation_id"]).map(str::to_owned);
    Ok(Request { host, event, call, is_planning: payload.text(&["permission_mode"]) == Some("plan") })
}

/// The project root that Claude Code hands to what it starts.
pub fn project_folder() -> Option<PathBuf> {
    Host::Claude.root(&Payload(Default::default()))
}
