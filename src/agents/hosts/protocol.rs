//! What differs from host to host. Each default is Claude Code's way, which the others mostly copy.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::store::ledger::Answer;
use crate::verdict::Verdict;

/// Well past the gate's own deadline, since a host that times out lets the call through.
pub const TIMEOUT_SECONDS: u64 = 30;
/// Stands for the server of an MCP tool where the host does not name it.
pub const UNNAMED_SERVER: &str = "mcp";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Before every tool call.
    BeforeTool,
    /// Where the host is about to prompt.
    PermissionRequest,
    /// Before a shell command, in a host that can prompt for those alone.
    BeforeShell,
    /// After calls have run, or at some other point at which answers may have come.
    After,
    /// A person, or a model, has sent a prompt.
    Prompt,
    /// The host has found a prompt to be one of the user's commands.
    Command,
}

impl Event {
    pub fn gates(self) -> bool {
        matches!(
            self,
            Self::BeforeTool | Self::PermissionRequest | Self::BeforeShell
        )
    }
}

/// The hook as it is to be registered.
#[derive(Debug, Clone)]
pub struct Hook {
    pub command: String,
    /// False when it only observes.
    pub blocks: bool,
    /// Seconds for which it may wait for the inbox.
    pub wait: u64,
}

/// What a row of a transcript holds, under the host's id for the call.
pub enum Row {
    Call(String, Call),
    /// `None` when the call ended without a person's answer.
    Outcome(String, Option<Answer>),
    Folder(PathBuf),
}

/// Something in a file that keeps the hook from running, and what to do about it.
pub struct Obstacle {
    pub file: PathBuf,
    pub message: String,
    pub help: &'static str,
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
            project
                .map(|project| self.project_folder(project))
                .or_else(|| self.user_folder())?
                .join(self.hooks_file()),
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

    /// True when its settings may hold comments.
    fn allows_comments(&self) -> bool {
        true
    }

    /// The events that gate calls. The first is the main one.
    fn events(&self, _waits: bool) -> &'static [&'static str] {
        &["PreToolUse"]
    }

    /// The events that bring answers and `/approval`. A failure there must not stop the agent.
    fn side_events(&self) -> &'static [&'static str] {
        &[]
    }

    fn registration(&self, event: &str, command: &str, blocks: bool, seconds: u64) -> Value {
        let mut hook = json!({"type": "command", "command": command, "timeout": seconds});
        if let Some(hook) = hook.as_object_mut().filter(|_| blocks) {
            hook.insert("onFailure".to_owned(), json!("block"));
        }
        match event {
            "UserPromptExpansion" => json!({"matcher": "approval", "hooks": [hook]}),
            _ if self.side_events().contains(&event) => json!({"hooks": [hook]}),
            _ => json!({"matcher": ".*", "hooks": [hook]}),
        }
    }

    /// The units of a hook's `timeout` in a second.
    fn ticks(&self) -> u64 {
        1
    }

    /// For a host without command hooks: the whole of its hooks' file.
    fn plugin(&self, _: &Hook) -> Option<String> {
        None
    }

    /// Further files in the user's folder that the hook needs, with their text.
    fn companions(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// `hooks` is the file in which the hook is registered.
    fn obstacles(&self, _hooks: &Path, _project: Option<&Path>) -> Vec<Obstacle> {
        Vec::new()
    }

    /// The user's own rule files, for `setup` to import.
    fn rule_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The folder, in the user's, that holds transcripts.
    fn history_folder(&self) -> Option<&'static str> {
        None
    }

    /// `None` for a row that is not this host's.
    fn rows(&self, _: &Value) -> Option<Vec<Row>> {
        None
    }

    /// The file in which the person's answer to this call will be written, if the host reveals it.
    fn transcript(&self, _: &Payload) -> Option<PathBuf> {
        None
    }

    /// True when the host sends the person's answer in a payload of its own.
    fn reports_answers(&self) -> bool {
        false
    }

    /// The words after `/approval`, and whether it is certain that a person typed them.
    fn approval_command(&self, payload: &Payload, _: Event) -> Option<(String, bool)> {
        let words = payload
            .text(&["prompt"])?
            .trim()
            .strip_prefix("/approval")?;
        (words.is_empty() || words.starts_with(' ')).then(|| (words.trim().to_owned(), false))
    }

    /// The reply that shows `text` to the person, and keeps the prompt from the model.
    fn in_place_of_a_turn(&self, text: &str) -> Value {
        json!({"decision": "block", "reason": text})
    }

    /// True when a later event can wait for the inbox while the host shows its own prompt.
    fn waits_beside_its_prompt(&self, _: Event) -> bool {
        false
    }

    fn call(&self, payload: &mut Payload, _: Event) -> Result<Call> {
        payload.tool_call(None)
    }

    fn decide(&self, gate: &Gate, _: &Payload, call: &Call) -> Decision {
        gate.decide(call)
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
    std::env::var_os(variable)
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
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
        let name = self
            .tool()
            .ok_or_else(|| Error::new("the payload names no tool"))?;
        let of_server = self
            .text(&["mcp_server/name"])
            .filter(|_| !name.starts_with("mcp__"))
            .map(|server| format!("{server}/{name}"));
        let tool = renamed.or(of_server).unwrap_or(name.to_owned());
        let input = match ["tool_input", "toolArgs", "toolInput"]
            .iter()
            .find_map(|key| self.0.remove(*key))
        {
            Some(Value::Object(input)) => input,
            Some(Value::String(text))
                if text.trim_start().starts_with("*** Begin Patch")
                    || (tool == "apply_patch" && !text.starts_with('{')) =>
            {
                Map::from_iter([("patch".to_owned(), text.into())])
            }
            Some(Value::String(text)) => serde_json::from_str(&text)?,
            _ => return Err(Error::new("the payload has no object of tool input")),
        };
        Ok(Call::new(tool, input))
    }
}

pub fn text_at<'v>(row: &'v Value, pointer: &str) -> Option<&'v str> {
    row.pointer(pointer)?.as_str()
}

/// A call in a transcript, from the pointers to its id, its tool and its input.
pub fn call_row(item: &Value, [id, tool, input]: [&str; 3]) -> Option<Row> {
    let input = match item.pointer(input)? {
        Value::String(patch) if patch.starts_with("***") => {
            Map::from_iter([("patch".to_owned(), patch.as_str().into())])
        }
        Value::String(json) => serde_json::from_str(json).ok()?,
        other => other.as_object()?.clone(),
    };
    Some(Row::Call(
        text_at(item, id).unwrap_or_default().to_owned(),
        Call::new(text_at(item, tool)?, input),
    ))
}

/// In order of name.
pub fn files_in(folder: Option<PathBuf>, extension: &str) -> Vec<PathBuf> {
    let entries = folder
        .into_iter()
        .flat_map(|folder| folder.read_dir())
        .flatten()
        .flatten();
    let mut files: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|file| file.extension().is_some_and(|own| own == extension))
        .collect();
    files.sort();
    files
}
