//! `callgate inbox`, and `--wait`.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::hooks::{shell, told};
use crate::sandbox::{POLICY, Sandbox, assert_has, batch, json_lines, press, rules};
use crate::talk::Talk;

const SOCKET: &str = "~/.callgate/inbox.sock";

pub fn open(sandbox: &Sandbox, flags: &[&str]) -> Talk {
    let inbox = Talk::start(&mut sandbox.command(&[&["inbox", "--json"], flags].concat()));
    assert_eq!(inbox.hear(), json!({"event": "ready"}));
    inbox
}

pub fn waiting(sandbox: &Sandbox, line: &str, wait: &str) -> Talk {
    let caller =
        Talk::start(&mut sandbox.command(&["check", "--batch", "--record", "--wait", wait]));
    caller.say(batch(&[line]).trim_end());
    caller
}

fn answer(inbox: &Talk, ask: &Value, mut answer: Value) -> Value {
    answer["id"] = ask["id"].clone();
    inbox.say(answer);
    inbox.hear()
}

#[test]
fn an_answer_reaches_the_agent_and_the_ledger() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["ask git push *"]));
    let inbox = open(&sandbox, &[]);
    assert_eq!(
        sandbox
            .path(SOCKET)
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    let hook = |event: &str| {
        let mut payload = shell("codex", "API_TOKEN=maple42x git push");
        payload["hook_event_name"] = event.into();
        sandbox
            .feed(
                &["hook", "codex", "--wait", "1m", "--deadline", "2"],
                &payload.to_string(),
            )
            .ok()
    };
    std::thread::scope(|scope| {
        let refused = scope.spawn(|| hook("PreToolUse"));
        let ask = inbox.hear();
        assert_eq!(
            (&ask["host"], &ask["call"], &ask["parts"][0]["does"][0]),
            (
                &json!("codex"),
                &json!("API_TOKEN=__secret__ git push"),
                &json!("shares")
            )
        );
        assert!(!ask.to_string().contains("maple42x"));
        std::thread::sleep(Duration::from_millis(2200));
        assert_eq!(
            answer(
                &inbox,
                &ask,
                json!({"answer": "deny", "message": "not on Friday", "by": "ops"})
            )["answer"],
            "deny"
        );
        assert_has(&refused.join().unwrap(), "the user refused: not on Friday");

        // Codex asks again at its own prompt, and the person is not asked twice.
        let allowed = scope.spawn(|| [hook("PreToolUse"), hook("PermissionRequest")]);
        answer(&inbox, &inbox.hear(), json!({"answer": "allow"}));
        let [before, at_prompt] = allowed.join().unwrap();
        assert_eq!(before, "");
        assert_has(&at_prompt, r#""behavior":"allow""#);
    });
    let first = &json_lines(&sandbox.read("~/.callgate/ledger.jsonl"))[0];
    assert_eq!(
        json!([
            first["reason"],
            first["answer"],
            first["answered_in"],
            first["answered_by"]
        ]),
        json!(["refused", "no", "bot", "ops"])
    );
    assert_eq!(
        waiting(&sandbox, "sudo ls", "1m").hear()["reason"],
        "deny_rule"
    );
}

#[test]
fn a_save_lets_the_other_covered_calls_through() {
    let sandbox = Sandbox::new();
    let inbox = open(&sandbox, &[]);
    let [(first, ask), (second, _), (other, last)] = ["npm test a", "npm test b", "make"]
        .map(|line| (waiting(&sandbox, line, "1m"), inbox.hear()));
    for bad in [
        json!({"answer": "save", "offer": 9}),
        json!({"answer": "save", "offer": 1, "scope": "session"}),
        json!({"answer": "yes"}),
    ] {
        assert_eq!(answer(&inbox, &ask, bad)["event"], "error");
    }
    answer(
        &inbox,
        &ask,
        json!({"answer": "save", "offer": 1, "scope": "repo"}),
    );
    assert_eq!(
        [&first, &second].map(|caller| caller.hear()["verdict"].clone()),
        ["allow", "allow"]
    );
    assert_has(&sandbox.read(POLICY), "repo: \"~/app\"");
    inbox.hear();
    sandbox.write(POLICY, &rules("rules", &["deny make *"]));
    inbox.say(json!({"id": last["id"], "answer": "allow"}));
    assert_eq!(other.hear()["reason"], "deny_rule");
}

#[test]
fn without_an_answer_a_call_ends_as_without_an_inbox() {
    let sandbox = Sandbox::new();
    assert_eq!(waiting(&sandbox, "make", "1h").hear()["verdict"], "ask");
    let inbox = open(&sandbox, &[]);
    assert_has(
        &sandbox.run(&["inbox", "--json"]).failure(),
        "already running",
    );

    let (late, ask) = (waiting(&sandbox, "make", "1s"), inbox.hear());
    assert_eq!(
        (&late.hear()["verdict"], &inbox.hear()["answer"]),
        (&json!("ask"), &json!("expired"))
    );
    let (caller, _) = (waiting(&sandbox, "make", "1h"), inbox.hear());
    assert_eq!(
        answer(&inbox, &ask, json!({"answer": "allow"}))["event"],
        "error"
    );
    drop(inbox);
    assert_eq!(caller.hear()["verdict"], "ask");

    assert!(sandbox.path(SOCKET).exists());
    assert_eq!(
        told(
            &sandbox,
            &["claude", "--wait", "1h", "--unattended"],
            &shell("claude", "make")
        ),
        "deny"
    );
    let inbox = open(&sandbox, &[]);
    let (caller, ask) = (waiting(&sandbox, "make", "1h"), inbox.hear());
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
    let (caller, ask) = (waiting(&sandbox, "make", "1h"), inbox.hear());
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
        assert_eq!(
            (&inbox.hear()["event"], &inbox.hear()["answer"]),
            (&json!("ask"), &json!("expired"))
        );
    }
    drop(caller);
    assert_eq!(
        inbox.hear(),
        json!({"event": "done", "id": ask["id"], "answer": "expired"})
    );
    assert_eq!(
        [
            "callgate inbox --json",
            "callgate approvals add x",
            "callgate setup -y",
            "callgate hook claude"
        ]
        .map(|line| sandbox.verdict(line)),
        ["deny"; 4]
    );
}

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
    let mut payload = crate::learning::call("make", "a");
    assert_eq!(told(&sandbox, &["claude", "--wait", "10m"], &payload), "-");
    payload["hook_event_name"] = "PermissionRequest".into();
    std::thread::scope(|scope| {
        let hook = scope.spawn(|| told(&sandbox, &["claude", "--wait", "10m"], &payload));
        assert_eq!(inbox.hear()["call"], "make");
        crate::learning::write_answer(&sandbox, "a", "user_temporary", "cli");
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
