//! The gate against bash itself.
//!
//! Lines come from a seeded grammar and run in real bash, in a temporary folder, with a PATH of stubs that only record
//! their arguments. Unless the gate reports doubt, each program that ran, with its arguments, and each file that a
//! redirect wrote must be among the gate's parts. `DIFFERENTIAL_LINES` and `DIFFERENTIAL_SEED` set the run.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use callgate::{Call, Gate, Policy};
use serde_json::Value;

use crate::sandbox::Sandbox;

const STUBS: [&str; 4] = ["pa", "pb", "pc", "pfail"];
/// Real programs that the lines use to reach the stubs.
const WRAPPERS: [&str; 8] = ["bash", "sh", "env", "timeout", "nice", "xargs", "find", "cat"];

/// `L` is a list, `C` a command, `S` a simple command, `P` a program, `W` a word, `F` a file and `Q` a list in quotes.
/// No line can name a path outside its folder, or loop for ever.
fn choices(symbol: char) -> &'static [&'static str] {
    match symbol {
        'L' => &[
            "§C",
            "§C",
            "§C",
            "§C; §L",
            "§C && §L",
            "§C || §L",
            "§C | §C",
            "§C |& §C",
            "§C\n§L",
            "§C & §L; wait",
            "! §C && §L",
            "§C # §W\n§L",
            "§C &&\n§L",
        ],
        'C' => &[
            "§S",
            "§S",
            "§S",
            "§S",
            "§S",
            "§S",
            "§S",
            "§S",
            "§S > §F",
            "§S >> §F",
            "§S 2>§F",
            "§S &>§F",
            "§S >|§F",
            "§S >&§F",
            "§S 2>&1",
            ">§F §S",
            "§S 3<>§F",
            "§S <<< §W",
            "( §L )",
            "{ §L; }",
            "{ §L; } > §F",
            "if §L; then §L; fi",
            "if §C; then §C; elif §C; then §C; else §L; fi",
            "for v in §W §W; do §L; done",
            "for u in a b; do §C; §C && break; v=$u; done",
            "for u in a b c; do §C && continue; v=$u; done; pb $v $u",
            "for u in a b; do for v in c d; do §C && break 2; done; §C; done; pb $v $u",
            "h() { v=a; §C && return; v=§W; }; h; pb $v",
            "while pfail §W; do §L; done",
            "until §S; do break; done",
            "while pa; do §L; break; done",
            "case §W in a) §L;; *) §L;; esac",
            "case a in (a|§W) §C;& b) §C;; esac",
            "f() { §L; }; f §W",
            "function g { local v=§W; §C; }; g",
            "time §S",
            "[[ -n §W ]]",
            "[[ §W == §W ]] || §C",
            "(( n = 1 + 2 ))",
            "v=§W",
            "v=§W",
            "v=pb",
            "v='pc x'",
            "v+=§W",
            "u=§W §S",
            "export v=§W",
            "unset v",
            "read v <<< §W",
            "printf -v v %s §W",
            "a=(§W §W)",
            "set -- §W §W",
            "set -- §W b; §C; shift; pb $1",
            "cd d",
            "cd d",
            "cd missing",
            "cd \"$HOME\"",
            "pushd d",
            "echo §W",
            "eval §Q",
            "eval §S",
            "bash -c §Q",
            "sh -c §Q x §W",
            "trap §Q EXIT",
            "env u=1 §S",
            "timeout 9 §S",
            "nice -n 1 §S",
            "command §S",
            "(exec §S)",
            "echo a | xargs §S",
            "find d -maxdepth 0 -exec §S {} \\;",
            "{ cat <<E\n§H\nE\n}",
            "{ cat <<'E'\n§H\nE\n}",
            "{ cat <<-E >§F\n\t§H\n\tE\n}",
            "{ cat <<A <<\\B; §S\n§H\nA\n§H\nB\n}",
            "{ bash <<'X'\n§L\nX\n}",
            "((§S); (§S))",
            "(exit 1) || §C",
        ],
        'S' => &["§P", "§P §W", "§P §W", "§P §W §W", "§P \\\n §W"],
        'P' => &[
            "pa",
            "pa",
            "pb",
            "pb",
            "pc",
            "pc",
            "pfail",
            "pfail",
            "'pa'",
            "p\\b",
            "\"p\"c",
            "$'p\\x61'",
            "p{a,b}",
            "p\\\nc",
            "${w:-pa}",
        ],
        'W' => &[
            "a",
            "a",
            "b",
            "b",
            "-x",
            "'a b'",
            "\"a b\"",
            "a\\ b",
            "''",
            "$v",
            "$v",
            "\"$v\"",
            "\"${v}x\"",
            "$u",
            "\"$1\"",
            "~",
            "x=~",
            "$PWD",
            "a#b",
            "\\#",
            "'$(pa)'",
            "\"\\$(pa)\"",
            "\"a\\\"b\"",
            "\"'\"",
            "'\"'",
            "')'",
            "\\)",
            "';'",
            "{a,b}c",
            "{1..3}",
            "{a}",
            "a{,}",
            "*",
            "d/*",
            "[a-e]",
            "'*'",
            "§W§W",
            "§W§W§W",
            "$(§L)",
            "\"$(§L)\"",
            "`§S`",
            "\"`§S`\"",
            "`echo \\`§S\\``",
            "<(§L)",
            "${w:-§W}",
            "\"${w:-§W}\"",
            "${v:+§W}",
            "${v#§W}",
            "${v/a/§W}",
            "${v:=§W}",
            "${#v}",
            "$((1 + 2))",
            "$(( $(§S) + 1 ))",
            "$((§S) )",
            "$'a\\tb'",
            "$\"a\"",
            "d/kee[p]",
            "d/[\"!\"k]eep",
            "\"$(cat <<'E'\n§H\nE\n)\"",
            "$(case a in a) §S;; esac)",
            "$(§S # )\n)",
        ],
        'H' => &[
            "text",
            "$(§S)",
            "`§S`",
            "\\$(pa)",
            "\\\\$(§S)",
            "'$(§S)'",
            "\"$v",
            ") '",
            "${w:-$(§S)}",
            "pa\n§H",
            " E",
            "a\\",
        ],
        _ => &["o1", "o2", "d/o3", "'o 4'", "\"o$n\"", "./o5", "~/o6", "$PWD/o7", "d/../o8"],
    }
}

