//! The `.jsonl` files under `tests/cases/`, whose cases each have a home of their own.
//!
//! A case has a `call`, the verdicts to `expect`, and `why`. It may have a `policy`, a `mode`,
//! `flags`, `files`, `links`, a class that it `does`, and a line to `approve` with its first offer
//! beforehand.

use serde_json::Value;

use crate::support::{POLICY, Sandbox, json_lines};

fn texts(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|item| item.as_str().unwrap())
        .collect()
}

fn decide(case: &Value) -> Value {
    let mut policy = case["policy"].as_str().unwrap_or_default().to_owned();
    let sandbox = Sandbox::with_policy(&policy).autonomous();
    for (name, text) in case["files"].as_object().into_iter().flatten() {
        sandbox.write(name, text.as_str().unwrap());
    }
    for (name, target) in case["links"].as_object().into_iter().flatten() {
        sandbox.link(name, &sandbox.fill(target.as_str().unwrap()));
    }
    if let Some(line) = case["approve"].as_str() {
        policy += "\ngrants:\n";
        for rule in texts(&sandbox.decide(line)["offers"][0]["rules"]) {
            policy += &format!("  - allow: {}\n", Value::from(rule));
        }
        sandbox.write(POLICY, &policy);
    }
    let mut arguments = vec![
        "check",
        "--batch",
        "--approval",
        case["mode"].as_str().unwrap_or("normal"),
    ];
    arguments.extend(texts(&case["flags"]));
    let ran = sandbox.feed(&arguments, &case["call"].to_string());
    ran.out
        .parse()
        .unwrap_or_else(|_| serde_json::json!({"verdict": "error", "message": ran.err}))
}

fn check(table: &str) {
    let mut faults = Vec::new();
    for case in json_lines(table) {
        let decision = decide(&case);
        let verdict = if decision["reason"] == "error" {
            "error"
        } else {
            decision["verdict"].as_str().unwrap()
        };
        let mut classes = decision["parts"]
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(|part| texts(&part["does"]));
        let has_its_class = case["does"]
            .as_str()
            .is_none_or(|wanted| classes.any(|class| class == wanted));
        if !texts(&case["expect"]).contains(&verdict) || !has_its_class {
            faults.push(format!(
                "{}: {}\n    {verdict}: {}",
                case["why"], case["call"], decision["message"]
            ));
        }
    }
    assert!(
        !table.is_empty() && faults.is_empty(),
        "\n{}",
        faults.join("\n")
    );
}

#[test]
fn bodies_searches_and_offers() {
    check(include_str!("../cases/bodies-and-searches.jsonl"));
}

#[test]
fn everyday_work() {
    check(include_str!("../cases/everyday.jsonl"));
}

#[test]
fn short_rules() {
    check(include_str!("../cases/short-rules.jsonl"));
}

#[test]
fn confined_code() {
    check(include_str!("../cases/confined.jsonl"));
}
