//! Claude Code.

mod answers;
pub mod headless;
mod sandbox;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::payload::Payload;
use super::protocol::{
    ApprovalCommand, Facts, HooksFormat, Obstacle, Protocol, Registration, folder_in, users_folder,
};
use super::sandbox::Sandbox;
use super::transcript::{Answers, Row};
use super::{claude_form, jsonc};
use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::Event;
use crate::call::Call;
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::basis::Basis;
use crate::gate::decision::Decision;
use crate::gate::matching::asks_to_leave_the_sandbox;
use crate::input::read_existing;
use crate::store::sessions::SetBy;
use crate::text::json_as_text;
use crate::verdict::{Reason, Verdict};

pub struct Claude;

const SKILL: &str = "skills/approval/SKILL.md";

/// An organisation's settings, on Linux and on macOS.
const MANAGED_SETTINGS: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

/// With one of these set, no hook runs.
const OFF_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"];

static FACTS: Facts = Facts {
    name: "claude",
    notes: &[
        "Start a new Claude Code session. `/approval strict` switches its mode there.",
        "`claude --bare`, and `disableAllHooks` in a project's settings, switch the hook off.",
    ],
    unmatched: "is left to its prompt. callgate asks in its place in bypassPermissions and auto, for edits in acceptEdits, and for commands that its sandbox would approve",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    project_folder: ".claude",
    hooks_file: "settings.json",
    format: HooksFormat::Json {
        allows_comments: false,
        is_versioned: false,
        ticks: 1,
        entry,
    },
    other_project_files: &[".claude/settings.local.json"],
    off_switches: &[("disableAllHooks", true)],
    companions: &[(
        SKILL,
        include_str!("../../../../rules/hosts/approval-skill.md"),
    )],
    events: &[
        ("PermissionRequest", Event::PermissionRequest),
        ("UserPromptExpansion", Event::Command),
    ],
    gating_events: &["PreToolUse", "PermissionRequest"],
    side_events: &[
        "PostToolBatch",
        "UserPromptSubmit",
        "UserPromptExpansion",
        "SessionStart",
        "SessionEnd",
    ],
    session_keys: &["session_id"],
    history_folder: Some("projects"),
};

fn entry(registration: &Registration<'_>) -> Value {
    let entry = claude_form::entry(registration);
    if registration.event == "UserPromptExpansion" {
        json!({"matcher": "approval", "hooks": entry.get("hooks")})
    } else {
        entry
    }
}

/// The project's root, which Claude Code hands to all that it starts.
pub fn project_folder() -> Option<PathBuf> {
    folder_in("CLAUDE_PROJECT_DIR")
}

/// False in `claude -p`, which a model can start itself.
fn is_attended() -> bool {
    std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "1")
}

impl Claude {
    fn skill_is_barred_to_models(&self) -> bool {
        let Some(Ok(skill)) = self
            .user_folder()
            .map(|folder| read_existing(&folder.join(SKILL)))
        else {
            return false;
        };
        let head = skill.split("---").nth(1).unwrap_or_default();
        head.lines()
            .any(|line| line.trim() == "disable-model-invocation: true")
    }
}

impl Protocol for Claude {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn user_folder(&self) -> Option<PathBuf> {
        users_folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn recognises(&self, _: &Payload) -> bool {
        false
    }

    /// A `Monitor` of a web socket is a request.
    fn call(&self, payload: &mut Payload) -> Result<Call> {
        let call = payload.take_call(None)?;
        if call.tool == "Monitor"
            && !call.input.contains_key("command")
            && let Some(url) = call.input.get("ws").and_then(|socket| socket.get("url"))
        {
            return Ok(Call::new(
                "WebFetch",
                Map::from_iter([("url".to_owned(), url.clone())]),
            ));
        }
        Ok(call)
    }

    fn other_readings(&self, payload: &Payload, call: &Call, _: &Gate) -> Vec<Call> {
        claude_form::mcp_readings(payload, call)
    }

