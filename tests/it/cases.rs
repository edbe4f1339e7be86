//! The tables under `tests/cases/`.
//!
//! A group starts with `=== title` and gets a sandbox of its own. Each line is a word and a text: `policy` and
//! `project` add a line to those files, `flags` are passed to `check`, `file` and `link A -> B` are created, and
//! `allow`, `ask`, `deny` or `ask|deny` is the verdict for a call. `⏎` is a newline and `⇥` a tab.

use callgate::Call;

use crate::sandbox::{POLICY, Sandbox, json_lines};

fn faults_in_group(group: &str) -> Vec<String> {
    let sandbox = Sandbox::new().autonomous();
    let lines = group.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<_> = lines.map(|line| (line[..10].trim_end(), &line[10..])).collect();
    let texts = |word: &'static str| lines.iter().filter(move |(own, _)| *own == word).map(|(_, text)| *text);
    for (word, file) in [("policy", POLICY), ("project", ".callgate/approvals.yaml")] {
        if texts(word).next().is_some() {
            sandbox.write(file, &texts(word).collect::<Vec<_>>().join("\n"));
        }
    }
    texts("file").for_each(|file| sandbox.write(file, ""));
    texts("link").map(|link| link.split_once(" -> ").unwrap()).for_each(|(name, target)| sandbox.link(name, target));

    let cases: Vec<_> =
        lines.iter().filter(|(word, _)| !["policy", "project", "flags", "file", "link"].contains(word)).collect();
    let as_json = |text: &str| {
        serde_json::to_string(&sandbox.fill(text).replace('⏎', "\n").replace('⇥', "\t").parse::<Call>().expect(text))
            .unwrap()
            + "\n"
    };
    let arguments: Vec<_> =
        ["check", "--batch"].into_iter().chain(texts("flags").flat_map(str::split_whitespace)).collect();
    let decisions =
        json_lines(&sandbox.feed(&arguments, &cases.iter().map(|(_, text)| as_json(text)).collect::<String>()).ok());
    assert_eq!(decisions.len(), cases.len());
    let is_wrong = |((wanted, _), decision): &(&&(&str, &str), serde_json::Value)| {
        decision["reason"] == "error" || !wanted.split('|').any(|verdict| decision["verdict"] == verdict)
    };
    let mut faults: Vec<_> = cases
        .iter()
        .zip(decisions)
        .filter(is_wrong)
        .map(|((wanted, text), got)| format!("wanted {wanted}: {text}\n    {}", got["message"]))
        .collect();
    if cases.iter().all(|(wanted, _)| *wanted == "allow") && !arguments.contains(&"yolo") {
        faults.push(format!("`{}` has no unsafe twin", group.lines().next().unwrap()));
    }
    faults
}

fn check(table: &str) {
    let faults: Vec<_> = table.split("\n=== ").skip(1).flat_map(faults_in_group).collect();
    assert!(table.contains("\n=== ") && faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn design() {
    check(include_str!("../cases/design.txt"));
}

#[test]
fn corners() {
    check(include_str!("../cases/corners.txt"));
}

#[test]
fn reports() {
    check(include_str!("../cases/reports.txt"));
}

#[test]
fn twins() {
    check(include_str!("../cases/twins.txt"));
}
