//! Answers to a host's own prompts.

use serde_json::{Value, json};

use crate::support::hooks::{answer_claude, append, claude_call, shell, told};
use crate::support::{POLICY, Sandbox, assert_has, json_lines};

/// Returns what the person is told.
fn answered(sandbox: &Sandbox, line: &str, source: &str, entrypoint: &str) -> String {
    answer_claude(
        sandbox,
        line,
        &["npm test *".to_owned()],
        source,
        entrypoint,
    )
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
    crate::support::finish(
        sandbox
            .program("/bin/sh")
            .args(["-c", &format!("\"$0\"{undo}"), crate::support::BINARY]),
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
    told(&sandbox, &["opencode"], &claude_call("npm test", "c"));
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
            .filter_map(|line| line.strip_prefix("  - allow: "))
            .filter_map(|rule| rule.rsplit("'command': '").next()?.split('\'').next())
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

#[test]
fn without_the_prompts_words_only_the_exact_call_is_learnt() {
    let sandbox = Sandbox::new();
    answer_claude(&sandbox, "npm test -- auth", &[], "user_permanent", "cli");
    assert_eq!(
        sandbox.verdicts(&["npm test -- auth", "npm test"]),
        ["allow", "ask"]
    );
}

#[test]
fn a_sessions_notes_are_bounded() {
    let sandbox = Sandbox::new();
    for number in 0..80 {
        told(
            &sandbox,
            &["opencode"],
            &claude_call("make", &format!("call{number}")),
        );
    }
    let sessions = sandbox.path("~/.callgate/sessions").read_dir().unwrap();
    let notes: usize = sessions
        .filter_map(|entry| entry.unwrap().path().read_dir().ok())
        .map(Iterator::count)
        .sum();
    assert!((1..=65).contains(&notes), "{notes}");
}
