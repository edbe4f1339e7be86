//! The ways to allow one part.

use crate::rule::Rule;

/// One rule that would allow one part.
#[derive(Clone)]
pub struct Choice {
    pub label: String,
    pub rule: Rule,
    pub width: Width,
}

/// How much more than the part a choice allows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    ThisCommand,
    /// This file, URL or call.
    ThisThing,
    Broad,
}
