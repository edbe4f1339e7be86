//! One event of a host's hook. Every host lets a call through when its hook fails, so every failure
//! before a call must block.

mod approval;
mod learning;
mod prompted;
mod session;
mod waiting;

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;
use std::{io, mem};

use serde_json::{Value, json};
use waiting::LastWait;

use super::question::Question;
use super::{Asks, FrontEnd, Interceptor, JudgedCall, Request, Setup};
use crate::agents::confinement::{self, Agreed};
use crate::agents::hosts::protocol::Event;
use crate::agents::hosts::reply::{Opinion, Unmatched};
use crate::agents::hosts::{HookEvent, Host, reply};
use crate::agents::inbox::wire::{Choice, Reply};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::read_call;
use crate::store::service::Service;
use crate::verdict::Verdict;

/// How far the hook has come, for the thread that keeps its deadline.
#[derive(Default)]
pub struct HookState {
    /// Set once the reply is out, or where no call is at stake. From then on, nothing that goes
    /// wrong blocks.
    is_settled: AtomicBool,
    /// Seconds of waiting for a person, which do not count against the deadline.
    grace: AtomicU64,
}

impl HookState {
    pub fn is_settled(&self) -> bool {
        self.is_settled.load(Ordering::SeqCst)
    }

    pub fn grace(&self) -> Duration {
        Duration::from_secs(self.grace.load(Ordering::SeqCst))
    }

    fn settle(&self) {
        self.is_settled.store(true, Ordering::SeqCst);
    }
}

/// The hook, as the front end of one call.
struct HookCall<'a> {
    event: &'a HookEvent,
    unmatched: Unmatched,
    state: &'a HookState,
    wait: u64,
    last_wait: LastWait,
    /// For the person, beside the reply.
    news: Option<String>,
    /// True when the call is allowed only because it is confined.
    needs_the_sandbox: bool,
    opinion: Option<Opinion>,
    /// True once the reply has left the host free to prompt.
    may_be_prompted: bool,
}

/// For a payload that cannot be read: the exit code is the reply.
struct NoReply;

/// Reads a payload from standard input, and replies on standard output. `named` is the host that
/// the command line names.
pub fn answer(
    mut setup: Setup,
    named: Option<Host>,
    unmatched: Unmatched,
    state: &HookState,
) -> Result<()> {
    let event = read_call(io::stdin().lock()).and_then(|text| HookEvent::read(&text, named));
    if event.as_ref().is_ok_and(|event| event.call.is_none()) {
        state.settle();
    }
    if let Some(host) = event.as_ref().map_or(named, |event| Some(event.host)) {
        setup.name = host.name();
    }
    let own_wait = setup.wait.unwrap_or(0);
    let mut interceptor = Interceptor::new(setup)?;
    let mut event = match event {
        Ok(event) => event,
        Err(cause) => {
            let error = Error::new(format!("the payload cannot be read: {}", cause.message()));
            interceptor.handle(Request::unreadable("", error.clone()), &mut NoReply)?;
            return Err(error);
        }
    };
    event.location = event.location.or(&interceptor.location);
    let news = learning::take_answers(&mut interceptor, &event);
    match event.call.take() {
        Some(call) => {
            let unmatched =
                waiting::prepare(&mut interceptor, &event, own_wait).unwrap_or(unmatched);
            let last_wait = LastWait::take(&interceptor, &event);
            let mut hook = HookCall {
                event: &event,
                unmatched,
                state,
                wait: interceptor.wait,
                last_wait,
                news,
                needs_the_sandbox: false,
                opinion: None,
                may_be_prompted: false,
            };
            gate(call, &mut hook, &mut interceptor)?;
        }
        None if event.event == Event::SessionStart => {
            let said = [
                Vec::from_iter(news),
                session::start(&mut interceptor.service, &event),
            ]
            .concat();
            send(None, Some(said.join("\n")).filter(|said| !said.is_empty()))?;
        }
        None if event.event == Event::SessionEnd => {
            session::remember(&interceptor.service, &event)?
        }
        None => send(approval::reply(&mut interceptor.service, &event), news)?,
    }
    // The process is about to end, and freeing a large policy takes a while.
    mem::forget(interceptor);
    Ok(())
}

fn gate(call: Call, hook: &mut HookCall<'_>, interceptor: &mut Interceptor) -> Result<()> {
    let event = hook.event;
    let is_repeated = event.event == Event::PermissionRequest;
    if is_repeated {
        interceptor.service.base().ok();
        learning::note_the_prompt(&interceptor.service, event, &call);
    }
    hook.needs_the_sandbox = find_out_if_confined(&call, event, &mut interceptor.service);
    let mut request = Request {
        sent_by: Some((event.host, event.payload.clone())),
        is_repeated,
        ..Request::new(call)
    };
    if has_a_pass(&request, event, interceptor) {
        request.answer = Some(Reply {
            choice: Choice::Allow,
            place: "callgate allow".to_owned(),
            by: None,
        });
    }
    let handled = interceptor.handle(request, hook)?;
    let is_attended = !interceptor.service.settings().is_unattended;
    if hook.may_be_prompted
        && is_attended
        && !is_repeated
        && let Some(record) = handled.record
    {
        learning::expect_answer(interceptor.service.store(), event, record)?;
    }
    Ok(())
}

