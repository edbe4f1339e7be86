//! The gate against PowerShell's own parser and parameter binder. `docs/performance.md` has the
//! method.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::indexing_slicing,
    reason = "a test fails by panicking"
)]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use callgate::{Call, Gate, Reason};
use fastrand::Rng;
use serde_json::{Value, json};

const COMMANDS: &[&str] = &[
    "Get-Content F",
    "gc -Path F -Tail 5",
    "type F -tot 2 -Raw",
    "gci",
    "Get-ChildItem -Rec -Path F",
    "dir F *.md -s",
    "gi -LP F",
    "Test-Path F",
    "sls V F",
    "Select-String -Path F -Pattern V",
    "ri F -rec -Fo",
    "del F,F -Confirm:$false",
    "Copy-Item F F",
    "cpi -Dest F F",
    "mi F -Destination:F",
    "Set-Content F V",
    "Add-Content -Value V F",
    "Out-File F",
    "ni F -ItemType File",
    "iwr https://example.com -OutFile F",
    "Write-Output V V",
    "echo V",
    "Get-Date -Format V",
    "pa V",
    "pa V V V",
    "pb -x V --name=V",
    "pb -o:V",
    "./pa V",
    "& pa V",
    "& 'pb' V",
    "git log V",
];
const FILTERS: &[&str] = &[
    "select -First 2",
    "? Name -eq V",
    "Sort-Object V",
    "measure -l",
    "Out-Null",
    "Out-File F",
    "pb V",
    "ft V,V",
    "sls V",
];
const FILES: &[&str] = &[
    "a.txt",
    "b",
    "sub/c.md",
    ".\\sub\\d",
    "'e f'",
    "\"g.txt\"",
    "'it''s'",
    "./h",
    "1",
    "é",
];
const VALUES: &[&str] = &[
    "x",
    "'a b'",
    "\"c d\"",
    "12",
    "1kb",
    "a,b",
    "k=v",
    "a/b.c",
    "'$x'",
    "\"a\"\"b\"",
    "--flag",
    "-1",
    "a@b",
    "'#'",
    "';'",
    "%h",
];
const ENDS: &[&str] = &[
    "", "", "", "", " > F", " >> F", " 2>&1", " 2>$null", " *>F", " 2> F", " # note",
];
const JOINTS: &[&str] = &["; ", ";", "\n", "\r\n", " && ", " || ", " &&\n"];
const NOISE: &[&str] = &[
    " ", " ", "\t", "\n", "\r", ";", "|", "&", "&&", "'", "\"", "`", "$", "$x", "$(pb)", "(pb)",
    "{ pb }", "@", "@(", "@'", "#", "<#", "#>", "<", ">", ">>", "2>", "*", ",", ".", ":", "=", "-",
    "--", "--%", "\\", "[", "]", "!", "+", "%", "?", "~", "1", "\u{2013}", "\u{2018}", "\u{201c}",
    "\u{a0}", "\u{85}", "\u{2028}", "\0", "if ", "exit ",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn filled(rng: &mut Rng, form: &str) -> String {
    let mut text = String::new();
    for (at, c) in form.char_indices() {
        let stands_alone = !form
            .get(at + c.len_utf8()..)
            .unwrap()
            .starts_with(char::is_alphabetic)
            && !text.ends_with('-');
        match c {
            'F' if stands_alone => text += pick(rng, FILES),
            'V' if stands_alone => text += pick(rng, VALUES),
            c => text.push(c),
        }
    }
    text
}

/// Every second line is mutated.
fn line(rng: &mut Rng, is_mutated: bool) -> String {
    let mut forms = vec![pick(rng, COMMANDS)];
    for _ in 0..rng.usize(..3) {
        forms.extend(if rng.bool() {
            [" | ", pick(rng, FILTERS)]
        } else {
            [pick(rng, JOINTS), pick(rng, COMMANDS)]
        });
    }
    forms.push(pick(rng, ENDS));
    let mut chars: Vec<_> = filled(rng, &forms.concat()).chars().collect();
    for _ in 0..if is_mutated { rng.usize(1..3) } else { 0 } {
        let at = rng.usize(..=chars.len());
        let noise = if rng.u8(..4) == 0 {
            ""
        } else {
            pick(rng, NOISE)
        };
        chars.splice(
            at..chars
                .len()
                .min(at + usize::from(noise.is_empty() || rng.bool())),
            noise.chars(),
        );
    }
    chars.into_iter().collect()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str)
        .collect()
}

fn words(shown: &str) -> Vec<String> {
    let (mut words, mut is_quoted, mut chars) = (vec![String::new()], false, shown.chars());
    while let Some(c) = chars.next() {
        match c {
            '\'' => is_quoted = !is_quoted,
            ' ' if !is_quoted => words.push(String::new()),
            '\\' if !is_quoted => words.last_mut().unwrap().extend(chars.next()),
            c => words.last_mut().unwrap().push(c),
        }
    }
    words
}

