//! GitHub Copilot CLI, whose hooks VS Code also runs.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::protocol::{Event, Obstacle, Payload, Protocol, Row, call_row, folder_in, text_at};
use super::{jsonc, settings};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::store::ledger::Answer;
use crate::verdict::Verdict;

pub struct Copilot;

impl Copilot {
    /// An MCP tool is named `server-tool`, and only the list of servers tells where the one ends.
    fn mcp_tool(&self, payload: &Payload) -> Option<String> {
        let name = payload.tool().filter(|name| name.contains('-'))?;
        let project = self
            .root(payload)
            .or(payload.text(&["cwd"]).map(PathBuf::from));
        let own = project
            .iter()
            .flat_map(|root| [root.join(".mcp.json"), root.join(".github/mcp.json")]);
        let files: Vec<_> = self
            .user_folder()
            .map(|folder| folder.join("mcp-config.json"))
            .into_iter()
            .chain(own)
            .map(|file| jsonc::peek(&file))
            .collect();
        let servers = files
            .iter()
            .filter_map(|file| file.get("mcpServers")?.as_object())
            .flat_map(|servers| servers.keys().map(String::as_str));
        let splits = servers
            .chain(["github-mcp-server"])
            .filter_map(|server| Some((server, name.strip_prefix(server)?.strip_prefix('-')?)));
        splits
            .max_by_key(|(server, _)| server.len())
            .or(name.split_once('-'))
            .map(|(server, tool)| format!("{server}/{tool}"))
    }
}

impl Protocol for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "A hook's allow would beat Copilot's own --deny-tool, so callgate only denies and asks there.",
            "To leave the prompts to callgate, install with --unmatched ask, and start `copilot --allow-all-tools`.",
        ]
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.0.contains_key("toolName")
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("COPILOT_HOME")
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

    fn events(&self, _: bool) -> &'static [&'static str] {
        &["preToolUse"]
    }

    fn side_events(&self) -> &'static [&'static str] {
        &["postToolUse"]
    }

    fn registration(&self, _: &str, command: &str, _: bool, seconds: u64) -> Value {
        json!({"type": "command", "bash": command, "timeoutSec": seconds})
    }

    fn obstacles(&self, hooks: &Path, project: Option<&Path>) -> Vec<Obstacle> {
        let Some((project, file)) =
            project.zip(self.user_folder().map(|folder| folder.join("config.json")))
        else {
            return Vec::new();
        };
        let switches = [
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".claude/settings.json",
        ]
        .map(|name| project.join(name));
        let off = |file: PathBuf| {
            let message = format!(
                "`{}` switches copilot's hooks off",
                settings::switch_off(&jsonc::peek(&file))?
            );
            Some(Obstacle {
                file,
                message,
                help: "remove that setting",
            })
        };
        let config = jsonc::peek(&file);
        let mut trusted = config
            .get("trustedFolders")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let is_skipped = hooks.starts_with(self.project_folder(project))
            && !trusted.any(|folder| project.starts_with(folder));
        let message =
            "copilot does not trust this folder, so the project's hook does not run".to_owned();
        switches
            .into_iter()
            .filter_map(off)
            .chain(is_skipped.then_some(Obstacle {
                file,
                message,
                help: "trust the folder in Copilot CLI",
            }))
            .collect()
    }

    fn history_folder(&self) -> Option<&'static str> {
        Some("session-state")
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        let data = row.get("data")?;
        let outcome = |answer| {
            Some(Row::Outcome(
                text_at(data, "/toolCallId")?.to_owned(),
                answer,
            ))
        };
        let found = match text_at(row, "/type")? {
            "session.start" => text_at(data, "/context/cwd").map(|cwd| Row::Folder(cwd.into())),
            "tool.execution_start" => call_row(data, ["/toolCallId", "/toolName", "/arguments"]),
            "permission.completed"
                if text_at(data, "/decisionSource") == Some("human_response") =>
            {
                outcome(match text_at(data, "/result/kind")? {
                    "approved-for-location" => Some(Answer::Always),
                    kind if kind.starts_with("approved") => Some(Answer::Once),
                    _ => Some(Answer::No),
                })
            }
            "tool.execution_complete" => outcome(None),
            _ => None,
        };
        Some(found.into_iter().collect())
    }

    fn transcript(&self, payload: &Payload) -> Option<PathBuf> {
        let session = payload
            .text(&["parentAgentId", "sessionId"])
            .filter(|id| !id.contains(['/', '.']))?;
        Some(
            self.user_folder()?
                .join("session-state")
                .join(session)
                .join("events.jsonl"),
        )
    }

    fn call(&self, payload: &mut Payload, _: Event) -> Result<Call> {
        payload.tool_call(self.mcp_tool(payload))
    }

    fn root(&self, _: &Payload) -> Option<PathBuf> {
        folder_in("COPILOT_PROJECT_DIR")
    }

    /// An allow beats `--deny-tool`, which no payload shows.
    fn may_allow(&self, _: Event, _: &Call, _: &Decision) -> bool {
        false
    }

    /// Copilot reads the flat form, and VS Code only the nested one.
    fn reply(&self, event: Event, verdict: Verdict, message: &str) -> Value {
        if event == Event::PermissionRequest {
            return json!({"behavior": verdict, "message": message});
        }
        let nested = json!({"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": message});
        json!({"permissionDecision": verdict, "permissionDecisionReason": message, "hookSpecificOutput": nested})
    }
}
