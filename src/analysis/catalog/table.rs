//! The packaged tools, programs and word lists, as `build.rs` indexed them.

use serde::de::DeserializeOwned;

use crate::rule::wildcard;

type Span = [u32; 2];

/// Sorted spellings that lead to JSON entries. It holds offsets, not pointers, so start-up
/// relocates nothing.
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

    /// The first spelling that is not before `spelling`, with its name and its entry.
    fn first_from(&self, spelling: &str) -> Option<(&'static str, &'static str, usize)> {
        let (key, name, entry) = self.keys.get(self.place_of(spelling))?;
        Some((self.slice(*key), self.slice(*name), *entry as usize))
    }

    fn place_of(&self, spelling: &str) -> usize {
        self.keys.partition_point(|&([start, end], ..)| {
            let key = self.text.as_bytes().get(start as usize..end as usize);
            key.unwrap_or_default().iter().lt(spelling.as_bytes())
        })
    }

    /// The name that `spelling` stands for, and the number of its entry.
    pub fn find(&self, spelling: &str) -> Option<(&'static str, usize)> {
        let (key, name, entry) = self.first_from(spelling)?;
        if key == spelling {
            Some((name, entry))
        } else {
            None
        }
    }

    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.first_from(prefix)
            .is_some_and(|(key, ..)| key.starts_with(prefix))
    }

    /// The names that the spellings which start with `prefix` stand for.
    pub fn names_from<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'static str> + 'a {
        let later = self.keys.iter().skip(self.place_of(prefix));
        let begun = later.take_while(move |(key, ..)| self.slice(*key).starts_with(prefix));
        begun.map(|(_, name, _)| self.slice(*name))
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
        self.iter().any(|glob| wildcard::matches(glob, word))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0.split_ascii_whitespace()
    }
}
