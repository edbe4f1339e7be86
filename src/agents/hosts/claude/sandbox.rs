//! Claude Code's sandbox, which its settings describe.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::MANAGED_SETTINGS;
use crate::agents::hosts::payload::Payload;
use crate::agents::hosts::sandbox::{
    Sandbox, Written, is_not_closed, opens_more, paths, pattern_for, spelt,
};
use crate::agents::hosts::{Host, jsonc};
use crate::analysis::catalog::table::WELL_KNOWN_SECRETS;
use crate::analysis::secret::is_sensitive_variable;
use crate::call::Call;
use crate::error::Result;
use crate::gate::access::{Access, Closed};
use crate::gate::decision::Decision;
use crate::rule::wildcard;
use crate::text::{home_as_tilde, json_items};

pub struct InSettings;

/// Switches with which the sandbox holds less.
const WEAKENING: [&str; 4] = [
    "/filesystem/disabled",
    "/network/allowAllUnixSockets",
    "/enableWeakerNestedSandbox",
    "/enableWeakerNetworkIsolation",
];

/// All the files of settings that Claude Code reads, the one that wins first.
struct Settings(Vec<(PathBuf, Value)>);

impl Settings {
    fn read(project: Option<&Path>) -> Self {
        let mut files: Vec<_> = MANAGED_SETTINGS.iter().map(PathBuf::from).collect();
        files.extend(Host::Claude.settings_files(project).into_iter().rev());
        Self(
            files
                .into_iter()
                .map(|file| (file.clone(), jsonc::peek(&file)))
                .collect(),
        )
    }

    fn switch(&self, pointer: &str) -> Option<bool> {
        self.0
            .iter()
            .find_map(|(_, settings)| settings.get("sandbox")?.pointer(pointer)?.as_bool())
    }

    /// Lists are joined across all the files.
    fn list(&self, pointer: &str) -> impl Iterator<Item = &Value> {
        self.0
            .iter()
            .filter_map(move |(_, settings)| settings.pointer(pointer))
            .flat_map(json_items)
    }

    fn texts(&self, pointer: &str) -> IndexSet<&str> {
        self.list(pointer).filter_map(Value::as_str).collect()
    }
}

/// True when a shell command for which the hook has no opinion may run unasked. An unset switch may
/// well be on.
pub fn approves_by_itself(project: Option<&Path>) -> bool {
    let settings = Settings::read(project);
    settings.switch("/enabled") == Some(true)
        && settings.switch("/autoAllowBashIfSandboxed") != Some(false)
}

fn is_absolute(closed: &&Closed) -> bool {
    closed.path.starts_with('/')
}

/// In the user's file, only a rule under `permissions` can speak of every project.
fn rule(tool: &str, path: &str) -> String {
    match path {
        "." => format!("{tool}(./**)"),
        _ if path.starts_with("**/") => format!("{tool}({path})"),
        _ => format!("{tool}(./{path})"),
    }
}

fn rules_for_every_project(access: &Access) -> IndexSet<String> {
    let mut rules = IndexSet::new();
    for (tool, list) in [("Read", &access.unreadable), ("Edit", &access.unwritable)] {
        rules.extend(
            list.iter()
                .filter(|closed| !is_absolute(closed))
                .map(|closed| rule(tool, &closed.path)),
        );
    }
    if access.is_project_read_only {
        rules.insert(rule("Edit", "."));
    }
    rules
}

