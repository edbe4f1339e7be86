//! A command's words, sorted into program, subcommands, flags and operands.

use std::borrow::Cow;

use super::arg::shown;
use super::options::Flag;
use crate::analysis::catalog::program::Operand;
use crate::analysis::catalog::table::{REPOSITORY_SETTINGS, SYSTEM_FOLDERS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::options::Options;
use crate::rule::words::base_name;

/// A simple command as it was typed, after expansion. It says nothing yet of what the command does.
#[derive(Debug, Default)]
pub struct Invocation {
    /// Each is `NAME=value`.
    pub assignments: Vec<Arg>,
    /// The program comes first. Empty for a bare assignment.
    pub args: Vec<Arg>,
    /// What to show where there are no words: for a function's definition, or a whole line.
    pub label: Option<String>,
    pub options: Options,
    pub case: LetterCase,
}

/// Where letter case makes no difference.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LetterCase {
    #[default]
    Counts,
    /// A program run from PowerShell. `-d` and `-D` are still two flags, and a path may be on any
    /// file system.
    IgnoredInWords,
    /// A cmdlet.
    Ignored,
}

impl LetterCase {
    /// Puts in lower case whatever ignores case.
    pub fn fold(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Counts => text.into(),
            Self::IgnoredInWords => text.split_inclusive(' ').map(fold_plain_word).collect(),
            Self::Ignored => text.to_lowercase().into(),
        }
    }
}

fn fold_plain_word(word: &str) -> String {
    if word.starts_with('-') || word.contains('/') {
        word.to_owned()
    } else {
        word.to_lowercase()
    }
}

impl Invocation {
    pub fn shown(&self) -> String {
        match &self.label {
            Some(label) => label.clone(),
            None => shown(self.assignments.iter().chain(&self.args)),
        }
    }

    /// Without its assignments.
    pub fn bare(&self) -> String {
        shown(&self.args)
    }

    /// With its quotes and variables, as it stands in the line.
    pub fn as_written(&self) -> String {
        let mut words: Vec<_> = self.args.iter().map(|arg| arg.raw.as_str()).collect();
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    /// The program, with its folder if it was given one.
    pub fn program_path(&self) -> &str {
        self.args.first().map_or("", |program| &program.text)
    }

    /// The program, without its folder.
    pub fn program(&self) -> &str {
        base_name(self.program_path())
    }

    /// The program as it is known whatever its folder, case or version: `npx tool@2` runs `tool`.
    pub fn plain_program(&self) -> String {
        without_version(self.program()).to_lowercase()
    }

    /// Each operand, with its kind.
    pub fn operands(&self) -> Vec<(&Arg, Operand)> {
        self.options.given(&self.args).collect()
    }

    /// The assignments that an allow has to spell out.
    pub fn notable_assignments(&self) -> Vec<&Arg> {
        self.assignments
            .iter()
            .filter(|word| !word.is_harmless_assignment())
            .collect()
    }

    /// True when a flag or variable may point Git at another repository.
    pub fn names_a_repository(&self) -> bool {
        let mut words = self.assignments.iter().chain(&self.args);
        words.any(|word| REPOSITORY_SETTINGS.contains(&word.text))
    }

    /// True for an argument that an allow sees past: `-C dir` or `--no-pager`, before the last
    /// subcommand or task.
    pub fn is_decoration(&self, at: usize) -> bool {
        let options = &self.options;
        let first_operand = options.operands.first().map(|(at, _)| *at);
        let end = options
            .subcommands
            .last()
            .copied()
            .or(first_operand)
            .unwrap_or(0);
        if at >= end || self.args.get(at).is_none_or(|arg| arg.splits) {
            return false;
        }
        let flags: Vec<_> = options
            .flags
            .iter()
            .filter(|flag| flag.span.contains(&at))
            .collect();
        !flags.is_empty() && flags.into_iter().all(Flag::is_decoration)
    }

    /// Leaves the decoration out of `words`, which stand in the places of this command's arguments.
    pub fn undecorated<'w, T>(&self, words: &'w [T]) -> Vec<&'w T> {
        let mut kept = Vec::with_capacity(words.len());
        for (at, word) in words.iter().enumerate() {
            if words.len() != self.args.len() || !self.is_decoration(at) {
                kept.push(word);
            }
        }
        kept
    }
}

/// True for a bare name, or a program in one of the system's folders.
pub fn is_system_program(program: &str) -> bool {
    program
        .rsplit_once('/')
        .is_none_or(|(folder, _)| SYSTEM_FOLDERS.contains(folder))
}

/// `tool@2` is `tool`.
pub fn without_version(program: &str) -> &str {
    match program.split_once('@') {
        Some((name, _)) if !name.is_empty() => name,
        _ => program,
    }
}
