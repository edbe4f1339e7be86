//! The classes of what a command does, as `@does` names them.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use serde::Deserialize;

use crate::text::suggestion;

/// A set of classes. In YAML it is their names, with spaces between them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Does(u16);

impl Does {
    pub const NAMES: [&str; 12] = [
        "reads",
        "queries",
        "edits",
        "builds",
        "commits",
        "installs",
        "shares",
        "releases",
        "destroys",
        "exposes",
        "administers",
        "unknown",
    ];

    pub const NOTHING: Self = Self(0);
    pub const READS: Self = Self(1);
    pub const QUERIES: Self = Self(1 << 1);
    pub const EDITS: Self = Self(1 << 2);
    pub const BUILDS: Self = Self(1 << 3);
    pub const COMMITS: Self = Self(1 << 4);
    pub const INSTALLS: Self = Self(1 << 5);
    pub const SHARES: Self = Self(1 << 6);
    pub const RELEASES: Self = Self(1 << 7);
    pub const DESTROYS: Self = Self(1 << 8);
    pub const EXPOSES: Self = Self(1 << 9);
    pub const ADMINISTERS: Self = Self(1 << 10);
    pub const UNKNOWN: Self = Self(1 << 11);

    pub const LOOKS: Self = Self(Self::READS.0 | Self::QUERIES.0);
    /// The classes that loosen things, so that the catalog must vouch for them.
    pub const EVERYDAY: Self =
        Self(Self::LOOKS.0 | Self::EDITS.0 | Self::BUILDS.0 | Self::COMMITS.0);
    /// What cannot be taken back.
    pub const GRAVE: Self =
        Self(Self::RELEASES.0 | Self::DESTROYS.0 | Self::EXPOSES.0 | Self::ADMINISTERS.0);

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub fn is_only(self, these: Self) -> bool {
        self.has(these) && self.without(these) == Self::NOTHING
    }

    pub fn without(self, these: Self) -> Self {
        Self(self.0 & !these.0)
    }

    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NOTHING }
    }

    /// The classes that a guess may add.
    pub fn tightening(self) -> Self {
        self.without(Self::EVERYDAY | Self::UNKNOWN)
    }

    /// Without what goes without saying: whatever changes something also looks, and an install also builds.
    pub fn tidied(self) -> Self {
        let changes = self.without(Self::LOOKS) != Self::NOTHING;
        self.without(Self::LOOKS.when(changes) | Self::BUILDS.when(self.has(Self::INSTALLS)))
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMES
            .into_iter()
            .enumerate()
            .filter(move |(bit, _)| self.0 & (1 << bit) != 0)
            .map(|(_, name)| name)
    }
}

impl TryFrom<String> for Does {
    type Error = String;

    fn try_from(names: String) -> Result<Self, String> {
        let class = |name| {
            let bit = Self::NAMES.iter().position(|own| *own == name);
            bit.map(|bit| Self(1 << bit)).ok_or_else(|| {
                format!(
                    "'{name}' is not a class; {}",
                    suggestion(name, &Self::NAMES)
                )
            })
        };
        names.split_whitespace().map(class).sum()
    }
}

impl BitOr for Does {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Does {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl std::iter::Sum for Does {
    fn sum<I: Iterator<Item = Self>>(sets: I) -> Self {
        sets.fold(Self::NOTHING, BitOr::bitor)
    }
}

impl fmt::Display for Does {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.names().collect::<Vec<_>>().join(", "))
    }
}

#[cfg(feature = "cli")]
impl schemars::JsonSchema for Does {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Classes".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let any = Self::NAMES.join("|");
        schemars::json_schema!({"type": "string", "pattern": format!("^({any})( +({any}))*$"), "examples": Self::NAMES})
    }
}
