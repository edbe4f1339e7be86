//! `callgate review` and `callgate diff`.

use serde_json::json;

use crate::support::hooks::{shell, told};
use crate::support::{POLICY, Sandbox, assert_has, batch, json_lines, rules};

const PAST: [&str; 7] = [
    "ls",
    "make a",
    "npm test",
    "npm test -- a",
    "npm test -- b | tail",
    "$tool",
    "rm -rf build",
];

fn with_past() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("past.jsonl", &batch(&PAST));
    sandbox
}

#[test]
fn printed_grants_do_what_review_says() {
    let sandbox = with_past();
    let printed = sandbox
        .run(&["review", "--print", "--history", "past.jsonl"])
        .ok();
    assert!(
        printed.starts_with("# 5 past calls would ask today\n#      4 in 2 groups")
&& printed.contains("1 because of: callgate cannot tell what the call does\ngrants:\n  # 3 calls, such as: npm test\n")
            && printed.ends_with("# 5 prompts would have been 1\n"),
        "{printed}"
    );
    assert!(!sandbox.path(POLICY).exists());
    sandbox.write(POLICY, &printed);
    let decisions = json_lines(&sandbox.feed(&["check", "--batch"], &batch(&PAST)).ok());
    assert_eq!(
        decisions
            .iter()
            .filter(|decision| decision["verdict"] == "ask")
            .count(),
        1
    );
}

#[test]
fn review_saves_for_the_repository_denies_or_skips() {
    for (answers, verdicts, left) in [
        ("1\nd\n", "allow ask deny", 1),
        ("9\n1 anywhere\n\n", "allow allow ask", 2),
        ("q\n", "ask ask ask", 5),
    ] {
        let sandbox = with_past();
        assert_has(
            &sandbox
                .feed(&["review", "--history", "past.jsonl"], answers)
                .ok(),
            &format!("5 prompts would have been {left}"),
        );
        assert_eq!(
            [
                r#"{"tool": "exec", "input": {"command": "npm test"}}"#,
                r#"{"tool": "exec", "input": {"command": "npm test"}, "cwd": "{home}/other"}"#,
                "make a"
            ]
            .map(|call| sandbox.verdict(call))
            .join(" "),
            verdicts
        );
    }
}

#[test]
fn a_hooks_message_names_the_command_that_grants_the_call() {
    let sandbox = Sandbox::new();
    let reply = sandbox
        .feed(
            &["hook", "--unattended"],
            &shell("claude", "npm test").to_string(),
        )
        .ok();
    let id = reply
        .split("`callgate review ")
        .nth(1)
        .unwrap()
        .split('`')
        .next()
        .unwrap();
    told(&sandbox, &[], &shell("claude", "cargo build"));
    assert_has(
        &sandbox.run(&["review", "--last", "--print"]).ok(),
        "cargo build *",
    );
    sandbox.feed(&["review", id], "1\n").ok();
    assert_eq!(told(&sandbox, &[], &shell("claude", "npm test")), "allow");
    assert_has(
        &sandbox.run(&["review", "nosuchid"]).failure(),
        "no call `nosuchid`",
    );
}

#[test]
fn transcripts_are_the_history_when_there_is_no_ledger() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["review"]).failure(), "no history yet");
    let call =
        json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "npm test"}});
    let row = json!({"type": "assistant", "cwd": "{cwd}", "message": {"content": [{"type": "text"}, call]}});
    sandbox.write(
        "~/.claude/projects/app/one/subagents/agent-1.jsonl",
        &format!("{{\"type\": \"user\"}}\n{row}\n"),
    );
    assert_has(
        &sandbox.run(&["review", "--print"]).ok(),
        "1 prompt would have been 0",
    );
}

#[test]
fn diff_lists_loosenings_first_with_their_rules() {
    let sandbox = with_past();
    sandbox.write("old.yaml", &rules("rules", &["allow make *"]));
    sandbox.write(
        "new.yaml",
        &rules("rules", &["allow npm test *", "allow rm -rf build"]),
    );
    let diff =
        |flags: &[&str]| sandbox.run(&[&["diff", "--history", "past.jsonl"], flags].concat());
    let wanted = "\
looser: deny → allow, 1 call, by added allow exec({'command': 'rm -rf build'}) (~/app/new.yaml:3)
      1  rm -rf build
looser: ask → allow, 3 calls, by added allow exec({'command': 'npm test *'}) (~/app/new.yaml:2)
      1  npm test
      1  npm test -- a
      1  npm test -- b | tail
stricter: allow → ask, 1 call, by removed allow exec({'command': 'make *'}) (~/app/old.yaml:2)
      1  make a
3 past prompts would now pass; 1 call that was denied is now allowed; 1 call that was allowed now asks (of 7 calls)
";
    assert!(diff(&["old.yaml", "new.yaml"]).ok().ends_with(wanted));
    let failed = diff(&["old.yaml", "new.yaml", "--json", "--fail-on", "looser"]);
    assert_eq!((failed.code, &failed.json()["looser"]), (1, &json!(4)));
    sandbox.write("empty.yaml", "");
    diff(&["old.yaml", "empty.yaml", "--fail-on", "looser"]).ok();
}
