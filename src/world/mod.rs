//! All that judging may learn of the machine: its home, variables, clock, disk and Git repositories.

pub mod git;
pub mod view;
pub mod zone;

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;

/// A plain value, made once. [`view::CallView`] is its view for one call.
#[derive(Debug, Clone)]
pub struct World {
    pub home: Option<PathBuf>,
    pub temp: PathBuf,
    /// The names in the environment, which the agent's shell shares.
    pub exported: BTreeSet<String>,
    pub clock: fn() -> Timestamp,
}

impl World {
    pub fn current() -> Self {
        Self {
            home: home(),
            temp: std::env::temp_dir(),
            exported: std::env::vars_os()
                .filter_map(|(name, _)| name.into_string().ok())
                .collect(),
            clock: Timestamp::now,
        }
    }
}

pub fn home() -> Option<PathBuf> {
    std::env::home_dir().filter(|home| home.is_absolute())
}

/// What `work` returns, and how long it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let began = Instant::now();
    (work(), began.elapsed())
}

pub fn with_home(path: &Path, home: Option<&Path>) -> PathBuf {
    match (
        path.strip_prefix("~")
            .or_else(|_| path.strip_prefix("$HOME")),
        home,
    ) {
        (Ok(rest), Some(home)) if rest.as_os_str().is_empty() => home.to_owned(),
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// Removes `.` and `..` without looking at the disk.
pub fn tidy(absolute: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for step in absolute.components() {
        match step {
            Component::ParentDir => drop(tidy.pop()),
            Component::CurDir => {}
            step => tidy.push(step),
        }
    }
    tidy
}
