//! From a call to its parts.

mod fields;
mod line;
mod mentions;
mod searches;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value as Json;

use super::part::Checkout;
use super::place::Place;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::tool::{FieldKind, Tool};
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::PathValue;
use crate::analysis::part::url::UrlValue;
use crate::analysis::part::{Part, Role, Value};
use crate::call::Call;
use crate::limits;
use crate::rule::ToolName;
use crate::text::json_items;
use crate::verdict::Audience;
use crate::world::view::CallView;
use crate::world::with_home;

/// A call and its parts.
pub struct Split<'a> {
    pub call: &'a Call,
    /// The tool's own name, whatever the call named it.
    pub tool: ToolName,

    /// What the catalog says about the tool.
    pub described: Arc<Tool>,
    pub parts: Vec<Part>,
    /// The shell line, when it says all that the call does, so that an allow may equal it.
    pub line: Option<&'a str>,
    pub view: CallView,
    pub audience: Audience,
    dir: Option<PathBuf>,
}

impl<'a> Split<'a> {
    pub fn new(call: &'a Call, catalog: &Catalog, view: CallView, audience: Audience) -> Self {
        let tool = catalog.tool_name(&call.tool);
        let known = catalog.tool(&tool);
        let described = known.clone().unwrap_or_default();
        let dir = view.cwd.as_deref().and_then(|cwd| view.real(cwd));
        let mut split = Self {
            call,
            tool,
            described: described.clone(),
            parts: Vec::new(),
            line: None,
            view,
            audience,
            dir,
        };
        match described.field_of_kind(FieldKind::Shell) {
            Some(field) => line::split(&mut split, field, catalog),
            None => fields::add_parts(&mut split),
        }
        searches::add(&mut split);
        // A read that gives its path under an unknown name is as opaque as an unknown tool.
        let lacks_path =
            split.tool == ToolName::Read && split.given(FieldKind::Path).next().is_none();
        let is_understood =
            known.is_some() && (described.prose || !matches!(split.tool, ToolName::Other(_)));
        if !is_understood || lacks_path {
            mentions::add(&mut split, catalog);
        }
        if split.parts.len() > limits::PARTS {
            split.parts.truncate(limits::PARTS);
            split.add_own_part(Vec::new(), Some(Doubt::Limit(limits::PARTS, "parts")));
        }
        split
    }

    /// The call's fields of one kind, under their own names.
    pub fn given(&self, wanted: FieldKind) -> impl Iterator<Item = (String, &'a Json)> {
        let mut found = Vec::new();
        for (name, value) in &self.call.input {
            let (name, kind) = self.described.field(name);
            if kind == wanted {
                found.push((name.to_owned(), value));
            }
        }
        for (name, field) in self
            .described
            .fields
            .iter()
            .filter(|(_, field)| field.kind == wanted)
        {
            for alias in &field.aliases {
                found.extend(
                    self.nested(alias)
                        .into_iter()
                        .map(|value| (name.clone(), value)),
                );
            }
        }
        found.into_iter().filter(|(_, value)| !value.is_null())
    }

    /// For the name `a.b`: the field `b` of the object `a`, or of each object in the list `a`.
    fn nested(&self, name: &str) -> Vec<&'a Json> {
        let Some((outer, inner)) = name.split_once('.') else {
            return Vec::new();
        };
        let objects = self.call.input.get(outer).into_iter().flat_map(items_of);
        objects.filter_map(|object| object.get(inner)).collect()
    }

    /// True for a call to a shell.
    pub fn has_own_command(&self) -> bool {
        self.parts
            .iter()
            .any(|part| part.is_own && part.command().is_some())
    }

    /// The command that names this file, or wraps this command.
    pub fn parent_of(&self, part: &Part) -> Option<&Part> {
        self.parts.get(part.parent?)
    }

    fn add_own_part(&mut self, fields: Vec<(String, Value)>, doubt: Option<Doubt>) {
        self.parts.push(Part {
            tool: self.tool.clone(),
            fields,
            is_own: true,
            role: Role::Needed,
            parent: None,
            doubt,
            dir: self.dir.clone(),
            place: Place::Local,
            checkout: Checkout::Untouched,
            found: None,
            is_captured: false,
        });
    }

    /// A path in a field, which may start with `~` or be a `file:` URL.
    fn path(&self, typed: &str) -> PathValue {
        if typed.starts_with("file:/")
            && let Some(file) = UrlValue::new(typed).file()
        {
            return PathValue::new(&file, self.dir.as_deref(), &self.view);
        }
        let path = with_home(Path::new(typed), self.view.home());
        PathValue::new(&path.to_string_lossy(), self.dir.as_deref(), &self.view)
    }
}

/// A list's items, or the one value. One past the limit is enough to refuse the call.
fn items_of(given: &Json) -> impl Iterator<Item = &Json> {
    json_items(given).iter().take(limits::PARTS + 1)
}

/// The files that an `apply_patch` text adds, changes, deletes or moves to.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    const HEADERS: [&str; 4] = [
        "*** Add File:",
        "*** Update File:",
        "*** Delete File:",
        "*** Move to:",
    ];
    patch.lines().filter_map(|line| {
        let file = HEADERS
            .iter()
            .find_map(|header| line.trim().strip_prefix(header))?;
        Some(file.trim())
    })
}
