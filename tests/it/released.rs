//! What a release stored opens whole in every later one.

use serde_json::{Value, json};

use crate::sandbox::{POLICY, Sandbox, assert_has, json_lines};

const APPROVALS: &str = include_str!("../fixtures/v1/approvals.yaml");
const LEDGER: &str = include_str!("../fixtures/v1/ledger.jsonl");

#[test]
fn a_version_1_policy_gives_the_verdicts_in_its_ledger() {
    let sandbox = Sandbox::with_policy(APPROVALS);
    let records = json_lines(LEDGER);
    let as_call = |record: &Value| {
        let (call, cwd, audience) = (&record["call"], &record["cwd"], &record["audience"]);
        json!({"tool": call["tool"], "input": call["input"], "cwd": cwd, "audience": audience}).to_string() + "\n"
    };
    let decisions =
        json_lines(&sandbox.feed(&["check", "--batch"], &records.iter().map(as_call).collect::<String>()).ok());
    let outcomes = |rows: &[Value]| rows.iter().map(|row| json!([row["verdict"], row["reason"]])).collect::<Vec<_>>();
    assert_eq!(outcomes(&decisions), outcomes(&records));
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
    assert_eq!(json_lines(&sandbox.run(&["log", "--json"]).ok()), json_lines(LEDGER));
    assert_has(&sandbox.run(&["review", "--print"]).ok(), "make all");
}

#[test]
fn a_version_1_trust_record_still_trusts() {
    let sandbox = Sandbox::new();
    sandbox.write(".callgate/approvals.yaml", include_str!("../fixtures/v1/project.yaml"));
    assert_eq!(sandbox.verdict("just build"), "ask");
    sandbox.write("~/.callgate/trust.json", include_str!("../fixtures/v1/trust.json"));
    assert_eq!(sandbox.verdict("just build"), "allow");
}
