//! The `permissions` of a Claude Code settings file.

use std::path::Path;

use serde_json::Value;

use super::Import;
use super::collected::{SourceEntry, Translated, Translation};
use super::origin::{RuleFields, SourceFile, fetch, no_fields, one_field};
use super::paths::paths;
use super::reach::StopReach;
use crate::agents::hosts::Host;
use crate::analysis::catalog::table::CLAUDES_SHELL_FIELDS;
use crate::analysis::part::Part;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::rule::pattern::Pattern;
use crate::rule::words::is_compound;
use crate::rule::{ToolName, tool_name, wildcard};
use crate::text::{cut_at, json_as_text, up_to};
use crate::verdict::{Reason, Verdict};

/// One entry of a list: `Tool`, or `Tool(argument)`.
pub struct Listed<'a> {
    pub verdict: Verdict,
    pub tool: &'a str,
    pub argument: Option<&'a str>,
}

/// A rule such as `Agent(model:opus)` speaks of one of these fields.
const AGENT_FIELDS: [&str; 7] = [
    "model",
    "isolation",
    "subagent_type",
    "run_in_background",
    "mode",
    "name",
    "description",
];

const BY_A_FIELD: &str =
    "it names only a field, so as an allow it would match whatever the rest of the call says";

/// Claude Code saves the pieces of a loop or a heredoc as if they were commands.
const FRAGMENTS: &[&str] = &[
    "if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac",
    "break", "continue", "EOF",
];

pub fn read(permissions: &Value, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Claude Code settings";
    let origin = SourceFile {
        allows_below: true,
        ..SourceFile::new(Host::Claude, path, import)
    };
    read_lists(permissions, import, |listed, import| {
        translate(listed, &origin, import)
    })
}

