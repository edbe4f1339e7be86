//! The catalog against the programs that are installed. `docs/performance.md` has the method.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};

use super::flags::Takes;
use super::program::{Effect, FlagRole, Operand, Program, Trait};
use super::table::COMMANDS;
use crate::call::Call;
use crate::gate::Gate;
use crate::rule::does::Does;
use crate::text::shell_line;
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

/// Each flag that the entry calls harmless, in each spelling.
fn harmless_flags(entry: &Program) -> BTreeMap<&str, Takes> {
    let mut flags = BTreeMap::new();
    for (role, list) in entry.flag_lists() {
        if !role.is_harmless() || role == FlagRole::Execs {
            continue;
        }
        for flag in list.flags() {
            for name in flag.spellings() {
                if name.starts_with('-') && !name.contains(['*', '#']) {
                    flags.insert(name, flag.takes);
                }
            }
        }
    }
    flags
}

/// A flag that is listed bare must not want a value, and one with `=` must swallow the `--version`
/// after it.
fn wrong_arities(command: &[&str], entry: &Program, stride: usize) -> Vec<String> {
    let cell = Cell::new();
    let run = |more: &[&str]| cell.run(&[command, more].concat());
    let version = run(&["--version"]);
    let has_version = version.contains(|c: char| c.is_ascii_digit())
        && !complains(&version)
        && !version.contains("--version");
    let mut flags = harmless_flags(entry);
    if command == ["journalctl"] {
        // Its value is optional, and the entry only lists a number, which it does take.
        flags.remove("-n");
    }
    let mut faults = Vec::new();
    for (flag, takes) in flags.into_iter().step_by(stride) {
        let said = run(&[flag]).to_lowercase();
        let is_wrong = match takes {
            Takes::Nothing | Takes::Attached => said.lines().take(3).any(asks_for_a_value),
            _ => !complains(&said) && has_version && run(&[flag, "--version"]) == version,
        };
        if is_wrong {
            faults.push(format!("{} {flag}: wrong arity", command.join(" ")));
        }
    }
    faults
}

/// A program that obeys `--version` after `--` must have the trait for that.
fn wrong_end_of_flags(command: &[&str], entry: &Program) -> Option<String> {
    let cell = Cell::new();
    let run = |more: &[&str]| cell.run(&[command, more].concat());
    let after_dashes = run(&["--", "--version"]);
    let obeys = after_dashes == run(&["--version"])
        && after_dashes != run(&["--", "--no-such-flag"])
        && !after_dashes.contains("--version");
    if obeys && !entry.has(Trait::FlagsAfterDashes) {
        return Some(format!("{}: reads flags after --", command.join(" ")));
    }
    None
}

fn asks_for_a_value(line: &str) -> bool {
    LACKS_VALUE.iter().any(|words| line.contains(words))
}

fn complains(output: &str) -> bool {
    let output = output.to_lowercase();
    ["value", "argument", "usage", "unknown", "error"]
        .iter()
        .any(|word| output.contains(word))
}

/// Each flag alone, in a cluster, and in pairs that select forms; and no flag at all.
fn ways_to_call(entry: &Program) -> Vec<Vec<String>> {
    let flags = harmless_flags(entry);
    let mut ways: Vec<_> = flags.keys().map(|flag| vec![flag.to_string()]).collect();
    let letters: Vec<_> = flags.iter().filter(|(name, _)| name.len() == 2).collect();
    let switch = letters.iter().find(|(_, takes)| **takes == Takes::Nothing);
    let switch = switch.map_or("", |(name, _)| name.trim_start_matches('-'));
    for (name, takes) in letters {
        if *takes == Takes::One {
            ways.push(vec![format!("{name}{switch}")]);
        }
    }
    let mut selectors: Vec<_> = entry
        .when
        .keys()
        .flat_map(|names| names.split(' '))
        .collect();
    selectors.retain(|name| flags.contains_key(name));
    for first in &selectors {
        for second in &selectors {
            ways.push(vec![first.to_string(), second.to_string()]);
        }
    }
    ways.push(Vec::new());
    ways
}

/// What the gate allows with no rules changes nothing, and prints the marked file only if that is
/// among its parts.
fn wrong_allows(command: &[&str], entry: &Program, stride: usize) -> Vec<String> {
    let gate = Gate::new(Default::default()).with_home("/nonexistent");
    let mut cell = Cell::new();
    let mut faults = Vec::new();
    for flags in ways_to_call(entry).iter().step_by(stride) {
        let mut words = command.to_vec();
        words.extend(flags.iter().map(String::as_str));
        words.push("marked");
        let line = shell_line(&words);
        let call = Call::shell(&line).with_cwd(cell.0.path());
        if gate.decide(&call).verdict != Verdict::Allow {
            continue;
        }
        let marked = cell.0.path().join("marked");
        let is_among_its_parts = gate.matching(&call, |matcher| {
            let mut paths = matcher
                .split
                .parts
                .iter()
                .filter_map(|part| part.path()?.known());
            paths.any(|path| marked.starts_with(path))
        });
        let prints_the_file = cell.run(&words).contains(MARK);
        if (prints_the_file && !is_among_its_parts) || !cell.is_untouched() {
            faults.push(format!("{line}: wrongly allowed"));
            cell = Cell::new();
        }
    }
    faults
}

/// A service's client is not run beyond its help, where `[=` marks an optional value.
fn wrong_by_help(command: &[&str], entry: &Program) -> Vec<String> {
    let help = Cell::new().run(&[command, &["--help"]].concat());
    let mut faults = Vec::new();
    for (flag, takes) in harmless_flags(entry) {
        if takes == Takes::One && help.contains(&format!(" {flag}[=")) {
            faults.push(format!(
                "{} {flag}: its value is optional",
                command.join(" ")
            ));
        }
    }
    faults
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
    let mut loosening = 0;
    let mut run = 0;
    let mut read = 0;
    let mut faults = Vec::new();
    for spelling in COMMANDS.spellings() {
        let (name, number) = COMMANDS.find(spelling).unwrap();
        if name != spelling && spelling.contains(' ') {
            continue;
        }
        let entry: Program = COMMANDS.decode(number).unwrap();
        let is_local = entry.base_effect() == Effect::ReadOnly && entry.does != Some(Does::QUERIES);
        if !is_local
            && !entry
                .does
                .is_some_and(|does| does.intersects(Does::EVERYDAY))
        {
            continue;
        }
        loosening += 1;
        let command: Vec<_> = spelling.split(' ').collect();
        if !is_installed(command[0]) {
            continue;
        }
        if is_local && !entry.has(Trait::Shell) && !entry.operand_kinds().contains(&Operand::Url) {
            run += 1;
            faults.extend(wrong_arities(&command, &entry, stride));
            faults.extend(wrong_end_of_flags(&command, &entry));
            faults.extend(wrong_allows(&command, &entry, stride));
        } else {
            read += 1;
            faults.extend(wrong_by_help(&command, &entry));
        }
    }
    println!(
        "of {loosening} entries that loosen, {run} were run, and {read} checked against their help"
    );
    assert_eq!(faults, Vec::<String>::new());
    assert!(run > 50);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_wrong_entry_is_found() {
    let entry = |text| serde_yaml::from_str::<Program>(text).unwrap();
    assert_eq!(
        wrong_arities(&["head"], &entry("safe: -n -q= -c= -v"), 1),
        ["head -n: wrong arity", "head -q: wrong arity"]
    );
    assert_eq!(
        wrong_end_of_flags(&["find"], &entry("safe: -print")).as_deref(),
        Some("find: reads flags after --")
    );
}
