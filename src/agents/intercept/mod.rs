//! The one path that a call takes, whichever front end it comes by: judge, ask, record, reply.

pub mod hook;
pub mod job;
pub mod job_file;
pub mod question;

use std::path::{Path, PathBuf};
use std::thread;
use std::thread::JoinHandle;

use job::{Denial, Job, JobNote};
use question::Question;
use serde_json::Map;

use super::hosts::payload::Payload;
use super::inbox::wire::Reply;
use crate::agents::hosts::Host;
use crate::analysis::catalog::is_dialog;
use crate::call::{Call, Location};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::store::ledger::{PersonsAnswer, Record};
use crate::store::service::{Service, Settings};
use crate::store::{NamedPaths, Store, ledger};
use crate::verdict::{Reason, Verdict};
use crate::world::from_home;

/// How a front end wants its calls to be handled, as its flags say.
pub struct Setup {
    /// The ledger's name for whoever makes the calls.
    pub name: &'static str,
    pub rules: Option<PathBuf>,
    pub settings: Settings,
    /// For calls that name no location of their own.
    pub location: Location,
    /// Seconds for which an ask waits for the inbox.
    pub wait: Option<u64>,
    /// True when verdicts are only recorded, and not enforced.
    pub observes: bool,
    /// False when the calls are only being tried out.
    pub records: bool,
}

/// The gate as an agent meets it: inside a job or not, with a wait for the inbox, and with a
/// ledger.
#[derive(Clone)]
pub struct Interceptor {
    service: Service,
    name: &'static str,
    location: Location,
    wait: u64,
    observes: bool,
    records: bool,
    job: Option<Job>,
}

/// A call, as a front end hands it over.
pub struct Request {
    pub call: Call,
    /// Why the call could not be read. It is then denied.
    pub fault: Option<Error>,
    /// For a hook: the payload may stand for more than one call.
    pub sent_by: Option<(Host, Payload)>,
    /// For the proxy: the folders at which its server may start a relative path.
    pub other_folders: Vec<PathBuf>,
    /// True when the ledger has a line for this call already.
    pub is_repeated: bool,
    /// True when the reply will list the call's offers.
    pub wants_offers: bool,
    /// The id for its line in the ledger.
    pub id: String,
    /// What a person has said to it, if the front end has asked by itself.
    pub answer: Option<Reply>,
}

/// A call with its decision.
pub struct JudgedCall {
    pub id: String,
    pub call: Call,
    pub decision: Decision,
    pub answer: Option<PersonsAnswer>,
    /// True when the call goes ahead whatever the decision says.
    pub is_observed: bool,
    /// True when the ledger is to get a line for it.
    pub is_recorded: bool,
}

/// What a front end does with an ask that the inbox has not answered.
#[derive(Clone, Copy, PartialEq)]
pub enum Asks {
    /// Its reply says "ask".
    PassedOn,
    /// It has a prompt of its own. Without an answer, the call is denied.
    Prompted,
    Denied,
}

/// What differs between `check`, a hook, the approver and the proxy.
pub trait FrontEnd {
    fn asks(&self) -> Asks;

    /// Tries to get a person's answer, from the inbox or from its own prompt.
    fn ask(&mut self, question: &mut Question<'_>) -> Result<()>;

    /// Works out the reply before the ledger's line is written. True when that leaves an ask to the
    /// host.
    fn leaves_to_the_host(&mut self, _: &JudgedCall) -> bool {
        false
    }

    fn reply(&mut self, judged: &JudgedCall, service: &mut Service) -> Result<()>;
}

/// What is left once a call has had its reply.
pub struct Handled {
    pub decision: Decision,
    pub record: Option<Record>,
    /// Why the ledger could not be written. That changes no verdict.
    pub ledger_fault: Option<Error>,
}

impl Request {
    pub fn new(call: Call) -> Self {
        Self {
            call,
            fault: None,
            sent_by: None,
            other_folders: Vec::new(),
            is_repeated: false,
            wants_offers: false,
            id: ledger::new_id(),
            answer: None,
        }
    }

