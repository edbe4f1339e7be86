//! The notation's parser. `build.rs` shares this file, so it imports nothing from the crate.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;
use serde_json::{Map, Value};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/rule.pest"]
struct Grammar;

/// Lists and dicts inside one another. The parser recurses on them.
const MAX_DEPTH: usize = 64;

/// A syntax error, and the byte at which it was found.
#[derive(Debug)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

/// The tool and the fields of `tool({...})`.
pub fn parse(text: &str) -> Result<(String, Map<String, Value>), Fault> {
    check_depth(text)?;
    let mut tool = String::new();
    let mut fields = Map::new();
    for pair in Grammar::parse(Rule::notation, text).map_err(|error| fault(text, error))? {
        match pair.as_rule() {
            Rule::tool => tool = pair.as_str().to_owned(),
            Rule::dict | Rule::angled => fields = dict(pair)?,
            _ => {}
        }
    }
    Ok((tool, fields))
}

/// How a rule is written.
#[derive(Debug, PartialEq)]
pub enum Form<'a> {
    Long,
    /// `tool(argument)`
    Bracketed {
        tool: &'a str,
        argument: &'a str,
    },
    Bare(&'a str),
}

pub fn form(text: &str) -> Form<'_> {
    let Some(pair) = Grammar::parse(Rule::written, text)
        .ok()
        .and_then(|mut pairs| pairs.next())
    else {
        return Form::Bare(text.trim());
    };
    let kind = pair.as_rule();
    let pieces: Vec<_> = pair.into_inner().map(|piece| piece.as_str()).collect();
    match (kind, pieces.as_slice()) {
        (Rule::long_start, _) => Form::Long,
        (Rule::bracketed, [tool, argument, ..]) => Form::Bracketed {
            tool,
            argument: argument.trim(),
        },
        _ => Form::Bare(text.trim()),
    }
}

fn check_depth(text: &str) -> Result<(), Fault> {
    let mut depth = 0_usize;
    let mut quote = None;
    let mut escaped = false;
    for (offset, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            _ if escaped => escaped = false,
            (Some(_), b'\\') => escaped = true,
            (Some(open), _) if open == byte => quote = None,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'[' | b'{') if depth == MAX_DEPTH => {
                return Err(Fault {
                    offset,
                    message: format!("values are nested more than {MAX_DEPTH} deep"),
                });
            }
            (None, b'[' | b'{') => depth += 1,
            (None, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

fn values(container: Pair<'_, Rule>) -> impl Iterator<Item = Pair<'_, Rule>> {
    let is_mark = |rule| {
        matches!(
            rule,
            Rule::comma | Rule::colon | Rule::dict_end | Rule::angled_end | Rule::list_end
        )
    };
    container
        .into_inner()
        .filter(move |pair| !is_mark(pair.as_rule()))
}

fn dict(pair: Pair<'_, Rule>) -> Result<Map<String, Value>, Fault> {
    let mut fields = Map::new();
    let mut items = values(pair);
    while let (Some(key), Some(item)) = (items.next(), items.next()) {
        if fields
            .insert(unescape(key.as_str()), value(item)?)
            .is_some()
        {
            return Err(Fault {
                offset: key.as_span().start(),
                message: format!("{} is given twice", key.as_str()),
            });
        }
    }
    Ok(fields)
}

fn value(pair: Pair<'_, Rule>) -> Result<Value, Fault> {
    Ok(match pair.as_rule() {
        Rule::string => Value::String(unescape(pair.as_str())),
        Rule::number => match pair.as_str().parse() {
            Ok(number) => Value::Number(number),
            Err(_) => pair.as_str().into(),
        },
        Rule::truth => Value::Bool(true),
        Rule::falsity => Value::Bool(false),
        Rule::dict => Value::Object(dict(pair)?),
        Rule::list => Value::Array(values(pair).map(value).collect::<Result<_, _>>()?),
        _ => Value::Null,
    })
}

/// Any backslash that starts no escape stays, so that `\b` and `\d` reach a regex.
fn unescape(quoted: &str) -> String {
    let mut rest = quoted
        .get(1..quoted.len().saturating_sub(1))
        .unwrap_or_default();
    let mut out = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('\\') {
        let (c, length) = escape_at(after).unwrap_or(('\\', 0));
        out.push_str(before);
        out.push(c);
        rest = after.get(length..).unwrap_or_default();
    }
    out + rest
}

/// The character that `text` stands for after a backslash, and how many bytes that takes.
fn escape_at(text: &str) -> Option<(char, usize)> {
    let digits = match text.chars().next()? {
        c @ ('\\' | '\'' | '"') => return Some((c, 1)),
        'n' => return Some(('\n', 1)),
        't' => return Some(('\t', 1)),
        'r' => return Some(('\r', 1)),
        'x' => 2,
        'u' => 4,
        _ => return None,
    };
    let code = text.get(1..=digits)?;
    if !code.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    Some((
        char::from_u32(u32::from_str_radix(code, 16).ok()?)?,
        digits + 1,
    ))
}

fn fault(text: &str, error: pest::error::Error<Rule>) -> Fault {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let ErrorVariant::ParsingError { positives, .. } = error.variant else {
        return Fault {
            offset,
            message: "cannot read this".to_owned(),
        };
    };
    let at_quote = text
        .get(offset..)
        .is_some_and(|rest| rest.starts_with(['\'', '"']));
    if at_quote && positives.contains(&Rule::string) {
        return Fault {
            offset,
            message: "this quote is never closed".to_owned(),
        };
    }
    let mut wanted: Vec<_> = positives.into_iter().filter_map(describe).collect();
    wanted.dedup();
    Fault {
        offset,
        message: format!("expected {}", wanted.join(" or ")),
    }
}

fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::tool => "a tool's name",
        Rule::open => "`(`",
        Rule::close => "`)`",
        Rule::dict => "`{`",
        Rule::comma => "`,`",
        Rule::colon => "`:`",
        Rule::dict_end => "`}`",
        Rule::angled_end => "`>`",
        Rule::list_end => "`]`",
        Rule::string => "text in quotes",
        Rule::EOI => "nothing more",
        _ => return None,
    })
}