/// Claude Code's own variables are not the person's, and it keeps those from commands itself.
fn secrets_in_the_environment() -> Vec<String> {
    // A switch such as `1` or `false` is no secret, whatever its name.
    let names = std::env::vars_os()
        .filter(|(_, value)| value.len() > 1 && value != "true" && value != "false")
        .filter_map(|(name, _)| name.into_string().ok());
    let mut names: Vec<_> = names
        .filter(|name| is_sensitive_variable(name) && !name.starts_with("CLAUDE_"))
        .collect();
    names.sort();
    names
}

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

    fn runner(&self) -> Option<&'static [&'static str]> {
        None
    }

    fn turn_on(&self, text: Option<&str>, path: &Path, access: &Access) -> Result<Written> {
        let mut settings = Host::Claude.parse_settings(text, path)?;
        let keeps_its_prompts = settings
            .get("sandbox")
            .and_then(|own| own.get("autoAllowBashIfSandboxed"))
            == Some(&Value::Bool(false));
        let variables: IndexSet<_> = WELL_KNOWN_SECRETS
            .iter()
            .map(str::to_owned)
            .chain(secrets_in_the_environment())
            .collect();
        let wanted = json!({
            "enabled": true,
            "failIfUnavailable": true,
            "autoAllowBashIfSandboxed": !keeps_its_prompts,
            "filesystem": {
                "denyRead": paths(access.unreadable.iter().filter(is_absolute)),
                "allowRead": Vec::from_iter(access.readable.iter().map(|path| spelt(path))),
                "allowWrite": Vec::from_iter(access.writable.iter().map(|path| spelt(path))),
                "denyWrite": paths(access.unwritable.iter().filter(is_absolute)),
            },
            "network": {"allowedDomains": access.open_hosts, "deniedDomains": access.closed_hosts},
            "credentials": {"envVars": Vec::from_iter(variables.iter().map(|name| json!({"name": name, "mode": "deny"})))},
        });
        merge(settings.entry("sandbox").or_insert(Value::Null), &wanted);
        merge(
            settings.entry("permissions").or_insert(Value::Null),
            &json!({"deny": rules_for_every_project(access)}),
        );
        let mut notes = vec!["what is closed in every project is closed to its own file tools too, even where the policy only asks".to_owned()];
        if keeps_its_prompts {
            notes.push(
                "`autoAllowBashIfSandboxed` stays false, as you set it, so it goes on prompting"
                    .to_owned(),
            );
        }
        Ok(Written {
            text: jsonc::rewrite(text.unwrap_or_default(), &settings)?,
            notes,
        })
    }

    fn is_on(&self, project: Option<&Path>) -> bool {
        [Settings::read(None), Settings::read(project)]
            .iter()
            .any(|settings| settings.switch("/enabled") == Some(true))
    }

    fn why_looser(&self, access: &Access, project: &Path) -> Option<String> {
        let settings = Settings::read(Some(project));
        if settings.switch("/enabled") != Some(true) {
            let (file, _) = settings
                .0
                .iter()
                .find(|(_, settings)| settings.pointer("/sandbox/enabled").is_some())?;
            return Some(format!("{} switches it off", home_as_tilde(file)));
        }
        if let Some(switch) = WEAKENING
            .iter()
            .find(|switch| settings.switch(switch) == Some(true))
        {
            return Some(format!(
                "`{}` is set",
                switch.rsplit('/').next().unwrap_or_default()
            ));
        }
        what_is_not_closed(&settings, access, project)
            .or_else(|| what_else_is_open(&settings, access, project))
    }

    fn will_hold(&self, payload: &Payload, call: &Call, decision: &Decision, _: &Access) -> bool {
        let settings = Settings::read(call.location.root.as_deref());
        let is_in_a_known_mode = matches!(
            payload.text(&["permission_mode"]),
            Some("default" | "acceptEdits" | "auto" | "dontAsk")
        );
        // If any command of a line is excluded, all of the line runs outside.
        let is_excluded = |pattern: &&str| {
            let program = crate::text::up_to(pattern, &[' ', ':']);
            decision
                .parts
                .iter()
                .flat_map(|part| &part.words)
                .any(|word| {
                    wildcard::matches(program, word)
                        || wildcard::matches(program, crate::rule::words::base_name(word))
                })
        };
        is_in_a_known_mode
            && call.tool == "Bash"
            && settings.switch("/enabled") == Some(true)
            && settings.switch("/autoAllowBashIfSandboxed") == Some(true)
            && !settings
                .texts("/sandbox/excludedCommands")
                .iter()
                .any(is_excluded)
    }

    fn is_overridden_by(&self, words: &[String]) -> bool {
        words.iter().any(|word| {
            ["--settings", "--setting-sources", "--add-dir"]
                .contains(&crate::text::up_to(word, &['=']))
        })
    }
}