/// Lists of `Tool(argument)`, the strictest first. Cursor's have the same form.
pub fn read_lists(
    permissions: &Value,
    import: &mut Import,
    translate: impl Fn(&Listed<'_>, &mut Import) -> Translation,
) -> Result<()> {
    let Value::Object(permissions) = permissions else {
        return Err(Error::new("`permissions` is not an object"));
    };
    for verdict in [Verdict::Deny, Verdict::Ask, Verdict::Allow] {
        let entries = match permissions.get(verdict.as_str()) {
            None | Some(Value::Null) => continue,
            Some(Value::Array(entries)) => entries,
            Some(_) => return Err(Error::new(format!("`permissions.{verdict}` is not a list"))),
        };
        for entry in entries {
            let outcome = tool_and_argument(entry).and_then(|(tool, argument)| {
                translate(
                    &Listed {
                        verdict,
                        tool,
                        argument: argument.as_deref(),
                    },
                    import,
                )
            });
            let mut source = SourceEntry::unranked(json_as_text(entry));
            if verdict != Verdict::Allow {
                source.reach.extend(reach_of(&source.text, import));
            }
            import.take(source, outcome);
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

/// `None` for an exception, which stops nothing.
fn reach_of(entry: &str, import: &Import) -> Option<StopReach> {
    let (tool, argument) = cut_at(entry.trim().trim_end_matches(')'), '(');
    if argument.is_some_and(|argument| argument.starts_with('!')) {
        return None;
    }
    let tool = if tool == "Mcp" { "*/*" } else { tool };
    Some(StopReach::of(&import.tool_name(tool), argument))
}

fn tool_and_argument(entry: &Value) -> Translated<(&str, Option<String>)> {
    let text = entry.as_str().ok_or("it is not text")?.trim();
    let Some((tool, rest)) = text.split_once('(') else {
        return Ok((text, None));
    };
    match rest.strip_suffix(')').ok_or("its bracket is not closed")? {
        "" | "*" => Ok((tool, None)),
        inside => Ok((
            tool,
            Some(
                inside
                    .replace("\\(", "(")
                    .replace("\\)", ")")
                    .replace("\\\\", "\\"),
            ),
        )),
    }
}

fn translate(listed: &Listed<'_>, origin: &SourceFile, import: &mut Import) -> Translation {
    let Listed {
        verdict,
        tool: name,
        argument,
    } = *listed;
    let (tool, choices) = tool_and_fields(listed, origin, import)?;
    let tool = import.tool_name(tool);
    if verdict == Verdict::Allow
        && argument.is_none()
        && matches!(tool, ToolName::Write | ToolName::Http)
    {
        let more = if tool == ToolName::Write {
            "redirects, cp and tee"
        } else {
            "curl"
        };
        import.note(format!(
            "{name} becomes an allow for `{tool}`, which also allows the shell's {more}"
        ));
    }
    let tool = if tool.is_mcp() {
        tool_name(name)
    } else {
        tool.to_string()
    };
    let mut rules = origin.carry(verdict, &tool, choices.clone(), import)?;
    // There, what may not be read may not be written either.
    if name == "Read" && verdict == Verdict::Deny && argument.is_some() {
        rules.extend(origin.carry(verdict, "write", choices, import)?);
    }
    Ok(rules)
}

fn tool_and_fields<'a>(
    listed: &Listed<'a>,
    origin: &SourceFile,
    import: &mut Import,
) -> Translated<(&'a str, Vec<RuleFields>)> {
    let verdict = listed.verdict;
    Ok(match (listed.tool, listed.argument) {
        ("Bash", Some(argument)) => ("exec", shell_fields(argument, verdict, import)?),
        ("PowerShell", line) => {
            let mut fields = Vec::from_iter(line.map(|line| ("command", glob(line))));
            fields.push(("shell", "powershell".to_owned()));
            ("exec", vec![fields])
        }
        ("Read" | "Edit", Some(path)) if path.starts_with('!') => {
            let reason = "it is an exception to a deny; to have it, put an allow above that deny";
            return Err(reason.to_owned());
        }
        ("Write" | "MultiEdit", Some(_)) if verdict == Verdict::Allow => {
            return Err("Claude Code ignores it, and only follows `Edit(...)`".to_owned());
        }
        ("Read" | "Glob" | "Grep", Some(path)) => ("read", paths(path, verdict, origin)?),
        ("NotebookEdit", None) => ("write", one_field("path", "*.ipynb".to_owned())),
        ("Edit" | "Write" | "MultiEdit", Some(path)) => ("write", paths(path, verdict, origin)?),
        ("WebFetch", None) => ("http", vec![fetch(None, verdict)]),
        ("WebFetch", Some(domain)) => {
            let host = domain
                .strip_prefix("domain:")
                .ok_or("only `domain:` is understood")?;
            ("http", vec![fetch(Some(host), verdict)])
        }
        // A skill's arguments are a field of their own.
        ("Skill", Some(skill)) => (
            "skill",
            one_field("skill", glob(skill).trim_end_matches(" *").to_owned()),
        ),
        ("SlashCommand", Some(command)) => (listed.tool, one_field("command", glob(command))),
        ("Task" | "Agent", Some(agent)) => {
            let by_field = by_a_field(agent, &AGENT_FIELDS, verdict)?;
            (
                "agent",
                by_field.unwrap_or_else(|| one_field("subagent_type", glob(agent))),
            )
        }
        (tool, Some(_)) => {
            return Err(format!(
                "callgate does not know what {tool}'s argument means"
            ));
        }
        (tool, None) => (tool, no_fields()),
    })
}

fn shell_fields(
    argument: &str,
    verdict: Verdict,
    import: &mut Import,
) -> Translated<Vec<RuleFields>> {
    match by_a_field(
        argument,
        &Vec::from_iter(CLAUDES_SHELL_FIELDS.iter()),
        verdict,
    )? {
        Some(fields) => Ok(fields),
        None => Ok(one_field(
            "command",
            command(argument, glob(argument), verdict, import)?,
        )),
    }
}

/// `None` unless the argument is `field:value` for one of `fields`.
fn by_a_field(
    argument: &str,
    fields: &[&'static str],
    verdict: Verdict,
) -> Translated<Option<Vec<RuleFields>>> {
    let Some((name, value)) = argument.split_once(':') else {
        return Ok(None);
    };
    match fields.iter().find(|field| **field == name.trim()) {
        Some(_) if verdict == Verdict::Allow => Err(BY_A_FIELD.to_owned()),
        Some(field) => Ok(Some(one_field(field, Pattern::starred(value.trim())))),
        None => Ok(None),
    }
}

/// In Claude Code only `*` is a wildcard, and `:*` at the end of a word is a prefix.
fn glob(text: &str) -> String {
    match text.strip_suffix(":*") {
        Some(start) if !start.ends_with(' ') => Pattern::starred(start) + " *",
        _ => Pattern::starred(text),
    }
}

/// Checks the `pattern` that the source's `line` has become.
pub fn command(
    line: &str,
    pattern: String,
    verdict: Verdict,
    import: &mut Import,
) -> Translated<String> {
    if verdict != Verdict::Allow {
        return Ok(pattern);
    }
    if let Some(reason) = why_it_allows_nothing(line, &pattern, &import.gate) {
        return Err(reason.to_owned());
    }
    if pattern
        .strip_suffix(" *")
        .is_some_and(|start| is_wrapper(start, &import.gate))
    {
        import.note(format!(
            "`{pattern}` does not allow the command that it starts, which needs a rule too"
        ));
    }
    Ok(pattern)
}

fn why_it_allows_nothing(line: &str, pattern: &str, gate: &Gate) -> Option<&'static str> {
    const DOUBT: &str = "callgate cannot tell what the line does, so it asks whatever is saved";
    const SEVERAL: &str = "callgate judges each command of a line alone, \
        so a wildcard over several would never match";
    let is_exact = wildcard::is_literal(pattern);
    let has_doubt = is_exact
        && gate
            .decide(&Call::shell(line))
            .parts
            .iter()
            .any(|part| part.reason == Reason::Doubt);
    let is_a_whole_construct = is_exact && line.contains(['\n', ';']) && !has_doubt;
    let is_a_fragment = FRAGMENTS.contains(&up_to(pattern, &[' ', '\n'])) && !is_a_whole_construct;
    if is_a_fragment || line.contains("__NEW_LINE") {
        Some("it is a piece of a longer script, not a command")
    } else if has_doubt {
        Some(DOUBT)
    } else if !is_exact && is_compound(pattern) {
        Some(SEVERAL)
    } else {
        None
    }
}

fn is_wrapper(start: &str, gate: &Gate) -> bool {
    gate.matching(&Call::shell(format!("{start} program")), |matcher| {
        matcher
            .split
            .parts
            .iter()
            .filter_map(Part::command)
            .any(|command| command.typed.program() == "program")
    })
}
