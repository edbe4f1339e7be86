//! Registering the hook in a host's settings, and finding it there again.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Host;
use super::jsonc::{
    Object, {self},
};
use super::protocol::{Hook, TIMEOUT_SECONDS};
use crate::error::{Error, Result};
use crate::policy::source::read_text;
use crate::rule::words;

/// Hosts let a call through when a hook crashes. This turns a crash into the exit code that blocks.
pub const BLOCK_ON_FAILURE: &str =
    " || { echo 'callgate failed, so the call is blocked' >&2; exit 2; }";
/// A plugin's line that holds the hook's command, as JSON.
pub const PLUGIN_COMMAND: &str = "const COMMAND = ";

/// One of callgate's hooks, as a file registers it.
pub struct Installed {
    pub event: String,
    pub command: String,
    pub program: String,
    /// The words after `hook`.
    pub arguments: Vec<String>,
    pub matcher: Option<String>,
    pub seconds: Option<u64>,
}

impl Installed {
    fn new(event: &str, command: &str) -> Option<Self> {
        let words = words::split(command)?;
        let at = words.windows(2).position(|pair| matches!(pair, [program, next] if next == "hook" && words::base_name(program).starts_with("callgate")))?;
        let arguments = words
            .iter()
            .skip(at + 2)
            .take_while(|word| *word != "||")
            .cloned()
            .collect();
        Some(Self {
            event: event.to_owned(),
            command: command.to_owned(),
            program: words.get(at)?.clone(),
            arguments,
            matcher: None,
            seconds: None,
        })
    }

    pub fn value_of(&self, flag: &str) -> Option<&str> {
        let attached = self
            .arguments
            .iter()
            .find_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
        attached.or_else(|| {
            self.arguments
                .iter()
                .skip_while(|word| *word != flag)
                .nth(1)
                .map(String::as_str)
        })
    }
}

fn ours(event: &str, hook: &Value) -> Option<Installed> {
    Installed::new(event, hook.get("command").or(hook.get("bash"))?.as_str()?)
}

impl Host {
    pub fn settings_files(self, project: Option<&Path>) -> Vec<PathBuf> {
        let shared = project.and_then(|root| self.settings_file(Some(root)));
        let others = project.into_iter().flat_map(|root| {
            self.other_project_files()
                .iter()
                .map(|file| root.join(file))
        });
        let mut files: Vec<_> = [self.settings_file(None), shared]
            .into_iter()
            .flatten()
            .chain(others)
            .collect();
        files.dedup();
        files
    }

    pub fn parse_settings(self, text: Option<&str>, path: &Path) -> Result<Object> {
        let parsed = jsonc::parse(text.unwrap_or_default(), self.allows_comments());
        parsed.map_err(|error| {
            error
                .in_file(Some(path))
                .help("the file was left as it is; mend it and try again")
        })
    }

    /// callgate's hooks in one file, for the events that gate calls.
    pub fn installed_in(self, path: &Path) -> Result<Vec<Installed>> {
        let (text, events) = (read_text(path)?, self.events(true));
        if is_plugin(path) {
            let command = text.iter().flat_map(|text| text.lines()).find_map(|line| {
                serde_json::from_str::<String>(line.strip_prefix(PLUGIN_COMMAND)?).ok()
            });
            return Ok(events
                .first()
                .zip(command)
                .and_then(|(event, command)| Installed::new(event, &command))
                .into_iter()
                .collect());
        }
        let (settings, mut found) = (self.parse_settings(text.as_deref(), path)?, Vec::new());
        for event in events {
            for group in settings
                .get("hooks")
                .and_then(|hooks| hooks.get(event)?.as_array())
                .into_iter()
                .flatten()
            {
                for hook in group
                    .get("hooks")
                    .and_then(Value::as_array)
                    .map_or(std::slice::from_ref(group), Vec::as_slice)
                {
                    let matcher = group
                        .get("matcher")
                        .and_then(Value::as_str)
                        .map(str::to_owned);
                    let seconds = hook
                        .get("timeout")
                        .or(hook.get("timeoutSec"))
                        .and_then(Value::as_u64)
                        .map(|ticks| ticks / self.ticks());
                    found.extend(ours(event, hook).map(|hook| Installed {
                        matcher,
                        seconds,
                        ..hook
                    }));
                }
            }
        }
        Ok(found)
    }

