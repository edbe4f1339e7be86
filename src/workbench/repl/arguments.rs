//! The words after a command that saves: `RULE [SCOPE|project] [because TEXT]`.

use crate::analysis::catalog::Catalog;
use crate::error::Result;
use crate::rule::words::unquoted;
use crate::verdict::Keep;

/// Where a rule is to hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Scope(Keep),
    /// The project's own file.
    Project,
}

pub const TARGETS: [&str; 5] = ["session", "here", "repo", "anywhere", "project"];

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    /// A rule, or the number of a choice.
    pub subject: &'a str,
    pub target: Option<Target>,
    pub reason: Option<&'a str>,
}

impl Target {
    pub fn named(word: &str) -> Result<Self> {
        if word == "project" {
            Ok(Self::Project)
        } else {
            word.parse().map(Self::Scope)
        }
    }
}

impl<'a> Arguments<'a> {
    pub fn read(text: &'a str, catalog: &Catalog) -> Self {
        let mut cuts = text
            .match_indices(" because ")
            .filter_map(|(at, word)| Some((text.get(..at)?, text.get(at + word.len()..)?)));
        let (start, reason) = match cuts.find(|(start, _)| is_complete(start)) {
            Some((start, reason)) => (start.trim(), Some(reason.trim())),
            None => (text.trim(), None),
        };
        match start.rsplit_once(' ') {
            // In `gh repo` and `gh project`, the last word is part of the command.
            Some((subject, last))
                if TARGETS.contains(&last) && is_complete(subject) && !catalog.knows(start) =>
            {
                Self {
                    subject: subject.trim(),
                    target: Target::named(last).ok(),
                    reason,
                }
            }
            _ => Self {
                subject: start,
                target: None,
                reason,
            },
        }
    }
}

/// False inside a quote or a bracket.
fn is_complete(text: &str) -> bool {
    let plain = unquoted(&format!("{text}\n"));
    plain.ends_with('\n') && plain.matches('(').count() <= plain.matches(')').count()
}
