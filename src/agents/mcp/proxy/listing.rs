//! Leaving out of `tools/list` what can only be denied, and telling the client when that changes.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::link::{Link, Open};
use crate::agents::mcp::rpc;
use crate::agents::mcp::rpc::Fields;
use crate::call::Call;
use crate::gate::Gate;
use crate::rule::wildcard;
use crate::verdict::{Reason, Verdict};

/// `None` when the reply holds no list.
pub fn without_denied(reply: &Fields<'_>, link: &Link, gate: &Gate) -> Option<String> {
    let result = reply.get::<Fields<'_>>("result")?;
    let tools: Vec<&RawValue> = result.get("tools")?;
    let mut kept = Vec::new();
    let mut listed = link.listed();
    for tool in &tools {
        let name = Fields::parse(tool.get())
            .ok()
            .and_then(|tool| tool.get::<String>("name"));
        let mut is_left_out = false;
        if let Some(name) = name {
            is_left_out = is_denied_outright(&link.call(&name, Map::new()), gate);
            listed.insert(name, is_left_out);
        }
        if !is_left_out {
            kept.push(tool.get());
        }
    }
    let mut text = result.with("tools", Some(&format!("[{}]", kept.join(","))));
    // The list is now this person's own, and holds only until the policy is edited.
    for (name, value) in [("cacheScope", "\"private\""), ("ttlMs", "0")] {
        if result.raw(name).is_some() {
            text = Fields::parse(&text).ok()?.with(name, Some(value));
        }
    }
    Some(reply.with("result", Some(&text)))
}

/// The reply to `initialize`, saying that the list of tools can change.
pub fn with_changing_tools(reply: &Fields<'_>) -> Option<String> {
    let mut result: Value = reply.get("result")?;
    result
        .pointer_mut("/capabilities/tools")?
        .as_object_mut()?
        .insert("listChanged".to_owned(), true.into());
    Some(reply.with("result", Some(&result.to_string())))
}

/// Tells the client if the policy now leaves out other tools than it did.
pub fn announce_changes(link: &Link, gate: &Gate) -> std::io::Result<()> {
    const CHANGED: &str = "notifications/tools/list_changed";
    let mut has_changed = false;
    for (name, was_left_out) in link.listed().iter_mut() {
        let is_left_out = is_denied_outright(&link.call(name, Map::new()), gate);
        has_changed |= is_left_out != *was_left_out;
        *was_left_out = is_left_out;
    }
    if !has_changed {
        return Ok(());
    }
    if link.has_greeted.load(Ordering::SeqCst) {
        return rpc::notify(CHANGED, &json!({}));
    }
    // From protocol 2026-07-28 on, there is no greeting, and a client says what it wants to hear.
    for (id, open) in link.open().iter() {
        if *open == Open::Subscription {
            let id: Value = serde_json::from_str(id)?;
            rpc::notify(
                CHANGED,
                &json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id}}),
            )?;
        }
    }
    Ok(())
}

/// By a rule without fields, to which no rule before it makes an exception.
fn is_denied_outright(call: &Call, gate: &Gate) -> bool {
    let decision = gate.decide(call);
    let deny = match &decision.entry {
        Some(entry) if decision.reason == Reason::DenyRule && entry.rule.fields.is_empty() => entry,
        _ => return false,
    };
    let tool = gate.catalog().tool_name(&call.tool);
    let earlier = gate
        .entries()
        .into_iter()
        .take_while(|entry| !Arc::ptr_eq(entry, deny));
    let mut earlier = earlier.map(Arc::as_ref).chain(&deny.except);
    !earlier.any(|entry| {
        entry.verdict != Verdict::Deny
            && !entry.rule.fields.is_empty()
            && !entry.is_packaged()
            && !entry.keeps_denies
            && wildcard::matches(&entry.tool, &tool)
    })
}