/// Tells the service, and returns true if the call passes only for that. Finding out reads the
/// disk, so it is left where no rule would care.
fn find_out_if_confined(call: &Call, event: &HookEvent, service: &mut Service) -> bool {
    if event.host.sandbox().is_none() || !Agreed::exists(service.store()) {
        return false;
    }
    let Ok(gate) = service.gate_at(&call.location) else {
        return false;
    };
    let outside = gate.what_if().attended().decide(call);
    let inside = gate
        .clone()
        .with_confined(true)
        .what_if()
        .attended()
        .decide(call);
    if inside.verdict == outside.verdict
        || !confinement::is_confined(event, call, &outside, &gate, service.store())
    {
        return false;
    }
    service.set_confined(true);
    inside.verdict == Verdict::Allow
}

/// A pass answers an ask, but never the system file's.
fn has_a_pass(request: &Request, event: &HookEvent, interceptor: &mut Interceptor) -> bool {
    let store = interceptor.service.store().clone();
    let Some(session) = event
        .location
        .session
        .as_deref()
        .filter(|session| store.has_passes(session))
    else {
        return false;
    };
    let call_id = event.payload.call_id();
    let continues = store.continues_a_pass(session, &request.call, call_id, request.is_repeated);
    interceptor.decide(request).awaits_a_person()
        && interceptor.stop_by_the_floor(request).is_none()
        && (continues || (!request.is_repeated && store.take_pass(session, &request.call, call_id)))
}

impl FrontEnd for HookCall<'_> {
    fn asks(&self) -> Asks {
        Asks::PassedOn
    }

    fn ask(&mut self, question: &mut Question<'_>) -> Result<()> {
        self.state.grace.store(self.wait, Ordering::SeqCst);
        waiting::ask(question, self.event, &self.last_wait);
        Ok(())
    }

    /// A call that only the sandbox allows gets no opinion, so that the host prompts if that turns
    /// out to be off.
    fn leaves_to_the_host(&mut self, judged: &JudgedCall) -> bool {
        let JudgedCall {
            call, decision, id, ..
        } = judged;
        let is_for_the_sandbox = self.needs_the_sandbox && decision.verdict == Verdict::Allow;
        if !judged.is_observed && !is_for_the_sandbox {
            self.opinion = reply::opinion(self.event, call, decision, self.unmatched, id);
        }
        self.opinion.is_none()
            && decision.verdict == Verdict::Ask
            && !judged.is_observed
            && self.event.event != Event::PermissionRequest
    }

    fn reply(&mut self, judged: &JudgedCall, service: &mut Service) -> Result<()> {
        let HookEvent {
            host,
            event,
            location,
            ..
        } = self.event;
        let opinion = self.opinion.take();
        if let Some(session) = &location.session
            && judged.decision.awaits_a_person()
            && opinion
                .as_ref()
                .is_some_and(|opinion| opinion.verdict == Verdict::Deny)
        {
            // Without the note the call is blocked all the same, and `callgate allow` says that it
            // cannot help.
            service
                .store()
                .note_blocked(session, &judged.id, &judged.call)
                .ok();
        }
        let reply = match &opinion {
            Some(opinion) => Some(host.reply(*event, opinion.verdict, &opinion.message)),
            None => host.no_opinion(),
        };
        send(reply, self.news.take())?;
        self.state.settle();
        self.may_be_prompted = opinion.is_none_or(|opinion| opinion.verdict == Verdict::Ask);
        Ok(())
    }
}

impl FrontEnd for NoReply {
    fn asks(&self) -> Asks {
        Asks::Denied
    }

    fn ask(&mut self, _: &mut Question<'_>) -> Result<()> {
        Ok(())
    }

    fn reply(&mut self, _: &JudgedCall, _: &mut Service) -> Result<()> {
        Ok(())
    }
}

/// `news` is for the person.
fn send(mut reply: Option<Value>, news: Option<String>) -> Result<()> {
    if let Some(news) = news
        && let Value::Object(fields) = reply.get_or_insert(json!({}))
    {
        fields.entry("systemMessage").or_insert(news.into());
    }
    let Some(reply) = reply else {
        return Ok(());
    };
    io::stdout()
        .write_all(format!("{reply}\n").as_bytes())
        .map_err(|cause| Error::new(format!("cannot reply: {cause}")))
}