fn first_miss(parts: &[Call], parsed: &Value, cwd: &Path) -> Option<String> {
    let values = |field: &'static str| {
        parts
            .iter()
            .filter_map(move |part| part.input().get(field)?.as_str())
    };
    let seen: Vec<_> = values("command").map(words).collect();
    let expands = |text: &str| text.contains(['*', '?']) || text.starts_with('~');
    let same = |left: &str, right: &str| {
        expands(right)
            || cwd
                .join(left)
                .components()
                .eq(cwd.join(right.replace('\\', "/")).components())
    };
    for command in parsed["commands"].as_array().unwrap() {
        let (name, given) = (
            command["name"].as_str().unwrap().replace('\\', "/"),
            texts(&command["words"]),
        );
        let named: Vec<_> = seen
            .iter()
            .filter(|words| words[0].eq_ignore_ascii_case(&name))
            .collect();
        let has_arguments = |words: &&Vec<String>| {
            given.iter().any(|word| expands(word)) || words[1..] == given[1..]
        };
        let is_among = |path: &&str| {
            named.iter().any(|words| {
                words[1..].iter().any(|word| {
                    same(word, path)
                        || name.ends_with("-Item") && word.ends_with(&format!("/{path}"))
                })
            })
        };
        let is_renamed = !name.eq_ignore_ascii_case(given[0]);
        if named.is_empty()
            || !(command["isCmdlet"] == true || is_renamed || named.iter().any(has_arguments))
            || !texts(&command["paths"]).iter().all(is_among)
        {
            return Some(format!(
                "the command {command}, where the gate saw {seen:?}"
            ));
        }
    }
    let is_written = |file: &&str| {
        file.contains("..")
            || parts.iter().any(|part| {
                part.tool() == "write" && same(part.input()["path"].as_str().unwrap(), file)
            })
    };
    texts(&parsed["files"])
        .into_iter()
        .find(|file| !is_written(file))
        .or(texts(&parsed["others"]).pop())
        .map(str::to_owned)
}

#[test]
#[ignore = "needs pwsh"]
fn powershell_reads_nothing_that_the_gate_did_not_see() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (mut rng, total) = (
        Rng::with_seed(number("COMPARISON_SEED", 1)),
        number("COMPARISON_LINES", 3_000),
    );
    let home = tempfile::tempdir().unwrap();
    let cwd = home.path().canonicalize().unwrap().join("app");
    std::fs::create_dir_all(cwd.join("sub")).unwrap();
    let gate = Gate::new("".parse().unwrap()).with_home(home.path());
    let mut parser = Command::new("pwsh");
    parser
        .args([
            "-NoProfile",
            "-File",
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/powershell/parse.ps1"),
        ])
        .env("HOME", home.path())
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let mut parser = parser
        .env("LANG", "C.UTF-8")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("pwsh");
    let mut answers = BufReader::new(parser.stdout.take().unwrap()).lines();
    let (mut doubted, mut missed, mut commands) = ([0_u32; 2], 0, 0);
    for index in 0..total {
        let is_mutated = index % 2 == 1;
        let line = line(&mut rng, is_mutated);
        let decision = gate.decide(
            &Call::new(
                "PowerShell",
                json!({"command": line}).as_object().unwrap().clone(),
            )
            .with_cwd(&cwd),
        );
        assert_ne!(decision.reason(), Reason::Error, "{line:?}");
        if decision
            .parts()
            .iter()
            .any(|part| part.reason() == Reason::Doubt)
        {
            doubted[usize::from(is_mutated)] += 1;
            continue;
        }
        writeln!(parser.stdin.as_ref().unwrap(), "{}", json!(line)).unwrap();
        let parsed: Value = answers.next().unwrap().unwrap().parse().unwrap();
        commands += parsed["commands"].as_array().unwrap().len() as u64;
        let parts: Vec<Call> = decision
            .parts()
            .iter()
            .map(|part| part.call().parse().unwrap())
            .collect();
        if let Some(miss) = first_miss(&parts, &parsed, &cwd) {
            missed += 1;
            println!("MISS {line:?}: {miss}");
        }
    }
    drop(parser.stdin.take());
    parser.wait().unwrap();
    let [plain, mutated] = doubted.map(|count| 200.0 * f64::from(count) / total as f64);
    println!(
        "{total} lines, {commands} commands, {missed} misses; in doubt: {plain:.1}% of well-formed and {mutated:.1}% of mutated lines"
    );
    assert_eq!(missed, 0);
    assert!(commands > total / 2, "too little was compared");
}
