//! The rule language.

pub(crate) mod condition;
pub(crate) mod does;
pub(crate) mod notation;
pub(crate) mod pattern;
pub(crate) mod syntax;
mod tool_name;
pub(crate) mod wildcard;
pub(crate) mod words;

use std::fmt;
use std::str::FromStr;

use condition::Condition;
use pattern::Pattern;
use serde_json::{Map, Value};
pub(crate) use tool_name::ToolName;

use crate::error::{Error, Result};
use crate::text::{is_hidden, visible};

/// A pattern for calls, such as `exec({'command': 'npm test *'})`. It parses from that long form,
/// and [`Rule::read`] takes the short forms too. It prints as it was written.
#[derive(Debug, Clone)]
pub struct Rule {
    pub(crate) tool: String,
    pub(crate) fields: Vec<(Field, Pattern)>,
    /// The text of a rule that was written in a short form. It has this meaning only under its
    /// verdict.
    pub(crate) short: Option<Box<str>>,
}

/// What one pattern of a rule is tested against.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Field {
    /// A field of the call. A nested one is named `a.b`.
    Input(String),
    /// Something that the gate works out, such as `@does`.
    Condition(Condition),
}

impl Field {
    pub fn named(name: &str) -> Self {
        match Condition::named(name) {
            Some(condition) => Self::Condition(condition),
            None => Self::Input(name.to_owned()),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Input(name) => name,
            Self::Condition(condition) => condition.name(),
        }
    }
}

impl Rule {
    pub(crate) fn new<N: AsRef<str>>(
        tool: &str,
        fields: impl IntoIterator<Item = (N, String)>,
    ) -> Result<Self> {
        let mut rule = Self::whole_tool(tool);
        for (name, text) in fields {
            rule.fields
                .push((Field::named(name.as_ref()), Pattern::parse(text)?));
        }
        Ok(rule)
    }

    pub(crate) fn whole_tool(tool: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            fields: Vec::new(),
            short: None,
        }
    }

    pub(crate) fn command(pattern: impl Into<String>) -> Result<Self> {
        Self::new("exec", [("command", pattern.into())])
    }

    /// Parses a rule and leaves its regexes to be compiled when they are first needed.
    pub(crate) fn parse_lazily(text: &str) -> Result<Self> {
        if let Some((tool, name, pattern)) = notation::usual_form(text) {
            let rule = Self::new(tool, [(name, pattern.to_owned())]);
            return rule.map_err(|error| point_at_field(error, text));
        }
        let (tool, input) = notation::parse(text)?;
        if tool.contains(is_hidden) {
            let error =
                Error::new("the tool's name holds an invisible character").help("delete it");
            return Err(error.at_offset(text, text.find(is_hidden).unwrap_or(0)));
        }
        let mut rule = Self::whole_tool(&tool);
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
            match value {
                Value::Object(nested) if !nested.is_empty() => self.add_fields(&name, nested)?,
                Value::Array(items) if !items.is_empty() => {
                    let mut choices = Vec::new();
                    for item in items {
                        choices.push(one_pattern(&name, item)?);
                    }
                    self.add_field(&name, Pattern::any_of(choices))?;
                }
                value => self.add_field(&name, one_pattern(&name, value)?)?,
            }
        }
        Ok(())
    }

    fn add_field(&mut self, name: &str, pattern: Pattern) -> Result<()> {
        let field = Field::named(name);
        match &field {
            Field::Condition(condition) => condition.check(&pattern)?,
            Field::Input(name) if name.starts_with('@') => return Err(Condition::unknown(name)),
            Field::Input(_) => {}
        }
        if self.pattern(name).is_some() {
            let error = Error::new(format!("'{name}' is given twice"));
            return Err(error.help("keep one, or join them in a list"));
        }
        self.fields.push((field, pattern));
        Ok(())
    }

    pub(crate) fn compile(&self) -> Result<()> {
        for pattern in self.patterns() {
            pattern.compile()?;
        }
        Ok(())
    }

    /// The long form, which means the same under every verdict.
    pub fn long(&self) -> String {
        let values: Vec<_> = self.patterns().map(Pattern::written).collect();
        let names = self.fields.iter().map(|(field, _)| field.name());
        notation::print(&self.tool, names.zip(&values))
    }

    /// The same rule with another pattern for one field, or with one more field.
    pub(crate) fn with_field(&self, name: &str, pattern: Pattern) -> Self {
        let mut rule = Self {
            short: None,
            ..self.clone()
        };
        match rule
            .fields
            .iter_mut()
            .find(|(field, _)| field.name() == name)
        {
            Some((_, old)) => *old = pattern,
            None => rule.fields.push((Field::named(name), pattern)),
        }
        rule
    }

    pub(crate) fn has_the_fields_of(&self, other: &Self) -> bool {
        self.fields.len() == other.fields.len()
            && self.fields.iter().all(|(field, pattern)| {
                other.pattern(field.name()).map(Pattern::as_str) == Some(pattern.as_str())
            })
    }

    /// True for a rule such as `exec({'@does': 'builds'})`. It names no command, so as an allow it
    /// does not extend to the files that the command writes.
    pub(crate) fn has_only_conditions(&self) -> bool {
        !self.fields.is_empty() && self.inputs().next().is_none()
    }

    pub(crate) fn with(mut self, condition: Condition, pattern: Pattern) -> Self {
        self.fields.push((Field::Condition(condition), pattern));
        self.short = None;
        self
    }

    pub(crate) fn pattern(&self, name: &str) -> Option<&Pattern> {
        let (_, pattern) = self.fields.iter().find(|(field, _)| field.name() == name)?;
        Some(pattern)
    }

    pub(crate) fn condition(&self, condition: Condition) -> Option<&Pattern> {
        self.pattern(condition.name())
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.fields.iter().map(|(_, pattern)| pattern)
    }

    /// The fields that are no conditions, by name.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = (&str, &Pattern)> {
        self.fields
            .iter()
            .filter_map(|(field, pattern)| match field {
                Field::Input(name) => Some((name.as_str(), pattern)),
                Field::Condition(_) => None,
            })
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

/// Puts the caret on the rule's regex, or else on its first field.
fn point_at_field(error: Error, text: &str) -> Error {
    let offset = match text.find("'re:").or(text.find("\"re:")) {
        Some(quote) => quote + 1,
        None => text.find(['{', '<']).unwrap_or(0),
    };
    error.at_offset(text, offset)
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
        match &self.short {
            Some(text) => out.pad(&visible(text)),
            None => out.pad(&self.long()),
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.has_the_fields_of(other) && tool_name(&self.tool) == tool_name(&other.tool)
    }
}
