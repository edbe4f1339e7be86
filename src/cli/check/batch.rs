//! `callgate check --batch`: one JSON line in, and one out.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::json;
use crate::agents::hosts::reply::Unmatched;
use crate::agents::hosts::{HookEvent, Host, reply};
use crate::agents::inbox::wire::{Choice, Reply};
use crate::agents::intercept::question::Question;
use crate::agents::intercept::{Asks, FrontEnd, Interceptor, JudgedCall, Request};
use crate::agents::mcp::rpc::Fields;
use crate::call::Call;
use crate::cli::output;
use crate::error::{Error, Result};
use crate::input::next_line;
use crate::store::service::Service;
use crate::store::service::saving::{SaveRequest, Saved};
use crate::verdict::Keep;

const INPUT_BYTES: usize = 256 << 10;
const LONGEST_PASS: Duration = Duration::from_millis(200);

/// The loop that answers a program's requests.
pub struct Batch {
    pub interceptor: Interceptor,
    pub can_save: bool,
}

/// `{"save": ...}`: a person has picked one of a call's offers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Save {
    call: Box<RawValue>,
    offer: PickedOffer,
    scope: Option<Keep>,
}

/// An offer, as an earlier answer gave it.
#[derive(Deserialize)]
struct PickedOffer {
    rules: Vec<String>,
}

/// `{"answer": ...}`: a person has said yes or no to a call that asked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenAnswer {
    call: Box<RawValue>,
    allow: bool,
    message: Option<String>,
    ledger_id: Option<String>,
}

/// `{"hook": ...}`: a payload that a host has given to its SDK's hook.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hook {
    host: String,
    payload: Box<RawValue>,
    root: Option<PathBuf>,
    session: Option<String>,
}

/// The batch, as the front end of one line.
struct OneLine<'a> {
    /// The caller's own.
    id: Option<&'a RawValue>,
    is_for_a_client: bool,
    event: Option<HookEvent>,
}

impl Batch {
    pub fn serve(&mut self) -> Result<()> {
        let mut input = io::BufReader::with_capacity(INPUT_BYTES, io::stdin());
        let mut began = Instant::now();
        loop {
            // Lines that arrived together are judged against the disk as it was after they arrived.
            let has_arrived = input.buffer().contains(&b'\n');
            let Some(line) = next_line(&mut input)? else {
                return Ok(());
            };
            if !has_arrived || began.elapsed() > LONGEST_PASS {
                self.interceptor.begin_a_pass(self.can_save);
                began = Instant::now();
            }
            match line {
                // A blank line is no call, so it gets no answer.
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => self.take(&line)?,
                Err(fault) => self.handle(Err(fault), None, None)?,
            }
        }
    }

    fn take(&mut self, line: &str) -> Result<()> {
        let fields = Fields::parse(line).unwrap_or_default();
        let id = fields
            .0
            .iter()
            .find(|(name, _)| name == "id")
            .map(|(_, id)| *id);
        // Beside `tool`, any other key is the caller's own.
        if fields.raw("tool").or(fields.raw("tool_name")).is_none() {
            if let Some(request) = fields.raw("save") {
                return print_outcome(self.save(request), id);
            }
            if let Some(request) = fields.raw("answer") {
                return self.handle(self.read_answer(request), id, None);
            }
            if let Some(request) = fields.raw("hook") {
                return match read_hook(request) {
                    Ok((request, event)) => self.handle(Ok(request), id, Some(event)),
                    Err(fault) => self.handle(Err(fault), id, None),
                };
            }
        }
        self.handle(Call::from_json(line).map(Request::new), id, None)
    }

    fn handle(
        &mut self,
        request: Result<Request>,
        id: Option<&RawValue>,
        event: Option<HookEvent>,
    ) -> Result<()> {
        let mut line = OneLine {
            id,
            is_for_a_client: self.can_save || event.is_some(),
            event,
        };
        let mut request = request.unwrap_or_else(|fault| Request::unreadable("", fault));
        request.wants_offers = true;
        if let Some(fault) = self.interceptor.handle(request, &mut line)?.ledger_fault {
            warn!("warning: {fault}");
        }
        Ok(())
    }

