//! The rule language.

pub(crate) mod condition;
pub(crate) mod does;
pub(crate) mod notation;
pub(crate) mod pattern;
mod syntax;
mod tool_name;
pub(crate) mod wildcard;
pub(crate) mod words;

use std::fmt;
use std::str::FromStr;

use pattern::Pattern;
use serde_json::{Map, Value};
pub(crate) use tool_name::ToolName;

use crate::error::{Error, Result};
use crate::text::is_hidden;

/// A pattern for calls, such as `exec({'command': 'npm test *'})`. It parses from that notation and prints as it.
#[derive(Debug, Clone)]
pub struct Rule {
    pub(crate) tool: String,
    /// A nested field is named `a.b`.
    pub(crate) fields: Vec<(String, Pattern)>,
}

impl Rule {
    pub(crate) fn new<N: Into<String>>(
        tool: &str,
        fields: impl IntoIterator<Item = (N, String)>,
    ) -> Result<Self> {
        let fields = fields
            .into_iter()
            .map(|(name, text)| Ok((name.into(), Pattern::parse(text)?)));
        Ok(Self {
            tool: tool.to_owned(),
            fields: fields.collect::<Result<_>>()?,
        })
    }

    pub(crate) fn whole_tool(tool: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            fields: Vec::new(),
        }
    }

    pub(crate) fn command(pattern: impl Into<String>) -> Result<Self> {
        Self::new("exec", [("command", pattern.into())])
    }

    /// Parses a rule and leaves its regexes to be compiled when they are first needed.
    pub(crate) fn parse_lazily(text: &str) -> Result<Self> {
        if let Some((tool, name, pattern)) = notation::usual_form(text) {
            let pattern =
                Pattern::parse(pattern.to_owned()).map_err(|error| point_at_field(error, text))?;
            return Ok(Self {
                tool: tool.to_owned(),
                fields: vec![(name.to_owned(), pattern)],
            });
        }
        let (tool, input) = notation::parse(text)?;
        if tool.contains(is_hidden) {
            let error =
                Error::new("the tool's name holds an invisible character").help("delete it");
            return Err(error.at_offset(text, text.find(is_hidden).unwrap_or(0)));
        }
        let mut rule = Self {
            tool,
            fields: Vec::with_capacity(input.len()),
        };
        rule.add_fields("", input)
            .map_err(|error| point_at_field(error, text))?;
        Ok(rule)
    }

    fn add_fields(&mut self, prefix: &str, input: Map<String, Value>) -> Result<()> {
        for (name, value) in input {
            let name = if prefix.is_empty() {
                name
            } else {
                format!("{prefix}.{name}")
            };
            let pattern = match value {
                Value::Object(nested) if !nested.is_empty() => {
                    self.add_fields(&name, nested)?;
                    continue;
                }
                Value::Array(items) if !items.is_empty() => Pattern::any_of(
                    items
                        .into_iter()
                        .map(|item| one_pattern(&name, item))
                        .collect::<Result<_>>()?,
                ),
                value => one_pattern(&name, value)?,
            };
            condition::check(&name, &pattern)?;
            if self.pattern(&name).is_some() {
                return Err(Error::new(format!("'{name}' is given twice"))
                    .help("keep one, or join them in a list"));
            }
            self.fields.push((name, pattern));
        }
        Ok(())
    }

    pub(crate) fn compile(&self) -> Result<()> {
        self.fields
            .iter()
            .try_for_each(|(_, pattern)| pattern.compile())
    }

    pub(crate) fn has_the_fields_of(&self, other: &Self) -> bool {
        let is_in_other = |(name, pattern): &(String, Pattern)| {
            other.pattern(name).map(Pattern::as_str) == Some(pattern.as_str())
        };
        self.fields.len() == other.fields.len() && self.fields.iter().all(is_in_other)
    }

    /// True for a rule such as `exec({'@does': 'builds'})`, which names no command and so vouches for no file.
    pub(crate) fn has_only_conditions(&self) -> bool {
        !self.fields.is_empty() && self.fields.iter().all(|(name, _)| name.starts_with('@'))
    }

    pub(crate) fn with(mut self, field: &str, pattern: Pattern) -> Self {
        self.fields.push((field.to_owned(), pattern));
        self
    }

    pub(crate) fn pattern(&self, field: &str) -> Option<&Pattern> {
        self.fields
            .iter()
            .find(|(name, _)| name == field)
            .map(|(_, pattern)| pattern)
    }
}

fn one_pattern(field: &str, value: Value) -> Result<Pattern> {
    match value {
        Value::Object(_) | Value::Array(_) => Err(Error::new(format!(
            "'{field}' needs a pattern, or a list of patterns"
        ))
        .help("write 'a', or ['a', 'b'] for either")),
        Value::String(text) => Pattern::parse(text),
        scalar => Pattern::parse(scalar.to_string()),
    }
}

fn point_at_field(error: Error, text: &str) -> Error {
    let mark = text
        .find("'re:")
        .or(text.find("\"re:"))
        .map(|quote| quote + 1)
        .or(text.find(['{', '<']));
    error.at_offset(text, mark.unwrap_or(0))
}

/// The one spelling of a tool's name: lower case, with an MCP tool as `server/tool`.
pub(crate) fn tool_name(name: &str) -> String {
    let name = name.trim().to_lowercase();
    if name.contains('/') || !name.contains('_') {
        return name;
    }
    match name.strip_prefix("mcp__") {
        Some(rest) if rest.contains("__") => rest.replacen("__", "/", 1),
        Some(server) => format!("{server}/*"),
        None => name.replacen("__", "/", 1),
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rule = Self::parse_lazily(text)?;
        rule.compile()
            .map_err(|error| point_at_field(error, text))?;
        Ok(rule)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> = self
            .fields
            .iter()
            .map(|(name, pattern)| (name.as_str(), pattern.written()))
            .collect();
        out.pad(&notation::print(
            &self.tool,
            values.iter().map(|(name, value)| (*name, value)),
        ))
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.has_the_fields_of(other) && tool_name(&self.tool) == tool_name(&other.tool)
    }
}
