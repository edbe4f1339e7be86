//! The one error type: one or more diagnostics.

use std::fmt;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Fix, Severity, Spot};
use crate::text::{closest, home_as_tilde, suggestion};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a policy, rule or call could not be used. It prints with the file, the line, a caret and a
/// suggested fix. For a policy, it prints each of the file's errors.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

/// The content of an [`Error`], boxed so that a `Result` stays small.
#[derive(Debug, Clone)]
struct Details {
    first: Diagnostic,
    /// The file's further errors.
    others: Vec<Diagnostic>,
    /// True when a file could not be read or changed.
    is_io: bool,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(None, Severity::Error, "load-failed", message.into()).into()
    }

    /// `None` when there is none.
    pub(crate) fn of_all(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Option<Self> {
        let mut diagnostics = diagnostics.into_iter();
        let mut error = Self::from(diagnostics.next()?);
        error.0.others.extend(diagnostics);
        Some(error)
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
        self.0.first.help = Some(help.into());
        self
    }

    pub(crate) fn with_fix(mut self, fix: Fix) -> Self {
        self.0.first.fixes.push(fix);
        self
    }

    pub(crate) fn without_fixes(mut self) -> Self {
        self.0.first.fixes.clear();
        self
    }

    /// The rules that the person may have meant.
    pub(crate) fn choices(mut self, rules: impl IntoIterator<Item = String>) -> Self {
        self.0.first.fixes.extend(rules.into_iter().map(Fix::value));
        self
    }

    /// For a YAML value that should have been one of `choices`.
    pub(crate) fn suggesting(self, word: &str, choices: &[&str]) -> Self {
        self.help(suggestion(word, choices))
            .choices(closest(word, choices.iter().copied()).map(str::to_owned))
    }

    pub(crate) fn in_file(mut self, file: Option<&Path>) -> Self {
        self.0.first.file = file.map(Path::to_path_buf);
        self
    }

    /// Points at a line (from 1) and column (from 0) of `source`.
    pub(crate) fn at(self, source: &str, line: usize, column: usize) -> Self {
        self.at_spot(Spot::of_word(source, line, column))
    }

    pub(crate) fn at_spot(mut self, spot: Spot) -> Self {
        self.0.first.spot = Some(spot);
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

    pub(crate) fn column(&self) -> Option<usize> {
        self.0.first.spot.as_ref().map(|spot| spot.caret)
    }

    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        [&self.0.first].into_iter().chain(&self.0.others)
    }

    /// The first cause alone, without its place or fix.
    pub fn message(&self) -> &str {
        &self.0.first.message
    }

    /// The file at fault, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.0.first.file.as_deref()
    }

    /// The first line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.first.line()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A hook hands this text to an agent at every call. `doctor` lists all.
        const MOST_PRINTED: usize = 20;
        write!(out, "{}", self.0.first)?;
        for other in self.0.others.iter().take(MOST_PRINTED - 1) {
            write!(out, "\nerror: {other}")?;
        }
        if self.0.others.len() >= MOST_PRINTED {
            write!(out, "\nand {} more", self.0.others.len() + 1 - MOST_PRINTED)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

impl From<Diagnostic> for Error {
    fn from(first: Diagnostic) -> Self {
        Self(Box::new(Details {
            first,
            others: Vec::new(),
            is_io: false,
        }))
    }
}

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
