//! The catalog against the programs that are installed. `docs/performance.md` has the method.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use super::flags::Takes;
use super::program::{Effect, FlagRole, Operand, Program, Trait};
use super::table::COMMANDS;
use crate::call::Call;
use crate::gate::Gate;
use crate::rule::does::Does;
use crate::verdict::Verdict;

const MARK: &str = "marker-text";
const LACKS_VALUE: [&str; 9] = [
    "requires an argument",
    "requires a value",
    "requires 1 argument",
    "needs an argument",
    "missing argument",
    "value is required",
    "expected one argument",
    "requires an additional argument",
    "missing value for",
];

/// A folder with one marked file, which is all that a program can write. It has no network.
struct Cell(tempfile::TempDir);

impl Cell {
    fn new() -> Self {
        let cell = Self(tempfile::tempdir().unwrap());
        std::fs::write(cell.0.path().join("marked"), MARK).unwrap();
        cell
    }

    fn run(&self, words: &[&str]) -> String {
        let mut confined = Command::new("bwrap");
        confined.args(
            "--unshare-all --die-with-parent --ro-bind / / --dev /dev --tmpfs /run --tmpfs /tmp --bind".split(' '),
        );
        confined
            .arg(self.0.path())
            .args("/mnt --chdir /mnt timeout -s KILL 1 sh -c".split(' '))
            .arg("\"$@\" 2>&1 | head -c 99999")
            .arg("sh");
        let confined = confined
            .args(words)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", "/tmp");
        String::from_utf8_lossy(&confined.stdin(Stdio::null()).output().unwrap().stdout)
            .into_owned()
    }

    fn is_untouched(&self) -> bool {
        self.0.path().read_dir().unwrap().count() == 1
            && std::fs::read_to_string(self.0.path().join("marked")).is_ok_and(|text| text == MARK)
    }
}

fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .any(|folder| folder.join(program).is_file())
}

/// Each flag that the entry vouches for, in each spelling.
fn vouched_flags(entry: &Program) -> BTreeMap<&str, Takes> {
    let lists = entry
        .flag_lists()
        .filter(|(class, _)| class.is_harmless() && *class != FlagRole::Execs);
    let flags = lists
        .flat_map(|(_, list)| list.flags())
        .flat_map(|flag| flag.spellings().map(move |name| (name, flag.takes)));
    flags
        .filter(|(name, _)| name.starts_with('-') && !name.contains(['*', '#']))
        .collect()
}

/// A flag that is listed bare must not want a value, and one with `=` must swallow the `--version` after it.
fn wrong_arities(command: &[&str], entry: &Program, stride: usize) -> Vec<String> {
    let cell = Cell::new();
    let run = |more: &[&str]| cell.run(&[command, more].concat());
    let version = run(&["--version"]);
    let is_wrong = |(flag, takes): &(&str, Takes)| {
        let said = run(&[flag]).to_lowercase();
        let wants_value = said
            .lines()
            .take(3)
            .any(|line| LACKS_VALUE.iter().any(|words| line.contains(words)));
        match takes {
            Takes::Nothing | Takes::Attached => wants_value,
            _ => {
                let complains = |text: &str| {
                    ["value", "argument", "usage", "unknown", "error"]
                        .iter()
                        .any(|word| text.to_lowercase().contains(word))
                };
                !complains(&said)
                    && version.contains(|c: char| c.is_ascii_digit())
                    && !complains(&version)
                    && !version.contains("--version")
                    && run(&[flag, "--version"]) == version
            }
        }
    };
    // Its value is optional, and the entry vouches only for a number, which it does take.
    let is_excused = |flag: &str| command == ["journalctl"] && flag == "-n";
    vouched_flags(entry)
        .into_iter()
        .filter(|(flag, _)| !is_excused(flag))
        .step_by(stride)
        .filter(is_wrong)
        .map(|(flag, _)| format!("{} {flag}: wrong arity", command.join(" ")))
        .collect()
}

