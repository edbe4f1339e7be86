//! The short forms of a rule. With its verdict, each becomes an ordinary [`Rule`].

pub mod command;
mod near_misses;
pub mod path;
mod url;

use crate::analysis::catalog::Catalog;
use crate::error::{Error, Result};
use crate::rule::pattern::{Pattern, Side};
use crate::rule::syntax::{self, Form};
use crate::rule::{Rule, ToolName, notation, tool_name};
use crate::verdict::Verdict;

impl Rule {
    /// Reads a rule in any form, such as `git push --force` or `read(secrets/)`. What a short form
    /// means depends on its verdict. Claude Code's `Read(x)` as a deny gives two rules, since it
    /// also stops writing.
    pub fn read(text: &str, verdict: Verdict) -> Result<Vec<Self>> {
        read_and_compile(text, verdict, &Catalog::default())
    }
}

/// Leaves each regex to be compiled when it is first needed.
pub fn read(text: &str, verdict: Verdict, catalog: &Catalog) -> Result<Vec<Rule>> {
    let form = if notation::usual_form(text).is_some() {
        Form::Long
    } else if is_plain_words(text) {
        Form::Bare(text.trim())
    } else {
        syntax::form(text)
    };
    let mut rules = match form {
        Form::Long => return Ok(vec![Rule::parse_lazily(text)?]),
        Form::Bracketed { tool, argument } => bracketed(tool, argument, verdict, catalog)?,
        Form::Bare(line) => vec![bare(line, verdict, catalog)?],
    };
    for rule in &mut rules {
        rule.short = Some(text.trim().into());
    }
    Ok(rules)
}

pub fn read_and_compile(text: &str, verdict: Verdict, catalog: &Catalog) -> Result<Vec<Rule>> {
    let rules = read(text, verdict, catalog)?;
    for rule in &rules {
        rule.compile()?;
    }
    Ok(rules)
}

/// The text to save: as the rule was written, else a short form that means the same, else the long
/// form.
pub fn text_of(rule: &Rule, verdict: Verdict) -> String {
    let catalog = Catalog::default();
    let mut candidates = Vec::from_iter(rule.short.as_deref().map(str::to_owned));
    candidates.extend(shortened(rule, Side::of(verdict)));
    for text in candidates {
        let is_readable =
            !text.contains(|c: char| crate::text::is_hidden(c) || (c.is_whitespace() && c != ' '));
        if is_readable
            && read(&text, verdict, &catalog).is_ok_and(|read| {
                read == std::slice::from_ref(rule)
                    || (rule.short.as_deref() == Some(&text) && read.contains(rule))
            })
        {
            return text;
        }
    }
    rule.long()
}

/// Texts that may mean the same. Reading them again shows whether they do.
fn shortened(rule: &Rule, side: Side) -> Vec<String> {
    match rule.fields.as_slice() {
        [(field, Pattern::Glob(glob))] if field.name() == "command" => {
            let line = match side {
                Side::Allow => glob.as_str(),
                Side::DenyOrAsk => glob.as_str().strip_suffix(" *").unwrap_or(glob.as_str()),
            };
            vec![line.to_owned(), format!("exec({line})")]
        }
        [(field, Pattern::Glob(glob))] if field.name() == "path" => {
            let path = glob
                .as_str()
                .trim_start_matches(crate::rule::wildcard::ANY_DEPTH);
            let folder = path
                .strip_suffix("/*")
                .map(|folder| format!("{}({folder}/)", rule.tool));
            folder
                .into_iter()
                .chain([format!("{}({path})", rule.tool)])
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Such a text is bare whatever else it holds, so a hook is spared the grammar.
fn is_plain_words(text: &str) -> bool {
    !text.contains('(')
}

fn bare(line: &str, verdict: Verdict, catalog: &Catalog) -> Result<Rule> {
    if line.is_empty() {
        return Err(Error::new("the rule is empty")
            .help("give a command, or read(PATH), write(PATH) or http(HOST)"));
    }
    if is_an_mcp_name(line) {
        return Ok(Rule::whole_tool(&tool_name(line)));
    }
    near_misses::in_bare_text(line, catalog)?;
    near_misses::in_a_command(line, catalog)?;
    command::rule(line, Side::of(verdict))
}

fn is_an_mcp_name(text: &str) -> bool {
    text.strip_prefix("mcp__").is_some_and(|rest| {
        !rest.is_empty()
            && rest
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.*".contains(c))
    })
}

fn bracketed(tool: &str, argument: &str, verdict: Verdict, catalog: &Catalog) -> Result<Vec<Rule>> {
    let side = Side::of(verdict);
    let is_pasted = !matches!(tool, "exec" | "read" | "write" | "http");
    let own_name = match tool.to_lowercase().as_str() {
        "exec" | "bash" => ToolName::Exec,
        "read" => ToolName::Read,
        "write" | "edit" | "multiedit" => ToolName::Write,
        "http" | "webfetch" => ToolName::Http,
        _ => return Err(near_misses::has_no_short_form(tool, argument, catalog)),
    };
    near_misses::in_a_bracket(tool, argument, catalog)?;
    if argument == "*" && side == Side::DenyOrAsk {
        return Ok(vec![Rule::whole_tool(&own_name)]);
    }
    let rule = match own_name {
        ToolName::Exec if is_pasted => command::pasted(argument, side, catalog)?,
        ToolName::Exec => {
            near_misses::in_a_command(argument, catalog)?;
            command::rule(argument, side)?
        }
        ToolName::Http => url::rule(argument.trim_start_matches("domain:").trim_start(), side)?,
        _ => {
            near_misses::in_a_path(tool, argument, is_pasted)?;
            let globs = if is_pasted {
                path::pasted(argument, side)?
            } else {
                path::globs(argument, side)?
            };
            with_any_of(&own_name, "path", globs)?
        }
    };
    // In Claude Code, what may not be read may not be written either.
    if is_pasted && own_name == ToolName::Read && verdict == Verdict::Deny {
        let write = Rule {
            tool: ToolName::Write.to_string(),
            ..rule.clone()
        };
        return Ok(vec![rule, write]);
    }
    Ok(vec![rule])
}

fn with_any_of(tool: &str, field: &str, mut globs: Vec<String>) -> Result<Rule> {
    globs.dedup();
    let mut patterns = Vec::new();
    for glob in globs {
        patterns.push(Pattern::parse(glob)?);
    }
    Ok(Rule::whole_tool(tool).with_field(field, Pattern::any_of(patterns)))
}
