//! Removing, moving and inserting single rules, where an entry may hold a list of them.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_yaml::Value;

use super::{Document, refusal};
use crate::diagnostic::{Position, Span};
use crate::error::Result;
use crate::policy::entry::Entry;
use crate::policy::file::{Section, Slot};
use crate::policy::layout::Scalar;
use crate::verdict::Verdict;

impl Document {
    /// An entry goes with its last rule. Comments on lines of their own stay.
    pub fn remove(&mut self, slots: &[Slot]) -> Result<()> {
        let slots: BTreeSet<_> = slots.iter().copied().collect();
        let layout = self.layout()?;
        let mut whole = Vec::new();
        let mut single = Vec::new();
        for slot in &slots {
            let length = layout
                .item(slot.section.key(), slot.index)
                .map_or(1, |entry| entry.rules().len());
            if (0..length).all(|item| slots.contains(&Slot { item, ..*slot })) {
                whole.push(*slot);
            } else {
                single.push(*slot);
            }
        }
        for slot in single.into_iter().rev() {
            self.remove_items(slot, slot.item..slot.item + 1)?;
        }
        for section in [Section::Rules, Section::Grants, Section::Tests] {
            let indexes: Vec<_> = whole
                .iter()
                .filter(|slot| slot.section == section)
                .map(|slot| slot.index)
                .collect();
            if !indexes.is_empty() {
                self.remove_entries(section, &indexes)?;
            }
        }
        Ok(())
    }

    /// Puts entries right before a rule. A list is split there.
    pub fn insert_before(&mut self, slot: Slot, entries: &[Entry]) -> Result<()> {
        let was_split = self.split_before(slot)?;
        self.insert(slot.section, slot.index + usize::from(was_split), entries)
    }

    /// Moves a rule so that it has the place of `to`. Lists are split where that takes it.
    pub fn shift(&mut self, from: Slot, to: Slot) -> Result<()> {
        let after = |slot: Slot| Slot {
            item: slot.item + 1,
            ..slot
        };
        let wanted = BTreeSet::from([from, after(from), if to > from { after(to) } else { to }]);
        let mut splits = Vec::new();
        for slot in wanted.into_iter().rev() {
            if self.split_before(slot)? {
                splits.push(slot);
            }
        }
        let new_index =
            |slot: Slot| slot.index + splits.iter().filter(|split| **split <= slot).count();
        self.shift_entry(from.section, new_index(from), new_index(to))
    }

    /// Makes two entries of one, of which the second starts with that rule. False when there is no
    /// need.
    fn split_before(&mut self, slot: Slot) -> Result<bool> {
        let key = slot.section.key();
        let layout = self.layout()?;
        let entry = layout.item(key, slot.index).ok_or_else(|| refusal(key))?;
        let length = entry.rules().len();
        if slot.item == 0 || slot.item >= length {
            return Ok(false);
        }
        let intended = self.with_list(slot.section, |list| {
            if let Some(entry) = list.get(slot.index).cloned() {
                list.insert(slot.index, entry);
            }
        })?;
        let extent = self.extent(entry);
        let lines = self
            .lines
            .get(extent.clone())
            .unwrap_or_default()
            .iter()
            .filter(|line| !super::is_comment(line));
        let copy = lines
            .map(|line| line.trim_end_matches(['\r', '\n']).to_owned())
            .collect();
        self.put(extent.end, copy);
        self.check(key, &intended)?;
        self.remove_items(
            Slot {
                index: slot.index + 1,
                ..slot
            },
            0..slot.item,
        )?;
        self.remove_items(slot, slot.item..length)?;
        Ok(true)
    }

    /// Takes some rules, but not all, out of the list of the entry at `slot`.
    fn remove_items(&mut self, slot: Slot, items: Range<usize>) -> Result<()> {
        let key = slot.section.key();
        let intended = self.with_list(slot.section, |list| {
            for verdict in Verdict::WORDS {
                if let Some(Value::Sequence(rules)) = list
                    .get_mut(slot.index)
                    .and_then(|entry| entry.get_mut(verdict))
                    && items.end <= rules.len()
                {
                    rules.drain(items.clone());
                }
            }
        })?;
        for item in items.rev() {
            let layout = self.layout()?;
            let rules = layout
                .item(key, slot.index)
                .ok_or_else(|| refusal(key))?
                .rules();
            self.cut_out(rules, item).ok_or_else(|| refusal(key))?;
        }
        self.check(key, &intended)
    }

    /// A rule goes with its line if it has one to itself, and else with the comma beside it.
    fn cut_out(&mut self, rules: &[Scalar], item: usize) -> Option<()> {
        let span = rules.get(item)?.span;
        let next = rules.get(item + 1).map(|next| next.span.start);
        let previous = item
            .checked_sub(1)
            .and_then(|item| rules.get(item))
            .map(|previous| previous.span.end);
        let before = self
            .lines
            .get(span.start.line - 1)?
            .chars()
            .take(span.start.column);
        let after: String = self
            .lines
            .get(span.end.line - 1)?
            .chars()
            .skip(span.end.column)
            .collect();
        let after = after.trim_start_matches([',', ' ']).trim_end();
        if before.into_iter().all(|c| c == ' ' || c == '-')
            && (after.is_empty() || after.starts_with('#'))
        {
            self.lines.drain(span.start.line - 1..span.end.line);
            return Some(());
        }
        match (previous, next) {
            (_, Some(next)) => self.delete(Span {
                start: span.start,
                end: next,
            }),
            (Some(previous), None) => self.delete(Span {
                start: previous,
                end: span.end,
            }),
            (None, None) => None,
        }
    }

    fn delete(&mut self, span: Span) -> Option<()> {
        let line = |at: Position| self.lines.get(at.line - 1).map(|line| line.chars());
        let kept = line(span.start)?
            .take(span.start.column)
            .chain(line(span.end)?.skip(span.end.column))
            .collect();
        self.lines
            .splice(span.start.line - 1..span.end.line, [kept]);
        Some(())
    }
}
