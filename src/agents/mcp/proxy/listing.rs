//! Leaving out of `tools/list` what can only be denied.

use std::sync::Arc;

use serde_json::Map;
use serde_json::value::RawValue;

use super::link::Link;
use crate::agents::mcp::rpc::Fields;
use crate::call::Call;
use crate::gate::Gate;
use crate::rule::wildcard;
use crate::verdict::{Reason, Verdict};

/// `None` when the reply stays as it is.
pub fn without_denied(reply: &Fields<'_>, link: &Link, gate: &Gate) -> Option<String> {
    let result = reply.get::<Fields<'_>>("result")?;
    let tools: Vec<&RawValue> = result.get("tools")?;
    let mut kept = Vec::new();
    for tool in &tools {
        let name = Fields::parse(tool.get())
            .ok()
            .and_then(|tool| tool.get::<String>("name"));
        if !name.is_some_and(|name| is_denied_outright(&link.call(&name, Map::new()), gate)) {
            kept.push(tool.get());
        }
    }
    if kept.len() == tools.len() {
        return None;
    }
    let result = result.with("tools", Some(&format!("[{}]", kept.join(","))));
    Some(reply.with("result", Some(&result)))
}

/// By a rule without fields, to which no rule before it makes an exception.
fn is_denied_outright(call: &Call, gate: &Gate) -> bool {
    let decision = gate.decide(call);
    let deny = match &decision.entry {
        Some(entry) if decision.reason == Reason::DenyRule && entry.rule.fields.is_empty() => entry,
        _ => return false,
    };
    let tool = gate.catalog().tool_name(&call.tool);
    let mut earlier = gate
        .entries()
        .into_iter()
        .take_while(|entry| !Arc::ptr_eq(entry, deny));
    !earlier.any(|entry| {
        entry.verdict != Verdict::Deny
            && !entry.rule.fields.is_empty()
            && !entry.is_packaged()
            && wildcard::matches(&entry.tool, &tool)
    })
}
