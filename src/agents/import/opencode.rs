//! The `permission` of `opencode.json`, in which the last match wins.

use std::path::Path;

use serde_json::Value;

use super::origin::{SourceFile, one, starred};
use super::{Import, Outcome, claude};
use crate::agents::hosts::Host;
use crate::error::Result;
use crate::verdict::Verdict;

/// A word alone holds for everything.
fn pairs(value: &Value) -> Vec<(&str, &Value)> {
    value.as_object().map_or_else(
        || vec![("*", value)],
        |map| {
            map.iter()
                .map(|(key, value)| (key.as_str(), value))
                .collect()
        },
    )
}

pub fn read(permission: &Value, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "opencode permissions";
    let origin = SourceFile::new(Host::Opencode, path, import);
    let rules = pairs(permission).into_iter().flat_map(|(tool, value)| {
        pairs(value)
            .into_iter()
            .map(move |(pattern, word)| (tool, pattern, word))
    });
    let mut rules: Vec<_> = rules
        .map(|(tool, pattern, word)| {
            (
                tool,
                pattern,
                word.as_str().and_then(|word| word.parse::<Verdict>().ok()),
            )
        })
        .collect();
    // An allow becomes a grant, which comes after every ask and deny. That can only be stricter.
    rules.sort_by_key(|(.., verdict)| std::cmp::Reverse(*verdict));
    for (tool, pattern, verdict) in rules {
        let outcome = verdict
            .ok_or_else(|| "it is not allow, ask or deny".to_owned())
            .and_then(|verdict| translate(tool, pattern, verdict, &origin, import));
        import.take(
            &format!("{tool} {pattern}: {}", verdict.map_or("?", Verdict::as_str)),
            outcome,
        );
    }
    Ok(())
}

fn translate(
    tool: &str,
    pattern: &str,
    verdict: Verdict,
    origin: &SourceFile,
    import: &mut Import,
) -> Outcome {
    let allows = verdict == Verdict::Allow;
    let whole = || vec![Vec::new()];
    let (tool, choices) = match (tool, pattern) {
        (_, "*") if verdict == Verdict::Ask && matches!(tool, "bash" | "edit" | "*") => {
            return Err("callgate asks by itself where no rule matches".to_owned());
        }
        ("*", _) if allows => {
            return Err("it would allow every call; permissive mode is the way to that".to_owned());
        }
        // There, another permission still guards what lies outside the project.
        ("read" | "edit", _) if allows && pattern.starts_with('*') => {
            (tool, one("path", format!("./{pattern}")))
        }
        ("glob" | "grep" | "list", "*") if allows => {
            return Err("callgate allows searching by default".to_owned());
        }
        (
            "bash" | "read" | "edit" | "glob" | "grep" | "task" | "skill" | "todoread"
            | "todowrite" | "webfetch" | "websearch" | "*",
            "*",
        ) => (tool, whole()),
        ("bash", line) => (
            tool,
            one(
                "command",
                claude::command(
                    &if allows {
                        line.to_owned()
                    } else {
                        line.replace('?', "*")
                    },
                    allows,
                    import,
                )?,
            ),
        ),
        ("read" | "edit", path) => (tool, one("path", path.to_owned())),
        ("task", agent) => (tool, one("subagent_type", starred(agent))),
        ("skill", skill) => (tool, one("skill", starred(skill))),
        _ => {
            return Err(format!(
                "callgate has nothing that stands for `{tool}` with that pattern"
            ));
        }
    };
    let name = import.gate.policy.catalog.tool_name(tool);
    origin.carry(
        verdict,
        if tool == "webfetch" && allows {
            "WebFetch"
        } else {
            &name
        },
        choices,
        import,
    )
}
