//! Hosts' JSON files: read with their comments, and edited so that comments and layout stay.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::limits;
use crate::policy::source::read_text;
use crate::text::{most_open, without_bom};

pub type Object = Map<String, Value>;

fn tree(text: &str) -> Option<CstRootNode> {
    let is_shallow = most_open(
        text,
        |byte| matches!(byte, b'[' | b'{'),
        |byte| matches!(byte, b']' | b'}'),
    ) < 4 * limits::NESTING;
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    is_shallow
        .then(|| CstRootNode::parse(text, &options).ok())
        .flatten()
}

pub fn parse(text: &str, allows_comments: bool) -> Result<Object> {
    let text = without_bom(text);
    serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).or_else(|cause| {
        let commented = allows_comments
            .then(|| tree(text)?.to_serde_value())
            .flatten();
        commented
            .as_ref()
            .and_then(Value::as_object)
            .cloned()
            .ok_or_else(|| Error::json(cause, text))
    })
}

/// For a look at a file that may be missing or broken.
pub fn peek(path: &Path) -> Value {
    read_text(path)
        .ok()
        .flatten()
        .and_then(|text| parse(&text, true).ok())
        .map_or(Value::Null, Value::Object)
}

/// `old`, changed as little as possible to hold `new`. The result is read back and checked.
pub fn rewrite(old: &str, new: &Object) -> Result<String> {
    let body = without_bom(old);
    let edit = || {
        let root = tree(if body.trim().is_empty() { "{}\n" } else { body })?;
        sync_object(&root.object_value()?, new);
        Some(format!("{}{root}", old.strip_suffix(body)?))
    };
    let checked = edit().filter(|text| parse(text, true).is_ok_and(|read| read == *new));
    checked.ok_or_else(|| {
        Error::new(
            "the file cannot be edited without changing something else, so it was left as it is",
        )
    })
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(name, value)| (name.clone(), input(value)))
                .collect(),
        ),
    }
}

fn sync_object(object: &CstObject, new: &Object) {
    for (name, value) in new {
        match (object.get(name), value) {
            (None, _) => drop(object.append(name, input(value))),
            (Some(old), _) if old.to_serde_value().as_ref() == Some(value) => {}
            (Some(old), Value::Object(fields)) if let Some(inner) = old.object_value() => {
                sync_object(&inner, fields)
            }
            (Some(old), Value::Array(items)) if let Some(inner) = old.array_value() => {
                sync_array(&inner, items)
            }
            (Some(old), _) => old.set_value(input(value)),
        }
    }
    object
        .properties()
        .into_iter()
        .filter(|old| {
            old.decoded_name()
                .is_some_and(|name| !new.contains_key(&name))
        })
        .for_each(|old| old.remove());
}

fn sync_array(array: &CstArray, new: &[Value]) {
    array
        .elements()
        .into_iter()
        .filter(|old| !old.to_serde_value().is_some_and(|old| new.contains(&old)))
        .for_each(|old| old.remove());
    for (at, item) in new.iter().enumerate() {
        if array
            .elements()
            .get(at)
            .and_then(|old| old.to_serde_value())
            .as_ref()
            != Some(item)
        {
            array.insert(at, input(item));
        }
    }
    array
        .elements()
        .into_iter()
        .skip(new.len())
        .for_each(|old| old.remove());
}
