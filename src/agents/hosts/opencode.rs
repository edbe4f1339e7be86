//! opencode. It has no command hooks, so a plugin sends its events in Claude Code's form.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::payload::Payload;
use super::protocol::{Facts, Hook, HooksFormat, Protocol, TIMEOUT_SECONDS, users_folder};
use super::transcript::{Answers, Outcome};
use super::{claude_form, jsonc};
use crate::agents::hosts::protocol::Event;
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::store::ledger::{Answer, RecordedCall};
use crate::store::sessions::Asked;
use crate::text::json_items;
use crate::verdict::Verdict;

pub struct Opencode;

const PLUGIN: &str = include_str!("../../../rules/hosts/opencode-plugin.js");

static FACTS: Facts = Facts {
    name: "opencode",
    notes: &[
        "Unless your own settings speak of `bash`, \
         opencode now prompts for each command that callgate does not allow.",
        "For other tools, and under `opencode run`, an ask rule, a caution or doubt \
         becomes a deny. `--pure` switches the gate off.",
    ],
    unmatched: "prompts if it is a shell command, unless your own settings speak of `bash`. Any other tool is left to it",
    folder_variable: None,
    project_folder: ".opencode",
    hooks_file: "plugins/callgate.js",
    format: HooksFormat::Plugin {
        text: plugin,
        command_in,
    },
    other_project_files: &[],
    off_switches: &[],
    companions: &[],
    events: &[("beforeShellExecution", Event::BeforeShell)],
    gating_events: &["PreToolUse"],

    side_events: &[],
    session_keys: &["session_id"],
    history_folder: None,
};

fn plugin(hook: &Hook) -> String {
    let seconds = TIMEOUT_SECONDS + hook.wait;
    PLUGIN
        .replacen("BLOCKS = true", &format!("BLOCKS = {}", hook.blocks), 1)
        .replacen("SECONDS = 30", &format!("SECONDS = {seconds}"), 1)
        .replacen(
            "\"{command}\"",
            &Value::from(hook.command.as_str()).to_string(),
            1,
        )
}

fn command_in(plugin: &str) -> Option<String> {
    plugin
        .lines()
        .find_map(|line| serde_json::from_str(line.strip_prefix("const COMMAND = ")?).ok())
}

impl Protocol for Opencode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn user_folder(&self) -> Option<PathBuf> {
        Some(users_folder("XDG_CONFIG_HOME", ".config")?.join("opencode"))
    }

    fn recognises(&self, _: &Payload) -> bool {
        false
    }

    fn call(&self, payload: &mut Payload) -> Result<Call> {
        payload.take_call(None)
    }

    fn root(&self, payload: &Payload) -> Option<PathBuf> {
        payload.text(&["root"]).map(PathBuf::from)
    }

    fn can_prompt(&self, event: Event) -> bool {
        event == Event::BeforeShell
    }

    /// The plugin has made it prompt for the shell, and cannot for other tools.
    fn approves_by_itself(&self, _: &Payload, _: &Call, _: &Decision) -> bool {
        false
    }

    /// Any other prompt is the user's own.
    fn may_allow(&self, event: Event, _: &Call, _: &Decision) -> bool {
        event == Event::BeforeShell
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

    fn rule_files(&self, _: Option<&Path>) -> Vec<PathBuf> {
        let Some(folder) = self.user_folder() else {
            return Vec::new();
        };
        let mut files = vec![folder.join("opencode.json"), folder.join("opencode.jsonc")];
        files.retain(|file| jsonc::peek(file).get("permission").is_some());
        files
    }

    fn answers(&self) -> Option<&dyn Answers> {
        Some(self)
    }
}

/// The plugin sends each answer in a payload of its own.
impl Answers for Opencode {
    fn prompted_rules(&self, payload: &Payload) -> Vec<String> {
        let commands = payload.get("commands").map_or(&[][..], json_items);
        commands
            .iter()
            .filter_map(Value::as_str)
            .map(|glob| format!("Bash({glob})"))
            .collect()
    }

    fn transcript(&self, _: &Payload) -> Option<PathBuf> {
        None
    }

    fn outcome(
        &self,
        asked: &Asked,
        payload: &Payload,
        _: &dyn Fn(&Call) -> RecordedCall,
    ) -> Outcome {
        let is_about_the_call =
            asked.call_id.is_some() && payload.call_id() == asked.call_id.as_deref();
        match payload.get("answer") {
            Some(answer) if is_about_the_call => Answer::deserialize(answer).ok().into(),
            _ => Outcome::Open,
        }
    }
}
