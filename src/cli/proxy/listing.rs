//! Leaving out of `tools/list` what can only be denied.

use serde_json::value::RawValue;

use super::Link;
use crate::cli::rpc::Fields;
use crate::gate::Gate;
use crate::rule::wildcard;
use crate::store::service::Service;
use crate::verdict::{Reason, Verdict};

/// `None` when the reply stays as it is.
pub fn without_denied(reply: &Fields<'_>, link: &Link, service: &mut Service) -> Option<String> {
    let (result, gate) = (
        reply.get::<Fields<'_>>("result")?,
        service.for_call(&link.here).ok()?,
    );
    let tools: Vec<&RawValue> = result.get("tools")?;
    let is_denied = |tool: &&str| {
        Fields::parse(tool)
            .ok()
            .and_then(|tool| tool.get::<String>("name"))
            .is_some_and(|name| is_denied_outright(&name, link, &gate))
    };
    let kept: Vec<_> = tools
        .iter()
        .map(|tool| tool.get())
        .filter(|tool| !is_denied(tool))
        .collect();
    (kept.len() < tools.len()).then(|| {
        reply.with(
            "result",
            Some(&result.with("tools", Some(&format!("[{}]", kept.join(","))))),
        )
    })
}

/// By a rule without conditions, to which no rule before it makes an exception.
fn is_denied_outright(tool: &str, link: &Link, gate: &Gate) -> bool {
    let call = link.call(tool, Default::default());
    let (decision, name) = (
        gate.decide(&call),
        gate.policy.catalog.tool_name(&call.tool),
    );
    decision
        .entry
        .filter(|entry| decision.reason == Reason::DenyRule && entry.rule.fields.is_empty())
        .is_some_and(|deny| {
            let mut earlier = gate
                .entries()
                .take_while(|entry| !std::sync::Arc::ptr_eq(entry, &deny));
            !earlier.any(|entry| {
                entry.verdict != Verdict::Deny
                    && !entry.rule.fields.is_empty()
                    && entry.id().is_none()
                    && wildcard::matches(&entry.tool, &name)
            })
        })
}
