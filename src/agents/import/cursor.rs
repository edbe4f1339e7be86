//! The `permissions` of Cursor's `cli.json`.

use std::path::Path;

use serde_json::Value;

use super::origin::{SourceFile, fetch, one, starred};
use super::paths::paths;
use super::{Import, claude};
use crate::agents::hosts::Host;
use crate::error::{Error, Result};
use crate::verdict::Verdict;

/// Claude Code's files have the same keys, so the folder and the tools' names must tell.
pub fn owns(permissions: &Value, path: &Path) -> Result<bool> {
    let lists = Verdict::WORDS
        .iter()
        .filter_map(|list| permissions.get(list)?.as_array());
    let has = |names: &[&str]| {
        lists
            .clone()
            .flatten()
            .filter_map(Value::as_str)
            .any(|entry| names.iter().any(|name| entry.starts_with(name)))
    };
    let is_cursors = has(&["Shell(", "Mcp("])
        || path
            .parent()
            .is_some_and(|folder| folder.ends_with(".cursor"));
    if is_cursors && has(&["Bash", "Edit", "mcp__"]) {
        return Err(
            Error::new("the file mixes Cursor's rules with Claude Code's")
                .help("keep each agent's rules in its own file"),
        );
    }
    Ok(is_cursors)
}

pub fn read(permissions: &Value, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Cursor permissions";
    let origin = SourceFile::new(Host::Cursor, path, import);
    claude::read_lists(permissions, import, |name, inside, verdict, import| {
        let allows = verdict == Verdict::Allow;
        let (tool, choices) = match (name, inside) {
            ("Shell", Some(command)) => {
                let line = command
                    .split_once(':')
                    .map_or(format!("{command} *"), |(program, arguments)| {
                        format!("{program} {arguments}")
                    });
                (
                    "exec".to_owned(),
                    one("command", claude::command(&line, allows, import)?),
                )
            }
            ("Read" | "Write", Some(path)) => {
                let path = if path.starts_with('/') {
                    format!("/{path}")
                } else {
                    path.to_owned()
                };
                (name.to_lowercase(), paths(&path, allows, &origin)?)
            }
            ("Shell" | "Read" | "Write", None) => (
                import.gate.policy.catalog.tool_name(name).to_string(),
                vec![Vec::new()],
            ),
            ("WebFetch", host) => ("http".to_owned(), vec![fetch(host, allows)]),
            ("Mcp", tool) => (
                starred(&tool.unwrap_or("*:*").replacen(':', "/", 1)),
                vec![Vec::new()],
            ),
            _ => return Err(format!("callgate does not know Cursor's {name}")),
        };
        origin.carry(verdict, &tool, choices, import)
    })
}
