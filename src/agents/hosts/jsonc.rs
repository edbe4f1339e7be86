//! Hosts' JSON files: read with their comments, and edited so that comments and layout stay.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::input::{read_existing, split_bom, without_bom};
use crate::limits;
use crate::text::most_open;

/// Whether a file may hold comments and trailing commas.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Strict,
    WithComments,
}

fn options(syntax: Syntax) -> ParseOptions {
    let is_lenient = syntax == Syntax::WithComments;
    ParseOptions {
        allow_comments: is_lenient,
        allow_trailing_commas: is_lenient,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        ..ParseOptions::default()
    }
}

pub type Object = Map<String, Value>;

/// An empty file is an empty object.
pub fn parse(text: &str, syntax: Syntax) -> Result<Object> {
    let text = without_bom(text);
    // The parser, and all that walks its result, recurse once for each level.
    if most_open(text) >= 4 * limits::NESTING {
        return Err(Error::new("bad JSON: it is nested too deep"));
    }
    match jsonc_parser::parse_to_serde_value::<Option<Object>>(text, &options(syntax)) {
        Ok(object) => Ok(object.unwrap_or_default()),
        Err(cause) => {
            Err(Error::new(format!("bad JSON: {}", cause.kind()))
                .at_offset(text, cause.range().start))
        }
    }
}

/// For a look at a file that may be missing or broken.
pub fn peek(path: &Path) -> Value {
    let parsed = read_existing(path).and_then(|text| parse(&text, Syntax::WithComments));
    parsed.map_or(Value::Null, Value::Object)
}

/// `old`, which has been parsed, changed as little as possible to hold `new`. The result is read
/// back and checked.
pub fn rewrite(old: &str, new: &Object) -> Result<String> {
    let (bom, body) = split_bom(old);
    let body = if body.trim().is_empty() { "{}\n" } else { body };
    if let Ok(root) = CstRootNode::parse(body, &options(Syntax::WithComments))
        && let Some(object) = root.object_value()
    {
        sync_object(&object, new);
        let text = format!("{bom}{root}");
        if parse(&text, Syntax::WithComments).is_ok_and(|read| read == *new) {
            return Ok(text);
        }
    }
    let message =
        "the file cannot be edited without changing something else, so it was left as it is";
    Err(Error::new(message))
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
        let Some(old) = object.get(name) else {
            object.append(name, input(value));
            continue;
        };
        match value {
            _ if old.to_serde_value().as_ref() == Some(value) => {}
            Value::Object(fields) if let Some(inner) = old.object_value() => {
                sync_object(&inner, fields)
            }
            Value::Array(items) if let Some(inner) = old.array_value() => sync_array(&inner, items),
            _ => old.set_value(input(value)),
        }
    }
    for old in object.properties() {
        if old
            .decoded_name()
            .is_some_and(|name| !new.contains_key(&name))
        {
            old.remove();
        }
    }
}

fn sync_array(array: &CstArray, new: &[Value]) {
    for old in array.elements() {
        if !old.to_serde_value().is_some_and(|old| new.contains(&old)) {
            old.remove();
        }
    }
    for (at, item) in new.iter().enumerate() {
        let there = array
            .elements()
            .get(at)
            .and_then(|old| old.to_serde_value());
        if there.as_ref() != Some(item) {
            array.insert(at, input(item));
        }
    }
    for old in array.elements().into_iter().skip(new.len()) {
        old.remove();
    }
}
