//! The lists that a part meets, in their order. `Gate::layers` is the one place that fills them in.

use std::sync::Arc;

use crate::policy::entry::Entry;
use crate::policy::keys::Key;
use crate::policy::list::List;
use crate::verdict::Verdict;

pub struct Layers<'a> {
    /// The first match wins.
    pub chain: Vec<Layer<'a>>,
    /// Each gives its own first match, which can only tighten.
    pub ceilings: Vec<Layer<'a>>,
}

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub kind: LayerKind,
    pub list: &'a List,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    /// The user's own rules, and those that the file uses. Only these can lift doubt.
    Rules,
    DefaultDenies,
    /// Only its allows count, and only for parts that need cover.
    Grants,
    /// An allow among them is an exception, and covers nothing.
    Cautions,
    DefaultAllows,
    System,
    Project,
    Guards,
}

impl<'a> Layer<'a> {
    /// In order, its entries that might fit a part with these keys.
    pub fn candidates(self, keys: &[Key]) -> impl Iterator<Item = &'a Arc<Entry>> + use<'a> {
        self.list
            .candidates(keys)
            .filter(move |entry| self.kind != LayerKind::Grants || entry.verdict == Verdict::Allow)
    }
}

impl<'a> Layers<'a> {
    pub fn in_chain(
        &self,
        keys: &[Key],
        is_wanted: impl Fn(LayerKind) -> bool,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        self.chain
            .iter()
            .filter(move |layer| is_wanted(layer.kind))
            .flat_map(|layer| layer.candidates(keys))
    }

    /// Every entry, once. A trusted project's list stands both in the chain and among the ceilings.
    pub fn entries(&self) -> Vec<&'a Arc<Entry>> {
        let is_ceiling = |layer: &&Layer<'_>| {
            self.ceilings
                .iter()
                .any(|ceiling| std::ptr::eq(ceiling.list, layer.list))
        };
        self.chain
            .iter()
            .filter(|layer| !is_ceiling(layer))
            .chain(&self.ceilings)
            .flat_map(|layer| &layer.list.entries)
            .collect()
    }
}
