//! `/approval`, as it is typed in an agent.

use serde_json::json;

use crate::support::hooks::{shell, told};
use crate::support::{Sandbox, assert_has};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "claude"]).ok();
    sandbox
}

fn send(sandbox: &mut Sandbox, words: &str, source: &str, attended: &str) -> String {
    sandbox.env = vec![("CLAUDE_CODE_SESSION_ATTENDED", attended.to_owned())];
    let payload = json!({
        "hook_event_name": "UserPromptExpansion", "session_id": "one", "cwd": "{cwd}",
        "command_name": "approval", "command_args": words, "command_source": source,
    });
    let reply = sandbox
        .feed(&["hook", "claude"], &payload.to_string())
        .json();
    assert_eq!(reply["decision"], "block");
    reply["reason"].as_str().unwrap().to_owned()
}

fn typed(sandbox: &mut Sandbox, words: &str) -> String {
    send(sandbox, words, "userSettings", "1")
}

fn mode(sandbox: &Sandbox, session: &str) -> String {
    sandbox
        .run(&["mode", "--session", session])
        .ok()
        .trim()
        .to_owned()
}

#[test]
fn a_typed_mode_is_that_sessions_alone() {
    let mut sandbox = installed();
    typed(&mut sandbox, "strict");
    assert_eq!(
        [mode(&sandbox, "one"), mode(&sandbox, "two")],
        ["strict", "normal"]
    );
    assert_eq!(told(&sandbox, &[], &shell("claude", "ls")), "ask");
    typed(&mut sandbox, "permissive");
    assert_eq!(mode(&sandbox, "one"), "permissive");
}

#[test]
fn what_a_model_could_send_loosens_nothing() {
    let mut sandbox = installed();
    typed(&mut sandbox, "strict");
    assert_has(
        &send(&mut sandbox, "permissive", "userSettings", "0"),
        "a model could have sent this",
    );
    send(&mut sandbox, "permissive", "projectSettings", "1");
    for (host, event) in [
        ("claude", "UserPromptSubmit"),
        ("codex", "UserPromptSubmit"),
        ("gemini", "BeforeAgent"),
    ] {
        let payload = json!({
            "hook_event_name": event, "session_id": "one", "prompt": "/approval permissive",
        });
        sandbox.feed(&["hook", host], &payload.to_string()).ok();
    }
    assert_eq!(mode(&sandbox, "one"), "strict");
}

#[test]
fn yolo_cannot_be_typed() {
    let mut sandbox = installed();
    assert_has(&typed(&mut sandbox, "yolo"), "yolo");
    assert_eq!(mode(&sandbox, "one"), "normal");
}

#[test]
fn alone_it_shows_the_mode_the_grants_and_the_last_refusal() {
    let mut sandbox = installed();
    told(&sandbox, &[], &shell("claude", "sudo ls"));
    sandbox
        .run(&["approvals", "trust-verb", "frob it", "--session", "one"])
        .ok();
    assert_has(
        &typed(&mut sandbox, ""),
        "is normal\nsession grants: frob it *\nlast refusal: sudo ls",
    );
    assert_has(
        &sandbox.run(&["approvals", "list", "--session", "one"]).ok(),
        "frob it",
    );
    sandbox
        .run(&["approvals", "revoke", "frob it", "--session", "one"])
        .ok();
    assert_has(&typed(&mut sandbox, ""), "session grants: none");
}

#[test]
fn a_models_tightening_yields_to_a_stricter_saved_mode() {
    let mut sandbox = installed();
    typed(&mut sandbox, "permissive");
    send(&mut sandbox, "normal", "userSettings", "0");
    sandbox.run(&["mode", "strict"]).ok();
    assert_eq!(mode(&sandbox, "one"), "strict");
}
