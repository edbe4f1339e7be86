//! `/approval`, as it is typed in an agent.

use serde_json::Value;

use crate::agents::hosts::HookEvent;
use crate::agents::hosts::protocol::ApprovalCommand;
use crate::call::Location;
use crate::error::{Error, Result};
use crate::gate::describe;
use crate::store::service::Service;
use crate::store::sessions::SetBy;
use crate::store::{grants, ledger};
use crate::text::shell_quoted;
use crate::verdict::Mode;

/// `None` when the event is no such command.
pub fn reply(service: &mut Service, event: &HookEvent) -> Option<Value> {
    let command = event.host.approval_command(&event.payload, event.event)?;
    let said = match run(&command, &event.location, service) {
        Ok(said) => said,
        Err(error) => error.to_string(),
    };
    Some(event.host.in_place_of_a_turn(&format!("callgate: {said}")))
}

fn run(command: &ApprovalCommand, location: &Location, service: &mut Service) -> Result<String> {
    let Some(session) = &location.session else {
        return Err(Error::new("the agent named no session"));
    };
    let current = service.gate_at(location)?.mode();
    if command.words.is_empty() {
        return status(session, current, service);
    }
    let wanted: Mode = command.words.parse()?;
    if command.by == SetBy::Anyone && wanted > current {
        let error = Error::new(format!(
            "the mode stays {current}, since a model could have sent this"
        ));
        let line = format!("callgate mode {wanted} --session {}", shell_quoted(session));
        return Err(error.help(format!("to loosen it, run in a terminal: {line}")));
    }
    if command.by == SetBy::Person || wanted < current {
        service.save_session_mode(session, wanted, command.by)?;
    }
    let now = service.gate_at(location)?.mode();
    if now == wanted {
        Ok(format!("the mode of this session is now {wanted}"))
    } else {
        Ok(format!(
            "the mode stays {now}, since the hook or the run was started with `--approval {now}`"
        ))
    }
}

fn status(session: &str, mode: Mode, service: &Service) -> Result<String> {
    let mut granted = Vec::new();
    for grant in &service.saved_grants(Some(session))?.grants.entries {
        if !grant.scope.has_expired() {
            granted.push(grants::subject(grant));
        }
    }
    let granted = if granted.is_empty() {
        "none".to_owned()
    } else {
        granted.join(", ")
    };
    let refusal = match ledger::last_denial(&service.store().ledger, session) {
        Some(record) => format!(
            "{} ({}; `callgate review {}`)",
            describe::in_short(&record.to_call()),
            record.reason,
            record.id
        ),
        None => "none".to_owned(),
    };
    Ok(format!(
        "the mode of this session is {mode}\nsession grants: {granted}\nlast refusal: {refusal}"
    ))
}
