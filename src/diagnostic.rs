//! One thing that is wrong with a policy, a rule or a set-up: where it is, and how to mend it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use crate::text::{home_as_tilde, lines_with_ends, visible, yaml_scalar};

/// Characters shown on each side of the caret.
const CONTEXT: usize = 80;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// What loading, `doctor`, `edit`, the REPL and the language server report. It serializes as a
/// finding of `doctor --json`.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: &'static str,
    pub file: Option<PathBuf>,
    pub spot: Option<Spot>,
    pub message: String,
    pub help: Option<String>,
    /// Other ways to write it. A person picks one.
    pub fixes: Vec<Fix>,
    pub example: Option<Example>,
    /// True when removing the entry is sure to change no verdict.
    pub is_removable: bool,
}

/// A place in a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// In characters, from 0.
    pub column: usize,
}

/// The text from `start` up to `end`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

/// The text at fault, with the line on which it starts.
#[derive(Debug, Clone)]
pub struct Spot {
    pub span: Span,
    /// The column of the very character, which may lie inside the span.
    pub caret: usize,
    line: String,
}

/// A replacement for the text at fault.
#[derive(Debug, Clone, Serialize)]
pub struct Fix {
    /// As a person is shown it.
    pub title: String,
    /// As it would stand in the file.
    pub text: String,
    /// `None` for the diagnostic's own span.
    #[serde(rename = "range", skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
}

/// A call that shows the fault, and the verdict that the gate gives it.
#[derive(Debug, Clone, Serialize)]
pub struct Example {
    /// In the JSON form that `check` reads.
    pub call: Value,
    pub verdict: &'static str,
    /// The call in one line, with its folder and audience.
    #[serde(skip)]
    pub shown: String,
}

impl Span {
    pub fn on_line(line: usize, start: usize, end: usize) -> Self {
        Self {
            start: Position {
                line,
                column: start,
            },
            end: Position { line, column: end },
        }
    }

    pub fn contains(&self, at: Position) -> bool {
        self.start <= at && at <= self.end
    }
}

impl Spot {
    pub fn new(source: &str, span: Span) -> Self {
        let line = lines_with_ends(source)
            .nth(span.start.line.saturating_sub(1))
            .unwrap_or_default();
        Self {
            span,
            caret: span.start.column,
            line: line.trim_end_matches(['\r', '\n']).to_owned(),
        }
    }

    /// The word that starts at a line and column.
    pub fn of_word(source: &str, line: usize, column: usize) -> Self {
        let mut spot = Self::new(source, Span::on_line(line, column, column));
        let word = spot
            .line
            .chars()
            .skip(column)
            .take_while(|c| !c.is_whitespace());
        spot.span.end.column += word.count();
        spot
    }
}

impl Fix {
    /// Puts `text` in the place of a YAML value.
    pub fn value(text: impl Into<String>) -> Self {
        let title = text.into();
        Self {
            text: yaml_scalar(&title),
            title,
            span: None,
        }
    }
}

impl Diagnostic {
    pub fn new(
        file: Option<&Path>,
        severity: Severity,
        code: &'static str,
        message: String,
    ) -> Self {
        Self {
            severity,
            code,
            file: file.map(Path::to_owned),
            spot: None,
            message,
            help: None,
            fixes: Vec::new(),
            example: None,
            is_removable: false,
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub fn span(&self) -> Option<Span> {
        self.spot.as_ref().map(|spot| spot.span)
    }

    pub fn line(&self) -> Option<usize> {
        self.span().map(|span| span.start.line)
    }

    /// `FILE:LINE: `, as far as those are known.
    pub fn place(&self) -> String {
        let Some(file) = &self.file else {
            return String::new();
        };
        let line = self
            .line()
            .map(|line| format!(":{line}"))
            .unwrap_or_default();
        format!("{}{line}: ", visible(&home_as_tilde(file)))
    }

    /// The lines that follow the message. Each starts with a line feed.
    pub fn details(&self) -> String {
        let mut text = self.spot.as_ref().map(Spot::to_string).unwrap_or_default();
        if let Some(example) = &self.example {
            text += &format!("\n  example: {}", example.shown);
        }
        for (index, line) in self.help.as_deref().unwrap_or_default().lines().enumerate() {
            let lead = if index == 0 { "help:" } else { "     " };
            text += &format!("\n  {lead} {}", visible(line));
        }
        for (index, fix) in self.fixes.iter().enumerate() {
            let lead = if index == 0 { "write:" } else { "   or:" };
            text += &format!("\n  {lead} {}", visible(&fix.title));
        }
        text
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}{}{}",
            self.place(),
            visible(&self.message),
            self.details()
        )
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let skipped = self.caret.saturating_sub(CONTEXT);
        let shown: String = self.line.chars().skip(skipped).take(2 * CONTEXT).collect();
        let before_caret: String = shown.chars().take(self.caret - skipped).collect();
        let indent = visible(&before_caret).chars().count();
        let number = self.span.start.line;
        let gutter = number.to_string().len();
        write!(out, "\n  {number} | {}", visible(&shown))?;
        write!(out, "\n  {:gutter$} | {:indent$}^", "", "")
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finding = json!({
            "severity": self.severity,
            "code": self.code,
            "file": self.file.as_deref().map(Path::to_string_lossy),
            "line": self.line(),
            "range": self.span(),
            "message": self.message,
            "help": self.help,
            "fixes": self.fixes,
            "example": self.example,
            "fixable": self.is_removable,
        });
        finding.serialize(serializer)
    }
}
