//! Codex's sandbox, which a profile in its `config.toml` describes.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::sandbox_files::{IN_THE_PROJECT, Table, filesystem, why_files_are_looser};
use super::{trust, turn};
use crate::agents::hosts::payload::Payload;
use crate::agents::hosts::sandbox::{Sandbox, Written, is_not_closed, opens_more, spelt};
use crate::agents::hosts::toml;
use crate::agents::hosts::transcript::text_at;
use crate::analysis::catalog::table::{CONNECTION_VARIABLES, SECRET_VARIABLE_GLOBS};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::access::Access;
use crate::gate::decision::Decision;
use crate::text::{home_as_tilde, json_items};

const PROFILE: &str = "callgate";

/// Profiles may extend one another in a circle.
const MOST_PROFILES: usize = 16;

/// A project's file that has one of these may replace or widen the profile.
const OVERRIDING_KEYS: [&str; 5] = [
    "sandbox_mode",
    "default_permissions",
    "permissions",
    "shell_environment_policy",
    "profile",
];

pub struct InConfig;

fn secret_globs() -> Vec<String> {
    // Its globs have no classes.
    SECRET_VARIABLE_GLOBS
        .iter()
        .chain(CONNECTION_VARIABLES.iter())
        .map(|glob| glob.replace("[LI]", "?"))
        .collect()
}

/// The profile that the person had chosen, and those that it extends.
fn own_profiles(config: &Value) -> (Vec<&Value>, Option<&str>) {
    let mut profiles = Vec::new();
    let mut name = text_at(config, "/default_permissions");
    while profiles.len() < MOST_PROFILES
        && let Some(profile) = name.and_then(|name| config.get("permissions")?.get(name))
    {
        profiles.push(profile);
        name = text_at(profile, "/extends");
    }
    (profiles, name)
}

fn was_read_only(config: &Value) -> bool {
    let (profiles, base) = own_profiles(config);
    let said = profiles.iter().find_map(|profile| {
        let roots = profile.get("filesystem")?.get(IN_THE_PROJECT)?;
        roots.as_str().or(roots.get(".")?.as_str())
    });
    match (text_at(config, "/sandbox_mode"), said) {
        (Some(mode), _) => mode == "read-only",
        (None, Some(word)) => word != "write",
        (None, None) => base == Some(":read-only") || (base.is_none() && !profiles.is_empty()),
    }
}

/// Copies what the person's own profile closes.
fn keep_closings(own: Option<&Value>, table: &mut Table) {
    for (key, value) in own.and_then(Value::as_object).into_iter().flatten() {
        let is_a_closing = value == "deny"
            || value == "none"
            || (value == "read"
                && !key.starts_with(':')
                && key != "."
                && table.get(key).is_none_or(|word| word != "deny"));
        if is_a_closing
            && !(value == "read"
                && table
                    .iter()
                    .any(|(outer, word)| word == "deny" && Path::new(key).starts_with(outer)))
        {
            table.insert(key.clone(), value.clone());
        } else if value.is_object()
            && let Value::Object(inner) = table.entry(key).or_insert(json!({}))
        {
            keep_closings(Some(value), inner);
        }
    }
}

fn table_at<'c>(config: &'c mut Table, key: &str) -> Option<&'c mut Table> {
    config.entry(key).or_insert(json!({})).as_object_mut()
}

