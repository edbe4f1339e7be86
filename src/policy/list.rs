//! An ordered list of entries, with an index.

use std::sync::Arc;

use super::entry::Entry;
use super::keys::{
    Key, {self},
};
use crate::analysis::catalog::Catalog;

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
            index.extend(keys::of_entry(entry, catalog).map(|key| (key, at)));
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

    /// In order, the entries that might fit a part with these keys.
    pub fn candidates<'a>(
        &'a self,
        keys: &[Key],
    ) -> impl Iterator<Item = &'a Arc<Entry>> + use<'a> {
        let mut places = Vec::new();
        for (index, key) in self
            .index
            .iter()
            .flat_map(|index| keys.iter().map(move |key| (index, key)))
        {
            let from = index.partition_point(|(own, _)| own < key);
            places.extend(
                index
                    .iter()
                    .skip(from)
                    .take_while(|(own, _)| own == key)
                    .map(|(_, at)| *at),
            );
        }
        places.sort_unstable();
        places.dedup();
        let all = if self.index.is_none() {
            self.entries.as_slice()
        } else {
            &[]
        };
        places
            .into_iter()
            .filter_map(|at| self.entries.get(at))
            .chain(all)
    }
}
