//! Reading and printing `tool({'field': value})`, and the three forms of a call.

use std::fmt;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::syntax;
use crate::call::{Call, check_size};
use crate::error::{Error, Result};
use crate::text::{is_hidden, push_visible};

pub fn parse(text: &str) -> Result<(String, Map<String, Value>)> {
    syntax::parse(text).map_err(|fault| {
        let rest = text.get(fault.offset..).unwrap_or_default();
        let curly = ['‘', '’', '“', '”'];
        let error = if rest.starts_with(curly)
            || (rest.starts_with(['\'', '"']) && rest.contains(curly))
        {
            Error::new("curly quotes do not quote text").help("use straight quotes: ' or \"")
        } else if rest.starts_with(|c: char| c.is_whitespace() || is_hidden(c)) {
            Error::new(format!(
                "{}, but found an invisible character",
                fault.message
            ))
            .help("retype it as a plain space")
        } else {
            Error::new(fault.message)
                .help("the form is tool({'field': 'text'}), as in exec({'command': 'npm test *'})")
        };
        error.at_offset(text, fault.offset)
    })
}

/// The three texts of `tool({'field': 'pattern'})`, if it is written just so. Nearly every rule is, and a hook reads
/// them all, so this spares it the grammar. A property test holds the two together.
pub fn usual_form(text: &str) -> Option<(&str, &str, &str)> {
    fn name(text: &str) -> Option<(&str, &str)> {
        let end = text
            .bytes()
            .position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        text.split_at_checked(end).filter(|_| end > 0)
    }
    let (tool, rest) = name(text)?;
    let (field, rest) = name(rest.strip_prefix("({'")?)?;
    let pattern = rest.strip_prefix("': '")?.strip_suffix("'})")?;
    pattern
        .bytes()
        .all(|byte| byte != b'\'' && byte != b'\\')
        .then_some((tool, field, pattern))
}

pub fn print<'a>(tool: &str, fields: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let mut out = String::new();
    tool.chars().for_each(|c| push_visible(&mut out, c));
    out.push('(');
    push_dict(&mut out, fields);
    out + ")"
}

fn push_dict<'a>(out: &mut String, fields: impl IntoIterator<Item = (&'a str, &'a Value)>) {
    out.push('{');
    for (index, (name, value)) in fields.into_iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        push_string(out, name);
        out.push_str(": ");
        push_value(out, value);
    }
    out.push('}');
}

fn push_value(out: &mut String, value: &Value) {
    match value {
        Value::String(text) => push_string(out, text),
        Value::Object(fields) => push_dict(
            out,
            fields.iter().map(|(name, value)| (name.as_str(), value)),
        ),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                push_value(out, item);
            }
            out.push(']');
        }
        scalar => out.push_str(&scalar.to_string()),
    }
}

fn push_string(out: &mut String, text: &str) {
    let quote = if text.contains('\'') && !text.contains('"') {
        '"'
    } else {
        '\''
    };
    out.push(quote);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        // A backslash that starts no escape is printed alone, so that a regex stays readable.
        let starts_escape = c == '\\'
            && chars
                .peek()
                .is_none_or(|next| "\\'\"ntrxu".contains(*next) || is_hidden(*next));
        if c == quote || starts_escape {
            out.push('\\');
        }
        push_visible(out, c);
    }
    out.push(quote);
}

/// True when `text` opens like `tool(`. The shell opens a function that way too, but goes on after `()`.
pub fn looks_like_notation(text: &str) -> bool {
    let Some((name, rest)) = text.split_once('(') else {
        return false;
    };
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-/*.:@".contains(c))
    };
    let defines_function = rest
        .trim_start()
        .strip_prefix(')')
        .is_some_and(|body| !body.trim().is_empty());
    let is_spaced = name.ends_with(' ') && !rest.starts_with("{'") && !rest.starts_with("{\"");
    is_name(name.trim()) && !defines_function && !is_spaced
}

impl FromStr for Call {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_size(text.len())?;
        let start = text.trim_start();
        let in_braces = start.strip_prefix('{');
        if start.is_empty() {
            Err(Error::new("the call is empty")
                .help("give a shell line, or tool({'field': 'value'})"))
        } else if in_braces
            .is_some_and(|rest| rest.trim_start().starts_with('"') || rest.starts_with(['\'', '}']))
        {
            Self::from_json(text)
        } else if looks_like_notation(start) {
            parse(text).map(|(tool, input)| Self::new(tool, input))
        } else {
            Ok(Self::shell(text))
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&print(
            &self.tool,
            self.input
                .iter()
                .map(|(name, value)| (name.as_str(), value)),
        ))
    }
}
