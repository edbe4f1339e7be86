//! The text of a policy file, kept so that rules and errors can point into it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::file::File;
use super::layout::Layout;
use super::plain::{
    EntryLines, {self},
};
use crate::error::{Error, Result};
use crate::limits;
use crate::text::{home_as_tilde, without_bom};

#[derive(Debug, Default)]
pub struct Source {
    pub path: Option<PathBuf>,
    pub text: String,
    pub is_preset: bool,
    name: String,
    layout: OnceLock<Layout>,
    /// Known from the quick reading. It spares a hook the layout.
    entry_lines: EntryLines,
}

impl Source {
    pub fn new(text: &str, path: Option<&Path>) -> Self {
        Self {
            name: path.map_or("policy".to_owned(), home_as_tilde),
            path: path.map(Path::to_owned),
            text: without_bom(text).to_owned(),
            is_preset: false,
            layout: OnceLock::new(),
            entry_lines: Vec::new(),
        }
    }

    pub fn preset(name: &str, text: &str) -> Self {
        Self {
            name: format!("preset {name}"),
            is_preset: true,
            ..Self::new(text, None)
        }
    }

    pub fn parse(&mut self) -> Result<File> {
        let Some((file, lines)) = plain::read(&self.text) else {
            return File::parse(&self.text);
        };
        self.entry_lines = lines;
        Ok(file)
    }

    pub fn has_changed(&self) -> bool {
        self.path.as_deref().is_some_and(|path| {
            !read_text(path).is_ok_and(|text| text.as_deref().map(without_bom) == Some(&self.text))
        })
    }

    pub fn layout(&self) -> &Layout {
        self.layout
            .get_or_init(|| Layout::read(&self.text).unwrap_or_default())
    }

    pub fn name(&self) -> String {
        self.name.clone()
    }

    pub fn line_of(&self, section: &str, index: usize) -> Option<usize> {
        match self
            .entry_lines
            .iter()
            .find(|(own, _)| own.key() == section)
        {
            Some((_, lines)) => lines.get(index).copied(),
            None => self.layout().item(section, index).map(|item| item.at.0),
        }
    }

    /// Points `error` at a key's value in an entry. A caret that it has within that value is kept.
    pub fn blame(&self, error: Error, section: &str, index: usize, key: &str) -> Error {
        let item = self.layout().item(section, index);
        let value = item.and_then(|item| item.value_of(key));
        let whole = self.layout().section(section).map(|section| section.at);
        let Some((line, column)) = value.or(item.map(|item| item.at)).or(whole) else {
            return error;
        };
        let first = self
            .text
            .lines()
            .nth(line.saturating_sub(1))
            .and_then(|text| text.chars().nth(column));
        let within = error
            .column()
            .filter(|_| value.is_some())
            .map_or(0, |within| {
                within + usize::from(matches!(first, Some('"' | '\'')))
            });
        error.at(&self.text, line, column + within)
    }
}

/// A file's text, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let fail = |cause: &dyn std::fmt::Display| Error::io("read", path, cause);
    let size = match std::fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Err(fail(&"it is a folder")),
        Ok(metadata) => metadata.len(),
        // A link that leads nowhere is a policy gone missing, not an empty one.
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound && !path.is_symlink() => {
            return Ok(None);
        }
        Err(cause) => return Err(fail(&cause)),
    };
    let mut bytes = Vec::with_capacity(size.min(limits::FILE_BYTES as u64) as usize + 1);
    std::fs::File::open(path)
        .and_then(|file| {
            file.take(limits::FILE_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .map_err(|cause| fail(&cause))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(fail(&format!(
            "it is larger than the limit of {} MiB",
            limits::FILE_BYTES >> 20
        )));
    }
    String::from_utf8(bytes)
        .map(Some)
        .map_err(|_| fail(&"it is not UTF-8 text").help("save it with the UTF-8 encoding"))
}
