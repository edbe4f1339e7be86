//! The parts of a call to a tool that is no shell, from the paths and URLs in its fields.

use serde_json::Value as Json;

use super::{Split, items_of, patched_files};
use crate::analysis::catalog::table::LISTING_TOOLS;
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::{Opens, PathValue};
use crate::analysis::part::url::{UrlValue, find_in};
use crate::analysis::part::{Part, Role, Value};
use crate::limits;
use crate::rule::ToolName;

/// The paths and URLs of a call, each with its field's name.
#[derive(Default)]
struct Targets {
    values: Vec<(String, Value)>,
    /// Set when one of their fields cannot be read.
    doubt: Option<Doubt>,
}

/// Each file or URL of one field is a part of its own, so that a different rule may allow each.
pub fn add_parts(split: &mut Split<'_>) {
    let Targets { values, doubt } = Targets::of(split);
    let is_one_field = values
        .first()
        .is_some_and(|(first, _)| values.iter().all(|(name, _)| name == first));
    if is_one_field {
        for value in values {
            add_part(split, vec![value], doubt.clone());
        }
    } else {
        add_part(split, values, doubt);
    }
}

fn add_part(split: &mut Split<'_>, targets: Vec<(String, Value)>, mut doubt: Option<Doubt>) {
    for (_, value) in &targets {
        match value {
            Value::Path(path) if !path.is_known() => {
                doubt = Some(Doubt::Unclear("the path cannot be resolved"))
            }
            Value::Url(url) => {
                doubt = doubt.or(url.doubt.clone());
                if let Some(file) = url.file() {
                    let read = Part::file(
                        ToolName::Read,
                        split.path(&file),
                        Role::Watched,
                        split.dir.as_deref(),
                    );
                    split.parts.push(read);
                }
            }
            _ => {}
        }
    }
    let mut fields = fields_of_every_part(split);
    fields.extend(targets);
    split.add_own_part(fields, doubt);
}

/// What the tool's name implies, and a request's method.
fn fields_of_every_part(split: &Split<'_>) -> Vec<(String, Value)> {
    let mut fields = Vec::new();
    for (name, text) in split.described.implied_by(&split.call.tool) {
        fields.push((name.clone(), Value::Text(text.clone())));
    }
    for (name, method) in split.given(FieldKind::Method) {
        if let Some(method) = method.as_str() {
            fields.push((name, Value::Text(method.trim().to_uppercase())));
        }
    }
    fields
}

impl Targets {
    fn of(split: &Split<'_>) -> Self {
        let mut targets = Self::default();
        for kind in [FieldKind::Path, FieldKind::SearchPath, FieldKind::Url] {
            for (name, given) in split.given(kind) {
                for item in items_of(given) {
                    targets.add_item(&name, kind, item, split);
                }
            }
        }
        targets.add_patched_files(split);
        // Beside a URL, prose is only an instruction about the page.
        if targets.values.is_empty() {
            targets.add_urls_in_prose(split);
        }
        targets.add_defaults(split);
        targets
    }

    fn add(&mut self, field: &str, value: Value) {
        self.values.push((field.to_owned(), value));
    }

    fn add_item(&mut self, field: &str, kind: FieldKind, item: &Json, split: &Split<'_>) {
        let Some(text) = item.as_str() else {
            self.doubt = Some(Doubt::field(field, "is not text"));
            return;
        };
        if kind == FieldKind::Url {
            return self.add(field, Value::Url(UrlValue::new(text)));
        }
        for mut path in readings_of(text, split) {
            if LISTING_TOOLS.contains(&split.call.tool.to_lowercase()) {
                path.opens = Opens::Names;
            }
            self.add(field, Value::Path(path));
        }
    }

    fn add_patched_files(&mut self, split: &Split<'_>) {
        let Some(field) = split.described.field_of_kind(FieldKind::Path) else {
            return;
        };
        let patches = texts_of(split, FieldKind::Patch);
        for file in patches
            .into_iter()
            .flat_map(patched_files)
            .take(limits::PARTS + 1)
        {
            self.add(field, Value::Path(split.path(file)));
        }
        if self.values.is_empty() && split.given(FieldKind::Patch).next().is_some() {
            self.doubt = Some(Doubt::Unclear("the patch names no file"));
        }
    }

    fn add_urls_in_prose(&mut self, split: &Split<'_>) {
        let Some(field) = split.described.field_of_kind(FieldKind::Url) else {
            return;
        };
        let texts = texts_of(split, FieldKind::UrlsInText);
        for url in texts.into_iter().flat_map(find_in).take(limits::PARTS + 1) {
            self.add(field, Value::Url(UrlValue::new(url)));
        }
    }

    fn add_defaults(&mut self, split: &Split<'_>) {
        for (name, field) in &split.described.fields {
            if matches!(field.kind, FieldKind::Path | FieldKind::SearchPath)
                && let Some(default) = &field.default
                && self.values.iter().all(|(given, _)| given != name)
            {
                self.add(name, Value::Path(split.path(default)));
            }
        }
    }
}

fn texts_of<'a>(split: &Split<'a>, kind: FieldKind) -> Vec<&'a str> {
    split
        .given(kind)
        .filter_map(|(_, given)| given.as_str())
        .collect()
}

/// Some hosts trim a path, or remove `..` before they follow links. Each result is judged.
fn readings_of(typed: &str, split: &Split<'_>) -> Vec<PathValue> {
    let path = split.path(typed);
    let mut readings = vec![path.clone()];
    if typed.contains("..")
        && let Some(tidied) = path.aliases.last()
    {
        let tidied = split.path(tidied);
        if tidied.resolved != path.resolved {
            readings.push(tidied);
        }
    }
    if typed.trim() != typed {
        readings.push(split.path(typed.trim()));
    }
    readings
}
