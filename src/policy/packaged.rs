//! The defaults and guards, as `build.rs` parsed them from `rules/`.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;

use super::entry::{Entry, Origin};
use super::list::List;
use super::scope::Scope;
use crate::analysis::catalog::table::MOVED_PATHS;
use crate::environment;
use crate::rule::pattern::Pattern;
use crate::rule::{Field, Rule, ToolName, wildcard};
use crate::text::up_to;
use crate::verdict::Verdict;
use crate::world::{World, with_home};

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
    /// `path` takes the place of its own pattern for the path.
    fn entry(&self, origin: Origin, path: Option<&str>) -> Arc<Entry> {
        let mut rule = Rule::whole_tool(self.tool);
        for (name, glob) in self.fields {
            let glob = match path {
                Some(path) if *name == "path" => path,
                _ => glob,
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
            except: Vec::new(),
            keeps_denies: false,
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

/// The ids that the gate treats in a way of their own.
pub const SECRET_FILES: &str = "secret-files";
pub const GATES_GUARD: &str = "callgate-files";

pub const GATES_FILES: &str = "$CALLGATE_FILES";
pub const PROJECTS_FILES: &str = "$PROJECT_FILES";

/// The guards and cautions on one tool.
#[derive(Debug)]
pub struct Stops {
    pub guards: List,
    pub cautions: List,
}

/// A usual start of paths, such as `~/.codex/`, and the start that a variable gives them.
#[derive(Debug, Clone)]
pub struct Moved {
    usual: &'static str,
    glob: String,
}

/// All that makes the guards and cautions of one machine differ from those under `rules/`.
#[derive(Debug, Clone, Default)]
pub struct Places {
    pub own_files: Vec<OwnFile>,
    pub moved: Vec<Moved>,
}

/// What the variables of `world` have moved, now and when the hook was installed.
pub fn moved_in(world: &World) -> Vec<Moved> {
    let mut moved = Vec::new();
    for (usual, place) in MOVED_PATHS.iter().filter_map(|word| word.split_once('=')) {
        let variable = up_to(place, &['/']);
        let rest = place.trim_start_matches(variable);
        for name in [variable.to_owned(), environment::installed_name(variable)] {
            for path in world.path_in(&name).iter().flat_map(std::env::split_paths) {
                if let Ok(path) = std::path::absolute(with_home(&path, world.home.as_deref())) {
                    let start = wildcard::escape(path.to_string_lossy().trim_end_matches('/'));
                    moved.push(Moved {
                        usual,
                        glob: start + rest,
                    });
                }
            }
        }
    }
    moved
}

impl Moved {
    /// `glob` at the new place, if it is for the usual one.
    fn of(&self, glob: &str) -> Option<String> {
        let usual = self.usual.strip_prefix('~')?;
        let rest = glob.strip_prefix(['~', '*'])?.strip_prefix(usual)?;
        Some(format!("{}{rest}", self.glob))
    }
}

pub fn stops(tool: &str, disabled: &[String], places: &Places) -> Stops {
    let is_wanted =
        |rule: &&Packaged| rule.tool == tool && !disabled.iter().any(|id| id == rule.id);
    Stops {
        guards: list_of(GUARDS.iter().filter(is_wanted), Origin::Guard, places),
        cautions: list_of(CAUTIONS.iter().filter(is_wanted), Origin::Caution, places),
    }
}

fn list_of(
    rules: impl Iterator<Item = &'static Packaged>,
    origin: fn(&'static str) -> Origin,
    places: &Places,
) -> List {
    let mut entries = Vec::new();
    for rule in rules {
        let path = rule
            .fields
            .iter()
            .find(|(name, _)| *name == "path")
            .map_or("", |(_, glob)| glob);
        if !path.starts_with('$') {
            entries.push(rule.entry(origin(rule.id), None));
        }
        for glob in places.globs_for(path) {
            entries.push(rule.entry(origin(rule.id), Some(&glob)));
        }
    }
    List::unindexed(entries)
}

impl Places {
    /// The further globs that a packaged one stands for here.
    fn globs_for(&self, packaged: &str) -> Vec<String> {
        let mut globs: Vec<_> = self
            .moved
            .iter()
            .filter_map(|moved| moved.of(packaged))
            .collect();
        for (mark, path) in &self.own_files {
            if let Some(rest) = packaged.strip_prefix(mark) {
                globs.push(wildcard::escape(&path.to_string_lossy()) + rest);
            }
        }
        globs
    }
}

/// The tools that guards and cautions speak of.
pub const GUARDED_TOOLS: [&str; 5] = ["exec", "read", "write", "agent", "*/*"];
