//! The lists that a part meets, in their order. `Gate::layers` is the one place that fills them in.

use std::sync::Arc;

use crate::policy::entry::Entry;
use crate::policy::keys::Key;
use crate::policy::list::List;

/// Every list that has a say about a call.
pub struct Layers<'a> {
    /// Taken as one list, in which the first match wins.
    pub ordered: Vec<Layer<'a>>,
    /// Each gives its own first match, which counts only if it is a deny or an ask.
    pub tightening: Vec<Layer<'a>>,
}

/// One list, and whose it is.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub kind: LayerKind,
    pub list: &'a List,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    /// The user's own rules, and those that the file uses. Only these can override doubt.
    Rules,
    /// As `Rules`, but only the allows count.
    AllowRules,
    DefaultDenies,
    /// Only its allows count, and only for parts that need one.
    Grants,
    Cautions,
    DefaultAllows,
    System,
    Project,
    Guards,
}

impl<'a> Layer<'a> {
    pub fn new(kind: LayerKind, list: &'a List) -> Self {
        Self { kind, list }
    }

    /// In order, its entries that might match a part with these keys.
    pub fn candidates(self, keys: &[Key]) -> Vec<&'a Arc<Entry>> {
        let mut entries = self.list.candidates(keys);
        if matches!(self.kind, LayerKind::Grants | LayerKind::AllowRules) {
            entries.retain(|entry| entry.allows());
        }
        entries
    }
}

impl<'a> Layers<'a> {
    /// The candidates of the ordered lists of these kinds.
    pub fn candidates_in(&self, kinds: &[LayerKind], keys: &[Key]) -> Vec<&'a Arc<Entry>> {
        let layers = self
            .ordered
            .iter()
            .filter(|layer| kinds.contains(&layer.kind));
        layers.flat_map(|layer| layer.candidates(keys)).collect()
    }

    pub fn has_system_rules(&self) -> bool {
        self.tightening
            .iter()
            .any(|layer| layer.kind == LayerKind::System && !layer.list.entries.is_empty())
    }

    /// With no denies and asks but those of the guards and the system files.
    pub fn only_the_floor(mut self) -> Self {
        self.ordered.retain(|layer| layer.kind == LayerKind::Rules);
        for layer in &mut self.ordered {
            layer.kind = LayerKind::AllowRules;
        }
        self.tightening
            .retain(|layer| matches!(layer.kind, LayerKind::Guards | LayerKind::System));
        self
    }

    /// Every entry, once. A trusted project's list is both an ordered and a tightening one.
    pub fn entries(&self) -> Vec<&'a Arc<Entry>> {
        let mut entries = Vec::new();
        for layer in &self.ordered {
            if !self
                .tightening
                .iter()
                .any(|other| std::ptr::eq(other.list, layer.list))
            {
                entries.extend(&layer.list.entries);
            }
        }
        for layer in &self.tightening {
            entries.extend(&layer.list.entries);
        }
        entries
    }
}