    fn obstacles(&self, _: &Path, project: Option<&Path>) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        for file in Host::Claude.settings_files(project) {
            let settings = jsonc::peek(&file);
            for name in OFF_VARIABLES {
                let value = settings
                    .pointer(&format!("/env/{name}"))
                    .map(json_as_text)
                    .unwrap_or_default();
                if !["", "0", "false"].contains(&value.as_str()) {
                    obstacles.push(Obstacle::switch(&file, name, "claude"));
                }
            }
        }
        for file in MANAGED_SETTINGS.map(Path::new) {
            for key in ["disableAllHooks", "allowManagedHooksOnly"] {
                if jsonc::peek(file).get(key) == Some(&Value::Bool(true)) {
                    obstacles.push(Obstacle::switch(file, key, "claude"));
                }
            }
        }
        obstacles
    }

    fn root(&self, _: &Payload) -> Option<PathBuf> {
        project_folder()
    }

    fn can_prompt(&self, _: Event) -> bool {
        true
    }

    fn approves_by_itself(&self, payload: &Payload, call: &Call, decision: &Decision) -> bool {
        let by_its_sandbox = || {
            call.input.contains_key("command")
                && sandbox::approves_by_itself(call.location.root.as_deref())
        };
        match payload.text(&["permission_mode"]) {
            Some("plan") => false,
            Some("default" | "dontAsk") => by_its_sandbox(),
            Some("acceptEdits") => decision.writes || by_its_sandbox(),
            _ => true,
        }
    }

    fn saved_answers(&self, project: &Path) -> Option<PathBuf> {
        Some(project.join(".claude/settings.local.json"))
    }

    fn may_allow(&self, event: Event, call: &Call, decision: &Decision) -> bool {
        if asks_to_leave_the_sandbox(call) {
            return false;
        }
        if event != Event::PermissionRequest || decision.reason == Reason::Approved {
            return true;
        }
        // If it prompts although the main hook has allowed the call, that is its own ask rule or
        // its sandbox.
        decision.basis == Basis::Person
            && !Host::Claude.has_main_hook(call.location.root.as_deref())
    }

    fn reply(&self, event: Event, verdict: Verdict, message: &str) -> Value {
        claude_form::reply(event, verdict, message)
    }

    fn no_opinion(&self) -> Option<Value> {
        None
    }

    fn in_place_of_a_turn(&self, text: &str) -> Value {
        claude_form::in_place_of_a_turn(text)
    }

    /// A model can send the same prompt by a timer, by a project's skill of that name, or through
    /// another `claude`.
    fn approval_command(&self, payload: &Payload, event: Event) -> Option<ApprovalCommand> {
        if event != Event::Command || payload.text(&["command_name"])? != "approval" {
            return None;
        }
        let is_typed = self.skill_is_barred_to_models()
            && is_attended()
            && payload.text(&["command_source"]) == Some("userSettings");
        Some(ApprovalCommand {
            words: payload
                .text(&["command_args"])
                .unwrap_or_default()
                .trim()
                .to_owned(),
            by: if is_typed {
                SetBy::Person
            } else {
                SetBy::Anyone
            },
        })
    }

    fn waits_beside_its_prompt(&self, event: Event) -> bool {
        event == Event::BeforeTool
            && is_attended()
            && Host::Claude.has_hook("PermissionRequest", project_folder().as_deref())
    }

    fn hands_asks_to_the_approver(&self, event: Event) -> bool {
        event == Event::BeforeTool
    }

    fn rule_files(&self, project: Option<&Path>) -> Vec<PathBuf> {
        let mut files = Host::Claude.settings_files(project);
        files.retain(|file| jsonc::peek(file).get("permissions").is_some());
        files
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        answers::rows(row)
    }

    fn answers(&self) -> Option<&dyn Answers> {
        Some(&answers::Transcripts)
    }

    fn sandbox(&self) -> Option<&dyn Sandbox> {
        Some(&sandbox::InSettings)
    }
}
