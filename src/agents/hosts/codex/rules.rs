//! Codex's `prefix_rule(...)` files, which are Starlark. Only calls with literal arguments are
//! read.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::limits;
use crate::rule::words::base_name;
use crate::text::{Cursor, json_items};
use crate::verdict::Verdict;

/// One call at the top of a file.
pub enum Statement {
    Rule(PrefixRule),
    /// The text of a call to some other function.
    Other(String),
}

/// One `prefix_rule(...)`.
pub struct PrefixRule {
    /// The choices for each word.
    pub words: Vec<Vec<String>>,
    pub verdict: Verdict,
    pub justification: Option<String>,
}

/// Each call in the file: a rule, or the name of some other function.
pub fn parse(text: &str) -> Result<Vec<Statement>> {
    let fail = |rest: &str| {
        let message = "only calls such as prefix_rule(pattern=[...], decision=\"...\") are read";
        Error::new(message).at_offset(text, text.len() - rest.len())
    };
    let mut at = Cursor::new(text);
    let mut statements = Vec::new();
    while !skip(&mut at).rest.is_empty() {
        let start = at.rest;
        let (name, arguments) = call(&mut at).ok_or_else(|| fail(at.rest))?;
        statements.push(match name {
            "prefix_rule" => Statement::Rule(rule(&arguments).ok_or_else(|| fail(start))?),
            _ => Statement::Other(at.since(start).to_owned()),
        });
    }
    Ok(statements)
}

impl PrefixRule {
    pub fn matches(&self, command: &[String]) -> bool {
        let is_a_choice = |(choices, word): (&Vec<String>, &String)| {
            choices
                .iter()
                .any(|choice| choice == word || choice == base_name(word))
        };
        command.len() >= self.words.len() && self.words.iter().zip(command).all(is_a_choice)
    }
}

fn rule(arguments: &Map<String, Value>) -> Option<PrefixRule> {
    let pattern = arguments.get("pattern").or(arguments.get(""))?.as_array()?;
    let mut words = Vec::new();
    for word in pattern {
        let choices = json_items(word)
            .iter()
            .map(|choice| choice.as_str().map(str::to_owned));
        words.push(choices.collect::<Option<_>>()?);
    }
    let verdict = match arguments
        .get("decision")
        .map_or(Some("allow"), Value::as_str)?
    {
        "allow" => Verdict::Allow,
        "prompt" => Verdict::Ask,
        "forbidden" => Verdict::Deny,
        _ => return None,
    };
    if words.is_empty() {
        return None;
    }
    let justification = arguments
        .get("justification")
        .and_then(Value::as_str)
        .map(str::to_owned);
    Some(PrefixRule {
        words,
        verdict,
        justification,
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

/// A function's name and its arguments. One without a keyword has the empty key.
fn call<'a>(at: &mut Cursor<'a>) -> Option<(&'a str, Map<String, Value>)> {
    let function = name(at);
    if !skip(at).eat("(") {
        return None;
    }
    let mut arguments = Map::new();
    while !skip(at).eat(")") {
        let key = name(at);
        if (!key.is_empty() && !skip(at).eat("=")) || arguments.contains_key(key) {
            return None;
        }
        arguments.insert(key.to_owned(), value(at, 0)?);
        skip(at).eat(",");
    }
    Some((function, arguments))
}

fn value(at: &mut Cursor<'_>, depth: usize) -> Option<Value> {
    match skip(at).next_char()? {
        '[' if depth < limits::NESTING => list(at, depth),
        quote @ ('"' | '\'') => string(at, quote),
        _ => None,
    }
}

fn list(at: &mut Cursor<'_>, depth: usize) -> Option<Value> {
    let mut items = Vec::new();
    while !skip(at).eat("]") {
        items.push(value(at, depth + 1)?);
        if !skip(at).eat(",") && at.peek() != Some(']') {
            return None;
        }
    }
    Some(items.into())
}

fn string(at: &mut Cursor<'_>, quote: char) -> Option<Value> {
    let mut text = String::new();
    loop {
        match at.next_char()? {
            c if c == quote => return Some(text.into()),
            '\\' => match at.next_char()? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                c @ ('\\' | '"' | '\'') => text.push(c),
                _ => return None,
            },
            c => text.push(c),
        }
    }
}
