//! Every front end takes the one path through the gate. `tests/python` adds the Python client.

use serde_json::{Value, json};

use crate::support::hooks::payload;
use crate::support::{BINARY, LEDGER, POLICY, Sandbox, assert_has, json_lines, rules};

fn tools_call(name: &str, arguments: Value) -> Value {
    json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    })
}

/// Whether each front end lets `box/TOOL` run.
fn through_each(sandbox: &Sandbox, tool: &str, input: &Value, flags: &[&str]) -> [bool; 4] {
    let name = format!("box/{tool}");
    let reply = |command: &[&str], message: Value| {
        sandbox
            .feed(&[flags, command].concat(), &format!("{message}\n"))
            .ok()
    };
    let check = reply(
        &["check", "--batch", "--record"],
        json!({"tool": name, "input": input}),
    );
    let hook = reply(&["hook", "claude"], payload("claude", &name, input.clone()));
    let mcp = reply(
        &["mcp"],
        tools_call("approve", json!({"tool_name": name, "input": input})),
    );
    let proxy = reply(
        &["proxy", "--name", "box", "--", "cat"],
        tools_call(tool, input.clone()),
    );
    [
        json_lines(&check)[0]["verdict"] == "allow",
        json_lines(&hook)[0]["hookSpecificOutput"]["permissionDecision"] == "allow",
        mcp.contains(r#"\"behavior\":\"allow\""#),
        json_lines(&proxy)[0]["method"] == "tools/call",
    ]
}

#[test]
fn the_same_call_gets_the_same_verdict_and_the_same_ledger_line() {
    let policy = rules(
        "rules",
        &[
            "allow box/look({})",
            "ask box/send({})",
            "deny box/drop({})",
        ],
    );
    let input = json!({"name": "a", "password": "maple42x"});
    for (tool, flags, reason) in [
        ("look", &[][..], "allowed"),
        ("drop", &[], "deny_rule"),
        ("send", &[], "approval_required_unattended"),
        ("other", &[], "approval_required_unattended"),
        ("other", &["--approval", "permissive"], "permissive"),
        (
            "look",
            &["--audience", "team"],
            "approval_required_unattended",
        ),
    ] {
        let sandbox = Sandbox::with_policy(&policy);
        let runs = through_each(&sandbox, tool, &input, &[flags, &["--unattended"]].concat());
        assert_eq!(
            runs,
            [["allowed", "permissive"].contains(&reason); 4],
            "{tool} {flags:?}"
        );
        let mut lines = json_lines(&sandbox.read(LEDGER));
        let hosts: Vec<_> = lines.iter().map(|line| line["host"].clone()).collect();
        assert_eq!(hosts, ["check", "claude", "mcp", "proxy"]);
        for line in &mut lines {
            for key in ["id", "time", "host", "session"] {
                line[key].take();
            }
        }
        assert_eq!(lines[0]["reason"], reason);
        assert_eq!(lines, vec![lines[0].clone(); 4]);
    }
}

#[test]
fn check_obeys_the_job_that_it_runs_in() {
    let sandbox = Sandbox::with_policy("use: [coding]");
    sandbox.write("job.yaml", &rules("rules", &["deny make *"]));
    let run = |flags: &str| {
        let script = format!("\"$0\" check {flags} make; exit 0");
        sandbox.run(&[
            "run", "--rules", "job.yaml", "--", "sh", "-c", &script, BINARY,
        ])
    };
    let recorded = run("--record");
    assert_has(&recorded.out, "job.yaml:2");
    assert_eq!(recorded.code, 2);
    assert_has(&run("").ok(), "job.yaml:2");
}

fn batch_request(sandbox: &Sandbox, flags: &[&str], request: Value) -> Value {
    sandbox
        .feed(
            &[&["check", "--batch", "--record"], flags].concat(),
            &request.to_string(),
        )
        .json()
}

fn call(line: &str) -> Value {
    json!({"tool": "exec", "input": {"command": line}})
}

#[test]
fn a_batch_saves_an_offer_so_that_its_call_passes() {
    let sandbox = Sandbox::new();
    let line = "npm test > ~/out.log";
    let offer = sandbox.decide(line)["offers"][0].clone();
    let request = json!({"id": 7, "save": {"call": call(line), "offer": offer}});
    assert_eq!(
        batch_request(&sandbox, &[], request.clone())["saved"],
        false
    );
    assert!(!sandbox.path(POLICY).exists());
    for _ in 0..2 {
        let saved = batch_request(&sandbox, &["--can-save"], request.clone());
        assert_eq!(
            json!([saved["id"], saved["saved"], saved["scope"]]),
            json!([7, true, "repo"])
        );
        assert_eq!(sandbox.verdict(line), "allow");
    }
}

#[test]
fn a_batch_saves_nothing_that_was_not_offered() {
    let sandbox = Sandbox::new();
    let request = json!({"save": {"call": call("make"), "offer": {"rules": ["exec({})"]}}});
    let outcome = batch_request(&sandbox, &["--can-save"], request);
    assert_eq!(outcome["message"], "the call has no such offer");
    assert!(!sandbox.path(POLICY).exists());
}

#[test]
fn a_batch_records_an_answer_under_its_calls_id() {
    let sandbox = Sandbox::new();
    let id = batch_request(&sandbox, &[], call("make"))["ledger_id"].clone();
    let answer = json!({"call": call("make"), "allow": false, "message": "later", "ledger_id": id});
    let decision = batch_request(&sandbox, &["--can-save"], json!({"answer": answer}));
    assert_eq!(decision["message"], "the user refused: later");
    let line = &json_lines(&sandbox.read(LEDGER))[1];
    assert_eq!(
        json!([line["id"], line["answer"], line["repeated"]]),
        json!([id, "no", true])
    );
}

#[test]
fn a_yes_lifts_no_deny_and_a_no_always_counts() {
    for (line, allow, flags, reason) in [
        ("make", true, &["--can-save"][..], "approved"),
        ("make", true, &[], "error"),
        ("sudo id", true, &["--can-save"], "deny_rule"),
        ("ls", false, &["--can-save"], "refused"),
    ] {
        let request = json!({"answer": {"call": call(line), "allow": allow}});
        assert_eq!(
            batch_request(&Sandbox::new(), flags, request)["reason"],
            reason,
            "{line}"
        );
    }
}
