//! A call's side of the inbox. It saves its own grant, since only it knows its policy and its audience.

use std::io::{BufRead, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::socket;
use super::wire::{
    Ask, Choice, Progress, Reply, {self},
};
use crate::analysis::secret::{Hidden, mask_fields};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::rule::{Rule, ToolName};
use crate::store::ledger::{Answer, PersonsAnswer};
use crate::store::service::Service;
use crate::store::service::saving::grants;
use crate::verdict::{Keep, Reason, Verdict};

/// How often a waiting call looks at the policy, and at whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(200);

pub struct Question<'a> {
    pub host: &'a str,
    pub call: &'a Call,
    pub decision: &'a Decision,
    pub seconds: u64,
    pub is_withdrawn: &'a dyn Fn() -> bool,
}

/// `None` when no answer came, for whatever reason.
pub fn ask(
    service: &mut Service,
    question: &Question<'_>,
) -> Option<(Decision, Option<PersonsAnswer>)> {
    let (call, end) = (
        question.call,
        Instant::now() + Duration::from_secs(question.seconds),
    );
    let stream = socket::connect(&service.store.folder).ok()?;
    stream
        .set_read_timeout(Some(GLANCE))
        .and(stream.set_write_timeout(Some(Duration::from_secs(1))))
        .ok()?;
    let gate = service.for_call(call).ok()?;
    let offers = gate.offers(call);
    let ask = describe(question, &gate, &offers);
    wire::send(&stream, &ask).ok()?;

    let (mut input, mut line) = (BufReader::new(&stream), Vec::new());
    while Instant::now() < end {
        let has_line = match input.read_until(b'\n', &mut line) {
            Ok(0) => return None,
            Ok(_) => true,
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                false
            }
            Err(_) => return None,
        };
        if (question.is_withdrawn)() {
            return None;
        }
        let now = service.decide(call);
        if (now.verdict == Verdict::Allow && !has_line)
            || (now.verdict == Verdict::Deny && !now.awaits_a_person())
        {
            return Some((decided(now, &stream), None));
        }
        if has_line {
            let Reply { choice, place, by } =
                serde_json::from_slice(&std::mem::take(&mut line)).ok()?;
            match act(&choice, call, &ask, &offers, service) {
                Ok((answer, message)) => {
                    wire::send(&stream, &Progress::Taken).ok();
                    let decision = question
                        .decision
                        .clone()
                        .answered(answer != Answer::No, message);
                    return Some((decision, Some(PersonsAnswer { answer, place, by })));
                }
                Err(error) => {
                    wire::send(&stream, &Progress::Failed(error.message().to_owned())).ok()?
                }
            }
        }
    }
    None
}

fn decided(now: Decision, stream: &UnixStream) -> Decision {
    wire::send(stream, &Progress::Decided(now.verdict)).ok();
    // Like an answer, it may close the prompt that the host shows meanwhile.
    if now.verdict == Verdict::Allow {
        Decision {
            reason: Reason::Approved,
            ..now
        }
    } else {
        now
    }
}

fn act(
    choice: &Choice,
    call: &Call,
    ask: &Ask,
    offers: &[Offer],
    service: &mut Service,
) -> Result<(Answer, String)> {
    match choice {
        Choice::Allow => Ok((Answer::Once, "approved once in the inbox".to_owned())),
        Choice::Deny { message } => {
            let said = message
                .as_deref()
                .map(str::trim)
                .filter(|said| !said.is_empty());
            Ok((
                Answer::No,
                said.map_or("the user refused".to_owned(), |said| {
                    format!("the user refused: {said}")
                }),
            ))
        }
        Choice::Save {
            offer: number,
            scope,
        } => {
            let found = offers.iter().zip(&ask.offers).nth(number.wrapping_sub(1));
            let (offer, shown) =
                found.ok_or_else(|| Error::new(format!("there is no offer {number}")))?;
            let keep = scope
                .or(shown.scopes.first().copied())
                .unwrap_or(Keep::Here);
            Ok((
                Answer::Always,
                format!(
                    "approved in the inbox, and {}",
                    service.save(call, offer, keep)?
                ),
            ))
        }
    }
}

fn describe(
    Question {
        host,
        call,
        decision,
        ..
    }: &Question<'_>,
    gate: &Gate,
    offers: &[Offer],
) -> Ask {
    let hidden = Hidden::in_call(call);
    let part = |part: &crate::gate::decision::JudgedPart| wire::Part {
        call: hidden.mask(&part.label),
        verdict: part.verdict,
        does: part.does().into_iter().map(str::to_owned).collect(),
        why: hidden.mask(&part.why()),
    };
    let offer = |offer: &Offer| {
        let fits = |keep: &Keep| {
            (*keep != Keep::Session || call.session.is_some())
                && grants(offer, *keep, gate, call).is_ok()
        };
        wire::Offer {
            label: offer.label.clone(),
            rules: offer.rules.iter().map(Rule::to_string).collect(),
            scopes: [Keep::Repo, Keep::Here, Keep::Session, Keep::Anywhere]
                .into_iter()
                .filter(fits)
                .collect(),
        }
    };
    Ask {
        version: wire::VERSION,
        host: (*host).to_owned(),
        cwd: call
            .cwd
            .clone()
            .or(std::env::current_dir().ok())
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        session: call.session.clone(),
        call: whole(call, gate),
        message: hidden.mask(decision.question()),
        parts: decision
            .parts
            .iter()
            .filter(|part| !part.is_quiet)
            .map(part)
            .collect(),
        offers: offers.iter().map(offer).collect(),
    }
}

/// All that a person approves. Only the model's own description of a command is left out.
pub fn whole(call: &Call, gate: &Gate) -> String {
    let mut call = call.clone();
    mask_fields(&call.tool, &mut call.input);
    let is_shell = gate.policy.catalog.tool_name(&call.tool) == ToolName::Exec;
    let Some(line) = call
        .input
        .get("command")
        .and_then(Value::as_str)
        .filter(|_| is_shell)
        .map(str::to_owned)
    else {
        return call.to_string();
    };
    call.input
        .retain(|name, _| name != "command" && name != "description");
    if call.input.is_empty() {
        line
    } else {
        format!("{line}\n# with {}", Value::from(call.input))
    }
}
