//! One small file of each stored format.

use serde_json::{Value, json};

use crate::support::{POLICY, Sandbox, assert_has, json_lines};

const APPROVALS: &str = include_str!("../../fixtures/v1/approvals.yaml");

const LEDGER: &str = include_str!("../../fixtures/v1/ledger.jsonl");

#[test]
fn a_version_1_policy_gives_the_verdicts_in_its_ledger() {
    let sandbox = Sandbox::with_policy(APPROVALS);
    let records = json_lines(LEDGER);
    let as_call = |record: &Value| {
        let (call, cwd, audience) = (&record["call"], &record["cwd"], &record["audience"]);
        json!({"tool": call["tool"], "input": call["input"], "cwd": cwd, "audience": audience})
            .to_string()
            + "\n"
    };
    let decisions = json_lines(
        &sandbox
            .feed(
                &["check", "--batch"],
                &records.iter().map(as_call).collect::<String>(),
            )
            .ok(),
    );
    let outcomes = |rows: &[Value]| {
        rows.iter()
            .map(|row| json!([row["verdict"], row["reason"]]))
            .collect::<Vec<_>>()
    };
    let mut wanted = outcomes(&records);
    // Reading `~/.ssh/config` asks, since it holds no secret.
    wanted[9][0] = "ask".into();
    assert_eq!(outcomes(&decisions), wanted);
    assert_has(&sandbox.run(&["doctor"]).ok(), "3 of 3 tests passed");
}

#[test]
fn a_version_1_policy_keeps_every_byte_when_a_grant_is_added() {
    let sandbox = Sandbox::with_policy(APPROVALS);
    sandbox.run(&["approvals", "trust-verb", "tox run"]).ok();
    assert_eq!(sandbox.verdict("tox run -e lint"), "allow");
    sandbox.run(&["approvals", "revoke", "tox run"]).ok();
    assert_eq!(sandbox.read(POLICY), APPROVALS);
}

#[test]
fn a_version_1_ledger_is_read_whole() {
    let sandbox = Sandbox::with_policy(APPROVALS);
    sandbox.write("~/.callgate/ledger.jsonl", LEDGER);
    assert_eq!(
        json_lines(&sandbox.run(&["log", "--json"]).ok()),
        json_lines(LEDGER)
    );
    assert_has(&sandbox.run(&["review", "--print"]).ok(), "make all");
}

#[test]
fn a_version_1_trust_record_still_trusts() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".callgate/approvals.yaml",
        include_str!("../../fixtures/v1/project.yaml"),
    );
    assert_eq!(sandbox.verdict("just build"), "ask");
    sandbox.write(
        "~/.callgate/trust.json",
        include_str!("../../fixtures/v1/trust.json"),
    );
    assert_eq!(sandbox.verdict("just build"), "allow");
}

#[test]
fn a_version_1_session_keeps_its_grants_and_its_mode() {
    // The SHA-256 of the session's id, `one`.
    let name =
        "~/.callgate/sessions/7692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed";
    let sandbox = Sandbox::new();
    let call =
        json!({"tool": "exec", "input": {"command": "frob it"}, "session": "one"}).to_string();
    sandbox.write(
        &format!("{name}.yaml"),
        include_str!("../../fixtures/v1/session.yaml"),
    );
    assert_eq!(sandbox.decide(&call)["reason"], "allowed");
    sandbox.write(
        &format!("{name}.mode"),
        include_str!("../../fixtures/v1/session.mode"),
    );
    assert_eq!(sandbox.decide(&call)["reason"], "strict");
}

#[test]
fn version_1_answers_are_read_whole() {
    let sandbox = Sandbox::new();
    let ledger = sandbox.fill(include_str!("../../fixtures/v1/ledger-answers.jsonl"));
    sandbox.write("~/.callgate/ledger.jsonl", &ledger);
    assert_eq!(
        json_lines(&sandbox.run(&["log", "--json"]).ok()),
        json_lines(&ledger)
    );
}

#[test]
fn a_version_1_receipt_restores_the_hosts_file() {
    let (sandbox, settings) = (Sandbox::new(), "~/.gemini/settings.json");
    let receipts = sandbox.fill(include_str!("../../fixtures/v1/installed.json"));
    let change = receipts.parse::<Value>().unwrap()["files"]
        [sandbox.path(settings).to_str().unwrap()]
    .clone();
    sandbox.write("~/.callgate/installed.json", &receipts);
    sandbox.write(settings, change["after"].as_str().unwrap());
    sandbox.run(&["uninstall", "--all"]).ok();
    assert_eq!(sandbox.read(settings), change["before"]);
}
