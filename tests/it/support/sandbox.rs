//! A throw-away home with one Git repository in it, and the real binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_callgate");
pub const POLICY: &str = "~/.callgate/approvals.yaml";

pub const LEDGER: &str = "~/.callgate/ledger.jsonl";

pub struct Sandbox {
    _temporary: tempfile::TempDir,
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub env: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    /// The error text of a run that must exit 1.
    #[track_caller]
    pub fn failure(self) -> String {
        assert_eq!(self.code, 1, "{self:?}");
        self.err
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let home = temporary.path().canonicalize().unwrap().join("me");
        let sandbox = Self {
            _temporary: temporary,
            cwd: home.join("app"),
            home,
            env: Vec::new(),
        };
        sandbox.write(".git/HEAD", "ref: refs/heads/main\n");
        sandbox
    }

    pub fn with_policy(text: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write(POLICY, text);
        sandbox
    }

    pub fn autonomous(mut self) -> Self {
        self.env.push(("ALLOW_AUTONOMOUS", "true".to_owned()));
        self
    }

    /// Fills in `{cwd}` and `{home}`.
    pub fn fill(&self, text: &str) -> String {
        text.replace("{cwd}", self.cwd.to_str().unwrap())
            .replace("{home}", self.home.to_str().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.cwd.join(self.fill(&name.replace("~/", "{home}/")))
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), self.fill(text)).unwrap();
    }

    pub fn link(&self, name: &str, target: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.fill(target), self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The ledger's newest line.
    pub fn last_record(&self) -> Value {
        super::json_lines(&self.read(LEDGER)).pop().unwrap()
    }

    /// A program with nothing of this machine's environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", "/usr/bin:/bin")
            .env("TERM", "xterm")
            .env("LANG", "C.UTF-8");
        command
            .envs(self.env.iter().cloned())
            .current_dir(&self.cwd);
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.iter().map(|argument| self.fill(argument)));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.feed(arguments, "")
    }

    pub fn feed(&self, arguments: &[&str], input: &str) -> Ran {
        finish(&mut self.command(arguments), self.fill(input).into_bytes())
    }

    /// Runs the binary from a shell, after `setup` has changed its surroundings.
    pub fn run_after(&self, setup: &str, arguments: &[&str], input: &str) -> Ran {
        finish(
            self.program("/bin/sh")
                .args(["-c", &format!("{setup}; exec \"$@\""), "sh", BINARY])
                .args(arguments),
            input.into(),
        )
    }

    /// The decision for a call in any of its three forms.
    pub fn decide(&self, call: &str) -> Value {
        self.feed(&["check", "--json", "-"], call).json()
    }

    pub fn verdict(&self, call: &str) -> String {
        self.decide(call)["verdict"].as_str().unwrap().to_owned()
    }

    /// The verdicts for shell lines, from one process.
    pub fn verdicts(&self, lines: &[&str]) -> Vec<String> {
        self.verdicts_for(&super::batch(lines))
    }

    /// The verdicts for calls in the form that `check --batch` reads.
    pub fn verdicts_for(&self, calls: &str) -> Vec<String> {
        let decisions = super::json_lines(&self.feed(&["check", "--batch"], calls).ok());
        decisions
            .iter()
            .map(|decision| decision["verdict"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn set_variable(&mut self, name: &'static str, value: &str) {
        self.env.push((name, self.fill(value)));
    }

    /// Runs the binary in a real terminal of 80 by 24.
    pub fn terminal(&self, arguments: &[&str]) -> rexpect::session::PtySession {
        let mut command = self.program("/bin/sh");
        // Tests that a script starts in the background inherit an ignored Ctrl-C.
        let with_signals = if cfg!(target_os = "linux") {
            "env --default-signal"
        } else {
            ""
        };
        command
            .args([
                "-c",
                &format!("stty cols 80 rows 24; exec {with_signals} \"$@\""),
                "sh",
                BINARY,
            ])
            .args(arguments);
        rexpect::session::spawn_command(command, Some(30_000)).unwrap()
    }
}

pub fn finish(command: &mut Command, input: Vec<u8>) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || stdin.write_all(&input).ok());
    let output = child.wait_with_output().unwrap();
    writer.join().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code().unwrap_or(-1),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}
