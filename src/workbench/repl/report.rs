//! What the REPL tells of a change.

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::gate::Gate;
use crate::policy::entry::{Entry, Origin};
use crate::workbench::description;

/// What a change has done.
#[derive(Default)]
pub struct Report {
    /// In a few words, as `/undo` repeats them.
    pub what: String,
    /// Where it went.
    pub place: Option<String>,
    pub rules: Vec<Described>,
    pub remarks: Vec<String>,
    /// Lints, and the tests that fail because of it.
    pub problems: Vec<Diagnostic>,
    /// The grants that it took away.
    pub revoked: Vec<Arc<Entry>>,
    pub replayed: Replayed,
}

/// A rule in plain words.
pub struct Described {
    pub description: String,
    pub scope: String,
}

#[derive(Default, PartialEq)]
pub enum Replayed {
    #[default]
    Nothing,
    All,
    Interrupted,
}

impl Report {
    pub fn saying(what: String) -> Self {
        Self {
            what,
            ..Self::default()
        }
    }

    pub(super) fn describe(&mut self, entry: &Entry, gate: &Gate) {
        let scope = match entry.origin {
            Origin::Session => format!("{}, until you quit", entry.scope),
            _ if gate.is_the_projects(entry) => {
                entry
                    .scope
                    .to_string()
                    .replacen("anywhere", "in this project", 1)
            }
            _ => entry.scope.to_string(),
        };
        self.rules.push(Described {
            description: description::of(entry, gate),
            scope,
        });
    }
}

pub(super) fn named(entry: &Entry) -> String {
    format!("the {} {}", entry.verdict, entry.rule)
}
