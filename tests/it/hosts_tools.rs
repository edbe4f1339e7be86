//! Each host's own tools meet the same rules.

use serde_json::json;

use crate::support::hooks::{payload, shell, told, with};
use crate::support::{Sandbox, rules};

#[test]
fn tools_that_only_keep_the_books_pass_unattended() {
    let sandbox = Sandbox::new();
    let passes = |payload| told(&sandbox, &["--unattended"], &payload) != "deny";
    assert!(passes(payload(
        "copilot",
        "rg",
        json!({"pattern": "x", "paths": "."})
    )));
    for tool in [
        "StructuredOutput",
        "ListAgents",
        "CronList",
        "ReportFindings",
        "clocksleep",
        "collaborationspawn_agent",
        "collaborationwait_agent",
        "read_background_output",
        "list_bash",
        "read_bash",
        "task_complete",
    ] {
        assert!(passes(payload("claude", tool, json!({}))), "{tool}");
    }
    for tool in ["CronCreate", "ScheduleWakeup"] {
        assert!(
            !passes(payload("claude", tool, json!({"prompt": "x"}))),
            "{tool}"
        );
    }
}

#[test]
fn a_question_to_the_person_is_not_turned_into_an_ask() {
    let question = payload("codex", "request_user_input_async", json!({}));
    assert_eq!(
        told(&Sandbox::new(), &["codex", "--unmatched", "ask"], &question),
        "-"
    );
}

#[test]
fn each_hosts_own_tools_meet_the_denies() {
    let sandbox = Sandbox::with_policy(&rules(
        "rules",
        &[
            "deny gate/echo({})",
            "deny read({'path': 'shut/*'})",
            "deny write({'path': 'shut/*'})",
            "deny http({'url': '*://shut.test/*'})",
        ],
    ));
    sandbox.write(
        "~/.copilot/mcp-config.json",
        r#"{"mcpServers": {"gate": {}}}"#,
    );
    sandbox.write("shut/a", "");
    for (hook, payload) in [
        ("copilot", payload("copilot", "gate-echo", json!({}))),
        (
            "copilot",
            payload("copilot", "rg", json!({"pattern": "x", "paths": "shut"})),
        ),
        (
            "claude",
            payload(
                "claude",
                "Edit",
                json!("*** Begin Patch\n*** Add File: shut/p.txt\n+x\n*** End Patch\n"),
            ),
        ),
        (
            "claude",
            payload(
                "claude",
                "run_in_terminal",
                json!({"command": "cat shut/a"}),
            ),
        ),
        (
            "claude",
            payload("claude", "create_file", json!({"filePath": "{cwd}/shut/b"})),
        ),
        (
            "claude",
            payload(
                "claude",
                "Monitor",
                json!({"ws": {"url": "wss://shut.test/a"}}),
            ),
        ),
        (
            "claude",
            payload("claude", "Execute", json!({"command": "cat shut/a"})),
        ),
        (
            "claude",
            payload("claude", "FetchUrl", json!({"url": "https://shut.test/a"})),
        ),
        (
            "copilot",
            payload("claude", "read_file", json!({"filePath": "{cwd}/shut/a"})),
        ),
        ("cursor", payload("cursor", "MCP:echo", json!({}))),
        (
            "cursor",
            with(
                with(
                    payload("cursor", "echo", json!("{}")),
                    "hook_event_name",
                    "beforeMCPExecution",
                ),
                "mcp_server_name",
                "gate",
            ),
        ),
        (
            "opencode",
            payload("opencode", "read", json!({"filePath": "shut/a"})),
        ),
    ] {
        let is_denied = |payload: &str| {
            sandbox
                .feed(&["hook", hook], payload)
                .ok()
                .contains("\"deny\"")
        };
        assert!(
            is_denied(&payload.to_string())
                && !is_denied(
                    &payload
                        .to_string()
                        .replace("shut", "open")
                        .replace("echo", "other")
                ),
            "{payload}"
        );
    }
    assert_eq!(
        sandbox
            .feed(
                &["hook", "copilot"],
                &shell("claude", "sudo ls").to_string()
            )
            .json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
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
            told(
                &sandbox,
                &[host, "--unmatched", "host"],
                &twin.parse().unwrap()
            ),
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
