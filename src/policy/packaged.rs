//! The defaults and guards, as `build.rs` parsed them from `rules/`.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;

use super::entry::{Entry, Origin};
use super::list::List;
use super::scope::Scope;
use crate::rule::pattern::Pattern;
use crate::rule::{Field, Rule, ToolName, wildcard};
use crate::verdict::Verdict;

/// One rule of a file under `rules/`.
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
    fn entry(&self, origin: Origin, own_file: Option<&OwnFile>) -> Arc<Entry> {
        let mut rule = Rule::whole_tool(self.tool);
        for (name, glob) in self.fields {
            let glob = match own_file {
                Some((mark, path)) => {
                    glob.replace(mark, &wildcard::escape(&path.to_string_lossy()))
                }
                None => (*glob).to_owned(),
            };
            rule.fields
                .push((Field::named(name), Pattern::from_glob(glob)));
        }
        let audience = self.audience.and_then(|audience| audience.parse().ok());
        Arc::new(Entry {
            verdict: self.verdict,
            rule,
            tool: ToolName::new(&self.tool.to_ascii_lowercase()),
            reason: self.reason.map(str::to_owned),
            scope: Scope {
                audience,
                ..Scope::default()
            },
            added: None,
            origin,
        })
    }
}

/// The default denies come before the grants, and the default allows after the cautions.
pub fn defaults(verdict: Verdict) -> &'static List {
    static DENIES: LazyLock<List> = LazyLock::new(|| list_of_defaults(Verdict::Deny));
    static ALLOWS: LazyLock<List> = LazyLock::new(|| list_of_defaults(Verdict::Allow));
    if verdict == Verdict::Allow {
        &ALLOWS
    } else {
        &DENIES
    }
}

fn list_of_defaults(verdict: Verdict) -> List {
    let own = DEFAULTS.iter().filter(|rule| rule.verdict == verdict);
    List::unindexed(
        own.map(|rule| rule.entry(Origin::Default(rule.id), None))
            .collect(),
    )
}

pub fn all_defaults() -> impl Iterator<Item = &'static Arc<Entry>> {
    defaults(Verdict::Deny)
        .entries
        .iter()
        .chain(&defaults(Verdict::Allow).entries)
}

/// What `disable_guards` may name.
pub fn guard_ids() -> Vec<&'static str> {
    let ids: IndexSet<_> = GUARDS
        .iter()
        .chain(CAUTIONS)
        .map(|guard| guard.id)
        .collect();
    Vec::from_iter(ids)
}

/// A file or folder that is only known at run time, after the mark that stands for it in `rules/`.
pub type OwnFile = (&'static str, PathBuf);

pub const GATES_FILES: &str = "$CALLGATE_FILES";
pub const PROJECTS_FILES: &str = "$PROJECT_FILES";
pub const HOSTS_FOLDERS: &str = "$HOST_FOLDERS";

/// The guards and cautions on one tool.
#[derive(Debug)]
pub struct Stops {
    pub guards: List,
    pub cautions: List,
}

pub fn stops(tool: &str, disabled: &[String], own_files: &[OwnFile]) -> Stops {
    let is_wanted =
        |rule: &&Packaged| rule.tool == tool && !disabled.iter().any(|id| id == rule.id);
    Stops {
        guards: list_of(GUARDS.iter().filter(is_wanted), Origin::Guard, own_files),
        cautions: list_of(
            CAUTIONS.iter().filter(is_wanted),
            Origin::Caution,
            own_files,
        ),
    }
}

/// A rule with a mark becomes one entry for each file that the mark stands for.
fn list_of(
    rules: impl Iterator<Item = &'static Packaged>,
    origin: fn(&'static str) -> Origin,
    own_files: &[OwnFile],
) -> List {
    let mut entries = Vec::new();
    for rule in rules {
        let Some((_, glob)) = rule.fields.iter().find(|(_, glob)| glob.starts_with('$')) else {
            entries.push(rule.entry(origin(rule.id), None));
            continue;
        };
        for file in own_files.iter().filter(|(mark, _)| glob.starts_with(mark)) {
            entries.push(rule.entry(origin(rule.id), Some(file)));
        }
    }
    List::unindexed(entries)
}

/// The tools that guards and cautions speak of.
pub const GUARDED_TOOLS: [&str; 4] = ["exec", "read", "write", "*/*"];
