//! A rule against a part is Yes, No or Maybe.
//!
//! One principle runs through it: deny and ask rules see every spelling of a value, and allow rules see only what
//! will really happen.

mod allow_command;
mod condition;
mod input;
mod path;
mod shell_glob;
mod stop_command;
pub mod url;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::analysis::catalog::Catalog;
use crate::analysis::part::{Part, Value};
use crate::analysis::split::Split;
use crate::policy::entry::{Entry, Origin};
use crate::rule::condition::ON;
use crate::rule::pattern::{Fit, Pattern, RegexBudget};
use crate::rule::{tool_name, wildcard};
use crate::verdict::Verdict;

/// Matches entries against the parts of one call.
pub struct Matcher<'a> {
    pub split: &'a Split<'a>,
    pub catalog: &'a Catalog,
    budget: RegexBudget,
    anchored: RefCell<HashMap<String, Rc<path::Anchored>>>,
    descendants: RefCell<HashMap<String, Option<Rc<[String]>>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(split: &'a Split<'a>, catalog: &'a Catalog) -> Self {
        Self {
            split,
            catalog,
            budget: RegexBudget::default(),
            anchored: RefCell::default(),
            descendants: RefCell::default(),
        }
    }

    pub fn fit(&self, entry: &Entry, part: &Part) -> Fit {
        match self.fit_anywhere(entry, part) {
            Fit::No => Fit::No,
            fit => fit.min(self.scope_fit(entry, part)),
        }
    }

    /// Whether the rule fits, leaving its scope aside.
    pub fn fit_anywhere(&self, entry: &Entry, part: &Part) -> Fit {
        if !self.is_for_tool(entry, part) {
            return Fit::No;
        }
        match (part.members(), entry.verdict) {
            (Some(_), Verdict::Allow) => self.covers_line(entry).into(),
            // Packaged rules speak of commands, never of text.
            (Some(_), _) if entry.id().is_some() || entry.rule.fields.is_empty() => Fit::No,
            (Some(members), _) => match self.fields_fit(entry, part) {
                Fit::No => Fit::No,
                fit => {
                    let mut commands = self
                        .split
                        .parts
                        .get(members)
                        .unwrap_or_default()
                        .iter()
                        .filter(|member| member.command().is_some());
                    if commands.any(|command| self.fields_fit(entry, command) == Fit::Yes) {
                        Fit::No
                    } else {
                        fit
                    }
                }
            },

            (None, Verdict::Allow) if self.names_through_wrapper(entry, part) => Fit::Yes,
            // An allow that names no place holds only on this machine.
            (None, Verdict::Allow)
                if part.on.is_some()
                    && entry.rule.pattern(ON).is_none()
                    && !matches!(entry.origin, Origin::Caution(_)) =>
            {
                Fit::No
            }
            (None, _) => self.fields_fit(entry, part),
        }
    }

    pub fn scope_fit(&self, entry: &Entry, part: &Part) -> Fit {
        let scope = &entry.scope;
        if !scope.holds_for(entry.verdict, self.split.audience)
            || scope.has_expired_at(self.split.view.now)
        {
            Fit::No
        } else if scope.has_place() {
            scope.fit(entry.verdict, &part.places(), &self.split.view)
        } else {
            Fit::Yes
        }
    }

    fn is_for_tool(&self, entry: &Entry, part: &Part) -> bool {
        if !entry.tool.is_glob() {
            return entry.tool == part.tool;
        }
        // `read*` speaks of built-in tools, so it does not allow `readwise/delete`.
        let is_foreign = part.tool.is_mcp() && !entry.tool.is_mcp() && !entry.tool.starts_with('*');
        let matches_alias =
            || part.is_own && wildcard::matches(&entry.tool, &tool_name(&self.split.call.tool));
        !(is_foreign && entry.verdict == Verdict::Allow)
            && (wildcard::matches(&entry.tool, &part.tool) || matches_alias())
    }

    /// True for an allow of the whole tool, or one without wildcards that equals the whole line.
    pub fn covers_line(&self, entry: &Entry) -> bool {
        let is_shell = self
            .split
            .parts
            .iter()
            .any(|part| part.is_own && part.command().is_some());
        is_shell
            && entry.verdict == Verdict::Allow
            && entry.tool == self.split.tool
            && (entry.rule.fields.is_empty() || self.equals_line(entry))
    }

    pub fn equals_line(&self, entry: &Entry) -> bool {
        let ([(name, Pattern::Glob(glob))], Some(line)) =
            (entry.rule.fields.as_slice(), self.split.line)
        else {
            return false;
        };
        entry.tool == self.split.tool
            && self.split.profile.field(name).1 == crate::analysis::catalog::tool::FieldKind::Shell
            && wildcard::literal(glob.as_str())
                .is_some_and(|literal| literal.trim_matches([' ', '\t', '\n']) == line)
    }

    /// An allow for a wrapper covers an inner command only if it names it.
    fn names_through_wrapper(&self, entry: &Entry, part: &Part) -> bool {
        let outer = part.parent.and_then(|parent| self.split.parts.get(parent));
        let (Some(outer), Some(inner), Some(pattern)) = (outer, part.command(), entry.command())
        else {
            return false;
        };
        let names = |wrapper| {
            pattern
                .items()
                .iter()
                .all(|item| allow_command::names(item, wrapper, inner))
        };
        outer.command().is_some_and(names)
            && (self.fields_fit(entry, outer) == Fit::Yes
                || self.names_through_wrapper(entry, outer))
    }

    fn fields_fit(&self, entry: &Entry, part: &Part) -> Fit {
        let mut fit = Fit::Yes;
        for (name, pattern) in &entry.rule.fields {
            fit = fit.min(self.field_fit(entry, part, name, pattern));
            if fit == Fit::No {
                return fit;
            }
        }
        // An allow for `WebFetch` is one for GET.
        if entry.verdict == Verdict::Allow && !entry.rule.tool.eq_ignore_ascii_case(&entry.tool) {
            for (name, value) in self
                .catalog
                .tool(&entry.tool)
                .iter()
                .flat_map(|tool| tool.implied_by(&entry.rule.tool))
            {
                fit = fit.min(self.field_fit(
                    entry,
                    part,
                    name,
                    &Pattern::Glob(wildcard::Glob::new(value)),
                ));
            }
        }
        fit
    }

    fn field_fit(&self, entry: &Entry, part: &Part, name: &str, pattern: &Pattern) -> Fit {
        let allows = entry.verdict == Verdict::Allow;
        if name.starts_with('@') {
            return self.condition_fit(entry, part, name, pattern);
        }
        let profile = if part.fields.iter().any(|(own, _)| own == name) {
            None
        } else {
            self.catalog.tool(&part.tool)
        };
        let name = profile
            .as_ref()
            .map_or(name, |profile| profile.field(name).0);
        let mut values = part
            .fields
            .iter()
            .filter(|(own, _)| own == name)
            .map(|(_, value)| value)
            .peekable();
        if values.peek().is_none() {
            return if part.is_own {
                self.input_fit(name, pattern, allows)
            } else {
                Fit::No
            };
        }
        let fit =
            |pattern: &Pattern, value: &Value| match (value, allows) {
                (Value::Text(text), true) => self.text_fit(pattern, text, true).max(
                    self.text_fit(pattern, &text.to_lowercase(), true)
                        .min(pattern.glob().is_some().into()),
                ),
                (Value::Text(text), false) => self
                    .text_fit(pattern, text, false)
                    .max(self.text_fit(pattern, &text.to_lowercase(), false)),
                (Value::Path(path), true) => self.allows_path(pattern, path),
                (Value::Path(path), false) => self.stops_path(pattern, path, entry),
                (Value::Url(url), _) => url::fit(pattern, url, allows, &self.budget),
                (Value::Command(command), true) => self.allows_command(pattern, command, part),
                (Value::Command(command), false) => Fit::any(
                    command
                        .under_every_name()
                        .map(|command| self.stops_command(pattern, command, part)),
                ),
                (Value::Line { spellings, .. }, _) => self.stops_line(pattern, spellings),
            };
        let fits =
            values.map(|value| Fit::any(pattern.items().iter().map(|item| fit(item, value))));
        if allows {
            Fit::every(fits)
        } else {
            Fit::any(fits)
        }
    }

    fn text_fit(&self, pattern: &Pattern, text: &str, allows: bool) -> Fit {
        if allows {
            pattern.must_match(text, &self.budget)
        } else {
            pattern.may_match(text, &self.budget)
        }
    }
}
