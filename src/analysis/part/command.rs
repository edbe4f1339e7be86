//! A simple command, with all that the gate has worked out about it.

use std::path::PathBuf;

use super::path::PathValue;
use super::url::UrlValue;
use crate::analysis::catalog::program::{Effect, FlagRole, Operand, Trait};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::Invocation;
use crate::rule::does::Does;
use crate::world::Branch;

/// One simple command of a line. The shell's walk builds it once, when its files and its inner
/// commands are known.
#[derive(Debug)]
pub struct Command {
    pub typed: Invocation,
    /// The operands that are files, by their place among the arguments.
    pub files: Vec<(usize, PathValue)>,
    pub urls: Vec<(usize, UrlValue)>,
    pub effects: Effects,
    pub runs: Runs,
    pub names: OtherNames,
    /// For a push, the branches that it updates.
    pub pushes: Option<Vec<Branch>>,
    /// For a command that shares: where to, as `@to` spells it. It has a hole where that is not
    /// known.
    pub targets: Vec<String>,
    /// The files that it writes. `None` is one that is only known at run time.
    pub written: Vec<Option<PathBuf>>,
    /// True when its input comes from a heredoc.
    pub is_fed_text: bool,
}

/// What a command does. Conditions such as `@does` and `@effect` test this.
#[derive(Debug)]
pub struct Effects {
    pub effect: Effect,
    /// True when it is risky only because of what a run-time word may be.
    pub is_effect_a_guess: bool,
    /// With the classes of the commands that it runs.
    pub does: Does,
    pub own_does: Does,
    /// What a run-time word may add.
    pub may_do: Does,
    /// True when the catalog does not say what some flag or operand does.
    pub has_unknowns: bool,
    /// True when it does nothing but what its other parts say, so that it needs no allow of its
    /// own.
    pub is_transparent: bool,
    /// True when it runs something that the line has downloaded.
    pub is_fetched: bool,
    pub is_fork_bomb: bool,
}

/// The commands and code that a command runs.
#[derive(Debug, Default)]
pub struct Runs {
    /// The numbers of their parts.
    pub inner: Vec<usize>,
    /// Where among its arguments the one command that it runs starts, if that is given as words.
    pub inner_start: Option<usize>,
    /// True when it runs whatever it reads from standard input.
    pub reads_code: bool,
    /// True for a launcher that has to fetch its command first.
    pub fetches: bool,
}

/// The other spellings under which rules see a command.
#[derive(Debug, Default)]
pub struct OtherNames {
    /// Words that certainly run the same. An allow for one of them counts.
    pub equivalent: Vec<Vec<Arg>>,
    /// What a deny or ask also takes it for. These include the equivalent ones.
    pub also_denied_as: Vec<Invocation>,
}

impl Effects {
    /// For something that the catalog has no entry for.
    pub fn plain(effect: Effect) -> Self {
        let does = if effect == Effect::ReadOnly {
            Does::READS
        } else {
            Does::UNKNOWN
        };
        Self {
            effect,
            is_effect_a_guess: false,
            does,
            own_does: does,
            may_do: Does::empty(),
            has_unknowns: false,
            is_transparent: false,
            is_fetched: false,
            is_fork_bomb: false,
        }
    }
}

impl Command {
    /// Something in a line that starts no program, but that rules must still see.
    pub fn without_program(typed: Invocation, effects: Effects) -> Self {
        Self {
            typed,
            files: Vec::new(),
            urls: Vec::new(),
            effects,
            runs: Runs::default(),
            names: OtherNames::default(),
            pushes: None,
            targets: Vec::new(),
            written: Vec::new(),
            is_fed_text: false,
        }
    }

    pub fn assigning(assignments: Vec<Arg>) -> Self {
        let typed = Invocation {
            assignments,
            ..Invocation::default()
        };
        Self::without_program(typed, Effects::plain(Effect::Ordinary))
    }

    pub fn labelled(label: String, effect: Effect) -> Self {
        let typed = Invocation {
            label: Some(label),
            ..Invocation::default()
        };
        Self::without_program(typed, Effects::plain(effect))
    }

    /// As it was typed, and as all else that a deny or ask takes it for.
    pub fn under_every_name(&self) -> impl Iterator<Item = &Invocation> {
        [&self.typed].into_iter().chain(&self.names.also_denied_as)
    }

    /// What runs, as `@code` names it.
    pub fn kind_of_code(&self) -> &'static str {
        let options = &self.typed.options;
        let takes_code = options.flag(FlagRole::Code).is_some()
            || options.has(Trait::Evaluates)
            || self.runs.reads_code;
        if self.typed.label.is_some() || self.typed.args.is_empty() || options.has(Trait::Database)
        {
            "other"
        } else if options.entries.is_empty() {
            "unknown"
        } else if takes_code
            && !options.has(Trait::Shell)
            && options.entry().is_some_and(|entry| entry.place.is_none())
            && (options.has(Trait::Interactive)
                || options.has(Trait::Evaluates)
                || options.operand_kinds().contains(&Operand::Script))
        {
            "inline"
        } else if options.script_file().is_some() {
            "script"
        } else if self.effects.own_does.contains(Does::BUILDS)
            || options
                .entry()
                .and_then(|entry| entry.does)
                .is_some_and(|does| does.contains(Does::BUILDS))
        {
            "build"
        } else {
            "other"
        }
    }
}
