//! Hearing a person's answers to the host's own prompts, and saving what `learn` allows.

use std::path::Path;

use jiff::Timestamp;

use super::prompted;
use crate::agents::hosts::HookEvent;
use crate::agents::hosts::transcript::Outcome;
use crate::agents::intercept::Interceptor;
use crate::call::Call;
use crate::error::Result;
use crate::store::ledger::{Answer, PersonsAnswer, Record};
use crate::store::service::Service;
use crate::store::service::saving::{SaveRequest, Saved};
use crate::store::sessions::Asked;
use crate::store::{Store, grants};
use crate::text::{shell_quoted, visible};
use crate::verdict::{Keep, Learn, Reason, Verdict};

/// Notes a call for which the host may prompt, if the host reveals the answer.
pub fn expect_answer(store: &Store, event: &HookEvent, record: Record) -> Result<()> {
    let (Some(answers), Some(session)) = (event.host.answers(), &event.location.session) else {
        return Ok(());
    };
    let transcript = answers.transcript(&event.payload).map(|path| {
        let length = path.metadata().map_or(0, |file| file.len());
        (path, length)
    });
    let call_id = event.payload.call_id().map(str::to_owned);
    if transcript.is_none() && call_id.is_none() {
        return Ok(());
    }
    store.note_asked(
        session,
        &Asked {
            record,
            call_id,
            transcript,
            prompted: Vec::new(),
        },
    )
}

/// Where the host is about to prompt: adds what its prompt names to the call's note.
pub fn note_the_prompt(service: &Service, event: &HookEvent, call: &Call) {
    let (Some(answers), Some(session)) = (event.host.answers(), &event.location.session) else {
        return;
    };
    let call = service.as_recorded(call);
    let cwd = event.location.cwd.as_deref();
    let mut notes = service.store().asked(session).into_iter();
    if let Some((_, asked)) = notes.rfind(|(_, asked)| {
        asked.record.call == call && asked.record.cwd.as_deref().map(Path::new) == cwd
    }) {
        let prompted = answers.prompted_rules(&event.payload);
        // Without it, only the exact call is learnt.
        service
            .store()
            .note_asked(session, &Asked { prompted, ..asked })
            .ok();
    }
}

pub fn outcome(asked: &Asked, event: &HookEvent, service: &Service) -> Outcome {
    match event.host.answers() {
        Some(answers) => answers.outcome(asked, &event.payload, &|call| service.as_recorded(call)),
        None => Outcome::Open,
    }
}

/// Takes up the answers that have come since the last event. Returns what to tell the person.
pub fn take_answers(interceptor: &mut Interceptor, event: &HookEvent) -> Option<String> {
    let service = &mut interceptor.service;
    let mut news = Vec::new();
    for (note, asked) in service.store().asked(event.location.session.as_ref()?) {
        let outcome = outcome(&asked, event, service);
        // Only the process that removes the note acts on it.
        if outcome == Outcome::Open || std::fs::remove_file(&note).is_err() {
            continue;
        }
        let Outcome::Answered(answer) = outcome else {
            continue;
        };
        service.append(&answered(&asked.record, answer)).ok();
        if asked.record.reason == Reason::Unmatched
            && !asked.record.truncated
            && !interceptor.observes
        {
            match learn(service, &asked, event, answer) {
                Ok(learnt) => news.extend(learnt),
                Err(error) => news.push(format!(
                    "callgate could not save your answer: {}",
                    visible(error.message())
                )),
            }
        }
    }
    if news.is_empty() {
        None
    } else {
        Some(news.join("\n"))
    }
}

/// The ledger's second line for a call.
fn answered(asked: &Record, answer: Answer) -> Record {
    let (verdict, reason) = match answer {
        Answer::No => (Verdict::Deny, Reason::Refused),
        Answer::Once | Answer::Always => (Verdict::Allow, Reason::Approved),
    };
    let mut record = Record {
        time: Timestamp::now(),
        verdict,
        reason,
        repeated: true,
        observed: false,
        left_to_host: false,
        ..asked.clone()
    };
    record.set_answer(PersonsAnswer {
        answer,
        place: asked.host.clone(),
        by: None,
    });
    record
}

/// Returns what to tell the person, if something was saved.
fn learn(
    service: &mut Service,
    asked: &Asked,
    event: &HookEvent,
    answer: Answer,
) -> Result<Option<String>> {
    let record = &asked.record;
    let call = record.to_call();
    let gate = service.gate_at(&call.location)?.what_if().attended();
    let keep = match (answer, gate.policy().learn) {
        (Answer::Always, Learn::WhenTold | Learn::Session) => None,
        (Answer::Once, Learn::Session) => Some(Keep::Session),
        _ => return Ok(None),
    };
    if gate.decide(&call).reason != Reason::Unmatched {
        return Ok(None);
    }
    let mut prompted = asked.prompted.clone();
    if let Some(answers) = event.host.answers()
        && !event.event.gates()
    {
        prompted.extend(answers.prompted_rules(&event.payload));
    }
    let Some(offer) = prompted::widest_offer(&call, &prompted, &gate) else {
        return Ok(None);
    };
    let saved = service.save_offer(
        &call,
        &offer,
        &SaveRequest {
            keep,
            reason: None,
            learnt_in: Some(&record.host),
        },
    )?;
    let news = format!(
        "callgate now allows {} ({}). To undo: {}",
        offer.label,
        saved.message,
        way_to_undo(&saved, &call)
    );
    Ok(Some(visible(&news).into_owned()))
}

pub fn way_to_undo(saved: &Saved, call: &Call) -> String {
    let flag = match &call.location.session {
        Some(session) if saved.keep == Keep::Session => {
            format!(" --session {}", shell_quoted(session))
        }
        _ => String::new(),
    };
    let commands: Vec<_> = saved
        .grants
        .iter()
        .map(|grant| grants::revoke_command(grant) + &flag)
        .collect();
    commands.join("; ")
}
