//! Messages that another parser could read differently. Some take the first of two equal keys, and
//! some ignore case.

use std::collections::HashSet;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::agents::mcp::rpc::Fields;

/// As Go folds case, which takes `ſ` for `s` and the Kelvin sign for `k`.
fn folded(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

/// The key that repeats another, or that is one of `known` in another case.
fn ambiguous_key<'f>(fields: &'f Fields<'_>, known: &[&str]) -> Option<&'f str> {
    let mut seen = HashSet::new();
    let is_variant = |key: &str| !known.contains(&key) && known.contains(&folded(key).as_str());
    fields
        .0
        .iter()
        .map(|(key, _)| key.as_str())
        .find(|key| is_variant(key) || !seen.insert(folded(key)))
}

/// For JSON that has been parsed, which bounds its depth.
fn repeats_a_key(json: &str) -> bool {
    if json.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
        return items.iter().any(|item| repeats_a_key(item.get()));
    }
    if !json.starts_with('{') {
        return false;
    }
    let fields = Fields::parse(json).unwrap_or_default();
    let mut seen = HashSet::new();
    fields
        .0
        .iter()
        .any(|(key, value)| !seen.insert(key) || repeats_a_key(value.get()))
}

/// What keeps a message from being passed on as it is.
pub fn fault_of(message: &Fields<'_>) -> Option<String> {
    if let Some(key) = ambiguous_key(message, &["jsonrpc", "id", "method", "params"]) {
        return Some(format!("the key `{key}` is ambiguous"));
    }
    if message.raw("method").is_some() && message.get::<String>("method").is_none() {
        return Some("the method is not text".to_owned());
    }
    if let Some(params) = message.get::<Fields<'_>>("params")
        && message.get::<String>("method").as_deref() == Some("resources/read")
        && let Some(key) = ambiguous_key(&params, &["uri"])
    {
        return Some(format!("the key `{key}` is ambiguous"));
    }
    None
}

/// The arguments of a `tools/call`, if every parser would read the same ones.
pub fn arguments(params: &Fields<'_>) -> std::result::Result<Map<String, Value>, String> {
    let text = params
        .raw("arguments")
        .filter(|raw| *raw != "null")
        .unwrap_or("{}");
    let arguments = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
    let differ_only_in_case =
        Fields::parse(text).is_ok_and(|fields| ambiguous_key(&fields, &[]).is_some());
    if ambiguous_key(params, &["name", "arguments"]).is_some()
        || repeats_a_key(text)
        || differ_only_in_case
    {
        return Err("it repeats a key".to_owned());
    }
    Ok(arguments)
}
