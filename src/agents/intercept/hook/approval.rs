//! `/approval`, as it is typed in an agent.

use serde_json::Value;

use super::learning::way_to_undo;
use crate::agents::hosts::HookEvent;
use crate::agents::hosts::protocol::ApprovalCommand;
use crate::call::Location;
use crate::error::{Error, Result};
use crate::gate::describe;
use crate::store::ledger::{Answer, Record};
use crate::store::service::Service;
use crate::store::service::saving::SaveRequest;
use crate::store::sessions::SetBy;
use crate::store::{grants, ledger};
use crate::text::{shell_quoted, visible};
use crate::verdict::{Mode, Verdict};

/// `None` when the event is no such command.
pub fn reply(service: &mut Service, event: &HookEvent) -> Option<Value> {
    let command = event.host.approval_command(&event.payload, event.event)?;
    let outcome = run(&command, &event.location, service);
    super::session::remember(service, event).ok();
    let said = match outcome {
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
    if command.words == "save" {
        return save(command, session, service);
    }
    let wanted: Mode = command
        .words
        .parse()
        .map_err(|error: Error| error.help("use one of: strict, normal, permissive, save"))?;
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
        Ok(format!(
            "the mode of this session is now {wanted}: {}",
            what_it_does(wanted)
        ))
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
    let refusal = match ledger::last_of_session(&service.store().ledger, session, |record| {
        record.verdict == Verdict::Deny
    }) {
        Some(record) => format!(
            "{} ({}; `callgate review {}`)",
            describe::in_short(&record.to_call()),
            record.reason,
            record.id
        ),
        None => "none".to_owned(),
    };
    let mut lines = vec![format!(
        "the mode of this session is {mode}\nsession grants: {granted}\nlast refusal: {refusal}"
    )];
    lines.extend(
        [Mode::Strict, Mode::Normal, Mode::Permissive]
            .map(|mode| format!("/approval {mode}: {}", what_it_does(mode))),
    );
    lines.push(
        "/approval save: stops asking about calls like the last one that you approved".to_owned(),
    );
    Ok(lines.join("\n"))
}

fn what_it_does(mode: Mode) -> &'static str {
    match mode {
        Mode::Strict => "every call asks, and denies still apply",
        Mode::Normal => "rules decide, and a call that none matches asks",
        Mode::Permissive => "rules decide, and a call that none matches runs",
        Mode::Yolo => "every call runs",
    }
}

/// The "don't ask again" of a prompt that the hook has forced.
fn save(command: &ApprovalCommand, session: &str, service: &mut Service) -> Result<String> {
    let is_a_yes = |record: &Record| matches!(record.answer, Some(Answer::Once | Answer::Always));
    let Some(record) = ledger::last_of_session(&service.store().ledger, session, is_a_yes) else {
        return Err(Error::new(
            "nothing was saved: callgate has heard of no call that you approved in this session",
        )
        .help("in a terminal, `callgate review --last` takes the last call that asked"));
    };
    let call = record.to_call();
    let shown = describe::in_short(&call);
    if command.by == SetBy::Anyone {
        return Err(
            Error::new("nothing was saved, since a model could have sent this")
                .help(format!("run in a terminal: callgate review {}", record.id)),
        );
    }
    let gate = service
        .gate_at(&call.location)?
        .what_if()
        .mode(Mode::Normal)
        .attended();
    if record.truncated {
        return Ok(format!(
            "nothing was saved for `{shown}`: the ledger could not keep all of it"
        ));
    }
    let Some(offer) = gate.offers(&call).into_iter().next() else {
        let why = gate.decide(&call).message;
        return Ok(format!("nothing was saved for `{shown}`: {why}"));
    };
    let saved = service.save_offer(&call, &offer, &SaveRequest::default())?;
    let rules: Vec<_> = saved
        .grants
        .iter()
        .map(|grant| format!("{} {}", grant.rule, grant.scope))
        .collect();
    Ok(visible(&format!(
        "now allows {}: {} ({}). To undo: {}",
        offer.label,
        rules.join(", "),
        saved.message,
        way_to_undo(&saved, &call)
    ))
    .into_owned())
}
