//! Gemini CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::jsonc;
use super::payload::Payload;
use super::protocol::{Facts, HooksFormat, Obstacle, Protocol, Registration, files_in, folder_in};
use super::transcript::{Row, call_row, text_at};
use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::Event;
use crate::agents::processes;
use crate::analysis::catalog::table::{GEMINIS_APPROVING_WORDS, GEMINIS_EDITING_WORDS};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::text::json_items;
use crate::verdict::Verdict;
use crate::{environment, world};

pub struct Gemini;

static FACTS: Facts = Facts {
    name: "gemini",
    notes: &[
        "Trust your project folders in Gemini CLI: in an untrusted one, no hook runs.",
        "A Gemini hook cannot skip a prompt, so an allow still leaves Gemini's own.",
        "An ask ends a headless run. Start those with `callgate run -- gemini ...`.",
    ],
    unmatched: "is left to its prompt, unless its settings or command line approve by themselves. A switch in its terminal cannot be seen",
    folder_variable: Some("GEMINI_CLI_HOME"),
    project_folder: ".gemini",
    hooks_file: "settings.json",
    format: HooksFormat::Json {
        allows_comments: true,
        is_versioned: false,
        ticks: 1000,
        entry,
    },
    other_project_files: &[],
    off_switches: &[("hooksConfig.enabled", false)],
    companions: &[],
    events: &[
        ("BeforeTool", Event::BeforeTool),
        ("BeforeAgent", Event::Prompt),
        ("SessionStart", Event::SessionStart),
        ("SessionEnd", Event::SessionEnd),
    ],
    gating_events: &["BeforeTool"],

    side_events: &["BeforeAgent", "SessionStart", "SessionEnd"],
    session_keys: &["session_id"],
    history_folder: Some("tmp"),
};

fn entry(registration: &Registration<'_>) -> Value {
    let Registration {
        command, timeout, ..
    } = registration;
    let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
    // For a session's events, a matcher is no regex, and must equal the source.
    if registration.is_for_tools {
        json!({"matcher": ".*", "hooks": hooks})
    } else {
        json!({"hooks": hooks})
    }
}

/// The nearest entry above the project decides.
fn distrust_of(project: &Path) -> Option<Obstacle> {
    let file = Gemini.user_folder()?.join("trustedFolders.json");
    let folders = jsonc::peek(&file);
    let trust = project
        .ancestors()
        .find_map(|folder| folders.get(folder.to_str()?)?.as_str())?;
    if trust != "DO_NOT_TRUST" {
        return None;
    }
    Some(Obstacle {
        file,
        message: "gemini does not trust this folder, so no hook runs here".to_owned(),
        help: "trust the folder in Gemini CLI",
    })
}

impl Protocol for Gemini {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn user_folder(&self) -> Option<PathBuf> {
        Some(
            environment::users_path("GEMINI_CLI_HOME")
                .or_else(world::home)?
                .join(".gemini"),
        )
    }

    fn recognises(&self, payload: &Payload) -> bool {
        FACTS
            .events
            .iter()
            .any(|(name, _)| payload.event_name() == Some(name))
    }

    fn call(&self, payload: &mut Payload) -> Result<Call> {
        let server = payload.text(&["mcp_context/server_name"]);
        let tool = payload.text(&["mcp_context/tool_name"]);
        payload.take_call(
            server
                .zip(tool)
                .map(|(server, tool)| format!("{server}/{tool}")),
        )
    }

    /// Gemini sets Claude Code's variable too.
    fn root(&self, _: &Payload) -> Option<PathBuf> {
        folder_in("CLAUDE_PROJECT_DIR")
    }

    fn can_prompt(&self, _: Event) -> bool {
        true
    }

    fn approves_by_itself(&self, _: &Payload, call: &Call, decision: &Decision) -> bool {
        let mut words = processes::words_of(FACTS.name);
        for file in Host::Gemini.settings_files(call.location.root.as_deref()) {
            words.extend(
                text_at(&jsonc::peek(&file), "/general/defaultApprovalMode").map(str::to_owned),
            );
        }
        let is_an_edit = decision.writes && !call.input.contains_key("command");
        words.iter().any(|word| {
            GEMINIS_APPROVING_WORDS.contains(word)
                || (is_an_edit && GEMINIS_EDITING_WORDS.contains(word))
        })
    }

    /// Its allow still leaves Gemini's own prompt.
    fn may_allow(&self, _: Event, _: &Call, _: &Decision) -> bool {
        true
    }

    fn reply(&self, _: Event, verdict: Verdict, message: &str) -> Value {
        if verdict == Verdict::Allow {
            json!({"decision": "allow"})
        } else {
            json!({"decision": verdict, "reason": message, "systemMessage": message})
        }
    }

    fn no_opinion(&self) -> Option<Value> {
        None
    }

    fn in_place_of_a_turn(&self, text: &str) -> Value {
        json!({"decision": "deny", "reason": text})
    }

    fn obstacles(&self, hooks: &Path, project: Option<&Path>) -> Vec<Obstacle> {
        let mut obstacles = Vec::from_iter(project.and_then(distrust_of));
        let installed = Host::Gemini.installed_in(hooks).unwrap_or_default();
        for file in Host::Gemini.settings_files(project) {
            let settings = jsonc::peek(&file);
            for key in ["hooksConfig", "hooks"] {
                let disabled = settings
                    .pointer(&format!("/{key}/disabled"))
                    .map_or(&[][..], json_items);
                if installed
                    .iter()
                    .any(|hook| disabled.iter().any(|name| *name == hook.name))
                {
                    obstacles.push(Obstacle {
                        file: file.clone(),
                        message: format!("`{key}.disabled` switches gemini's hook off"),
                        help: "take the hook out of that list",
                    });
                }
            }
        }
        obstacles
    }

    fn rule_files(&self, _: Option<&Path>) -> Vec<PathBuf> {
        match self.user_folder() {
            Some(folder) => files_in(&folder.join("policies"), "toml"),
            None => Vec::new(),
        }
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        let calls = row.get("toolCalls")?.as_array()?;
        Some(
            calls
                .iter()
                .filter_map(|call| call_row(call, ["/id", "/name", "/args"]))
                .collect(),
        )
    }
}
