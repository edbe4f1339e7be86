//! Codex's `prefix_rule(...)` files, which are Starlark. Only calls with literal arguments are read.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::limits;
use crate::text::{Cursor, without_bom};
use crate::verdict::Verdict;

pub struct PrefixRule {
    /// The choices for each word.
    pub words: Vec<Vec<String>>,
    pub verdict: Verdict,
    pub justification: Option<String>,
}

/// Each call in the file: a rule, or the name of some other function.
pub fn parse(text: &str) -> Result<Vec<std::result::Result<PrefixRule, String>>> {
    let text = without_bom(text);
    let (mut at, mut rules) = (Cursor::new(text), Vec::new());
    while !skip(&mut at).rest.is_empty() {
        let start = at.rest;
        let fail = |at: &str| {
            Error::new("only calls such as prefix_rule(pattern=[...], decision=\"...\") are read")
                .at_offset(text, text.len() - at.len())
        };
        let (name, arguments) = call(&mut at).ok_or_else(|| fail(at.rest))?;
        rules.push(if name == "prefix_rule" {
            Ok(rule(&arguments).ok_or_else(|| fail(start))?)
        } else {
            Err(at.since(start).to_owned())
        });
    }
    Ok(rules)
}

fn rule(arguments: &Map<String, Value>) -> Option<PrefixRule> {
    let choices = |word: &Value| {
        word.as_array()
            .map_or(std::slice::from_ref(word), Vec::as_slice)
            .iter()
            .map(|choice| choice.as_str().map(str::to_owned))
            .collect()
    };
    let words: Vec<_> = arguments
        .get("pattern")
        .or(arguments.get(""))?
        .as_array()?
        .iter()
        .map(choices)
        .collect::<Option<_>>()?;
    let verdict = match arguments
        .get("decision")
        .map_or(Some("allow"), Value::as_str)?
    {
        "allow" => Verdict::Allow,
        "prompt" => Verdict::Ask,
        "forbidden" => Verdict::Deny,
        _ => return None,
    };
    (!words.is_empty()).then(|| PrefixRule {
        words,
        verdict,
        justification: arguments
            .get("justification")
            .and_then(Value::as_str)
            .map(str::to_owned),
    })
}

fn skip<'c, 'a>(at: &'c mut Cursor<'a>) -> &'c mut Cursor<'a> {
    at.take_while(char::is_whitespace);
    while at.eat("#") {
        at.take_while(|c| c != '\n' && c != '\r');
        at.take_while(char::is_whitespace);
    }
    at
}

fn name<'a>(at: &mut Cursor<'a>) -> &'a str {
    skip(at).take_while(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn call<'a>(at: &mut Cursor<'a>) -> Option<(&'a str, Map<String, Value>)> {
    let (function, mut arguments) = (name(at), Map::new());
    skip(at).eat("(").then_some(())?;
    while !skip(at).eat(")") {
        let key = name(at);
        (key.is_empty() || skip(at).eat("=")).then_some(())?;
        arguments
            .insert(key.to_owned(), value(at, 0)?)
            .is_none()
            .then_some(())?;
        skip(at).eat(",");
    }
    Some((function, arguments))
}

fn value(at: &mut Cursor<'_>, depth: usize) -> Option<Value> {
    let quote = skip(at).next_char()?;
    if quote == '[' && depth < limits::NESTING {
        let mut items = Vec::new();
        while !skip(at).eat("]") {
            items.push(value(at, depth + 1)?);
            (skip(at).eat(",") || at.peek() == Some(']')).then_some(())?;
        }
        return Some(items.into());
    }
    let mut text = matches!(quote, '"' | '\'').then(String::new)?;
    loop {
        text.push(match at.next_char()? {
            c if c == quote => return Some(text.into()),
            '\\' => match at.next_char()? {
                'n' => '\n',
                't' => '\t',
                c @ ('\\' | '"' | '\'') => c,
                _ => return None,
            },
            c => c,
        });
    }
}
