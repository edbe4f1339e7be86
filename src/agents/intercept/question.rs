//! A call while it is being put to a person.

use std::time::{Duration, Instant};

use super::{Interceptor, JudgedCall, Request};
use crate::agents::inbox::client::Connection;
use crate::agents::inbox::wire::{Ask, Choice, Progress, Reply};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::store::ledger::{Answer, PersonsAnswer};
use crate::store::service::Service;
use crate::store::service::saving::SaveRequest;
use crate::verdict::{Keep, Reason, Verdict};

/// A call that asks. A front end gets the answer, and this acts on it.
pub struct Question<'a> {
    interceptor: &'a mut Interceptor,
    request: &'a Request,
    judged: &'a mut JudgedCall,
    /// As they were when the call came, so that a number always means what the person saw.
    offers: Vec<Offer>,
}

impl<'a> Question<'a> {
    pub(super) fn new(
        interceptor: &'a mut Interceptor,
        request: &'a Request,
        judged: &'a mut JudgedCall,
    ) -> Self {
        Self {
            offers: interceptor.service.offers(&judged.call),
            interceptor,
            request,
            judged,
        }
    }

    pub fn call(&self) -> &Call {
        &self.judged.call
    }

    pub fn decision(&self) -> &Decision {
        &self.judged.decision
    }

    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    pub fn service(&self) -> &Service {
        &self.interceptor.service
    }

    pub fn gate(&mut self) -> Result<Gate> {
        self.interceptor.service.gate_at(&self.judged.call.location)
    }

    /// Acts on a person's answer. After an error, such as a save that failed, the call still asks.
    pub fn settle(&mut self, reply: &Reply) -> Result<()> {
        let asked = self.judged.decision.clone();
        let (answer, decision) = match &reply.choice {
            Choice::Deny { message } => (Answer::No, refused(asked, message.as_deref())),
            // A yes does not outrank a deny that was written while the person was thinking.
            _ if let Some(denial) = self.denial_by_now() => {
                self.judged.decision = denial;
                return Ok(());
            }
            Choice::Allow => (Answer::Once, asked.approved("approved once")),
            Choice::Save { offer, scope } => {
                let saved = self.save(*offer, *scope)?;
                (
                    Answer::Always,
                    asked.approved(format!("approved, and {saved}")),
                )
            }
        };
        self.judged.decision = decision;
        self.judged.answer = Some(PersonsAnswer {
            answer,
            place: reply.place.clone(),
            by: reply.by.clone(),
        });
        Ok(())
    }

    /// Puts the front end's own decision in the place of the ask.
    pub fn close_with(&mut self, decision: Decision) {
        self.judged.decision = decision;
    }

    /// Waits until there is an answer, the policy decides, the time is up, or the call is
    /// withdrawn. Without an inbox, it returns at once.
    pub fn ask_the_inbox(&mut self, is_withdrawn: impl Fn() -> bool) {
        if self.interceptor.waits_for_the_inbox(self.judged) {
            // However the wait fails, the call has had no answer.
            self.wait_at_the_inbox(is_withdrawn).ok();
        }
    }

    fn wait_at_the_inbox(&mut self, is_withdrawn: impl Fn() -> bool) -> Result<()> {
        let end = Instant::now() + Duration::from_secs(self.interceptor.wait);
        let gate = self.gate()?;
        let ask = Ask::new(
            self.interceptor.name,
            self.call(),
            self.decision(),
            &self.offers,
            &gate,
        );
        let mut inbox = Connection::open(&self.service().store().folder, &ask)?;
        while Instant::now() < end {
            let reply = inbox.next_reply()?;
            if is_withdrawn() {
                break;
            }
            let now = self.interceptor.decide(self.request);
            if is_a_denial(&now) || (now.verdict == Verdict::Allow && reply.is_none()) {
                inbox.tell(&Progress::Decided(now.verdict)).ok();
                self.take_new_decision(now);
                break;
            }
            let Some(reply) = reply else {
                continue;
            };
            match self.settle(&reply) {
                Ok(()) => return Ok(inbox.tell(&Progress::Taken)?),
                Err(error) => inbox.tell(&Progress::Failed(error.message().to_owned()))?,
            }
        }
        Ok(())
    }

    /// Like an answer, a new allow may close the prompt that the host shows meanwhile.
    fn take_new_decision(&mut self, mut decision: Decision) {
        if decision.verdict == Verdict::Allow {
            decision.reason = Reason::Approved;
        }
        self.judged.decision = decision;
    }

    fn denial_by_now(&mut self) -> Option<Decision> {
        Some(self.interceptor.decide(self.request)).filter(is_a_denial)
    }

    /// `number` counts from 1.
    fn save(&mut self, number: usize, keep: Option<Keep>) -> Result<String> {
        let Some(offer) = number
            .checked_sub(1)
            .and_then(|index| self.offers.get(index))
        else {
            return Err(Error::new(format!("there is no offer {number}")));
        };
        let request = SaveRequest {
            keep,
            ..SaveRequest::default()
        };
        Ok(self
            .interceptor
            .service
            .save_offer(&self.judged.call, offer, &request)?
            .message)
    }
}

fn is_a_denial(decision: &Decision) -> bool {
    decision.verdict == Verdict::Deny && !decision.awaits_a_person()
}

fn refused(asked: Decision, message: Option<&str>) -> Decision {
    match message.map(str::trim) {
        None | Some("") => asked.refused("the user refused"),
        Some(said) => {
            let mut decision = asked.refused(format!("the user refused: {said}"));
            decision.has_a_persons_words = true;
            decision
        }
    }
}
