//! What a list is indexed by: the tool, the program and the next word or two.
//!
//! The gate works out the keys of a part, which must include a key of every entry that might match
//! it. A property test compares that with a plain walk over the list.

use std::borrow::Cow;

use crate::analysis::catalog::Catalog;
use crate::policy::entry::Entry;
use crate::rule::pattern::Pattern;
use crate::rule::words::base_name;
use crate::text::lower_case;

/// A hash of some words. Two texts may share a key, which only costs a comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    pub const ANY_TOOL: Self = Self(0);

    pub fn tool(name: &str) -> Self {
        Self::ANY_TOOL.then(name)
    }

    pub fn then(self, word: &str) -> Self {
        let mut hash = self.0;
        for c in lower_case(word).chars().chain([' ']) {
            hash = (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01b3);
        }
        Self(hash)
    }
}

/// The keys for one program, whatever its folder, case or alias.
pub struct ProgramKeys<'a> {
    name: Cow<'a, str>,
    /// For the entries that are filed under the program alone.
    pub alone: Key,
    catalog: &'a Catalog,
}

impl<'a> ProgramKeys<'a> {
    pub fn new(spelling: &'a str, catalog: &'a Catalog) -> Self {
        let name = match lower_case(base_name(spelling)) {
            Cow::Borrowed(spelling) => Cow::Borrowed(catalog.command_name(spelling)),
            Cow::Owned(spelling) => Cow::Owned(catalog.command_name(&spelling).to_owned()),
        };
        Self {
            alone: Key::tool("exec").then(&name),
            name,
            catalog,
        }
    }

    /// For the entries under the program alone, and the allows that go on with these words.
    pub fn and_allows<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> [Key; 3] {
        let mut words = words.into_iter();
        let second = self.alone.then(words.next().unwrap_or_default());
        [
            self.alone,
            second,
            second.then(words.next().unwrap_or_default()),
        ]
    }

    /// For the denies and asks whose second word is `word`, or another name for it.
    pub fn stops_at(&self, word: &str) -> Key {
        self.alone
            .then(self.catalog.command_name(&format!("{} {word}", self.name)))
    }

    /// For every deny and ask that is filed under a second word.
    pub fn all_stops(&self) -> Key {
        self.alone.then("*")
    }

    fn may_abbreviate(&self, word: &str) -> bool {
        let spelling = format!("{} {word}", self.name);
        self.catalog.completed(&spelling).is_some() && !self.catalog.knows(&spelling)
    }

    /// True when `third` is an operand that has only this one spelling.
    fn is_plain_operand(&self, second: &str, third: &str) -> bool {
        let command = format!("{} {second}", self.name);
        !third.starts_with(['-', '+'])
            && !third.contains('/')
            && !self
                .catalog
                .has_subcommands(self.catalog.command_name(&command))
    }
}

/// The keys under which an entry is filed.
pub fn of_entry(entry: &Entry, catalog: &Catalog) -> Vec<Key> {
    if entry.tool.is_glob() {
        return vec![Key::ANY_TOOL];
    }
    let glob = entry.command().and_then(Pattern::glob).unwrap_or_default();
    let mut words = glob.split([' ']).take_while(|word| is_plain(word));
    let Some(first) = words.next() else {
        return vec![Key::tool(&entry.tool)];
    };
    let program = ProgramKeys::new(first, catalog);
    let Some(second) = words.next() else {
        return vec![program.alone];
    };
    let third = words.next();
    if entry.allows() {
        let key = program.alone.then(second);
        return vec![third.map_or(key, |third| key.then(third))];
    }
    if second.starts_with('-') || program.may_abbreviate(second) {
        return vec![program.alone];
    }
    let stops = program.stops_at(second);
    match third {
        Some(third) if program.is_plain_operand(second, third) => {
            vec![stops.then(third), stops.then("*"), program.all_stops()]
        }
        _ => vec![stops, program.all_stops()],
    }
}

fn is_plain(word: &str) -> bool {
    !word.is_empty()
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/+".contains(&byte))
}
