//! The gate as an agent meets it: inside a job or not, with a wait for the inbox, and with a ledger.

use super::job::{Denial, Job};
use super::time::Wait;
use super::{Shared, render};
use crate::agents::hosts::reply::is_dialog;
use crate::agents::inbox::client::{
    Question, {self},
};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::gate::require_autonomy;
use crate::store::ledger::{
    PersonsAnswer, Record, {self},
};
use crate::store::service::Service;

#[derive(Clone)]
pub struct Doorkeeper {
    pub service: Service,
    /// The ledger's name for whoever makes the calls.
    pub host: &'static str,
    pub observes: bool,
    /// In seconds.
    pub wait: u64,
    pub job: Option<Job>,
}

/// A call on its way through the gate.
pub struct Case {
    /// Of its line in the ledger.
    pub id: String,
    pub call: Call,
    pub decision: Decision,
    pub heard: Option<PersonsAnswer>,
}

impl Case {
    pub fn new(call: Call, decision: Decision) -> Self {
        Self {
            id: ledger::new_id(),
            call,
            decision,
            heard: None,
        }
    }
}

impl Doorkeeper {
    pub fn new(mut shared: Shared, host: &'static str, observes: bool, wait: Wait) -> Result<Self> {
        let job = Job::current()?;
        if let Some(job) = &job {
            shared.unattended = true;
            shared.rules = job.rules.clone().or(shared.rules);
            shared.approval = job.mode.or(shared.approval);
            shared.audience = job.audience.max(shared.audience);
        }
        let job_observes =
            job.as_ref().is_some_and(|job| job.observes) && require_autonomy("--observe").is_ok();
        let wait = wait
            .seconds
            .or(job.as_ref().map(|job| job.wait))
            .unwrap_or(0);
        Ok(Self {
            service: shared.service()?,
            host,
            observes: observes || job_observes,
            wait,
            job,
        })
    }

    pub fn judge(&mut self, call: Call) -> Case {
        let decision = self.service.decide(&call);
        Case::new(call, decision)
    }

    pub fn would_wait(&self, case: &Case) -> bool {
        self.wait > 0 && !self.observes && case.decision.awaits_a_person() && !is_dialog(&case.call)
    }

    /// Puts an ask to the inbox. Without an answer, the case stays as it is.
    pub fn consult(&mut self, case: &mut Case, is_withdrawn: &dyn Fn() -> bool) {
        let question = Question {
            host: self.host,
            call: &case.call,
            decision: &case.decision,
            seconds: self.wait,
            is_withdrawn,
        };
        if let Some(answer) = self
            .would_wait(case)
            .then(|| client::ask(&mut self.service, &question))
            .flatten()
        {
            (case.decision, case.heard) = answer;
        }
    }

    pub fn draft(&self, case: &Case) -> Record {
        let record = self
            .service
            .draft(case.id.clone(), self.host, &case.call, &case.decision);
        Record {
            observed: self.observes,
            ..record
        }
        .with_answer(case.heard.clone())
    }

    /// The ledger cannot change a verdict, so a failure to write it is ignored.
    pub fn record(&self, case: &Case, record: &Record, was_denied: bool) {
        if let Some(job) = self.job.as_ref().filter(|_| was_denied) {
            let cause =
                crate::analysis::secret::Hidden::in_call(&case.call).mask(&case.decision.message);
            job.report(&Denial {
                call: render::call(&case.call),
                cause: crate::text::clip(&cause, 400),
            });
        }
        self.service.append(record).ok();
    }
}
