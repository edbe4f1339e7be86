//! The tables under `tests/cases/`.
//!
//! A group starts with `=== title` and gets a sandbox of its own. Each line is a word and a text:
//! `policy` and `project` add a line to those files, `flags` are passed to `check`, `file` and
//! `link A -> B` are created, and `VERDICT:REASON` is the answer for a call, and `does:A,B` its
//! classes. `file A = TEXT` gives a file its text. `approve` saves a line's first offer. `⏎` is a
//! newline and `⇥` a tab.

use callgate::Call;

use crate::support::{POLICY, Sandbox, json_lines};

const TEXT_COLUMN: usize = 17;

/// The text starts after the first word and the blanks that pad it.
fn split_case(line: &str) -> (&str, &str) {
    let word = line.split(' ').next().unwrap();
    (
        word,
        line.get(TEXT_COLUMN.max(word.len() + 1)..)
            .unwrap_or_default(),
    )
}

fn answer(decision: &serde_json::Value) -> String {
    format!(
        "{}:{}",
        decision["verdict"].as_str().unwrap(),
        decision["reason"].as_str().unwrap()
    )
}

fn classes_in(decision: &serde_json::Value) -> String {
    let parts = decision["parts"].as_array().unwrap().iter();
    let names = parts
        .flat_map(|part| part["does"].as_array())
        .flatten()
        .map(|name| name.as_str().unwrap());
    names
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()
        .join(",")
}

fn faults_in_group(group: &str) -> Vec<String> {
    let sandbox = Sandbox::new().autonomous();
    let lines = group
        .lines()
        .skip(1)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<_> = lines.map(split_case).collect();
    let texts = |word: &'static str| {
        lines
            .iter()
            .filter(move |(own, _)| *own == word)
            .map(|(_, text)| *text)
    };
    for (word, file) in [("policy", POLICY), ("project", ".callgate/approvals.yaml")] {
        if texts(word).next().is_some() {
            sandbox.write(file, &texts(word).collect::<Vec<_>>().join("\n"));
        }
    }
    for (file, text) in texts("file").map(|file| file.split_once(" = ").unwrap_or((file, ""))) {
        sandbox.write(file, &text.replace('⏎', "\n"));
    }
    texts("link")
        .map(|link| link.split_once(" -> ").unwrap())
        .for_each(|(name, target)| sandbox.link(name, target));
    for line in texts("approve") {
        let offers = sandbox.decide(&line.replace('⏎', "\n"))["offers"].clone();
        let rules = offers[0]["rules"].as_array().into_iter().flatten();
        sandbox.write(
            POLICY,
            &format!(
                "grants:\n{}",
                rules
                    .map(|rule| format!("  - allow: {rule}\n"))
                    .collect::<String>()
            ),
        );
    }

    let cases: Vec<_> = lines
        .iter()
        .filter(|(word, _)| {
            !["policy", "project", "flags", "file", "link", "approve"].contains(word)
        })
        .collect();
    let as_json = |text: &str| {
        serde_json::to_string(
            &sandbox
                .fill(text)
                .replace('⏎', "\n")
                .replace('⇥', "\t")
                .parse::<Call>()
                .expect(text),
        )
        .unwrap()
            + "\n"
    };
    let arguments: Vec<_> = ["check", "--batch"]
        .into_iter()
        .chain(texts("flags").flat_map(str::split_whitespace))
        .collect();
    let decisions = json_lines(
        &sandbox
            .feed(
                &arguments,
                &cases
                    .iter()
                    .map(|(_, text)| as_json(text))
                    .collect::<String>(),
            )
            .ok(),
    );
    assert_eq!(decisions.len(), cases.len());
    let is_wrong = |((wanted, _), decision): &(&&(&str, &str), serde_json::Value)| match wanted
        .strip_prefix("does:")
    {
        Some(wanted) => wanted != classes_in(decision),
        None => *wanted != answer(decision),
    };
    let mut faults: Vec<_> = cases
        .iter()
        .zip(decisions)
        .filter(is_wrong)
        .map(|((wanted, text), got)| {
            format!(
                "wanted {wanted}: {text}\n    {}: {}",
                answer(&got),
                format_args!("does:{} {}", classes_in(&got), got["message"])
            )
        })
        .collect();
    if cases.iter().all(|(wanted, _)| wanted.starts_with("allow")) && !arguments.contains(&"yolo") {
        faults.push(format!(
            "`{}` has no unsafe twin",
            group.lines().next().unwrap()
        ));
    }
    faults
}

fn check(table: &str) {
    let faults: Vec<_> = table
        .split("\n=== ")
        .skip(1)
        .flat_map(faults_in_group)
        .collect();
    assert!(
        table.contains("\n=== ") && faults.is_empty(),
        "\n{}",
        faults.join("\n")
    );
}

#[test]
fn classes() {
    check(include_str!("../cases/classes.txt"));
}

#[test]
fn git() {
    check(include_str!("../cases/git.txt"));
}

#[test]
fn guards() {
    check(include_str!("../cases/guards.txt"));
}

#[test]
fn modes() {
    check(include_str!("../cases/modes.txt"));
}

#[test]
fn offers() {
    check(include_str!("../cases/offers.txt"));
}

#[test]
fn paths() {
    check(include_str!("../cases/paths.txt"));
}

#[test]
fn patterns() {
    check(include_str!("../cases/patterns.txt"));
}

#[test]
fn powershell() {
    check(include_str!("../cases/powershell.txt"));
}

#[test]
fn precedence() {
    check(include_str!("../cases/precedence.txt"));
}

#[test]
fn presets() {
    check(include_str!("../cases/presets.txt"));
}

#[test]
fn programs() {
    check(include_str!("../cases/programs.txt"));
}

#[test]
fn remote() {
    check(include_str!("../cases/remote.txt"));
}

#[test]
fn shell() {
    check(include_str!("../cases/shell.txt"));
}

#[test]
fn spellings() {
    check(include_str!("../cases/spellings.txt"));
}

#[test]
fn tools() {
    check(include_str!("../cases/tools.txt"));
}

#[test]
fn wrappers() {
    check(include_str!("../cases/wrappers.txt"));
}