fn what_is_not_closed(settings: &Settings, access: &Access, project: &Path) -> Option<String> {
    let rules = settings.texts("/permissions/deny");
    for (tool, list, key) in [
        ("Read", &access.unreadable, "denyRead"),
        ("Edit", &access.unwritable, "denyWrite"),
    ] {
        let listed = settings
            .texts(&format!("/sandbox/filesystem/{key}"))
            .into_iter()
            .map(str::to_owned)
            .collect::<IndexSet<_>>();
        for closed in list.iter().filter(|closed| closed.is_needed) {
            let by_a_pattern = tool == "Read"
                && pattern_for(closed, project)
                    .is_some_and(|pattern| rules.contains(rule(tool, &pattern).as_str()));
            let is_closed = if is_absolute(&closed) {
                listed.contains(&spelt(&closed.path)) || by_a_pattern
            } else {
                rules.contains(rule(tool, &closed.path).as_str())
            };
            if !is_closed {
                return Some(is_not_closed(&closed.path));
            }
        }
    }
    if access.is_project_read_only && !rules.contains(rule("Edit", ".").as_str()) {
        return Some(is_not_closed("the project to writing"));
    }
    let denied = settings.texts("/sandbox/network/deniedDomains");
    if let Some(host) = access
        .closed_hosts
        .iter()
        .find(|host| !denied.contains(host.as_str()))
    {
        return Some(is_not_closed(host));
    }
    let removed: Vec<_> = settings
        .list("/sandbox/credentials/envVars")
        .filter_map(|variable| variable.get("name")?.as_str())
        .collect();
    let kept = secrets_in_the_environment()
        .into_iter()
        .find(|name| !removed.contains(&name.as_str()));
    kept.map(|name| format!("it does not remove ${name}"))
}

fn what_else_is_open(settings: &Settings, access: &Access, project: &Path) -> Option<String> {
    let spellings = |paths: &IndexSet<String>| {
        paths
            .iter()
            .map(|path| spelt(path))
            .collect::<IndexSet<_>>()
    };
    let writable = spellings(&access.writable);
    for (pointer, wanted) in [
        ("/sandbox/filesystem/allowWrite", &writable),
        (
            "/sandbox/filesystem/allowRead",
            &spellings(&access.readable),
        ),
        ("/sandbox/network/allowedDomains", &access.open_hosts),
        ("/sandbox/network/allowUnixSockets", &IndexSet::new()),
        ("/permissions/additionalDirectories", &writable),
    ] {
        if let Some(extra) = settings
            .texts(pointer)
            .into_iter()
            .find(|item| !wanted.contains(*item))
        {
            return Some(opens_more(extra));
        }
    }
    // Its own allows for editing and fetching join the sandbox's lists.
    for allow in settings.texts("/permissions/allow") {
        let argument = |tool: &str| allow.strip_prefix(tool)?.strip_suffix(')');
        let is_outside = |path: &str| {
            let absolute =
                crate::world::from_home(Path::new(path.strip_prefix('/').unwrap_or(path)));
            path.contains("..")
                || (absolute.is_absolute()
                    && !absolute.starts_with(project)
                    && !access
                        .writable
                        .iter()
                        .any(|open| absolute.starts_with(open)))
        };
        if argument("Edit(").is_some_and(is_outside)
            || argument("WebFetch(domain:").is_some_and(|host| !access.open_hosts.contains(host))
        {
            return Some(format!(
                "its own allow {allow} opens more to commands than the policy does"
            ));
        }
    }
    let in_the_project = settings.0.iter().filter(|(file, _)| {
        file.starts_with(project) && Host::Claude.settings_file(None).as_ref() != Some(file)
    });
    let mut excluding = in_the_project
        .filter(|(_, settings)| settings.pointer("/sandbox/excludedCommands").is_some());
    excluding
        .next()
        .map(|(file, _)| format!("{} lets commands out of it", home_as_tilde(file)))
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
