//! The hosts' own OS sandboxes, set up to follow the policy. They contain code that the gate cannot
//! read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::gate::Gate;
use crate::gate::matching::url::Pieces;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::rule::{ToolName, wildcard};
use crate::text::home_as_tilde;
use crate::verdict::Verdict;
use crate::world::from_home;

/// A host's sandbox that callgate can turn on.
pub trait Sandbox {
    /// The file that describes it.
    fn file(&self) -> Option<PathBuf>;

    /// Programs without which the host will not start.
    fn needed_programs(&self) -> &'static [&'static str];

    fn turn_on(&self, text: Option<&str>, path: &Path, limits: &Limits) -> Result<String>;
}

/// Only what the policy says for every project, and of plain files, folders and hosts, can be said
/// to a sandbox.
#[derive(Default)]
pub struct Limits {
    pub unreadable: BTreeSet<String>,
    pub writable: BTreeSet<String>,
    pub domains: BTreeSet<String>,
}

impl Limits {
    pub fn of(gate: &Gate) -> Self {
        let mut limits = Self::default();
        for entry in gate.entries() {
            let field = if entry.tool == ToolName::Http {
                "url"
            } else {
                "path"
            };
            let is_an_exception = entry.allows() && entry.is_packaged();
            if entry.scope == Scope::default()
                && !is_an_exception
                && let Some(pattern) = entry.rule.pattern(field)
            {
                for glob in pattern.globs() {
                    limits.add(entry, glob);
                }
            }
        }
        limits
    }

    fn add(&mut self, entry: &Entry, glob: &str) {
        match (entry.verdict, &entry.tool) {
            (Verdict::Deny, ToolName::Read) => self.unreadable.extend(plain_paths(glob)),
            (Verdict::Allow, ToolName::Write)
                if wildcard::is_literal(glob.trim_end_matches("/*")) =>
            {
                self.writable.extend(plain_paths(glob))
            }
            (Verdict::Allow, ToolName::Http) => {
                let host = Pieces::new(glob).host;
                if !host.trim_start_matches("*.").contains(['*', '?', '[']) {
                    self.domains.insert(host.to_owned());
                }
            }
            _ => {}
        }
    }
}

/// The path that an absolute glob names, or else those of its matches that exist.
fn plain_paths(glob: &str) -> Vec<String> {
    let glob = glob.strip_suffix("/*").unwrap_or(glob);
    if !glob.starts_with("~/") && !glob.starts_with('/') {
        return Vec::new();
    }
    if let Some(path) = wildcard::literal(glob) {
        return vec![path.into_owned()];
    }
    let Ok(matches) = glob::glob(&from_home(Path::new(glob)).to_string_lossy()) else {
        return Vec::new();
    };
    matches.flatten().map(|path| home_as_tilde(&path)).collect()
}
