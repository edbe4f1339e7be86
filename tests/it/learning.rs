//! Answers to a host's own prompts, and `/approval`.

use serde_json::{Value, json};

use crate::hooks::{shell, told};
use crate::sandbox::{POLICY, Sandbox, assert_has, json_lines};

const TRANSCRIPT: &str = "~/.claude/projects/app/one.jsonl";

pub fn call(line: &str, id: &str) -> Value {
    let mut payload = shell("claude", line);
    (payload["tool_use_id"], payload["transcript_path"]) =
        (id.into(), "{home}/.claude/projects/app/one.jsonl".into());
    payload
}

fn append(sandbox: &Sandbox, file: &str, row: &Value) {
    sandbox.write(
        file,
        &format!(
            "{}{row}\n",
            std::fs::read_to_string(sandbox.path(file)).unwrap_or_default()
        ),
    );
}

pub fn write_answer(sandbox: &Sandbox, id: &str, source: &str, entrypoint: &str) {
    let mut row = json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id}]}, "entrypoint": entrypoint});
    match source {
        "escape" => {
            (row["toolDenialKind"], row["toolDenialByPerson"]) =
                ("user-rejected".into(), true.into())
        }
        _ => row["permissionDecision"] = json!({"source": source}),
    }
    append(sandbox, TRANSCRIPT, &row);
}

/// Returns what the person is told.
fn answered(sandbox: &Sandbox, line: &str, source: &str, entrypoint: &str) -> String {
    let id = format!("id{}", fastrand::u64(..));
    let block = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": line}});
    append(
        sandbox,
        TRANSCRIPT,
        &json!({"type": "assistant", "cwd": "{cwd}", "message": {"content": [block]}}),
    );
    told(sandbox, &["claude"], &call(line, &id));
    write_answer(sandbox, &id, source, entrypoint);
    sandbox
        .feed(
            &["hook", "claude"],
            r#"{"hook_event_name": "PostToolBatch", "session_id": "one", "cwd": "{cwd}"}"#,
        )
        .ok()
}

#[test]
fn dont_ask_again_holds_in_every_agent_until_it_is_revoked_as_told() {
    let sandbox = Sandbox::new();
    let said: Value = answered(&sandbox, "npm test -- auth", "user_permanent", "cli")
        .parse()
        .unwrap();
    assert_has(&sandbox.read(POLICY), "learnt from your answer in claude");
    assert_eq!(
        told(&sandbox, &["gemini"], &shell("gemini", "npm test")),
        "allow"
    );
    let undo = said["systemMessage"]
        .as_str()
        .unwrap()
        .split("To undo: callgate")
        .nth(1)
        .unwrap();
    crate::sandbox::finish(
        sandbox
            .program("/bin/sh")
            .args(["-c", &format!("\"$0\"{undo}"), crate::sandbox::BINARY]),
        Vec::new(),
    )
    .ok();
    assert_eq!(sandbox.verdict("npm test"), "ask");
}

#[test]
fn only_a_persons_answer_to_an_unmatched_call_is_learnt_and_only_as_learn_says() {
    for (policy, line, source, entrypoint, in_session, is_recorded) in [
        ("", "make", "user_temporary", "cli", "ask", true),
        (
            "learn: session",
            "make",
            "user_temporary",
            "cli",
            "allow",
            true,
        ),
        ("learn: never", "make", "user_permanent", "cli", "ask", true),
        ("", "git clean -fd", "user_permanent", "cli", "ask", true),
        ("", "$tool", "user_permanent", "cli", "ask", true),
        ("", "touch ~/.bashrc", "user_permanent", "cli", "ask", true),
        (
            "learn: session",
            "make",
            "user_permanent",
            "sdk-cli",
            "ask",
            false,
        ),
        ("learn: session", "make", "config", "cli", "ask", false),
        ("learn: session", "make", "hook", "cli", "ask", false),
    ] {
        let sandbox = Sandbox::with_policy(policy);
        answered(&sandbox, line, source, entrypoint);
        assert_eq!(
            sandbox
                .run(&["check", "--json", "--session", "one", line])
                .json()["verdict"],
            in_session,
            "{policy} {line} {source}"
        );
        assert_eq!(
            (
                sandbox.read(POLICY).as_str(),
                sandbox
                    .read("~/.callgate/ledger.jsonl")
                    .contains("\"answer\"")
            ),
            (policy, is_recorded)
        );
    }
}

