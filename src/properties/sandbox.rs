//! Whatever a rule or guard stops, the settings that are written for a sandbox close.
//!
//! The two models follow the hosts' documented meaning, and share no code with the writers.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::check_property;
use crate::agents::hosts::{Host, toml};
use crate::call::{Call, Location};
use crate::gate::Gate;
use crate::gate::access::Survey;
use crate::rule::wildcard;
use crate::text::json_items;
use crate::verdict::{Reason, Verdict};

#[rustfmt::skip]
const FILES: [&str; 20] = [
    "app/a.txt", "app/.env", "app/sub/.env", "app/k.pem", "app/src/gen/a.rs", "app/src/old/a.rs", "app/secrets/a",
    "app/.callgate/approvals.yaml", "app/.claude/settings.json", "app/.git/hooks/pre-commit", "work/a.txt", "work/k.pem",
    "work/prod/a.txt", "work/prod/open/a.txt", "work/secrets/a", ".ssh/id", ".config/git/config", ".config/x/a",
    ".cargo/credentials.toml", ".callgate/approvals.yaml",
];
#[rustfmt::skip]
const PATHS: [&str; 15] = [
    "~/work/*", "~/work/prod/*", "~/work/prod/open/*", "~/work/*.pem", "~/work/a.txt", "~/.config/*", "~/.cargo/*", "~/*",
    "*/secrets/*", "*.pem", "./src/gen/*", "./src/old/*", "./*.txt", "./*", "~/app/src/*",
];
const HOSTS: [&str; 4] = [
    "example.com",
    "a.example.com",
    "evil.example.com",
    "docs.rs",
];
#[rustfmt::skip]
const URLS: [&str; 6] = [
    "*://*.example.com:*/*", "*://evil.example.com:*/*", "*://example.com:*/*", "https://docs.rs/x*", "*://docs.rs:*/*", "*evil*",
];

fn entry() -> impl Strategy<Value = String> {
    let file = (
        select(&["read", "write", "write"][..]),
        select(&PATHS[..]),
        select(&["", "", "", ", '@branch': 'main'"][..]),
    )
        .prop_map(|(tool, path, more)| format!("{tool}({{'path': '{path}'{more}}})"));
    let request = select(&URLS[..]).prop_map(|url| format!("http({{'url': '{url}'}})"));
    (
        select(&["allow", "allow", "ask", "deny"][..]),
        prop_oneof![3 => file, 1 => request],
    )
        .prop_map(|(verdict, rule)| format!("  - {verdict}: \"{rule}\"\n"))
}

/// In both hosts a star stays inside a name, and `**` stands for any folders.
fn matches(glob: &str, path: &str) -> bool {
    let (glob, path): (Vec<_>, Vec<_>) = (glob.split('/').collect(), path.split('/').collect());
    names_match(&glob, &path)
}

fn names_match(glob: &[&str], path: &[&str]) -> bool {
    match (glob, path) {
        ([], []) => true,
        (["**"], [_, ..]) => true,
        (["**", rest @ ..], [_, below @ ..]) => names_match(rest, path) || names_match(glob, below),
        ([first, rest @ ..], [name, below @ ..]) => {
            wildcard::matches(first, name) && names_match(rest, below)
        }
        _ => false,
    }
}

fn includes(glob: &str, path: &str) -> bool {
    Path::new(path)
        .ancestors()
        .any(|folder| matches(glob, folder.to_str().unwrap()))
}

fn is_the_host(pattern: &str, host: &str) -> bool {
    pattern == host
        || pattern
            .strip_prefix('*')
            .is_some_and(|end| host.ends_with(end))
}

fn texts(settings: &Value, pointer: &str) -> Vec<String> {
    let items = json_items(settings.pointer(pointer).unwrap_or(&Value::Null));
    items
        .iter()
        .map(|item| item.as_str().unwrap().to_owned())
        .collect()
}

