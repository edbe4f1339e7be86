//! Editing a policy's text by splicing lines, so that every other byte stays. Each edit is read back and checked.

use std::ops::Range;

use serde_yaml::Value;

use crate::error::{Error, Result};
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::layout::{
    Layout, {self},
};
use crate::text::{double_quoted, home_as_tilde, lines_with_ends, without_bom};
use crate::verdict::Mode;

#[derive(Debug, Clone)]
pub struct Document {
    has_bom: bool,
    newline: &'static str,
    lines: Vec<String>,
}

/// An entry as the lines of a list item, without indentation.
pub fn entry_lines(entry: &Entry) -> Vec<String> {
    let path = |path: &std::path::Path| double_quoted(&home_as_tilde(path));
    let scope = &entry.scope;
    let keys = [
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
    let first = format!(
        "- {}: {}",
        entry.verdict,
        double_quoted(&entry.rule.to_string())
    );
    [first]
        .into_iter()
        .chain(
            keys.into_iter()
                .filter_map(|(key, value)| Some(format!("  {key}: {}", value?))),
        )
        .collect()
}

fn refusal(key: &str) -> Error {
    Error::new(format!(
        "cannot edit `{key}` without changing something else, so the file is left as it was"
    ))
    .about_a_file()
    .help(
        "write it in block style, with one `- ` entry to a line and no anchors, or edit it by hand",
    )
}

impl Document {
    pub fn new(text: &str) -> Self {
        let lines = lines_with_ends(without_bom(text))
            .map(str::to_owned)
            .collect();
        Self {
            has_bom: text.starts_with('\u{feff}'),
            newline: ["\r\n", "\n", "\r"]
                .into_iter()
                .find(|end| text.contains(end))
                .unwrap_or("\n"),
            lines,
        }
    }

    pub fn text(&self) -> String {
        format!(
            "{}{}",
            if self.has_bom { "\u{feff}" } else { "" },
            self.lines.concat()
        )
    }

    /// Puts entries at `index` of a list, or at its end.
    pub fn insert(&mut self, section: Section, index: usize, entries: &[Entry]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let new: Vec<_> = entries.iter().flat_map(entry_lines).collect();
        let values: Vec<Value> =
            serde_yaml::from_str(&new.join("\n")).map_err(|_| refusal(section.key()))?;
        let intended = self.with_list(section, |list| {
            drop(list.splice(index.min(list.len())..index.min(list.len()), values))
        })?;
        let layout = self.ensure(section.key())?;
        let list = layout
            .section(section.key())
            .ok_or_else(|| refusal(section.key()))?;
        let indent = match list.items.first() {
            Some(first) => self.indent_of(self.extent(first).start),
            None => {
                self.set_value(list, "");
                self.indent_of(list.at.0 - 1) + "  "
            }
        };
        let previous = index
            .min(list.items.len())
            .checked_sub(1)
            .and_then(|previous| list.items.get(previous));
        let mut at = previous.map_or(list.at.0, |previous| self.extent(previous).end);
        if list.items.is_empty() {
            at += self
                .lines
                .iter()
                .skip(at)
                .take_while(|line| line.starts_with(' ') && line.trim_start().starts_with('#'))
                .count();
        }
        self.put(
            at,
            new.iter().map(|line| format!("{indent}{line}")).collect(),
        );
        self.check(section.key(), &intended)
    }

    /// Comments on lines of their own stay.
    pub fn remove(&mut self, section: Section, indexes: &[usize]) -> Result<()> {
        let intended = self.with_list(section, |list| {
            let mut index = 0..;
            list.retain(|_| !index.next().is_some_and(|index| indexes.contains(&index)));
        })?;
        let layout = Layout::read(&self.lines.concat())?;
        for at in indexes
            .iter()
            .filter_map(|index| layout.item(section.key(), *index))
            .flat_map(|item| self.extent(item))
            .collect::<Vec<_>>()
        {
            self.lines
                .get_mut(at)
                .filter(|line| !line.trim_start().starts_with('#'))
                .into_iter()
                .for_each(String::clear);
        }
        self.lines.retain(|line| !line.is_empty());
        self.check(section.key(), &intended)
    }

    /// Moves an entry so that it has the place `to`.
    pub fn shift(&mut self, section: Section, from: usize, to: usize) -> Result<()> {
        let layout = Layout::read(&self.lines.concat())?;
        let extent = |index| {
            layout
                .item(section.key(), index)
                .map(|item| self.extent(item))
                .ok_or_else(|| refusal(section.key()))
        };
        let (moved, target) = (extent(from)?, extent(to)?);
        let intended = self.with_list(section, |list| {
            let entry: Vec<_> = list.drain(from..=from).collect();
            list.splice(to..to, entry);
        })?;
        let lines: Vec<_> = self
            .lines
            .drain(moved.clone())
            .map(|line| line.trim_end_matches(['\r', '\n']).to_owned())
            .collect();
        self.put(
            if to > from {
                target.end.saturating_sub(moved.len())
            } else {
                target.start
            },
            lines,
        );
        self.check(section.key(), &intended)
    }

    pub fn set_mode(&mut self, mode: Mode) -> Result<()> {
        let mut intended = self.value("mode")?;
        intended.insert("mode".into(), mode.as_str().into());
        let layout = self.ensure("mode")?;
        self.set_value(
            layout.section("mode").ok_or_else(|| refusal("mode"))?,
            &format!(" {mode}"),
        );
        self.check("mode", &intended)
    }

    /// Adds a preset to `use`, which goes at the top if it is new.
    pub fn add_use(&mut self, preset: &str) -> Result<()> {
        let mut intended = self.value("use")?;
        let mut items = intended
            .get("use")
            .map(|old| {
                old.as_sequence()
                    .cloned()
                    .unwrap_or_else(|| vec![old.clone()])
            })
            .unwrap_or_default();
        items.push(preset.into());
        let words: Vec<_> = items
            .iter()
            .filter_map(Value::as_str)
            .map(|item| {
                if item == preset {
                    item.to_owned()
                } else {
                    double_quoted(item)
                }
            })
            .collect();
        intended.insert("use".into(), items.into());
        let layout = Layout::read(&self.lines.concat())?;
        let in_block = |section: &layout::TopKey| {
            section
                .items
                .last()
                .map(|item| self.extent(item))
                .filter(|lines| lines.start >= section.at.0)
        };
        match (layout.section("use"), layout.sections.first()) {
            (Some(section), _) => match in_block(section) {
                Some(last) => self.put(
                    last.end,
                    vec![format!("{}- {preset}", self.indent_of(last.start))],
                ),
                None => self.set_value(section, &format!(" [{}]", words.join(", "))),
            },
            (None, first) => {
                let line = first.map_or(self.lines.len(), |first| first.at.0 - 1);
                let comments = self
                    .lines
                    .iter()
                    .take(line)
                    .rev()
                    .take_while(|line| line.starts_with("# ") && !line.contains("$schema"))
                    .count();
                self.put(
                    line - comments,
                    vec![format!("{}use: [{preset}]", self.indent_of(line))],
                );
            }
        }
        self.check("use", &intended)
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
        let layout = Layout::read(&self.lines.concat())?;
        if layout.section(key).is_some() {
            return Ok(layout);
        }
        if layout.sections.is_empty() {
            self.lines
                .retain(|line| !matches!(line.trim_end(), "{}" | "null"));
        }
        let indent = layout
            .sections
            .first()
            .map(|first| self.indent_of(first.at.0 - 1))
            .unwrap_or_default();
        let end = self
            .lines
            .iter()
            .position(|line| line.trim_end() == "...")
            .unwrap_or(self.lines.len());
        self.put(end, vec![format!("{indent}{key}:")]);
        Layout::read(&self.lines.concat())
    }

    /// Replaces what follows the key on its line, but for a comment.
    fn set_value(&mut self, section: &layout::TopKey, value: &str) {
        let Some(line) = self.lines.get_mut(section.at.0 - 1) else {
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
        let start = self
            .lines
            .iter()
            .take(item.at.0)
            .rposition(|line| line.trim_start().starts_with('-'))
            .unwrap_or(item.at.0 - 1);
        start..item.last_line.clamp(start, self.lines.len())
    }

    fn indent_of(&self, line: usize) -> String {
        self.lines
            .get(line)
            .map(|line| line.chars().take_while(|c| *c == ' ').collect())
            .unwrap_or_default()
    }

    fn put(&mut self, at: usize, lines: Vec<String>) {
        let (at, newline) = (at.min(self.lines.len()), self.newline);
        if let Some(before) = at
            .checked_sub(1)
            .and_then(|before| self.lines.get_mut(before))
            .filter(|line| !line.ends_with(['\n', '\r']))
        {
            before.push_str(newline);
        }
        self.lines
            .splice(at..at, lines.into_iter().map(|line| line + newline));
    }
}

fn without_empty(mut mapping: serde_yaml::Mapping) -> serde_yaml::Mapping {
    mapping.retain(|_, value| {
        !value.is_null() && value.as_sequence().is_none_or(|list| !list.is_empty())
    });
    mapping
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::catalog::Catalog;
    use crate::{Scope, Verdict};

    const NEW: &str = "- allow: \"new({})\"";

    fn with_new(text: &str, index: usize) -> Result<String> {
        let entry = Entry::new(
            Verdict::Allow,
            "new()".parse()?,
            Scope::default(),
            &Catalog::default(),
        );
        let mut document = Document::new(text);
        document
            .insert(Section::Rules, index, &[entry])
            .map(|()| document.text())
    }

    #[test]
    fn an_entry_is_added_in_the_style_of_the_file() {
        for (before, after) in [
            ("", "rules:\n  §\n"),
            ("{}\n", "rules:\n  §\n"),
            ("# only a comment", "# only a comment\nrules:\n  §\n"),
            (
                "rules: []  # none\nmode: strict\n",
                "rules:  # none\n  §\nmode: strict\n",
            ),
            ("rules: null", "rules:\n  §\n"),
            (
                "rules:\n  # - deny: x\n\n# next\n",
                "rules:\n  # - deny: x\n  §\n\n# next\n",
            ),
            (
                "rules:\n- deny: a()\n  reason: b\ntests: []\n",
                "rules:\n- deny: a()\n  reason: b\n§\ntests: []\n",
            ),
            (
                "\u{feff}rules:\r\n    - deny: a() # é\r\n",
                "\u{feff}rules:\r\n    - deny: a() # é\r\n    §\r\n",
            ),
            (
                "rules:\n  - deny: a()\n    reason: |\n      b\n      c\nmode: strict\n",
                "rules:\n  - deny: a()\n    reason: |\n      b\n      c\n  §\nmode: strict\n",
            ),
            (
                "rules:\n  - deny: a()\n    reason:\n# end\nmode: strict\n",
                "rules:\n  - deny: a()\n    reason:\n  §\n# end\nmode: strict\n",
            ),
            (
                "---\nmode: strict\n...\n",
                "---\nmode: strict\nrules:\n  §\n...\n",
            ),
            (
                "rules:\n  - {deny: a()}\n",
                "rules:\n  - {deny: a()}\n  §\n",
            ),
        ] {
            assert_eq!(
                with_new(before, usize::MAX).unwrap(),
                after.replace('§', NEW),
                "{before:?}"
            );
        }
    }

    #[test]
    fn a_list_in_brackets_is_refused() {
        assert!(
            with_new("rules: [{deny: a()}]\n", 0)
                .unwrap_err()
                .message()
                .starts_with("cannot edit `rules`")
        );
    }

    #[test]
    fn moving_and_removing_keep_comments() {
        let mut document = Document::new(
            "rules:\n  # one\n  - deny: a()\n    reason: r\n  - ask: b() # two\n  - allow: c()",
        );
        document.shift(Section::Rules, 0, 2).unwrap();
        assert_eq!(
            document.text(),
            "rules:\n  # one\n  - ask: b() # two\n  - allow: c()\n  - deny: a()\n    reason: r\n"
        );
        document.remove(Section::Rules, &[1, 2]).unwrap();
        document.set_mode(Mode::Strict).unwrap();
        assert_eq!(
            document.text(),
            "rules:\n  # one\n  - ask: b() # two\nmode: strict\n"
        );
    }
}
