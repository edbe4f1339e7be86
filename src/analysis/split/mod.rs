//! From a call to its parts.

mod line;
mod mentions;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::table::LISTING_TOOLS;
use crate::analysis::catalog::tool::{FieldKind, Tool};
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::{Opens, PathValue, Reach};
use crate::analysis::part::search_filter::SearchFilter;
use crate::analysis::part::url::{
    UrlValue, {self},
};
use crate::analysis::part::{Part, Role, Value};
use crate::call::Call;
use crate::limits;
use crate::rule::ToolName;
use crate::verdict::Audience;
use crate::world::view::CallView;
use crate::world::with_home;

/// A call and its parts.
pub struct Split<'a> {
    pub call: &'a Call,
    /// The tool's own name, whatever the call named it.
    pub tool: ToolName,
    pub profile: Arc<Tool>,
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
        let dir = view.cwd.as_deref().and_then(|cwd| view.real(cwd));
        let mut split = Self {
            call,
            tool,
            profile: known.clone().unwrap_or_default(),
            parts: Vec::new(),
            line: None,
            view,
            audience,
            dir,
        };
        match split
            .profile
            .field_of_kind(|kind| kind == FieldKind::Shell)
            .map(|(name, _)| name.to_owned())
        {
            Some(field) => line::split(&mut split, &field, catalog),
            None => split.add_own_parts(),
        }
        split.add_searched_folders();
        // A read that gives its path under an unknown name is as opaque as an unknown tool.
        let lacks_path =
            split.tool == ToolName::Read && split.given(FieldKind::Path).next().is_none();
        let is_described =
            known.is_some_and(|tool| tool.prose || !matches!(split.tool, ToolName::Other(_)));
        if !is_described || lacks_path {
            mentions::add(&mut split, catalog);
        }
        if split.parts.len() > limits::PARTS {
            split.parts.truncate(limits::PARTS);
            split.add_doubt(Doubt::Limit(limits::PARTS, "parts"));
        }
        split
    }

    /// The call's fields of one kind, under their own names.
    pub fn given(&self, wanted: FieldKind) -> impl Iterator<Item = (String, &'a Json)> {
        self.call
            .input
            .iter()
            .filter(|(_, value)| !value.is_null())
            .filter_map(move |(name, value)| {
                let (name, kind) = self.profile.field(name);
                (kind == wanted).then(|| (name.to_owned(), value))
            })
    }

    fn own_part(&self, fields: Vec<(String, Value)>, doubt: Option<Doubt>) -> Part {
        Part {
            tool: self.tool.clone(),
            fields,
            is_own: true,
            role: Role::Needed,
            parent: None,
            doubt,
            dir: self.dir.clone(),
            on: None,
            switch: None,
        }
    }

    fn add_doubt(&mut self, doubt: Doubt) {
        self.parts.push(self.own_part(Vec::new(), Some(doubt)));
    }

    fn path(&self, typed: &str) -> PathValue {
        let typed = UrlValue::file(&if typed.starts_with("file:/") {
            UrlValue::new(typed)
        } else {
            UrlValue::default()
        })
        .unwrap_or_else(|| {
            with_home(Path::new(typed), self.view.home())
                .to_string_lossy()
                .into_owned()
        });
        PathValue::new(&typed, self.dir.as_deref(), &self.view)
    }

    /// Each file or URL is a part of its own, so that a different rule may cover each.
    fn add_own_parts(&mut self) {
        let (values, unreadable) = self.typed_values();
        let mut shared: Vec<_> = self
            .profile
            .implied_by(&self.call.tool)
            .map(|(name, text)| (name.clone(), Value::Text(text.clone())))
            .collect();
        let methods = self
            .given(FieldKind::Method)
            .filter_map(|(name, method)| Some((name, method.as_str()?.trim().to_uppercase())));
        shared.extend(methods.map(|(name, method)| (name, Value::Text(method))));
        let is_one_field = values
            .first()
            .is_some_and(|(first, _)| values.iter().all(|(name, _)| name == first));
        let groups = if is_one_field {
            values.into_iter().map(|value| vec![value]).collect()
        } else {
            vec![values]
        };
        for group in groups {
            let mut doubt = unreadable.clone();
            for (_, value) in &group {
                match value {
                    Value::Path(path) if !path.is_known() => {
                        doubt = Some(Doubt::Unclear("the path cannot be resolved"))
                    }
                    Value::Url(url) => {
                        doubt = doubt.or(url.doubt.clone());
                        let file = url.file().map(|file| {
                            Part::file(
                                ToolName::Read,
                                self.path(&file),
                                Role::Watched,
                                self.dir.as_deref(),
                            )
                        });
                        self.parts.extend(file);
                    }
                    _ => {}
                }
            }
            self.parts
                .push(self.own_part(shared.iter().cloned().chain(group).collect(), doubt));
        }
    }

    /// The paths and URLs that the call gives, and a doubt if one of their fields cannot be read.
    fn typed_values(&self) -> (Vec<(String, Value)>, Option<Doubt>) {
        let (mut values, mut doubt) = (Vec::new(), None);
        for kind in [FieldKind::Path, FieldKind::SearchPath, FieldKind::Url] {
            for (name, given) in self.given(kind) {
                for item in items_of(given) {
                    match item.as_str() {
                        Some(text) if kind == FieldKind::Url => {
                            values.push((name.clone(), Value::Url(UrlValue::new(text))))
                        }
                        Some(text) => {
                            let opens = if LISTING_TOOLS.contains(&self.call.tool.to_lowercase()) {
                                Opens::Names
                            } else {
                                Opens::Content
                            };
                            values.extend(self.readings_of(text).map(|path| {
                                (name.clone(), Value::Path(PathValue { opens, ..path }))
                            }))
                        }
                        None => doubt = Some(Doubt::field(&name, "is not text")),
                    }
                }
            }
        }
        let texts = |kind| self.given(kind).filter_map(|(_, given)| given.as_str());
        if let Some((name, _)) = self.profile.field_of_kind(|kind| kind == FieldKind::Path) {
            let files = texts(FieldKind::Patch)
                .flat_map(patched_files)
                .take(limits::PARTS + 1);
            values.extend(files.map(|file| (name.to_owned(), Value::Path(self.path(file)))));
            if values.is_empty() && self.given(FieldKind::Patch).next().is_some() {
                doubt = Some(Doubt::Unclear("the patch names no file"));
            }
        }
        // Beside a URL, prose is only an instruction about the page.
        if let Some((name, _)) = self
            .profile
            .field_of_kind(|kind| kind == FieldKind::Url)
            .filter(|_| values.is_empty())
        {
            let urls = texts(FieldKind::UrlsInText)
                .flat_map(url::find_in)
                .take(limits::PARTS + 1);
            values.extend(urls.map(|url| (name.to_owned(), Value::Url(UrlValue::new(url)))));
        }
        for (name, field) in self
            .profile
            .fields
            .iter()
            .filter(|(_, field)| matches!(field.kind, FieldKind::Path | FieldKind::SearchPath))
        {
            if let Some(default) = field
                .default
                .as_ref()
                .filter(|_| values.iter().all(|(given, _)| given != name))
            {
                values.push((name.clone(), Value::Path(self.path(default))));
            }
        }
        (values, doubt)
    }

    /// Some hosts trim a path, or remove `..` before they follow links. Each result is judged.
    fn readings_of(&self, typed: &str) -> impl Iterator<Item = PathValue> {
        let path = self.path(typed);
        let tidied = path
            .aliases
            .last()
            .filter(|_| typed.contains(".."))
            .map(|tidied| self.path(tidied));
        let tidied = tidied.filter(|tidied| tidied.resolved != path.resolved);
        let trimmed = (typed.trim() != typed).then(|| self.path(typed.trim()));
        [path].into_iter().chain(tidied).chain(trimmed)
    }

    fn add_searched_folders(&mut self) {
        let is_searched = |name: &str| self.profile.field(name).1 == FieldKind::SearchPath;
        let mut folders = Vec::new();
        for (name, value) in self
            .parts
            .iter()
            .filter(|part| part.is_own)
            .flat_map(|part| &part.fields)
        {
            let (true, Value::Path(folder)) = (is_searched(name), value) else {
                continue;
            };
            // The pattern of a text search is no glob.

            let is_pattern =
                |name: &str| name == "pattern" && self.call.tool.to_lowercase().contains("grep");
            let globs: Vec<_> = self
                .given(FieldKind::SearchGlob)
                .filter(|(name, _)| !is_pattern(name))
                .flat_map(|(_, given)| items_of(given))
                .collect();
            let filter = SearchFilter {
                skips_ignored: true,
                ..SearchFilter::default()
            }
            .filtered(globs.iter().filter_map(|glob| glob.as_str()));
            let opens = folder.opens;
            folders.push(Part::file(
                ToolName::Read,
                PathValue {
                    opens,
                    filter: Some(Rc::new(filter)),
                    ..folder.clone()
                }
                .reaching(Reach::Search, &self.view),
                Role::Watched,
                self.dir.as_deref(),
            ));
            // A glob can leave the folder, or pick out one file in it.
            for glob in globs {
                let steps = glob.as_str().unwrap_or_default().split_inclusive('/');
                let start: String = steps
                    .take_while(|step| !step.contains(['*', '?', '[', '{']))
                    .collect();
                let start = with_home(Path::new(&start), self.view.home());
                let path = PathValue::new(&start.to_string_lossy(), folder.known(), &self.view)
                    .reaching(Reach::Search, &self.view);
                let path = PathValue {
                    opens,
                    filter: folders
                        .last()
                        .and_then(Part::path)
                        .and_then(|folder| folder.filter.clone()),
                    ..path
                };
                folders.push(Part::file(
                    ToolName::Read,
                    path,
                    Role::Mention,
                    self.dir.as_deref(),
                ));
            }
        }
        self.parts.extend(folders);
    }
}

/// A list's items, or the one value. One past the limit is enough to refuse the call.
fn items_of(given: &Json) -> impl Iterator<Item = &Json> {
    given
        .as_array()
        .map_or(std::slice::from_ref(given), Vec::as_slice)
        .iter()
        .take(limits::PARTS + 1)
}

/// The files that an `apply_patch` text adds, changes, deletes or moves to.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    let headers = [
        "*** Add File:",
        "*** Update File:",
        "*** Delete File:",
        "*** Move to:",
    ];
    patch
        .lines()
        .filter_map(move |line| {
            headers
                .iter()
                .find_map(|header| line.trim().strip_prefix(header))
        })
        .map(str::trim)
}
