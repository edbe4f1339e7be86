//! Editing a policy's text by splicing lines, so that every other byte stays. Each edit is read
//! back and checked.

mod lists;
mod settings;

use std::collections::HashSet;
use std::mem;
use std::ops::Range;
use std::path::Path;

use serde_yaml::Value;

use crate::error::{Error, Result};
use crate::input::split_bom;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::layout::Layout;
use crate::policy::{layout, short};
use crate::text::{double_quoted, home_as_tilde, lines_with_ends, yaml_scalar};
use crate::verdict::Verdict;

/// A policy file that is being edited, as lines with their ends.
#[derive(Debug, Clone)]
pub struct Document {
    bom: String,
    newline: &'static str,
    lines: Vec<String>,
}

/// An entry as the lines of a list item, without indentation.
pub fn entry_lines(entry: &Entry) -> Vec<String> {
    let path = |path: &Path| double_quoted(&home_as_tilde(path));
    let scope = &entry.scope;
    let keys = [
        ("keep_denies", entry.keeps_denies.then(|| "true".to_owned())),
        ("reason", entry.reason.as_deref().map(double_quoted)),
        ("in", scope.folder.as_deref().map(path)),
        ("repo", scope.repo.as_deref().map(path)),
        (
            "audience",
            scope.audience.map(|audience| audience.to_string()),
        ),
        ("expires", scope.expires.map(|time| format!("{time:.0}"))),
        ("added", entry.added.map(|time| format!("{time:.0}"))),
    ];
    let mut lines = vec![format!(
        "- {}: {}",
        entry.verdict,
        yaml_scalar(&short::text_of(&entry.rule, entry.verdict))
    )];
    for (key, value) in keys {
        if let Some(value) = value {
            lines.push(format!("  {key}: {value}"));
        }
    }
    if !entry.except.is_empty() {
        lines.push("  except:".to_owned());
    }
    for exception in &entry.except {
        lines.push(format!(
            "    - {}",
            yaml_scalar(&short::text_of(&exception.rule, Verdict::Allow))
        ));
    }
    lines
}

fn refusal(key: &str) -> Error {
    let message = format!(
        "cannot edit `{key}` without changing something else, so the file is left as it was"
    );
    let help = "write it in block style, with one `- ` entry to a line and no anchors, \
        or edit it by hand";
    Error::new(message).about_a_file().help(help)
}

impl Document {
    pub fn new(text: &str) -> Self {
        let (bom, body) = split_bom(text);
        let newline = ["\r\n", "\n", "\r"]
            .into_iter()
            .find(|end| text.contains(end));
        Self {
            bom: bom.to_owned(),
            newline: newline.unwrap_or("\n"),
            lines: lines_with_ends(body).map(str::to_owned).collect(),
        }
    }

    pub fn text(&self) -> String {
        self.bom.clone() + &self.lines.concat()
    }

    /// Puts entries at `index` of a list, or at its end.
    pub fn insert(&mut self, section: Section, index: usize, entries: &[Entry]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let mut entries: Vec<_> = entries.iter().map(entry_lines).collect();
        entries.dedup();
        self.insert_lines(section, index, &entries.concat())
    }

    /// Adds a call under `tests`, as it is typed there.
    pub fn add_test(&mut self, wanted: Verdict, call: &str, keys: &[(&str, String)]) -> Result<()> {
        let mut lines = vec![format!("- {wanted}: {}", yaml_scalar(call))];
        lines.extend(
            keys.iter()
                .map(|(key, value)| format!("  {key}: {}", yaml_scalar(value))),
        );
        self.insert_lines(Section::Tests, usize::MAX, &lines)
    }

    fn insert_lines(&mut self, section: Section, index: usize, new: &[String]) -> Result<()> {
        let key = section.key();
        let values: Vec<Value> = serde_yaml::from_str(&new.join("\n")).map_err(|_| refusal(key))?;
        let intended = self.with_list(section, |list| {
            let at = index.min(list.len());
            list.splice(at..at, values);
        })?;
        let layout = self.ensure(key)?;
        let list = layout.section(key).ok_or_else(|| refusal(key))?;
        let (at, indent) = match list.items.first() {
            Some(first) => {
                let previous = list.items.iter().take(index).next_back();
                let at = previous.map_or(list.at.line, |previous| self.extent(previous).end);
                (at, self.indent_of(self.extent(first).start))
            }
            None => {
                self.set_value(list, "");
                (
                    self.after_inner_comments(list.at.line),
                    self.indent_of(list.at.line - 1) + "  ",
                )
            }
        };
        self.put(
            at,
            new.iter().map(|line| format!("{indent}{line}")).collect(),
        );
        self.check(key, &intended)
    }

    pub fn append(&mut self, section: Section, entries: &[Entry]) -> Result<()> {
        self.insert(section, usize::MAX, entries)
    }

    /// Comments on lines of their own stay.
    fn remove_entries(&mut self, section: Section, indexes: &[usize]) -> Result<()> {
        let intended = self.with_list(section, |list| {
            for (index, value) in mem::take(list).into_iter().enumerate() {
                if !indexes.contains(&index) {
                    list.push(value);
                }
            }
        })?;
        let layout = self.layout()?;
        let mut doomed = HashSet::new();
        for index in indexes {
            if let Some(item) = layout.item(section.key(), *index) {
                doomed.extend(self.extent(item));
            }
        }
        for (at, line) in mem::take(&mut self.lines).into_iter().enumerate() {
            if !doomed.contains(&at) || is_comment(&line) {
                self.lines.push(line);
            }
        }
        self.check(section.key(), &intended)
    }