/// `None` when a key that it needs is no table.
fn add_profile(config: &mut Table, access: &Access) -> Option<()> {
    let before = Value::Object(config.clone());
    let mut files = filesystem(access, was_read_only(&before));
    let mut domains = Table::from_iter(
        access
            .open_hosts
            .iter()
            .map(|host| (crate::text::up_to(host, &[':']).to_owned(), "allow".into())),
    );
    let has_network = !domains.is_empty() && !was_read_only(&before);
    domains.extend(
        access
            .closed_hosts
            .iter()
            .map(|host| (host.clone(), "deny".into())),
    );
    if text_at(&before, "/default_permissions") != Some(PROFILE) {
        for profile in own_profiles(&before).0 {
            keep_closings(profile.get("filesystem"), &mut files);
            keep_closings(profile.pointer("/network/domains"), &mut domains);
        }
    }
    let mut profile = Table::from_iter([("filesystem".to_owned(), files.into())]);
    if has_network {
        profile.insert(
            "network".to_owned(),
            json!({"enabled": true, "domains": domains}),
        );
        table_at(config, "features")?.insert("network_proxy".to_owned(), true.into());
    }
    table_at(config, "permissions")?.insert(PROFILE.to_owned(), profile.into());
    config.shift_remove("sandbox_mode");
    config.insert("default_permissions".to_owned(), PROFILE.into());
    let variables = table_at(config, "shell_environment_policy")?;
    variables.insert("ignore_default_excludes".to_owned(), false.into());
    // The newer table and the older list may not be mixed.
    if let Some(Value::Object(filters)) = variables.get_mut("filters") {
        filters.extend(
            secret_globs()
                .into_iter()
                .map(|glob| (glob, "exclude".into())),
        );
        return Some(());
    }
    let excluded = variables
        .entry("exclude")
        .or_insert(json!([]))
        .as_array_mut()?;
    for glob in secret_globs().into_iter().map(Value::from) {
        if !excluded.contains(&glob) {
            excluded.push(glob);
        }
    }
    Some(())
}

fn users_config() -> Value {
    trust::config_file()
        .map(|file| toml::peek(&file))
        .unwrap_or_default()
}

impl Sandbox for InConfig {
    fn file(&self) -> Option<PathBuf> {
        trust::config_file()
    }

