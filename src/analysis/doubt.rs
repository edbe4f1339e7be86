//! Why the gate cannot tell what a call would do. Doubt asks in every mode but yolo.

use std::fmt;

use crate::text::clip;

/// What kept the gate from reading a call. It prints as a clause for a message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Doubt {
    /// The text ends where this mark is still due.
    Unclosed(&'static str),
    /// Text that cannot stand where it does.
    Unexpected(String),
    /// Syntax or a builtin that the gate does not follow.
    Unsupported(&'static str),
    ShellsDiffer(&'static str),
    /// Where a shell takes a value for code.
    Evaluates(&'static str),
    /// What is not known before the line runs.
    RunTime(&'static str),
    /// A limit, and what it counts.
    Limit(usize, &'static str),
    /// A field of the call, and what is wrong with it.
    Field(String, &'static str),
    /// Anything else, as a whole clause.
    Unclear(&'static str),
}

impl Doubt {
    pub fn unexpected(text: &str) -> Self {
        Self::Unexpected(clip(text, 40))
    }

    pub fn field(name: &str, fault: &'static str) -> Self {
        Self::Field(clip(name, 40), fault)
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unclosed(mark) => write!(out, "the line ends where {mark} is due"),
            Self::Unexpected(text) => write!(out, "`{text}` is out of place"),
            Self::Unsupported(what) => write!(out, "the gate does not follow {what}"),
            Self::ShellsDiffer(what) => write!(out, "shells differ on {what}"),
            Self::Evaluates(what) => write!(out, "a shell may evaluate {what} as code"),
            Self::RunTime(what) => write!(out, "{what} is only known at run time"),
            Self::Limit(limit, what) => write!(out, "it is past the limit of {limit} {what}"),
            Self::Field(name, fault) => write!(out, "'{name}' {fault}"),
            Self::Unclear(clause) => out.write_str(clause),
        }
    }
}

/// The first few doubts about one line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Doubts(Vec<Doubt>);

impl Doubts {
    const MOST_KEPT: usize = 8;

    pub fn add(&mut self, doubt: Doubt) {
        if self.0.len() < Self::MOST_KEPT && !self.0.contains(&doubt) {
            self.0.push(doubt);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Doubt> {
        self.0.iter()
    }
}
