//! The classes of what a command does, as `@does` names them.

use std::fmt;

use serde::Deserialize;

use crate::text::suggestion;

bitflags::bitflags! {
    /// A set of classes. In YAML it is their names, with spaces between them.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Does: u16 {
        const READS = 1;
        const QUERIES = 1 << 1;
        const EDITS = 1 << 2;
        const BUILDS = 1 << 3;
        const COMMITS = 1 << 4;
        const INSTALLS = 1 << 5;
        const SHARES = 1 << 6;
        const RELEASES = 1 << 7;
        const DESTROYS = 1 << 8;
        const EXPOSES = 1 << 9;
        const ADMINISTERS = 1 << 10;
        const UNKNOWN = 1 << 11;
    }
}

impl Does {
    /// In the order of the flags.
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
    /// The classes that change nothing.
    pub const LOOKS: Self = Self::READS.union(Self::QUERIES);
    /// The classes that a default or a preset allows. A command gets one only from the catalog,
    /// never from a guess.
    pub const EVERYDAY: Self = Self::LOOKS
        .union(Self::EDITS)
        .union(Self::BUILDS)
        .union(Self::COMMITS);
    /// What cannot be taken back.
    pub const GRAVE: Self = Self::RELEASES
        .union(Self::DESTROYS)
        .union(Self::EXPOSES)
        .union(Self::ADMINISTERS);

    /// True when it has some of `these`, and no other class.
    pub fn is_only(self, these: Self) -> bool {
        !self.is_empty() && these.contains(self)
    }

    /// The classes that a guess may add.
    pub fn tightening(self) -> Self {
        self - Self::EVERYDAY - Self::UNKNOWN
    }

    /// Drops implied classes: `edits` implies `reads`, and `installs` implies `builds`.
    pub fn without_implied(mut self) -> Self {
        if !Self::LOOKS.contains(self) {
            self -= Self::LOOKS;
        }
        if self.contains(Self::INSTALLS) {
            self -= Self::BUILDS;
        }
        self
    }

    pub fn names(self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for (class, name) in Self::all().iter().zip(Self::NAMES) {
            if self.contains(class) {
                names.push(name);
            }
        }
        names
    }
}

impl<'de> Deserialize<'de> for Does {
    fn deserialize<D: serde::Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        Self::try_from(String::deserialize(value)?).map_err(serde::de::Error::custom)
    }
}

impl TryFrom<String> for Does {
    type Error = String;

    fn try_from(names: String) -> Result<Self, String> {
        let mut does = Self::empty();
        for name in names.split_whitespace() {
            match Self::all()
                .iter()
                .zip(Self::NAMES)
                .find(|(_, own)| *own == name)
            {
                Some((class, _)) => does |= class,
                None => {
                    return Err(format!(
                        "'{name}' is not a class; {}",
                        suggestion(name, &Self::NAMES)
                    ));
                }
            }
        }
        Ok(does)
    }
}

impl fmt::Display for Does {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.names().join(", "))
    }
}

#[cfg(feature = "cli")]
impl schemars::JsonSchema for Does {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Classes".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let any = Self::NAMES.join("|");
        let pattern = format!("^({any})( +({any}))*$");
        schemars::json_schema!({"type": "string", "pattern": pattern, "examples": Self::NAMES})
    }
}
