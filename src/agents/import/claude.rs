//! The `permissions` of a Claude Code settings file.

use std::path::Path;

use serde_json::Value;

use super::origin::{SourceFile, Translated, fetch, one, starred};
use super::paths::paths;
use super::{Import, Outcome};
use crate::agents::hosts::Host;
use crate::analysis::part::Part;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::rule::{ToolName, tool_name, wildcard};
use crate::verdict::{Reason, Verdict};
use crate::workbench::lint::breadth::is_compound;

/// A rule such as `Bash(run_in_background:true)` speaks of one of these fields, and not of a command.
const SHELL_FIELDS: [&str; 4] = [
    "run_in_background",
    "dangerouslyDisableSandbox",
    "timeout",
    "description",
];

/// Claude Code saves the pieces of a loop or a heredoc as if they were commands.
const FRAGMENTS: &[&str] = &[
    "if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac",
    "break", "continue", "EOF",
];

pub fn read(permissions: &Value, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Claude Code settings";
    let origin = SourceFile::new(Host::Claude, path, import);
    read_lists(permissions, import, |name, inside, verdict, import| {
        translate(name, inside, verdict, &origin, import)
    })
}

/// Lists of `Tool(argument)`, the strictest first. Cursor's have the same form.
pub fn read_lists(
    permissions: &Value,
    import: &mut Import,
    translate: impl Fn(&str, Option<&str>, Verdict, &mut Import) -> Outcome,
) -> Result<()> {
    let permissions = permissions
        .as_object()
        .ok_or_else(|| Error::new("`permissions` is not an object"))?;
    for verdict in [Verdict::Deny, Verdict::Ask, Verdict::Allow] {
        let listed = permissions
            .get(verdict.as_str())
            .filter(|listed| !listed.is_null());
        let listed = listed
            .map(|listed| {
                listed
                    .as_array()
                    .ok_or_else(|| Error::new(format!("`permissions.{verdict}` is not a list")))
            })
            .transpose()?;
        for entry in listed.into_iter().flatten() {
            let outcome = cut(entry)
                .and_then(|(name, inside)| translate(name, inside.as_deref(), verdict, import));
            import.take(
                &entry
                    .as_str()
                    .map_or_else(|| entry.to_string(), str::to_owned),
                outcome,
            );
        }
    }
    for key in permissions
        .keys()
        .filter(|key| !Verdict::WORDS.contains(&key.as_str()))
    {
        import.note(format!(
            "`{key}` is left out: it is the agent's own setting, and goes on working there"
        ));
    }
    Ok(())
}

fn cut(entry: &Value) -> Translated<(&str, Option<String>)> {
    let text = entry.as_str().ok_or("it is not text")?.trim();
    let Some((name, rest)) = text.split_once('(') else {
        return Ok((text, None));
    };
    let inside = rest
        .strip_suffix(')')
        .ok_or("its bracket is not closed")?
        .replace("\\(", "(")
        .replace("\\)", ")")
        .replace("\\\\", "\\");
    Ok((
        name,
        Some(inside).filter(|inside| !matches!(inside.as_str(), "*" | "")),
    ))
}

