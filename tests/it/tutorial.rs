//! The tutorial and the README's transcript are followed word for word, in an empty home.

use std::path::Path;

use crate::support::{BINARY, Sandbox, finish};

const PROMPT: &str = "normal › ";

/// A line of three dots stands for any lines that depend on the machine.
#[track_caller]
fn assert_shown(printed: &str, shown: &str) {
    match shown.split_once("...\n") {
        Some((start, end)) => assert!(
            printed.starts_with(start) && printed.ends_with(end),
            "{printed}"
        ),
        None => assert_eq!(printed, shown),
    }
}

fn run(sandbox: &Sandbox, line: &str, typed: &str) -> String {
    let path = format!(
        "{}:/usr/bin:/bin",
        Path::new(BINARY).parent().unwrap().display()
    );
    let mut shell = sandbox.program("/bin/sh");
    shell
        .env("PATH", path)
        .args(["-c", &format!("exec 2>&1; {line}")]);
    finish(&mut shell, typed.into()).out
}

/// Types the lines after the prompts into the REPL, which must print the others.
#[track_caller]
fn assert_transcript(sandbox: &Sandbox, transcript: &str) {
    let (typed, shown): (Vec<_>, Vec<_>) = transcript
        .split_inclusive('\n')
        .partition(|line| line.starts_with(PROMPT));
    assert_shown(
        &run(sandbox, "callgate", &typed.concat().replace(PROMPT, "")),
        &shown.concat(),
    );
}

#[test]
#[ignore = "needs git"]
fn each_command_prints_what_is_shown() {
    let sandbox = Sandbox::new();
    std::fs::remove_dir_all(sandbox.path(".git")).unwrap();
    let blocks: Vec<_> = include_str!("../../docs/tutorial.md")
        .split("```")
        .skip(1)
        .step_by(2)
        .collect();
    assert!(blocks.len() > 10);
    for block in blocks {
        match block.split_once('\n').unwrap() {
            ("yaml", file) => sandbox.write(
                file.lines().next().unwrap().strip_prefix("# ").unwrap(),
                file,
            ),
            ("console", steps) => {
                for step in format!("\n{steps}")
                    .replace("\n$ ", "\n\0")
                    .split('\0')
                    .skip(1)
                {
                    let (line, shown) = step.split_once('\n').unwrap();
                    assert_shown(&run(&sandbox, line, ""), shown);
                }
            }
            (_, transcript) => assert_transcript(&sandbox, transcript),
        }
    }
}

#[test]
fn the_readmes_transcript_is_what_the_repl_prints() {
    let (_, rest) = include_str!("../../README.md")
        .split_once("```text\n")
        .unwrap();
    let (transcript, _) = rest.split_once("```").unwrap();
    assert_transcript(&Sandbox::new(), transcript);
}
