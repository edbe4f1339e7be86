//! Gemini CLI's policy files, in which the highest priority wins.

use std::cmp::Reverse;
use std::path::Path;

use toml_edit::{DocumentMut, Item, Table};

use super::Import;
use super::collected::{Translated, Translation};
use super::origin::{RuleFields, SourceFile, no_fields, prefix, with_reason};
use crate::agents::hosts::Host;
use crate::error::{Error, Result};
use crate::rule::ToolName;
use crate::verdict::Verdict;

const KEYS: [&str; 8] = [
    "toolName",
    "mcpName",
    "commandPrefix",
    "commandRegex",
    "decision",
    "priority",
    "denyMessage",
    "deny_message",
];

/// The value of a key that takes a text or a list of them.
fn texts<'t>(rule: &'t Table, key: &str) -> Vec<&'t str> {
    match rule.get(key).and_then(Item::as_value) {
        Some(toml_edit::Value::Array(items)) => {
            items.iter().filter_map(|item| item.as_str()).collect()
        }
        other => Vec::from_iter(other.and_then(|value| value.as_str())),
    }
}

fn priority(rule: &Table) -> Option<i64> {
    rule.get("priority")?.as_integer()
}

fn verdict(rule: &Table) -> Option<Verdict> {
    rule.get("decision")?
        .as_str()?
        .replace("ask_user", "ask")
        .parse()
        .ok()
}

pub fn read(text: &str, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Gemini CLI policy";
    let mut rules = rules_in(text, import)?;
    let is_broken = !import.left_out.is_empty();
    let origin = SourceFile::new(Host::Gemini, path, import);
    let mut lost_stops = Vec::<&Table>::new();
    // An allow becomes a grant, which comes after every ask and deny. That can only be stricter.
    rules.sort_by_key(|rule| Reverse((verdict(rule), priority(rule))));
    for rule in &rules {
        let allows = verdict(rule) == Some(Verdict::Allow);
        let outcome = if allows && (is_broken || lost_stops.iter().any(|stop| narrows(stop, rule)))
        {
            Err("a rule that was left out may narrow it".to_owned())
        } else {
            translate(rule, &origin, import)
        };
        if !allows && outcome.is_err() && !rule.contains_key("modes") {
            lost_stops.push(rule);
        }
        import.take(
            &in_short(rule),
            with_reason(outcome, rule.get("denyMessage").and_then(Item::as_str)),
        );
    }
    Ok(())
}

fn parse(text: &str) -> Result<Vec<Table>> {
    match text.parse::<DocumentMut>() {
        Ok(file) => Ok(file
            .get("rule")
            .and_then(Item::as_array_of_tables)
            .into_iter()
            .flatten()
            .cloned()
            .collect()),
        Err(cause) => {
            let error = Error::new(format!("bad TOML: {}", cause.message()));
            Err(error.at_offset(text, cause.span().map_or(0, |span| span.start)))
        }
    }
}

/// Gemini's own example is no valid TOML, so there the rules are read one by one.
fn rules_in(text: &str, import: &mut Import) -> Result<Vec<Table>> {
    let error = match parse(text) {
        Ok(rules) => return Ok(rules),
        Err(error) => error,
    };
    let mut rules = Vec::new();
    for piece in text.split("[[rule]]").skip(1) {
        match parse(&format!("[[rule]]{piece}")) {
            Ok(rule) => rules.extend(rule),
            Err(error) => {
                let words: Vec<_> = piece.split_whitespace().collect();
                import.leave_out(&words.join(" "), error.message());
            }
        }
    }
    let is_in_single_rules = !rules.is_empty() && !import.left_out.is_empty();
    if is_in_single_rules {
        Ok(rules)
    } else {
        Err(error)
    }
}

fn in_short(rule: &Table) -> String {
    let keys = [
        "decision",
        "mcpName",
        "toolName",
        "commandPrefix",
        "commandRegex",
        "argsPattern",
    ];
    let words: Vec<_> = keys.iter().flat_map(|key| texts(rule, key)).collect();
    words.join(" ")
}

fn narrows(stop: &Table, allow: &Table) -> bool {
    let stopped = texts(stop, "toolName");
    let allowed = texts(allow, "toolName");
    let is_general =
        |tools: &[&str]| tools.is_empty() || tools.iter().any(|tool| tool.contains('*'));
    let share_a_tool = is_general(&stopped)
        || is_general(&allowed)
        || stopped.iter().any(|tool| allowed.contains(tool));
    share_a_tool && priority(stop) >= priority(allow)
}

fn translate(rule: &Table, origin: &SourceFile, import: &mut Import) -> Translation {
    let verdict = verdict(rule).ok_or("its `decision` is not allow, deny or ask_user")?;
    match rule
        .iter()
        .map(|(key, _)| key)
        .find(|key| !KEYS.contains(key))
    {
        Some("argsPattern") => {
            return Err(
                "`argsPattern` is a regex over JSON text, which no rule here can match alike; \
                 write it again by hand"
                    .to_owned(),
            );
        }
        Some(key) => return Err(format!("callgate has no condition like `{key}`")),
        None => {}
    }
    let commands = commands(rule);
    if !commands.is_empty() {
        return origin.carry(verdict, "exec", commands, import);
    }
    let mut rules = Vec::new();
    for tool in tools(rule, import)? {
        rules.extend(origin.carry(verdict, &tool, no_fields(), import)?);
    }
    Ok(rules)
}

fn commands(rule: &Table) -> Vec<RuleFields> {
    let mut commands = Vec::new();
    for start in texts(rule, "commandPrefix") {
        let words: Vec<_> = start.split_whitespace().collect();
        commands.push(prefix(&words));
    }
    for regex in texts(rule, "commandRegex") {
        commands.push(vec![("command", format!("re:^(?:{regex})"))]);
    }
    commands
}

fn tools(rule: &Table, import: &Import) -> Translated<Vec<String>> {
    let mut named = texts(rule, "toolName");
    if let Some(server) = rule.get("mcpName").and_then(Item::as_str) {
        if named.is_empty() {
            named.push("*");
        }
        return Ok(named
            .iter()
            .map(|tool| format!("{server}/{tool}"))
            .collect());
    }
    if named.is_empty() {
        return Err("it names no tool".to_owned());
    }
    let mut tools = Vec::new();
    for tool in named {
        if tool.starts_with("mcp_") {
            return Err("its name does not show where the server's ends; use `mcpName`".to_owned());
        }
        // `web_fetch` keeps its own name, which limits an allow to GET.
        tools.push(match import.tool_name(tool) {
            ToolName::Http => tool.to_owned(),
            name => name.to_string(),
        });
    }
    Ok(tools)
}
