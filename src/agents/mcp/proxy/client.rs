//! The client's messages. Each `tools/call` is judged, and the rest pass.

use std::io;
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::held::{HeldCall, TOKEN_PREFIX};
use super::link::{ClientsAnswer, Link, Open, OpenQuestion, Retry};
use super::{elicitation, strict};
use crate::agents::intercept::{Interceptor, Request};
use crate::agents::mcp::rpc;
use crate::agents::mcp::rpc::Fields;
use crate::error::{Error, Result};
use crate::input::next_line;

/// From protocol 2026-07-28 on, each request brings these, and a server asks by way of its result.
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// The direction from the client to the server.
pub struct FromClient {
    link: Arc<Link>,
    interceptor: Interceptor,
    /// What `initialize` said.
    can_elicit: bool,
}

fn is_call(message: &Fields<'_>) -> bool {
    message
        .get::<String>("method")
        .is_some_and(|method| method.trim().eq_ignore_ascii_case("tools/call"))
}

impl FromClient {
    pub fn new(link: Arc<Link>, interceptor: Interceptor) -> Self {
        Self {
            link,
            interceptor,
            can_elicit: false,
        }
    }

    pub fn serve(&mut self) -> Result<()> {
        while let Some(line) = next_line(&mut io::stdin().lock())? {
            match line {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => self.take_line(&line)?,
                Err(error) => rpc::fail(None, rpc::PARSE_ERROR, error.message())?,
            }
        }
        Ok(())
    }

    fn take_line(&mut self, line: &str) -> Result<()> {
        match Fields::parse(line) {
            Ok(message) => self.take(&message, line),
            Err(cause) => match serde_json::from_str::<Vec<&RawValue>>(line) {
                Ok(items) => Ok(self.take_batch(&items, line)?),
                Err(_) => Ok(rpc::fail(
                    None,
                    rpc::PARSE_ERROR,
                    &format!("bad JSON: {cause}"),
                )?),
            },
        }
    }

    fn take(&mut self, message: &Fields<'_>, line: &str) -> Result<()> {
        let id = message.id("id");
        let params = message.get::<Fields<'_>>("params").unwrap_or_default();
        if let Some(fault) = strict::fault_of(message) {
            return Ok(rpc::fail(id.as_deref(), rpc::INVALID_REQUEST, &fault)?);
        }
        match (message.get::<String>("method").as_deref(), id) {
            // Nobody could be told of a refusal.
            (_, None) if is_call(message) => return Ok(()),
            (_, Some(id)) if is_call(message) => return self.take_call(id, line, &params),
            (None, Some(_)) => {
                if let Some(token) = message.get::<String>("id")
                    && token.starts_with(TOKEN_PREFIX)
                {
                    if let Some(asked) = self.link.asked().shift_remove(&token) {
                        asked
                            .answer_to
                            .send(ClientsAnswer {
                                result: message.get("result"),
                                retry: None,
                            })
                            .ok();
                    }
                    return Ok(());
                }
            }
            (Some("notifications/cancelled"), None) => {
                let id = params.id("requestId").unwrap_or_default();
                if self.link.open().remove(&id) == Some(Open::Held) {
                    return Ok(self.withdraw_question(&id)?);
                }
            }
            (Some(method), Some(id)) => {
                if method == "initialize" {
                    self.can_elicit |= params
                        .get("capabilities")
                        .as_ref()
                        .is_some_and(elicitation::is_offered);
                }
                let open = if method == "tools/list" {
                    Open::Listing
                } else {
                    Open::Sent
                };
                self.link.open().insert(id, open);
            }
            _ => {}
        }
        self.link.to_server(line);
        Ok(())
    }

    fn take_batch(&self, items: &[&RawValue], line: &str) -> io::Result<()> {
        const REFUSAL: &str = "callgate takes no tool call in a batch; send each by itself";
        let messages: Vec<_> = items
            .iter()
            .filter_map(|item| Fields::parse(item.get()).ok())
            .collect();
        let may_pass =
            |message: &Fields<'_>| !is_call(message) && strict::fault_of(message).is_none();
        if messages.len() == items.len() && messages.iter().all(may_pass) {
            self.link.to_server(line);
            return Ok(());
        }
        let mut errors = Vec::new();
        for id in messages.iter().filter_map(|message| message.id("id")) {
            errors.push(rpc::error(Some(&id), rpc::INVALID_REQUEST, REFUSAL));
        }
        if errors.is_empty() {
            return rpc::fail(None, rpc::INVALID_REQUEST, REFUSAL);
        }
        rpc::send(format!("[{}]", errors.join(",")).as_bytes())
    }

    fn take_call(&mut self, id: String, line: &str, params: &Fields<'_>) -> Result<()> {
        let request = self.read_call(params);
        self.link.open().insert(id.clone(), Open::Held);
        if let Some(asked) = self.asked_before(params) {
            let result = params
                .get::<Value>("inputResponses")
                .and_then(|answers| answers.get("callgate").cloned());
            let retry = Retry {
                id,
                call: request.call,
                meta: params.raw("_meta").map(str::to_owned),
            };
            asked
                .answer_to
                .send(ClientsAnswer {
                    result,
                    retry: Some(retry),
                })
                .ok();
            return Ok(());
        }
        let capabilities: Option<Value> = params
            .get::<Fields<'_>>("_meta")
            .and_then(|meta| meta.get(CAPABILITIES));
        let call = HeldCall {
            link: self.link.clone(),
            id,
            line: line.to_owned(),
            can_elicit: capabilities
                .as_ref()
                .map_or(self.can_elicit, elicitation::is_offered),
            asks_by_result: capabilities.is_some(),
        };
        self.interceptor.handle_without_blocking(request, call)?;
        Ok(())
    }

    fn read_call(&self, params: &Fields<'_>) -> Request {
        let name = params.get::<String>("name");
        let cause = match (&name, strict::arguments(params)) {
            (Some(name), Ok(input)) => return Request::new(self.link.call(name, input)),
            (_, Err(cause)) => cause,
            (None, _) => "it names no tool".to_owned(),
        };
        let tool = self.link.call(&name.unwrap_or_default(), Map::new()).tool;
        Request::unreadable(
            &tool,
            Error::new(format!("the call cannot be read: {cause}")),
        )
    }

    /// For a call that comes again, with the person's answer.
    fn asked_before(&self, params: &Fields<'_>) -> Option<OpenQuestion> {
        self.link
            .asked()
            .shift_remove(&params.get::<String>("requestState")?)
    }

    fn withdraw_question(&self, id: &str) -> io::Result<()> {
        let mut asked = self.link.asked();
        let index = asked.values().position(|asked| asked.request_id == id);
        let Some((token, _)) = index.and_then(|index| asked.shift_remove_index(index)) else {
            return Ok(());
        };
        let cancellation = json!({
            "jsonrpc": "2.0",
            "method": "notifications/cancelled",
            "params": {"requestId": token},
        });
        rpc::send(cancellation.to_string().as_bytes())
    }
}
