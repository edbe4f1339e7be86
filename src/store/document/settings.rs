//! Editing the keys that are no lists of rules: `mode` and `use`.

use serde_yaml::Value;

use super::{Document, refusal, without_empty};
use crate::error::Result;
use crate::policy::layout::Layout;
use crate::policy::{compose, layout};
use crate::text::double_quoted;
use crate::verdict::Mode;

impl Document {
    pub fn set_mode(&mut self, mode: Mode) -> Result<()> {
        let mut intended = self.value("mode")?;
        intended.insert("mode".into(), mode.as_str().into());
        if self.layout()?.section("mode").is_none()
            && let Some(line) = self
                .lines
                .iter_mut()
                .find(|line| line.trim_end() == "# mode: normal")
        {
            line.replace_range(.."# ".len(), "");
        }
        let layout = self.ensure("mode")?;
        self.set_value(
            layout.section("mode").ok_or_else(|| refusal("mode"))?,
            &format!(" {mode}"),
        );
        self.check("mode", &intended)
    }

    /// Makes `preset` the only one in `use`, and its first item. The files stay.
    pub fn set_preset(&mut self, preset: Option<&str>) -> Result<()> {
        let mut intended = self.value("use")?;
        let old: Vec<String> = match intended.get("use") {
            Some(Value::Sequence(items)) => items
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
            other => Vec::from_iter(other.and_then(Value::as_str).map(str::to_owned)),
        };
        let files = old
            .iter()
            .map(String::as_str)
            .filter(|item| !compose::names_a_preset(item));
        let new: Vec<_> = preset.into_iter().chain(files).collect();
        if new == old {
            return Ok(());
        }
        intended.insert("use".into(), new.as_slice().into());
        let words: Vec<_> = new
            .iter()
            .map(|item| {
                if Some(*item) == preset {
                    (*item).to_owned()
                } else {
                    double_quoted(item)
                }
            })
            .collect();
        let list = format!(" [{}]", words.join(", "));
        let layout = self.layout()?;
        match layout.section("use") {
            None => match self
                .lines
                .iter_mut()
                .find(|line| line.trim_end() == "# use: [coding]")
            {
                // The starter has kept a place for it.
                Some(line) => *line = format!("use:{list}{}", self.newline),
                None => self.put_at_the_top(&format!("use:{list}"), &layout),
            },
            Some(section)
                if section
                    .items
                    .iter()
                    .any(|item| item.at.line > section.at.line) =>
            {
                self.set_preset_in_lines(section, &old, preset)
            }
            Some(section) => self.set_value(section, &list),
        }
        self.check("use", &without_empty(intended))
    }

    /// For a `use` with one item to a line. `old` holds those items.
    fn set_preset_in_lines(
        &mut self,
        section: &layout::TopKey,
        old: &[String],
        preset: Option<&str>,
    ) {
        let Some(first) = section.items.first() else {
            return;
        };
        let indent = self.indent_of(first.at.line - 1);
        for (item, name) in section.items.iter().zip(old).rev() {
            if compose::names_a_preset(name) && item.at.line <= self.lines.len() {
                self.lines.remove(item.at.line - 1);
            }
        }
        if let Some(preset) = preset {
            self.put(section.at.line, vec![format!("{indent}- {preset}")]);
        }
    }

    /// Before the first key and the comments that belong to it.
    fn put_at_the_top(&mut self, text: &str, layout: &Layout) {
        let first = layout
            .sections
            .first()
            .map_or(self.lines.len(), |first| first.at.line - 1);
        let above = self.lines.iter().take(first).rev();
        let comments = above
            .take_while(|line| line.starts_with("# ") && !line.contains("$schema"))
            .count();
        self.put(
            first - comments,
            vec![format!("{}{text}", self.indent_of(first))],
        );
    }
}
