//! Release 2, at commit 89ed0bf. `tests/python` runs its Python program.

use std::path::Path;

use serde_json::{Value, json};

use super::folder::Release;
use crate::support::inbox::{answer, open, waiting};
use crate::support::{BINARY, LEDGER, Sandbox, assert_has, finish, json_lines};

const RELEASED: Release = Release("released-v2");

fn released_home() -> Sandbox {
    let sandbox = Sandbox::new();
    RELEASED.copy("home", "{home}", &sandbox);
    RELEASED.copy("home/app", "~/tree", &sandbox);
    for (file, text) in [
        (".git/HEAD", "ref: refs/heads/topic\n"),
        (".git/worktrees/tree/HEAD", "ref: refs/heads/main\n"),
        (".git/worktrees/tree/commondir", "../..\n"),
        (".git/worktrees/tree/gitdir", "{home}/tree/.git\n"),
        ("~/tree/.git", "gitdir: {cwd}/.git/worktrees/tree\n"),
        ("~/other/.git/HEAD", "ref: refs/heads/main\n"),
    ] {
        sandbox.write(file, text);
    }
    sandbox
}

fn after(setup: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    RELEASED.copy(&format!("{setup}/after"), "{home}", &sandbox);
    sandbox.env.push((
        "PATH",
        Path::new(BINARY).parent().unwrap().display().to_string(),
    ));
    sandbox
}

#[test]
fn the_released_home_gives_the_released_verdicts() {
    let mut sandbox = released_home();
    let (under_a_system_file, others): (Vec<_>, Vec<_>) =
        json_lines(&RELEASED.read("expected.jsonl"))
            .into_iter()
            .partition(|row| row["system"] == true);
    RELEASED.assert_verdicts(&others, &sandbox);

    sandbox
        .env
        .push(("CALLGATE_SYSTEM_RULES", sandbox.fill("{home}/system.yaml")));
    RELEASED.assert_verdicts(&under_a_system_file, &sandbox);
    assert_eq!(
        sandbox.run(&["doctor", "--json"]).json()["tests"],
        RELEASED.interface()["tests"]
    );
}

#[test]
fn the_released_grants_are_listed() {
    let sandbox = released_home();
    for (session, rules) in RELEASED.interface()["grants"].as_object().unwrap() {
        let mut arguments = vec!["approvals", "list", "--json"];
        if !session.is_empty() {
            arguments.extend(["--session", session]);
        }
        let listed = sandbox.run(&arguments).ok();
        for rule in rules.as_array().unwrap() {
            assert_has(&listed, rule.as_str().unwrap());
        }
    }
}

#[test]
fn the_released_ledger_is_read_whole() {
    let sandbox = released_home();
    assert_eq!(
        json_lines(&sandbox.run(&["log", "--json"]).ok()),
        json_lines(&sandbox.read(LEDGER))
    );
}

#[test]
fn a_call_that_was_still_asking_gets_its_answer() {
    let sandbox = released_home();
    let reply = json!({
        "hook_event_name": "permission.replied", "session_id": "still-asking",
        "tool_use_id": "c1", "answer": "no",
    });
    sandbox.feed(&["hook", "opencode"], &reply.to_string()).ok();
    let last = sandbox.last_record();
    assert_eq!([&last["id"], &last["answer"]], ["d33c6caea9", "no"]);
}

#[test]
fn the_released_flags_and_json_keys_are_still_there() {
    RELEASED.assert_flags();
    let sandbox = Sandbox::new();
    let call = json!({"id": 1, "tool": "exec", "input": {"command": "make"}});
    RELEASED.assert_keys(
        "check --batch",
        &sandbox
            .feed(&["check", "--batch"], &call.to_string())
            .json(),
    );
    let inbox = open(&sandbox, &[]);
    let _caller = waiting(&sandbox, "make", "1m");
    let ask = inbox.hear();
    RELEASED.assert_keys("inbox --json: ask", &ask);
    for event in ["inbox --json: done", "inbox --json: error"] {
        RELEASED.assert_keys(event, &answer(&inbox, &ask, json!({"answer": "allow"})));
    }
}

#[test]
fn the_released_hooks_still_block() {
    for (setup, file, event) in [
        ("setup", "~/.claude/settings.json", "PreToolUse"),
        ("setup", "~/.codex/hooks.json", "PreToolUse"),
        ("setup", "~/.gemini/settings.json", "BeforeTool"),
        ("setup", "~/.copilot/hooks/callgate.json", "preToolUse"),
        ("setup", "~/.cursor/hooks.json", "preToolUse"),
        ("setup-sandbox", "~/.claude/settings.json", "PreToolUse"),
        ("setup-sandbox", "~/.codex/hooks.json", "PreToolUse"),
        ("setup-sandbox", ".claude/settings.json", "PreToolUse"),
    ] {
        let sandbox = after(setup);
        let text = sandbox.read(file);
        let lines: Vec<_> = text
            .lines()
            .filter(|line| !line.trim().starts_with("//"))
            .collect();
        let settings: Value = lines.join("\n").parse().unwrap();
        let group = settings["hooks"][event].as_array().unwrap().last().unwrap();
        let hook = group.get("hooks").map_or(group, |hooks| &hooks[0]);
        let command = hook
            .get("command")
            .unwrap_or(&hook["bash"])
            .as_str()
            .unwrap();
        let payload = json!({
            "hook_event_name": event, "cwd": sandbox.cwd,
            "tool_name": "Bash", "tool_input": {"command": "sudo id"},
        });
        let ran = finish(
            sandbox.program("/bin/sh").args(["-c", command]),
            payload.to_string().into(),
        );
        assert_has(&ran.ok(), "(deny_rule)");
    }
}

#[test]
fn the_changelogs_steps_renew_every_released_hook() {
    for setup in ["setup", "setup-sandbox"] {
        let sandbox = after(setup);
        assert_has(&sandbox.run(&["doctor"]).ok(), "lacks the events");
        sandbox.run(&["setup", "--yes"]).ok();
        if setup == "setup-sandbox" {
            assert_has(
                &sandbox.run(&["doctor"]).ok(),
                "run `callgate install claude --project` again",
            );
            sandbox.run(&["install", "claude", "--project"]).ok();
        }
        let report = sandbox.run(&["doctor"]).ok();
        assert_has(&report, "start `codex` once, and trust the hook");
        assert!(report.ends_with("\n1 warning\n"), "{setup}: {report}");
    }
}

#[test]
fn uninstall_brings_back_the_hosts_files_of_before_a_released_setup() {
    for setup in ["setup", "setup-sandbox"] {
        let sandbox = after(setup);
        sandbox.run(&["uninstall", "--all"]).ok();
        let before = RELEASED.files(&format!("{setup}/before"));
        for (name, _) in RELEASED.files(&format!("{setup}/after")) {
            if !name.starts_with(".callgate") {
                let wanted = before
                    .iter()
                    .find(|(own, _)| *own == name)
                    .map(|(_, text)| sandbox.fill(text));
                assert_eq!(
                    std::fs::read_to_string(sandbox.home.join(&name)).ok(),
                    wanted,
                    "{setup}: {name}"
                );
            }
        }
    }
}
