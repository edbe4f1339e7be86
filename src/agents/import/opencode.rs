//! The `permission` of `opencode.json`, in which the last match wins.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::Value;

use super::collected::{Translated, Translation};
use super::origin::{RuleFields, SourceFile, no_fields, one_field, starred};
use super::{Import, claude};
use crate::agents::hosts::Host;
use crate::error::Result;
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
    let mut rules = Vec::new();
    for (tool, patterns) in pairs(permission) {
        for (pattern, word) in pairs(patterns) {
            match word.as_str().map(str::parse::<Verdict>) {
                Some(Ok(verdict)) => rules.push((verdict, tool, pattern)),
                _ => import.leave_out(
                    &format!("{tool} {pattern}: ?"),
                    "it is not allow, ask or deny",
                ),
            }
        }
    }
    // An allow becomes a grant, which comes after every ask and deny. That can only be stricter.
    rules.sort_by_key(|(verdict, ..)| Reverse(*verdict));
    for (verdict, tool, pattern) in rules {
        let outcome = translate(tool, pattern, verdict, &origin, import);
        import.take(&format!("{tool} {pattern}: {verdict}"), outcome);
    }
    Ok(())
}

fn translate(
    tool: &str,
    pattern: &str,
    verdict: Verdict,
    origin: &SourceFile,
    import: &mut Import,
) -> Translation {
    let choices = fields(tool, pattern, verdict, import)?;
    if tool == "webfetch" && verdict == Verdict::Allow {
        return origin.carry(verdict, "WebFetch", choices, import);
    }
    origin.carry(verdict, &import.tool_name(tool), choices, import)
}

fn fields(
    tool: &str,
    pattern: &str,
    verdict: Verdict,
    import: &mut Import,
) -> Translated<Vec<RuleFields>> {
    match (tool, pattern, verdict) {
        ("bash" | "edit" | "*", "*", Verdict::Ask) => {
            Err("callgate asks by itself where no rule matches".to_owned())
        }
        ("*", _, Verdict::Allow) => {
            Err("it would allow every call; permissive mode is the way to that".to_owned())
        }
        // There, another permission still guards what lies outside the project.
        ("read" | "edit", _, Verdict::Allow) if pattern.starts_with('*') => {
            Ok(one_field("path", format!("./{pattern}")))
        }
        ("glob" | "grep" | "list", "*", Verdict::Allow) => {
            Err("callgate allows searching by default".to_owned())
        }
        (_, "*", _) if WHOLE_TOOLS.contains(&tool) => Ok(no_fields()),
        ("bash", line, Verdict::Allow) => Ok(one_field(
            "command",
            claude::command(line, verdict, import)?,
        )),
        ("bash", line, _) => Ok(one_field(
            "command",
            claude::command(&line.replace('?', "*"), verdict, import)?,
        )),
        ("read" | "edit", path, _) => Ok(one_field("path", path.to_owned())),
        ("task", agent, _) => Ok(one_field("subagent_type", starred(agent))),
        ("skill", skill, _) => Ok(one_field("skill", starred(skill))),
        _ => Err(format!(
            "callgate has nothing that stands for `{tool}` with that pattern"
        )),
    }
}
