//! One `tools/call`, from its arrival until it is passed on or refused.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Instant;

use serde_json::{Value, json};

use super::elicitation;
use super::link::{ClientsAnswer, Link, Open, OpenQuestion, Retry};
use crate::agents::hosts::reply::refusal;
use crate::agents::inbox::ntfy::random_token;
use crate::agents::intercept::question::Question;
use crate::agents::intercept::{Asks, FrontEnd, JudgedCall};
use crate::agents::mcp::rpc::Fields;
use crate::agents::mcp::{progress, rpc};
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::store::service::Service;
use crate::verdict::Verdict;

/// Starts the ids of the proxy's own requests.
pub const TOKEN_PREFIX: &str = "callgate-";
/// Past this many open questions, the oldest counts as unanswered.
const MOST_ASKED: usize = 1_000;

/// The proxy, as the front end of one call.
pub struct HeldCall {
    pub link: Arc<Link>,
    pub id: String,
    /// The request, as the server is to get it.
    pub line: String,
    pub can_elicit: bool,
    /// True from protocol 2026-07-28 on.
    pub asks_by_result: bool,
    /// True where the client expects a task or a resource, and could not read a tool's result.
    pub is_refused_by_an_error: bool,
    pub progress_token: Option<Value>,
}

impl FrontEnd for HeldCall {
    fn asks(&self) -> Asks {
        if self.can_elicit {
            Asks::Prompted
        } else {
            Asks::Denied
        }
    }

    fn ask(&mut self, question: &mut Question<'_>) -> Result<()> {
        let link = self.link.clone();
        let id = self.id.clone();
        let token = self.progress_token.clone();
        progress::reported_during(
            token.as_ref(),
            || link.is_held(&id),
            || self.ask_a_person(question),
        )
    }
    fn reply(&mut self, judged: &JudgedCall, _: &mut Service) -> Result<()> {
        let mut open = self.link.open();
        if open.remove(&self.id).is_none() {
            // The client has cancelled it.
            return Ok(());
        }
        if judged.may_run() {
            let state = if judged.answer.is_some() {
                Open::Approved(Box::new(judged.call.clone()))
            } else {
                Open::Sent
            };
            open.insert(self.id.clone(), state);
            drop(open);
            self.link.to_server(&self.line);
            return Ok(());
        }
        drop(open);
        let refusal = refusal(&judged.decision, &judged.id);
        if self.is_refused_by_an_error {
            return Ok(rpc::fail(Some(&self.id), rpc::REFUSED, &refusal)?);
        }
        let mut result = rpc::error_result(&refusal);
        if self.asks_by_result {
            result.insert("resultType".to_owned(), "complete".into());
        }
        Ok(rpc::reply(&self.id, &result.into())?)
    }
}

impl HeldCall {
    fn ask_a_person(&mut self, question: &mut Question<'_>) -> Result<()> {
        question.ask_the_inbox(|| !self.link.is_held(&self.id));
        if !self.can_elicit
            || question.decision().verdict != Verdict::Ask
            || !self.link.is_held(&self.id)
        {
            return Ok(());
        }
        let start = Instant::now();
        // However asking fails, the call has had no answer.
        let Ok(Some(answer)) = self.ask_the_client(question) else {
            return Ok(());
        };
        if let Some(retry) = &answer.retry {
            self.take_the_place_of(retry)?;
            if retry.call != *question.call() {
                question.close_with(Decision::failure(
                    "this is not the call that the user was asked about",
                ));
                return Ok(());
            }
        }
        match answer
            .result
            .and_then(|result| elicitation::reply_in(&result, start.elapsed()))
        {
            Some(reply) => question.settle(&reply),
            None => Ok(()),
        }
    }
    /// `None` when the question is withdrawn.
    fn ask_the_client(&self, question: &mut Question<'_>) -> Result<Option<ClientsAnswer>> {
        let gate = question.gate()?;
        let params = elicitation::params(question.call(), question.decision(), &gate);
        let token = format!("{TOKEN_PREFIX}{}", random_token()?);
        let (answer_to, answers) = channel();
        let mut asked = self.link.asked();
        if asked.len() >= MOST_ASKED {
            asked.shift_remove_index(0);
        }
        asked.insert(
            token.clone(),
            OpenQuestion {
                request_id: self.id.clone(),
                answer_to,
            },
        );
        drop(asked);
        if self.asks_by_result {
            self.link.open().remove(&self.id);
            let result = json!({
                "resultType": "input_required",
                "inputRequests": {"callgate": {"method": elicitation::METHOD, "params": params}},
                "requestState": token,
            });
            rpc::reply(&self.id, &result)?;
        } else {
            let request = json!({
                "jsonrpc": "2.0",
                "id": token,
                "method": elicitation::METHOD,
                "params": params,
            });
            rpc::send(request.to_string().as_bytes())?;
        }
        Ok(answers.recv().ok())
    }

    /// The server gets the call as it first was, under the retry's id.
    fn take_the_place_of(&mut self, retry: &Retry) -> Result<()> {
        let message = Fields::parse(&self.line)?;
        let params = message
            .get::<Fields<'_>>("params")
            .unwrap_or_default()
            .with("_meta", retry.meta.as_deref());
        self.line =
            Fields::parse(&message.with("params", Some(&params)))?.with("id", Some(&retry.id));
        self.id.clone_from(&retry.id);
        Ok(())
    }
}