    pub fn unreadable(tool: &str, fault: Error) -> Self {
        Self {
            fault: Some(fault),
            ..Self::new(Call::new(tool, Map::new()))
        }
    }
}

impl JudgedCall {
    pub fn may_run(&self) -> bool {
        self.decision.verdict == Verdict::Allow || self.is_observed
    }
}

impl Interceptor {
    /// Inside `callgate run`, the job's settings come before the front end's own.
    pub fn new(mut setup: Setup) -> Result<Self> {
        let mut named = NamedPaths::in_the_environment()?;
        let job = Job::current(&Store::at(named.clone(), None)?);
        if let Some(job) = &job {
            job.apply_to(&mut setup);
            named = job.named.clone().or(named);
        }
        setup.settings.needs_file = setup.rules.is_some();
        let folder = from_home(setup.location.cwd.as_deref().unwrap_or(Path::new(".")));
        setup.location.cwd = std::path::absolute(folder).ok();
        Ok(Self {
            service: Service::new(Store::at(named, setup.rules.as_deref())?, setup.settings),
            name: setup.name,
            location: setup.location,
            wait: setup.wait.unwrap_or(0),
            observes: setup.observes,
            records: setup.records,
            job,
        })
    }

    pub fn service(&mut self) -> &mut Service {
        &mut self.service
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn handle(
        &mut self,
        mut request: Request,
        front_end: &mut impl FrontEnd,
    ) -> Result<Handled> {
        let judged = self.judge(&mut request);
        self.finish(&request, judged, front_end)
    }

    /// See [`Service::begin_a_pass`].
    pub fn begin_a_pass(&mut self, can_save: bool) {
        // Someone in the inbox may save a grant while a call waits.
        if can_save || self.wait > 0 {
            self.service.begin_a_pass();
        } else {
            self.service.begin_a_pass_without_saves();
        }
    }

    /// As `handle`, but a call that waits for a person does so on a thread of its own.
    pub fn handle_without_blocking(
        &mut self,
        mut request: Request,
        mut front_end: impl FrontEnd + Send + 'static,
    ) -> Result<Option<JoinHandle<()>>> {
        let judged = self.judge(&mut request);
        if !self.will_ask(&judged, front_end.asks()) {
            self.finish(&request, judged, &mut front_end)?;
            return Ok(None);
        }
        let mut interceptor = self.clone();
        let waiting = thread::Builder::new().spawn(move || {
            // A client that has gone is noticed by the thread that reads from it.
            interceptor.finish(&request, judged, &mut front_end).ok();
        })?;
        Ok(Some(waiting))
    }

    fn judge(&mut self, request: &mut Request) -> JudgedCall {
        request.call.location = request.call.location.clone().or(&self.location);
        JudgedCall {
            id: request.id.clone(),
            call: request.call.clone(),
            decision: self.decide(request),
            answer: None,
            is_observed: self.observes && self.stop_by_the_floor(request).is_none(),
            is_recorded: self.records,
        }
    }

    fn finish(
        &mut self,
        request: &Request,
        mut judged: JudgedCall,
        front_end: &mut impl FrontEnd,
    ) -> Result<Handled> {
        let mut has_waited = false;
        if let Some(answer) = &request.answer {
            Question::new(self, request, &mut judged).settle(answer)?;
        } else if self.will_ask(&judged, front_end.asks()) {
            self.report_to_the_job(&judged, || {
                JobNote::Waits(judged.id.clone(), Denial::of(&judged.call, CUT_OFF))
            });
            front_end.ask(&mut Question::new(self, request, &mut judged))?;
            has_waited = true;
        }
        if front_end.asks() != Asks::PassedOn {
            judged.decision = judged.decision.unattended();
        }
        let mut record = self.draft(request, &judged);
        let left_to_host = front_end.leaves_to_the_host(&judged);
        if let Some(record) = &mut record {
            record.left_to_host = left_to_host;
        }
        if judged.decision.verdict == Verdict::Deny && !judged.is_observed {
            self.report_to_the_job(&judged, || {
                JobNote::Denied(Denial::of(&judged.call, &judged.decision.message))
            });
        }
        if has_waited {
            self.report_to_the_job(&judged, || JobNote::Ended(judged.id.clone()));
        }
        let ledger_fault = record
            .as_ref()
            .and_then(|record| self.service.append(record).err());
        front_end.reply(&judged, &mut self.service)?;
        Ok(Handled {
            decision: judged.decision,
            record,
            ledger_fault,
        })
    }

    /// The decision by the policy as it is now. A call that waits is judged again by this.
    fn decide(&mut self, request: &Request) -> Decision {
        if self.observes
            && let Some(stop) = self.stop_by_the_floor(request)
        {
            return stop;
        }
        if let Some(fault) = &request.fault {
            return Decision::failure(fault);
        }
        let gate = match self.service.gate_at(&request.call.location) {
            Ok(gate) => gate,
            Err(error) => return Decision::without_a_policy(&error),
        };
        let decision = strictest_reading(request, &gate);
        let is_allowed_by_a_rule =
            decision.verdict == Verdict::Allow && decision.reason != Reason::Yolo;
        if is_allowed_by_a_rule && self.service.settings().is_unattended && is_dialog(&request.call)
        {
            let message = "only a person can answer this tool";
            return Decision::plain(Verdict::Ask, Reason::Unmatched, message).unattended();
        }
        decision
    }

    /// The system files hold even where all else is only observed.
    fn stop_by_the_floor(&mut self, request: &Request) -> Option<Decision> {
        let decision = match (self.service.floor(), &request.fault) {
            (Ok(None), _) => return None,
            (Ok(Some(floor)), None) => strictest_reading(request, &floor),
            (Ok(Some(_)), Some(fault)) => Decision::failure(fault),
            (Err(error), _) => Decision::without_a_policy(&error),
        };
        if decision.verdict == Verdict::Allow {
            None
        } else {
            Some(decision)
        }
    }

    fn will_ask(&self, judged: &JudgedCall, asks: Asks) -> bool {
        let is_prompted = asks == Asks::Prompted && judged.decision.verdict == Verdict::Ask;
        !judged.is_observed && (is_prompted || self.waits_for_the_inbox(judged))
    }

    fn waits_for_the_inbox(&self, judged: &JudgedCall) -> bool {
        self.wait > 0 && judged.decision.awaits_a_person() && !is_dialog(&judged.call)
    }

    fn draft(&self, request: &Request, judged: &JudgedCall) -> Option<Record> {
        if !judged.is_recorded {
            return None;
        }
        let mut record =
            self.service
                .draft(judged.id.clone(), self.name, &judged.call, &judged.decision);
        record.observed = judged.is_observed;
        record.repeated = request.is_repeated;
        if let Some(answer) = &judged.answer {
            record.set_answer(answer.clone());
        }
        Some(record)
    }

    fn report_to_the_job(&self, judged: &JudgedCall, note: impl FnOnce() -> JobNote) {
        if let Some(job) = &self.job
            && judged.is_recorded
        {
            job.report(&note());
        }
    }
}

/// A rule that stops any reading of the payload stops the call.
fn strictest_reading(request: &Request, gate: &Gate) -> Decision {
    let mut readings = Vec::new();
    if let Some((host, payload)) = &request.sent_by {
        readings = host.other_readings(payload, &request.call, gate);
    }
    let mut strictest = if request.wants_offers {
        gate.decide_and_offer(&request.call)
    } else {
        gate.decide(&request.call)
    };
    for reading in readings {
        let decision = gate.decide(&reading);
        if decision.entry.is_some() && decision.verdict >= strictest.verdict {
            strictest = decision;
        }
    }
    // The project, and with it each rule, stays where it is.
    let root = if request.other_folders.is_empty() {
        None
    } else {
        gate.view(&request.call.location).root().map(Path::to_owned)
    };
    for folder in &request.other_folders {
        let mut reading = request.call.clone().with_cwd(folder);
        reading.location.root.clone_from(&root);
        let decision = gate.decide(&reading);
        let is_by_a_stop = decision.entry.as_ref().is_some_and(|entry| !entry.allows());
        if is_by_a_stop
            && (decision.verdict, decision.reason) > (strictest.verdict, strictest.reason)
        {
            strictest = decision;
        }
    }
    strictest
}

const CUT_OFF: &str = "it needed approval, and the agent stopped waiting for the answer";
