//! A rule against a part is Yes, No or Maybe.
//!
//! One principle runs through it: deny and ask rules see every spelling of a value, and allow rules
//! see only what will really happen.

mod allow_command;
pub(super) mod anchored;
pub mod anchors;
mod by_meaning;
mod condition;
pub(super) mod file_names;
mod input;
mod path;
mod scope;
mod shell_glob;
mod sieve;
mod stop_command;
pub mod url;
mod walks;
mod wild_operands;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use anchors::{AnchoredGlobs, Anchors};

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::table::LEAVING_FIELDS;
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::{Part, Value};
use crate::analysis::search::filter::SearchFilter;
use crate::analysis::split::Split;
use crate::analysis::tool_classes;
use crate::call::Call;
use crate::policy::entry::{Entry, Origin};
use crate::rule::condition::Condition;
use crate::rule::pattern::{Fit, Pattern, RegexBudget, Side};
use crate::rule::{Field, ToolName, tool_name, wildcard};
use crate::world::walk::Walked;

/// Matches entries against the parts of one call. It keeps what it has looked up on disk for that
/// call.
pub struct Matcher<'a> {
    pub split: &'a Split<'a>,
    pub catalog: &'a Catalog,
    /// True when the call's shell commands run inside a sandbox.
    is_confined: bool,
    budget: RegexBudget,
    shared_anchors: Option<&'a Anchors>,
    anchored: OnceCell<Arc<AnchoredGlobs>>,
    walks: RefCell<HashMap<Tree, Rc<Walked>>>,
    /// For a folder and a pattern, the file that made the pattern fit.
    met: RefCell<HashMap<(String, String), PathBuf>>,
}

/// A folder that is searched, the part of it that is looked at, and what the search passes over.
type Tree = (String, PathBuf, Option<Rc<SearchFilter>>);

impl<'a> Matcher<'a> {
    pub fn new(split: &'a Split<'a>, catalog: &'a Catalog, is_confined: bool) -> Self {
        Self {
            is_confined: is_confined
                && split.tool == ToolName::Exec
                && !asks_to_leave_the_sandbox(split.call),
            split,
            catalog,
            budget: RegexBudget::default(),
            shared_anchors: None,
            anchored: OnceCell::new(),
            walks: RefCell::default(),
            met: RefCell::default(),
        }
    }

    pub fn sharing(mut self, anchors: Option<&'a Anchors>) -> Self {
        self.shared_anchors = anchors;
        self
    }

    pub fn fit(&self, entry: &Entry, part: &Part) -> Fit {
        match self.fit_anywhere(entry, part) {
            Fit::No => Fit::No,
            _ if entry
                .except
                .iter()
                .any(|exception| self.fit_anywhere(exception, part) == Fit::Yes) =>
            {
                Fit::No
            }
            fit => fit.min(self.scope_fit(entry, part)),
        }
    }

    /// Whether the rule fits, leaving its scope aside.
    pub fn fit_anywhere(&self, entry: &Entry, part: &Part) -> Fit {
        if !self.is_for_tool(entry, part) {
            return Fit::No;
        }
        if let Some(members) = part.members() {
            return self.several_commands_fit(entry, part, members);
        }
        if entry.allows() {
            if self.names_through_wrapper(entry, part) {
                return Fit::Yes;
            }
            // Another product's `ledger` or `report` may do more than look.
            if entry.is_packaged()
                && entry.rule.fields.is_empty()
                && !tool_classes::has_no_changing_action(self.split.call)
            {
                return Fit::No;
            }
            // An allow that names no place is only for this machine.
            let is_an_exception = matches!(entry.origin, Origin::Caution(_) | Origin::Guard(_));
            if part.place.is_remote()
                && entry.rule.condition(Condition::On).is_none()
                && !is_an_exception
            {
                return Fit::No;
            }
        }
        self.fields_fit(entry, part)
    }

    /// For the text of a pipeline or a line, whose commands are the parts numbered `members`.
    fn several_commands_fit(&self, entry: &Entry, text: &Part, members: Range<usize>) -> Fit {
        if entry.allows() {
            return self.allows_whole_line(entry).into();
        }
        // Packaged rules speak of commands, never of text.
        if entry.is_packaged() || entry.rule.fields.is_empty() {
            return Fit::No;
        }
        let fit = self.fields_fit(entry, text);
        if fit == Fit::No {
            return fit;
        }
        // Where the rule matches one of the commands, that command is the one to name.
        let members = self.split.parts.get(members).unwrap_or_default();
        let is_matched = |member: &Part| {
            member.command().is_some() && self.fields_fit(entry, member) == Fit::Yes
        };
        if members.iter().any(is_matched) {
            Fit::No
        } else {
            fit
        }
    }

    fn is_for_tool(&self, entry: &Entry, part: &Part) -> bool {
        if !entry.tool.is_glob() {
            return entry.tool == part.tool;
        }
        // `read*` speaks of built-in tools, so it does not allow `readwise/delete`.
        let is_for_built_in_tools = !entry.tool.is_mcp() && !entry.tool.starts_with('*');
        if entry.allows() && is_for_built_in_tools && part.tool.is_mcp() {
            return false;
        }
        wildcard::matches(&entry.tool, &part.tool)
            || (part.is_own && wildcard::matches(&entry.tool, &tool_name(&self.split.call.tool)))
    }

