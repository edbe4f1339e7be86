//! The text of a policy file, kept so that rules and errors can point into it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::layout::{Layout, Position};
use crate::error::Error;
use crate::input::{read_existing, without_bom};
use crate::text::home_as_tilde;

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

    fn layout(&self) -> &Layout {
        self.layout
            .get_or_init(|| Layout::read(&self.text).unwrap_or_default())
    }

    pub fn line_of(&self, section: &str, index: usize) -> Option<usize> {
        Some(self.layout().item(section, index)?.at.line)
    }

    /// Points `error` at a key's value in an entry, or else at the entry. A caret that it has
    /// within that value is kept.
    pub fn blame(&self, error: Error, section: &str, index: usize, key: &str) -> Error {
        let Some(item) = self.layout().item(section, index) else {
            return self.blame_key(error, section);
        };
        let Some(mut at) = item.value_of(key) else {
            return self.point(error, item.at);
        };
        if let Some(within) = error.column() {
            at.column += within + usize::from(self.has_a_quote_at(at));
        }
        self.point(error, at)
    }

    /// Points `error` at a top-level key.
    pub fn blame_key(&self, error: Error, key: &str) -> Error {
        match self.layout().section(key) {
            Some(section) => self.point(error, section.at),
            None => error.in_file(self.path.as_deref()),
        }
    }

    fn point(&self, error: Error, at: Position) -> Error {
        error
            .at(&self.text, at.line, at.column)
            .in_file(self.path.as_deref())
    }

    fn has_a_quote_at(&self, at: Position) -> bool {
        let line = self
            .text
            .lines()
            .nth(at.line.saturating_sub(1))
            .unwrap_or_default();
        matches!(line.chars().nth(at.column), Some('"' | '\''))
    }
}
