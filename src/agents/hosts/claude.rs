//! Claude Code.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::Host;
use super::protocol::{Event, Payload, Protocol, Row, call_row, folder_in, text_at};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::{Basis, Decision};
use crate::policy::source::read_text;
use crate::store::ledger::Answer;
use crate::verdict::Reason;

pub struct Claude;

const SKILL: &str = "skills/approval/SKILL.md";

/// False in `claude -p`, which a model can start itself.
fn is_attended() -> bool {
    std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "1")
}

/// A prompt tool's replies look like a person's, but for their `entrypoint`.
fn answer_in(row: &Value) -> Option<Answer> {
    let is_refusal = text_at(row, "/toolDenialKind") == Some("user-rejected")
        && row.get("toolCallEnded").is_none();
    match (
        text_at(row, "/permissionDecision/source"),
        text_at(row, "/entrypoint"),
    ) {
        (None, _) if is_refusal => Some(Answer::No),
        (Some("user_reject"), Some("cli")) => Some(Answer::No),
        (Some("user_temporary"), Some("cli")) => Some(Answer::Once),
        (Some("user_permanent"), Some("cli")) => Some(Answer::Always),
        _ => None,
    }
}

impl Protocol for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "Start a new Claude Code session. `/approval strict` switches its mode there.",
            "`claude --bare`, and `disableAllHooks` in a project's settings, switch the hook off.",
        ]
    }

    fn recognises(&self, _: &Payload) -> bool {
        false
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CONFIG_DIR")
    }

    fn other_project_files(&self) -> &'static [&'static str] {
        &[".claude/settings.local.json"]
    }

    fn allows_comments(&self) -> bool {
        false
    }

    fn events(&self, waits: bool) -> &'static [&'static str] {
        if waits {
            &["PreToolUse", "PermissionRequest"]
        } else {
            &["PreToolUse"]
        }
    }

    fn side_events(&self) -> &'static [&'static str] {
        &[
            "PostToolBatch",
            "UserPromptSubmit",
            "UserPromptExpansion",
            "SessionEnd",
        ]
    }

    fn companions(&self) -> &'static [(&'static str, &'static str)] {
        &[(
            SKILL,
            include_str!("../../../rules/hosts/approval-skill.md"),
        )]
    }

    fn rule_files(&self) -> Vec<PathBuf> {
        let has_rules = |file: &PathBuf| super::jsonc::peek(file).get("permissions").is_some();
        self.settings_file(None)
            .into_iter()
            .filter(has_rules)
            .collect()
    }

    fn history_folder(&self) -> Option<&'static str> {
        Some("projects")
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        let blocks = row.pointer("/message/content")?.as_array()?.iter();
        let read = |block: &Value| match (text_at(row, "/type")?, text_at(block, "/type")?) {
            ("assistant", "tool_use") => call_row(block, ["/id", "/name", "/input"]),
            ("user", "tool_result") => Some(Row::Outcome(
                text_at(block, "/tool_use_id")?.to_owned(),
                answer_in(row),
            )),
            _ => None,
        };
        Some(
            text_at(row, "/cwd")
                .map(|cwd| Row::Folder(cwd.into()))
                .into_iter()
                .chain(blocks.filter_map(read))
                .collect(),
        )
    }

    fn transcript(&self, payload: &Payload) -> Option<PathBuf> {
        let main = PathBuf::from(payload.text(&["transcript_path"])?);
        Some(payload.text(&["agent_id"]).map_or(main.clone(), |agent| {
            main.with_extension("")
                .join(format!("subagents/agent-{agent}.jsonl"))
        }))
    }

    /// A model can send the same prompt by a timer, by a project's skill of that name, or through another `claude`.
    fn approval_command(&self, payload: &Payload, event: Event) -> Option<(String, bool)> {
        payload
            .text(&["command_name"])
            .filter(|name| *name == "approval" && event == Event::Command)?;
        let skill = self
            .user_folder()
            .and_then(|folder| read_text(&folder.join(SKILL)).ok()?)
            .unwrap_or_default();
        let is_barred_to_models = skill.split("---").nth(1).is_some_and(|head| {
            head.lines()
                .any(|line| line.trim() == "disable-model-invocation: true")
        });
        let is_typed = is_barred_to_models
            && is_attended()
            && payload.text(&["command_source"]) == Some("userSettings");
        Some((
            payload
                .text(&["command_args"])
                .unwrap_or_default()
                .trim()
                .to_owned(),
            is_typed,
        ))
    }

    fn waits_beside_its_prompt(&self, event: Event) -> bool {
        event == Event::BeforeTool
            && is_attended()
            && Host::Claude
                .installed(
                    Some("PermissionRequest"),
                    folder_in("CLAUDE_PROJECT_DIR").as_deref(),
                )
                .is_some()
    }

    fn call(&self, payload: &mut Payload, _: Event) -> Result<Call> {
        let call = payload.tool_call(None)?;
        let socket = call
            .input
            .get("ws")
            .and_then(|socket| socket.get("url"))
            .filter(|_| call.tool == "Monitor" && !call.input.contains_key("command"));
        Ok(socket
            .map(|url| {
                Call::new(
                    "WebFetch",
                    Map::from_iter([("url".to_owned(), url.clone())]),
                )
            })
            .unwrap_or(call))
    }

    fn root(&self, _: &Payload) -> Option<PathBuf> {
        folder_in("CLAUDE_PROJECT_DIR")
    }

    /// If it prompts although the hook has allowed the call, that is its own ask rule or its sandbox.
    fn may_allow(&self, event: Event, call: &Call, decision: &Decision) -> bool {
        let leaves_sandbox = call
            .input
            .get("dangerouslyDisableSandbox")
            .is_some_and(|leaves| leaves == true)
            || call.input.contains_key("allowed_domains");
        let is_first_say = || {
            decision.basis == Basis::Person
                && Host::Claude.installed(None, call.root.as_deref()).is_none()
        };
        !leaves_sandbox
            && (event != Event::PermissionRequest
                || decision.reason == Reason::Approved
                || is_first_say())
    }
}
