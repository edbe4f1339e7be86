//! Conditions: the `@` fields of a rule, which the gate works out and a call cannot supply.

use super::does::Does;
use super::pattern::Pattern;
use super::wildcard;
use crate::error::{Error, Result};
use crate::text::{suggestion, up_to};

/// A fact about a part that a rule can test. `docs/rules.md` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Effect,
    Does,
    Branch,
    On,
    In,
    Opens,
    Fetched,
    ForkBomb,
    Word,
    Inside,
    Replaces,
    To,
    Writes,
    Confined,
    Code,
}

impl Condition {
    pub const ALL: [Self; 15] = [
        Self::Effect,
        Self::Does,
        Self::Branch,
        Self::On,
        Self::In,
        Self::Opens,
        Self::Fetched,
        Self::ForkBomb,
        Self::Word,
        Self::Inside,
        Self::Replaces,
        Self::To,
        Self::Writes,
        Self::Confined,
        Self::Code,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|condition| condition.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Effect => "@effect",
            Self::Does => "@does",
            Self::Branch => "@branch",
            Self::On => "@on",
            Self::In => "@in",
            Self::Opens => "@opens",
            Self::Fetched => "@fetched",
            Self::ForkBomb => "@fork-bomb",
            Self::Word => "@word",
            Self::Inside => "@inside",
            Self::Replaces => "@replaces",
            Self::To => "@to",
            Self::Writes => "@writes",
            Self::Confined => "@confined",
            Self::Code => "@code",
        }
    }

    /// The error for a field that starts with `@` and is no condition.
    pub fn unknown(name: &str) -> Error {
        let names = Self::ALL.map(Self::name);
        Error::new(format!("unknown field '{name}'")).help(suggestion(name, &names))
    }

    /// All that it can be, where that is known. In `ssh:HOST`, the capitals stand for any name.
    pub fn values(self) -> &'static [&'static str] {
        self.vocabulary().map_or(&[], |(_, values)| values)
    }

    /// What its values are called, and what they are.
    fn vocabulary(self) -> Option<(&'static str, &'static [&'static str])> {
        Some(match self {
            Self::Effect => ("an effect", &["read-only", "ordinary", "risky"]),
            Self::Does => ("a class", &Does::NAMES),
            Self::On => (
                "a place",
                &[
                    "local",
                    "ssh:HOST",
                    "docker:CONTAINER",
                    "kube:POD",
                    "device:NAME",
                ],
            ),
            Self::In => ("a zone", &["project", "temp", "other"]),
            Self::Confined => ("true or false", &["true", "false"]),
            Self::Code => (
                "a kind of code",
                &["inline", "script", "build", "unknown", "other"],
            ),
            Self::Opens => ("a way to open a path", &["content", "names", "staged"]),
            Self::Branch
            | Self::Fetched
            | Self::ForkBomb
            | Self::Word
            | Self::Inside
            | Self::Replaces
            | Self::To
            | Self::Writes => return None,
        })
    }

    /// Refuses a pattern that no value could match, since that would disarm its rule.
    pub fn check(self, pattern: &Pattern) -> Result<()> {
        let Some((noun, values)) = self.vocabulary() else {
            return Ok(());
        };
        for glob in pattern.globs() {
            if !values.iter().any(|value| could_match(glob, value)) {
                let error = Error::new(format!("'{glob}' is not {noun}"));
                return Err(error.help(suggestion(glob, values)));
            }
        }
        Ok(())
    }
}

/// In a value such as `ssh:HOST`, what follows the colon stands for any name.
fn could_match(glob: &str, value: &str) -> bool {
    match value.split_once(':') {
        Some((kind, _)) => {
            glob.contains([':', '*']) && wildcard::matches(up_to(glob, &[':']), kind)
        }
        None => wildcard::matches(glob, value),
    }
}
