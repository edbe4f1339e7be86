//! The defaults and guards, as `build.rs` parsed them from `rules/`.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::entry::{Entry, Origin};
use super::list::List;
use super::scope::Scope;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::{
    Glob, {self},
};
use crate::rule::{Rule, ToolName};
use crate::verdict::Verdict;

struct Packaged {
    id: &'static str,
    verdict: Verdict,
    tool: &'static str,
    fields: &'static [(&'static str, &'static str)],
    reason: Option<&'static str>,
    audience: Option<&'static str>,
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

impl Packaged {
    fn entry(&self, origin: Origin, fill: impl Fn(&str) -> String) -> Arc<Entry> {
        let fields = self
            .fields
            .iter()
            .map(|(name, glob)| ((*name).to_owned(), Pattern::Glob(Glob::new(fill(glob)))));
        Arc::new(Entry {
            verdict: self.verdict,
            rule: Rule {
                tool: self.tool.to_owned(),
                fields: fields.collect(),
            },
            tool: ToolName::new(&self.tool.to_ascii_lowercase()),
            reason: self.reason.map(str::to_owned),
            scope: Scope {
                audience: self.audience.and_then(|audience| audience.parse().ok()),
                ..Scope::default()
            },
            added: None,
            origin,
        })
    }
}

/// The default denies come before the grants, and the default allows after the cautions.
pub fn defaults(verdict: Verdict) -> &'static List {
    fn list(verdict: Verdict) -> List {
        let own = DEFAULTS.iter().filter(|rule| rule.verdict == verdict);
        List::unindexed(
            own.map(|rule| rule.entry(Origin::Default(rule.id), str::to_owned))
                .collect(),
        )
    }
    static DENIES: LazyLock<List> = LazyLock::new(|| list(Verdict::Deny));
    static ALLOWS: LazyLock<List> = LazyLock::new(|| list(Verdict::Allow));
    if verdict == Verdict::Allow {
        &ALLOWS
    } else {
        &DENIES
    }
}

pub fn all_defaults() -> impl Iterator<Item = &'static Arc<Entry>> {
    defaults(Verdict::Deny)
        .entries
        .iter()
        .chain(&defaults(Verdict::Allow).entries)
}

/// What `disable_guards` may name.
pub fn guard_ids() -> Vec<&'static str> {
    GUARDS
        .iter()
        .chain(CAUTIONS)
        .map(|guard| guard.id)
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}

/// Files and folders that are only known at run time, each with the pattern that stands for it in `rules/`.
pub type OwnFiles = Vec<(&'static str, PathBuf)>;

pub const GATES_FILES: &str = "$CALLGATE_FILES";
pub const PROJECTS_FILES: &str = "$PROJECT_FILES";
pub const HOSTS_FOLDERS: &str = "$HOST_FOLDERS";

/// The guards and cautions on one tool.
#[derive(Debug)]
pub struct Stops {
    pub guards: List,
    pub cautions: List,
}

pub fn stops(tool: &str, disabled: &[String], own_files: &OwnFiles) -> Stops {
    let list = |rules: &[Packaged], origin: fn(&'static str) -> Origin| {
        let mut entries = Vec::new();
        for rule in rules
            .iter()
            .filter(|rule| rule.tool == tool && !disabled.iter().any(|id| id == rule.id))
        {
            let Some((_, glob)) = rule.fields.iter().find(|(_, glob)| glob.starts_with('$')) else {
                entries.push(rule.entry(origin(rule.id), str::to_owned));
                continue;
            };
            for (mark, path) in own_files.iter().filter(|(mark, _)| glob.starts_with(mark)) {
                entries.push(rule.entry(origin(rule.id), |glob| {
                    glob.replace(mark, &wildcard::escape(&path.to_string_lossy()))
                }));
            }
        }
        List::unindexed(entries)
    };
    Stops {
        guards: list(GUARDS, Origin::Guard),
        cautions: list(CAUTIONS, Origin::Caution),
    }
}

/// The tools that guards and cautions speak of.
pub const GUARDED_TOOLS: [&str; 4] = ["exec", "read", "write", "*/*"];
