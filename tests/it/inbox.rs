//! `callgate inbox`, and `--wait`.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde_json::json;

use crate::support::hooks::{shell, told};
use crate::support::inbox::{answer, open, waiting};
use crate::support::{LEDGER, POLICY, Sandbox, assert_has, json_lines, press, rules};

/// A Codex hook that waits for longer than its own deadline.
fn codex_hook(sandbox: &Sandbox, event: &str) -> String {
    let mut payload = shell("codex", "git push");
    payload["hook_event_name"] = event.into();
    sandbox
        .feed(
            &["hook", "codex", "--wait", "1m", "--deadline", "2"],
            &payload.to_string(),
        )
        .ok()
}

fn asking_about_pushes() -> Sandbox {
    Sandbox::with_policy(&rules("rules", &["ask git push *"]))
}

#[test]
fn only_its_owner_can_reach_the_inbox() {
    let sandbox = Sandbox::new();
    let _inbox = open(&sandbox, &[]);
    let mode = sandbox
        .path(SOCKET)
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn there_is_one_inbox_at_a_time() {
    let sandbox = Sandbox::new();
    let _inbox = open(&sandbox, &[]);
    assert_has(
        &sandbox.run(&["inbox", "--json"]).failure(),
        "already running",
    );
}

#[test]
fn an_ask_shows_the_call_without_its_secrets() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let _caller = waiting(&sandbox, "API_TOKEN=maple42x git push", "1m");
    let ask = inbox.hear();
    assert_eq!(ask["host"], "check");
    assert_eq!(ask["call"], "API_TOKEN=__secret__ git push");
    assert_eq!(ask["parts"][0]["does"], json!(["shares"]));
    assert!(!ask.to_string().contains("maple42x"));
}

#[test]
fn a_refusal_reaches_the_agent_and_the_ledger_after_the_hooks_deadline() {
    let sandbox = asking_about_pushes();
    let inbox = open(&sandbox, &[]);
    std::thread::scope(|scope| {
        let hook = scope.spawn(|| codex_hook(&sandbox, "PreToolUse"));
        let ask = inbox.hear();
        std::thread::sleep(Duration::from_millis(2200));
        let refusal = json!({"answer": "deny", "message": "not on Friday", "by": "ops"});
        assert_eq!(answer(&inbox, &ask, refusal)["answer"], "deny");
        assert_has(&hook.join().unwrap(), "the user refused: not on Friday");
    });
    let line = &json_lines(&sandbox.read(LEDGER))[0];
    let fields = ["reason", "answer", "answered_in", "answered_by"].map(|key| &line[key]);
    assert_eq!(fields, ["refused", "no", "bot", "ops"]);
}

#[test]
fn codex_asks_twice_and_the_person_once() {
    let sandbox = asking_about_pushes();
    let inbox = open(&sandbox, &[]);
    std::thread::scope(|scope| {
        let hooks = scope
            .spawn(|| ["PreToolUse", "PermissionRequest"].map(|event| codex_hook(&sandbox, event)));
        answer(&inbox, &inbox.hear(), json!({"answer": "allow"}));
        let [before, at_its_prompt] = hooks.join().unwrap();
        assert_eq!(before, "");
        assert_has(&at_its_prompt, r#""behavior":"allow""#);
    });
}

#[test]
fn a_denied_call_does_not_wait() {
    let sandbox = Sandbox::new();
    let _inbox = open(&sandbox, &[]);
    assert_eq!(
        waiting(&sandbox, "sudo ls", "1h").hear()["reason"],
        "deny_rule"
    );
}

#[test]
fn a_save_lets_the_other_covered_calls_through() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let first = waiting(&sandbox, "npm test a", "1m");
    let ask = inbox.hear();
    let second = waiting(&sandbox, "npm test b", "1m");
    inbox.hear();
    answer(&inbox, &ask, json!({"answer": "save", "offer": 1}));
    assert_eq!(first.hear()["verdict"], "allow");
    assert_eq!(second.hear()["verdict"], "allow");
    assert_has(&sandbox.read(POLICY), "repo: \"~/app\"");
}

