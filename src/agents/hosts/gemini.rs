//! Gemini CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::jsonc;
use super::protocol::{Event, Obstacle, Payload, Protocol, Row, call_row, files_in, folder_in};
use crate::call::Call;
use crate::error::Result;
use crate::verdict::Verdict;

pub struct Gemini;

impl Protocol for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "Trust your project folders in Gemini CLI: in an untrusted one, no hook runs.",
            "A Gemini hook cannot skip a prompt, so an allow still leaves Gemini's own.",
            "An ask ends a headless run. Start those with `callgate run -- gemini ...`.",
        ]
    }

    fn recognises(&self, payload: &Payload) -> bool {
        matches!(
            payload.text(&["hook_event_name"]),
            Some("BeforeTool" | "BeforeAgent")
        )
    }

    fn user_folder(&self) -> Option<PathBuf> {
        Some(
            folder_in("GEMINI_CLI_HOME")
                .or_else(std::env::home_dir)?
                .join(".gemini"),
        )
    }

    fn events(&self, _: bool) -> &'static [&'static str] {
        &["BeforeTool"]
    }

    fn side_events(&self) -> &'static [&'static str] {
        &["BeforeAgent"]
    }

    fn registration(&self, _: &str, command: &str, _: bool, seconds: u64) -> Value {
        json!({"matcher": ".*", "hooks": [{"type": "command", "command": command, "timeout": seconds * self.ticks()}]})
    }

    fn ticks(&self) -> u64 {
        1000
    }

    /// The nearest entry above the project decides.
    fn obstacles(&self, _: &Path, project: Option<&Path>) -> Vec<Obstacle> {
        let Some((project, file)) = project.zip(
            self.user_folder()
                .map(|folder| folder.join("trustedFolders.json")),
        ) else {
            return Vec::new();
        };
        let folders = jsonc::peek(&file);
        let trust = project
            .ancestors()
            .find_map(|folder| folders.get(folder.to_str()?)?.as_str());
        let message = "gemini does not trust this folder, so no hook runs here".to_owned();
        (trust == Some("DO_NOT_TRUST"))
            .then_some(Obstacle {
                file,
                message,
                help: "trust the folder in Gemini CLI",
            })
            .into_iter()
            .collect()
    }

    fn rule_files(&self) -> Vec<PathBuf> {
        files_in(
            self.user_folder().map(|folder| folder.join("policies")),
            "toml",
        )
    }

    fn history_folder(&self) -> Option<&'static str> {
        Some("tmp")
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        Some(
            row.get("toolCalls")?
                .as_array()?
                .iter()
                .filter_map(|call| call_row(call, ["/id", "/name", "/args"]))
                .collect(),
        )
    }

    fn in_place_of_a_turn(&self, text: &str) -> Value {
        json!({"decision": "deny", "reason": text})
    }

    fn call(&self, payload: &mut Payload, _: Event) -> Result<Call> {
        let mcp = payload
            .text(&["mcp_context/server_name"])
            .zip(payload.text(&["mcp_context/tool_name"]));
        payload.tool_call(mcp.map(|(server, tool)| format!("{server}/{tool}")))
    }

    fn root(&self, _: &Payload) -> Option<PathBuf> {
        folder_in("CLAUDE_PROJECT_DIR")
    }

    fn reply(&self, _: Event, verdict: Verdict, message: &str) -> Value {
        if verdict == Verdict::Allow {
            json!({"decision": "allow"})
        } else {
            json!({"decision": verdict, "reason": message, "systemMessage": message})
        }
    }
}