    /// The hook for an event, or for the main one, in the user's or the project's files.
    pub fn installed(self, event: Option<&str>, project: Option<&Path>) -> Option<Installed> {
        let event = event.or(self.events(false).first().copied())?;
        self.settings_files(project)
            .iter()
            .flat_map(|file| self.installed_in(file))
            .flatten()
            .find(|hook| hook.event == event)
    }

    /// The text of the hooks' file with the hook in it.
    pub fn with_hook(self, text: Option<&str>, path: &Path, hook: &Hook) -> Result<String> {
        if let Some(plugin) = self.plugin(hook) {
            return Ok(plugin);
        }
        let mut settings = self.parse_settings(text, path)?;
        let odd = |what: &str| {
            Error::new(format!(
                "`{what}` has an unexpected form, so the file was left as it is"
            ))
            .in_file(Some(path))
        };
        if self.is_versioned() {
            settings.entry("version").or_insert(json!(1));
        }
        let gating = self.events(hook.wait > 0).iter().map(|event| {
            let command = hook.command.clone() + if hook.blocks { BLOCK_ON_FAILURE } else { "" };
            (
                *event,
                self.registration(event, &command, hook.blocks, TIMEOUT_SECONDS + hook.wait),
            )
        });
        let side = self.side_events().iter().map(|event| {
            (
                *event,
                self.registration(
                    event,
                    &format!("{} || true", hook.command),
                    false,
                    TIMEOUT_SECONDS,
                ),
            )
        });
        let wanted: Vec<_> = gating.chain(side).collect();

        let events = settings
            .entry("hooks")
            .or_insert(json!({}))
            .as_object_mut()
            .ok_or_else(|| odd("hooks"))?;
        remove_ours_from(events, |event| wanted.iter().all(|(own, _)| *own != event));
        for (event, wanted) in wanted {
            let groups = events
                .entry(event)
                .or_insert(json!([]))
                .as_array_mut()
                .ok_or_else(|| odd(event))?;
            let place = groups.iter().position(|group| *group == wanted);
            remove_ours(groups);
            groups.insert(place.unwrap_or(groups.len()).min(groups.len()), wanted);
        }
        jsonc::rewrite(text.unwrap_or_default(), &settings)
            .map_err(|error| error.in_file(Some(path)))
    }

    /// `None` when the file was callgate's alone.
    pub fn without_hook(self, text: &str, path: &Path) -> Result<Option<String>> {
        if is_plugin(path) {
            return Ok((!text.contains(PLUGIN_COMMAND)).then(|| text.to_owned()));
        }
        let mut settings = self.parse_settings(Some(text), path)?;
        let Some(events) = settings
            .get_mut("hooks")
            .and_then(Value::as_object_mut)
            .filter(|events| !events.is_empty())
        else {
            return Ok(Some(text.to_owned()));
        };
        remove_ours_from(events, |_| true);
        if events.is_empty() {
            settings.shift_remove("hooks");
        }
        jsonc::rewrite(text, &settings)
            .map(Some)
            .map_err(|error| error.in_file(Some(path)))
    }
}

fn is_plugin(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "js")
}

/// The setting that keeps every hook from running, if it is set.
pub fn switch_off(settings: &Value) -> Option<&'static str> {
    let switches = [
        ("disableAllHooks", "/disableAllHooks", true),
        ("hooksConfig.enabled", "/hooksConfig/enabled", false),
    ];
    switches
        .into_iter()
        .find(|(_, pointer, off)| settings.pointer(pointer).is_some_and(|value| value == off))
        .map(|(name, ..)| name)
}

fn remove_ours_from(events: &mut Object, is_picked: impl Fn(&str) -> bool) {
    events.retain(|event, groups| {
        !is_picked(event)
            || groups
                .as_array_mut()
                .is_none_or(|groups| !(remove_ours(groups) && groups.is_empty()))
    });
}

/// True when something was removed. Other hooks in the same group stay.
fn remove_ours(groups: &mut Vec<Value>) -> bool {
    let before = groups.clone();
    groups.retain_mut(|group| {
        match group
            .get_mut("hooks")
            .and_then(Value::as_array_mut)
            .filter(|hooks| !hooks.is_empty())
        {
            Some(hooks) => {
                hooks.retain(|hook| ours("", hook).is_none());
                !hooks.is_empty()
            }
            None => ours("", group).is_none(),
        }
    });
    *groups != before
}
