//! An unknown tool's fields, which may name files or hold a command. They meet only what stops a call.

use serde_json::Value as Json;

use super::Split;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::table::{COMMAND_FIELDS, LOOKING_NAMES, PATH_FIELDS};
use crate::analysis::command::verbs::pieces;
use crate::analysis::part::path::may_name_a_file;
use crate::analysis::part::{Part, Role};
use crate::limits;
use crate::rule::ToolName;
use crate::rule::words::base_name;

pub fn add(split: &mut Split<'_>, catalog: &Catalog) {
    let only_reads =
        split.tool == ToolName::Read || LOOKING_NAMES.contains(&pieces(base_name(&split.tool)));
    let mut pending: Vec<_> = split.call.input.iter().collect();
    while let Some((name, value)) = pending.pop().filter(|_| split.parts.len() <= limits::PARTS) {
        let is_words = value
            .as_array()
            .is_some_and(|words| words.iter().all(Json::is_string));
        if COMMAND_FIELDS.contains(&pieces(name))
            && (value.is_string() || is_words)
            && !split
                .parts
                .iter()
                .any(|part| part.is_own && part.command().is_some())
        {
            let first = split.parts.len();
            let mention = |part: Part| Part {
                role: Role::Mention,
                doubt: None,
                ..part
            };
            let parts = super::line::parts_of(split, value, catalog);
            split
                .parts
                .extend(parts.into_iter().map(|part| mention(part.shifted(first))));
            continue;
        }
        match value {
            Json::Array(items) => pending.extend(items.iter().map(|item| (name, item))),
            Json::Object(fields) => pending.extend(fields),
            Json::String(text) => {
                let is_path =
                    PATH_FIELDS.contains(&pieces(name)) && !text.is_empty() && !text.contains('\n');
                let reads = is_path || may_name_a_file(text, split.dir.as_deref(), &split.view);
                let tools = [
                    (ToolName::Read, reads),
                    (ToolName::Write, is_path && !only_reads),
                ];
                for (tool, _) in tools.into_iter().filter(|(_, counts)| *counts) {
                    let part =
                        Part::file(tool, split.path(text), Role::Mention, split.dir.as_deref());
                    split.parts.push(Part {
                        doubt: None,
                        ..part
                    });
                }
            }
            _ => {}
        }
    }
}
