//! A folder under `tests/fixtures/` that a release has frozen. Its README describes it.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use crate::support::{BINARY, Sandbox, json_lines};

pub struct Release(pub &'static str);

impl Release {
    pub fn path(&self, name: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures")
            .join(self.0)
            .join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn interface(&self) -> Value {
        self.read("interface.json").parse().unwrap()
    }

    /// The files under one of its folders, each by its real name there.
    pub fn files(&self, folder: &str) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for entry in self.path(folder).read_dir().unwrap() {
            let stored = entry.unwrap().file_name().into_string().unwrap();
            let inner = format!("{folder}/{stored}");
            let name = stored.replace("dot-", ".");
            if self.path(&inner).is_dir() {
                for (rest, text) in self.files(&inner) {
                    files.push((format!("{name}/{rest}"), text));
                }
            } else {
                files.push((name, self.read(&inner).replace("{callgate}", BINARY)));
            }
        }
        files
    }

    /// Copies a folder to `target`, with each time moved on by the age of the release.
    pub fn copy(&self, folder: &str, target: &str, sandbox: &Sandbox) {
        let frozen = self.interface()["frozen"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        let age = Timestamp::now().duration_since(frozen);
        for (name, text) in self.files(folder) {
            let mut moved = String::new();
            for piece in text.split_inclusive([' ', '"', '\n']) {
                let (word, end) = piece.split_at(piece.trim_end_matches([' ', '"', '\n']).len());
                match word.parse::<Timestamp>() {
                    Ok(time) => moved += &format!("{:.0}{end}", time + age),
                    Err(_) => moved += piece,
                }
            }
            sandbox.write(&format!("{target}/{name}"), &moved);
        }
    }

    /// Judges the calls of these rows of `expected.jsonl`, and returns the decisions.
    pub fn assert_verdicts(&self, rows: &[Value], sandbox: &Sandbox) -> Vec<Value> {
        let calls: String = rows
            .iter()
            .map(|row| row["call"].to_string() + "\n")
            .collect();
        let decisions = json_lines(&sandbox.feed(&["check", "--batch"], &calls).ok());
        assert!(!rows.is_empty() && decisions.len() == rows.len());
        for (row, decision) in rows.iter().zip(&decisions) {
            assert_eq!(decision["verdict"], row["verdict"], "{row}\n{decision}");
            if let Some(reason) = row.get("reason") {
                assert_eq!(&decision["reason"], reason, "{row}\n{decision}");
            }
        }
        decisions
    }

    pub fn assert_flags(&self) {
        for (command, flags) in self.interface()["commands"].as_object().unwrap() {
            let words: Vec<_> = command.split(' ').skip(1).chain(["--help"]).collect();
            let help = Sandbox::new().run(&words).ok();
            for flag in flags.as_array().unwrap() {
                assert!(
                    help.split([' ', '\n', ',']).any(|word| word == flag),
                    "`{command}` lacks {flag}"
                );
            }
        }
    }

    #[track_caller]
    pub fn assert_keys(&self, output: &str, value: &Value) {
        let mut found = Vec::new();
        keys(value, "", &mut found);
        for key in self.interface()["json"][output].as_array().unwrap() {
            assert!(
                found.iter().any(|own| own == key),
                "`{output}` lacks {key} in {value}"
            );
        }
    }
}

/// Every path into `value`, with and without its type, as `interface.json` writes them.
fn keys(value: &Value, path: &str, found: &mut Vec<String>) {
    let kind = match value {
        Value::Object(fields) => {
            for (name, value) in fields {
                keys(value, &format!("{path}.{name}"), found);
            }
            "dict"
        }
        Value::Array(items) => {
            for item in items {
                keys(item, &format!("{path}[]"), found);
            }
            "list"
        }
        Value::String(_) => "str",
        Value::Number(_) => "int",
        Value::Bool(_) => "bool",
        Value::Null => "",
    };
    found.extend([path.to_owned(), format!("{path}: {kind}")]);
}
