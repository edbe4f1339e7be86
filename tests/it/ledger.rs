//! The ledger, and `callgate log`.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::support::hooks::{payload, shell, told};
use crate::support::{LEDGER, Sandbox, assert_has, json_lines};

#[test]
fn a_record_is_private_and_holds_no_secret() {
    let sandbox = Sandbox::new();
    told(
        &sandbox,
        &[],
        &payload(
            "claude",
            "Write",
            json!({"file_path": "a", "content": "hunter2"}),
        ),
    );
    told(
        &sandbox,
        &[],
        &payload(
            "claude",
            "mcp__db__connect",
            json!({"login": {"password": "hunter2"}}),
        ),
    );
    told(
        &sandbox,
        &[],
        &shell(
            "claude",
            "curl -H 'Authorization: Bearer hunter2' https://me:hunter2@example.com",
        ),
    );
    told(
        &sandbox,
        &[],
        &shell("codex", "DB_PASSWORD=hunter2 sudo make"),
    );
    assert!(!sandbox.read(LEDGER).contains("hunter2"));
    assert_eq!(
        sandbox
            .path(LEDGER)
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );

    let mut record = sandbox.last_record();
    assert!(record["id"].take().is_string() && record["time"].take().is_string());
    let wanted = json!({
        "version": 1, "id": null, "time": null, "host": "codex", "session": "one", "root": sandbox.cwd, "cwd": sandbox.cwd, "audience": "personal",
        "call": {"tool": "Bash", "input": {"command": "DB_PASSWORD=__secret__ sudo make"}},
        "verdict": "deny", "reason": "deny_rule", "rule": "exec({'command': 'sudo *'})",
    });
    assert_eq!(record, wanted);
}

#[test]
fn concurrent_writers_write_whole_lines() {
    let sandbox = Sandbox::new();
    let call = shell("claude", &format!("echo {}", "word ".repeat(2_000)));
    std::thread::scope(|scope| {
        (0..30).for_each(|_| drop(scope.spawn(|| told(&sandbox, &[], &call))))
    });
    assert_eq!(json_lines(&sandbox.read(LEDGER)).len(), 30);
}

#[test]
fn a_ledger_that_cannot_be_written_changes_no_verdict() {
    let mut sandbox = Sandbox::new();
    assert!(
        sandbox
            .program("mkfifo")
            .arg("pipe")
            .status()
            .unwrap()
            .success()
    );
    for ledger in ["pipe", ".git", ".git/HEAD/ledger", "/dev/full"] {
        sandbox.env.push(("APPROVAL_LEDGER", ledger.into()));
        assert_eq!(
            ["ls", "sudo ls"].map(|line| told(&sandbox, &[], &shell("claude", line))),
            ["allow", "deny"]
        );
    }
}

#[test]
fn a_large_ledger_is_rotated_and_still_read() {
    let sandbox = Sandbox::new();
    sandbox.write(LEDGER, &(" ".repeat(1 << 20) + "\n").repeat(16));
    for line in ["ls", "pwd"] {
        told(&sandbox, &[], &shell("claude", line));
    }
    assert_eq!(json_lines(&sandbox.read(LEDGER)).len(), 1);
    assert_eq!(json_lines(&sandbox.run(&["log", "--json"]).ok()).len(), 2);
}

#[test]
fn log_filters_counts_and_skips_a_torn_line() {
    let sandbox = Sandbox::new();
    sandbox.write(LEDGER, "{\"version\":1,\"id\":\"to");
    for call in [
        shell("claude", "ls"),
        shell("gemini", "sudo ls"),
        payload("claude", "Read", json!({"file_path": "a"})),
    ] {
        told(&sandbox, &[], &call);
    }
    let count =
        |flags: &[&str]| json_lines(&sandbox.run(&[&["log", "--json"], flags].concat()).ok()).len();
    assert_eq!(
        [
            count(&[]),
            count(&["--verdict", "deny"]),
            count(&["--tool", "Bash"]),
            count(&["--since", "1h"]),
            count(&["--since", "2999-01-01"])
        ],
        [3, 1, 2, 3, 0]
    );
    assert_eq!(
        sandbox.run(&["log", "--stats", "--json"]).json()["verdicts"],
        json!({"allow": 2, "deny": 1})
    );
    let table = sandbox.run(&["log"]);
    assert_has(&table.out, "gemini   deny     deny_rule   sudo ls");
    assert_has(&table.err, "ledger.jsonl:1: skipped a torn line");
}

#[test]
fn follow_prints_new_decisions() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .command(&["log", "--follow", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for line in ["whoami", "uname"] {
        told(&sandbox, &[], &shell("claude", line));
        assert_has(&lines.next().unwrap().unwrap(), line);
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn no_line_outgrows_its_cap() {
    let sandbox = Sandbox::new();
    let many: serde_json::Map<_, _> = (0..60)
        .map(|number| (format!("f{number}"), "x ".repeat(7_500).into()))
        .collect();
    let huge = "x".repeat(300 << 10);
    for call in [
        json!({"tool": "a", "input": many}),
        json!({"tool": huge}),
        json!({"tool": "a", "input": {huge.clone(): 1}}),
        json!({"tool": "a", "session": huge}),
    ] {
        sandbox
            .feed(&["check", "--batch", "--record"], &call.to_string())
            .ok();
    }
    let ledger = sandbox.read("~/.callgate/ledger.jsonl");
    assert_eq!(
        ledger
            .lines()
            .filter(|line| line.len() < 256 << 10 && line.contains("\"truncated\":true"))
            .count(),
        4
    );
}
