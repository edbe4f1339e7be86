//! What each host is told.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{POLICY, Sandbox, assert_has, rules};

pub fn payload(host: &str, tool: &str, input: Value) -> Value {
    let mut payload = json!({"session_id": "one", "cwd": "{cwd}", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
    match host {
        "codex" => payload["turn_id"] = "turn".into(),
        "gemini" => payload["hook_event_name"] = "BeforeTool".into(),
        "cursor" => {
            (payload["hook_event_name"], payload["cursor_version"]) =
                ("preToolUse".into(), "1".into())
        }
        "copilot" => {
            payload = json!({"sessionId": "one", "cwd": "{cwd}", "toolName": tool, "toolArgs": input.to_string()})
        }
        _ => {}
    }
    payload
}

pub fn shell(host: &str, line: &str) -> Value {
    payload(
        host,
        if host == "gemini" {
            "run_shell_command"
        } else {
            "Bash"
        },
        json!({"command": line}),
    )
}

fn with(mut payload: Value, key: &str, value: impl Into<Value>) -> Value {
    payload[key] = value.into();
    payload
}

/// The verdict in a reply, or `-` for no opinion.
pub fn told(sandbox: &Sandbox, arguments: &[&str], payload: &Value) -> String {
    let reply = sandbox
        .feed(&[&["hook"], arguments].concat(), &payload.to_string())
        .ok();
    if reply.is_empty() {
        return "-".to_owned();
    }
    let reply: Value = serde_json::from_str(&reply).unwrap();
    let places = [
        "/hookSpecificOutput/permissionDecision",
        "/hookSpecificOutput/decision/behavior",
        "/decision",
        "/permissionDecision",
        "/permission",
    ];
    places
        .iter()
        .find_map(|place| reply.pointer(place)?.as_str())
        .unwrap()
        .to_owned()
}

fn guarded() -> Sandbox {
    Sandbox::with_policy(
        &(rules("rules", &["ask git push *", "deny npm publish *"])
            + "    reason: CI publishes.\n"),
    )
}

#[test]
fn each_host_gets_only_replies_that_it_honours() {
    let sandbox = guarded();
    let lines = ["ls", "make", "git push", "$tool", "npm publish"];
    for (host, flags, wanted) in [
        ("claude", &[][..], "allow - ask ask deny"),
        ("claude", &["--unmatched", "ask"], "allow ask ask ask deny"),
        ("claude", &["--approval", "strict"], "ask ask ask ask deny"),
        ("claude", &["--unattended"], "allow deny deny deny deny"),
        ("claude", &["--observe"], "- - - - -"),
        ("codex", &[], "- - deny deny deny"),
        ("gemini", &[], "allow - ask ask deny"),
        ("copilot", &[], "- - ask ask deny"),
        ("cursor", &[], "allow allow deny deny deny"),
    ] {
        for arguments in [[&[host], flags].concat(), flags.to_vec()] {
            assert_eq!(
                lines
                    .map(|line| told(&sandbox, &arguments, &shell(host, line)))
                    .join(" "),
                wanted,
                "{host} {arguments:?}"
            );
        }
    }
    let request = |line| {
        told(
            &sandbox,
            &["codex"],
            &with(shell("codex", line), "hook_event_name", "PermissionRequest"),
        )
    };
    assert_eq!(lines.map(request).join(" "), "- - - - deny");
}

#[test]
fn a_deny_has_the_exact_shape_and_says_why() {
    let why = "callgate blocked this call (deny_rule): `npm publish` is denied by exec({'command': 'npm publish *'}) \
               (~/.callgate/approvals.yaml:3). CI publishes.\nDo not try another route to the same result; tell the user.";
    let nested = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": why}});
    for (host, wanted) in [
        ("claude", &nested),
        ("codex", &nested),
        (
            "gemini",
            &json!({"decision": "deny", "reason": why, "systemMessage": why}),
        ),
    ] {
        assert_eq!(
            &guarded()
                .feed(&["hook", host], &shell(host, "npm publish").to_string())
                .json(),
            wanted
        );
    }
}

#[test]
fn every_tool_of_every_host_meets_the_same_rules() {
    let stops = [
        "deny read({'path': 'private/*'})",
        "deny write({'path': 'private/*'})",
        "deny http({'url': 'https://bad.test/*'})",
        "deny gate/echo({})",
    ];
    let sandbox = Sandbox::with_policy(&rules("rules", &stops));
    let patch = |header: &str| json!({"command": format!("*** Begin Patch\n*** Update File: a\n*** {header}: private/a\n*** End Patch\n")});
    for (host, tool, input) in [
        ("claude", "Monitor", json!({"command": "cat private/a"})),
        ("claude", "Read", json!({"file_path": "{cwd}/private/a"})),
        (
            "claude",
            "Write",
            json!({"file_path": "{cwd}/private/a", "content": ""}),
        ),
        ("claude", "Edit", json!({"file_path": "{cwd}/private/a"})),
        (
            "claude",
            "NotebookEdit",
            json!({"notebook_path": "{cwd}/private/a"}),
        ),
        ("claude", "Glob", json!({"pattern": "*", "path": "private"})),
        ("claude", "Grep", json!({"pattern": "x", "path": "private"})),
        (
            "claude",
            "WebFetch",
            json!({"url": "https://bad.test", "prompt": "Read it."}),
        ),
        ("claude", "mcp__gate__echo", json!({})),
        ("codex", "view_image", json!({"path": "private/a"})),
        ("codex", "apply_patch", patch("Add File")),
        ("codex", "apply_patch", patch("Delete File")),
        ("codex", "apply_patch", patch("Move to")),
        (
            "gemini",
            "run_shell_command",
            json!({"command": "cat a", "dir_path": "private"}),
        ),
        ("gemini", "read_file", json!({"file_path": "private/a"})),
        ("gemini", "list_directory", json!({"dir_path": "private"})),
        ("gemini", "write_file", json!({"file_path": "private/a"})),
        ("gemini", "replace", json!({"file_path": "private/a"})),
        (
            "gemini",
            "glob",
            json!({"pattern": "*", "dir_path": "private"}),
        ),
        (
            "gemini",
            "grep_search",
            json!({"pattern": "x", "dir_path": "private"}),
        ),
        (
            "gemini",
            "web_fetch",
            json!({"prompt": "Compare https://good.test/a with (https://bad.test/b)."}),
        ),
    ] {
        let payload = payload(host, tool, input);
        assert_eq!(told(&sandbox, &[host], &payload), "deny", "{payload}");
        let twin = payload
            .to_string()
            .replace("private", "public")
            .replace("bad.", "good.")
            .replace("echo", "other");
        assert_ne!(
            told(&sandbox, &[host], &twin.parse().unwrap()),
            "deny",
            "{twin}"
        );
    }
    let mcp = |server: &str, tool: &str| {
        with(
            payload("gemini", "mcp_x", json!({})),
            "mcp_context",
            json!({"server_name": server, "tool_name": tool}),
        )
    };
    assert_eq!(told(&sandbox, &[], &mcp("gate", "echo")), "deny");
    assert_eq!(told(&sandbox, &[], &mcp("gate", "read")), "-");
}

#[test]
fn a_hosts_own_questions_are_never_answered() {
    let sandbox = Sandbox::with_policy(&rules("grants", &["allow *({})", "allow exec({})"]));
    let write = payload("claude", "Write", json!({"file_path": "{cwd}/a"}));
    let on_codex = |line| with(shell("codex", line), "hook_event_name", "PermissionRequest");
    for (left_alone, approved) in [
        (
            payload("claude", "AskUserQuestion", json!({})),
            payload("claude", "Other", json!({})),
        ),
        (payload("claude", "ExitPlanMode", json!({})), write.clone()),
        (
            with(write, "permission_mode", "plan"),
            with(shell("claude", "ls"), "permission_mode", "plan"),
        ),
        (on_codex("bash"), on_codex("bash -c make")),
        (
            payload(
                "claude",
                "Bash",
                json!({"command": "ls", "dangerouslyDisableSandbox": true}),
            ),
            shell("claude", "ls"),
        ),
    ] {
        assert_eq!(
            [
                told(&sandbox, &[], &left_alone),
                told(&sandbox, &[], &approved)
            ],
            ["-", "allow"],
            "{left_alone}"
        );
    }
}

#[test]
fn every_failure_blocks_with_its_cause() {
    let (sandbox, call) = (Sandbox::new(), shell("claude", "ls").to_string());
    for (arguments, input, cause) in [
        (&["hook", "claude"][..], "", "payload"),
        (&["hook", "codex"], "{\"tool_name\": \"Bash\"", "payload"),
        (&["hook", "gemini"], "{\"tool_name\": \"Bash\"}", "payload"),
        (&["hook", "cloud"], &call, "invalid value"),
    ] {
        let ran = sandbox.feed(arguments, input);
        assert_eq!((ran.code, ran.out.as_str()), (2, ""));
        assert_has(&ran.err, cause);
    }
    assert_eq!(
        told(
            &sandbox,
            &["--rules", "missing.yaml"],
            &shell("claude", "ls")
        ),
        "deny"
    );
    assert_eq!(told(&sandbox, &["--yolo"], &shell("claude", "ls")), "deny");
    sandbox.write(POLICY, "rule:");
    for host in ["claude", "codex", "gemini"] {
        assert_eq!(told(&sandbox, &[host], &shell(host, "ls")), "deny");
    }
    assert_has(&sandbox.feed(&["hook"], &call).out, "unknown key `rule`");
}

#[test]
fn the_deadline_blocks() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .command(&["hook", "claude", "--deadline", "1"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _never_closed = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&output.stderr), "deadline");
}

#[test]
fn a_session_grant_is_shared_by_that_session_until_it_expires() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["approvals", "trust-verb", "npm test", "--session", "one"])
        .ok();
    let call = shell("claude", "npm test");
    assert_eq!(told(&sandbox, &[], &call), "allow");
    assert_eq!(
        told(&sandbox, &[], &with(call.clone(), "session_id", "two")),
        "-"
    );

    let file = sandbox
        .path("~/.callgate/sessions")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    std::fs::write(
        &file,
        std::fs::read_to_string(&file)
            .unwrap()
            .replace("expires: 2", "expires: 1"),
    )
    .unwrap();
    assert_eq!(told(&sandbox, &[], &call), "-");
}
