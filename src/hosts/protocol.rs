//! What differs from host to host. Each default is Claude Code's way, which the others mostly copy.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::verdict::Verdict;

/// Well past the gate's own deadline, since a host that times out lets the call through.
pub const TIMEOUT_SECONDS: u64 = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Before every tool call.
    BeforeTool,
    /// Where the host is about to prompt.
    PermissionRequest,
    /// Cursor's hook for shell commands, the one that can prompt.
    BeforeShell,
}

pub struct Payload(pub Map<String, Value>);

pub trait Protocol: Sync {
    fn name(&self) -> &'static str;

    /// What the user must still do, and what the host cannot do.
    fn notes(&self) -> &'static [&'static str];

    fn recognises(&self, payload: &Payload) -> bool;

    /// The variable that moves the user's folder.
    fn folder_variable(&self) -> Option<&'static str> {
        None
    }

    /// Where the host keeps the user's settings.
    fn user_folder(&self) -> Option<PathBuf> {
        self.folder_variable()
            .and_then(folder_in)
            .or_else(|| Some(std::env::home_dir()?.join(format!(".{}", self.name()))))
    }

    fn project_folder(&self, project: &Path) -> PathBuf {
        project.join(format!(".{}", self.name()))
    }

    /// The file in those folders that holds the hooks.
    fn hooks_file(&self) -> &'static str {
        "settings.json"
    }

    /// A project's file, or else the user's.
    fn settings_file(&self, project: Option<&Path>) -> Option<PathBuf> {
        Some(
            project.map(|project| self.project_folder(project)).or_else(|| self.user_folder())?.join(self.hooks_file()),
        )
    }

    /// Further files of a project that can hold hooks, or switch them off.
    fn other_project_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// True when the hooks' file must state `"version": 1`.
    fn is_versioned(&self) -> bool {
        false
    }

    /// The events to register for. The first one gates calls.
    fn events(&self) -> &'static [&'static str] {
        &["PreToolUse"]
    }

    fn registration(&self, command: &str, blocks: bool) -> Value {
        let mut hook = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
        if let Some(hook) = hook.as_object_mut().filter(|_| blocks) {
            hook.insert("onFailure".to_owned(), json!("block"));
        }
        json!({"matcher": ".*", "hooks": [hook]})
    }

    fn call(&self, payload: &mut Payload, _: Event) -> Result<Call> {
        payload.tool_call(None)
    }

    /// The project that the host names.
    fn root(&self, _: &Payload) -> Option<PathBuf> {
        None
    }

    fn can_prompt(&self, _: Event) -> bool {
        true
    }

    /// False where an allow would do more than let this call run.
    fn may_allow(&self, _: Event, _: &Call, _: &Decision) -> bool {
        true
    }

    /// The reply that leaves the call to the host.
    fn no_opinion(&self) -> Option<Value> {
        None
    }

    fn reply(&self, event: Event, verdict: Verdict, message: &str) -> Value {
        if event != Event::PermissionRequest {
            return json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": message}});
        }
        let decision = if verdict == Verdict::Allow {
            json!({"behavior": "allow"})
        } else {
            json!({"behavior": "deny", "message": message})
        };
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
    }
}

pub fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

impl Payload {
    /// The first of these keys, or paths such as `a/b`, that holds some text.
    pub fn text(&self, paths: &[&str]) -> Option<&str> {
        let at = |path: &&str| match path.split_once('/') {
            Some((key, rest)) => self.0.get(key)?.pointer(&format!("/{rest}"))?.as_str(),
            None => self.0.get(*path)?.as_str(),
        };
        paths.iter().filter_map(at).find(|text| !text.is_empty())
    }

    pub fn tool(&self) -> Option<&str> {
        self.text(&["tool_name", "toolName"])
    }

    /// An MCP tool is always named `server/tool`, so that it never passes for a built-in one.
    pub fn tool_call(&mut self, renamed: Option<String>) -> Result<Call> {
        let name = self.tool().ok_or_else(|| Error::new("the payload names no tool"))?;
        let of_server = self
            .text(&["mcp_server/name"])
            .filter(|_| !name.starts_with("mcp__"))
            .map(|server| format!("{server}/{name}"));
        let tool = renamed.or(of_server).unwrap_or(name.to_owned());
        let input = match ["tool_input", "toolArgs"].iter().find_map(|key| self.0.remove(*key)) {
            Some(Value::Object(input)) => input,
            Some(Value::String(text)) if tool == "apply_patch" && !text.starts_with('{') => {
                Map::from_iter([("patch".to_owned(), text.into())])
            }
            Some(Value::String(text)) => serde_json::from_str(&text)?,
            _ => return Err(Error::new("the payload has no object of tool input")),
        };
        Ok(Call::new(tool, input))
    }
}
