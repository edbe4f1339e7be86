//! The choices for a part that is not a shell command.

use std::path::Path;

use serde_json::Value as Json;

use super::choice::{Choice, Width};
use crate::analysis::catalog::program::Trait;
use crate::analysis::part::Part;
use crate::analysis::part::path::PathValue;
use crate::analysis::part::url::UrlValue;
use crate::analysis::split::Split;
use crate::analysis::tool_classes;
use crate::rule::condition::Condition;
use crate::rule::pattern::Pattern;
use crate::rule::{Rule, ToolName};
use crate::text::{json_as_text, with_tilde};
use crate::world::view::CallView;

/// A choice, before its fields have been made a rule.
struct Draft {
    label: String,
    fields: Fields,
    width: Width,
}

type Fields = Vec<(String, String)>;

/// Broadest first.
pub fn choices(part: &Part, split: &Split<'_>) -> Vec<Choice> {
    let mut drafts = match (
        &part.tool,
        part.path().and_then(PathValue::known),
        part.url(),
    ) {
        (ToolName::Read | ToolName::Write, Some(path), _) => {
            for_path(&part.tool, path, is_a_new_folder(part, split), &split.view)
        }
        (ToolName::Http, _, Some(url)) => for_url(url, part),
        (ToolName::Read | ToolName::Write | ToolName::Http, ..) => Vec::new(),
        _ => for_call(part, split),
    };
    drafts.dedup_by(|later, earlier| later.fields == earlier.fields);
    let mut choices = Vec::new();
    for Draft {
        label,
        fields,
        width,
    } in drafts
    {
        // A tool whose name does not read back as itself, such as `*`, gets no rule.
        if let Ok(mut rule) = Rule::new(&part.tool, fields)
            && !part.tool.is_glob()
            && Rule::parse_lazily(&rule.to_string()).is_ok()
        {
            // Other fields may give the same tool another class, as a statement does.
            if part.tool.is_mcp() && width == Width::Broad {
                rule = rule.with(
                    Condition::Does,
                    Pattern::any_word(&tool_classes::of_call(split.call).names()),
                );
            }
            choices.push(Choice { label, rule, width });
        }
    }
    choices
}

fn is_a_new_folder(part: &Part, split: &Split<'_>) -> bool {
    split
        .parent_of(part)
        .and_then(Part::command)
        .is_some_and(|command| command.typed.options.has(Trait::MakesFolders))
}

/// The project for a write, then the file's folder, then the file.
fn for_path(tool: &ToolName, path: &Path, is_a_new_folder: bool, view: &CallView) -> Vec<Draft> {
    let home = view.real_home();
    let portable = |path: &Path| Pattern::escape(&with_tilde(path, home.as_deref()));
    let mut folders = Vec::new();
    if *tool == ToolName::Write {
        let root = view.root().filter(|root| path.starts_with(root));
        folders.extend(root.or_else(|| view.work_tree(path)));
    }
    let nearest = if is_a_new_folder || view.is_dir(path) {
        Some(path)
    } else {
        path.parent()
    };
    // `~/Documents` is too much to offer for one file in it.

    let is_too_wide = |folder: &Path| {
        let is_a_project = view.work_tree(folder) == Some(folder) || view.root() == Some(folder);
        folder.parent() == home.as_deref()
            && !is_a_project
            && (!is_a_new_folder || view.exists(folder))
    };
    folders.extend(nearest.filter(|folder| !is_too_wide(folder)));
    let mut drafts = Vec::new();
    for folder in folders.into_iter().filter(|folder| is_narrow(folder, view)) {
        drafts.push(Draft {
            label: format!("any {tool} in {}", with_tilde(folder, view.home())),
            fields: vec![("path".to_owned(), portable(folder) + "/*")],
            width: Width::Broad,
        });
    }
    drafts.push(Draft {
        label: "this file".to_owned(),
        fields: vec![("path".to_owned(), portable(path))],
        width: Width::ThisThing,
    });
    drafts
}

/// False for the home folder, those above it, and top-level folders other than the temporary ones.
fn is_narrow(folder: &Path, view: &CallView) -> bool {
    let holds_home = view
        .real_home()
        .is_some_and(|home| home.starts_with(folder));
    !holds_home
        && (folder.components().count() > 2
            || view.temp_folders().iter().any(|temp| temp == folder))
}

fn for_url(url: &UrlValue, part: &Part) -> Vec<Draft> {
    if url.host.is_empty() || url.host.contains(['*', '?']) {
        return Vec::new();
    }
    let method = part
        .fields
        .iter()
        .rfind(|(name, _)| name == "method")
        .map(|(_, method)| method.shown());
    let fields = |glob: String| {
        let mut fields = Vec::new();
        if let Some(method) = &method {
            fields.push(("method".to_owned(), Pattern::escape(method)));
        }
        fields.push(("url".to_owned(), glob));
        fields
    };
    let origin = url.origin();
    vec![
        Draft {
            label: format!("any {} to {origin}", method.as_deref().unwrap_or("request")),
            fields: fields(format!("{origin}/*")),
            width: Width::Broad,
        },
        Draft {
            label: "this URL".to_owned(),
            fields: fields(origin + &Pattern::escape(&url.rest)),
            width: Width::ThisThing,
        },
    ]
}

fn for_call(part: &Part, split: &Split<'_>) -> Vec<Draft> {
    let tool = &split.described;
    let mut exact = Fields::new();
    for (name, value) in &part.fields {
        exact.push((name.clone(), Pattern::escape(&value.shown())));
    }
    let mut is_whole = true;
    for (name, value) in &split.call.input {
        let (name, _) = tool.field(name);
        if !tool.is_volatile(name) && !part.has_field(name) {
            is_whole &= flatten(name, value, split, &mut exact);
        }
    }
    let mut drafts = Vec::new();
    let mut kept = exact.clone();
    kept.retain(|(name, _)| tool.breadth.contains(name));
    if kept.len() == tool.breadth.len() {
        let mut words = vec![part.tool.as_str()];
        words.extend(kept.iter().map(|(_, value)| value.as_str()));
        drafts.push(Draft {
            label: format!("any {} call", words.join(" ")),
            fields: kept,
            width: Width::Broad,
        });
    }
    if is_whole && !exact.is_empty() {
        drafts.push(Draft {
            label: "this call".to_owned(),
            fields: exact,
            width: Width::ThisThing,
        });
    }
    drafts
}

/// Adds a field for each scalar in `value`. False when it holds a list of different things, which
/// no one pattern can pin down.
fn flatten(name: &str, value: &Json, split: &Split<'_>, fields: &mut Fields) -> bool {
    match value {
        Json::Object(nested) => {
            for (key, value) in nested {
                if !split.described.is_volatile(key)
                    && !flatten(&format!("{name}.{key}"), value, split, fields)
                {
                    return false;
                }
            }
            true
        }
        Json::Array(items) => match items.first() {
            Some(first) if items.iter().all(|item| item == first) => {
                flatten(name, first, split, fields)
            }
            _ => false,
        },
        scalar => {
            fields.push((name.to_owned(), Pattern::escape(&json_as_text(scalar))));
            true
        }
    }
}
