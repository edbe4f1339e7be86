//! `callgate setup` and `uninstall --all`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{POLICY, Sandbox, assert_has};

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with(".callgate"));
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
                    .into_iter()
                    .chain([(path, Vec::new())])
                    .collect()
            } else {
                vec![(path.clone(), std::fs::read(path).unwrap())]
            }
        })
        .collect()
}

fn with_agents() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.claude/settings.json",
        "{\r\n\t\"permissions\": {\"deny\": [\"Bash(frob:*)\"]}\r\n}",
    );
    sandbox.write("~/.ssh/id_rsa", "");
    sandbox.write(
        "~/.codex/config.toml",
        "# mine\nsandbox_mode = \"read-only\"\n",
    );
    sandbox.write(
        "~/.gemini/settings.json",
        "{\n  // mine\n  \"theme\": \"dark\"\n}\n",
    );
    [
        "~/.copilot/config.json",
        "~/.cursor/argv.json",
        "~/.config/opencode/opencode.json",
    ]
    .iter()
    .for_each(|file| sandbox.write(file, "{}"));
    let row = |line| {
        json!({"type": "assistant", "cwd": "{cwd}", "message": {"content": [{"type": "tool_use", "name": "Bash", "input": {"command": line}}]}}).to_string() + "\n"
    };
    sandbox.write(
        "~/.claude/projects/app/one.jsonl",
        &["ls", "npm test", "make", "git push"].map(row).concat(),
    );
    sandbox
}

#[test]
fn setup_gates_every_agent_once_and_can_be_undone_to_the_byte() {
    let sandbox = with_agents();
    let before = files(&sandbox.home);
    assert_has(
        &sandbox.run(&["setup", "--dry-run"]).ok(),
        "3 (75%) without a preset\n       1 (25%) with the `coding` preset",
    );
    assert_has(&sandbox.run(&["setup"]).failure(), "--yes");
    assert_eq!(
        (&files(&sandbox.home), sandbox.path(POLICY).exists()),
        (&before, false)
    );

    assert_eq!(
        sandbox
            .feed(&["setup", "--sandbox"], "y\n\n")
            .ok()
            .matches("denied a test call")
            .count(),
        6
    );
    assert_eq!(
        ["npm test", "frob"].map(|line| sandbox.verdict(line)),
        ["allow", "deny"]
    );
    assert_has(&sandbox.read("~/.gemini/settings.json"), "// mine");
    assert_has(
        &sandbox.read("~/.codex/config.toml"),
        "\"~/.ssh\" = \"deny\"",
    );
    let after = (files(&sandbox.home), sandbox.read(POLICY));
    assert_has(
        &sandbox
            .run(&["setup", "--yes", "--preset", "coding", "--sandbox"])
            .ok(),
        "nothing changes",
    );
    assert_eq!((files(&sandbox.home), sandbox.read(POLICY)), after);

    sandbox.run(&["install", "codex", "--project"]).ok();
    sandbox.run(&["uninstall", "--all"]).ok();
    assert_eq!(files(&sandbox.home), before);
}

#[test]
fn yes_takes_no_preset_and_later_edits_outlive_uninstall() {
    let sandbox = with_agents();
    sandbox.run(&["setup", "--yes", "--sandbox"]).ok();
    assert_eq!(sandbox.verdict("npm test"), "ask");
    sandbox.write(
        "~/.claude/settings.json",
        &sandbox
            .read("~/.claude/settings.json")
            .replacen('{', "{\"model\": \"x\",", 1),
    );
    sandbox.run(&["uninstall", "--all"]).ok();
    assert_eq!(
        sandbox
            .read("~/.claude/settings.json")
            .parse::<serde_json::Value>()
            .unwrap(),
        json!({"model": "x", "permissions": {"deny": ["Bash(frob:*)"]}})
    );
}

#[test]
fn a_broken_file_stops_setup_before_anything_is_written() {
    let sandbox = with_agents();
    sandbox.write("~/.gemini/settings.json", "{ nope");
    let before = files(&sandbox.home);
    assert_has(
        &sandbox.run(&["setup", "--yes"]).failure(),
        ".gemini/settings.json",
    );
    assert_eq!(
        (files(&sandbox.home), sandbox.path(POLICY).exists()),
        (before, false)
    );
}

#[test]
fn a_new_install_keeps_the_flags_of_the_old_one() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&[
            "install",
            "claude",
            "--unmatched",
            "ask",
            "--audience",
            "team",
        ])
        .ok();
    assert_has(
        &sandbox.run(&["install", "claude"]).ok(),
        "already installed",
    );
    sandbox
        .run(&["install", "claude", "--unmatched", "host"])
        .ok();
    assert_has(
        &sandbox.read("~/.claude/settings.json"),
        "hook claude --audience team --unmatched host ||",
    );
}
