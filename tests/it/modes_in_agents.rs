//! Normal mode means that a person is asked, in every agent, and `status` says so.

use serde_json::{Value, json};

use crate::support::hooks::{answer_claude, in_codexs_turn, shell, told, with};
use crate::support::{POLICY, Sandbox, assert_has};

#[test]
fn claude_code_keeps_an_unmatched_call_only_where_it_prompts() {
    let sandbox = Sandbox::new();
    for (mode, wanted) in [
        ("default", "- -"),
        ("plan", "- -"),
        ("dontAsk", "- -"),
        ("acceptEdits", "- ask"),
        ("auto", "ask ask"),
        ("bypassPermissions", "ask ask"),
        ("somethingNew", "ask ask"),
    ] {
        let calls = ["git push", "touch a"]
            .map(|line| with(shell("claude", line), "permission_mode", mode));
        let replies = calls
            .each_ref()
            .map(|call| told(&sandbox, &["claude"], call));
        assert_eq!(replies.join(" "), wanted, "{mode}");
        assert_eq!(
            sandbox.last_record()["left_to_host"] == true,
            replies[1] == "-"
        );
        assert_eq!(
            told(&sandbox, &["claude", "--unmatched", "host"], &calls[0]),
            "-"
        );
    }
}

#[test]
fn codex_keeps_an_unmatched_call_only_where_its_sandbox_holds_it() {
    let sandbox = Sandbox::new();
    for (policy, wanted) in [
        (json!({"type": "read-only"}), "- -"),
        (
            json!({"type": "workspace-write", "network_access": false}),
            "- -",
        ),
        (
            json!({"type": "workspace-write", "network_access": true}),
            "- deny",
        ),
        (json!({"type": "danger-full-access"}), "deny deny"),
    ] {
        let context = json!({"sandbox_policy": policy});
        let replies = ["make", "git push"].map(|line| {
            told(
                &sandbox,
                &["codex"],
                &in_codexs_turn(&sandbox, line, &context),
            )
        });
        assert_eq!(replies.join(" "), wanted, "{policy}");
    }
}

#[test]
fn a_blocked_call_is_let_through_once_and_a_denied_one_never() {
    let sandbox = Sandbox::with_policy("rules:\n  - ask: git push\n  - deny: npm publish\n");
    let reply = |line: &str| told(&sandbox, &["codex"], &shell("codex", line));
    let allow_the_last = || sandbox.run(&["allow", sandbox.last_record()["id"].as_str().unwrap()]);
    assert_eq!(reply("git push"), "deny");
    assert_has(&allow_the_last().ok(), "git push");
    assert_eq!(
        told(
            &sandbox,
            &["codex"],
            &with(shell("codex", "git push"), "session_id", "two")
        ),
        "deny"
    );
    assert_eq!(
        ["git push origin", "git push", "git push"].map(reply),
        ["deny", "-", "deny"]
    );
    assert_eq!(reply("npm publish"), "deny");
    allow_the_last().failure();
    assert_eq!(reply("npm publish"), "deny");
    assert_eq!(sandbox.verdict("callgate allow 0123456789"), "deny");
}

#[test]
fn a_stricter_mode_survives_a_clear_and_a_looser_one_lapses_aloud() {
    for (host, mode, then, said) in [
        ("claude", "strict", "strict", "still strict"),
        ("codex", "strict", "strict", "still strict"),
        ("gemini", "strict", "strict", "still strict"),
        ("claude", "permissive", "normal", "normal again"),
    ] {
        let sandbox = Sandbox::new();
        let send = |event: &str, session: &str| {
            let payload = json!({"hook_event_name": event, "session_id": session, "cwd": "{cwd}", "source": "clear"});
            sandbox.feed(&["hook", host], &payload.to_string()).ok()
        };
        sandbox.run(&["mode", mode, "--session", "one"]).ok();
        send("SessionEnd", "one");
        assert_has(&send("SessionStart", "two"), said);
        assert_eq!(sandbox.run(&["mode", "--session", "two"]).ok().trim(), then);
    }
}

#[test]
fn approval_save_holds_until_it_is_revoked() {
    let mut sandbox = Sandbox::new();
    sandbox.run(&["install", "claude"]).ok();
    sandbox
        .env
        .push(("CLAUDE_CODE_SESSION_ATTENDED", "1".to_owned()));
    let typed = json!({
        "hook_event_name": "UserPromptExpansion", "session_id": "one", "cwd": "{cwd}",
        "command_name": "approval", "command_args": "save", "command_source": "userSettings",
    });
    let save = || sandbox.feed(&["hook", "claude"], &typed.to_string()).ok();
    assert_has(&save(), "nothing was saved");
    answer_claude(&sandbox, "npm test", &[], "user_temporary", "cli");
    assert_has(&save(), "now allows any npm test");
    assert_eq!(sandbox.verdict("npm test -- a"), "allow");

    let copies = ".claude/settings.local.json";
    sandbox.write(
        copies,
        r#"{"permissions": {"allow": ["Bash(npm test:*)", "Bash(make)"]}}"#,
    );
    let revoke = || sandbox.run(&["approvals", "revoke", "npm test"]).ok();
    assert_has(&revoke(), "claude still allows it by itself");
    assert_eq!(sandbox.verdict("npm test"), "ask");

    answer_claude(
        &sandbox,
        "npm test",
        &["npm test *".to_owned()],
        "user_permanent",
        "cli",
    );
    assert_has(&revoke(), "removed claude's own copy");
    assert_eq!(
        sandbox.read(copies).parse::<Value>().unwrap(),
        json!({"permissions": {"allow": ["Bash(make)"]}})
    );
}

#[test]
fn status_names_what_is_wrong() {
    let sandbox = Sandbox::new();
    let status = || sandbox.run(&["status"]).out;
    sandbox.run(&["install", "claude"]).ok();
    assert_has(&status(), "claude    gated");
    sandbox.write(".callgate/approvals.yaml", "rules:\n  - allow: make\n");
    assert_has(&status(), "not trusted");
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_has(&status(), "claude    not gated");
    sandbox.run(&["mode", "strict", "--session", "one"]).ok();
    assert_has(
        &sandbox
            .feed(
                &["status", "--line"],
                r#"{"session_id": "one", "cwd": "{cwd}"}"#,
            )
            .ok(),
        "strict",
    );
    sandbox.write(POLICY, "rules: 3\n");
    assert_has(&status(), "does not load");
}

#[test]
fn gemini_gets_no_matcher_for_a_sessions_events() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "gemini"]).ok();
    let settings: Value = sandbox.read("~/.gemini/settings.json").parse().unwrap();
    let group = settings["hooks"]["SessionStart"][0].as_object().unwrap();
    assert_eq!(Vec::from_iter(group.keys()), ["hooks"]);
}