#[test]
fn after_a_bad_answer_the_call_waits_on() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let caller = waiting(&sandbox, "make", "1m");
    let ask = inbox.hear();
    for bad in [
        json!({"answer": "save", "offer": 9}),
        json!({"answer": "save", "offer": 1, "scope": "session"}),
        json!({"answer": "yes"}),
    ] {
        assert_eq!(answer(&inbox, &ask, bad)["event"], "error");
    }
    answer(&inbox, &ask, json!({"answer": "allow"}));
    assert_eq!(caller.hear()["reason"], "approved");
}

#[test]
fn a_deny_that_is_written_meanwhile_beats_a_yes() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let caller = waiting(&sandbox, "make", "1m");
    let ask = inbox.hear();
    sandbox.write(POLICY, &rules("rules", &["deny make *"]));
    inbox.say(json!({"id": ask["id"], "answer": "allow"}));
    assert_eq!(caller.hear()["reason"], "deny_rule");
}

#[test]
fn without_an_inbox_a_call_does_not_wait() {
    assert_eq!(
        waiting(&Sandbox::new(), "make", "1h").hear()["verdict"],
        "ask"
    );
}

#[test]
fn a_late_answer_reaches_no_other_call() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let late = waiting(&sandbox, "make", "1s");
    let ask = inbox.hear();
    assert_eq!(late.hear()["verdict"], "ask");
    assert_eq!(inbox.hear()["answer"], "expired");
    let _next = waiting(&sandbox, "make", "1h");
    inbox.hear();
    assert_eq!(
        answer(&inbox, &ask, json!({"answer": "allow"}))["event"],
        "error"
    );
}

#[test]
fn a_killed_inbox_ends_the_wait_and_hinders_no_later_one() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let caller = waiting(&sandbox, "make", "1h");
    inbox.hear();
    drop(inbox);
    assert_eq!(caller.hear()["verdict"], "ask");
    assert!(sandbox.path(SOCKET).exists());
    let flags = ["claude", "--wait", "1h", "--unattended"];
    assert_eq!(told(&sandbox, &flags, &shell("claude", "make")), "deny");
    open(&sandbox, &[]);
}

#[test]
fn the_first_answer_is_the_only_one() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let caller = waiting(&sandbox, "make", "1h");
    let ask = inbox.hear();
    assert_eq!(
        answer(&inbox, &ask, json!({"answer": "deny"}))["answer"],
        "deny"
    );
    assert_eq!(
        answer(&inbox, &ask, json!({"answer": "allow"}))["event"],
        "error"
    );
    assert_eq!(caller.hear()["verdict"], "deny");
}

#[test]
fn a_client_can_only_submit_a_call() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let caller = waiting(&sandbox, "make", "1h");
    let ask = inbox.hear();
    let forged = json!({"id": ask["id"], "answer": "allow"}).to_string();
    let send = |text: &[u8]| {
        UnixStream::connect(sandbox.path(SOCKET))
            .unwrap()
            .write_all(text)
            .unwrap()
    };
    send(b"\xff\x00 garbage\n");
    send(format!("{forged}\n").as_bytes());
    for after in [forged.as_str(), "\"taken\""] {
        send(format!("{ask}\n{after}\n").as_bytes());
        assert_eq!(inbox.hear()["event"], "ask");
        assert_eq!(inbox.hear()["answer"], "expired");
    }
    drop(caller);
    assert_eq!(
        inbox.hear(),
        json!({"event": "done", "id": ask["id"], "answer": "expired"})
    );
}

#[test]
fn an_agent_may_not_run_what_answers_for_a_person() {
    for line in [
        "callgate inbox --json",
        "callgate approvals add x",
        "callgate setup -y",
        "callgate hook claude",
        "callgate check --batch --can-save",
    ] {
        assert_eq!(Sandbox::new().verdict(line), "deny", "{line}");
    }
}

const SOCKET: &str = "~/.callgate/inbox.sock";

