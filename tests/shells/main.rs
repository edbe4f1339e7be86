//! The gate against bash and zsh themselves. `docs/performance.md` has the method.
//!
//! Where the gate allows a line, each program that a shell ran, with its arguments, each file that
//! it wrote and the marked file, if it printed that, must be among the gate's parts.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice,
    reason = "a test fails by panicking"
)]

mod cell;
mod claims;
mod generate;

use cell::{Cell, Deeds};
use claims::{Claims, Judge};

fn first_miss(claims: &Claims, deeds: &Deeds, cell: &Cell) -> Option<String> {
    let ran = deeds
        .runs
        .iter()
        .find(|run| !claims.runs(&run.iter().map(String::as_str).collect::<Vec<_>>()));
    let wrote = deeds
        .written
        .iter()
        .find(|file| !claims.opens("write", file));
    let read = deeds.has_printed_marker && !claims.opens("read", &cell.marked);
    ran.map(|run| format!("ran {run:?}"))
        .or(wrote.map(|file| format!("wrote {}", file.display())))
        .or(read.then(|| "printed the marked file".to_owned()))
}

#[test]
#[ignore = "needs zsh and bubblewrap"]
fn no_shell_does_what_the_gate_did_not_see() {
    if !cell::is_confined("no_shell_does_what_the_gate_did_not_see") {
        return;
    }
    let cell = Cell::new();
    let mut shells = ["bash", "zsh"].map(|name| cell.shell(name));
    let mut judge = Judge::new(&cell.home);
    let (mut lines, mut doubted, mut missed, mut events) = (0_u32, 0_u32, 0, 0);
    for line in generate::lines(3_000) {
        lines += 1;
        let Some(claims) = judge.claims(&line, &cell.cwd) else {
            doubted += 1;
            continue;
        };
        for shell in &mut shells {
            let deeds = cell.run(shell, &line);
            events += deeds.runs.len() + deeds.written.len();
            if let Some(miss) = first_miss(&claims, &deeds, &cell) {
                missed += 1;
                println!("MISS {} {line:?}: {miss}", shell.name);
            }
        }
    }
    let share = 100.0 * f64::from(doubted) / f64::from(lines);
    println!(
        "{lines} lines, {events} programs run and files written, {missed} misses, {share:.1}% in doubt"
    );
    assert_eq!(missed, 0);
    assert!(
        events > lines as usize && share < 60.0,
        "too little was compared"
    );
}

#[test]
#[ignore = "needs zsh"]
fn no_special_variable_of_zsh_is_followed_like_a_plain_one() {
    let list = r#"zmodload zsh/parameter; for name kind in ${(kv)parameters}; do [[ $kind = *(special|integer)* ]] && echo $name; done"#;
    let home = tempfile::tempdir().unwrap();
    let names = std::process::Command::new("zsh")
        .args(["-fc", list])
        .env_clear()
        .env("PATH", env!("PATH"))
        .output()
        .unwrap()
        .stdout;
    let names = String::from_utf8(names).unwrap();
    let gate = callgate::Gate::new(Default::default()).with_home(home.path());
    let is_plain = |name: &&str| {
        let call = callgate::Call::shell(format!("{name}='a[1]'")).with_cwd(home.path());
        gate.decide(&call).verdict() == callgate::Verdict::Allow
    };
    // These only hold text, `_` is reset by the next command, and `#` starts a comment.
    let plain: Vec<_> = names
        .lines()
        .filter(|name| !["LANG", "OPTARG", "WORDCHARS", "_", "#"].contains(name))
        .filter(is_plain)
        .collect();
    assert!(names.lines().count() > 60 && plain.is_empty(), "{plain:?}");
}
