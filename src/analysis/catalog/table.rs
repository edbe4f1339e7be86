//! The packaged profiles, as `build.rs` indexed them.

use serde::de::DeserializeOwned;

use crate::rule::wildcard;

type Span = [u32; 2];

/// Sorted spellings that lead to JSON entries. It holds offsets, not pointers, so start-up relocates nothing.
pub struct Table {
    text: &'static str,
    /// A spelling, the name that it stands for, and its place in `entries`.
    keys: &'static [(Span, Span, u32)],
    entries: &'static [Span],
}

/// Globs with spaces between them.
pub struct Words(pub &'static str);

include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

impl Table {
    fn slice(&self, [start, end]: Span) -> &'static str {
        self.text
            .get(start as usize..end as usize)
            .unwrap_or_default()
    }

    fn first_from(&self, spelling: &str) -> Option<(&'static str, &'static str, usize)> {
        let is_before = |&([start, end], ..): &(Span, Span, u32)| {
            self.text
                .as_bytes()
                .get(start as usize..end as usize)
                .unwrap_or_default()
                .iter()
                .lt(spelling.as_bytes())
        };
        let (key, name, entry) = self.keys.get(self.keys.partition_point(is_before))?;
        Some((self.slice(*key), self.slice(*name), *entry as usize))
    }

    /// The name that `spelling` stands for, and the number of its entry.
    pub fn find(&self, spelling: &str) -> Option<(&'static str, usize)> {
        self.first_from(spelling)
            .filter(|(key, ..)| *key == spelling)
            .map(|(_, name, entry)| (name, entry))
    }

    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.first_from(prefix)
            .is_some_and(|(key, ..)| key.starts_with(prefix))
    }

    /// The names that the spellings which start with `prefix` stand for.
    pub fn names_from<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'static str> + 'a {
        let from = self
            .keys
            .partition_point(|(key, ..)| self.slice(*key) < prefix);
        self.keys
            .iter()
            .skip(from)
            .take_while(move |(key, ..)| self.slice(*key).starts_with(prefix))
            .map(|(_, name, _)| self.slice(*name))
    }

    pub fn decode<T: DeserializeOwned>(&self, entry: usize) -> serde_json::Result<T> {
        serde_json::from_str(self.entries.get(entry).map_or("", |span| self.slice(*span)))
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().map(|(key, ..)| self.slice(*key))
    }
}

impl Words {
    pub fn contains(&self, word: &str) -> bool {
        self.0
            .split_ascii_whitespace()
            .any(|glob| wildcard::matches(glob, word))
    }
}