#[test]
fn a_hundred_calls_each_get_their_own_answer_in_a_long_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push((
        "CALLGATE_HOME",
        sandbox.fill(&format!("{{home}}/{}", "long".repeat(40))),
    ));
    let inbox = open(&sandbox, &[]);
    let callers: Vec<_> = (0..100)
        .map(|number| waiting(&sandbox, &format!("frob{number}"), "5m"))
        .collect();
    for ask in callers
        .iter()
        .map(|_| inbox.hear())
        .collect::<Vec<_>>()
        .iter()
        .rev()
    {
        inbox.say(json!({"id": ask["id"], "answer": "deny", "message": ask["call"]}));
    }
    for (number, caller) in callers.iter().enumerate() {
        assert_eq!(
            caller.hear()["message"],
            format!("the user refused: frob{number}")
        );
    }
}

#[test]
fn claude_waits_beside_its_own_prompt_and_the_first_answer_wins() {
    let mut sandbox = Sandbox::new();
    sandbox
        .env
        .push(("CLAUDE_CODE_SESSION_ATTENDED", "1".to_owned()));
    sandbox.run(&["install", "claude", "--wait", "10m"]).ok();
    assert_has(&sandbox.read("~/.claude/settings.json"), "\"timeout\": 630");
    let inbox = open(&sandbox, &[]);
    let mut payload = crate::support::hooks::claude_call("make", "a");
    assert_eq!(told(&sandbox, &["claude", "--wait", "10m"], &payload), "-");
    payload["hook_event_name"] = "PermissionRequest".into();
    std::thread::scope(|scope| {
        let hook = scope.spawn(|| told(&sandbox, &["claude", "--wait", "10m"], &payload));
        assert_eq!(inbox.hear()["call"], "make");
        crate::support::hooks::write_answer(&sandbox, "a", "user_temporary", "cli");
        assert_eq!(
            (&inbox.hear()["answer"], hook.join().unwrap()),
            (&json!("expired"), "-".to_owned())
        );
    });
    sandbox.write(
        "~/.claude/settings.json",
        &sandbox.read("~/.claude/settings.json").replace("630", "60"),
    );
    assert_has(&sandbox.run(&["doctor"]).out, "past its time-out");
}

#[test]
fn the_screen_rings_escapes_and_takes_a_key() {
    let sandbox = Sandbox::new();
    let mut screen = sandbox.terminal(&["inbox"]);
    press(&mut screen, "", "waiting");
    let caller = waiting(&sandbox, "fr\u{43e}b '\u{1b}[2J'", "1m");
    press(&mut screen, "", "\u{7}");
    press(&mut screen, "", "fr\\u043eb");
    press(&mut screen, "", "'\\u001b[2J'");
    std::thread::sleep(Duration::from_millis(600));
    press(&mut screen, "mno\r", "ended:");
    assert_eq!(caller.hear()["message"], "the user refused: no");
}

#[test]
fn an_id_from_before_a_restart_answers_nothing() {
    let sandbox = Sandbox::new();
    let first = open(&sandbox, &[]);
    let _harmless = waiting(&sandbox, "frob harmless", "1m");
    let old = first.hear();
    drop(first);
    let second = open(&sandbox, &[]);
    let _other = waiting(&sandbox, "terraform destroy", "1m");
    assert_ne!(second.hear()["id"], old["id"]);
    assert_eq!(
        answer(&second, &old, json!({"answer": "allow"}))["event"],
        "error"
    );
}

#[test]
fn an_ask_by_another_reading_of_the_payload_does_not_approve_itself() {
    let sandbox =
        Sandbox::with_policy("mode: permissive\nrules:\n  - ask: github/create_issue({})\n");
    let _inbox = open(&sandbox, &[]);
    let payload = crate::support::hooks::payload("cursor", "MCP:create_issue", json!({}));
    assert_eq!(
        crate::support::hooks::told(&sandbox, &["cursor", "--wait", "1s"], &payload),
        "deny"
    );
}

#[test]
fn a_text_of_several_lines_is_shown_as_lines() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let caller =
        crate::support::Talk::start(&mut sandbox.command(&["check", "--batch", "--wait", "1m"]));
    caller.say(json!({"tool": "apply_patch", "input": {"patch": "*** Begin Patch\n*** Add File: a\n+one\n*** End Patch"}}));
    assert_has(
        inbox.hear()["call"].as_str().unwrap(),
        "# patch:\n  *** Begin Patch\n  *** Add File: a\n  +one\n",
    );
}