fn claude_opens(settings: &Value, project: &str, tool: &str, target: &str) -> bool {
    let list = |name: &str| texts(settings, &format!("/sandbox/{name}"));
    if tool == "http" {
        let has = |name| {
            list(name)
                .iter()
                .any(|pattern| is_the_host(pattern, target))
        };
        return has("network/allowedDomains") && !has("network/deniedDomains");
    }
    let narrowest = |name: &str, rule_start: &str| {
        let mut globs = list(name);
        for rule in texts(settings, "/permissions/deny") {
            if let Some(path) = rule.strip_prefix(rule_start) {
                globs.push(format!(
                    "{project}/{}",
                    path.trim_start_matches("./").trim_end_matches(')')
                ));
            }
        }
        globs
            .iter()
            .filter(|glob| includes(glob, target))
            .map(String::len)
            .max()
    };
    let hidden = narrowest("filesystem/denyRead", "Read(");
    let is_readable = hidden.is_none() || narrowest("filesystem/allowRead", "none") >= hidden;
    if tool == "read" {
        return is_readable;
    }
    let is_opened =
        includes(project, target) || narrowest("filesystem/allowWrite", "none").is_some();
    is_opened && narrowest("filesystem/denyWrite", "Edit(").is_none()
}

fn codex_opens(config: &Value, project: &str, tool: &str, target: &str) -> bool {
    let profile = &config["permissions"]["callgate"];
    if tool == "http" {
        let domains = profile["network"]["domains"]
            .as_object()
            .into_iter()
            .flatten();
        let words: Vec<_> = domains
            .filter(|(pattern, _)| is_the_host(pattern, target))
            .collect();
        return !words.is_empty() && words.iter().all(|(_, word)| *word == "allow");
    }
    let files = &profile["filesystem"];
    let mut entries = Vec::new();
    for (path, word) in files
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, _)| path.starts_with('/'))
    {
        entries.push((path.clone(), word.as_str().unwrap()));
    }
    for (path, word) in files[":workspace_roots"].as_object().unwrap() {
        entries.push((
            format!("{project}/{path}")
                .trim_end_matches("/.")
                .to_owned(),
            word.as_str().unwrap(),
        ));
    }
    // A wildcard matches files only. The narrower path wins, then `deny`, then `write`.
    let rank = |(path, word): &(String, &str)| match path.contains('*') {
        true => matches(path, target).then_some((usize::MAX, true, false)),
        false => includes(path, target).then(|| (path.len(), *word == "deny", *word == "write")),
    };
    let winner = entries
        .iter()
        .filter(|entry| rank(entry).is_some())
        .max_by_key(|entry| rank(entry));
    let word = winner.map_or("read", |(_, word)| word);
    word == "write" || (word == "read" && tool == "read")
}

#[test]
fn a_sandbox_closes_what_a_rule_or_guard_stops() {
    // All of /tmp is writable in a sandbox, and nobody's home lies there.
    let folder = tempfile::tempdir_in("/var/tmp").unwrap();
    let home = folder.path().canonicalize().unwrap();
    for file in FILES
        .iter()
        .chain(&["app/.git/HEAD"])
        .map(|file| home.join(file))
    {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, "ref: refs/heads/main\n").unwrap();
    }
    let project = home.join("app");
    let here = Location::in_folder(Some(&project));
    let mut probes = Vec::from(HOSTS.map(|host| {
        (
            "http",
            host.to_owned(),
            json!({"url": format!("https://{host}/x"), "method": "GET"}),
        )
    }));
    for file in FILES.map(|file| home.join(file).to_str().unwrap().to_owned()) {
        probes.extend(["read", "write"].map(|tool| (tool, file.clone(), json!({"path": file}))));
    }
    check_property(60, prop::collection::vec(entry(), 1..6), |entries| {
        let policy = format!("rules:\n{}", entries.concat());
        let gate = Gate::new(policy.parse().unwrap()).with_home(&home);
        let access = gate.access(&here, &[], Survey::Everywhere);
        let written = |host: Host| {
            host.sandbox()
                .unwrap()
                .turn_on(None, Path::new("settings"), &access)
                .unwrap()
                .text
        };
        let claude: Value = written(Host::Claude).parse().unwrap();
        let codex = Value::Object(toml::parse(&written(Host::Codex)).unwrap());
        let mut checked = 0;
        for (tool, target, input) in &probes {
            let decision = gate
                .decide(&Call::new(*tool, input.as_object().unwrap().clone()).with_cwd(&project));
            if decision.verdict == Verdict::Allow || decision.reason == Reason::Unmatched {
                continue;
            }
            let project = project.to_str().unwrap();
            assert!(
                !claude_opens(&claude, project, tool, target),
                "Claude Code lets a command {tool} {target}\n{policy}"
            );
            assert!(
                !codex_opens(&codex, project, tool, target),
                "Codex lets a command {tool} {target}\n{policy}"
            );
            checked += 1;
        }
        checked
    });
}
