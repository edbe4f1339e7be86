//! Codex CLI.

pub mod rules;
mod sandbox;
mod sandbox_files;
mod trust;
mod turn;

use std::path::{Path, PathBuf};

use rules::{PrefixRule, Statement};
use serde_json::Value;

use super::claude_form;
use super::payload::Payload;
use super::protocol::{Facts, HooksFormat, Obstacle, Protocol, TrustMark, files_in, users_folder};
use super::sandbox::Sandbox;
use super::transcript::{Row, call_row, text_at};
use crate::agents::hosts::protocol::Event;
use crate::call::Call;
use crate::error::Result;
use crate::gate::basis::Basis;
use crate::gate::decision::Decision;
use crate::input::read_existing;
use crate::verdict::Verdict;
use crate::world::view::CallView;

pub struct Codex;

static FACTS: Facts = Facts {
    name: "codex",
    notes: &[
        "Start `codex` once and trust the new hook. \
         Until you do, `codex exec` skips it without a word.",
        "A Codex hook cannot raise a prompt, so an ask rule, a guard's ask or doubt \
         becomes a deny there, unless it can `--wait` for the inbox.",
        "Its terminal takes `/approval strict` only after a space, or as `$approval strict`.",
        "Text sent to a shell that is already running, and hosted web search, fire no hook.",
    ],
    unmatched: "is left to it while its sandbox is on. Otherwise it goes to the inbox or is blocked, and `callgate allow ID` lets it through",
    folder_variable: Some("CODEX_HOME"),
    project_folder: ".codex",
    hooks_file: "hooks.json",
    format: HooksFormat::Json {
        allows_comments: false,
        is_versioned: false,
        ticks: 1,
        entry: claude_form::entry,
    },
    other_project_files: &[],
    off_switches: &[],
    companions: &[],
    events: &[("PermissionRequest", Event::PermissionRequest)],
    gating_events: &["PreToolUse", "PermissionRequest"],

    side_events: &["UserPromptSubmit", "SessionStart", "SessionEnd"],
    session_keys: &["session_id"],
    history_folder: Some("sessions"),
};

impl Protocol for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn user_folder(&self) -> Option<PathBuf> {
        users_folder("CODEX_HOME", ".codex")
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.has("turn_id")
    }

    fn call(&self, payload: &mut Payload) -> Result<Call> {
        payload.take_call(None)
    }

    /// The payload's `cwd` is the model's choice. The hook itself starts in the session's folder.
    fn root(&self, _: &Payload) -> Option<PathBuf> {
        CallView::here().root().map(Path::to_owned)
    }

    fn can_prompt(&self, _: Event) -> bool {
        false
    }

    fn approves_by_itself(&self, payload: &Payload, _: &Call, decision: &Decision) -> bool {
        !turn::keeps_it_in(payload, decision)
    }

    /// An allow before the call is an error to Codex. One at its prompt lets the command out of the
    /// sandbox, and what is typed into a running shell fires no hook.
    fn may_allow(&self, event: Event, call: &Call, decision: &Decision) -> bool {
        event == Event::PermissionRequest
            && decision.basis == Basis::Person
            && !decision.opens_session
            && !has_a_rule_against(call, decision)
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

    fn obstacles(&self, hooks: &Path, project: Option<&Path>) -> Vec<Obstacle> {
        trust::obstacles(hooks, project)
    }

    fn trust_marks(&self, hooks: &Path) -> Vec<TrustMark> {
        trust::marks(hooks)
    }

    fn rule_files(&self, _: Option<&Path>) -> Vec<PathBuf> {
        match self.user_folder() {
            Some(folder) => files_in(&folder.join("rules"), "rules"),
            None => Vec::new(),
        }
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        let item = row.get("payload")?;
        let found = match text_at(item, "/type") {
            Some("function_call") => call_row(item, ["/call_id", "/name", "/arguments"]),
            Some("custom_tool_call") => call_row(item, ["/call_id", "/name", "/input"]),
            _ => text_at(item, "/cwd").map(|cwd| Row::Folder(cwd.into())),
        };
        Some(Vec::from_iter(found))
    }

    fn sandbox(&self) -> Option<&dyn Sandbox> {
        Some(&sandbox::InConfig)
    }
}

/// True when Codex may be prompting because one of its own rules says so. A file that cannot be
/// read may hold one.
fn has_a_rule_against(call: &Call, decision: &Decision) -> bool {
    let mut files = Codex.rule_files(None);
    if let Some(root) = &call.location.root {
        files.extend(files_in(&root.join(".codex/rules"), "rules"));
    }
    // yolo looks at nothing, so its decision has no parts.
    let may_match = |rule: &PrefixRule| {
        decision.parts.is_empty() || decision.parts.iter().any(|part| rule.matches(&part.words))
    };
    for file in files {
        let Ok(statements) = read_existing(&file).and_then(|text| rules::parse(&text)) else {
            return true;
        };
        for statement in &statements {
            if let Statement::Rule(rule) = statement
                && rule.verdict != Verdict::Allow
                && may_match(rule)
            {
                return true;
            }
        }
    }
    false
}
