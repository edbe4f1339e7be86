//! An unknown tool's fields, which may name files or hold a command. They meet only what stops a
//! call.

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
use crate::text::json_items;

pub fn add(split: &mut Split<'_>, catalog: &Catalog) {
    let mut pending: Vec<_> = split.call.input.iter().collect();
    while split.parts.len() <= limits::PARTS
        && let Some((name, value)) = pending.pop()
    {
        if may_be_a_command(name, value) && !split.has_own_command() {
            add_command(split, value, catalog);
            continue;
        }
        match value {
            Json::Array(items) => pending.extend(items.iter().map(|item| (name, item))),
            Json::Object(fields) => pending.extend(fields),
            Json::String(text) => add_path(split, name, text),
            _ => {}
        }
    }
}

fn may_be_a_command(field: &str, value: &Json) -> bool {
    COMMAND_FIELDS.contains(&pieces(field)) && json_items(value).iter().all(Json::is_string)
}

fn add_command(split: &mut Split<'_>, line: &Json, catalog: &Catalog) {
    let first = split.parts.len();
    for part in super::line::parts_of(split, line, catalog) {
        split.parts.push(Part {
            role: Role::Mention,
            doubt: None,
            ..part.shifted(first)
        });
    }
}

fn add_path(split: &mut Split<'_>, field: &str, text: &str) {
    let is_named_as_a_path =
        PATH_FIELDS.contains(&pieces(field)) && !text.is_empty() && !text.contains('\n');
    if !is_named_as_a_path && !may_name_a_file(text, split.dir.as_deref(), &split.view) {
        return;
    }
    let mut tools = vec![ToolName::Read];
    let only_reads =
        split.tool == ToolName::Read || LOOKING_NAMES.contains(&pieces(base_name(&split.tool)));
    if is_named_as_a_path && !only_reads {
        tools.push(ToolName::Write);
    }
    for tool in tools {
        let part = Part::possible_file(tool, split.path(text), Role::Mention, split.dir.as_deref());
        split.parts.push(part);
    }
}
