//! Hearing a person's answers to the host's own prompts, and saving what `learn` allows.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::agents::hosts::payload::{Event, Request};
use crate::agents::hosts::transcript;
use crate::call::Call;
use crate::cli::approvals::grant;
use crate::cli::doorkeeper::Doorkeeper;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::policy::entry::Entry;
use crate::store::ledger::{Answer, PersonsAnswer, Record};
use crate::store::service::Service;
use crate::store::service::saving::grants;
use crate::store::sessions::Asked;
use crate::text::{shell_quoted, visible};
use crate::verdict::{Keep, Learn, Reason, Verdict};

/// A call that ended sooner showed no prompt.
const QUICKEST_PERSON: SignedDuration = SignedDuration::from_millis(300);
/// The host writes the answer down about 150 ms after it has started the hook.
const LOOKS: usize = 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

pub fn expect_answer(keeper: &Doorkeeper, request: &Request, record: Record) -> Result<()> {
    let transcript = request.host.transcript(&request.payload);
    let Some(session) = request
        .call
        .session
        .as_ref()
        .filter(|_| transcript.is_some() || request.host.reports_answers())
    else {
        return Ok(());
    };
    let transcript = transcript.map(|path| {
        let length = path.metadata().map_or(0, |file| file.len());
        (path, length)
    });
    keeper.service.store.note_asked(
        session,
        &Asked {
            record,
            call_id: request.payload.text(&["tool_use_id"]).map(str::to_owned),
            transcript,
        },
    )
}

/// Takes up the answers that have come since the last event. Returns what to tell the person.
pub fn settle(keeper: &mut Doorkeeper, request: &Request) -> Option<String> {
    let mut news = Vec::new();
    for (path, asked) in keeper.service.store.asked(request.call.session.as_ref()?) {
        // Only the process that removes the note acts on it.
        let Some(Some(answer)) = outcome(&asked, request, &keeper.service)
            .filter(|_| std::fs::remove_file(&path).is_ok())
        else {
            continue;
        };
        let (verdict, reason) = if answer == Answer::No {
            (Verdict::Deny, Reason::Refused)
        } else {
            (Verdict::Allow, Reason::Approved)
        };
        let heard = PersonsAnswer {
            answer,
            place: asked.record.host.clone(),
            by: None,
        };
        let line = Record {
            time: Timestamp::now(),
            verdict,
            reason,
            repeated: true,
            observed: false,
            ..asked.record.clone()
        };
        keeper.service.append(&line.with_answer(Some(heard))).ok();
        if asked.record.reason == Reason::Unmatched && !asked.record.truncated && !keeper.observes {
            news.extend(
                learn(&mut keeper.service, &asked.record, answer).unwrap_or_else(|error| {
                    Some(format!(
                        "callgate could not save your answer: {}",
                        visible(error.message())
                    ))
                }),
            );
        }
    }
    (!news.is_empty()).then(|| news.join("\n"))
}

fn outcome(asked: &Asked, request: &Request, service: &Service) -> Option<Option<Answer>> {
    let (payload, id) = (&request.payload, asked.call_id.as_deref());
    if request.host.reports_answers() {
        let answer = payload.0.get("answer").filter(|_| {
            request.event == Event::After && id.is_some() && payload.text(&["tool_use_id"]) == id
        })?;
        return Some(serde_json::from_value(answer.clone()).ok());
    }
    let is_the_call = |call: &Call| {
        let own = &asked.record.call;
        let same = Call::new(&own.tool, call.input.clone());
        call.tool == own.tool.replace('/', "-")
            && service
                .draft(String::new(), "", &same, &Decision::failure(""))
                .call
                == *own
    };
    let ended = payload
        .0
        .get("tool_calls")
        .and_then(|calls| calls.as_array());
    let has_just_ended = ended.is_some_and(|calls| {
        calls
            .iter()
            .any(|call| call.get("tool_use_id").and_then(|own| own.as_str()) == id)
    });
    let is_due =
        has_just_ended && Timestamp::now().duration_since(asked.record.time) > QUICKEST_PERSON;
    (0..if is_due { LOOKS } else { 1 }).find_map(|look| {
        std::thread::sleep(BETWEEN_LOOKS * u32::from(look > 0));
        transcript::outcome(request.host, asked, is_the_call)
    })
}

fn learn(service: &mut Service, record: &Record, answer: Answer) -> Result<Option<String>> {
    let call = record.to_call();
    let gate = service.for_call(&call)?.with_unattended(false);
    let keeps: &[Keep] = match (answer, gate.policy.learn) {
        (Answer::Always, Learn::WhenTold | Learn::Session) => {
            &[Keep::Repo, Keep::Here, Keep::Session]
        }
        (Answer::Once, Learn::Session) => &[Keep::Session],
        _ => return Ok(None),
    };
    let Some(offer) = gate
        .offers(&call)
        .into_iter()
        .next()
        .filter(|_| gate.decide(&call).reason == Reason::Unmatched)
    else {
        return Ok(None);
    };
    let Some((keep, grants)) = keeps
        .iter()
        .find_map(|keep| Some((*keep, grants(&offer, *keep, &gate, &call).ok()?)))
    else {
        return Ok(None);
    };
    let saved = service.save_with_reason(
        &call,
        &offer,
        keep,
        Some(&format!("learnt from your answer in {}", record.host)),
    )?;

    let session = call
        .session
        .as_ref()
        .filter(|_| keep == Keep::Session)
        .map(|id| format!(" --session {}", shell_quoted(id)))
        .unwrap_or_default();
    let revoke = |(rule, scope)| {
        let label = grant::label(&Entry::new(
            Verdict::Allow,
            rule,
            scope,
            &gate.policy.catalog,
        ));
        format!(
            "callgate approvals revoke {}{session}",
            shell_quoted(&label)
        )
    };
    let undo = grants
        .into_iter()
        .map(revoke)
        .collect::<Vec<_>>()
        .join("; ");
    Ok(Some(
        visible(&format!(
            "callgate now allows {} ({saved}). To undo: {undo}",
            offer.label
        ))
        .into_owned(),
    ))
}
