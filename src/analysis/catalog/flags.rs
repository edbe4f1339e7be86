//! The notation for a program's flags: `-r|--reverse -k|--key= --color=?`.

use serde::Deserialize;

use crate::rule::does::Does;
use crate::rule::wildcard;
use crate::rule::wildcard::Glob;

/// Words with spaces between them; a list of such texts is joined.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "RawWordList")]
pub struct WordList(String);

/// A [`WordList`] as YAML has it.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "expected words with spaces between them, or a list of such"
)]
pub enum RawWordList {
    One(String),
    Many(Vec<String>),
}

impl From<RawWordList> for WordList {
    fn from(written: RawWordList) -> Self {
        match written {
            RawWordList::One(text) => Self(text),
            RawWordList::Many(texts) => Self(texts.join(" ")),
        }
    }
}

#[cfg(feature = "cli")]
impl schemars::JsonSchema for WordList {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Words".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        RawWordList::json_schema(generator)
    }
}

impl WordList {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub fn flags(&self) -> impl Iterator<Item = Declared<'_>> {
        self.words().map(Declared::parse)
    }

    /// The flags whose text holds `needle`: a cheap first cut for a look-up.
    pub fn flags_with<'a>(&'a self, needle: &str) -> impl Iterator<Item = Declared<'a>> {
        self.0
            .match_indices(needle)
            .filter_map(|(at, _)| self.flag_with_spelling_at(at))
    }

    /// The flag that has a spelling which starts at byte `at`.
    fn flag_with_spelling_at(&self, at: usize) -> Option<Declared<'_>> {
        let (before, after) = self.0.split_at_checked(at)?;
        if !before.is_empty() && !before.ends_with([' ', '\n', '|']) {
            return None;
        }
        let start = before
            .trim_end_matches(|c: char| !c.is_ascii_whitespace())
            .len();
        let length = after
            .find(|c: char| c.is_ascii_whitespace())
            .unwrap_or(after.len());
        Some(Declared::parse(self.0.get(start..at + length)?))
    }

    /// The words that are no flags, in a list that holds both.
    pub fn globs(&self) -> impl Iterator<Item = &str> {
        self.words().filter(|word| !word.starts_with('-'))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }
}

/// What follows a flag.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Takes {
    Nothing,
    /// `=?`: a value, but only when it is attached.
    Attached,
    /// `=`
    One,
    /// `==`
    Two,
}

/// One flag of a list.
#[derive(Debug, Clone, Copy)]
pub struct Declared<'a> {
    names: &'a str,
    pub takes: Takes,
    /// Globs with commas between them. If there are any, the listing holds for those values only.
    values: &'a str,
}

impl<'a> Declared<'a> {
    fn parse(word: &'a str) -> Self {
        let Some((names, rest)) = word.split_once('=') else {
            return Self {
                names: word,
                takes: Takes::Nothing,
                values: "",
            };
        };
        let (takes, values) = match (rest.strip_prefix('?'), rest.strip_prefix('=')) {
            (Some(values), _) => (Takes::Attached, values),
            (_, Some(values)) => (Takes::Two, values),
            _ => (Takes::One, rest),
        };
        Self {
            names,
            takes,
            values,
        }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.names.split('|')
    }

    /// The list of a class also holds globs for operands.
    pub fn is_listed_in(&self, role: FlagRole) -> bool {
        self.names.starts_with('-') || !matches!(role, FlagRole::Adds(_))
    }

    pub fn is_for_any_value(&self) -> bool {
        self.values.is_empty()
    }

    pub fn is_for(&self, value: &str) -> bool {
        self.is_for_any_value()
            || self
                .values
                .split(',')
                .any(|glob| wildcard::matches(glob, value))
    }

    /// True also when a hole in `value` could make it one of the listed ones.
    pub fn may_be_for(&self, value: &str) -> bool {
        self.is_for_any_value()
            || self
                .values
                .split(',')
                .any(|glob| Glob::new(glob).could_match(value))
    }
}

/// What a flag does: the name of the list that it stands in. `Program` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlagRole {
    Safe,
    Known,
    Risky,
    Reads,
    Writes,
    Target,
    Chdir,
    Decor,
    Spelled,
    Runs,
    Execs,
    Code,
    Script,
    Instead,
    Recursive,
    Follows,
    Replace,
    Method,
    Sends,
    Urls,
    Names,
    Base,
    Loads,
    Suffix,
    Rehearses,
    Includes,
    Excludes,
    Unhides,
    Task,
    Depth,
    Workspace,
    Adds(Does),
}

impl FlagRole {
    pub fn needs_value(self) -> bool {
        use FlagRole::*;
        matches!(
            self,
            Reads
                | Writes
                | Target
                | Chdir
                | Runs
                | Code
                | Script
                | Replace
                | Method
                | Sends
                | Urls
                | Names
                | Base
                | Loads
                | Task
                | Depth
                | Workspace
        )
    }

    /// False for flags that do something the gate has no part for.
    pub fn is_harmless(self) -> bool {
        !matches!(
            self,
            Self::Known
                | Self::Risky
                | Self::Spelled
                | Self::Runs
                | Self::Code
                | Self::Sends
                | Self::Adds(_)
        )
    }
}
