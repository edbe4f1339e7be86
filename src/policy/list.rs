//! An ordered list of entries, with an index.

use std::sync::Arc;

use super::entry::Entry;
use super::keys::{
    Key, {self},
};
use crate::analysis::catalog::Catalog;

/// Entries in the order in which they are tried.
#[derive(Debug, Clone, Default)]
pub struct List {
    pub entries: Vec<Arc<Entry>>,
    /// Sorted. A short list has none.
    index: Option<Vec<(Key, usize)>>,
}

impl List {
    pub fn new(entries: Vec<Arc<Entry>>, catalog: &Catalog) -> Self {
        let mut index = Vec::with_capacity(entries.len());
        for (at, entry) in entries.iter().enumerate() {
            for key in keys::of_entry(entry, catalog) {
                index.push((key, at));
            }
        }
        index.sort_unstable_by_key(|(key, _)| *key);
        Self {
            entries,
            index: Some(index),
        }
    }

    pub fn unindexed(entries: Vec<Arc<Entry>>) -> Self {
        Self {
            entries,
            index: None,
        }
    }

    /// In order, the entries that might match a part with these keys.
    pub fn candidates(&self, keys: &[Key]) -> Vec<&Arc<Entry>> {
        let Some(index) = &self.index else {
            return self.entries.iter().collect();
        };
        let mut places = Vec::new();
        for key in keys {
            let first = index.partition_point(|(own, _)| own < key);
            for (_, at) in index.iter().skip(first).take_while(|(own, _)| own == key) {
                places.push(*at);
            }
        }
        places.sort_unstable();
        places.dedup();
        places
            .into_iter()
            .filter_map(|at| self.entries.get(at))
            .collect()
    }
}
