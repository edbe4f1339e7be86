//! What `callgate run` hands down to the hooks and the approver, and how their denials come back.

use std::path::PathBuf;

use indexmap::IndexMap;
use rustix::process::{Pid, kill_process};
use serde::{Deserialize, Serialize};

use super::{Setup, job_file};
use crate::agents::processes;
use crate::agents::signals::LOST_DENIAL;
use crate::analysis::secret::Secrets;
use crate::call::Call;
use crate::gate::describe;
use crate::store::{NamedPaths, Store};
use crate::text::clip;
use crate::verdict::{Audience, Mode};

/// An unattended run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    /// Gets a note of each denial. The ledger may be shared, rotated or unwritable.
    #[serde(skip)]
    pub file: PathBuf,
    /// What the variables of `run` name.
    pub named: NamedPaths,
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
    pub namespace: Option<PathBuf>,
}

/// A denied call and its cause, both in short and without secrets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Denial {
    pub call: String,
    pub cause: String,
}

/// What a front end tells `run` about one call, which it knows by its id in the ledger.
#[derive(Serialize, Deserialize)]
pub enum JobNote {
    Denied(Denial),
    /// Unless `Ended` follows, the call was cut off while it waited, and counts as denied.
    Waits(String, Denial),
    Ended(String),
}

/// The calls that the gate has noted as denied, and then those of the agent's `own_denials` that
/// are not among them.
pub fn denials(notes: &str, own_denials: &[Call]) -> Vec<Denial> {
    let mut denied = Vec::new();
    let mut waiting = IndexMap::new();
    for note in notes
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
    {
        match note {
            JobNote::Denied(denial) => denied.push(denial),
            JobNote::Waits(id, denial) => {
                waiting.insert(id, denial);
            }
            JobNote::Ended(id) => {
                waiting.shift_remove(&id);
            }
        }
    }
    denied.extend(waiting.into_values());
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

impl Denial {
    pub fn of(call: &Call, cause: &str) -> Self {
        Self {
            call: describe::in_short(call),
            cause: clip(&Secrets::in_call(call).mask(cause), 400),
        }
    }
}

impl Job {
    /// The job that this process is part of. Some agents drop or replace the variable, so the
    /// processes above this one are looked at too.
    pub fn current(store: &Store) -> Option<Self> {
        job_file::named()
            .and_then(Self::read)
            .or_else(|| Self::of_an_ancestor(store))
    }

    fn read(file: PathBuf) -> Option<Self> {
        let job = serde_json::from_str(&job_file::first_line(&file)?).ok()?;
        Some(Self { file, ..job })
    }

    fn of_an_ancestor(store: &Store) -> Option<Self> {
        let mut jobs: Vec<_> = job_file::all_in(store)
            .into_iter()
            .filter_map(Self::read)
            .collect();
        jobs.retain(|job| job.namespace == processes::namespace());
        if jobs.is_empty() {
            return None;
        }
        processes::ancestors()
            .into_iter()
            .find_map(|pid| jobs.iter().find(|job| job.pid == pid).cloned())
    }

    pub(super) fn apply_to(&self, setup: &mut Setup) {
        setup.rules = self.rules.clone().or(setup.rules.take());
        setup.settings.is_unattended = true;
        setup.settings.is_autonomous = self.mode == Some(Mode::Yolo);
        setup.settings.mode = self.mode.or(setup.settings.mode);
        setup.settings.audience = setup.settings.audience.max(self.audience);
        // A call that is only being tried out is no part of the job's work.
        if setup.records {
            setup.wait.get_or_insert(self.wait);
            setup.observes |= self.observes;
        }
    }

    pub(super) fn report(&self, note: &JobNote) {
        let is_written = serde_json::to_string(note)
            .is_ok_and(|line| job_file::append(&self.file, &line).is_ok());
        if !is_written
            && matches!(note, JobNote::Denied(_))
            && let Some(run) = i32::try_from(self.pid).ok().and_then(Pid::from_raw)
        {
            kill_process(run, LOST_DENIAL).ok();
        }
    }
}
