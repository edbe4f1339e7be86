//! The approver for `claude -p --permission-prompt-tool`.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;
use std::{io, thread};

use serde_json::{Map, Value, json};
use signal_hook::iterator::Signals;

use super::incoming::{Incoming, Unreadable};
use super::rpc::Fields;
use super::{incoming, progress, rpc};
use crate::agents::hosts::claude;
use crate::agents::hosts::claude::headless::APPROVER_TOOL;
use crate::agents::hosts::reply::refusal;
use crate::agents::intercept::question::Question;
use crate::agents::intercept::{Asks, FrontEnd, Interceptor, JudgedCall, Request, Setup};
use crate::agents::signals::{STOPS, not_ignored};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::store::ledger;
use crate::store::service::Service;

/// Newest first. 2025-03-26 is left out, because it alone requires batches.
const VERSIONS: [&str; 3] = ["2025-11-25", "2025-06-18", "2024-11-05"];

/// A tool call that waits for approval.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Arguments {
    /// The tool's name.
    tool_name: String,
    /// The tool's input.
    input: Map<String, Value>,
}

/// The server, and its calls that wait for a person, by their request's id.
struct Approver {
    interceptor: Interceptor,
    waiting: HashMap<String, WaitingCall>,
}

struct WaitingCall {
    is_cancelled: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

/// The approver, as the front end of one call.
struct Approval {
    id: String,
    progress_token: Option<Value>,
    is_cancelled: Arc<AtomicBool>,
}

/// Serves the standard streams until the input ends or a signal comes. Each call that still waits
/// is then denied and recorded.
pub fn serve(mut setup: Setup) -> Result<()> {
    // A request names no directory and no session, so these are the server's own.
    setup.location.root = claude::project_folder();
    setup.location.session = Some(ledger::new_id());
    setup.settings.is_unattended = true;
    let mut approver = Approver {
        interceptor: Interceptor::new(setup)?,
        waiting: HashMap::new(),
    };
    let outcome = approver.read_all();
    for call in approver.waiting.values() {
        call.is_cancelled.store(true, Ordering::SeqCst);
    }
    for call in approver.waiting.into_values() {
        call.thread.join().ok();
    }
    outcome
}

/// The client's messages, and then `None`.
fn input_until_a_signal() -> Result<Receiver<io::Result<Option<Incoming>>>> {
    let (sender, input) = sync_channel(0);
    let mut signals = Signals::new(not_ignored(&STOPS))?;
    let stopper = sender.clone();
    thread::Builder::new().spawn(move || {
        signals.forever().next();
        stopper.send(Ok(None)).ok();
    })?;
    thread::Builder::new()
        .spawn(move || while sender.send(incoming::next(&mut io::stdin().lock())).is_ok() {})?;
    Ok(input)
}

impl Approver {
    fn read_all(&mut self) -> Result<()> {
        let input = input_until_a_signal()?;
        while let Some(incoming) = input.recv().unwrap_or(Ok(None))? {
            let line = match incoming {
                Incoming::Line(line) => line,
                Incoming::Unreadable(message) => {
                    self.refuse(message)?;
                    continue;
                }
            };
            match Fields::parse(&line) {
                Ok(message) => self.take(&message)?,
                Err(_) if line.trim().is_empty() => {}
                Err(cause) => {
                    let code = if cause.is_data() {
                        rpc::INVALID_REQUEST
                    } else {
                        rpc::PARSE_ERROR
                    };
                    rpc::fail(None, code, &format!("bad JSON: {cause}"))?;
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, message: &Fields<'_>) -> Result<()> {
        let method = message.get::<String>("method");
        let params = message.get::<Fields<'_>>("params").unwrap_or_default();
        let is_a_reply = message.raw("result").or(message.raw("error")).is_some();
        match (message.id("id"), method.as_deref()) {
            (None, Some("notifications/cancelled")) => {
                if let Some(call) = params.id("requestId").and_then(|id| self.waiting.get(&id)) {
                    call.is_cancelled.store(true, Ordering::SeqCst);
                }
            }
            (None, _) => {}
            (Some(_), None) if is_a_reply => {}
            (Some(id), Some("tools/call"))
                if params.get::<String>("name").as_deref() == Some(APPROVER_TOOL) =>
            {
                self.take_call(id, &params)?
            }
            (Some(id), method) => answer_about_the_server(&id, method, &params)?,
        }
        Ok(())
    }

    fn take_call(&mut self, id: String, params: &Fields<'_>) -> Result<()> {
        let request = match serde_json::from_str(params.raw("arguments").unwrap_or("{}")) {
            Ok(Arguments { tool_name, input }) => Request::new(Call::new(tool_name, input)),
            Err(cause) => Request::unreadable(
                "",
                Error::new(format!("the request cannot be read: {cause}")),
            ),
        };
        self.handle(id, request, progress::token_in(params))
    }

    fn refuse(&mut self, message: Unreadable) -> Result<()> {
        match message.id {
            Some(id) if message.is_a_call => {
                self.handle(id, Request::unreadable("", message.fault), None)
            }
            id => Ok(rpc::fail(
                id.as_deref(),
                rpc::PARSE_ERROR,
                message.fault.message(),
            )?),
        }
    }

    fn handle(
        &mut self,
        id: String,
        request: Request,
        progress_token: Option<Value>,
    ) -> Result<()> {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let approval = Approval {
            id: id.clone(),
            progress_token,
            is_cancelled: is_cancelled.clone(),
        };
        if let Some(thread) = self
            .interceptor
            .handle_without_blocking(request, approval)?
        {
            self.waiting.retain(|_, call| !call.thread.is_finished());
            self.waiting.insert(
                id,
                WaitingCall {
                    is_cancelled,
                    thread,
                },
            );
        }
        Ok(())
    }
}

impl FrontEnd for Approval {
    fn asks(&self) -> Asks {
        Asks::Denied
    }

    fn ask(&mut self, question: &mut Question<'_>) -> Result<()> {
        let is_cancelled = || self.is_cancelled.load(Ordering::SeqCst);
        progress::reported_during(
            self.progress_token.as_ref(),
            || !is_cancelled(),
            || question.ask_the_inbox(is_cancelled),
        );
        Ok(())
    }

    fn reply(&mut self, judged: &JudgedCall, _: &mut Service) -> Result<()> {
        // A request that could not be read has no input to hand back.
        let answer = if judged.may_run() && !judged.call.tool.is_empty() {
            json!({"behavior": "allow", "updatedInput": judged.call.input})
        } else {
            json!({"behavior": "deny", "message": refusal(&judged.decision, &judged.id)})
        };
        Ok(rpc::reply(
            &self.id,
            &rpc::text_result(&answer.to_string()),
        )?)
    }
}

fn answer_about_the_server(id: &str, method: Option<&str>, params: &Fields<'_>) -> io::Result<()> {
    match method {
        Some("initialize") => rpc::reply(id, &greeting(params)),
        Some("ping") => rpc::reply(id, &json!({})),
        Some("tools/list") => {
            let tool = json!({
                "name": APPROVER_TOOL,
                "description": "Allow or deny a tool call by the user's callgate policy.",
                "inputSchema": schemars::schema_for!(Arguments),
            });
            rpc::reply(id, &json!({"tools": [tool]}))
        }
        Some("tools/call") => rpc::fail(
            Some(id),
            rpc::INVALID_PARAMS,
            &format!("the only tool is `{APPROVER_TOOL}`"),
        ),
        Some(_) => rpc::fail(Some(id), rpc::NO_SUCH_METHOD, "there is no such method"),
        None => rpc::fail(
            Some(id),
            rpc::INVALID_REQUEST,
            "the request names no method",
        ),
    }
}

fn greeting(params: &Fields<'_>) -> Value {
    let wanted = params.get::<String>("protocolVersion");
    let agreed = VERSIONS
        .into_iter()
        .find(|version| wanted.as_deref() == Some(version));
    json!({
        "protocolVersion": agreed.unwrap_or(VERSIONS[0]),
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "callgate", "version": env!("CARGO_PKG_VERSION")},
    })
}