    /// An agent may run `check` unasked, so it must not be able to speak for a person through it.
    fn check_that_it_can_save(&self) -> Result<()> {
        if self.can_save {
            Ok(())
        } else {
            Err(Error::new("this request needs `check --batch --can-save`"))
        }
    }

    fn read_answer(&self, request: &str) -> Result<Request> {
        self.check_that_it_can_save()?;
        let given: GivenAnswer = serde_json::from_str(request)?;
        let choice = if given.allow {
            Choice::Allow
        } else {
            Choice::Deny {
                message: given.message,
            }
        };
        let mut request = Request::new(Call::from_json(given.call.get())?);
        request.answer = Some(Reply {
            choice,
            place: "client".to_owned(),
            by: None,
        });
        if let Some(id) = given.ledger_id {
            request.id = id;
            request.is_repeated = true;
        }
        Ok(request)
    }

    fn save(&mut self, request: &str) -> Result<Saved> {
        self.check_that_it_can_save()?;
        let save: Save = serde_json::from_str(request)?;
        let call = Call::from_json(save.call.get())?.standing_in(self.interceptor.location());
        let service = self.interceptor.service();
        let offer = service.offer_with(&save.offer.rules, &call)?;
        service.save_offer(
            &call,
            &offer,
            &SaveRequest {
                keep: save.scope,
                ..SaveRequest::default()
            },
        )
    }
}

fn read_hook(request: &str) -> Result<(Request, HookEvent)> {
    let hook: Hook = serde_json::from_str(request)?;
    let host = Host::from_str(&hook.host, false).map_err(Error::new)?;
    let mut event = HookEvent::read(hook.payload.get(), Some(host))?;
    let Some(mut call) = event.call.take() else {
        return Err(Error::new(
            "the payload is not that of a call which is still to run",
        ));
    };
    call.location.root = hook.root.or(call.location.root);
    call.location.session = hook.session.or(call.location.session);
    let request = Request {
        sent_by: Some((event.host, event.payload.clone())),
        ..Request::new(call)
    };
    Ok((request, event))
}

fn print_outcome(saved: Result<Saved>, id: Option<&RawValue>) -> Result<()> {
    #[derive(Serialize)]
    struct Outcome<'a> {
        version: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a RawValue>,
        saved: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        scope: Option<Keep>,
        message: String,
    }
    let (scope, message) = match saved {
        Ok(saved) => (Some(saved.keep), saved.message),
        Err(error) => (None, error.to_string()),
    };
    say!(
        "{}",
        output::json(&Outcome {
            version: output::VERSION,
            id,
            saved: scope.is_some(),
            scope,
            message
        })?
    );
    Ok(())
}

impl FrontEnd for OneLine<'_> {
    fn asks(&self) -> Asks {
        Asks::PassedOn
    }

    fn ask(&mut self, question: &mut Question<'_>) -> Result<()> {
        question.ask_the_inbox(|| false);
        Ok(())
    }

    fn reply(&mut self, judged: &JudgedCall, service: &mut Service) -> Result<()> {
        let JudgedCall {
            id, call, decision, ..
        } = judged;
        let mut for_a_client = json::ForAClient::default();
        if self.is_for_a_client && !judged.may_run() {
            for_a_client.refusal = Some(reply::refusal(decision, id));
        }
        if let Some(event) = &self.event
            && judged.may_run()
        {
            for_a_client.left_to_host = judged.is_observed
                || reply::opinion(event, call, decision, Unmatched::Ask, id).is_none();
        }
        say!(
            "{}",
            json::answer(
                self.id,
                judged,
                &json::offers_for(judged, service),
                for_a_client
            )?
        );
        Ok(())
    }
}
