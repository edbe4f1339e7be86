//! At which of a host's events a call waits for the inbox, and for how long.

use crate::agents::hosts::payload::{Event, Request};
use crate::agents::hosts::protocol::TIMEOUT_SECONDS;
use crate::agents::hosts::{Host, transcript};
use crate::cli::doorkeeper::{Case, Doorkeeper};
use crate::cli::time::Wait;
use crate::store::digest;
use crate::store::ledger::Record;
use crate::verdict::Reason;

/// Sets the wait for this event. True when an ask must be passed on as one, for the job's approver to take up.
pub fn prepare(keeper: &mut Doorkeeper, request: &Request, own: Wait) -> bool {
    let job = keeper.job.as_ref().filter(|job| job.wait > 0);
    if job.is_some_and(|job| job.has_approver)
        && request.host == Host::Claude
        && request.event == Event::BeforeTool
    {
        (keeper.wait, keeper.service.settings.is_unattended) = (0, false);
        return true;
    } else if let Some(job) = job {
        // The host's time-out was set for the hook's own wait, and a call that outlasts it goes through.
        keeper.wait = job
            .wait
            .min(own.seconds.unwrap_or(0) + TIMEOUT_SECONDS - 10);
    } else if keeper.wait > 0
        && !keeper.service.settings.is_unattended
        && request.host.waits_beside_its_prompt(request.event)
    {
        keeper.wait = 0;
    }
    false
}

pub fn consult(keeper: &mut Doorkeeper, request: &Request, case: &mut Case) {
    if keeper.wait == 0 {
        return;
    }
    let (store, would_wait) = (keeper.service.store.clone(), keeper.would_wait(case));
    let Some(session) = &request.call.session else {
        return keeper.consult(case, &|| false);
    };
    let call = &request.call;
    let what = call
        .input
        .get("command")
        .map_or_else(|| call.to_string(), ToString::to_string);
    let outcome = |is_approved: bool| {
        Some(format!(
            "{} {is_approved}",
            digest(&format!("{:?} {} {what}", call.cwd, call.tool))
        ))
    };
    // Each call clears what the one before it left, so an approval holds for one run.
    let before = store.swap_last_wait(session, None).ok().flatten();
    if !would_wait {
        return;
    }
    if request.event != Event::PermissionRequest {
        keeper.consult(case, &|| false);
        store
            .swap_last_wait(session, outcome(case.decision.reason == Reason::Approved))
            .ok();
    } else if before == outcome(true) {
        case.decision = case
            .decision
            .clone()
            .answered(true, "approved in the inbox".to_owned());
    } else if before != outcome(false) {
        let Record { call, .. } = keeper.draft(case);
        let own = store
            .asked(session)
            .into_iter()
            .rfind(|(_, asked)| asked.record.call == call);
        let is_answered_there = || {
            own.as_ref().is_some_and(|(path, asked)| {
                !path.exists() || transcript::outcome(request.host, asked, |_| false).is_some()
            })
        };
        keeper.consult(case, &is_answered_there);
    }
}
