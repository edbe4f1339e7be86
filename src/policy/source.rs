//! The text of a policy file, kept so that rules and errors can point into it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::file::Slot;
use super::layout::Layout;
use crate::diagnostic::{Position, Span, Spot};
use crate::error::Error;
use crate::input::{read_existing, without_bom};
use crate::text::{home_as_tilde, lines_with_ends};

/// A policy file or a preset, as it was read.
#[derive(Debug, Default)]
pub struct Source {
    pub path: Option<PathBuf>,
    /// The name of the preset that it is, if it is one.
    pub preset: Option<String>,
    /// What messages call it.
    pub name: String,
    pub text: String,
    layout: OnceLock<Layout>,
}

impl Source {
    pub fn new(text: &str, path: Option<&Path>) -> Self {
        Self {
            path: path.map(Path::to_owned),
            preset: None,
            name: path.map_or("policy".to_owned(), home_as_tilde),
            text: without_bom(text).to_owned(),
            layout: OnceLock::new(),
        }
    }

    pub fn of_preset(name: &str, text: &str) -> Self {
        Self {
            preset: Some(name.to_owned()),
            name: format!("preset {name}"),
            ..Self::new(text, None)
        }
    }

    pub fn has_changed(&self) -> bool {
        let Some(path) = &self.path else {
            return false;
        };
        !read_existing(path).is_ok_and(|text| text == self.text)
    }

    pub fn layout(&self) -> &Layout {
        self.layout
            .get_or_init(|| Layout::read(&self.text).unwrap_or_default())
    }

    /// Points `error` at a key's value in an entry, or else at the entry.
    pub fn blame(&self, error: Error, section: &str, index: usize, key: &str) -> Error {
        let Some(item) = self.layout().item(section, index) else {
            return self.blame_key(error, section);
        };
        match item.values_of(key).first().or(item.word.as_ref()) {
            Some(value) => self.point(error, value.span),
            None => error
                .at(&self.text, item.at.line, item.at.column)
                .in_file(self.path.as_deref()),
        }
    }

    /// Points `error` at a top-level key.
    pub fn blame_key(&self, error: Error, key: &str) -> Error {
        let error = error.in_file(self.path.as_deref());
        let Some(section) = self.layout().section(key) else {
            return error;
        };
        // A fix is for a value, and must not replace the key.
        error
            .without_fixes()
            .at(&self.text, section.at.line, section.at.column)
    }

    /// Where a rule's text stands, or else its entry.
    pub fn span_of(&self, slot: Slot) -> Option<Span> {
        let item = self.layout().item(slot.section.key(), slot.index)?;
        Some(item.rules().get(slot.item).map_or(
            Span {
                start: item.at,
                end: item.at,
            },
            |rule| rule.span,
        ))
    }

    pub fn spot_of(&self, slot: Slot) -> Option<Spot> {
        Some(Spot::new(&self.text, self.span_of(slot)?))
    }

    /// Points `error` at a rule's text.
    pub fn blame_rule(&self, error: Error, slot: Slot) -> Error {
        match self.span_of(slot) {
            Some(span) => self.point(error, span),
            None => self.blame_key(error, slot.section.key()),
        }
    }

    /// A caret that the error has within the value is kept.
    pub fn point(&self, error: Error, value: Span) -> Error {
        let mut spot = Spot::new(&self.text, value);
        if let Some(within) = error.column() {
            spot.caret += within + usize::from(self.has_a_quote_at(value.start));
        }
        error.at_spot(spot).in_file(self.path.as_deref())
    }

    pub fn has_a_quote_at(&self, at: Position) -> bool {
        let line = lines_with_ends(&self.text)
            .nth(at.line.saturating_sub(1))
            .unwrap_or_default();
        matches!(line.chars().nth(at.column), Some('"' | '\''))
    }
}
