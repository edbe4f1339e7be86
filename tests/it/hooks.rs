//! What each host is told.

use std::process::Stdio;

use serde_json::json;

use crate::support::hooks::{at_codexs_prompt, payload, shell, told, with};
use crate::support::{POLICY, Sandbox, assert_has, rules};

#[test]
fn a_subagent_has_its_parents_grants() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["approvals", "trust-verb", "npm test", "--session", "parent"])
        .ok();
    let call = shell("copilot", "npm test");
    assert_eq!(told(&sandbox, &["--unattended"], &call), "deny");
    assert_eq!(
        told(
            &sandbox,
            &["--unattended"],
            &with(call, "parentAgentId", "parent")
        ),
        "-"
    );
}

#[test]
fn a_broken_policy_does_not_stop_an_event_that_gates_nothing() {
    let event = json!({"hook_event_name": "PostToolBatch", "session_id": "one"});
    assert_eq!(
        told(&Sandbox::with_policy("broken"), &["claude"], &event),
        "-"
    );
}

#[test]
fn a_call_under_an_unknown_event_is_blocked() {
    let call = with(
        shell("cursor", "ls"),
        "hook_event_name",
        "beforeSomethingNew",
    );
    let ran = Sandbox::new().feed(&["hook", "cursor"], &call.to_string());
    assert_eq!(ran.code, 2);
    assert_has(&ran.err, "does not know the event");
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
        ("codex", &[], "- deny deny deny deny"),
        ("codex", &["--unmatched", "host"], "- - deny deny deny"),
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
               (~/.callgate/approvals.yaml:3). CI publishes.\nIf that names another way, take it; otherwise tell the user.";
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

#[test]
fn codexs_project_is_the_folder_in_which_the_hook_starts() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["allow write({'path': 'src/*'})"]));
    sandbox.write(
        ".callgate/approvals.yaml",
        &rules("rules", &["deny make deploy *"]),
    );
    sandbox.write("~/other/src/b", "");
    let elsewhere = |line| {
        told(
            &sandbox,
            &["codex"],
            &with(at_codexs_prompt(line), "cwd", "{home}/other"),
        )
    };
    assert_eq!(
        [
            elsewhere("make deploy"),
            elsewhere("touch src/a.txt"),
            told(&sandbox, &["codex"], &at_codexs_prompt("touch src/a.txt"))
        ],
        ["deny", "-", "allow"]
    );
}

#[test]
fn what_the_host_closed_stays_closed() {
    let mut sandbox = Sandbox::with_policy(&rules(
        "rules",
        &["allow git *", "allow read({'path': '~/open/*'})"],
    ));
    sandbox.write(
        "~/.codex/rules/mine.rules",
        r#"prefix_rule(pattern=["git","log"], decision="prompt")"#,
    );
    let read = |file| payload("claude", "Read", json!({"file_path": file}));
    for (host, left, allowed) in [
        (
            "claude",
            read("{home}/other/a.txt"),
            read("{home}/open/a.txt"),
        ),
        (
            "claude",
            shell("claude", "cat ~/other/a.txt"),
            shell("claude", "cat a.txt"),
        ),
        (
            "codex",
            at_codexs_prompt("git log"),
            at_codexs_prompt("git push"),
        ),
    ] {
        assert_eq!(
            [
                told(&sandbox, &[host], &left),
                told(&sandbox, &[host], &allowed)
            ],
            ["-", "allow"],
            "{left}"
        );
    }
    assert_eq!(
        told(&sandbox, &["copilot"], &shell("copilot", "git push")),
        "-"
    );
    sandbox.env.push(("COPILOT_CLI", "1".to_owned()));
    assert_eq!(
        told(&sandbox, &["claude"], &shell("claude", "git push")),
        "-"
    );
}
