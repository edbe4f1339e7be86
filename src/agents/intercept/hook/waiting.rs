//! At which of a host's events a call waits for the inbox, and for how long.

use serde_json::json;

use super::learning;
use crate::agents::hosts::HookEvent;
use crate::agents::hosts::protocol::{Event, TIMEOUT_SECONDS};
use crate::agents::hosts::reply::Unmatched;
use crate::agents::hosts::transcript::Outcome;
use crate::agents::intercept::Interceptor;
use crate::agents::intercept::question::Question;
use crate::call::Call;
use crate::store::digest;
use crate::verdict::Reason;

/// Seconds that a job's wait leaves between its end and the host's time-out.
const MARGIN: u64 = 10;

/// What came of the wait of the session's previous call. Some hosts ask twice about one call.
pub struct LastWait(Option<String>);

impl LastWait {
    /// Each call clears what the one before it left, so an approval counts for one run.
    pub fn take(interceptor: &Interceptor, event: &HookEvent) -> Self {
        match &event.location.session {
            Some(session) if interceptor.wait > 0 => Self(
                interceptor
                    .service
                    .store()
                    .take_last_wait(session)
                    .unwrap_or_default(),
            ),
            _ => Self(None),
        }
    }

    fn was(&self, call: &Call, ending: &str) -> bool {
        self.0 == Some(outcome(call, ending))
    }
}

/// The host may describe a command anew each time, so only the command itself counts.
fn outcome(call: &Call, ending: &str) -> String {
    let folder = call.location.cwd.as_ref().map(|cwd| cwd.to_string_lossy());
    let input = call
        .input
        .get("command")
        .cloned()
        .unwrap_or_else(|| call.input.clone().into());
    format!(
        "{} {ending}",
        digest(&json!([folder, call.tool, input]).to_string())
    )
}

/// Sets the wait for this event. It returns `Ask` when every ask must be passed on as one, for the
/// job's approver to take up.
pub fn prepare(
    interceptor: &mut Interceptor,
    event: &HookEvent,
    own_wait: u64,
) -> Option<Unmatched> {
    match &interceptor.job {
        Some(job)
            if job.wait > 0
                && job.has_approver
                && event.host.hands_asks_to_the_approver(event.event) =>
        {
            interceptor.wait = 0;
            interceptor.service.set_unattended(false);
            return Some(Unmatched::Ask);
        }
        // The host's time-out was set for the hook's own wait, and a call that outlasts it goes
        // through.
        Some(job) if job.wait > 0 => {
            interceptor.wait = job.wait.min(own_wait + TIMEOUT_SECONDS - MARGIN)
        }
        _ => {
            let is_attended = !interceptor.service.settings().is_unattended;
            if interceptor.wait > 0
                && is_attended
                && event.host.waits_beside_its_prompt(event.event)
            {
                interceptor.wait = 0;
            }
        }
    }
    None
}

pub fn ask(question: &mut Question<'_>, event: &HookEvent, last_wait: &LastWait) {
    let Some(session) = &event.location.session else {
        return question.ask_the_inbox(|| false);
    };
    if event.event != Event::PermissionRequest {
        question.ask_the_inbox(|| false);
        let ending = if question.decision().reason == Reason::Approved {
            "approved"
        } else {
            "unapproved"
        };
        question
            .service()
            .store()
            .keep_last_wait(session, outcome(question.call(), ending))
            .ok();
    } else if last_wait.was(question.call(), "approved") {
        question.close_with(
            question
                .decision()
                .clone()
                .approved("approved in the inbox"),
        );
    } else if !last_wait.was(question.call(), "unapproved") {
        ask_beside_the_hosts_prompt(question, event, session);
    }
}

/// An answer in the host's own prompt withdraws the call from the inbox.
fn ask_beside_the_hosts_prompt(question: &mut Question<'_>, event: &HookEvent, session: &str) {
    let service = question.service().clone();
    let call = service.as_recorded(question.call());
    let noted = service
        .store()
        .asked(session)
        .into_iter()
        .rfind(|(_, asked)| asked.record.call == call);
    question.ask_the_inbox(|| match &noted {
        Some((note, asked)) => {
            !note.exists() || learning::outcome(asked, event, &service) != Outcome::Open
        }
        None => false,
    });
}
