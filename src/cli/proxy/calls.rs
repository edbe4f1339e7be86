//! The client's messages. Each `tools/call` is judged, and the rest pass.

use std::io;
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::strict::{ambiguous_key, repeats_a_key};
use super::{Link, Open, elicitation, locked};
use crate::agents::hosts::reply::refusal;
use crate::agents::inbox::ntfy::random_token;
use crate::cli::doorkeeper::{Case, Doorkeeper};
use crate::cli::rpc::{
    Fields, {self},
};
use crate::gate::decision::Decision;
use crate::store::lines::next_line;
use crate::verdict::Verdict;

/// Starts the ids of the proxy's own requests.
const OURS: &str = "callgate-";
/// From protocol 2026-07-28 on, each request brings these, and a server asks by way of its result.
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const MOST_ASKED: usize = 1_000;

#[derive(Clone)]
pub struct Calls {
    link: Arc<Link>,
    keeper: Doorkeeper,
    /// What `initialize` said.
    can_elicit: bool,
    /// The calls that the client has been asked about, by a token that the server cannot guess.
    asked: Arc<Mutex<IndexMap<String, Held>>>,
}

struct Held {
    id: String,
    line: String,
    case: Case,
    /// The request's own capabilities, if it brought any.
    capabilities: Option<Value>,
}

fn is_call(message: &Fields<'_>) -> bool {
    message
        .get::<String>("method")
        .is_some_and(|method| method.trim().eq_ignore_ascii_case("tools/call"))
}

/// What keeps a message from being passed on as it is.
fn fault_of(message: &Fields<'_>) -> Option<String> {
    let key = ambiguous_key(message, &["jsonrpc", "id", "method", "params"])
        .map(|key| format!("the key `{key}` is ambiguous"));
    key.or(message
        .raw("method")
        .filter(|_| message.get::<String>("method").is_none())
        .map(|_| "the method is not text".to_owned()))
}

impl Calls {
    pub fn new(link: Arc<Link>, keeper: Doorkeeper) -> Self {
        Self {
            link,
            keeper,
            can_elicit: false,
            asked: Arc::default(),
        }
    }

    pub fn serve(&mut self) -> io::Result<()> {
        while let Some(line) = next_line(&mut io::stdin().lock())? {
            match line {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => self.take(&line)?,
                Err(error) => rpc::fail(None, rpc::PARSE_ERROR, error.message())?,
            }
        }
        Ok(())
    }

    fn take(&mut self, line: &str) -> io::Result<()> {
        let message = match Fields::parse(line) {
            Ok(message) => message,
            Err(cause) => {
                return serde_json::from_str(line).map_or_else(
                    |_| rpc::fail(None, rpc::PARSE_ERROR, &format!("bad JSON: {cause}")),
                    |items: Vec<_>| self.take_batch(&items, line),
                );
            }
        };
        let (id, params) = (
            message.id("id"),
            message.get::<Fields<'_>>("params").unwrap_or_default(),
        );
        if let Some(fault) = fault_of(&message) {
            return rpc::fail(id.as_deref(), rpc::INVALID_REQUEST, &fault);
        }
        match (message.get::<String>("method").as_deref(), id) {
            // Nobody could be told of a refusal.
            (_, None) if is_call(&message) => return Ok(()),
            (_, Some(id)) if is_call(&message) => return self.take_call(id, line, &params),
            (None, Some(_)) => {
                if let Some(token) = message
                    .get::<String>("id")
                    .filter(|id| id.starts_with(OURS))
                {
                    let held = locked(&self.asked).shift_remove(&token);
                    return held.map_or(Ok(()), |held| {
                        self.conclude(held, message.get("result").as_ref())
                    });
                }
            }
            (Some("notifications/cancelled"), None) => {
                let id = params.id("requestId").unwrap_or_default();
                if locked(&self.link.open).remove(&id) == Some(Open::Held) {
                    return self.withdraw_question(&id);
                }
            }
            (Some(method), Some(id)) => {
                self.can_elicit |= method == "initialize"
                    && params
                        .get("capabilities")
                        .as_ref()
                        .is_some_and(elicitation::is_offered);
                locked(&self.link.open).insert(
                    id,
                    if method == "tools/list" {
                        Open::Listing
                    } else {
                        Open::Sent
                    },
                );
            }
            _ => {}
        }
        self.link.to_server(line);
        Ok(())
    }

    fn take_batch(&self, items: &[&RawValue], line: &str) -> io::Result<()> {
        let messages: Vec<_> = items
            .iter()
            .map(|item| Fields::parse(item.get()).ok())
            .collect();
        if messages.iter().all(|message| {
            message
                .as_ref()
                .is_some_and(|message| !is_call(message) && fault_of(message).is_none())
        }) {
            self.link.to_server(line);
            return Ok(());
        }
        let refuse = |id: Option<&str>| {
            rpc::error(
                id,
                rpc::INVALID_REQUEST,
                "callgate takes no tool call in a batch; send each by itself",
            )
        };
        let errors: Vec<_> = messages
            .iter()
            .flatten()
            .filter_map(|message| message.id("id"))
            .map(|id| refuse(Some(&id)))
            .collect();
        rpc::send(
            if errors.is_empty() {
                refuse(None)
            } else {
                format!("[{}]", errors.join(","))
            }
            .as_bytes(),
        )
    }