    /// True for an allow of the whole tool, or one without wildcards that equals the whole line.
    pub fn allows_whole_line(&self, entry: &Entry) -> bool {
        entry.allows()
            && entry.tool == self.split.tool
            && self.split.has_own_command()
            && (entry.rule.fields.is_empty() || self.equals_line(entry))
    }

    pub fn equals_line(&self, entry: &Entry) -> bool {
        let ([(field, Pattern::Glob(glob))], Some(line)) =
            (entry.rule.fields.as_slice(), self.split.line)
        else {
            return false;
        };
        let literal = wildcard::literal(glob.as_str());
        entry.tool == self.split.tool
            && self.split.described.kind_of(field.name()) == FieldKind::Shell
            && literal.is_some_and(|literal| literal.trim_matches([' ', '\t', '\n']) == line)
    }

    /// An allow for a wrapper extends to an inner command only if it names it.
    fn names_through_wrapper(&self, entry: &Entry, part: &Part) -> bool {
        let (Some(outer), Some(pattern)) = (self.split.parent_of(part), entry.command()) else {
            return false;
        };
        let (Some(wrapper), Some(inner)) = (outer.command(), part.command()) else {
            return false;
        };
        let names_it = pattern
            .items()
            .iter()
            .all(|item| allow_command::names(item, wrapper, inner));
        names_it
            && (self.fields_fit(entry, outer) == Fit::Yes
                || self.names_through_wrapper(entry, outer))
    }

    fn fields_fit(&self, entry: &Entry, part: &Part) -> Fit {
        let mut fit = Fit::Yes;
        for (field, pattern) in &entry.rule.fields {
            fit = fit.min(match field {
                Field::Input(name) => self.field_fit(entry, part, name, pattern),
                Field::Condition(condition) => self.condition_fit(entry, part, *condition, pattern),
            });
            if fit == Fit::No {
                return fit;
            }
        }
        // An allow for `WebFetch` is one for GET.
        if entry.allows()
            && !entry.rule.tool.eq_ignore_ascii_case(&entry.tool)
            && let Some(tool) = self.catalog.tool(&entry.tool)
        {
            for (name, value) in tool.implied_by(&entry.rule.tool) {
                fit = fit.min(self.field_fit(entry, part, name, &Pattern::from_glob(value)));
            }
        }
        fit
    }

    fn field_fit(&self, entry: &Entry, part: &Part, name: &str, pattern: &Pattern) -> Fit {
        let tool = if part.has_field(name) {
            None
        } else {
            self.catalog.tool(&part.tool)
        };
        let name = tool.as_ref().map_or(name, |tool| tool.field(name).0);
        if !part.has_field(name) {
            return if part.is_own {
                self.input_fit(name, pattern, entry.side())
            } else {
                Fit::No
            };
        }
        let values = part.fields.iter().filter(|(own, _)| own == name);
        entry.side().combine(values.map(|(_, value)| {
            Fit::any(
                pattern
                    .items()
                    .iter()
                    .map(|item| self.item_fit(entry, item, value, part)),
            )
        }))
    }

    /// One glob or regex against one value.
    fn item_fit(&self, entry: &Entry, pattern: &Pattern, value: &Value, part: &Part) -> Fit {
        let side = entry.side();
        match (value, side) {
            (Value::Text(text), Side::Allow) if pattern.glob().is_none() => {
                self.text_fit(pattern, text, side)
            }
            (Value::Text(text), _) => {
                self.any_text_fit(pattern, &[text, &text.to_lowercase()], side)
            }
            (Value::Path(path), Side::Allow) => self.allows_path(pattern, path),
            (Value::Path(path), Side::DenyOrAsk) => self.stops_path(pattern, path, entry),
            (Value::Url(url), _) => url::fit(pattern, url, side, &self.budget),
            (Value::Command(command), Side::Allow) => self.allows_command(pattern, command, part),
            (Value::Command(command), Side::DenyOrAsk) => {
                let names = command.under_every_name();
                Fit::any(names.map(|typed| self.stops_command(pattern, typed, part)))
            }
            (Value::Line { spellings, .. }, _) => self.stops_line(pattern, spellings),
        }
    }

    fn text_fit(&self, pattern: &Pattern, text: &str, side: Side) -> Fit {
        pattern.fit(text, side, &self.budget)
    }

    /// For several spellings of one value.
    fn any_text_fit(&self, pattern: &Pattern, texts: &[impl AsRef<str>], side: Side) -> Fit {
        Fit::any(
            texts
                .iter()
                .map(|text| self.text_fit(pattern, text.as_ref(), side)),
        )
    }
}

/// Any value but a plain no counts as asking.
pub fn asks_to_leave_the_sandbox(call: &Call) -> bool {
    let is_a_no =
        |value: &serde_json::Value| value.is_null() || *value == false || *value == "use_default";
    call.input
        .iter()
        .any(|(name, value)| LEAVING_FIELDS.contains(name) && !is_a_no(value))
}
