//! What `callgate run` hands down to the hooks and the approver, and how their denials come back.

use std::fs::File;
use std::io;
use std::io::Write;
use std::path::PathBuf;

use rustix::process::{Pid, kill_process};
use serde::{Deserialize, Serialize};

use super::Setup;
use crate::agents::signals::LOST_DENIAL;
use crate::analysis::secret::Secrets;
use crate::call::Call;
use crate::error::Result;
use crate::gate::{describe, require_autonomy};
use crate::text::clip;
use crate::verdict::{Audience, Mode};

pub const VARIABLE: &str = "CALLGATE_RUN";

/// An unattended run. It is the JSON in `CALLGATE_RUN`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    /// Gets a line for each denial. The ledger may be shared, rotated or unwritable.
    pub denials: PathBuf,
    pub rules: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub audience: Audience,
    pub observes: bool,
    /// Seconds for which an ask waits for the inbox.
    pub wait: u64,
    /// True when the agent sends each call to `callgate mcp`.
    pub has_approver: bool,
    /// The process of `run`.
    pub pid: u32,
}

/// A denied call and its cause, both in short and without secrets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Denial {
    pub call: String,
    pub cause: String,
}

impl Denial {
    pub fn of(call: &Call, cause: &str) -> Self {
        Self {
            call: describe::in_short(call),
            cause: clip(&Secrets::in_call(call).mask(cause), 400),
        }
    }
}

impl Job {
    /// The job that this process is part of.
    pub fn current() -> Result<Option<Self>> {
        match std::env::var(VARIABLE) {
            Ok(json) if !json.is_empty() => Ok(Some(serde_json::from_str(&json)?)),
            _ => Ok(None),
        }
    }

    pub(super) fn apply_to(&self, setup: &mut Setup) {
        setup.rules = self.rules.clone().or(setup.rules.take());
        setup.settings.is_unattended = true;
        setup.settings.mode = self.mode.or(setup.settings.mode);
        setup.settings.audience = setup.settings.audience.max(self.audience);
        // A call that is only being tried out is no part of the job's work.
        if setup.records {
            setup.wait.get_or_insert(self.wait);
            setup.observes |= self.observes && require_autonomy("--observe").is_ok();
        }
    }

    pub(super) fn report(&self, denial: &Denial) {
        if self.write_down(denial).is_err()
            && let Some(run) = i32::try_from(self.pid).ok().and_then(Pid::from_raw)
        {
            kill_process(run, LOST_DENIAL).ok();
        }
    }

    fn write_down(&self, denial: &Denial) -> io::Result<()> {
        let line = serde_json::to_string(denial)? + "\n";
        File::options()
            .append(true)
            .open(&self.denials)?
            .write_all(line.as_bytes())
    }
}

/// What the gate wrote down as denied, and then those of the agent's `own_denials` that are not
/// among them.
pub fn denials(written: &str, own_denials: &[Call]) -> Vec<Denial> {
    let mut denied: Vec<Denial> = written
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    let by_the_gate = denied.len();
    for call in own_denials {
        let denial = Denial::of(call, "denied by Claude Code");
        if !denied
            .iter()
            .take(by_the_gate)
            .any(|known| known.call == denial.call)
        {
            denied.push(denial);
        }
    }
    denied
}
