//! What `callgate run` hands down to the hooks and the approver, and how both of those judge and record a call.

use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Shared, render};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::gate::require_autonomy;
use crate::service::Service;
use crate::store::ledger::Record;
use crate::verdict::{Audience, Mode, Verdict};

pub const VARIABLE: &str = "CALLGATE_RUN";

/// The JSON in `CALLGATE_RUN`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    /// Gets a line for each denial. The ledger may be shared, rotated or unwritable.
    pub denials: PathBuf,
    pub rules: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub audience: Option<Audience>,
    pub observes: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Denial {
    pub call: String,
    pub cause: String,
}

/// The gate as an agent meets it.
pub struct Doorkeeper {
    pub service: Service,
    pub observes: bool,
    denials: Option<PathBuf>,
}

impl Doorkeeper {
    pub fn new(mut shared: Shared, observes: bool) -> Result<Self> {
        let job = std::env::var(VARIABLE)
            .ok()
            .filter(|job| !job.is_empty())
            .map(|job| serde_json::from_str::<Job>(&job))
            .transpose()?;
        if let Some(job) = &job {
            shared.unattended = true;
            shared.rules = job.rules.clone().or(shared.rules);
            shared.approval = job.mode.or(shared.approval);
            shared.audience = job.audience.max(shared.audience);
        }
        let job_observes = job.as_ref().is_some_and(|job| job.observes) && require_autonomy("--observe").is_ok();
        Ok(Self { service: shared.service()?, observes: observes || job_observes, denials: job.map(|job| job.denials) })
    }

    /// Neither file can change a verdict, so a failure to write is ignored.
    pub fn record(
        &mut self,
        id: String,
        host: &str,
        call: &Call,
        decision: &Decision,
        told: Option<Verdict>,
        repeated: bool,
    ) {
        self.service
            .append(&Record { observed: self.observes, repeated, ..self.service.draft(id, host, call, decision) })
            .ok();
        if let Some(path) = self.denials.as_ref().filter(|_| told == Some(Verdict::Deny)) {
            let denial = Denial {
                call: render::call(call),
                cause: crate::text::clip(&crate::secret::mask(&decision.message), 400),
            };
            let line = serde_json::to_string(&denial).unwrap_or_default() + "\n";
            std::fs::File::options().append(true).open(path).and_then(|mut file| file.write_all(line.as_bytes())).ok();
        }
    }
}
