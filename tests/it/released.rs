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
        include_str!("../fixtures/v1/project.yaml"),
    );
    assert_eq!(sandbox.verdict("just build"), "ask");
    sandbox.write(
        "~/.callgate/trust.json",
        include_str!("../fixtures/v1/trust.json"),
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
        include_str!("../fixtures/v1/session.yaml"),
    );
    assert_eq!(sandbox.decide(&call)["reason"], "allowed");
    sandbox.write(
        &format!("{name}.mode"),
        include_str!("../fixtures/v1/session.mode"),
    );
    assert_eq!(sandbox.decide(&call)["reason"], "strict");
}

#[test]
fn version_1_answers_are_read_whole() {
    let sandbox = Sandbox::new();
    let ledger = sandbox.fill(include_str!("../fixtures/v1/ledger-answers.jsonl"));
    sandbox.write("~/.callgate/ledger.jsonl", &ledger);
    assert_eq!(
        json_lines(&sandbox.run(&["log", "--json"]).ok()),
        json_lines(&ledger)
    );
}

#[test]
fn a_version_1_receipt_restores_the_hosts_file() {
    let (sandbox, settings) = (Sandbox::new(), "~/.gemini/settings.json");
    let receipts = sandbox.fill(include_str!("../fixtures/v1/installed.json"));
    let change = receipts.parse::<Value>().unwrap()["files"]
        [sandbox.path(settings).to_str().unwrap()]
    .clone();
    sandbox.write("~/.callgate/installed.json", &receipts);
    sandbox.write(settings, change["after"].as_str().unwrap());
    sandbox.run(&["uninstall", "--all"]).ok();
    assert_eq!(sandbox.read(settings), change["before"]);
}

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/released-v1");

fn frozen(name: &str) -> String {
    std::fs::read_to_string(format!("{RELEASED}/{name}")).unwrap()
}

fn interface() -> Value {
    frozen("interface.json").parse().unwrap()
}

