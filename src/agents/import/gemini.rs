//! Gemini CLI's policy files, in which the highest priority wins.

use std::path::Path;

use toml_edit::{Item, Table};

use super::collected::{Carried, SourceEntry, Translated, Translation};
use super::origin::{RuleFields, SourceFile, no_fields, prefix, with_reason};
use super::reach::StopReach;
use super::{Import, gemini_regex};
use crate::agents::hosts::{Host, toml};
use crate::error::Result;
use crate::rule::ToolName;
use crate::verdict::Verdict;

/// The value of a key that takes a text or a list of them.
fn texts<'t>(rule: &'t Table, key: &str) -> Vec<&'t str> {
    match rule.get(key).and_then(Item::as_value) {
        Some(toml_edit::Value::Array(items)) => {
            items.iter().filter_map(|item| item.as_str()).collect()
        }
        other => Vec::from_iter(other.and_then(|value| value.as_str())),
    }
}

/// The keys that say what a rule is for, and what comes of it. Any other one is a condition.
const KEYS: [&str; 11] = [
    "toolName",
    "mcpName",
    "commandPrefix",
    "commandRegex",
    "argsPattern",
    "decision",
    "priority",
    "denyMessage",
    "deny_message",
    "name",
    "description",
];

const COMMAND_KEYS: [&str; 3] = ["commandPrefix", "commandRegex", "argsPattern"];

pub fn read(text: &str, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Gemini CLI policy";
    let rules = rules_in(text, import)?;
    if !import.left_out.is_empty() {
        import.lost.add(StopReach::everything(), i64::MAX);
    }
    let origin = SourceFile::new(Host::Gemini, path, import);
    for rule in &rules {
        let source = SourceEntry {
            text: in_short(rule),
            rank: rule.get("priority").and_then(Item::as_integer).unwrap_or(0),
            reach: reach_of(rule, import),
        };
        let outcome = translate(rule, &origin, import);
        import.take(
            source,
            with_reason(outcome, rule.get("denyMessage").and_then(Item::as_str)),
        );
    }
    Ok(())
}

fn parse(text: &str) -> Result<Vec<Table>> {
    let file = toml::document(text)?;
    Ok(file
        .get("rule")
        .and_then(Item::as_array_of_tables)
        .into_iter()
        .flatten()
        .cloned()
        .collect())
}

/// Plan mode keeps its own limits whatever a hook says.
fn is_only_for_planning(rule: &Table) -> bool {
    texts(rule, "modes") == ["plan"]
}

fn has_an_empty_list(rule: &Table) -> bool {
    rule.iter()
        .any(|(key, value)| key != "modes" && value.as_array().is_some_and(|list| list.is_empty()))
}

fn reach_of(rule: &Table, import: &Import) -> Vec<StopReach> {
    if verdict(rule) == Some(Verdict::Allow)
        || is_only_for_planning(rule)
        || has_an_empty_list(rule)
    {
        return Vec::new();
    }
    match tools(rule, import) {
        Ok(tools) => tools
            .iter()
            .map(|tool| StopReach::of(&import.tool_name(tool), None))
            .collect(),
        Err(_) => vec![StopReach::everything()],
    }
}

fn translate(rule: &Table, origin: &SourceFile, import: &mut Import) -> Translation {
    let verdict = verdict(rule).ok_or("its `decision` is not allow, deny or ask_user")?;
    if has_an_empty_list(rule) {
        return Err("one of its lists is empty, so it matches nothing".to_owned());
    }
    let commands = commands(rule, verdict, import)?;
    // A deny or ask for some commands is the safer for holding always. One for a whole tool would
    // close it for good.
    if let Some((key, _)) = rule.iter().find(|(key, _)| !KEYS.contains(key))
        && (verdict == Verdict::Allow || commands.is_empty() || is_only_for_planning(rule))
    {
        return Err(format!("callgate has no condition like `{key}`"));
    }
    if !commands.is_empty() {
        return origin.carry(verdict, "exec", commands, import);
    }
    let mut rules = Vec::new();
    for tool in tools(rule, import)? {
        let own = import.tool_name(&tool);
        for carried in origin.carry(verdict, &tool, no_fields(), import)? {
            // `write` stands for several of Gemini's tools, of which the source may stop another.
            rules.push(Carried {
                may_be_an_exception: own.is_mcp() || own == ToolName::Exec,
                ..carried
            });
        }
    }
    Ok(rules)
}

/// Empty for a rule that is about whole tools.
fn commands(rule: &Table, verdict: Verdict, import: &Import) -> Translated<Vec<RuleFields>> {
    let key = match COMMAND_KEYS
        .into_iter()
        .filter(|key| rule.contains_key(key))
        .collect::<Vec<_>>()
        .as_slice()
    {
        [] => return Ok(Vec::new()),
        [key] => *key,
        _ => {
            return Err(
                "it has more than one of `commandPrefix`, `commandRegex` and `argsPattern`"
                    .to_owned(),
            );
        }
    };
    let named = texts(rule, "toolName");
    let is_for_the_shell = !rule.contains_key("mcpName")
        && named
            .iter()
            .all(|tool| import.tool_name(tool) == ToolName::Exec);
    let patterns = texts(rule, key);
    if !is_for_the_shell || patterns.is_empty() {
        return Err(gemini_regex::OVER_JSON.to_owned());
    }
    let mut commands = Vec::new();
    for text in patterns {
        let words: Vec<_> = text.split_whitespace().collect();
        commands.push(match key {
            _ if words.is_empty() && verdict == Verdict::Allow => {
                return Err(format!("its `{key}` is empty"));
            }
            _ if words.is_empty() => Vec::new(),
            "commandPrefix" => prefix(&words),
            "commandRegex" => gemini_regex::of_command(text, verdict)?,
            _ => gemini_regex::of_arguments(text, verdict)?,
        });
    }
    Ok(commands)
}

fn verdict(rule: &Table) -> Option<Verdict> {
    rule.get("decision")?
        .as_str()?
        .replace("ask_user", "ask")
        .parse()
        .ok()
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
