//! The parts of a line, in the order in which the walk finds them.

use std::ops::Range;

use crate::analysis::part::Part;

/// A command's part comes before those of its files and inner commands, but can only be made after
/// them. So its number is reserved first.
#[derive(Default)]
pub struct Parts(Vec<Option<Part>>);

impl Parts {
    /// The number that the next part gets.
    pub fn next_number(&self) -> usize {
        self.0.len()
    }

    /// The numbers from `first` to the last so far.
    pub fn numbers_from(&self, first: usize) -> Range<usize> {
        first..self.0.len()
    }

    pub fn push(&mut self, part: Part) {
        self.0.push(Some(part));
    }

    /// Whoever takes a number must `fill` it, or the later ones would shift.
    pub fn reserve(&mut self) -> usize {
        self.0.push(None);
        self.0.len() - 1
    }

    pub fn fill(&mut self, number: usize, part: Part) {
        if let Some(slot) = self.0.get_mut(number) {
            *slot = Some(part);
        }
    }

    pub fn get(&self, number: usize) -> Option<&Part> {
        self.0.get(number)?.as_ref()
    }

    pub fn get_mut(&mut self, number: usize) -> Option<&mut Part> {
        self.0.get_mut(number)?.as_mut()
    }

    pub fn since(&self, first: usize) -> impl DoubleEndedIterator<Item = &Part> {
        self.0.iter().skip(first).flatten()
    }

    pub fn since_mut(&mut self, first: usize) -> impl Iterator<Item = &mut Part> {
        self.0.iter_mut().skip(first).flatten()
    }

    pub fn into_vec(self) -> Vec<Part> {
        self.0.into_iter().flatten().collect()
    }
}