/// The release's home folder, with each time moved on by the age of the release.
fn released_home() -> Sandbox {
    let age = jiff::Timestamp::now()
        .duration_since(interface()["frozen"].as_str().unwrap().parse().unwrap());
    let moved = |word: &str| {
        word.parse::<jiff::Timestamp>()
            .map_or(word.to_owned(), |time| format!("{:.0}", time + age))
    };
    let sandbox = Sandbox::new();
    let session = std::fs::read_dir(format!("{RELEASED}/home/sessions"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .file_name();
    for name in [
        "approvals.yaml",
        "trust.json",
        "ledger.jsonl",
        &format!("sessions/{}", session.display()),
    ] {
        let text = frozen(&format!("home/{name}"));
        let pieces = text
            .split_inclusive([' ', '"', '\n'])
            .map(|piece| piece.split_at(piece.trim_end_matches([' ', '"', '\n']).len()));
        sandbox.write(
            &format!("~/.callgate/{name}"),
            &pieces
                .map(|(word, end)| moved(word) + end)
                .collect::<String>(),
        );
    }
    sandbox.write(".callgate/approvals.yaml", "");
    std::fs::write(
        sandbox.path(".callgate/approvals.yaml"),
        frozen("project.yaml"),
    )
    .unwrap();
    ["web/a", "~/notes/a", "~/other/a"]
        .iter()
        .for_each(|file| sandbox.write(file, ""));
    sandbox
}

/// Every path into `value`, with and without its type, as `interface.json` writes them.
fn keys(value: &Value, path: &str, found: &mut Vec<String>) {
    let kind = match value {
        Value::Object(fields) => {
            (
                fields
                    .iter()
                    .for_each(|(name, value)| keys(value, &format!("{path}.{name}"), found)),
                "dict",
            )
                .1
        }
        Value::Array(items) => {
            (
                items
                    .iter()
                    .for_each(|item| keys(item, &format!("{path}[]"), found)),
                "list",
            )
                .1
        }
        Value::String(_) => "str",
        Value::Number(_) => "int",
        Value::Bool(_) => "bool",
        Value::Null => "",
    };
    found.extend([path.to_owned(), format!("{path}: {kind}")]);
}

#[track_caller]
fn assert_has_released_keys(output: &str, value: &Value) {
    let (interface, mut found) = (interface(), Vec::new());
    keys(value, "", &mut found);
    let released = interface["json"][output]
        .as_array()
        .unwrap()
        .iter()
        .map(|key| key.as_str().unwrap());
    let missing: Vec<_> = released
        .filter(|key| !found.iter().any(|own| own == key))
        .collect();
    assert!(
        missing.is_empty(),
        "`{output}` lacks {missing:?} in {value}"
    );
}

#[test]
fn the_released_home_gives_the_released_verdicts() {
    let (sandbox, expected) = (released_home(), json_lines(&frozen("expected.jsonl")));
    let calls: String = expected
        .iter()
        .map(|row| row["call"].to_string() + "\n")
        .collect();
    let decisions = json_lines(&sandbox.feed(&["check", "--batch"], &calls).ok());
    assert_eq!(decisions.len(), expected.len());
    for (row, decision) in expected.iter().zip(&decisions) {
        assert_eq!(
            (&decision["verdict"], &decision["reason"]),
            (&row["verdict"], &row["reason"]),
            "{row}"
        );
    }
    assert_has_released_keys("check --batch", &decisions.into());
    assert_eq!(
        sandbox.run(&["doctor", "--json"]).json()["tests"],
        interface()["tests"]
    );
}

#[test]
fn the_released_flags_are_still_there() {
    for (command, flags) in interface()["commands"].as_object().unwrap() {
        let help = Sandbox::new()
            .run(
                &command
                    .split(' ')
                    .skip(1)
                    .chain(["--help"])
                    .collect::<Vec<_>>(),
            )
            .ok();
        for flag in flags.as_array().unwrap() {
            assert!(
                help.split([' ', '\n', ',']).any(|word| word == flag),
                "`{command}` lacks {flag}"
            );
        }
    }
}

#[test]
fn the_released_json_keys_are_still_there() {
    let sandbox = released_home();
    assert_has_released_keys(
        "log --json",
        &json_lines(&sandbox.run(&["log", "--json"]).ok()).into(),
    );
    assert_has_released_keys(
        "log --stats --json",
        &sandbox.run(&["log", "--stats", "--json"]).json(),
    );
    assert_has_released_keys(
        "approvals list --json",
        &sandbox.run(&["approvals", "list", "--json"]).json(),
    );
    assert_has_released_keys(
        "check --json",
        &json!([
            sandbox.decide("shipit destroy prod"),
            sandbox.decide("frob new")
        ]),
    );
    sandbox.write("empty.yaml", "");
    assert_has_released_keys(
        "diff --json",
        &sandbox
            .run(&[
                "diff",
                "empty.yaml",
                "{home}/.callgate/approvals.yaml",
                "--json",
            ])
            .json(),
    );
    sandbox.write(
        POLICY,
        &crate::sandbox::rules("rules", &["allow frob *", "allow frob it *"]),
    );
    assert_has_released_keys("doctor --json", &sandbox.run(&["doctor", "--json"]).json());
}

#[test]
fn the_released_hook_commands_still_block() {
    let sandbox = released_home();
    for name in [
        "claude",
        "claude-ask",
        "claude-unattended",
        "codex",
        "gemini",
        "copilot",
        "cursor",
    ] {
        let settings: Value = frozen(&format!("hooks/{name}.json"))
            .replace("{callgate}", crate::sandbox::BINARY)
            .parse()
            .unwrap();
        let (event, groups) = settings["hooks"]
            .as_object()
            .unwrap()
            .iter()
            .next()
            .unwrap();
        let hook = groups[0].get("hooks").map_or(&groups[0], |hooks| &hooks[0]);
        let command = sandbox.fill(
            hook.get("command")
                .unwrap_or(&hook["bash"])
                .as_str()
                .unwrap(),
        );
        let payload = json!({"hook_event_name": event, "cwd": sandbox.cwd, "tool_name": "Bash", "tool_input": {"command": "sudo id"}});
        let ran = crate::sandbox::finish(
            sandbox.program("/bin/sh").args(["-c", &command]),
            payload.to_string().into(),
        );
        assert_has(&ran.out, "\"deny\"");
        assert_has_released_keys(
            &format!("hook {}", name.split('-').next().unwrap()),
            &json!([ran.json()]),
        );
    }
}
