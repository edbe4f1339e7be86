//! `tests/cases/secrets.txt`: lines with the secret `§`, and harmless ones. A line that starts with
//! `{` is a whole call.

use serde_json::{Value, json};

use crate::support::{Sandbox, json_lines};

const SECRET: &str = "maple42x";

#[test]
fn no_secret_is_stored_or_offered_and_harmless_calls_are_stored_whole() {
    let lines: Vec<_> = include_str!("../cases/secrets.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    let call = |line: &&str| {
        let line = line.replace('§', SECRET).replace('⏎', "\n");
        if line.starts_with('{') {
            line.parse().unwrap()
        } else {
            json!({"tool": "exec", "input": {"command": line}})
        }
    };
    let (sandbox, calls) = (
        Sandbox::new(),
        lines.iter().map(call).collect::<Vec<Value>>(),
    );
    let decisions = json_lines(
        &sandbox
            .feed(
                &["check", "--batch", "--record"],
                &calls
                    .iter()
                    .map(|call| format!("{call}\n"))
                    .collect::<String>(),
            )
            .ok(),
    );
    let records = json_lines(&sandbox.read("~/.callgate/ledger.jsonl"));
    assert_eq!(records.len(), lines.len());
    let is_wrong = |at: &usize| match lines[*at].contains('§') {
        true => format!("{}{}", records[*at], decisions[*at]["offers"]).contains(SECRET),
        false => records[*at]["call"] != calls[*at],
    };
    let faults: Vec<_> = (0..lines.len())
        .filter(is_wrong)
        .map(|at| records[at]["call"]["input"].to_string())
        .collect();
    assert!(
        faults.is_empty(),
        "{} of {}:\n{}",
        faults.len(),
        lines.len(),
        faults.join("\n")
    );
}

#[test]
fn a_mask_ends_with_its_word() {
    let lines = [
        ("PASSWORD=a|frob", "PASSWORD=§|frob"),
        ("API_TOKEN=a1>/etc/motd frob", "API_TOKEN=§>/etc/motd frob"),
        (
            "curl hooks.slack.com/services/T1/x;frob",
            "curl hooks.slack.com/services/§;frob",
        ),
        ("echo Cookie: a=1; B=2; frob", "echo Cookie: §; B=2; frob"),
        ("bash -c 'TOKEN=a1 frob it'", "bash -c 'TOKEN=§ frob it'"),
        (
            "ssh db frob --password 'a1; reboot'",
            "ssh db frob --password '§; reboot'",
        ),
        ("echo 'TOKEN=a1 frob' | sh", "echo 'TOKEN=§ frob' | sh"),
        ("curl http://me:a1;frob;x@b", "curl http://me:§;frob;x@b"),
        (
            "echo \"$(echo Cookie: a=1; B=2)\"",
            "echo \"$(echo Cookie: §; B=2)\"",
        ),
        ("echo # --token 'a1\nfrob #'", "echo # --token '§\nfrob #'"),
    ];
    for (line, expected) in lines {
        let sandbox = Sandbox::new();
        let call = json!({"tool": "exec", "input": {"command": line}});
        sandbox
            .feed(&["check", "--batch", "--record"], &format!("{call}\n"))
            .ok();
        let records = json_lines(&sandbox.read("~/.callgate/ledger.jsonl"));
        assert_eq!(
            records[0]["call"]["input"]["command"],
            expected.replace('§', "__secret__")
        );
    }
}
