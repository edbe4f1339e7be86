//! Registering the hook in a host's settings, and finding it there again.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::jsonc;
use super::jsonc::{Object, Syntax};
use super::protocol::{Facts, Hook, HooksFormat, Registration, TIMEOUT_SECONDS};
use crate::agents::hosts::Host;
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::rule::words;
use crate::rule::words::base_name;
use crate::text::{cut_at, json_items};

/// Hosts let a call through when a hook crashes. This turns a crash into the exit code that blocks.
const BLOCK_ON_FAILURE: &str =
    " || { echo 'callgate failed, so the call is blocked' >&2; exit 2; }";

/// One of callgate's hooks, as a file registers it.
pub struct Installed {
    pub event: String,
    pub command: String,
    /// What the host calls it: its `name`, or else its command.
    pub name: String,
    /// The words before the program.
    pub assignments: Vec<String>,
    pub program: String,
    /// The words after `hook`.
    pub arguments: Vec<String>,
    pub matcher: Option<String>,
    /// Its time-out.
    pub seconds: Option<u64>,
    /// A key of its own with which it does not gate every call.
    pub narrowing_key: Option<&'static str>,
}

impl Installed {
    /// `None` for a command that is not callgate's.
    fn new(event: &str, command: &str) -> Option<Self> {
        let words = words::split(command)?;
        let at = words.windows(2).position(|pair| matches!(pair, [program, next] if next == "hook" && base_name(program).starts_with("callgate")))?;
        let (before, [program, _, after @ ..]) = words.split_at(at) else {
            return None;
        };
        Some(Self {
            event: event.to_owned(),
            command: command.to_owned(),
            name: command.to_owned(),
            assignments: before.to_vec(),
            program: program.clone(),
            arguments: after
                .iter()
                .take_while(|word| *word != "||")
                .cloned()
                .collect(),
            matcher: None,
            seconds: None,
            narrowing_key: None,
        })
    }

    /// The value that its command gives to a variable.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.assignments
            .iter()
            .find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }

    fn in_json(event: &str, hook: &Value) -> Option<Self> {
        Self::new(event, hook.get("command").or(hook.get("bash"))?.as_str()?)
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.arguments.iter().any(|word| word == flag)
    }

    pub fn value_of(&self, flag: &str) -> Option<&str> {
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            match cut_at(word, '=') {
                (name, Some(value)) if name == flag => return Some(value),
                (name, None) if name == flag => return words.next().map(String::as_str),
                _ => {}
            }
        }
        None
    }
}

impl Host {
    /// The file of hooks: a project's, or else the user's.
    pub fn settings_file(self, project: Option<&Path>) -> Option<PathBuf> {
        let folder = match project {
            Some(root) => root.join(self.facts().project_folder),
            None => self.user_folder()?,
        };
        Some(folder.join(self.facts().hooks_file))
    }

    /// The user's file, and those of the project.
    pub fn settings_files(self, project: Option<&Path>) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.settings_file(None));
        if let Some(root) = project {
            files.extend(self.settings_file(project));
            files.extend(
                self.facts()
                    .other_project_files
                    .iter()
                    .map(|file| root.join(file)),
            );
        }
        files.dedup();
        files
    }

    pub fn parse_settings(self, text: Option<&str>, path: &Path) -> Result<Object> {
        let syntax = match self.facts().format {
            HooksFormat::Json {
                allows_comments: true,
                ..
            } => Syntax::WithComments,
            _ => Syntax::Strict,
        };
        jsonc::parse(text.unwrap_or_default(), syntax).map_err(|error| {
            error
                .in_file(Some(path))
                .help("the file was left as it is; mend it and try again")
        })
    }

    /// callgate's hooks in one file, for the events that gate calls.
    pub fn installed_in(self, path: &Path) -> Result<Vec<Installed>> {
        let facts = self.facts();
        let text = read_text(path)?;
        let mut found = Vec::new();
        match facts.format {
            HooksFormat::Plugin { command_in, .. } => {
                if let Some(command) = text.as_deref().and_then(command_in) {
                    found.extend(
                        facts
                            .gating_events
                            .iter()
                            .filter_map(|event| Installed::new(event, &command)),
                    );
                }
            }
            HooksFormat::Json { ticks, .. } => {
                let settings = self.parse_settings(text.as_deref(), path)?;
                for event in facts.gating_events {
                    found.extend(hooks_for(event, &settings, ticks));
                }
            }
        }
        Ok(found)
    }

    /// True when the user's or the project's files have callgate's hook for `event`.
    pub fn has_hook(self, event: &str, project: Option<&Path>) -> bool {
        for file in self.settings_files(project) {
            if self
                .installed_in(&file)
                .unwrap_or_default()
                .iter()
                .any(|hook| hook.event == event)
            {
                return true;
            }
        }
        false
    }

    pub fn has_main_hook(self, project: Option<&Path>) -> bool {
        self.facts()
            .gating_events
            .first()
            .is_some_and(|main| self.has_hook(main, project))
    }

    /// The events that `install` registers, and that the hook in `file` lacks.
    pub fn missing_events(self, file: &Path) -> Vec<&'static str> {
        let Value::Object(settings) = jsonc::peek(file) else {
            return Vec::new();
        };
        self.facts()
            .side_events
            .iter()
            .copied()
            .filter(|event| hooks_for(event, &settings, 1).is_empty())
            .collect()
    }

    /// The hook that gates calls here, with its file: the user's, or else the project's.
    pub fn hook_for(self, project: Option<&Path>) -> Option<(PathBuf, Installed)> {
        let main = self.facts().gating_events.first()?;
        self.settings_files(project).into_iter().find_map(|file| {
            let hook = self
                .installed_in(&file)
                .ok()?
                .into_iter()
                .find(|hook| hook.event == *main)?;
            Some((file, hook))
        })
    }

    /// The setting in `file` that keeps every hook from running, if it is set.
    pub fn off_switch_in(self, file: &Path) -> Option<&'static str> {
        let settings = jsonc::peek(file);
        for (key, off) in self.facts().off_switches {
            if settings.pointer(&format!("/{}", key.replace('.', "/"))) == Some(&Value::Bool(*off))
            {
                return Some(key);
            }
        }
        None
    }

    /// The text of the hooks' file with the hook in it.
    pub fn with_hook(self, text: Option<&str>, path: &Path, hook: &Hook) -> Result<String> {
        let (is_versioned, ticks, entry) = match self.facts().format {
            HooksFormat::Plugin { text, .. } => return Ok(text(hook)),
            HooksFormat::Json {
                is_versioned,
                ticks,
                entry,
                ..
            } => (is_versioned, ticks, entry),
        };
        let odd = |what: &str| {
            let message = format!("`{what}` has an unexpected form, so the file was left as it is");
            Error::new(message).in_file(Some(path))
        };
        let mut settings = self.parse_settings(text, path)?;
        if is_versioned {
            settings.entry("version").or_insert(json!(1));
        }
        let wanted = registrations(self.facts(), hook, ticks);
        let Value::Object(events) = settings.entry("hooks").or_insert(json!({})) else {
            return Err(odd("hooks"));
        };
        remove_ours_except(events, &wanted);
        for registration in &wanted {
            let Value::Array(groups) = events.entry(registration.event).or_insert(json!([])) else {
                return Err(odd(registration.event));
            };
            let entry = entry(registration);
            let place = groups
                .iter()
                .position(|group| {
                    json_items(group.get("hooks").unwrap_or(group))
                        .iter()
                        .all(is_ours)
                })
                .unwrap_or(usize::MAX);
            remove_ours(groups);
            groups.insert(place.min(groups.len()), entry);
        }
        jsonc::rewrite(text.unwrap_or_default(), &settings)
            .map_err(|error| error.in_file(Some(path)))
    }
}

