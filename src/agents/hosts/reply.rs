//! From a decision to what a host is told. `docs/agents.md` has the table of what each one does.

use super::HookEvent;
use crate::agents::hosts::protocol::Event;
use crate::analysis::catalog::is_dialog;
use crate::call::Call;
use crate::gate::basis::Basis;
use crate::gate::decision::Decision;
use crate::rule::tool_name;
use crate::verdict::{Reason, Verdict};

const NO_OTHER_ROUTE: &str = "Do not try another route to the same result; tell the user";

/// What to do with a call that no rule matches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Unmatched {
    /// Leave it to the host if that will prompt, and ask otherwise
    #[default]
    Auto,
    /// Leave it to the host's own modes, settings and reviewer
    Host,
    /// Force a prompt
    Ask,
}

/// A verdict that a host can act on, and the words that go with it.
pub struct Opinion {
    pub verdict: Verdict,
    pub message: String,
}

/// `None` leaves the call to the host's own flow. `id` is the call's line in the ledger.
pub fn opinion(
    event: &HookEvent,
    call: &Call,
    decision: &Decision,
    unmatched: Unmatched,
    id: &str,
) -> Option<Opinion> {
    let is_left_to_the_host = || {
        decision.reason == Reason::Unmatched
            && match unmatched {
                _ if is_dialog(call) => true,
                Unmatched::Auto => !event
                    .host
                    .approves_by_itself(&event.payload, call, decision),
                Unmatched::Host => true,
                Unmatched::Ask => false,
            }
    };
    let said = &decision.message;
    let (verdict, message) = match decision.verdict {
        Verdict::Deny => (Verdict::Deny, refusal(decision, id)),
        Verdict::Allow if is_the_hosts_to_approve(event, call, decision) => return None,
        Verdict::Allow => (Verdict::Allow, format!("callgate: {said}")),
        // The host is about to prompt already.
        Verdict::Ask if event.event == Event::PermissionRequest => return None,
        Verdict::Ask if is_left_to_the_host() => return None,
        Verdict::Ask if event.host.can_prompt(event.event) => (
            Verdict::Ask,
            format!("callgate: {said} (`callgate review {id}` shows more)"),
        ),
        Verdict::Ask => (Verdict::Deny, cannot_prompt(said.trim_end_matches('.'), id)),
    };
    Some(Opinion { verdict, message })
}

fn cannot_prompt(question: &str, id: &str) -> String {
    format!(
        "callgate blocked this call because it needs the user's approval, \
         and a hook cannot prompt here: {question}. \
         Do not try another route; tell the user, who can let it through once with `callgate allow {id}`, or save a rule with `callgate review {id}`."
    )
}

/// What the agent is told about a call that does not run.
pub fn refusal(decision: &Decision, id: &str) -> String {
    let reason = decision.reason;
    let mut message = decision.message.trim_end_matches('.').to_owned();
    if decision.verdict == Verdict::Ask {
        message = format!("it needs the user's approval: {message}");
    }
    let next_step = if reason == Reason::Unattended {
        format!("{NO_OTHER_ROUTE}, who can run `callgate review {id}`")
    } else if decision.has_a_persons_words {
        "If that names another way, take it; otherwise tell the user".to_owned()
    } else {
        NO_OTHER_ROUTE.to_owned()
    };
    format!("callgate blocked this call ({reason}): {message}.\n{next_step}.")
}

/// Some prompts mean more than "may this run", and an allow must not answer them.
fn is_the_hosts_to_approve(event: &HookEvent, call: &Call, decision: &Decision) -> bool {
    let is_mcp = tool_name(&call.tool).contains('/');
    // yolo looks at nothing, so it cannot tell a read from a write.
    let may_change_things = decision.changes_things || is_mcp || decision.reason == Reason::Yolo;
    is_dialog(call)
        || decision.basis == Basis::DefaultOutside
        || (event.payload.is_planning() && may_change_things)
        || !event.host.may_allow(event.event, call, decision)
}
