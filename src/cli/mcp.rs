//! `callgate mcp`: the approver for `claude -p --permission-prompt-tool`.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Shared;
use super::doorkeeper::{Case, Doorkeeper};
use super::rpc::{
    Fields, {self},
};
use super::time::Wait;
use crate::agents::hosts::{payload, reply};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::gate::require_autonomy;
use crate::store::ledger;
use crate::store::lines::next_line;
use crate::verdict::{Mode, Reason, Verdict};

pub const TOOL: &str = "approve";
/// Newest first.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

#[derive(clap::Args)]
pub struct Options {
    /// Allow everything, and record what the verdict would have been; needs ALLOW_AUTONOMOUS=true
    #[arg(long)]
    observe: bool,
    #[command(flatten)]
    wait: Wait,
}

/// A tool call that waits for approval.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Arguments {
    /// The tool's name.
    tool_name: String,
    /// The tool's input.
    input: Map<String, Value>,
}

pub fn run(options: &Options, shared: Shared) -> Result<()> {
    if options.observe || shared.mode() == Some(Mode::Yolo) {
        require_autonomy(if options.observe { "--observe" } else { "yolo" })?;
    }
    // The request names no directory and no session, so these are the server's own.
    let cwd = std::path::absolute(shared.cwd.as_deref().unwrap_or(".".as_ref())).ok();
    let here = Call {
        cwd,
        root: payload::project_folder(),
        session: Some(ledger::new_id()),
        ..Call::new("", Map::new())
    };
    let mut keeper = Doorkeeper::new(
        Shared {
            unattended: true,
            ..shared
        },
        "mcp",
        options.observe,
        options.wait,
    )?;
    // A call waits for as long as its token is kept here.
    let mut waiting = HashMap::new();
    std::thread::scope(|scope| {
        while let Some(line) = next_line(&mut std::io::stdin().lock())? {
            let line = line.unwrap_or_else(|error| error.to_string());
            let message = match Fields::parse(&line) {
                Ok(message) => message,
                Err(_) if line.trim().is_empty() => continue,
                Err(cause) => {
                    rpc::fail(
                        None,
                        if cause.is_data() {
                            rpc::INVALID_REQUEST
                        } else {
                            rpc::PARSE_ERROR
                        },
                        &format!("bad JSON: {cause}"),
                    )?;
                    continue;
                }
            };
            let (method, params) = (
                message.get::<String>("method"),
                message.get::<Fields<'_>>("params").unwrap_or_default(),
            );
            match (message.id("id"), method.as_deref()) {
                (None, Some("notifications/cancelled")) => {
                    drop(params.id("requestId").map(|id| waiting.remove(&id)))
                }
                (None, _) => {}
                (Some(id), Some("tools/call"))
                    if params.get::<String>("name").as_deref() == Some(TOOL) =>
                {
                    let mut case = judge(&mut keeper, &params, &here);
                    if !keeper.would_wait(&case) {
                        answer(&keeper, &case, &id)?;
                        continue;
                    }
                    let (mut keeper, token) = (keeper.clone(), Arc::new(()));
                    waiting.retain(|_, token| Arc::strong_count(token) > 1);
                    waiting.insert(id.clone(), token.clone());
                    scope.spawn(move || {
                        keeper.consult(&mut case, &|| Arc::strong_count(&token) == 1);
                        answer(&keeper, &case, &id).ok();
                    });
                }
                (Some(_), None) if message.raw("result").or(message.raw("error")).is_some() => {}
                (Some(id), method) => serve(&id, method, &params)?,
            }
        }
        Ok(())
    })
}

fn serve(id: &str, method: Option<&str>, params: &Fields<'_>) -> std::io::Result<()> {
    match method {
        Some("initialize") => {
            let wanted = params
                .get::<String>("protocolVersion")
                .filter(|version| VERSIONS.contains(&version.as_str()));
            let info = json!({"name": "callgate", "version": env!("CARGO_PKG_VERSION")});
            rpc::reply(
                id,
                &json!({"protocolVersion": wanted.as_deref().unwrap_or(VERSIONS[0]), "capabilities": {"tools": {}}, "serverInfo": info}),
            )
        }
        Some("ping") => rpc::reply(id, &json!({})),
        Some("tools/list") => {
            let description = "Allow or deny a tool call by the user's callgate policy.";
            rpc::reply(
                id,
                &json!({"tools": [{"name": TOOL, "description": description, "inputSchema": schemars::schema_for!(Arguments)}]}),
            )
        }
        Some("tools/call") => rpc::fail(
            Some(id),
            rpc::INVALID_PARAMS,
            &format!("the only tool is `{TOOL}`"),
        ),
        Some(_) => rpc::fail(Some(id), rpc::NO_SUCH_METHOD, "there is no such method"),
        None => rpc::fail(
            Some(id),
            rpc::INVALID_REQUEST,
            "the request names no method",
        ),
    }
}

fn judge(keeper: &mut Doorkeeper, params: &Fields<'_>, here: &Call) -> Case {
    let mut case = match serde_json::from_str(params.raw("arguments").unwrap_or("{}")) {
        Ok(Arguments { tool_name, input }) => keeper.judge(Call {
            tool: tool_name,
            input,
            ..here.clone()
        }),
        Err(cause) => Case::new(
            here.clone(),
            Decision::failure(format!("the request cannot be read: {cause}")),
        ),
    };
    if case.decision.verdict == Verdict::Allow
        && case.decision.reason != Reason::Yolo
        && reply::is_dialog(&case.call)
    {
        case.decision = Decision::plain(
            Verdict::Ask,
            Reason::Unmatched,
            "only a person can answer this tool",
        )
        .unattended();
    }
    case
}

fn answer(keeper: &Doorkeeper, case: &Case, id: &str) -> std::io::Result<()> {
    let passes =
        case.decision.verdict == Verdict::Allow || (keeper.observes && !case.call.tool.is_empty());
    let answer = if passes {
        json!({"behavior": "allow", "updatedInput": case.call.input})
    } else {
        json!({"behavior": "deny", "message": reply::refusal(&case.decision, &case.id)})
    };
    keeper.record(case, &keeper.draft(case), !passes);
    rpc::reply(id, &rpc::text_result(&answer.to_string(), false))
}
