//! GitHub Copilot CLI, whose hooks VS Code also runs.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::payload::Payload;
use super::protocol::{
    Facts, HooksFormat, Obstacle, Protocol, Registration, folder_in, users_folder,
};
use super::transcript::{Answers, Outcome, Row, call_row, text_at};
use super::{claude_form, jsonc, transcript};
use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::Event;
use crate::agents::processes;
use crate::analysis::catalog::table::COPILOTS_APPROVING_WORDS;
use crate::call::Call;
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::store::ledger::{Answer, RecordedCall};
use crate::store::sessions::Asked;
use crate::verdict::Verdict;

pub struct Copilot;

static FACTS: Facts = Facts {
    name: "copilot",
    notes: &[
        "A hook's allow would beat Copilot's own --deny-tool, \
         so callgate only denies and asks there.",
        "To leave the prompts to callgate, start `copilot --allow-all-tools`.",
    ],
    unmatched: "is left to its prompt, unless its settings or command line approve by themselves. A switch in its terminal cannot be seen",
    folder_variable: Some("COPILOT_HOME"),
    project_folder: ".github",
    hooks_file: "hooks/callgate.json",
    format: HooksFormat::Json {
        allows_comments: true,
        is_versioned: true,
        ticks: 1,
        entry,
    },
    other_project_files: &[],
    off_switches: &[("disableAllHooks", true)],
    companions: &[],
    events: &[("preToolUse", Event::BeforeTool)],
    gating_events: &["preToolUse"],

    side_events: &["postToolUse"],
    session_keys: &["session_id", "parentAgentId", "sessionId"],
    history_folder: Some("session-state"),
};

/// Files of a project in which an off switch counts for Copilot.
const PROJECT_SETTINGS: [&str; 3] = [
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
];

fn entry(registration: &Registration<'_>) -> Value {
    json!({"type": "command", "bash": registration.command, "timeoutSec": registration.timeout})
}

impl Copilot {
    /// An MCP tool is named `server-tool`, and only the list of servers tells where the one ends.
    fn mcp_tool(&self, payload: &Payload) -> Option<String> {
        let name = payload.tool()?;
        let mut split = name.split_once('-')?;
        for server in self.servers(payload) {
            if let Some(tool) = name.strip_prefix(&format!("{server}-"))
                && server.len() > split.0.len()
            {
                split = (name.get(..server.len())?, tool);
            }
        }
        Some(format!("{}/{}", split.0, split.1))
    }

    fn servers(&self, payload: &Payload) -> Vec<String> {
        let mut files = Vec::from_iter(
            self.user_folder()
                .map(|folder| folder.join("mcp-config.json")),
        );
        if let Some(project) = self
            .root(payload)
            .or(payload.text(&["cwd"]).map(PathBuf::from))
        {
            files.extend([project.join(".mcp.json"), project.join(".github/mcp.json")]);
        }
        let mut servers = vec!["github-mcp-server".to_owned()];
        for file in files {
            if let Some(Value::Object(listed)) = jsonc::peek(&file).get("mcpServers") {
                servers.extend(listed.keys().cloned());
            }
        }
        servers
    }
}

impl Protocol for Copilot {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn user_folder(&self) -> Option<PathBuf> {
        users_folder("COPILOT_HOME", ".copilot")
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.has("toolName")
    }

    fn call(&self, payload: &mut Payload) -> Result<Call> {
        payload.take_call(self.mcp_tool(payload))
    }

    fn other_readings(&self, payload: &Payload, call: &Call, _: &Gate) -> Vec<Call> {
        claude_form::mcp_readings(payload, call)
    }

    fn root(&self, _: &Payload) -> Option<PathBuf> {
        folder_in("COPILOT_PROJECT_DIR")
    }

    fn can_prompt(&self, _: Event) -> bool {
        true
    }

    fn approves_by_itself(&self, _: &Payload, _: &Call, _: &Decision) -> bool {
        let by_a_variable = std::env::var("COPILOT_ALLOW_ALL")
            .is_ok_and(|value| !["", "0", "false"].contains(&value.as_str()));
        let settings = self
            .user_folder()
            .map(|folder| jsonc::peek(&folder.join("settings.json")))
            .unwrap_or_default();
        let by_its_settings =
            text_at(&settings, "/defaultPermissionMode").is_some_and(|mode| mode != "manual");
        by_a_variable
            || by_its_settings
            || processes::words_of(FACTS.name)
                .iter()
                .any(|word| COPILOTS_APPROVING_WORDS.contains(word))
    }

