//! The one error type: a cause, and where they are known a place and a fix.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::text::{home_as_tilde, lines_with_ends, visible};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a policy, rule or call could not be used. It prints with the file, the line, a caret and a
/// suggested fix.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

/// The content of an [`Error`], boxed so that a `Result` stays small.
#[derive(Debug, Clone, Default)]
struct Details {
    message: String,
    file: Option<PathBuf>,
    spot: Option<Spot>,
    help: Option<String>,
    /// True when a file could not be read or changed.
    is_io: bool,
}

/// The place in a text that the caret points at.
#[derive(Debug, Clone)]
struct Spot {
    line: usize,
    /// In characters, from 0.
    column: usize,
    text: String,
}

/// Characters shown on each side of the caret.
const CONTEXT: usize = 80;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            ..Details::default()
        }))
    }

    pub(crate) fn io(action: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format!("cannot {action} {}: {cause}", home_as_tilde(path))).about_a_file()
    }

    pub(crate) fn about_a_file(mut self) -> Self {
        self.0.is_io = true;
        self
    }

    pub(crate) fn is_about_a_file(&self) -> bool {
        self.0.is_io
    }

    pub(crate) fn json(cause: serde_json::Error, source: &str) -> Self {
        let line = cause.line();
        let column = cause.column().saturating_sub(1);
        Self::from(cause).at(source, line, column)
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn in_file(mut self, file: Option<&Path>) -> Self {
        self.0.file = file.map(Path::to_path_buf);
        self
    }

    /// Points at a line (from 1) and column (from 0) of `source`.
    pub(crate) fn at(mut self, source: &str, line: usize, column: usize) -> Self {
        let text = lines_with_ends(source)
            .nth(line.saturating_sub(1))
            .unwrap_or_default();
        let text = text.trim_end_matches(['\r', '\n']).to_owned();
        self.0.spot = Some(Spot { line, column, text });
        self
    }

    pub(crate) fn at_offset(self, source: &str, offset: usize) -> Self {
        let before = source.get(..offset).unwrap_or(source);
        let column = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count();
        self.at(source, before.matches('\n').count() + 1, column)
    }

    pub(crate) fn fix(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub(crate) fn column(&self) -> Option<usize> {
        self.0.spot.as_ref().map(|spot| spot.column)
    }

    /// The cause alone, without its place or fix.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file at fault, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.spot.as_ref().map(|spot| spot.line)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(out, "{}", visible(&home_as_tilde(file)))?;
            if let Some(line) = self.line() {
                write!(out, ":{line}")?;
            }
            write!(out, ": ")?;
        }
        write!(out, "{}", visible(self.message()))?;
        if let Some(spot) = &self.0.spot {
            write!(out, "{spot}")?;
        }
        for (index, line) in self.fix().unwrap_or_default().lines().enumerate() {
            let lead = if index == 0 { "help:" } else { "     " };
            write!(out, "\n  {lead} {}", visible(line))?;
        }
        Ok(())
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let skipped = self.column.saturating_sub(CONTEXT);
        let shown: String = self.text.chars().skip(skipped).take(2 * CONTEXT).collect();
        let before_caret: String = shown.chars().take(self.column - skipped).collect();
        let indent = visible(&before_caret).chars().count();
        let gutter = self.line.to_string().len();
        write!(out, "\n  {} | {}", self.line, visible(&shown))?;
        write!(out, "\n  {:gutter$} | {:indent$}^", "", "")
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        // Whoever closed the pipe has stopped listening.
        Self::new(if cause.kind() == std::io::ErrorKind::BrokenPipe {
            String::new()
        } else {
            cause.to_string()
        })
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::new(format!("bad JSON: {cause}"))
    }
}