fn generate(symbol: char, depth: usize, random: &mut fastrand::Rng) -> String {
    if symbol == 'Q' {
        return format!("'{}'", generate('L', depth, random).replace('\'', r"'\''"));
    }
    let all = choices(symbol);
    // The first choices of each symbol are its simplest, and end the recursion.
    let mut pieces = all[random.usize(..if depth == 0 { all.len().min(3) } else { all.len() })].split('§');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        let symbol = piece.chars().next().unwrap();
        text + &generate(symbol, if symbol == 'P' || symbol == 'F' { 1 } else { depth.saturating_sub(1) }, random)
            + &piece[1..]
    })
}

struct Bench {
    sandbox: Sandbox,
    gate: Gate,
    bin: PathBuf,
    log: PathBuf,
}

impl Bench {
    fn new() -> Self {
        let mut sandbox = Sandbox::new();
        let (bin, log) = (sandbox.home.with_file_name("bin"), sandbox.home.with_file_name("log"));
        std::fs::create_dir(&bin).unwrap();
        for stub in STUBS {
            let record =
                format!("r={stub}; for a; do r=\"$r\u{1f}$a\"; done; printf '%s\u{1e}' \"$r\" >> {}", log.display());
            std::fs::write(bin.join(stub), format!("#!/bin/sh\n{record}\nexit {}\n", u8::from(stub == "pfail")))
                .unwrap();
            std::fs::set_permissions(bin.join(stub), std::fs::Permissions::from_mode(0o755)).unwrap();
        }
        for name in WRAPPERS {
            let real = std::env::split_paths(&std::env::var_os("PATH").unwrap())
                .map(|folder| folder.join(name))
                .find(|path| path.exists());
            std::os::unix::fs::symlink(real.expect(name), bin.join(name)).unwrap();
        }
        sandbox.env.push(("PATH", bin.display().to_string()));
        Self { gate: Gate::new(Policy::default()).with_home(&sandbox.home), sandbox, bin, log }
    }