    fn needed_programs(&self) -> &'static [&'static str] {
        &[]
    }

    fn runner(&self) -> Option<&'static [&'static str]> {
        Some(&["codex", "sandbox", "--permission-profile", PROFILE, "--"])
    }

    fn turn_on(&self, text: Option<&str>, path: &Path, access: &Access) -> Result<Written> {
        let old = text.unwrap_or_default();
        let mut config = toml::parse(old).map_err(|error| {
            error
                .in_file(Some(path))
                .help("the file was left as it is; mend it and try again")
        })?;
        let mut notes = vec![
            "`.git` stays read-only, as it is by default, so a commit leaves the sandbox"
                .to_owned(),
            "all of `.claude`, `.github` and `.vscode` is read-only, since it cannot close single files in a folder that may be missing".to_owned(),
        ];
        if was_read_only(&Value::Object(config.clone())) {
            notes = vec!["it stays read-only and offline, as you had it".to_owned()];
        }
        if config
            .get("sandbox_workspace_write")
            .is_some_and(|own| own.get("writable_roots").is_some())
        {
            notes.push(
                "its `writable_roots` no longer count; allow those folders in the policy"
                    .to_owned(),
            );
        }
        notes.extend(access.readable.iter().map(|path| {
            format!(
                "{} stays closed, since it opens nothing inside a denied folder",
                spelt(path)
            )
        }));
        if add_profile(&mut config, access).is_none() {
            let message =
                "the sandbox's settings have an unexpected form, so the file was left as it is";
            return Err(Error::new(message).in_file(Some(path)));
        }
        Ok(Written {
            text: toml::rewrite(old, &config)?,
            notes,
        })
    }

    fn is_on(&self, _: Option<&Path>) -> bool {
        users_config()
            .get("permissions")
            .is_some_and(|profiles| profiles.get(PROFILE).is_some())
    }

    fn why_looser(&self, access: &Access, project: &Path) -> Option<String> {
        let config = users_config();
        if config.get("sandbox_mode").is_some()
            || text_at(&config, "/default_permissions") != Some(PROFILE)
        {
            return Some("`sandbox_mode` or `default_permissions` in its config.toml replaces callgate's profile".to_owned());
        }
        let file = project.join(".codex/config.toml");
        let theirs = if Some(&file) == self.file().as_ref() {
            Value::Null
        } else {
            toml::peek(&file)
        };
        if let Some(key) = OVERRIDING_KEYS
            .iter()
            .find(|key| theirs.get(key).is_some())
            .or(theirs
                .pointer("/features/network_proxy")
                .map(|_| &"network_proxy"))
        {
            return Some(format!("`{key}` in {} overrides it", home_as_tilde(&file)));
        }
        let profile = config.get("permissions")?.get(PROFILE)?;
        why_files_are_looser(
            profile.get("filesystem").unwrap_or(&Value::Null),
            access,
            project,
        )
        .or_else(|| why_the_rest_is_looser(&config, profile, access))
    }

    fn will_hold(&self, payload: &Payload, call: &Call, _: &Decision, access: &Access) -> bool {
        let Some(turn) = turn::context(payload)
            .filter(|turn| text_at(turn, "/active_permission_profile/id") == Some(PROFILE))
        else {
            return false;
        };
        let Some(entries) = turn.pointer("/permission_profile/file_system/entries") else {
            return false;
        };
        // A flag, or a yes to the model's request, can open more for one session.
        let is_expected = |path: &str| {
            access.writable.contains(path)
                || call
                    .location
                    .root
                    .as_ref()
                    .is_some_and(|root| Path::new(path).starts_with(root))
        };
        json_items(entries)
            .iter()
            .filter(|entry| text_at(entry, "/access") == Some("write"))
            .all(|entry| match text_at(entry, "/path/path") {
                Some(path) => is_expected(path),
                None => text_at(entry, "/path/value/kind") != Some("root"),
            })
    }

    fn is_overridden_by(&self, words: &[String]) -> bool {
        let is_a_flag = |word: &str| {
            [
                "-s",
                "--sandbox",
                "--full-auto",
                "--yolo",
                "--add-dir",
                "--dangerously-bypass-approvals-and-sandbox",
            ]
            .contains(&crate::text::up_to(word, &['=']))
        };
        words.iter().any(|word| {
            is_a_flag(word)
                || OVERRIDING_KEYS.iter().any(|key| {
                    word.trim_start_matches("--config=").starts_with(key) && word.contains('=')
                })
        })
    }
}

fn why_the_rest_is_looser(config: &Value, profile: &Value, access: &Access) -> Option<String> {
    if profile.get("extends").is_some() {
        return Some(opens_more("what the profile `extends`"));
    }
    if profile.pointer("/network/enabled") == Some(&Value::Bool(true)) {
        if config.pointer("/features/network_proxy") != Some(&Value::Bool(true)) {
            return Some(opens_more("every host"));
        }
        let domains = profile.pointer("/network/domains").unwrap_or(&Value::Null);
        let is_wanted = |host: &str| {
            access
                .open_hosts
                .iter()
                .any(|open| crate::text::up_to(open, &[':']) == host)
        };
        if let Some((host, _)) = domains
            .as_object()
            .into_iter()
            .flatten()
            .find(|(host, word)| *word == "allow" && !is_wanted(host))
        {
            return Some(opens_more(host));
        }
        if let Some(host) = access
            .closed_hosts
            .iter()
            .find(|host| domains.get(host).is_none_or(|word| word != "deny"))
        {
            return Some(is_not_closed(host));
        }
    }
    let variables = config
        .get("shell_environment_policy")
        .unwrap_or(&Value::Null);
    let is_removed = |glob: &String| {
        variables
            .get("exclude")
            .is_some_and(|list| json_items(list).iter().any(|own| own == glob))
            || variables
                .get("filters")
                .is_some_and(|filters| filters.get(glob).is_some())
    };
    secret_globs()
        .iter()
        .find(|glob| !is_removed(glob))
        .map(|glob| format!("it does not remove the variables {glob}"))
}
