//! The client's messages. Each `tools/call` is judged, and so is a `resources/read` of a file. The
//! rest pass.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::folders::{Folders, path_in};
use super::held::{HeldCall, TOKEN_PREFIX};
use super::link::{ClientsAnswer, Link, Open, OpenQuestion, Retry};
use super::{elicitation, strict};
use crate::agents::inbox::wire::{Choice, Reply};
use crate::agents::intercept::{Interceptor, Request};
use crate::agents::mcp::incoming::{Incoming, Unreadable};
use crate::agents::mcp::rpc::Fields;
use crate::agents::mcp::{incoming, progress, rpc};
use crate::call::Call;
use crate::error::{Error, Result};

/// From protocol 2026-07-28 on, each request brings these, and a server asks by way of its result.
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// The direction from the client to the server.
pub struct FromClient {
    link: Arc<Link>,
    interceptor: Interceptor,
    folders: Folders,
    /// What `initialize` said.
    can_elicit: bool,
}

fn is_call(message: &Fields<'_>) -> bool {
    has_method(message, "tools/call") || file_to_read(message).is_some()
}

fn has_method(message: &Fields<'_>, name: &str) -> bool {
    message
        .get::<String>("method")
        .is_some_and(|method| method.trim().eq_ignore_ascii_case(name))
}

fn file_to_read(message: &Fields<'_>) -> Option<String> {
    if !has_method(message, "resources/read") {
        return None;
    }
    path_in(&message.get::<Fields<'_>>("params")?.get::<String>("uri")?)
}

impl FromClient {
    pub fn new(link: Arc<Link>, interceptor: Interceptor, folders: Folders) -> Self {
        Self {
            link,
            interceptor,
            folders,
            can_elicit: false,
        }
    }

    pub fn serve(&mut self) -> Result<()> {
        while let Some(incoming) = incoming::next(&mut io::stdin().lock())? {
            match incoming {
                Incoming::Line(line) if line.is_empty() => {}
                Incoming::Line(line) => self.take_line(&line)?,
                Incoming::Unreadable(message) => self.refuse(message)?,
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
            (_, Some(id)) if is_call(message) => return self.take_call(id, line, message, &params),
            (None, Some(_)) => {
                self.folders
                    .add_roots(&message.get("result").unwrap_or_default());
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
            (Some(_), Some(_)) => self.note_request(message),
            _ => {}
        }
        self.link.to_server(line);
        Ok(())
    }

    fn take_batch(&mut self, items: &[&RawValue], line: &str) -> io::Result<()> {
        const REFUSAL: &str = "callgate takes no tool call in a batch; send each by itself";
        let messages: Vec<_> = items
            .iter()
            .filter_map(|item| Fields::parse(item.get()).ok())
            .collect();
        let may_pass =
            |message: &Fields<'_>| !is_call(message) && strict::fault_of(message).is_none();
        if messages.len() == items.len() && messages.iter().all(may_pass) {
            for message in &messages {
                self.note_request(message);
            }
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

    fn take_call(
        &mut self,
        id: String,
        line: &str,
        message: &Fields<'_>,
        params: &Fields<'_>,
    ) -> Result<()> {
        let file = file_to_read(message);
        let is_refused_by_an_error = file.is_some()
            || params
                .get::<Value>("task")
                .is_some_and(|task| !task.is_null());
        let mut request = match file {
            Some(path) => {
                let input = Map::from_iter([("path".to_owned(), path.into())]);
                Request::new(Call::new("read", input).standing_in(&self.link.location))
            }
            None => self.read_call(params),
        };
        let answers: Option<Map<String, Value>> = params.get("inputResponses");
        for answer in answers.iter().flat_map(Map::values) {
            self.folders.add_roots(answer);
        }
        request.other_folders.clone_from(&self.folders.0);
        self.link.open().insert(id.clone(), Open::Held);
        if let Some(asked) = self.asked_before(params) {
            let result = answers.and_then(|answers| answers.get("callgate").cloned());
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
        let state: Option<String> = params.get("requestState");
        if (state.is_some() || answers.is_some())
            && self.link.resume(state.as_deref(), &request.call)
        {
            request.is_repeated = true;
            request.answer = Some(Reply {
                choice: Choice::Allow,
                place: "client".to_owned(),
                by: None,
            });
        }
        self.hold(
            request,
            HeldCall {
                is_refused_by_an_error,
                ..self.held_call(id, line, params)
            },
        )
    }

    fn hold(&mut self, request: Request, call: HeldCall) -> Result<()> {
        if let Some(thread) = self.interceptor.handle_without_blocking(request, call)? {
            self.link.add_waiting(thread);
        }
        Ok(())
    }

    fn held_call(&self, id: String, line: &str, params: &Fields<'_>) -> HeldCall {
        let capabilities: Option<Value> = params
            .get::<Fields<'_>>("_meta")
            .and_then(|meta| meta.get(CAPABILITIES));
        HeldCall {
            link: self.link.clone(),
            id,
            line: line.to_owned(),
            can_elicit: capabilities
                .as_ref()
                .map_or(self.can_elicit, elicitation::is_offered),
            asks_by_result: capabilities.is_some(),
            is_refused_by_an_error: false,
            progress_token: progress::token_in(params),
        }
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
        rpc::notify("notifications/cancelled", &json!({"requestId": token}))
    }

    fn refuse(&mut self, message: Unreadable) -> Result<()> {
        match message.id {
            Some(id) if message.is_a_call => {
                self.link.open().insert(id.clone(), Open::Held);
                let request =
                    Request::unreadable(&self.link.call("", Map::new()).tool, message.fault);
                self.hold(
                    request,
                    HeldCall {
                        is_refused_by_an_error: true,
                        ..self.held_call(id, "", &Fields::default())
                    },
                )
            }
            id => Ok(rpc::fail(
                id.as_deref(),
                rpc::PARSE_ERROR,
                message.fault.message(),
            )?),
        }
    }

    /// For a request that passes unjudged.
    fn note_request(&mut self, message: &Fields<'_>) {
        let (Some(method), Some(id)) = (message.get::<String>("method"), message.id("id")) else {
            return;
        };
        let params: Value = message.get("params").unwrap_or_default();
        let open = match method.as_str() {
            "initialize" => {
                self.can_elicit |= params
                    .get("capabilities")
                    .is_some_and(elicitation::is_offered);
                self.link.has_greeted.store(true, Ordering::SeqCst);
                Open::Greeting
            }
            "tools/list" => Open::Listing,
            "subscriptions/listen"
                if params.pointer("/notifications/toolsListChanged")
                    == Some(&Value::Bool(true)) =>
            {
                Open::Subscription
            }
            _ => Open::Sent,
        };
        self.link.open().insert(id, open);
    }
}