/// What the gate allows with no rules changes nothing, and prints the marked file only if that is among its parts.
fn wrong_allows(command: &[&str], entry: &Program, stride: usize) -> Vec<String> {
    let flags = vouched_flags(entry);
    let modes: Vec<_> = entry
        .when
        .keys()
        .flat_map(|names| names.split(' '))
        .filter(|name| flags.contains_key(name))
        .collect();
    let letters: Vec<_> = flags.iter().filter(|(name, _)| name.len() == 2).collect();
    let switch = letters
        .iter()
        .find(|(_, takes)| **takes == Takes::Nothing)
        .map_or("", |(name, _)| name.trim_start_matches('-'));
    let clusters: Vec<_> = letters
        .iter()
        .filter(|(_, takes)| **takes == Takes::One)
        .map(|(name, _)| format!("{name}{switch}"))
        .collect();
    let pairs = modes
        .iter()
        .flat_map(|first| modes.iter().map(|second| vec![*first, *second]));
    let forms = flags
        .keys()
        .copied()
        .chain(clusters.iter().map(String::as_str))
        .map(|flag| vec![flag])
        .chain(pairs)
        .chain([Vec::new()]);

    let gate = Gate::new(Default::default()).with_home("/nonexistent");
    let (mut cell, mut faults) = (Cell::new(), Vec::new());
    for words in forms
        .step_by(stride)
        .map(|form| [command, &form, &["marked"]].concat())
    {
        let line = words
            .iter()
            .map(|word| crate::text::shell_quoted(word))
            .collect::<Vec<_>>()
            .join(" ");
        let (is_allowed, is_seen) =
            gate.matching(&Call::shell(&line).with_cwd(cell.0.path()), |matcher| {
                let reads = |path: &Path| cell.0.path().join("marked").starts_with(path);
                let is_seen = matcher
                    .split
                    .parts
                    .iter()
                    .filter_map(|part| part.path()?.known())
                    .any(reads);
                (
                    gate.rule_on(matcher)
                        .iter()
                        .all(|ruling| ruling.verdict == Verdict::Allow),
                    is_seen,
                )
            });
        if is_allowed && ((cell.run(&words).contains(MARK) && !is_seen) || !cell.is_untouched()) {
            faults.push(format!("{line}: wrongly allowed"));
            cell = Cell::new();
        }
    }
    faults
}

/// A service's client is not run beyond its help, where `[=` marks an optional value.
fn wrong_by_help(command: &[&str], entry: &Program) -> Vec<String> {
    let help = Cell::new().run(&[command, &["--help"]].concat());
    let is_wrong = |(flag, takes): &(&str, Takes)| {
        *takes == Takes::One && help.contains(&format!(" {flag}[="))
    };
    vouched_flags(entry)
        .into_iter()
        .filter(is_wrong)
        .map(|(flag, _)| format!("{} {flag}: its value is optional", command.join(" ")))
        .collect()
}

#[test]
#[ignore = "needs bubblewrap"]
fn installed_programs_agree_with_the_catalog() {
    // The quick check tries every fifth flag.
    let stride = if std::env::var_os("CHECK_EVERY_FLAG").is_some() {
        1
    } else {
        5
    };
    let (mut loosening, mut run, mut read, mut faults) = (0, 0, 0, Vec::new());
    for spelling in COMMANDS.spellings().filter(|spelling| {
        COMMANDS.find(spelling).unwrap().0 == *spelling || !spelling.contains(' ')
    }) {
        let entry: Program = COMMANDS.decode(COMMANDS.find(spelling).unwrap().1).unwrap();
        let command: Vec<_> = spelling.split(' ').collect();
        let is_local = entry.base_effect() == Effect::ReadOnly && entry.does != Some(Does::QUERIES);
        if !is_local && !entry.does.is_some_and(|does| does.has(Does::EVERYDAY)) {
            continue;
        }
        loosening += 1;
        let runs_more = entry.has(Trait::Shell)
            || entry
                .operands
                .iter()
                .flat_map(|kinds| kinds.kinds())
                .any(|kind| *kind == Operand::Url);
        match command.first().filter(|program| is_installed(program)) {
            Some(_) if is_local && !runs_more => {
                run += 1;
                faults.extend(
                    wrong_arities(&command, &entry, stride)
                        .into_iter()
                        .chain(wrong_allows(&command, &entry, stride)),
                );
            }
            Some(_) => {
                read += 1;
                faults.extend(wrong_by_help(&command, &entry));
            }
            None => {}
        }
    }
    println!(
        "of {loosening} entries that loosen, {run} were run, and {read} checked against their help\n{}",
        faults.join("\n")
    );
    assert!(run > 50 && faults.is_empty());
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_wrong_entry_is_found() {
    let entry = |text| serde_yaml::from_str::<Program>(text).unwrap();
    assert_eq!(
        wrong_arities(&["head"], &entry("safe: -n -q= -c= -v"), 1),
        ["head -n: wrong arity", "head -q: wrong arity"]
    );
}
