//! Claude Code's sandbox, which its settings describe.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents::hosts::sandbox::{Limits, Sandbox};
use crate::agents::hosts::{Host, jsonc};
use crate::error::Result;

pub struct InSettings;

impl Sandbox for InSettings {
    fn file(&self) -> Option<PathBuf> {
        Host::Claude.settings_file(None)
    }

    fn needed_programs(&self) -> &'static [&'static str] {
        if cfg!(target_os = "linux") {
            &["bwrap", "socat"]
        } else {
            &[]
        }
    }

    fn turn_on(&self, text: Option<&str>, path: &Path, limits: &Limits) -> Result<String> {
        let wanted = json!({
            "enabled": true,
            "failIfUnavailable": true,
            // Else a call that no rule matches would run unasked.
            "autoAllowBashIfSandboxed": false,
            "filesystem": {
                "denyRead": limits.unreadable,
                "allowWrite": limits.writable,
                "denyWrite": ["~/.callgate"],
            },
            "network": {"allowedDomains": limits.domains},
        });
        let mut settings = Host::Claude.parse_settings(text, path)?;
        merge(settings.entry("sandbox").or_insert(Value::Null), &wanted);
        jsonc::rewrite(text.unwrap_or_default(), &settings)
    }
}

/// The user's own items in a list stay.
fn merge(own: &mut Value, wanted: &Value) {
    match (own, wanted) {
        (Value::Object(own), Value::Object(wanted)) => {
            for (name, value) in wanted {
                merge(own.entry(name).or_insert(Value::Null), value);
            }
        }
        (Value::Array(own), Value::Array(wanted)) => {
            for item in wanted {
                if !own.contains(item) {
                    own.push(item.clone());
                }
            }
        }
        (own, wanted) => own.clone_from(wanted),
    }
}
