//! The gate's speed, as ratios measured side by side. `docs/performance.md` has the method.
//!
//! `RIPPY` names a rippy binary to compare with. `CORPUS` names a file of JSON lines, each with a
//! `command`. `HISTORY` names calls in `check --batch` form, and `EARLIER` another callgate to
//! judge them.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    reason = "a benchmark fails by panicking"
)]

mod front_ends;
mod history;
mod processes;

use std::hint::black_box;
use std::time::{Duration, Instant};

use callgate::{Call, Gate};
use processes::{Bench, Run};

const PIPELINE: &str = "git log --oneline -50 | grep -i fix | sort -u | head -20 | wc -l";

/// The median time of each contender. They take turns, so that a busy machine slows all alike.
fn medians(rounds: usize, contenders: &[&dyn Fn()]) -> Vec<Duration> {
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter().zip(&mut times) {
            let began = Instant::now();
            contender();
            times.push(began.elapsed());
        }
    }
    times
        .iter_mut()
        .map(|times| *times.select_nth_unstable(rounds / 2).1)
        .collect()
}

fn report(what: &str, rounds: usize, subject: &dyn Fn(), baseline: &dyn Fn()) {
    if let [own, base] = medians(rounds, &[subject, baseline]).as_slice() {
        println!(
            "{:6.2}x  {what} ({own:.2?} against {base:.2?})",
            own.div_duration_f64(*base)
        );
    }
}

fn report_memory(what: &str, subject: &Run, baseline: &Run) {
    match subject.measure("%M").zip(baseline.measure("%M")) {
        Some((own, base)) => println!("{:6.2}x  {what} ({own} kB against {base} kB)", own / base),
        None => println!("   n/a   {what} (needs GNU time as /usr/bin/time)"),
    }
}

/// The peak counts the pages of the binary that the kernel maps ahead, and all processes share.
/// This does not.
fn report_faults(subject: &Run, baseline: &Run) {
    if let Some((own, base)) = subject.measure("%R").zip(baseline.measure("%R")) {
        println!(
            "{:6.2}x  its page faults, to rippy ({own} against {base})",
            own / base
        );
    }
}

/// Verdicts and prefixes, a tenth of them denies. Half are for the programs that agents use most.
fn prefixes(count: usize) -> Vec<(&'static str, String)> {
    // Seven, so that the denies fall on each program in turn.
    let common = ["git", "npm", "go", "cargo", "docker", "git", "npm"];
    let mut rules = Vec::new();
    for (number, program) in (0..count).zip(common.iter().cycle()) {
        let verdict = if number % 10 == 9 { "deny" } else { "allow" };
        let program = if number % 20 < 10 {
            (*program).to_owned()
        } else {
            format!("tool{number}")
        };
        rules.push((verdict, format!("{program} task{number}")));
    }
    rules
}

fn policy(count: usize) -> String {
    let mut text = "rules:\n".to_owned();
    for (verdict, prefix) in prefixes(count) {
        text += &format!("  - {verdict}: \"exec({{'command': '{prefix} *'}})\"\n");
    }
    text
}

/// The same rules, as rippy takes them.
fn rippys_rules(count: usize) -> String {
    let mut text = String::new();
    for (verdict, prefix) in prefixes(count) {
        text += &format!("[[rules]]\naction = \"{verdict}\"\npattern = \"{prefix}\"\n\n");
    }
    text
}

fn hooks(bench: &Bench) {
    let rippy = std::env::var_os("RIPPY");
    for (name, line) in [("git status", "git status"), ("a pipeline", PIPELINE)] {
        println!("hook claude on {name}");
        let [small, large, huge] =
            [50, 1_000, 10_000].map(|rules| bench.hook(&policy(rules), line));
        let (coding, empty) = (bench.hook("use: [coding]", line), bench.empty_program(line));
        let rippys_coding = "[settings]\npackage = \"develop\"\n".to_owned();
        for (name, hook, same_rules) in [
            ("50 rules", &small, rippys_rules(50)),
            ("coding", &coding, rippys_coding),
            ("1,000 rules", &large, rippys_rules(1_000)),
        ] {
            let rippy = rippy
                .as_ref()
                .map(|rippy| bench.rippy(rippy, &same_rules, line));
            report(
                &format!("{name}, to an empty program"),
                500,
                &|| hook.go(),
                &|| empty.go(),
            );
            if let Some(rippy) = &rippy {
                report(&format!("{name}, to rippy"), 500, &|| hook.go(), &|| {
                    rippy.go()
                });
                report_memory("its peak memory, to rippy", hook, rippy);
                report_faults(hook, rippy);
            }
        }
        report("10,000 rules, to 1,000", 100, &|| huge.go(), &|| large.go());
    }
}

fn corpus() -> Vec<String> {
    let Some(path) = std::env::var_os("CORPUS") else {
        let cases = include_str!("../../tests/cases/shell.txt").lines();
        let lines = cases.filter_map(|case| {
            case.strip_prefix("allow:allowed ")
                .or(case.strip_prefix("ask:unmatched "))
        });
        return lines.map(|line| line.trim().replace('⏎', "\n")).collect();
    };
    let command = |row: &str| {
        Some(
            row.parse::<serde_json::Value>()
                .ok()?
                .get("command")?
                .as_str()?
                .to_owned(),
        )
    };
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|row| command(row).expect(row))
        .collect()
}

fn decisions(bench: &Bench) {
    let calls: Vec<_> = corpus()
        .into_iter()
        .map(|line| Call::shell(line).with_cwd(bench.project()))
        .collect();
    let [few, many] = [10, 10_000]
        .map(|rules| Gate::new(policy(rules).parse().unwrap()).with_home(bench.project()));
    let judge = |gate: &Gate| {
        calls
            .iter()
            .for_each(|call| drop(black_box(gate.decide(call))))
    };
    println!("Gate::decide on {} commands", calls.len());
    report("10,000 rules, to 10", 7, &|| judge(&many), &|| judge(&few));
}

fn long_lines(bench: &Bench) {
    let repeated =
        |count, piece: &dyn Fn(usize) -> String| (0..count).map(piece).collect::<String>();
    let shapes: [(&str, &dyn Fn(usize) -> String); 3] = [
        ("1,000 commands", &|scale| {
            repeated(100 * scale, &|at| format!("grep -n x f{at} | head -3; "))
        }),
        ("5,000 operands", &|scale| {
            format!("cat{}", repeated(500 * scale, &|at| format!(" src/f{at}")))
        }),
        ("a 1 MB heredoc", &|scale| {
            format!("cat <<'E'\n{}E", "some (text)\n".repeat(8_700 * scale))
        }),
    ];
    println!("a line ten times longer");
    for (name, line) in shapes {
        let [short, long] = [1, 10].map(|scale| bench.hook(&policy(50), &line(scale)));
        report(&format!("time for {name}"), 21, &|| long.go(), &|| {
            short.go()
        });
        report_memory(&format!("peak memory for {name}"), &long, &short);
    }
}

fn main() {
    let bench = Bench::new();
    hooks(&bench);
    front_ends::report_added_time(&bench);
    decisions(&bench);
    long_lines(&bench);
    history::report_passes(&bench);
}
