//! The hosts' own OS sandboxes, set up to follow the policy. They hold for code that the gate cannot read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, value};

use super::{Host, jsonc};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::matching::url::Pieces;
use crate::policy::scope::{Scope, from_home};
use crate::rule::pattern::Pattern;
use crate::rule::{ToolName, wildcard};
use crate::text::home_as_tilde;
use crate::verdict::Verdict;

const PROFILE: &str = "callgate";

/// Only what the policy says for every project, and of plain files, folders and hosts, can be said to a sandbox.
#[derive(Default)]
pub struct Limits {
    unreadable: BTreeSet<String>,
    writable: BTreeSet<String>,
    domains: BTreeSet<String>,
}

fn plain_paths(glob: &str) -> Vec<String> {
    let glob = glob.strip_suffix("/*").unwrap_or(glob);
    if !glob.starts_with("~/") && !glob.starts_with('/') {
        return Vec::new();
    }
    let existing = || {
        glob::glob(&from_home(Path::new(glob)).to_string_lossy())
            .into_iter()
            .flatten()
            .flatten()
            .map(|path| home_as_tilde(&path))
            .collect()
    };
    wildcard::literal(glob).map_or_else(existing, |path| vec![path.into_owned()])
}

impl Limits {
    pub fn of(gate: &Gate) -> Self {
        let mut limits = Self::default();
        for entry in gate
            .entries()
            .filter(|entry| entry.scope == Scope::default())
        {
            let globs = |field| {
                entry
                    .rule
                    .pattern(field)
                    .into_iter()
                    .flat_map(Pattern::items)
                    .filter_map(Pattern::glob)
            };
            let is_exact = |glob: &&str| wildcard::literal(glob.trim_end_matches("/*")).is_some();
            match (entry.verdict, &entry.tool) {
                (Verdict::Deny, ToolName::Read) => limits
                    .unreadable
                    .extend(globs("path").flat_map(plain_paths)),
                (Verdict::Allow, ToolName::Write) => limits
                    .writable
                    .extend(globs("path").filter(is_exact).flat_map(plain_paths)),
                (Verdict::Allow, ToolName::Http) => {
                    let hosts = globs("url").map(|glob| Pieces::new(glob).host);
                    limits.domains.extend(
                        hosts
                            .filter(|host| !host.trim_start_matches("*.").contains(['*', '?', '[']))
                            .map(str::to_owned),
                    );
                }
                _ => {}
            }
        }
        limits
    }
}

/// The file that turns the host's sandbox on, if it has one that callgate can set up.
pub fn file(host: Host) -> Option<PathBuf> {
    match host {
        Host::Claude => host.settings_file(None),
        Host::Codex => Some(host.user_folder()?.join("config.toml")),
        _ => None,
    }
}

pub fn turn_on(host: Host, text: Option<&str>, path: &Path, limits: &Limits) -> Result<String> {
    let odd = || {
        Error::new("the sandbox's settings have an unexpected form, so the file was left as it is")
            .in_file(Some(path))
    };
    if host == Host::Codex {
        return in_codex(toml(text, path)?, limits).ok_or_else(odd);
    }
    let mut settings = Value::Object(host.parse_settings(text, path)?);
    let wanted = json!({"sandbox": {
        "enabled": true,
        "failIfUnavailable": true,
        // Else a call that no rule covers would run unasked.
        "autoAllowBashIfSandboxed": false,
        "filesystem": {"denyRead": limits.unreadable, "allowWrite": limits.writable, "denyWrite": ["~/.callgate"]},
        "network": {"allowedDomains": limits.domains},
    }});
    merge(&mut settings, &wanted);
    jsonc::rewrite(
        text.unwrap_or_default(),
        settings.as_object().ok_or_else(odd)?,
    )
}

/// The user's own items in a list stay.
fn merge(own: &mut Value, wanted: &Value) {
    match (own, wanted) {
        (Value::Object(own), Value::Object(wanted)) => wanted
            .iter()
            .for_each(|(name, value)| merge(own.entry(name).or_insert(Value::Null), value)),
        (Value::Array(own), Value::Array(wanted)) => own.extend(
            wanted
                .iter()
                .filter(|item| !own.contains(item))
                .cloned()
                .collect::<Vec<_>>(),
        ),
        (own, wanted) => own.clone_from(wanted),
    }
}

fn toml(text: Option<&str>, path: &Path) -> Result<DocumentMut> {
    text.unwrap_or_default()
        .parse()
        .map_err(|cause: toml_edit::TomlError| {
            Error::io("read", path, cause.message())
                .help("the file was left as it is; mend it and try again")
        })
}

fn in_codex(mut config: DocumentMut, limits: &Limits) -> Option<String> {
    let mut files = Table::from_iter([(":root", value("read")), ("/tmp", value("write"))]);
    files.insert(
        ":workspace_roots",
        value(toml_edit::InlineTable::from_iter([(".", "write")])),
    );
    files.extend(
        limits
            .writable
            .iter()
            .map(|path| (path.as_str(), value("write"))),
    );
    // Codex does not start if it would have to make a denied path, or one inside another.
    let is_there = |path: &&String| {
        from_home(Path::new(path)).exists()
            && !Path::new(path)
                .ancestors()
                .skip(1)
                .any(|outer| limits.unreadable.contains(&*outer.to_string_lossy()))
    };
    files.extend(
        limits
            .unreadable
            .iter()
            .filter(is_there)
            .map(|path| (path.as_str(), value("deny"))),
    );
    let mut profile = Table::from_iter([("filesystem", Item::Table(files))]);
    profile.set_implicit(true);
    if !limits.domains.is_empty() {
        let domains = toml_edit::InlineTable::from_iter(
            limits.domains.iter().map(|host| (host.as_str(), "allow")),
        );
        profile.insert(
            "network",
            Item::Table(Table::from_iter([
                ("enabled", value(true)),
                ("domains", value(domains)),
            ])),
        );
        config
            .entry("features")
            .or_insert(toml_edit::table())
            .as_table_like_mut()?
            .insert("network_proxy", value(true));
    }
    let profiles = config
        .entry("permissions")
        .or_insert(toml_edit::table())
        .as_table_mut()?;
    profiles.set_implicit(true);
    profiles.insert(PROFILE, Item::Table(profile));
    config.remove("sandbox_mode");
    config.insert("default_permissions", value(PROFILE));
    Some(config.to_string())
}

/// For a file that has been edited since: puts back what `before` said about the sandbox, and nothing else.
pub fn turn_off(
    host: Host,
    text: &str,
    path: &Path,
    before: Option<&str>,
    after: Option<&str>,
) -> Result<String> {
    if host == Host::Codex {
        let (mut config, old) = (toml(Some(text), path)?, toml(before, path)?);
        if config.get("default_permissions").and_then(Item::as_str) == Some(PROFILE) {
            config.remove("default_permissions");
            config.extend(
                ["default_permissions", "sandbox_mode"]
                    .into_iter()
                    .filter_map(|key| Some((key, old.get(key)?.clone()))),
            );
            config
                .get_mut("permissions")
                .and_then(Item::as_table_mut)
                .and_then(|profiles| profiles.remove(PROFILE));
        }
        return Ok(config.to_string());
    }
    let (mut settings, old) = (
        host.parse_settings(Some(text), path)?,
        host.parse_settings(before, path)?,
    );
    if settings.get("sandbox") == host.parse_settings(after, path)?.get("sandbox") {
        match old.get("sandbox") {
            Some(old) => settings.insert("sandbox".to_owned(), old.clone()),
            None => settings.shift_remove("sandbox"),
        };
    }
    jsonc::rewrite(text, &settings)
}
