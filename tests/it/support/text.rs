//! Policies and calls in short, and checks on what is printed.

use serde_json::Value;

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is missing from:\n{text}");
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A policy from lines such as `deny git push *`. What holds a `(` is a rule as it stands.
pub fn rules(section: &str, lines: &[&str]) -> String {
    let entry = |line: &&str| {
        let (verdict, rule) = line.split_once(' ').unwrap();
        let rule = if rule.contains("({") {
            rule.to_owned()
        } else {
            format!("exec({{'command': '{rule}'}})")
        };
        format!("  - {verdict}: {}\n", Value::from(rule))
    };
    format!(
        "{section}:\n{}",
        lines.iter().map(entry).collect::<String>()
    )
}

/// Shell lines in the form that `check --batch` reads.
pub fn batch(lines: &[&str]) -> String {
    lines
        .iter()
        .map(|line| {
            serde_json::json!({"tool": "exec", "input": {"command": line}}).to_string() + "\n"
        })
        .collect()
}
