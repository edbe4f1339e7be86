//! All that judging may learn of the machine: its home, variables, clock, disk and Git
//! repositories.

mod git;
pub mod view;
pub mod walk;
pub mod zone;

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

pub use git::{Branch, GitIgnores, PushSettings};
use jiff::Timestamp;

use crate::environment;
pub use crate::environment::home;

/// The machine as a gate sees it. A test can swap any of these for its own.
///
/// A [`view::CallView`] adds the disk, and where one call stands on it.
#[derive(Debug, Clone)]
pub struct World {
    pub home: Option<PathBuf>,
    pub temp: PathBuf,
    /// What `~` and `$TMPDIR` stand for in a shell line.
    pub shell_home: Option<PathBuf>,
    pub shell_temp: PathBuf,
    /// Looks up a variable in the environment, which the agent's shell shares.
    pub variable: fn(&str) -> Option<OsString>,
    pub clock: fn() -> Timestamp,
}

impl World {
    pub fn current() -> Self {
        Self {
            home: home(),
            temp: environment::temp(),
            shell_home: home(),
            shell_temp: environment::temp(),
            variable: |name| std::env::var_os(name),
            clock: Timestamp::now,
        }
    }

    /// For a hook whose agent has another home or temporary folder than the person had at install.
    pub fn as_the_agent_has_it(&self) -> Option<Self> {
        if !self.is_exported(&environment::installed_name("HOME")) {
            return None;
        }
        let shell_home = self.path_in("HOME").or(self.home.clone());
        let shell_temp = self.path_in("TMPDIR").unwrap_or(self.temp.clone());
        if shell_home == self.shell_home && shell_temp == self.shell_temp {
            return None;
        }
        Some(Self {
            shell_home,
            shell_temp,
            ..self.clone()
        })
    }

    pub fn is_exported(&self, name: &str) -> bool {
        (self.variable)(name).is_some()
    }

    /// The path that a variable holds, unless it is empty.
    pub fn path_in(&self, variable: &str) -> Option<PathBuf> {
        let path = (self.variable)(variable)?;
        if path.is_empty() {
            None
        } else {
            Some(path.into())
        }
    }
}

/// What `work` returns, and how long it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let began = Instant::now();
    (work(), began.elapsed())
}

/// Puts the home folder in the place of a leading `~` or `$HOME`.
pub fn with_home(path: &Path, home: Option<&Path>) -> PathBuf {
    match (path.strip_prefix("~").or(path.strip_prefix("$HOME")), home) {
        (Ok(rest), Some(home)) if rest.as_os_str().is_empty() => home.to_owned(),
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// As [`with_home`], with the home folder of this process.
pub fn from_home(path: &Path) -> PathBuf {
    with_home(path, home().as_deref())
}

/// Removes `.` and `..` without looking at the disk.
pub fn tidy(absolute: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for step in absolute.components() {
        match step {
            Component::ParentDir => {
                tidy.pop();
            }
            Component::CurDir => {}
            step => tidy.push(step),
        }
    }
    tidy
}
