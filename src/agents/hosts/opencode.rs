//! opencode. It has no command hooks, so a plugin sends its events in Claude Code's form.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::jsonc;
use super::protocol::{Event, Hook, Payload, Protocol, TIMEOUT_SECONDS, folder_in};
use crate::call::Call;
use crate::gate::decision::Decision;

pub struct Opencode;

impl Protocol for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn notes(&self) -> &'static [&'static str] {
        &[
            "Unless your own settings speak of `bash`, opencode now prompts for each command that callgate does not allow.",
            "For other tools, and under `opencode run`, an ask rule, a caution or doubt becomes a deny. `--pure` switches the gate off.",
        ]
    }

    fn recognises(&self, _: &Payload) -> bool {
        false
    }

    fn user_folder(&self) -> Option<PathBuf> {
        Some(
            folder_in("XDG_CONFIG_HOME")
                .or_else(|| Some(std::env::home_dir()?.join(".config")))?
                .join("opencode"),
        )
    }

    fn hooks_file(&self) -> &'static str {
        "plugins/callgate.js"
    }

    fn plugin(&self, hook: &Hook) -> Option<String> {
        let plugin = include_str!("../../../rules/hosts/opencode-plugin.js")
            .replacen("BLOCKS = true", &format!("BLOCKS = {}", hook.blocks), 1)
            .replacen(
                "SECONDS = 30",
                &format!("SECONDS = {}", TIMEOUT_SECONDS + hook.wait),
                1,
            );
        Some(plugin.replacen(
            "\"{command}\"",
            &Value::from(hook.command.as_str()).to_string(),
            1,
        ))
    }

    fn rule_files(&self) -> Vec<PathBuf> {
        let files = self.user_folder().into_iter().flat_map(|folder| {
            ["opencode.json", "opencode.jsonc"].map(|name| Path::join(&folder, name))
        });
        files
            .filter(|file| jsonc::peek(file).get("permission").is_some())
            .collect()
    }

    fn reports_answers(&self) -> bool {
        true
    }

    fn root(&self, payload: &Payload) -> Option<PathBuf> {
        payload.text(&["root"]).map(PathBuf::from)
    }

    fn can_prompt(&self, event: Event) -> bool {
        event == Event::BeforeShell
    }

    /// Any other prompt is the user's own.
    fn may_allow(&self, event: Event, _: &Call, _: &Decision) -> bool {
        event == Event::BeforeShell
    }
}