#[test]
fn copilot_and_opencode_reveal_answers_too() {
    let (sandbox, events) = (Sandbox::new(), "~/.copilot/session-state/one/events.jsonl");
    append(
        &sandbox,
        events,
        &json!({"type": "tool.execution_start", "data": {"toolCallId": "c", "toolName": "Bash", "arguments": {"command": "make"}}}),
    );
    told(&sandbox, &["copilot"], &shell("copilot", "make"));
    append(
        &sandbox,
        events,
        &json!({"type": "permission.completed", "data": {"toolCallId": "c", "decisionSource": "human_response", "result": {"kind": "approved-for-location"}}}),
    );
    sandbox
        .feed(
            &["hook", "copilot"],
            r#"{"sessionId": "one", "toolName": "Bash", "toolResult": {}}"#,
        )
        .ok();
    told(&sandbox, &["opencode"], &call("npm test", "c"));
    sandbox
        .feed(
            &["hook", "opencode"],
            r#"{"hook_event_name": "permission.replied", "session_id": "one", "tool_use_id": "c", "answer": "always"}"#,
        )
        .ok();
    assert_eq!(
        ["make", "npm test"].map(|line| sandbox.verdict(line)),
        ["allow"; 2]
    );
}

#[test]
fn review_ranks_by_yeses_and_proposes_nothing_that_covers_a_refusal() {
    let sandbox = Sandbox::new();
    for (line, source) in [
        ("cargo build", "config"),
        ("cargo build", "config"),
        ("npm test a", "user_temporary"),
        ("npm test b", "escape"),
        ("terraform destroy", "user_reject"),
        ("make", "escape"),
        ("make", "user_temporary"),
    ] {
        answered(&sandbox, line, source, "cli");
    }
    for history in ["{home}/.callgate/ledger.jsonl", "{home}/.claude/projects"] {
        let printed = sandbox
            .run(&["review", "--print", "--history", history])
            .ok();
        let proposed: Vec<_> = printed
            .lines()
            .filter_map(|line| line.split("'command': '").nth(1)?.split('\'').next())
            .collect();
        assert_eq!(
            proposed,
            ["make", "npm test a", "cargo build *"],
            "{printed}"
        );
    }
    assert!(
        json_lines(&sandbox.read("~/.callgate/ledger.jsonl"))
            .iter()
            .all(|line| line["version"] == 1)
    );
}

fn approval(sandbox: &mut Sandbox, words: &str, source: &str, attended: &str) -> String {
    sandbox.env = vec![("CLAUDE_CODE_SESSION_ATTENDED", attended.to_owned())];
    let payload = json!({"hook_event_name": "UserPromptExpansion", "session_id": "one", "cwd": "{cwd}", "command_name": "approval", "command_args": words, "command_source": source});
    let reply = sandbox
        .feed(&["hook", "claude"], &payload.to_string())
        .json();
    assert_eq!(reply["decision"], "block");
    reply["reason"].as_str().unwrap().to_owned()
}

#[test]
fn only_typing_loosens_a_sessions_mode() {
    let mut sandbox = Sandbox::new();
    sandbox.run(&["install", "claude"]).ok();
    let mode = |sandbox: &Sandbox, session| {
        sandbox
            .run(&["mode", "--session", session])
            .ok()
            .trim()
            .to_owned()
    };
    approval(&mut sandbox, "strict", "userSettings", "1");
    assert_eq!(
        [
            mode(&sandbox, "one"),
            mode(&sandbox, "two"),
            told(&sandbox, &[], &shell("claude", "ls"))
        ],
        ["strict", "normal", "ask"]
    );

    assert_has(
        &approval(&mut sandbox, "permissive", "userSettings", "0"),
        "a model could have sent this",
    );
    approval(&mut sandbox, "permissive", "projectSettings", "1");
    assert_has(
        &approval(&mut sandbox, "yolo", "userSettings", "1"),
        "ALLOW_AUTONOMOUS",
    );
    for (host, event) in [
        ("claude", "UserPromptSubmit"),
        ("codex", "UserPromptSubmit"),
        ("gemini", "BeforeAgent"),
    ] {
        sandbox
            .feed(
                &["hook", host],
                &json!({"hook_event_name": event, "session_id": "one", "prompt": "/approval permissive"}).to_string(),
            )
            .ok();
    }
    assert_eq!(mode(&sandbox, "one"), "strict");

    approval(&mut sandbox, "permissive", "userSettings", "1");
    told(&sandbox, &[], &shell("claude", "sudo ls"));
    sandbox
        .run(&["approvals", "trust-verb", "frob it", "--session", "one"])
        .ok();
    assert_has(
        &approval(&mut sandbox, "", "userSettings", "1"),
        "is permissive\nsession grants: frob it *\nlast refusal: sudo ls",
    );
    assert_has(
        &sandbox.run(&["approvals", "list", "--session", "one"]).ok(),
        "frob it",
    );
    sandbox
        .run(&["approvals", "revoke", "frob it", "--session", "one"])
        .ok();
    assert_has(
        &approval(&mut sandbox, "", "userSettings", "1"),
        "session grants: none",
    );

    // What a model tightened to must not hold against a stricter mode that the person saves later.
    approval(&mut sandbox, "normal", "userSettings", "0");
    sandbox.run(&["mode", "strict"]).ok();
    assert_eq!(mode(&sandbox, "one"), "strict");
}
