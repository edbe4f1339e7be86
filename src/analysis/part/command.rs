//! A simple command, with all that the gate has worked out about it.

use std::borrow::Cow;

use super::path::PathValue;
use super::url::UrlValue;
use crate::analysis::catalog::program::{Effect, FlagRole};
use crate::analysis::catalog::table::{HARMLESS_ASSIGNMENTS, SYSTEM_FOLDERS};
use crate::analysis::command::arg::{Arg, shown};
use crate::analysis::command::options::Options;
use crate::rule::does::Does;
use crate::rule::words::base_name;
use crate::world::git::Branch;

#[derive(Debug)]
pub struct Command {
    /// Each is `NAME=value`.
    pub assignments: Vec<Arg>,
    /// The program comes first. Empty for a bare assignment.
    pub args: Vec<Arg>,
    /// What to show for a part that is no command: a function's definition, or a whole line.
    pub label: Option<String>,
    pub options: Options,
    /// The operands that are files, by their place in `args`.
    pub files: Vec<(usize, PathValue)>,
    pub urls: Vec<(usize, UrlValue)>,
    pub effect: Effect,
    /// With the classes of the commands that it runs.
    pub does: Does,
    pub own_does: Does,
    /// What a run-time word may add.
    pub may_do: Does,
    /// Other words that certainly run the same.
    pub same: Vec<Vec<Arg>>,
    /// What a deny or ask also takes it for.
    pub other_names: Vec<Command>,
    /// For a push, the branches that it updates.
    pub pushes: Option<Vec<Branch>>,
    /// True when it runs something that the line has downloaded.
    pub is_fetched: bool,
    /// True when it is risky only because of what a run-time word may be.
    pub is_effect_a_guess: bool,
    /// True when the catalog does not say what some flag or operand does.
    pub has_unknowns: bool,
    /// True when it does nothing but what its other parts say, so that it needs no cover of its own.
    pub is_transparent: bool,
    /// The parts of the commands that it runs.
    pub inner: Vec<usize>,
    /// Where in `args` the one command that it runs starts, if it is given as words.
    pub inner_start: Option<usize>,
    /// True when it runs whatever it reads from standard input.
    pub reads_code: bool,
    /// True when its input comes from a heredoc.
    pub is_fed_text: bool,
    pub is_fork_bomb: bool,
    pub case: LetterCase,
}

/// Where letter case makes no difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LetterCase {
    Counts,
    /// A program run from PowerShell. `-d` and `-D` are still two flags, and a path may be on any file system.
    IgnoredInWords,
    /// A cmdlet.
    Ignored,
}

impl LetterCase {
    pub fn fold(self, text: &str) -> Cow<'_, str> {
        let word = |word: &str| {
            if word.starts_with('-') || word.contains('/') {
                word.to_owned()
            } else {
                word.to_lowercase()
            }
        };
        match self {
            Self::Counts => text.into(),
            Self::IgnoredInWords => text.split_inclusive(' ').map(word).collect(),
            Self::Ignored => text.to_lowercase().into(),
        }
    }
}

impl Command {
    pub fn new(assignments: Vec<Arg>, args: Vec<Arg>, effect: Effect) -> Self {
        let does = if effect == Effect::ReadOnly {
            Does::READS
        } else {
            Does::UNKNOWN
        };
        Self {
            does,
            own_does: does,
            may_do: Does::NOTHING,
            same: Vec::new(),
            other_names: Vec::new(),
            pushes: None,
            is_fetched: false,
            assignments,
            args,
            label: None,
            options: Options::default(),
            files: Vec::new(),
            urls: Vec::new(),
            effect,
            is_effect_a_guess: false,
            has_unknowns: false,
            is_transparent: false,
            inner: Vec::new(),
            inner_start: None,
            reads_code: false,
            is_fed_text: false,
            is_fork_bomb: false,
            case: LetterCase::Counts,
        }
    }

    pub fn labelled(label: String, effect: Effect) -> Self {
        Self {
            label: Some(label),
            ..Self::new(Vec::new(), Vec::new(), effect)
        }
    }

    pub fn under_every_name(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.other_names)
    }

    pub fn shown(&self) -> String {
        self.label
            .clone()
            .unwrap_or_else(|| shown(self.assignments.iter().chain(&self.args)))
    }

    /// Without its assignments.
    pub fn bare(&self) -> String {
        shown(&self.args)
    }

    /// The program, without its folder.
    pub fn program(&self) -> &str {
        self.args
            .first()
            .map_or("", |program| base_name(&program.text))
    }

    /// The program as it is known whatever its folder, case or version: `npx tool@2` runs `tool`.
    pub fn plain_program(&self) -> String {
        let program = self.program();
        program
            .split_once('@')
            .filter(|(name, _)| !name.is_empty())
            .map_or(program, |(name, _)| name)
            .to_lowercase()
    }

    /// True when a flag or variable may point Git at another repository.
    pub fn names_a_repository(&self) -> bool {
        let is_moved = |arg: &Arg| {
            ["GIT_DIR=", "GIT_COMMON_DIR=", "--git-dir"]
                .iter()
                .any(|start| arg.text.starts_with(start))
        };
        self.assignments.iter().chain(&self.args).any(is_moved)
    }

    /// True for an argument that an allow sees past: `-C dir` or `--no-pager`, before the last subcommand or task.
    pub fn is_decoration(&self, at: usize) -> bool {
        let options = &self.options;
        let end = options
            .subcommands
            .last()
            .copied()
            .or(options.operands.first().map(|(at, _)| *at))
            .unwrap_or(0);
        if at >= end {
            return false;
        }
        let mut flags = options
            .flags
            .iter()
            .filter(|flag| flag.span.contains(&at))
            .peekable();
        let is_one_word = self.args.get(at).is_some_and(|arg| !arg.splits);
        is_one_word
            && flags.peek().is_some()
            && flags.all(|flag| {
                flag.is_listed && (flag.is(FlagRole::Decor) || flag.is(FlagRole::Chdir))
            })
    }
}

pub fn is_harmless(assignment: &Arg) -> bool {
    HARMLESS_ASSIGNMENTS.contains(&assignment.text)
}

/// True for a bare name, or a program in one of the system's folders.
pub fn is_system_program(program: &str) -> bool {
    program
        .rsplit_once('/')
        .is_none_or(|(folder, _)| SYSTEM_FOLDERS.contains(folder))
}