fn translate(
    name: &str,
    inside: Option<&str>,
    verdict: Verdict,
    origin: &SourceFile,
    import: &mut Import,
) -> Outcome {
    let allows = verdict == Verdict::Allow;
    let field = inside
        .and_then(|inside| inside.split_once(':'))
        .and_then(|(field, value)| Some((*SHELL_FIELDS.iter().find(|own| **own == field)?, value)));
    let (tool, choices) = match (name, inside) {
        ("Bash", _) if field.is_some() && allows => {
            return Err("an allow by a field would cover every command".to_owned());
        }
        ("Bash", _) if let Some((field, value)) = field => ("exec", one(field, starred(value))),
        ("Bash", Some(line)) => ("exec", one("command", command(line, allows, import)?)),
        ("PowerShell", line) => {
            let command = line.map(|line| ("command", glob(line)));
            (
                "exec",
                vec![
                    command
                        .into_iter()
                        .chain([("shell", "powershell".to_owned())])
                        .collect(),
                ],
            )
        }
        ("Read" | "Edit", Some(path)) if path.starts_with('!') => {
            return Err(
                "it is an exception to a deny; to have it, put an allow above that deny".to_owned(),
            );
        }
        ("Write" | "MultiEdit", Some(_)) if allows => {
            return Err("Claude Code ignores it, and only follows `Edit(...)`".to_owned());
        }
        ("Read" | "Glob" | "Grep", Some(path)) => ("read", paths(path, allows, origin)?),
        ("NotebookEdit", None) => ("write", one("path", "*.ipynb".to_owned())),
        ("Edit" | "Write" | "MultiEdit", Some(path)) => ("write", paths(path, allows, origin)?),
        ("WebFetch", domain) => {
            let host = domain
                .map(|domain| {
                    domain
                        .strip_prefix("domain:")
                        .ok_or("only `domain:` is understood")
                })
                .transpose()?;
            ("http", vec![fetch(host, allows)])
        }
        // A skill's arguments are a field of their own.
        ("Skill", Some(skill)) => (
            "skill",
            one("skill", glob(skill).trim_end_matches(" *").to_owned()),
        ),
        ("SlashCommand", Some(command)) => (name, one("command", glob(command))),
        ("Task" | "Agent", Some(agent)) => ("agent", one("subagent_type", glob(agent))),
        (_, Some(_)) => {
            return Err(format!(
                "callgate does not know what {name}'s argument means"
            ));
        }
        (_, None) => (name, vec![Vec::new()]),
    };
    let tool = import.gate.policy.catalog.tool_name(tool);
    if allows && inside.is_none() && matches!(tool, ToolName::Write | ToolName::Http) {
        let more = if tool == ToolName::Write {
            "redirects, cp and tee"
        } else {
            "curl"
        };
        import.note(format!(
            "{name} becomes an allow for `{tool}`, which also covers the shell's {more}"
        ));
    }
    let mut rules = origin.carry(
        verdict,
        &if tool.is_mcp() {
            tool_name(name)
        } else {
            tool.to_string()
        },
        choices.clone(),
        import,
    )?;
    // There, what may not be read may not be written either.
    if name == "Read" && verdict == Verdict::Deny && inside.is_some() {
        rules.extend(origin.carry(verdict, "write", choices, import)?);
    }
    Ok(rules)
}

/// In Claude Code only `*` is a wildcard, and `:*` at the end is a prefix.
fn glob(text: &str) -> String {
    let (text, end) = text
        .strip_suffix(":*")
        .map_or((text, ""), |prefix| (prefix.trim_end(), " *"));
    starred(text) + end
}

pub fn command(line: &str, allows: bool, import: &mut Import) -> Translated<String> {
    let pattern = glob(line);
    if !allows {
        return Ok(pattern);
    }
    let is_exact = wildcard::literal(&pattern).is_some();
    let is_understood = || {
        import
            .gate
            .decide(&Call::shell(line))
            .parts
            .iter()
            .all(|part| part.reason != Reason::Doubt)
    };
    let first = pattern.split([' ', '\n']).next().unwrap_or_default();
    let is_whole_construct = is_exact && line.contains(['\n', ';']) && is_understood();
    if (FRAGMENTS.contains(&first) && !is_whole_construct) || line.contains("__NEW_LINE") {
        Err("it is a piece of a longer script, not a command".to_owned())
    } else if is_exact && !is_understood() {
        Err("callgate cannot tell what the line does, and a grant does not cover doubt".to_owned())
    } else if !is_exact && is_compound(&pattern) {
        Err("callgate judges each command of a line alone, so a wildcard over several would never match".to_owned())
    } else {
        if pattern
            .strip_suffix(" *")
            .is_some_and(|start| is_wrapper(start, &import.gate))
        {
            import.note(format!(
                "`{pattern}` does not cover the command that it starts, which needs a rule too"
            ));
        }
        Ok(pattern)
    }
}

fn is_wrapper(start: &str, gate: &Gate) -> bool {
    gate.matching(&Call::shell(format!("{start} program")), |matcher| {
        matcher
            .split
            .parts
            .iter()
            .filter_map(Part::command)
            .any(|command| command.program() == "program")
    })
}
