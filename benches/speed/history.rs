//! One pass over past calls, and an edit in the REPL with those calls as its history.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use crate::processes::Bench;
use crate::report;

const CALLGATE: &str = env!("CARGO_BIN_EXE_callgate");

pub fn report_passes(bench: &Bench) {
    let Some(given) = std::env::var_os("HISTORY") else {
        return;
    };
    let project = bench.project();
    let home = project.parent().unwrap();
    let history = home.join("history.jsonl");
    let calls = std::fs::read_to_string(given).unwrap();
    std::fs::write(&history, calls.replace("/home/me", home.to_str().unwrap())).unwrap();
    std::fs::create_dir_all(home.join(".callgate")).unwrap();
    std::fs::write(home.join(".callgate/approvals.yaml"), "use: [coding]\n").unwrap();
    let command = |program: &OsStr| {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", home)
            .env("PATH", "/usr/bin:/bin")
            .current_dir(&project);
        command
    };
    let pass = |program: &OsStr| {
        let mut batch = command(program);
        batch
            .args(["check", "--batch"])
            .stdin(File::open(&history).unwrap())
            .stdout(Stdio::null());
        assert!(batch.status().unwrap().success());
    };
    let own_pass = || pass(CALLGATE.as_ref());
    println!("{} past calls", calls.lines().count());
    if let Some(earlier) = std::env::var_os("EARLIER") {
        report(
            "a batch pass, to the earlier binary's",
            7,
            &own_pass,
            &|| pass(&earlier),
        );
    }

    let mut repl = command(CALLGATE.as_ref());
    repl.arg("--history")
        .arg(&history)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut repl = repl.spawn().unwrap();
    let pipes = Mutex::new((
        repl.stdin.take().unwrap(),
        BufReader::new(repl.stdout.take().unwrap()),
    ));
    // The answer to `/audience` marks the end of what a line prints.
    let enter = |line: &str| {
        let (input, output) = &mut *pipes.lock().unwrap();
        writeln!(input, "{line}\n/audience").unwrap();
        assert!(
            output
                .lines()
                .any(|line| line.unwrap().contains("personal"))
        );
    };
    for rule in ["terraform apply", "npm publish", "git push"] {
        // These take turns, so each is one edit.
        let edits = Mutex::new(
            [format!("/deny {rule}"), "/undo".to_owned()]
                .into_iter()
                .cycle(),
        );
        let edit = || enter(&edits.lock().unwrap().next().unwrap());
        report(
            &format!("an edit for `{rule}`, to a batch pass"),
            6,
            &edit,
            &own_pass,
        );
    }
    drop(pipes);
    repl.wait().unwrap();
}
