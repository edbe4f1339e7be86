//! What the gate knows about a tool: its other names, its fields and its offers.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::analysis::catalog::table::VOLATILE_FIELDS;

/// A tool's other names, the kinds of its fields, and what may be saved for it.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    /// Other names for this tool.
    pub aliases: Vec<String>,
    /// Other names that also fix some fields, as `WebFetch` fixes `method`.
    pub implies: IndexMap<String, IndexMap<String, String>>,
    pub fields: IndexMap<String, ToolField>,
    /// Fields that never go into a rule or the ledger.
    pub volatile: Vec<String>,
    /// The fields that the broadest offer keeps, such as `action`.
    pub breadth: Vec<String>,
    /// True when its input is only prose, in which a path is never opened.
    pub prose: bool,
}

/// One field of a tool's input.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ToolField {
    pub kind: FieldKind,
    /// Other names for this field. `a.b` is the field `b` inside `a`.
    pub aliases: Vec<String>,
    /// The value when a call leaves the field out.
    pub default: Option<String>,
}

/// What a field holds, which decides how it is read and matched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FieldKind {
    #[default]
    Text,
    /// A shell line or an argv array.
    Shell,
    /// Words that follow the shell line.
    Arguments,
    /// A file or folder.
    Path,
    /// A folder whose files are read.
    SearchPath,
    /// A glob that is searched for under the search path.
    SearchGlob,
    Url,
    /// Prose with URLs in it.
    UrlsInText,
    /// Patch text that names the files it writes.
    Patch,
    /// An HTTP method, in any case.
    Method,
    /// The folder that a shell line starts in.
    Workdir,
    /// Variables for a shell line.
    Env,
    /// The name of the shell that reads the line.
    Dialect,
}

impl Tool {
    /// The field that `name` stands for, with its kind.
    pub fn field<'a>(&'a self, name: &'a str) -> (&'a str, FieldKind) {
        for (own, field) in &self.fields {
            let mut spellings = [own].into_iter().chain(&field.aliases);
            if spellings.any(|spelling| spelling.eq_ignore_ascii_case(name)) {
                return (own, field.kind);
            }
        }
        (name, FieldKind::Text)
    }

    pub fn kind_of(&self, field: &str) -> FieldKind {
        self.field(field).1
    }

    /// The name of the first field of that kind.
    pub fn field_of_kind(&self, kind: FieldKind) -> Option<&str> {
        let (name, _) = self.fields.iter().find(|(_, field)| field.kind == kind)?;
        Some(name)
    }

    /// The fields that calling the tool by this name fixes.
    pub fn implied_by(&self, alias: &str) -> impl Iterator<Item = (&String, &String)> {
        self.implies
            .iter()
            .filter(move |(name, _)| name.eq_ignore_ascii_case(alias))
            .flat_map(|(_, fields)| fields)
    }

    /// True for a field, such as a file's content, that stays out of rules and the ledger.
    pub fn is_volatile(&self, field: &str) -> bool {
        matches!(self.kind_of(field), FieldKind::Text | FieldKind::Env)
            && (self.volatile.iter().any(|name| name == field) || VOLATILE_FIELDS.contains(field))
    }

    /// Adds what a user's file says about this tool.
    pub fn extend(&mut self, more: Self) {
        self.aliases.extend(more.aliases);
        self.implies.extend(more.implies);
        self.volatile.extend(more.volatile);
        self.breadth.extend(more.breadth);
        for (name, field) in more.fields {
            if let Some(known) = self.fields.get_mut(&name) {
                known.aliases.extend(field.aliases);
            } else {
                self.fields.insert(name, field);
            }
        }
    }
}
