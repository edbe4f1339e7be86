//! `callgate mcp`: the approver for `claude -p --permission-prompt-tool`.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, Value, json};

use super::Shared;
use super::job::Doorkeeper;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::gate::require_autonomy;
use crate::hosts::{payload, reply};
use crate::store::ledger;
use crate::verdict::{Reason, Verdict};

pub const TOOL: &str = "approve";

#[derive(clap::Args)]
pub struct Options {
    /// Allow everything, and record what the verdict would have been; needs ALLOW_AUTONOMOUS=true
    #[arg(long)]
    observe: bool,
}

/// A tool call that waits for approval.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Arguments {
    /// The tool's name.
    tool_name: String,
    /// The tool's input.
    input: Map<String, Value>,
}

struct Approver {
    keeper: Mutex<Doorkeeper>,
    /// The request names no directory and no session, so these are the server's own.
    cwd: Option<PathBuf>,
    session: String,
}

impl Approver {
    fn approve(&self, arguments: Map<String, Value>) -> Value {
        let mut keeper = self.keeper.lock().unwrap_or_else(PoisonError::into_inner);
        let place = |call| Call {
            cwd: self.cwd.clone(),
            root: payload::project_folder(),
            session: Some(self.session.clone()),
            ..call
        };
        let (call, mut decision) = match serde_json::from_value(arguments.into()) {
            Ok(Arguments { tool_name, input }) => {
                let call = place(Call::new(tool_name, input));
                let decision = keeper.service.decide(&call);
                (call, decision)
            }
            Err(cause) => {
                (place(Call::new("", Map::new())), Decision::failure(format!("the request cannot be read: {cause}")))
            }
        };
        if decision.verdict == Verdict::Allow && decision.reason != Reason::Yolo && reply::is_dialog(&call) {
            decision =
                Decision::plain(Verdict::Ask, Reason::Unmatched, "only a person can answer this tool").unattended();
        }
        let id = ledger::new_id();
        let (told, reply) = if decision.verdict == Verdict::Allow || (keeper.observes && !call.tool.is_empty()) {
            (Verdict::Allow, json!({"behavior": "allow", "updatedInput": call.input}))
        } else {
            (Verdict::Deny, json!({"behavior": "deny", "message": reply::refusal(&decision, &id)}))
        };
        keeper.record(id, "mcp", &call, &decision, Some(told), false);
        reply
    }
}

impl ServerHandler for Approver {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("callgate", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        let schema = schemars::schema_for!(Arguments).as_object().cloned().unwrap_or_default();
        Ok(ListToolsResult::with_all_items(vec![Tool::new(
            TOOL,
            "Allow or deny a tool call by the user's callgate policy.",
            schema,
        )]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        if request.name != TOOL {
            return Err(ErrorData::invalid_params(format!("the only tool is `{TOOL}`"), None));
        }
        let reply = self.approve(request.arguments.unwrap_or_default());
        Ok(CallToolResult::success(vec![ContentBlock::text(reply.to_string())]).into())
    }
}

pub fn run(options: &Options, shared: Shared) -> Result<()> {
    if options.observe || shared.mode() == Some(crate::verdict::Mode::Yolo) {
        require_autonomy(if options.observe { "--observe" } else { "yolo" })?;
    }
    let cwd = std::path::absolute(shared.cwd.as_deref().unwrap_or(".".as_ref())).ok();
    let keeper = Mutex::new(Doorkeeper::new(Shared { unattended: true, ..shared }, options.observe)?);
    let approver = Approver { keeper, cwd, session: ledger::new_id() };
    let fail = |cause: &dyn std::fmt::Display| Error::new(format!("the MCP connection failed: {cause}"));
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let server = approver.serve(rmcp::transport::stdio()).await.map_err(|cause| fail(&cause))?;
        server.waiting().await.map(drop).map_err(|cause| fail(&cause))
    })
}
