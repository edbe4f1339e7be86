//! What the gate says that a line will do.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use callgate::Call;
use serde_json::{Value, json};

/// One `check --batch` process. `COMPARISON_GATE` names another build, such as an older release.
pub struct Judge {
    process: Child,
    answers: BufReader<ChildStdout>,
}

pub struct Claims(Vec<Call>);

impl Judge {
    pub fn new(home: &Path) -> Self {
        let binary =
            std::env::var_os("COMPARISON_GATE").unwrap_or(env!("CARGO_BIN_EXE_callgate").into());
        let mut command = Command::new(binary);
        command
            .args(["check", "--batch", "--approval", "permissive"])
            .env_clear()
            .env("HOME", home);
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            answers: BufReader::new(process.stdout.take().unwrap()),
            process,
        }
    }

    /// `None` when the gate is in doubt, or stops the line for another cause.
    pub fn claims(&mut self, line: &str, cwd: &Path) -> Option<Claims> {
        let call =
            json!({"tool": "exec", "input": {"command": line}, "cwd": cwd}).to_string() + "\n";
        self.process
            .stdin
            .as_ref()
            .unwrap()
            .write_all(call.as_bytes())
            .unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        let decision: Value = answer.parse().expect(line);
        assert_ne!(decision["reason"], "error", "{line:?}");
        let parts = decision["parts"].as_array().unwrap().iter();
        (decision["verdict"] == "allow").then(|| {
            Claims(
                parts
                    .map(|part| part["call"].as_str().unwrap().parse().unwrap())
                    .collect(),
            )
        })
    }
}

impl Claims {
    fn values(&self, tool: &str, field: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |call| call.tool() == tool)
            .filter_map(move |call| call.input().get(field)?.as_str())
    }

    pub fn runs(&self, words: &[&str]) -> bool {
        self.values("exec", "command")
            .any(|shown| describes(shown, words))
    }

    pub fn opens(&self, tool: &str, file: &Path) -> bool {
        self.values(tool, "path")
            .any(|path| Path::new(path) == file)
    }
}

/// zsh skips empty quotes, so `''~` still starts with its tilde.
fn is_expanded(c: char, before: &str) -> bool {
    if before.is_empty() {
        "=~".contains(c)
    } else {
        c == '~' && before.ends_with('=')
    }
}

/// True when a part names the program, and the same arguments as far as it claims to know them.
fn describes(shown: &str, run: &[&str]) -> bool {
    let (mut words, mut word, mut is_quoted, mut is_open) =
        (Vec::new(), None::<String>, false, false);
    let mut chars = shown.chars();
    while let Some(c) = chars.next() {
        match c {
            '\'' => (is_quoted, _) = (!is_quoted, word.get_or_insert_default()),
            ' ' if !is_quoted => words.extend(word.take()),
            '\\' if !is_quoted && chars.as_str().starts_with('\'') => {
                word.get_or_insert_default().extend(chars.next())
            }
            // From a run-time word or a glob on, the gate claims nothing.
            _ if !is_quoted
                && ("$`\"*?[{<…\\".contains(c)
                    || is_expanded(c, word.as_deref().unwrap_or_default())) =>
            {
                is_open = true;
                break;
            }
            c => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word.filter(|_| !is_open));
    let words = words
        .iter()
        .map(String::as_str)
        .skip_while(|word| word.contains('='));
    // The stubs are scripts, so a shell can also be given one to read.
    let words: Vec<_> = words
        .skip_while(|word| [".", "source", "sh", "bash", "zsh"].contains(word))
        .collect();
    let is_after_open_assignment =
        is_open && words.is_empty() && shown.contains('=') && shown.contains(run[0]);
    let is_same = |(known, real): (&&str, &&str)| known == real || known.contains("/dev/fd/");
    is_after_open_assignment
        || (!words.is_empty()
            && words.iter().zip(run).all(is_same)
            && (words.len() == run.len() || (is_open && words.len() < run.len())))
}
