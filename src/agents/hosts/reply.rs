//! From a decision to what a host understands. `docs/agents.md` has the table of what each one honours.

use serde_json::Value;

use super::Host;
use super::payload::{Event, Request};
use crate::analysis::catalog::table::DIALOG_TOOLS;
use crate::call::Call;
use crate::gate::decision::{Basis, Decision};
use crate::verdict::{Reason, Verdict};

/// What to tell the host. `None` leaves the call to the host's own flow.
pub type Answer = Option<(Verdict, String)>;

/// `id` is the call's line in the ledger.
pub fn answer(
    request: &Request,
    decision: &Decision,
    asks_when_unmatched: bool,
    id: &str,
) -> Answer {
    match decision.verdict {
        Verdict::Deny => Some((Verdict::Deny, refusal(decision, id))),
        Verdict::Allow if is_the_hosts_to_approve(request, decision) => None,
        Verdict::Allow => Some((Verdict::Allow, format!("callgate: {}", decision.message))),
        // The host is about to prompt already.
        Verdict::Ask if request.event == Event::PermissionRequest => None,
        Verdict::Ask
            if decision.reason == Reason::Unmatched
                && (!asks_when_unmatched || is_dialog(&request.call)) =>
        {
            None
        }
        Verdict::Ask if request.host.can_prompt(request.event) => Some((
            Verdict::Ask,
            format!(
                "callgate: {} (`callgate review {id}` shows more)",
                decision.message
            ),
        )),
        Verdict::Ask => Some((
            Verdict::Deny,
            format!(
                "callgate blocked this call because it needs the user's approval, and a hook cannot prompt here: {}. Do not try another route; tell the user, who can run `callgate review {id}`.",
                decision.message.trim_end_matches('.')
            ),
        )),
    }
}

/// What the agent is told about a deny.
pub fn refusal(decision: &Decision, id: &str) -> String {
    let review = if decision.reason == Reason::Unattended {
        format!(", who can run `callgate review {id}`")
    } else {
        String::new()
    };
    let (reason, message) = (decision.reason, decision.message.trim_end_matches('.'));
    format!(
        "callgate blocked this call ({reason}): {message}.\nDo not try another route to the same result; tell the user{review}."
    )
}

pub fn is_dialog(call: &Call) -> bool {
    DIALOG_TOOLS.contains(&call.tool.to_lowercase())
}

/// Some prompts mean more than "may this run", and an allow must not answer them.
fn is_the_hosts_to_approve(request: &Request, decision: &Decision) -> bool {
    let call = &request.call;
    let is_mcp = crate::rule::tool_name(&call.tool).contains('/');
    // yolo looks at nothing, so it cannot tell a read from a write.
    let is_unexamined = decision.reason == Reason::Yolo;
    is_dialog(call)
        || decision.basis == Basis::DefaultOutside
        || (request.is_planning && (decision.changes_things || is_mcp || is_unexamined))
        || !request.host.may_allow(request.event, call, decision)
}

/// The reply for standard output, if there is one.
pub fn render(host: Host, event: Event, answer: &Answer) -> Option<Value> {
    answer
        .as_ref()
        .map(|(verdict, message)| host.reply(event, *verdict, message))
        .or_else(|| host.no_opinion())
}
