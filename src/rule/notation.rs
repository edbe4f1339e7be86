//! Reading and printing `tool({'field': value})`, and the three forms of a call.

use std::fmt;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::syntax;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::check_call_size;
use crate::text::{Cursor, is_hidden, push_visible, visible};

pub fn parse(text: &str) -> Result<(String, Map<String, Value>)> {
    syntax::parse(text).map_err(|fault| explain(&fault, text).at_offset(text, fault.offset))
}

fn explain(fault: &syntax::Fault, text: &str) -> Error {
    const CURLY_QUOTES: [char; 4] = ['‘', '’', '“', '”'];
    let rest = text.get(fault.offset..).unwrap_or_default();
    if rest.starts_with(CURLY_QUOTES)
        || (rest.starts_with(['\'', '"']) && rest.contains(CURLY_QUOTES))
    {
        return Error::new("curly quotes do not quote text").help("use straight quotes: ' or \"");
    }
    if rest.starts_with(char::is_whitespace) || rest.starts_with(is_hidden) {
        let message = format!("{}, but found an invisible character", fault.message);
        return Error::new(message).help("retype it as a plain space");
    }
    Error::new(&fault.message)
        .help("the form is tool({'field': 'text'}), as in exec({'command': 'npm test *'})")
}

/// The three texts of `tool({'field': 'pattern'})`, if it is written just so. Nearly every rule is,
/// and a hook reads them all, so this spares it the grammar. A property test holds the two
/// together.
pub fn usual_form(text: &str) -> Option<(&str, &str, &str)> {
    let (tool, rest) = leading_name(text)?;
    let (field, rest) = leading_name(rest.strip_prefix("({'")?)?;
    let pattern = rest.strip_prefix("': '")?.strip_suffix("'})")?;
    if pattern.contains(['\'', '\\']) {
        return None;
    }
    Some((tool, field, pattern))
}

fn leading_name(text: &str) -> Option<(&str, &str)> {
    let mut cursor = Cursor::new(text);
    let name = cursor.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
    if name.is_empty() {
        None
    } else {
        Some((name, cursor.rest))
    }
}

pub fn print<'a>(tool: &str, fields: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let mut out = format!("{}(", visible(tool));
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

/// True when `text` opens like `tool(`. The shell opens a function that way too, but goes on after
/// `()`.
pub fn looks_like_notation(text: &str) -> bool {
    let Some((name, rest)) = text.split_once('(') else {
        return false;
    };
    let is_name_char = |c: char| c.is_alphanumeric() || "_-/*.:@".contains(c);
    if name.trim().is_empty() || !name.trim().chars().all(is_name_char) {
        return false;
    }
    let function_body = rest.trim_start().strip_prefix(')').unwrap_or_default();
    let opens_fields = rest.starts_with("{'") || rest.starts_with("{\"");
    function_body.trim().is_empty() && (opens_fields || !name.ends_with(' '))
}

/// A shell line can start with `{` too, but then no quote follows.
fn looks_like_json(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('{') else {
        return false;
    };
    inside.trim_start().starts_with('"') || inside.starts_with(['\'', '}'])
}

impl FromStr for Call {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_call_size(text.len())?;
        let start = text.trim_start();
        if start.is_empty() {
            Err(Error::new("the call is empty")
                .help("give a shell line, or tool({'field': 'value'})"))
        } else if looks_like_json(start) {
            Self::from_json(text)
        } else if looks_like_notation(start) {
            let (tool, input) = parse(text)?;
            Ok(Self::new(tool, input))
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
