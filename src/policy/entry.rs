//! One rule in a list, with its verdict, scope and origin.

use std::sync::Arc;

use jiff::Timestamp;

use super::file::Section;
use super::scope::Scope;
use super::source::Source;
use crate::analysis::catalog::Catalog;
use crate::rule::pattern::Pattern;
use crate::rule::{Rule, ToolName};
use crate::verdict::Verdict;

#[derive(Debug, Clone)]
pub struct Entry {
    pub verdict: Verdict,
    pub rule: Rule,
    /// The rule's tool under its own name. It may hold `*`.
    pub tool: ToolName,
    pub reason: Option<String>,
    pub scope: Scope,
    pub added: Option<Timestamp>,
    pub origin: Origin,
}

#[derive(Debug, Clone)]
pub enum Origin {
    File {
        source: Arc<Source>,
        section: Section,
        index: usize,
    },
    Default(&'static str),
    Guard(&'static str),
    Caution(&'static str),
    Session,
}

impl Entry {
    pub fn new(verdict: Verdict, rule: Rule, scope: Scope, catalog: &Catalog) -> Self {
        Self {
            verdict,
            tool: catalog.tool_name(&rule.tool),
            rule,
            reason: None,
            scope,
            added: None,
            origin: Origin::Session,
        }
    }

    /// Where it comes from: `~/.callgate/approvals.yaml:9`, `defaults:read-only`, `guards:credentials` or `session`.
    pub fn source(&self) -> String {
        match (&self.origin, self.line()) {
            (Origin::File { source, .. }, Some(line)) => format!("{}:{line}", source.name()),
            (Origin::File { source, .. }, None) => source.name(),
            (Origin::Default(id), _) => format!("defaults:{id}"),
            (Origin::Guard(id), _) => format!("guards:{id}"),
            (Origin::Caution(id), _) => format!("cautions:{id}"),
            (Origin::Session, _) => "session".to_owned(),
        }
    }

    pub fn line(&self) -> Option<usize> {
        let Origin::File {
            source,
            section,
            index,
        } = &self.origin
        else {
            return None;
        };
        source.line_of(section.key(), *index)
    }

    /// Its place in its file.
    pub fn slot(&self) -> Option<(Section, usize)> {
        if let Origin::File { section, index, .. } = &self.origin {
            Some((*section, *index))
        } else {
            None
        }
    }

    pub fn id(&self) -> Option<&'static str> {
        if let Origin::Default(id) | Origin::Guard(id) | Origin::Caution(id) = self.origin {
            Some(id)
        } else {
            None
        }
    }

    /// The pattern for the shell line of an `exec` rule.
    pub fn command(&self) -> Option<&Pattern> {
        self.rule
            .pattern("command")
            .filter(|_| self.tool == ToolName::Exec)
    }

    /// True when both say the same thing, however they spell their tool.
    pub fn says_the_same(&self, other: &Self) -> bool {
        self.verdict == other.verdict
            && self.tool == other.tool
            && self.rule.has_the_fields_of(&other.rule)
            && self.meaning() == other.meaning()
    }

    /// A text that two entries share when they say the same.
    pub fn meaning(&self) -> String {
        let audience = self
            .scope
            .audience
            .or((self.verdict == Verdict::Allow).then_some(crate::verdict::Audience::Personal));
        // `WebFetch` says more than `http`.
        let tool = if self.tool == ToolName::Http {
            self.rule.tool.to_lowercase()
        } else {
            self.tool.to_string()
        };
        let fields: std::collections::BTreeSet<_> = self
            .rule
            .fields
            .iter()
            .map(|(name, pattern)| (name, pattern.as_str()))
            .collect();
        format!(
            "{} {tool} {fields:?} {} {:?} {audience:?}",
            self.verdict,
            self.scope.place(),
            self.scope.expires
        )
    }
}