    fn judge(&mut self, params: &Fields<'_>) -> Case {
        let (name, arguments) = (
            params.get::<String>("name"),
            params
                .raw("arguments")
                .filter(|raw| *raw != "null")
                .unwrap_or("{}"),
        );
        let is_ambiguous = || {
            ambiguous_key(params, &["name", "arguments"]).is_some()
                || repeats_a_key(arguments)
                || Fields::parse(arguments)
                    .is_ok_and(|fields| ambiguous_key(&fields, &[]).is_some())
        };
        let cause = match (&name, serde_json::from_str::<Map<_, _>>(arguments)) {
            (Some(name), Ok(input)) if !is_ambiguous() => {
                return self.keeper.judge(self.link.call(name, input));
            }
            (_, Err(cause)) => cause.to_string(),
            (None, _) => "it names no tool".to_owned(),
            _ => "it repeats a key".to_owned(),
        };
        Case::new(
            self.link.call(&name.unwrap_or_default(), Map::new()),
            Decision::failure(format!("the call cannot be read: {cause}")),
        )
    }

    fn take_call(&mut self, id: String, line: &str, params: &Fields<'_>) -> io::Result<()> {
        let capabilities = params
            .get::<Fields<'_>>("_meta")
            .and_then(|meta| meta.get(CAPABILITIES));
        let mut held = Held {
            id,
            line: line.to_owned(),
            case: self.judge(params),
            capabilities,
        };
        locked(&self.link.open).insert(held.id.clone(), Open::Held);
        if let Some(first) = params
            .get::<String>("requestState")
            .and_then(|token| locked(&self.asked).shift_remove(&token))
        {
            return self.take_retry(held, &first, params);
        } else if !self.keeper.would_wait(&held.case) {
            return self.ask_client(held);
        }
        let mut calls = self.clone();
        let wait = move || {
            calls.keeper.consult(&mut held.case, &|| {
                locked(&calls.link.open).get(&held.id) != Some(&Open::Held)
            });
            calls.ask_client(held)
        };
        std::thread::Builder::new().spawn(wait).map(drop)
    }

    /// The call comes again with the person's answer. The server gets it as it first was, under its new id.
    fn take_retry(&mut self, mut held: Held, first: &Held, params: &Fields<'_>) -> io::Result<()> {
        let message = Fields::parse(&first.line)?;
        let first_params = message
            .get::<Fields<'_>>("params")
            .unwrap_or_default()
            .with("_meta", params.raw("_meta"));
        held.line =
            Fields::parse(&message.with("params", Some(&first_params)))?.with("id", Some(&held.id));
        if held.case.call != first.case.call {
            held.case.decision =
                Decision::failure("this is not the call that the user was asked about");
        }
        self.conclude(
            held,
            params
                .get::<Value>("inputResponses")
                .as_ref()
                .and_then(|answers| answers.get("callgate")),
        )
    }

    fn ask_client(&mut self, held: Held) -> io::Result<()> {
        let can_ask = held.case.decision.verdict == Verdict::Ask
            && held
                .capabilities
                .as_ref()
                .map_or(self.can_elicit, elicitation::is_offered);
        let is_wanted = can_ask && locked(&self.link.open).contains_key(&held.id);
        let Some((gate, token)) = is_wanted
            .then(|| {
                self.keeper
                    .service
                    .for_call(&held.case.call)
                    .ok()
                    .zip(random_token().ok())
            })
            .flatten()
        else {
            return self.conclude(held, None);
        };
        let (request, token, id) = (
            elicitation::request(&held.case, &gate),
            format!("{OURS}{token}"),
            held.id.clone(),
        );
        let asks_by_result = held.capabilities.is_some();
        let mut asked = locked(&self.asked);
        let excess = asked.len().saturating_sub(MOST_ASKED);
        asked.drain(..excess);
        asked.insert(token.clone(), held);
        drop(asked);
        if asks_by_result {
            locked(&self.link.open).remove(&id);
            return rpc::reply(
                &id,
                &json!({"resultType": "input_required", "inputRequests": {"callgate": request}, "requestState": token}),
            );
        }
        rpc::send(
            json!({"jsonrpc": "2.0", "id": token, "method": request.get("method"), "params": request.get("params")})
                .to_string()
                .as_bytes(),
        )
    }

    fn withdraw_question(&self, id: &str) -> io::Result<()> {
        let mut asked = locked(&self.asked);
        let question = asked
            .values()
            .position(|held| held.id == id)
            .and_then(|index| asked.shift_remove_index(index));
        question.map_or(Ok(()), |(token, _)| {
            rpc::send(
                json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": token}})
                    .to_string()
                    .as_bytes(),
            )
        })
    }

    fn conclude(
        &mut self,
        Held {
            id,
            line,
            mut case,
            capabilities,
        }: Held,
        answer: Option<&Value>,
    ) -> io::Result<()> {
        if case.decision.verdict == Verdict::Ask {
            elicitation::take(&mut case, answer);
        }
        case.decision = case.decision.unattended();
        let passes = case.decision.verdict == Verdict::Allow;
        let mut open = locked(&self.link.open);
        let is_wanted = open.remove(&id).is_some();
        open.extend((is_wanted && passes).then(|| (id.clone(), Open::Sent)));
        drop(open);
        self.keeper
            .record(&case, &self.keeper.draft(&case), !passes);
        if is_wanted && passes {
            self.link.to_server(&line);
        } else if is_wanted {
            let mut result = rpc::text_result(&refusal(&case.decision, &case.id), true);
            result
                .as_object_mut()
                .zip(capabilities)
                .map(|(result, _)| result.insert("resultType".to_owned(), "complete".into()));
            rpc::reply(&id, &result)?;
        }
        Ok(())
    }
}
