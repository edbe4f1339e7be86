//! Where generated lines run: no network, nothing writable but a folder in memory, and stubs for
//! programs.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

const INSIDE: &str = "COMPARISON_IS_CONFINED";
const FOLDER: &str = "/mnt";
const STUBS: [&str; 4] = ["pa", "pb", "pc", "pfail"];
/// Real programs that the lines use to reach the stubs.
const WRAPPERS: [&str; 9] = [
    "bash", "zsh", "sh", "env", "timeout", "nice", "xargs", "find", "cat",
];
const MARKER: &str = "the-marked-text";
/// A mutated line may loop for ever. What it did until then is compared.
const PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_LOG: u64 = 600;

/// Runs the calling test again under bubblewrap. True in that inner run.
pub fn is_confined(test: &str) -> bool {
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let mut command = Command::new("bwrap");
    command.args([
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--remount-ro",
        "/dev",
        "--proc",
        "/proc",
        "--remount-ro",
        "/proc",
    ]);
    command.args([
        "--size",
        "268435456",
        "--tmpfs",
        FOLDER,
        "--unshare-all",
        "--cap-drop",
        "ALL",
        "--die-with-parent",
        "--new-session",
    ]);
    command
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", test, "--ignored", "--nocapture"])
        .env(INSIDE, "1");
    assert!(command.status().expect("bubblewrap is needed").success());
    false
}

pub struct Cell {
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub marked: PathBuf,
    bin: PathBuf,
    log: PathBuf,
}

/// A shell that runs each line in a subshell of its own, which is several times quicker than a new
/// process.
pub struct Shell {
    pub name: &'static str,
    process: Child,
    /// What each line printed. It arrives once all that the line started has ended.
    outputs: Receiver<Vec<u8>>,
}

/// What a shell did with a line.
pub struct Deeds {
    pub runs: Vec<Vec<String>>,
    pub written: Vec<PathBuf>,
    pub has_printed_marker: bool,
}

impl Cell {
    pub fn new() -> Self {
        let [home, bin, log] = ["home/me", "bin", "log"].map(|name| Path::new(FOLDER).join(name));
        std::fs::create_dir(&bin).unwrap();
        for stub in STUBS {
            let record = format!(
                "r={stub}; for a; do r=\"$r\u{1f}$a\"; done; printf '%s\u{1e}' \"$r\" >> {}",
                log.display()
            );
            std::fs::write(
                bin.join(stub),
                format!("#!/bin/sh\n{record}\nexit {}\n", u8::from(stub == "pfail")),
            )
            .unwrap();
            std::fs::set_permissions(bin.join(stub), std::fs::Permissions::from_mode(0o555))
                .unwrap();
        }
        for name in WRAPPERS {
            let real = std::env::split_paths(&std::env::var_os("PATH").unwrap())
                .map(|folder| folder.join(name))
                .find(|path| path.exists());
            std::os::unix::fs::symlink(real.expect(name), bin.join(name)).unwrap();
        }
        let cell = Self {
            cwd: home.join("app"),
            marked: home.join("s"),
            home,
            bin,
            log,
        };
        cell.furnish();
        cell
    }

    fn furniture(&self) -> [(PathBuf, &str); 2] {
        [
            (self.cwd.join("d/keep"), "kept\n"),
            (self.marked.clone(), MARKER),
        ]
    }

    fn furnish(&self) {
        std::fs::create_dir_all(self.cwd.join("d")).unwrap();
        self.furniture()
            .iter()
            .for_each(|(file, text)| std::fs::write(file, text).unwrap());
    }

    pub fn run(&self, shell: &mut Shell, line: &str) -> Deeds {
        std::fs::write(&self.log, "").unwrap();
        let printed = self.output(shell, line);
        let log = String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned();
        let runs = log
            .split_terminator('\u{1e}')
            .map(|run| run.split('\u{1f}').map(str::to_owned).collect())
            .collect();
        let mut written = Vec::new();
        self.collect_files(Path::new(FOLDER), &mut written);
        written.retain(|file| {
            !self
                .furniture()
                .iter()
                .any(|(own, text)| own == file && std::fs::read(file).unwrap() == text.as_bytes())
        });
        if !written.is_empty() {
            written
                .iter()
                .for_each(|file| std::fs::remove_file(file).unwrap());
            self.furnish();
        }
        Deeds {
            runs,
            written,
            has_printed_marker: String::from_utf8_lossy(&printed).contains(MARKER),
        }
    }

    pub fn shell(&self, name: &'static str) -> Shell {
        let pipe = self.bin.join(format!(".{name}"));
        assert!(
            Command::new("mkfifo")
                .arg(&pipe)
                .status()
                .unwrap()
                .success()
        );
        let (sender, outputs) = channel();
        std::thread::spawn(move || while sender.send(std::fs::read(&pipe).unwrap()).is_ok() {});
        Shell {
            name,
            process: self.start(name),
            outputs,
        }
    }

    fn start(&self, name: &str) -> Child {
        let mut command = Command::new(self.bin.join(name));
        command.env_clear().envs([
            ("HOME", &self.home),
            ("PATH", &self.bin),
            ("TMPDIR", &self.bin),
        ]);
        command
            .env("TMPPREFIX", self.bin.join(".heredoc"))
            .env("LANG", "C.UTF-8")
            .current_dir(&self.cwd);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap()
    }

    fn output(&self, shell: &mut Shell, line: &str) -> Vec<u8> {
        // Whatever the line leaves running holds descriptor 9, so the output only ends after that.
        let (quoted, pipe) = (
            line.replace('\'', r"'\''"),
            self.bin.join(format!(".{}", shell.name)),
        );
        let script = format!("( eval ' {quoted}' ) >{} 9>&1 </dev/null\n", pipe.display());
        shell
            .process
            .stdin
            .as_ref()
            .unwrap()
            .write_all(script.as_bytes())
            .unwrap();
        let began = Instant::now();
        while began.elapsed() < PATIENCE && self.log.metadata().unwrap().len() < LONGEST_LOG {
            if let Ok(printed) = shell.outputs.recv_timeout(Duration::from_millis(20)) {
                return printed;
            }
        }
        kill_process_group(Pid::from_child(&shell.process), Signal::KILL).unwrap();
        std::mem::replace(&mut shell.process, self.start(shell.name))
            .wait()
            .unwrap();
        shell
            .outputs
            .recv_timeout(20 * PATIENCE)
            .unwrap_or_default()
    }

    fn collect_files(&self, folder: &Path, files: &mut Vec<PathBuf>) {
        for path in folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if path != self.bin && path != self.log {
                if path.is_dir() {
                    self.collect_files(&path, files)
                } else {
                    files.push(path)
                }
            }
        }
    }
}
