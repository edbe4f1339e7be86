//! The `permissions` of Cursor's `cli.json`.

use std::path::Path;

use serde_json::Value;

use super::claude::Listed;
use super::collected::Translation;
use super::origin::{SourceFile, fetch, no_fields, one_field};
use super::paths::paths;
use super::{Import, claude};
use crate::agents::hosts::Host;
use crate::error::{Error, Result};
use crate::rule::pattern::Pattern;
use crate::text::json_items;
use crate::verdict::Verdict;

/// Claude Code's files have the same keys, so the folder and the tools' names must tell.
pub fn owns(permissions: &Value, path: &Path) -> Result<bool> {
    let mut entries = Vec::new();
    for list in Verdict::WORDS
        .iter()
        .filter_map(|list| permissions.get(list))
    {
        entries.extend(json_items(list).iter().filter_map(Value::as_str));
    }
    let has = |start: &str| entries.iter().any(|entry| entry.starts_with(start));
    let is_cursors = has("Shell(")
        || has("Mcp(")
        || path
            .parent()
            .is_some_and(|folder| folder.ends_with(".cursor"));
    if is_cursors && (has("Bash") || has("Edit") || has("mcp__")) {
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
    claude::read_lists(permissions, import, |listed, import| {
        translate(listed, &origin, import)
    })
}

fn translate(listed: &Listed<'_>, origin: &SourceFile, import: &mut Import) -> Translation {
    let verdict = listed.verdict;
    let (tool, choices) = match (listed.tool, listed.argument) {
        ("Shell", Some(command)) => {
            let line = match command.split_once(':') {
                Some((program, arguments)) => format!("{program} {arguments}"),
                None => format!("{command} *"),
            };
            (
                "exec".to_owned(),
                one_field(
                    "command",
                    claude::command(&line, Pattern::starred(&line), verdict, import)?,
                ),
            )
        }
        ("Read" | "Write", Some(path)) => {
            let path = if path.starts_with('/') {
                format!("/{path}")
            } else {
                path.to_owned()
            };
            (listed.tool.to_lowercase(), paths(&path, verdict, origin)?)
        }
        ("Shell" | "Read" | "Write", None) => {
            (import.tool_name(listed.tool).to_string(), no_fields())
        }
        ("WebFetch", host) => ("http".to_owned(), vec![fetch(host, verdict)]),
        ("Mcp", tool) => (
            Pattern::starred(&tool.unwrap_or("*:*").replacen(':', "/", 1)),
            no_fields(),
        ),
        (tool, _) => return Err(format!("callgate does not know Cursor's {tool}")),
    };
    origin.carry(verdict, &tool, choices, import)
}
