//! Gemini CLI's policy files, in which the highest priority wins.

use std::path::Path;

use toml_edit::{DocumentMut, Item, Table};

use super::origin::{SourceFile, one, prefix, with_reason};
use super::{Import, Outcome};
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

fn texts<'t>(rule: &'t Table, key: &str) -> Vec<&'t str> {
    let item = rule.get(key);
    item.and_then(Item::as_array).map_or_else(
        || item.and_then(Item::as_str).into_iter().collect(),
        |items| items.iter().filter_map(|item| item.as_str()).collect(),
    )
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
    let (mut policies, mut is_broken) = (Vec::<DocumentMut>::new(), false);
    // Gemini's own example is no valid TOML, so there the rules are read one by one.
    let pieces = if text.parse::<DocumentMut>().is_ok() {
        vec![text.to_owned()]
    } else {
        text.split("[[rule]]")
            .skip(1)
            .map(|rule| format!("[[rule]]{rule}"))
            .collect()
    };
    for piece in pieces {
        match piece.parse::<DocumentMut>() {
            Ok(policy) => policies.push(policy),
            Err(cause) => {
                is_broken = true;
                import.leave_out(
                    &piece
                        .split_whitespace()
                        .skip(1)
                        .collect::<Vec<_>>()
                        .join(" "),
                    &format!("bad TOML: {}", cause.message()),
                );
            }
        }
    }
    if let Some(cause) = text
        .parse::<DocumentMut>()
        .err()
        .filter(|_| policies.is_empty() || !is_broken)
    {
        return Err(Error::new(format!("bad TOML: {}", cause.message()))
            .at_offset(text, cause.span().map_or(0, |span| span.start)));
    }
    let origin = SourceFile::new(Host::Gemini, path, import);
    let mut rules: Vec<_> = policies
        .iter()
        .filter_map(|policy| policy.get("rule")?.as_array_of_tables())
        .flatten()
        .collect();
    let mut lost_stops = Vec::<&Table>::new();
    // An allow becomes a grant, which comes after every ask and deny. That can only be stricter.
    rules.sort_by_key(|rule| {
        std::cmp::Reverse((
            verdict(rule),
            rule.get("priority").and_then(Item::as_integer),
        ))
    });
    for rule in rules {
        let source: Vec<_> = [
            "decision",
            "mcpName",
            "toolName",
            "commandPrefix",
            "commandRegex",
            "argsPattern",
        ]
        .iter()
        .flat_map(|key| texts(rule, key))
        .collect();
        let is_allow = verdict(rule) == Some(Verdict::Allow);
        let outcome =
            if is_allow && (is_broken || lost_stops.iter().any(|stop| narrows(stop, rule))) {
                Err("a rule that was left out may narrow it".to_owned())
            } else {
                translate(rule, &origin, import)
            };
        lost_stops
            .extend((!is_allow && outcome.is_err() && !rule.contains_key("modes")).then_some(rule));
        import.take(
            &source.join(" "),
            with_reason(outcome, rule.get("denyMessage").and_then(Item::as_str)),
        );
    }
    Ok(())
}

fn narrows(stop: &Table, allow: &Table) -> bool {
    let (stopped, allowed) = (texts(stop, "toolName"), texts(allow, "toolName"));
    let is_general =
        |tools: &[&str]| tools.is_empty() || tools.iter().any(|tool| tool.contains('*'));
    let priority = |rule: &Table| rule.get("priority").and_then(Item::as_integer);
    priority(stop) >= priority(allow)
        && (is_general(&stopped)
            || is_general(&allowed)
            || stopped.iter().any(|tool| allowed.contains(tool)))
}

fn translate(rule: &Table, origin: &SourceFile, import: &mut Import) -> Outcome {
    let verdict = verdict(rule).ok_or("its `decision` is not allow, deny or ask_user")?;
    match rule
        .iter()
        .map(|(key, _)| key)
        .find(|key| !KEYS.contains(key))
    {
        Some("argsPattern") => {
            return Err(
                "`argsPattern` is a regex over JSON text, which no rule here can match alike; write it again by hand"
                    .to_owned(),
            );
        }
        Some(key) => return Err(format!("callgate has no condition like `{key}`")),
        None => {}
    }
    let mut commands: Vec<_> = texts(rule, "commandPrefix")
        .into_iter()
        .map(|start| prefix(start.split_whitespace()))
        .collect();
    commands.extend(
        texts(rule, "commandRegex")
            .into_iter()
            .flat_map(|regex| one("command", format!("re:^(?:{regex})"))),
    );
    if !commands.is_empty() {
        return origin.carry(verdict, "exec", commands, import);
    }
    let (server, mut tools, mut rules) = (
        rule.get("mcpName").and_then(Item::as_str),
        texts(rule, "toolName"),
        Vec::new(),
    );
    tools.extend((tools.is_empty() && server.is_some()).then_some("*"));
    for tool in tools {
        let name = server.map_or_else(
            || import.gate.policy.catalog.tool_name(tool),
            |server| ToolName::new(&format!("{server}/{tool}")),
        );
        if server.is_none() && tool.starts_with("mcp_") {
            return Err("its name does not show where the server's ends; use `mcpName`".to_owned());
        }
        rules.extend(origin.carry(
            verdict,
            if name == ToolName::Http { tool } else { &name },
            vec![Vec::new()],
            import,
        )?);
    }
    Some(rules)
        .filter(|rules| !rules.is_empty())
        .ok_or_else(|| "it names no tool".to_owned())
}
