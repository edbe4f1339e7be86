//! Whole processes, each with a throw-away home and a Claude Code payload on standard input.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub struct Bench {
    folder: TempDir,
}

pub struct Run {
    words: Vec<OsString>,
    home: TempDir,
    project: PathBuf,
}

impl Bench {
    pub fn new() -> Self {
        let bench = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        std::fs::create_dir_all(bench.project().join(".git")).unwrap();
        std::fs::write(bench.project().join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
        std::fs::write(bench.folder.path().join("empty.rs"), "fn main() {}").unwrap();
        let flags = [
            "-O",
            "-Clto=fat",
            "-Ccodegen-units=1",
            "-Cstrip=symbols",
            "empty.rs",
        ];
        assert!(
            Command::new("rustc")
                .args(flags)
                .current_dir(&bench.folder)
                .status()
                .unwrap()
                .success()
        );
        bench
    }

    pub fn project(&self) -> PathBuf {
        self.folder.path().join("app")
    }

    pub fn program(
        &self,
        program: impl AsRef<OsStr>,
        arguments: &[&str],
        policy: &str,
        line: &str,
    ) -> Run {
        let home = tempfile::tempdir().unwrap();
        let payload = serde_json::json!({
            "session_id": "bench", "cwd": self.project(), "permission_mode": "default", "hook_event_name": "PreToolUse",
            "tool_name": "Bash", "tool_input": {"command": line, "description": "Look around"}, "tool_use_id": "1",
        });
        std::fs::write(home.path().join("payload.json"), payload.to_string()).unwrap();
        std::fs::create_dir(home.path().join(".callgate")).unwrap();
        std::fs::write(home.path().join(".callgate/approvals.yaml"), policy).unwrap();
        // A program starts quicker from a copy than from the file that the linker wrote, and installing copies it.
        let copy = home.path().join(Path::new(&program).file_name().unwrap());
        std::fs::copy(program.as_ref(), &copy).unwrap();
        let words = [copy.into_os_string()]
            .into_iter()
            .chain(arguments.iter().map(OsString::from))
            .collect();
        Run {
            words,
            home,
            project: self.project(),
        }
    }

    /// rippy must allow the line too, and must have read its rules.
    pub fn rippy(&self, rippy: &OsStr, rules: &str, line: &str) -> Run {
        let with_rules = |line: &str| {
            let run = self.program(rippy, &["--mode", "claude"], "", line);
            std::fs::create_dir(run.home.path().join(".rippy")).unwrap();
            std::fs::write(run.home.path().join(".rippy/config.toml"), rules).unwrap();
            run
        };
        let only_by_a_rule = if rules.contains("task0") {
            "git task0 now"
        } else {
            "cargo test"
        };
        assert!(with_rules(only_by_a_rule).allows() && with_rules(line).allows());
        with_rules(line)
    }

    pub fn empty_program(&self, line: &str) -> Run {
        self.program(self.folder.path().join("empty"), &[], "", line)
    }

    /// The line must be allowed and recorded, so that the whole of the work is timed.
    pub fn hook(&self, policy: &str, line: &str) -> Run {
        let run = self.program(
            env!("CARGO_BIN_EXE_callgate"),
            &["hook", "claude"],
            policy,
            line,
        );
        assert!(run.allows());
        assert!(run.home.path().join(".callgate/ledger.jsonl").exists());
        run
    }
}

impl Run {
    fn output(&self, wrapper: &[&str]) -> Option<Output> {
        let mut words = wrapper
            .iter()
            .map(OsStr::new)
            .chain(self.words.iter().map(OsString::as_os_str));
        let mut command = Command::new(words.next()?);
        command
            .args(words)
            .env_clear()
            .env("HOME", self.home.path())
            .env("PATH", "/usr/bin:/bin");
        command
            .current_dir(&self.project)
            .stdin(std::fs::File::open(self.home.path().join("payload.json")).ok()?);
        command
            .output()
            .ok()
            .filter(|output| output.status.success())
    }

    fn allows(&self) -> bool {
        String::from_utf8_lossy(&self.output(&[]).unwrap().stdout)
            .contains(r#""permissionDecision":"allow""#)
    }

    pub fn go(&self) {
        assert!(self.output(&[]).is_some(), "{:?} failed", self.words);
    }

    /// The median of five runs, for one of GNU time's formats.
    pub fn measure(&self, format: &str) -> Option<f64> {
        let peak = |_| {
            String::from_utf8(self.output(&["/usr/bin/time", "-f", format])?.stderr)
                .ok()?
                .trim()
                .parse()
                .ok()
        };
        let mut peaks: Vec<u32> = (0..5).map(peak).collect::<Option<_>>()?;
        Some(f64::from(*peaks.select_nth_unstable(2).1))
    }
}
