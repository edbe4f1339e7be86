//! What `callgate run` hands down to the hooks and the approver, and how their denials come back.

use std::io::Write;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::verdict::{Audience, Mode};

pub const VARIABLE: &str = "CALLGATE_RUN";
/// Tells `run` that a denial could not be written down. A process that does not expect it ignores it.
pub const LOST_DENIAL: Signal = Signal::URG;

/// The JSON in `CALLGATE_RUN`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    /// Gets a line for each denial. The ledger may be shared, rotated or unwritable.
    pub denials: PathBuf,
    pub rules: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub audience: Option<Audience>,
    pub observes: bool,
    /// Seconds for which an ask waits for the inbox.
    #[serde(default)]
    pub wait: u64,
    /// True when Claude Code sends each call to `callgate mcp`.
    #[serde(default)]
    pub has_approver: bool,
    /// The process of `run`.
    pub pid: Option<i32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Denial {
    pub call: String,
    pub cause: String,
}

impl Job {
    /// The job that this process is part of.
    pub fn current() -> Result<Option<Self>> {
        Ok(std::env::var(VARIABLE)
            .ok()
            .filter(|job| !job.is_empty())
            .map(|job| serde_json::from_str(&job))
            .transpose()?)
    }

    pub fn report(&self, denial: &Denial) {
        let line = serde_json::to_string(denial).unwrap_or_default() + "\n";
        let written = std::fs::File::options()
            .append(true)
            .open(&self.denials)
            .and_then(|mut file| file.write_all(line.as_bytes()));
        if let Some(run) = written
            .err()
            .and(self.pid)
            .filter(|pid| *pid > 0)
            .and_then(Pid::from_raw)
        {
            kill_process(run, LOST_DENIAL).ok();
        }
    }
}
