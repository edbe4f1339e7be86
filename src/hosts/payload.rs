//! From a host's hook payload to a call.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::Host;
use crate::call::Call;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Before every tool call.
    BeforeTool,
    /// Where Claude Code or Codex is about to prompt.
    PermissionRequest,
    /// Cursor's hook for shell commands, the one that can prompt.
    BeforeShell,
}

#[derive(Debug)]
pub struct Request {
    pub host: Host,
    pub event: Event,
    pub call: Call,
    pub is_planning: bool,
}

pub fn read(text: &str, named: Option<Host>) -> Result<Request> {
    let mut payload: Map<String, Value> = serde_json::from_str(crate::text::without_bom(text))?;
    let event_name = text_of(&payload, &["hook_event_name"]).unwrap_or_default();
    let host = match named {
        // Cursor also runs the hooks in Claude Code's settings, with a payload of its own.
        _ if payload.contains_key("cursor_version") => Host::Cursor,
        Some(host) => host,
        None if payload.contains_key("toolName") => Host::Copilot,
        None if event_name == "BeforeTool" => Host::Gemini,
        None if payload.contains_key("turn_id") => Host::Codex,
        None => Host::Claude,
    };
    let event = match event_name.as_str() {
        "PreToolUse" | "preToolUse" | "BeforeTool" | "beforeMCPExecution" | "" => Event::BeforeTool,
        "PermissionRequest" => Event::PermissionRequest,
        "beforeShellExecution" => Event::BeforeShell,
        other => return Err(Error::new(format!("callgate does not gate the event `{other}`"))),
    };
    let mut call = if event == Event::BeforeShell {
        Call::shell(text_of(&payload, &["command"]).ok_or_else(|| Error::new("the payload has no `command`"))?)
    } else {
        let input = payload.remove("tool_input").or_else(|| payload.remove("toolArgs"));
        let tool = tool_name(&payload, &event_name).ok_or_else(|| Error::new("the payload names no tool"))?;
        let input = tool_input(input, &tool)?;
        Call::new(tool, input)
    };
    let workspace = payload.get("workspace_roots").and_then(|roots| roots.get(0)?.as_str()).map(PathBuf::from);
    call.root = workspace.or_else(|| project_folder().filter(|_| matches!(host, Host::Claude | Host::Gemini)));
    call.cwd = text_of(&payload, &["cwd"]).map(PathBuf::from).or(call.root.clone());
    call.session = text_of(&payload, &["session_id", "sessionId", "conversation_id"]);
    Ok(Request {
        host,
        event,
        call,
        is_planning: text_of(&payload, &["permission_mode"]).is_some_and(|mode| mode == "plan"),
    })
}

/// The project root that Claude Code and Gemini CLI hand to what they start.
pub fn project_folder() -> Option<PathBuf> {
    std::env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

fn text_of(fields: &Map<String, Value>, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| fields.get(*name)?.as_str()).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// An MCP tool is always named `server/tool`, so that it never passes for a built-in one.
fn tool_name(payload: &Map<String, Value>, event: &str) -> Option<String> {
    let name = text_of(payload, &["tool_name", "toolName"])?;
    if let Some(context) = payload.get("mcp_context").and_then(Value::as_object) {
        return Some(format!("{}/{}", text_of(context, &["server_name"])?, text_of(context, &["tool_name"])?));
    }
    let server = payload.get("mcp_server").and_then(|server| server.get("name")?.as_str());
    Some(match (name.strip_prefix("MCP:"), server) {
        (Some(tool), _) => format!("mcp/{tool}"),
        (None, Some(server)) if !name.starts_with("mcp__") => format!("{server}/{name}"),
        _ if event == "beforeMCPExecution" => format!("mcp/{name}"),
        _ => name,
    })
}

fn tool_input(given: Option<Value>, tool: &str) -> Result<Map<String, Value>> {
    match given {
        Some(Value::Object(input)) => Ok(input),
        Some(Value::String(text)) if tool == "apply_patch" && !text.starts_with('{') => {
            Ok(Map::from_iter([("patch".to_owned(), text.into())]))
        }
        Some(Value::String(text)) => Ok(serde_json::from_str(&text)?),
        _ => Err(Error::new("the payload has no object of tool input")),
    }
}
