//! Registering the hook in a host's settings, and finding it there again.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Host;
use crate::error::{Error, Result};
use crate::text::without_bom;

/// Hosts let a call through when a hook crashes. This turns a crash into the exit code that blocks.
pub const BLOCK_ON_FAILURE: &str = " || { echo 'callgate failed, so the call is blocked' >&2; exit 2; }";

pub struct Settings {
    host: Host,
    json: Map<String, Value>,
}

/// The program that a hook runs, if that is `callgate hook`.
fn our_program(hook: &Value) -> Option<String> {
    let command = hook.get("command").or(hook.get("bash"))?.as_str()?;
    let words = crate::rule::words::split(command)?;
    let mut pairs = words.iter().zip(words.iter().skip(1));
    pairs
        .find(|(program, next)| *next == "hook" && crate::rule::words::base_name(program).starts_with("callgate"))
        .map(|(program, _)| program.clone())
}

impl Settings {
    pub fn parse(host: Host, text: Option<&str>, path: &Path) -> Result<Self> {
        let text = without_bom(text.unwrap_or_default());
        let json = serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).map_err(|cause| {
            Error::json(cause, text)
                .in_file(Some(path))
                .help("the file was left as it is; mend it (JSON has no comments) and try again")
        })?;
        Ok(Self { host, json })
    }

    pub fn json(&self) -> &Map<String, Value> {
        &self.json
    }

    /// The programs that callgate's hooks run, for the host's main event.
    pub fn installed(&self) -> Vec<String> {
        let groups = self.host.events().first().and_then(|event| self.json.get("hooks")?.get(event)?.as_array());
        let hooks = groups.into_iter().flatten().flat_map(|group| {
            group.get("hooks").and_then(Value::as_array).map_or(std::slice::from_ref(group), Vec::as_slice)
        });
        hooks.filter_map(our_program).collect()
    }

    /// The setting that keeps every hook from running, if it is set.
    pub fn switch_off(&self) -> Option<&'static str> {
        let is = |section: &str, key: &str, value: bool| {
            self.json.get(section).and_then(|section| section.get(key)).is_some_and(|own| own == value)
        };
        let all = self.json.get("disableAllHooks").is_some_and(|off| off == true).then_some("disableAllHooks");
        all.or(is("hooksConfig", "enabled", false).then_some("hooksConfig.enabled"))
    }

    pub fn install(&mut self, command: &str, blocks: bool) -> Result<()> {
        let wanted = self.host.registration(command, blocks);
        let odd =
            |what| Error::new(format!("{what} in the settings has an unexpected form, so the file was left as it is"));
        if self.host.is_versioned() {
            self.json.entry("version").or_insert(json!(1));
        }
        let events =
            self.json.entry("hooks").or_insert(json!({})).as_object_mut().ok_or_else(|| odd("`hooks`".to_owned()))?;
        for event in self.host.events() {
            let groups =
                events.entry(*event).or_insert(json!([])).as_array_mut().ok_or_else(|| odd(format!("`{event}`")))?;
            let place = groups.iter().position(|group| *group == wanted);
            remove_ours(groups);
            groups.insert(place.unwrap_or(groups.len()).min(groups.len()), wanted.clone());
        }
        Ok(())
    }

    pub fn uninstall(&mut self) {
        let Some(events) =
            self.json.get_mut("hooks").and_then(Value::as_object_mut).filter(|events| !events.is_empty())
        else {
            return;
        };
        events
            .retain(|_, groups| groups.as_array_mut().is_none_or(|groups| !(remove_ours(groups) && groups.is_empty())));
        if events.is_empty() {
            self.json.shift_remove("hooks");
        }
    }

    /// Indented, and with line ends, like `old`.
    pub fn render(&self, old: &str) -> Result<String> {
        let indent = old
            .lines()
            .map(|line| line.strip_suffix(line.trim_start()).unwrap_or_default())
            .find(|indent| !indent.is_empty());
        let mut bytes = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes());
        self.json.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?;
        let text = String::from_utf8_lossy(&bytes) + "\n";
        Ok(if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into_owned() })
    }
}

/// True when something was removed. Other hooks in the same group stay.
fn remove_ours(groups: &mut Vec<Value>) -> bool {
    let before = groups.clone();
    groups.retain_mut(|group| {
        match group.get_mut("hooks").and_then(Value::as_array_mut).filter(|hooks| !hooks.is_empty()) {
            Some(hooks) => {
                hooks.retain(|hook| our_program(hook).is_none());
                !hooks.is_empty()
            }
            None => our_program(group).is_none(),
        }
    });
    *groups != before
}
