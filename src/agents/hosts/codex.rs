//! Codex CLI.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::codex_rules;
use super::protocol::{Event, Obstacle, Payload, Protocol, Row, call_row, files_in, text_at};
use crate::call::Call;
use crate::gate::decision::{Basis, Decision};
use crate::policy::source::read_text;
use crate::rule::words::{
    base_name, {self},
};
use crate::verdict::Verdict;
use crate::world::git;

pub struct Codex;

impl Protocol for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "Start `codex` once and trust the new hook. Until you do, `codex exec` skips it without a word.",
            "A Codex hook cannot raise a prompt, so an ask rule, a guard's ask or doubt becomes a deny there, unless it can `--wait` for the inbox.",
            "Text sent to a shell that is already running, and hosted web search, fire no hook.",
        ]
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.0.contains_key("turn_id")
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("CODEX_HOME")
    }

    fn hooks_file(&self) -> &'static str {
        "hooks.json"
    }

    fn events(&self, _: bool) -> &'static [&'static str] {
        &["PreToolUse", "PermissionRequest"]
    }

    fn allows_comments(&self) -> bool {
        false
    }

    fn side_events(&self) -> &'static [&'static str] {
        &["UserPromptSubmit"]
    }

    fn obstacles(&self, hooks: &Path, _: Option<&Path>) -> Vec<Obstacle> {
        let Some(file) = self.user_folder().map(|folder| folder.join("config.toml")) else {
            return Vec::new();
        };
        let config = read_text(&file)
            .ok()
            .flatten()
            .and_then(|text| text.parse::<toml_edit::DocumentMut>().ok())
            .unwrap_or_default();
        let states = config
            .get("hooks")
            .and_then(|hooks| hooks.get("state")?.as_table_like());
        let start = format!("{}:pre_tool_use:", hooks.display());
        let is_trusted = states.is_some_and(|states| {
            states
                .iter()
                .any(|(key, state)| key.starts_with(&start) && state.get("trusted_hash").is_some())
        });
        let message =
            "codex has not been told to trust the hook, so `codex exec` skips it".to_owned();
        (!is_trusted)
            .then_some(Obstacle {
                file,
                message,
                help: "start `codex` once, and trust the hook",
            })
            .into_iter()
            .collect()
    }

    fn rule_files(&self) -> Vec<PathBuf> {
        files_in(
            self.user_folder().map(|folder| folder.join("rules")),
            "rules",
        )
    }

    fn history_folder(&self) -> Option<&'static str> {
        Some("sessions")
    }

    fn rows(&self, row: &Value) -> Option<Vec<Row>> {
        let item = row.get("payload")?;
        let found = match text_at(item, "/type") {
            Some("function_call") => call_row(item, ["/call_id", "/name", "/arguments"]),
            Some("custom_tool_call") => call_row(item, ["/call_id", "/name", "/input"]),
            _ => text_at(item, "/cwd").map(|cwd| Row::Folder(cwd.into())),
        };
        Some(found.into_iter().collect())
    }

    /// The payload's `cwd` is the model's choice. The hook itself starts in the session's folder.
    fn root(&self, _: &Payload) -> Option<PathBuf> {
        let folder = std::env::current_dir().ok()?;
        Some(git::work_tree(&folder).unwrap_or(&folder).to_owned())
    }

    fn can_prompt(&self, _: Event) -> bool {
        false
    }

    /// An allow before the call is an error to Codex. One at its prompt lets the command out of the sandbox, and what
    /// is typed into a running shell fires no hook.
    fn may_allow(&self, event: Event, call: &Call, decision: &Decision) -> bool {
        event == Event::PermissionRequest
            && decision.basis == Basis::Person
            && !decision.opens_session
            && !self.has_a_rule_against(call, decision)
    }
}

impl Codex {
    /// A file that cannot be read may hold one.
    fn has_a_rule_against(&self, call: &Call, decision: &Decision) -> bool {
        let commands: Vec<_> = decision
            .parts
            .iter()
            .filter_map(|part| words::split(&part.label))
            .collect();
        let fits = |rule: &codex_rules::PrefixRule| {
            let starts = |command: &[String]| {
                command.len() >= rule.words.len()
                    && rule.words.iter().zip(command).all(|(choices, word)| {
                        choices
                            .iter()
                            .any(|choice| choice == word || choice == base_name(word))
                    })
            };
            rule.verdict != Verdict::Allow
                && (commands.is_empty() || commands.iter().any(|command| starts(command)))
        };
        let mut files = self.rule_files().into_iter().chain(files_in(
            call.root.as_ref().map(|root| root.join(".codex/rules")),
            "rules",
        ));
        files.any(|file| {
            let rules =
                read_text(&file).and_then(|text| codex_rules::parse(&text.unwrap_or_default()));
            rules.map_or(true, |rules| rules.iter().flatten().any(fits))
        })
    }
}
