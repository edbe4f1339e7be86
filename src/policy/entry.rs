//! One rule in a list, with its verdict, scope and origin.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::file::{Section, Slot};
use super::scope::Scope;
use super::source::Source;
use crate::analysis::catalog::Catalog;
use crate::diagnostic::Span;
use crate::rule::pattern::{Pattern, Side};
use crate::rule::{Rule, ToolName};
use crate::verdict::{Audience, Verdict};
use crate::world::from_home;

/// A rule as a policy has it: with its verdict, its scope, and where it comes from.
#[derive(Debug, Clone)]
pub struct Entry {
    pub verdict: Verdict,
    pub rule: Rule,
    /// The rule's tool under its own name. It may hold `*`.
    pub tool: ToolName,
    pub reason: Option<String>,
    pub scope: Scope,
    pub added: Option<Timestamp>,
    /// For a deny or ask: allows for what it leaves to the rules after it.
    pub except: Vec<Entry>,
    /// For an ask: true when a deny after it still counts.
    pub keeps_denies: bool,
    pub origin: Origin,
}

/// Where an entry comes from. A packaged one has its id.
#[derive(Debug, Clone)]
pub enum Origin {
    File { source: Arc<Source>, slot: Slot },
    Default(&'static str),
    Guard(&'static str),
    Caution(&'static str),
    Session,
}

/// What two entries share when they say the same, however they spell it.
#[derive(PartialEq, Eq, Hash)]
pub struct Meaning {
    verdict: Verdict,
    tool: String,
    fields: BTreeMap<String, String>,
    except: Vec<Meaning>,
    folder: Option<PathBuf>,
    repo: Option<PathBuf>,
    expires: Option<Timestamp>,
    audience: Option<Audience>,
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
            except: Vec::new(),
            keeps_denies: false,
            origin: Origin::Session,
        }
    }

    pub fn grant(rule: Rule, scope: Scope, catalog: &Catalog) -> Self {
        Self::new(Verdict::Allow, rule, scope, catalog)
    }

    pub fn allows(&self) -> bool {
        self.verdict == Verdict::Allow
    }

    pub fn side(&self) -> Side {
        Side::of(self.verdict)
    }

    /// "the deny exec(...) (~/.callgate/approvals.yaml:9)"
    pub fn cited(&self) -> String {
        format!("the {} {} ({})", self.verdict, self.rule, self.source())
    }

    /// Where it comes from: `~/.callgate/approvals.yaml:9`, `defaults:read-only`,
    /// `guards:credentials` or `session`.
    pub fn source(&self) -> String {
        match (&self.origin, self.line()) {
            (Origin::File { source, .. }, Some(line)) => format!("{}:{line}", source.name),
            (Origin::File { source, .. }, None) => source.name.clone(),
            (Origin::Default(id), _) => format!("defaults:{id}"),
            (Origin::Guard(id), _) => format!("guards:{id}"),
            (Origin::Caution(id), _) => format!("cautions:{id}"),
            (Origin::Session, _) => "session".to_owned(),
        }
    }

    pub fn line(&self) -> Option<usize> {
        self.span().map(|span| span.start.line)
    }

    /// Where its rule stands in its file.
    pub fn span(&self) -> Option<Span> {
        match &self.origin {
            Origin::File { source, slot } => source.span_of(*slot),
            _ => None,
        }
    }

    /// Its place in its file.
    pub fn slot(&self) -> Option<Slot> {
        match self.origin {
            Origin::File { slot, .. } => Some(slot),
            _ => None,
        }
    }

    pub fn is_in(&self, wanted: Section) -> bool {
        self.slot().is_some_and(|slot| slot.section == wanted)
    }

    pub fn is_from(&self, file: &Arc<Source>) -> bool {
        matches!(&self.origin, Origin::File { source, .. } if Arc::ptr_eq(source, file))
    }

    /// The id of a packaged entry.
    pub fn id(&self) -> Option<&'static str> {
        match self.origin {
            Origin::Default(id) | Origin::Guard(id) | Origin::Caution(id) => Some(id),
            Origin::File { .. } | Origin::Session => None,
        }
    }

    /// True for a default, a guard or a caution.
    pub fn is_packaged(&self) -> bool {
        self.id().is_some()
    }

    pub fn is_of_a_preset(&self) -> bool {
        matches!(&self.origin, Origin::File { source, .. } if source.preset.is_some())
    }

    /// Claude Code's `Read(x)` as a deny becomes two entries, which stand and go together.
    pub fn is_half_of_a_pasted_rule(&self) -> bool {
        let is_a_pasted_read =
            |text: &str| !text.starts_with("read(") && text.to_lowercase().starts_with("read(");
        self.verdict == Verdict::Deny && self.rule.short.as_deref().is_some_and(is_a_pasted_read)
    }

    /// The pattern for the shell line of an `exec` rule.
    pub fn command(&self) -> Option<&Pattern> {
        if self.tool == ToolName::Exec {
            self.rule.pattern("command")
        } else {
            None
        }
    }

    /// True when both say the same thing, however they spell their tool.
    pub fn says_the_same(&self, other: &Self) -> bool {
        self.verdict == other.verdict
            && self.tool == other.tool
            && self.rule.has_the_fields_of(&other.rule)
            && self.meaning() == other.meaning()
    }

    /// A text that two entries share when they say the same.
    pub fn meaning(&self) -> Meaning {
        let mut audience = self.scope.audience;
        if self.allows() {
            audience.get_or_insert(Audience::Personal);
        }
        // `WebFetch` says more than `http`.
        let tool = if self.tool == ToolName::Http {
            self.rule.tool.to_lowercase()
        } else {
            self.tool.to_string()
        };
        let mut fields = BTreeMap::new();
        for (field, pattern) in &self.rule.fields {
            fields.insert(field.name().to_owned(), pattern.as_str().to_owned());
        }
        Meaning {
            verdict: self.verdict,
            tool,
            fields,
            except: self.except.iter().map(Self::meaning).collect(),
            folder: self.scope.folder.as_deref().map(from_home),
            repo: self.scope.repo.as_deref().map(from_home),
            expires: self.scope.expires,
            audience,
        }
    }
}