    /// Moves an entry so that it has the place `to`.
    fn shift_entry(&mut self, section: Section, from: usize, to: usize) -> Result<()> {
        let key = section.key();
        let layout = self.layout()?;
        let (Some(moved), Some(target)) = (layout.item(key, from), layout.item(key, to)) else {
            return Err(refusal(key));
        };
        let moved = self.with_its_comments(self.extent(moved));
        let target = self.with_its_comments(self.extent(target));
        let intended = self.with_list(section, |list| {
            let entry: Vec<_> = list.drain(from..=from).collect();
            list.splice(to..to, entry);
        })?;
        let mut lines = Vec::new();
        for line in self.lines.drain(moved.clone()) {
            lines.push(line.trim_end_matches(['\r', '\n']).to_owned());
        }
        let at = if to > from {
            target.end.saturating_sub(moved.len())
        } else {
            target.start
        };
        self.put(at, lines);
        self.check(key, &intended)
    }

    fn layout(&self) -> Result<Layout> {
        Layout::read(&self.lines.concat())
    }

    /// The first line from `start` on that is no indented comment.
    fn after_inner_comments(&self, start: usize) -> usize {
        let lines = self.lines.iter().skip(start);
        start
            + lines
                .take_while(|line| line.starts_with(' ') && is_comment(line))
                .count()
    }

    /// The file's data, where an empty list and no list are the same.
    fn value(&self, key: &str) -> Result<serde_yaml::Mapping> {
        let mapping: Option<serde_yaml::Mapping> =
            serde_yaml::from_str(&self.lines.concat()).map_err(|_| refusal(key))?;
        Ok(without_empty(mapping.unwrap_or_default()))
    }

    fn with_list(
        &self,
        section: Section,
        change: impl FnOnce(&mut Vec<Value>),
    ) -> Result<serde_yaml::Mapping> {
        let mut mapping = self.value(section.key())?;
        let mut list = mapping
            .get(section.key())
            .and_then(Value::as_sequence)
            .cloned()
            .unwrap_or_default();
        change(&mut list);
        mapping.insert(section.key().into(), list.into());
        Ok(without_empty(mapping))
    }

    fn check(&self, key: &str, intended: &serde_yaml::Mapping) -> Result<()> {
        if self.value(key)? == *intended {
            Ok(())
        } else {
            Err(refusal(key))
        }
    }

    /// The layout, after adding `key` at the end if the file lacks it.
    fn ensure(&mut self, key: &str) -> Result<Layout> {
        let layout = self.layout()?;
        if layout.section(key).is_some() {
            return Ok(layout);
        }
        let mut indent = String::new();
        match layout.sections.first() {
            Some(first) => indent = self.indent_of(first.at.line - 1),
            None => self
                .lines
                .retain(|line| !matches!(line.trim_end(), "{}" | "null")),
        }
        let end_of_document = self.lines.iter().position(|line| line.trim_end() == "...");
        self.put(
            end_of_document.unwrap_or(self.lines.len()),
            vec![format!("{indent}{key}:")],
        );
        self.layout()
    }

    /// Replaces what follows the key on its line, but for a comment.
    fn set_value(&mut self, section: &layout::TopKey, value: &str) {
        let Some(line) = self.lines.get_mut(section.at.line - 1) else {
            return;
        };
        let Some((key, rest)) = line.split_once(':') else {
            return;
        };
        let old = rest.split('#').next().unwrap_or_default().trim_end();
        *line = format!("{key}:{value}{}", rest.get(old.len()..).unwrap_or_default());
    }

    /// An entry's lines, from its dash to its last scalar.
    fn extent(&self, item: &layout::Item) -> Range<usize> {
        let mut lines = self.lines.iter().take(item.at.line);
        let dash = lines.rposition(|line| line.trim_start().starts_with('-'));
        let start = dash.unwrap_or(item.at.line - 1);
        start..item.last_line.clamp(start, self.lines.len())
    }

    /// Takes in the indented comments that stand right above an entry's lines.
    fn with_its_comments(&self, entry: Range<usize>) -> Range<usize> {
        let indent = self.indent_of(entry.start);
        let above = self.lines.iter().take(entry.start).rev();
        let comments = above
            .take_while(|line| line.starts_with(&indent) && is_comment(line))
            .count();
        entry.start - comments..entry.end
    }

    fn indent_of(&self, line: usize) -> String {
        let line = self.lines.get(line).map_or("", String::as_str);
        line.chars().take_while(|c| *c == ' ').collect()
    }

    fn put(&mut self, at: usize, lines: Vec<String>) {
        let at = at.min(self.lines.len());
        if let Some(before) = self.lines.iter_mut().take(at).next_back()
            && !before.ends_with(['\n', '\r'])
        {
            before.push_str(self.newline);
        }
        self.lines
            .splice(at..at, lines.into_iter().map(|line| line + self.newline));
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn without_empty(mut mapping: serde_yaml::Mapping) -> serde_yaml::Mapping {
    mapping.retain(|_, value| {
        !value.is_null() && value.as_sequence().is_none_or(|list| !list.is_empty())
    });
    mapping
}

#[cfg(test)]
mod tests;