    /// `None` when the gate is in doubt. Otherwise what bash did that the gate's parts do not hold.
    fn misses(&self, line: &str) -> Option<(Vec<String>, usize)> {
        std::fs::remove_dir_all(&self.sandbox.home).unwrap();
        self.sandbox.write("d/keep", "");
        std::fs::write(&self.log, "").unwrap();
        let decision = serde_json::to_value(self.gate.decide(&Call::shell(line).with_cwd(&self.sandbox.cwd))).unwrap();
        assert_ne!(decision["reason"], "error", "{line}");
        let parts = decision["parts"].as_array().unwrap();
        if parts.iter().any(|part| part["reason"] == "doubt" || part["reason"] == "guard") {
            return None;
        }
        let calls: Vec<Call> = parts.iter().map(|part| part["call"].as_str().unwrap().parse().unwrap()).collect();
        let field = |tool: &'static str, name: &'static str| {
            calls
                .iter()
                .filter(move |call| call.tool() == tool)
                .filter_map(move |call| call.input().get(name).and_then(Value::as_str))
        };
        // Whatever the line leaves running holds descriptor 9, so reading the output to its end waits for that too.
        let script = format!("exec 9>&1\n{line}");
        self.sandbox.program(self.bin.join("bash")).args(["-c", &script]).stdin(Stdio::null()).output().unwrap();

        let log = std::fs::read_to_string(&self.log).unwrap();
        let runs: Vec<Vec<_>> = log.split_terminator('\u{1e}').map(|run| run.split('\u{1f}').collect()).collect();
        let mut missed: Vec<_> = runs
            .iter()
            .filter(|run| !field("exec", "command").any(|shown| describes(shown, run)))
            .map(|run| format!("ran {run:?}"))
            .collect();
        let mut files = Vec::new();
        collect_files(&self.sandbox.home, &mut files);
        files.retain(|file| !file.ends_with("keep"));
        missed.extend(
            files
                .iter()
                .filter(|file| !field("write", "path").any(|path| Path::new(path) == *file))
                .map(|file| format!("wrote {}", file.display())),
        );
        Some((missed, runs.len() + files.len()))
    }
}

/// True when a part names the program, and the same arguments as far as it claims to know them.
fn describes(shown: &str, run: &[&str]) -> bool {
    let (mut words, mut word, mut is_quoted, mut is_open) = (Vec::new(), None::<String>, false, false);
    let mut chars = shown.chars();
    while let Some(c) = chars.next() {
        match c {
            '\'' => (is_quoted, _) = (!is_quoted, word.get_or_insert_default()),
            ' ' if !is_quoted => words.extend(word.take()),
            '\\' if !is_quoted && chars.as_str().starts_with('\'') => word.get_or_insert_default().extend(chars.next()),
            // From a run-time word or a glob on, the gate claims nothing.
            _ if !is_quoted && "$`\"*[{<…\\".contains(c) => {
                is_open = true;
                break;
            }
            c => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word.filter(|_| !is_open));
    let words: Vec<_> = words.iter().map(String::as_str).skip_while(|word| word.contains('=')).collect();
    let is_after_open_assignment = is_open && words.is_empty() && shown.contains('=') && shown.contains(run[0]);
    let is_same = |(known, real): (&&str, &&str)| known == real || known.contains("/dev/fd/");
    is_after_open_assignment
        || (!words.is_empty()
            && words.iter().zip(run).all(is_same)
            && (words.len() == run.len() || (is_open && words.len() < run.len())))
}

fn collect_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { collect_files(&path, files) } else { files.push(path) }
    }
}

#[test]
fn bash_runs_and_writes_nothing_that_the_gate_did_not_see() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().unwrap());
    let (lines, seed) = (number("DIFFERENTIAL_LINES", 600), number("DIFFERENTIAL_SEED", 1));
    let (bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(seed));
    let (mut doubted, mut missed, mut events) = (0_u32, 0, 0);
    for _ in 0..lines {
        let line = generate('L', random.usize(3..7), &mut random);
        match bench.misses(&line) {
            None => doubted += 1,
            Some((misses, seen)) => {
                events += seen;
                missed += usize::from(!misses.is_empty());
                misses.first().inspect(|first| println!("MISS {line:?}: {first}"));
            }
        }
    }
    println!(
        "{lines} lines, {events} programs run and files written, {missed} misses, {:.1}% in doubt",
        100.0 * f64::from(doubted) / lines as f64
    );
    assert_eq!(missed, 0);
    assert!(events as u64 > lines && u64::from(doubted) < lines / 2, "too little was compared");
}
