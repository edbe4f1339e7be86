//! The choices for a part that is not a shell command.

use std::path::Path;

use serde_json::Value as Json;

use super::{Choice, Width};
use crate::analysis::part::url::UrlValue;
use crate::analysis::part::{Part, Value};
use crate::analysis::split::Split;
use crate::rule::pattern::Pattern;
use crate::rule::{Rule, ToolName};
use crate::text::with_tilde;
use crate::world::git;

type Fields = Vec<(String, String)>;
type Draft = (String, Fields, Width);

/// Broadest first.
pub fn choices(part: &Part, split: &Split<'_>) -> Vec<Choice> {
    let url = part.values().find_map(|value| {
        if let Value::Url(url) = value {
            Some(url)
        } else {
            None
        }
    });
    let mut choices = match (&part.tool, part.path().and_then(|path| path.known()), url) {
        (ToolName::Read | ToolName::Write, Some(path), _) => for_path(&part.tool, path, split),
        (ToolName::Http, _, Some(url)) => for_url(url, part),
        (ToolName::Read | ToolName::Write | ToolName::Http, ..) => Vec::new(),
        _ => for_call(part, split),
    };
    choices.dedup_by(|later, earlier| later.1 == earlier.1);
    let choice = |(label, fields, width): Draft| {
        // A tool whose name does not read back as itself, such as `*`, gets no rule.
        let rule = Rule::new(&part.tool, fields).ok().filter(|rule| {
            !rule.tool.contains('*') && Rule::parse_lazily(&rule.to_string()).is_ok()
        })?;
        Some(Choice { label, rule, width })
    };
    choices.into_iter().filter_map(choice).collect()
}

fn for_path(tool: &ToolName, path: &Path, split: &Split<'_>) -> Vec<Draft> {
    let view = &split.view;
    let home = view.real_home();
    let is_temporary = |folder: &Path| view.temp_folders().any(|temp| temp == folder);
    let is_narrow = |folder: &&Path| {
        !home.as_ref().is_some_and(|home| home.starts_with(folder))
            && (folder.components().count() > 2 || is_temporary(folder))
    };
    let project = view
        .root()
        .filter(|root| path.starts_with(root))
        .or_else(|| git::work_tree(path))
        .filter(|_| *tool == ToolName::Write);
    let folder = if view.is_dir(path) {
        Some(path)
    } else {
        path.parent()
    };
    let portable = |path: &Path| Pattern::escape(&with_tilde(path, home.as_deref()));
    let field = |glob: String| vec![("path".to_owned(), glob)];
    let under = |folder: &Path| {
        (
            format!("any {tool} in {}", with_tilde(folder, view.home())),
            field(portable(folder) + "/*"),
            Width::Broad,
        )
    };
    let exact = (
        "this file".to_owned(),
        field(portable(path)),
        Width::ThisThing,
    );
    [project, folder]
        .into_iter()
        .flatten()
        .filter(is_narrow)
        .map(under)
        .chain([exact])
        .collect()
}

fn for_url(url: &UrlValue, part: &Part) -> Vec<Draft> {
    let method = part
        .fields
        .iter()
        .rfind(|(name, _)| name == "method")
        .map(|(_, method)| method.shown());
    let fields = |glob: String| {
        method
            .iter()
            .map(|method| ("method".to_owned(), Pattern::escape(method)))
            .chain([("url".to_owned(), glob)])
            .collect()
    };
    let origin = url.origin();
    let any = (
        format!("any {} to {origin}", method.as_deref().unwrap_or("request")),
        fields(format!("{origin}/*")),
        Width::Broad,
    );
    let exact = (
        "this URL".to_owned(),
        fields(origin.clone() + &Pattern::escape(&url.rest)),
        Width::ThisThing,
    );
    if url.host.is_empty() || url.host.contains(['*', '?']) {
        Vec::new()
    } else {
        vec![any, exact]
    }
}

fn for_call(part: &Part, split: &Split<'_>) -> Vec<Draft> {
    let profile = &split.profile;
    let mut exact: Fields = part
        .fields
        .iter()
        .map(|(name, value)| (name.clone(), Pattern::escape(&value.shown())))
        .collect();
    let mut is_whole = true;
    for (name, value) in &split.call.input {
        let name = profile.field(name).0;
        if !profile.is_volatile(name) && part.fields.iter().all(|(own, _)| own != name) {
            is_whole &= flatten(name, value, split, &mut exact);
        }
    }
    let kept: Fields = exact
        .iter()
        .filter(|(name, _)| profile.breadth.contains(name))
        .cloned()
        .collect();
    let words: Vec<_> = [part.tool.as_str()]
        .into_iter()
        .chain(kept.iter().map(|(_, value)| value.as_str()))
        .collect();
    let broad = (kept.len() == profile.breadth.len()).then(|| {
        (
            format!("any {} call", words.join(" ")),
            kept.clone(),
            Width::Broad,
        )
    });
    broad
        .into_iter()
        .chain(
            (is_whole && !exact.is_empty())
                .then(|| ("this call".to_owned(), exact, Width::ThisThing)),
        )
        .collect()
}

/// False when the value is a list of different things, which no one pattern can pin down.
fn flatten(name: &str, value: &Json, split: &Split<'_>, fields: &mut Fields) -> bool {
    match value {
        Json::Object(nested) => {
            let stable = nested
                .iter()
                .filter(|(key, _)| !split.profile.is_volatile(key));
            stable
                .into_iter()
                .all(|(key, value)| flatten(&format!("{name}.{key}"), value, split, fields))
        }
        Json::Array(items) => items.first().is_some_and(|first| {
            items.iter().all(|item| item == first) && flatten(name, first, split, fields)
        }),
        scalar => {
            fields.push((
                name.to_owned(),
                Pattern::escape(
                    &scalar
                        .as_str()
                        .map_or_else(|| scalar.to_string(), str::to_owned),
                ),
            ));
            true
        }
    }
}
