//! The `permission` of `opencode.json`, in which the last match wins.

use std::path::Path;

use serde_json::Value;

use super::collected::{SourceEntry, Translated, Translation};
use super::origin::{RuleFields, SourceFile, no_fields, one_field};
use super::reach::StopReach;
use super::{Import, claude};
use crate::agents::hosts::Host;
use crate::error::Result;
use crate::rule::Rule;
use crate::rule::pattern::Pattern;
use crate::verdict::Verdict;
use crate::world::view::CallView;

/// The tools for which a rule on all their calls means the same here.
const WHOLE_TOOLS: &[&str] = &[
    "bash",
    "read",
    "edit",
    "glob",
    "grep",
    "task",
    "skill",
    "todoread",
    "todowrite",
    "webfetch",
    "websearch",
    "*",
];

/// A word alone stands for everything.
fn pairs(value: &Value) -> Vec<(&str, &Value)> {
    match value {
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key.as_str(), value))
            .collect(),
        word => vec![("*", word)],
    }
}

/// It stands beside the other permissions, and is for every tool's files outside the project.
const OUTSIDE: &str = "external_directory";

/// These are about no tool.
const NO_TOOLS: &[&str] = &["doom_loop", "plan_enter", "plan_exit"];

/// One pattern of one permission.
#[derive(Clone, Copy)]
struct Permission<'a> {
    tool: &'a str,
    pattern: &'a str,
    verdict: Verdict,
}

pub fn read(permission: &Value, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "opencode permissions";
    // A project's file may lie anywhere in its repository.
    let mut origin = SourceFile::new(Host::Opencode, path, import);
    if origin.project.is_none() {
        origin = SourceFile::under(
            CallView::here().work_tree(&origin.folder),
            Host::Opencode,
            path,
            import,
        );
    }
    let mut listed = Vec::new();
    for (tool, patterns) in pairs(permission) {
        for (pattern, word) in pairs(patterns) {
            match word.as_str().map(str::parse) {
                Some(Ok(verdict)) => listed.push(Permission {
                    tool,
                    pattern,
                    verdict,
                }),
                _ => import.leave_out(
                    &format!("{tool} {pattern}: ?"),
                    "it is not allow, ask or deny",
                ),
            }
        }
    }
    for (at, own) in listed.iter().enumerate() {
        let Permission {
            tool,
            pattern,
            verdict,
        } = *own;
        let mut source = SourceEntry {
            text: format!("{tool} {pattern}: {verdict}"),
            rank: at as i64,
            reach: Vec::new(),
        };
        if verdict != Verdict::Allow && !NO_TOOLS.contains(&tool) {
            source.reach.push(reach_of(own, import));
        }
        let outcome = if tool == OUTSIDE {
            source.rank = i64::MAX;
            outside_the_project(own, listed.split_at(at).1, &origin, import)
        } else {
            translate(own, &origin, import)
        };
        import.take(source, outcome);
    }
    Ok(())
}

fn reach_of(permission: &Permission<'_>, import: &Import) -> StopReach {
    let is_built_in = WHOLE_TOOLS.contains(&permission.tool);
    if !is_built_in && permission.tool.contains('_') {
        return StopReach::everything();
    }
    StopReach::of(&import.tool_name(permission.tool), Some(permission.pattern))
}

/// An allow there allows nothing by itself. It is an exception to the denies and asks before it.
fn outside_the_project(
    own: &Permission<'_>,
    later: &[Permission<'_>],
    origin: &SourceFile,
    import: &mut Import,
) -> Translation {
    if own.verdict == Verdict::Allow {
        return Ok(Vec::new());
    }
    let mut choices = Vec::new();
    for zone in ["other", "temp"] {
        let mut fields = vec![("@in", zone.to_owned())];
        if own.pattern != "*" {
            fields.push(("path", path_glob(own.pattern)));
        }
        choices.push(fields);
    }
    let mut rules = Vec::new();
    for tool in ["read", "write"] {
        for mut carried in origin.carry(own.verdict, tool, choices.clone(), import)? {
            carried.may_be_an_exception = false;
            for open in later
                .iter()
                .filter(|other| other.tool == OUTSIDE && other.verdict == Verdict::Allow)
            {
                carried
                    .except
                    .extend(Rule::new(tool, [("path", path_glob(open.pattern))]));
            }
            rules.push(carried);
        }
    }
    Ok(rules)
}

/// Only `*` and `?` are wildcards there.
fn path_glob(pattern: &str) -> String {
    let pieces: Vec<_> = pattern
        .replace("$HOME/", "~/")
        .split('?')
        .map(Pattern::starred)
        .collect();
    pieces.join("?")
}

fn translate(permission: &Permission<'_>, origin: &SourceFile, import: &mut Import) -> Translation {
    let Permission {
        tool,
        pattern,
        verdict,
    } = *permission;
    if pattern == "*" && !WHOLE_TOOLS.contains(&tool) && !NO_TOOLS.contains(&tool) {
        let mut rules = Vec::new();
        for name in other_tools(tool, verdict) {
            rules.extend(origin.carry(verdict, &name, no_fields(), import)?);
        }
        if !rules.is_empty() {
            return Ok(rules);
        }
    }
    let choices = fields(tool, pattern, verdict, import)?;
    if tool == "webfetch" && verdict == Verdict::Allow {
        return origin.carry(verdict, "WebFetch", choices, import);
    }
    origin.carry(verdict, &import.tool_name(tool), choices, import)
}

/// An MCP tool is `server_tool` there, and its name does not show where the server's ends.
fn other_tools(name: &str, verdict: Verdict) -> Vec<String> {
    let mut names = Vec::new();
    if verdict != Verdict::Allow {
        names.push(name.replace('?', "*"));
    }
    for (at, _) in name.match_indices('_').take(8) {
        let (server, tool) = name.split_at(at);
        names.push(format!("{server}/{}", tool.replacen('_', "", 1)));
    }
    names
}

fn fields(
    tool: &str,
    pattern: &str,
    verdict: Verdict,
    import: &mut Import,
) -> Translated<Vec<RuleFields>> {
    let glob = if verdict == Verdict::Allow {
        Pattern::starred(pattern)
    } else {
        Pattern::starred(&pattern.replace('?', "*"))
    };
    match (tool, pattern, verdict) {
        ("bash" | "edit" | "*", "*", Verdict::Ask) => {
            Err("callgate asks by itself where no rule matches".to_owned())
        }
        ("*", _, Verdict::Allow) => {
            Err("it would allow every call; permissive mode is the way to that".to_owned())
        }
        // There, another permission still guards what lies outside the project.
        ("read" | "edit", _, Verdict::Allow) if pattern.starts_with('*') => {
            Ok(one_field("path", format!("./{}", path_glob(pattern))))
        }
        ("glob" | "grep" | "list", "*", Verdict::Allow) => {
            Err("callgate allows searching by default".to_owned())
        }
        (_, "*", _) if WHOLE_TOOLS.contains(&tool) => Ok(no_fields()),
        ("bash", line, _) => Ok(one_field(
            "command",
            claude::command(line, glob, verdict, import)?,
        )),
        ("read" | "edit", path, _) => Ok(one_field("path", path_glob(path))),
        ("task", ..) => Ok(one_field("subagent_type", glob)),
        ("skill", ..) => Ok(one_field("skill", glob)),
        _ => Err(format!(
            "callgate has nothing that stands for `{tool}` with that pattern"
        )),
    }
}
