//! The defaults and guards, as `build.rs` parsed them from `rules/`.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::entry::{Entry, Origin};
use super::list::List;
use super::scope::Scope;
use crate::rule::Rule;
use crate::rule::ToolName;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::{self, Glob};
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

const OWN_FILES: &str = "$CALLGATE_FILES";

impl Packaged {
    fn entry(&self, origin: Origin, fill: impl Fn(&str) -> String) -> Arc<Entry> {
        let fields = self.fields.iter().map(|(name, glob)| ((*name).to_owned(), Pattern::Glob(Glob::new(fill(glob)))));
        Arc::new(Entry {
            verdict: self.verdict,
            rule: Rule { tool: self.tool.to_owned(), fields: fields.collect() },
            tool: ToolName::new(&self.tool.to_ascii_lowercase()),
            reason: self.reason.map(str::to_owned),
            scope: Scope { audience: self.audience.and_then(|audience| audience.parse().ok()), ..Scope::default() },
            added: None,
            origin,
        })
    }
}

pub fn defaults() -> &'static List {
    static LIST: LazyLock<List> = LazyLock::new(|| {
        List::unindexed(DEFAULTS.iter().map(|rule| rule.entry(Origin::Default(rule.id), str::to_owned)).collect())
    });
    &LIST
}

pub fn guard_ids() -> Vec<&'static str> {
    let mut ids: Vec<_> = GUARDS.iter().map(|guard| guard.id).collect();
    ids.dedup();
    ids
}

/// The guards on `tool`. `own_files` are the gate's files and folders, wherever they have been moved to.
pub fn guards(tool: &str, disabled: &[String], own_files: &[PathBuf]) -> List {
    let mut entries = Vec::new();
    for guard in GUARDS.iter().filter(|guard| guard.tool == tool && !disabled.iter().any(|id| id == guard.id)) {
        let origin = || Origin::Guard(guard.id);
        if guard.fields.iter().any(|(_, glob)| *glob == OWN_FILES) {
            let globs = own_files.iter().map(|path| format!("{}/*", wildcard::escape(&path.to_string_lossy())));
            entries.extend(globs.map(|glob| guard.entry(origin(), |_| glob.clone())));
        } else {
            entries.push(guard.entry(origin(), str::to_owned));
        }
    }
    List::unindexed(entries)
}

/// The tools that guards speak of.
pub const GUARDED_TOOLS: [ToolName; 3] = [ToolName::Exec, ToolName::Read, ToolName::Write];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packaged_rules_use_own_names_and_hold_no_regex() {
        let profiles = crate::profile::Profiles::default();
        for rule in DEFAULTS.iter().chain(GUARDS) {
            assert_eq!(profiles.tool_name(rule.tool).as_str(), rule.tool.to_lowercase());
            assert!(rule.fields.iter().all(|(_, pattern)| !pattern.starts_with("re:")), "{}", rule.id);
            assert!(
                rule.audience.is_none_or(|audience| audience.parse::<crate::verdict::Audience>().is_ok()),
                "{}",
                rule.id
            );
        }
        assert!(
            GUARDS
                .iter()
                .all(|guard| guard.verdict != Verdict::Allow && GUARDED_TOOLS.contains(&ToolName::new(guard.tool)))
        );
    }

    #[test]
    fn guards_deny_before_they_ask() {
        assert!(GUARDS.is_sorted_by_key(|guard| guard.verdict != Verdict::Deny));
    }
}