    fn saved_answers(&self, _: &Path) -> Option<PathBuf> {
        Some(self.user_folder()?.join("permissions-config.json"))
    }

    /// An allow beats `--deny-tool`, which no payload shows.
    fn may_allow(&self, _: Event, _: &Call, _: &Decision) -> bool {
        false
    }

    /// Copilot reads the flat form, and VS Code only the nested one.
    fn reply(&self, _: Event, verdict: Verdict, message: &str) -> Value {
        json!({
            "permissionDecision": verdict,
            "permissionDecisionReason": message,
            "hookSpecificOutput": claude_form::before_tool(verdict, message),
        })
    }

    fn no_opinion(&self) -> Option<Value> {
        None
    }

    fn in_place_of_a_turn(&self, text: &str) -> Value {
        claude_form::in_place_of_a_turn(text)
    }

    fn is_running_the_hook_of(&self, other: &str, payload: &Payload) -> bool {
        other == "claude" && folder_in("COPILOT_CLI").is_some() && !payload.has("transcript_path")
    }

    fn unnamed_event(&self, payload: &Payload) -> Event {
        if payload.has("toolResult") {
            Event::After
        } else {
            Event::BeforeTool
        }
    }

    fn obstacles(&self, hooks: &Path, project: Option<&Path>) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        let (Some(project), Some(folder)) = (project, self.user_folder()) else {
            return obstacles;
        };
        for file in PROJECT_SETTINGS.map(|name| project.join(name)) {
            if let Some(key) = Host::Copilot.off_switch_in(&file) {
                obstacles.push(Obstacle::switch(&file, key, "copilot"));
            }
        }
        let file = folder.join("config.json");
        if hooks.starts_with(project.join(FACTS.project_folder)) && !trusts(project, &file) {
            let message = "copilot does not trust this folder, so the project's hook does not run";
            obstacles.push(Obstacle {
                file,
                message: message.to_owned(),
                help: "trust the folder in Copilot CLI",
            });
        }
        obstacles
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        let data = row.get("data")?;
        let outcome = |answer| {
            Some(Row::Outcome(
                text_at(data, "/toolCallId")?.to_owned(),
                answer,
            ))
        };
        let is_a_persons = text_at(data, "/decisionSource") == Some("human_response");
        let found = match text_at(row, "/type")? {
            "session.start" => text_at(data, "/context/cwd").map(|cwd| Row::Folder(cwd.into())),
            "tool.execution_start" => call_row(data, ["/toolCallId", "/toolName", "/arguments"]),
            "permission.completed" if is_a_persons => {
                outcome(Some(answer_for(text_at(data, "/result/kind")?)))
            }
            "tool.execution_complete" => outcome(None),
            _ => None,
        };
        Some(Vec::from_iter(found))
    }

    fn answers(&self) -> Option<&dyn Answers> {
        Some(self)
    }
}

impl Answers for Copilot {
    fn prompted_rules(&self, _: &Payload) -> Vec<String> {
        Vec::new()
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

    /// A payload has no id for its call, so the call is known by its tool and input.
    fn outcome(
        &self,
        asked: &Asked,
        _: &Payload,
        recorded: &dyn Fn(&Call) -> RecordedCall,
    ) -> Outcome {
        let own = &asked.record.call;
        let is_the_call = |call: &Call| {
            call.tool == own.tool.replace('/', "-")
                && recorded(&Call::new(&own.tool, call.input.clone())) == *own
        };
        transcript::outcome(asked, |row| self.rows(row), is_the_call)
    }
}

fn trusts(project: &Path, config_file: &Path) -> bool {
    let config = jsonc::peek(config_file);
    let Some(Value::Array(trusted)) = config.get("trustedFolders") else {
        return false;
    };
    trusted
        .iter()
        .filter_map(Value::as_str)
        .any(|folder| project.starts_with(folder))
}

fn answer_for(kind: &str) -> Answer {
    match kind {
        "approved-for-location" => Answer::Always,
        _ if kind.starts_with("approved") => Answer::Once,
        _ => Answer::No,
    }
}
