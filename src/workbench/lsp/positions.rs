//! Between callgate's positions, which count characters, and the editor's, which count code units.

use lsp_types as lsp;

use crate::diagnostic::{Position, Span};
use crate::text::lines_with_ends;

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

/// A document, and where each of its lines starts. A byte order mark counts for the editor alone.
pub struct Text {
    pub whole: String,
    starts: Vec<usize>,
    encoding: Encoding,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32]
            .into_iter()
            .find(|encoding| encoding.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn units(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

impl Text {
    pub fn new(text: &str, encoding: Encoding) -> Self {
        let mut starts = vec![0];
        let mut end = 0;
        for line in lines_with_ends(text).filter(|line| line.ends_with(['\r', '\n'])) {
            end += line.len();
            starts.push(end);
        }
        Self {
            whole: text.to_owned(),
            starts,
            encoding,
        }
    }

    /// Without its end. `index` is from 0.
    fn line(&self, index: usize) -> &str {
        let rest = self
            .starts
            .get(index)
            .and_then(|start| self.whole.get(*start..))
            .unwrap_or_default();
        rest.split(['\r', '\n']).next().unwrap_or_default()
    }

    fn marks_before(&self, index: usize) -> usize {
        usize::from(index == 0 && self.whole.starts_with('\u{feff}'))
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        lsp::Range::new(
            self.for_the_editor(span.start),
            self.for_the_editor(span.end),
        )
    }

    fn for_the_editor(&self, at: Position) -> lsp::Position {
        let index = at.line.saturating_sub(1).min(self.starts.len() - 1);
        let before = self
            .line(index)
            .chars()
            .take(at.column + self.marks_before(index));
        let units: usize = before.map(|c| self.encoding.units(c)).sum();
        lsp::Position::new(
            u32::try_from(index).unwrap_or(u32::MAX),
            u32::try_from(units).unwrap_or(u32::MAX),
        )
    }

    /// The start of the line, up to the editor's position.
    fn before(&self, at: lsp::Position) -> &str {
        let line = self.line(at.line as usize);
        let mut units = 0;
        for (offset, c) in line.char_indices() {
            if units >= at.character as usize {
                return line.get(..offset).unwrap_or(line);
            }
            units += self.encoding.units(c);
        }
        line
    }

    pub fn position(&self, at: lsp::Position) -> Position {
        let index = at.line as usize;
        Position {
            line: index + 1,
            column: self
                .before(at)
                .chars()
                .count()
                .saturating_sub(self.marks_before(index)),
        }
    }

    /// The lines above the cursor, and last its own up to it.
    pub fn lines_up_to(&self, cursor: Position) -> Vec<String> {
        let count = cursor.line.min(self.starts.len());
        let mut lines: Vec<_> = (0..count)
            .map(|index| crate::input::without_bom(self.line(index)).to_owned())
            .collect();
        if let Some(last) = lines.last_mut() {
            *last = last.chars().take(cursor.column).collect();
        }
        lines
    }

    pub fn replaced(&self, range: lsp::Range, new: &str) -> String {
        let offset = |at: lsp::Position| {
            self.starts
                .get(at.line as usize)
                .map_or(self.whole.len(), |start| start + self.before(at).len())
        };
        let start = offset(range.start);
        let end = offset(range.end).max(start);
        [
            self.whole.get(..start).unwrap_or_default(),
            new,
            self.whole.get(end..).unwrap_or_default(),
        ]
        .concat()
    }
}