fn registrations(facts: &Facts, hook: &Hook, ticks: u64) -> Vec<Registration<'static>> {
    let on_failure = if hook.blocks { BLOCK_ON_FAILURE } else { "" };
    let mut registrations = Vec::new();
    for event in facts.gating_events {
        registrations.push(Registration {
            event,
            command: format!("{}{on_failure}", hook.command),
            is_for_tools: true,
            blocks: hook.blocks,
            timeout: (TIMEOUT_SECONDS + hook.wait) * ticks,
        });
    }
    for event in facts.side_events {
        registrations.push(Registration {
            event,
            command: format!("{} || true", hook.command),
            is_for_tools: false,
            blocks: false,
            timeout: TIMEOUT_SECONDS * ticks,
        });
    }
    registrations
}

/// An event's list holds hooks, or groups of hooks under a matcher.
fn hooks_for(event: &str, settings: &Object, ticks: u64) -> Vec<Installed> {
    let mut found = Vec::new();
    let Some(Value::Array(groups)) = settings.get("hooks").and_then(|hooks| hooks.get(event))
    else {
        return found;
    };
    for group in groups {
        let hooks = group
            .get("hooks")
            .filter(|hooks| hooks.is_array())
            .unwrap_or(group);
        for hook in json_items(hooks) {
            if let Some(mut installed) = Installed::in_json(event, hook) {
                let timeout = hook
                    .get("timeout")
                    .or(hook.get("timeoutSec"))
                    .and_then(Value::as_u64);
                installed.seconds = timeout.map(|timeout| timeout / ticks);
                installed.matcher = group
                    .get("matcher")
                    .and_then(Value::as_str)
                    .map(str::to_owned);
                if let Some(name) = hook.get("name").and_then(Value::as_str) {
                    name.clone_into(&mut installed.name);
                }
                let is_set = |key: &&str| hook.get(key).is_some_and(|value| value != false);
                installed.narrowing_key = ["async", "asyncRewake", "if", "once"]
                    .into_iter()
                    .find(is_set);
                found.push(installed);
            }
        }
    }
    found
}

/// An event that had only callgate's hooks goes too.
fn remove_ours_except(events: &mut Object, kept: &[Registration<'_>]) {
    events.retain(|event, groups| match groups {
        Value::Array(groups) if !groups.is_empty() && kept.iter().all(|own| own.event != event) => {
            remove_ours(groups);
            !groups.is_empty()
        }
        _ => true,
    });
}

/// Other hooks in the same group stay.
fn remove_ours(groups: &mut Vec<Value>) {
    groups.retain_mut(|group| match group.get_mut("hooks") {
        Some(Value::Array(hooks)) if !hooks.is_empty() => {
            hooks.retain(|hook| !is_ours(hook));
            !hooks.is_empty()
        }
        _ => !is_ours(group),
    });
}

pub fn is_ours(hook: &Value) -> bool {
    Installed::in_json("", hook).is_some()
}

/// True for a program that callgate has written for some host.
pub fn is_our_plugin(text: &str) -> bool {
    Host::ALL.iter().any(|host| matches!(host.facts().format, HooksFormat::Plugin { command_in, .. } if command_in(text).is_some()))
}

/// Takes callgate's hooks out of any host's settings, however a person has changed them.
pub fn remove_hooks(settings: &mut Object) {
    if let Some(Value::Object(events)) = settings.get_mut("hooks")
        && !events.is_empty()
    {
        remove_ours_except(events, &[]);
        if events.is_empty() {
            settings.shift_remove("hooks");
        }
    }
}
