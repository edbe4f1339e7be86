//! The JSON object that a host sends to its hook.

use serde_json::{Map, Value};

use crate::call::Call;
use crate::error::{Error, Result};

/// One payload. Its methods know the keys that several hosts share.
#[derive(Clone)]
pub struct Payload(Map<String, Value>);

impl Payload {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self(serde_json::from_str(text)?))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The first of these keys, or paths such as `a/b`, that holds some text.
    pub fn text(&self, paths: &[&str]) -> Option<&str> {
        paths
            .iter()
            .filter_map(|path| self.at(path)?.as_str())
            .find(|text| !text.is_empty())
    }

    fn at(&self, path: &str) -> Option<&Value> {
        match path.split_once('/') {
            Some((key, rest)) => self.0.get(key)?.pointer(&format!("/{rest}")),
            None => self.0.get(path),
        }
    }

    pub fn event_name(&self) -> Option<&str> {
        self.text(&["hook_event_name", "hookName"])
    }

    pub fn tool(&self) -> Option<&str> {
        self.text(&["tool_name", "toolName"])
    }

    /// The host's id for the call.
    pub fn call_id(&self) -> Option<&str> {
        self.text(&["tool_use_id"])
    }

    pub fn is_planning(&self) -> bool {
        self.text(&["permission_mode"]) == Some("plan")
    }

    /// Takes the call out. An MCP tool is always named `server/tool`, so that it never passes for a
    /// built-in one.
    pub fn take_call(&mut self, mcp_name: Option<String>) -> Result<Call> {
        let name = self
            .tool()
            .ok_or_else(|| Error::new("the payload names no tool"))?;
        let tool = match (mcp_name, self.text(&["mcp_server/name"])) {
            (Some(tool), _) => tool,
            (None, Some(server)) if !name.starts_with("mcp__") => format!("{server}/{name}"),
            (None, _) => name.to_owned(),
        };
        let input = match ["tool_input", "toolArgs", "toolInput"]
            .iter()
            .find_map(|key| self.0.remove(*key))
        {
            Some(Value::Object(input)) => input,
            Some(Value::String(text)) if is_a_patch(&tool, &text) => patch_input(&text),
            Some(Value::String(text)) => serde_json::from_str(&text)?,
            _ => return Err(Error::new("the payload has no object of tool input")),
        };
        Ok(Call::new(tool, input))
    }

    /// The words after `/approval` in a prompt. Codex's terminal passes it on only after a space,
    /// or as `$approval`.
    pub fn approval_words(&self) -> Option<&str> {
        let words = self.text(&["prompt"])?.trim().strip_prefix(['/', '$'])?;
        let words = words
            .trim_start_matches("prompts:")
            .strip_prefix("approval")?;
        if words.is_empty() || words.starts_with(' ') {
            Some(words.trim())
        } else {
            None
        }
    }
}

fn is_a_patch(tool: &str, text: &str) -> bool {
    text.trim_start().starts_with("*** Begin Patch")
        || (tool == "apply_patch" && !text.starts_with('{'))
}

/// The input of a call that has only the text of a patch.
pub fn patch_input(patch: &str) -> Map<String, Value> {
    Map::from_iter([("patch".to_owned(), patch.into())])
}
