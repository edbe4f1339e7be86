//! What a command does, as far as its flags and operands tell.

use super::arg::Arg;
use super::options::Options;
use super::weight::weigh;
use super::{signals, verbs};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, FlagRole, Program, Trait};
use crate::analysis::catalog::table::REHEARSAL_NAMES;
use crate::rule::does::Does;

/// What a command does by its words alone, before its folder, files and variables are looked at.
#[derive(Debug, Clone, Copy)]
pub struct Assessment {
    /// Read-only here means harmless but for the files, URLs and commands that are parts of their
    /// own.
    pub effect: Effect,
    /// True when it is risky only because of what a run-time word may be.
    pub is_guess: bool,
    /// True when the entry does not say what some flag or operand does.
    pub has_unknowns: bool,
    /// True when it only prints its help or version.
    pub only_prints_help: bool,
    pub does: Does,
    /// What a run-time word may add.
    pub may_do: Does,
}

pub fn assess(args: &[Arg], options: &Options, catalog: &Catalog) -> Assessment {
    let Some(entry) = options.entry() else {
        return Assessment {
            effect: Effect::Ordinary,
            is_guess: false,
            has_unknowns: true,
            only_prints_help: false,
            does: Does::UNKNOWN | verbs::guess(args, options, catalog),
            may_do: Does::empty(),
        };
    };
    if only_prints_help(args, options, entry) {
        return Assessment {
            effect: Effect::ReadOnly,
            is_guess: false,
            has_unknowns: false,
            only_prints_help: true,
            does: Does::READS,
            may_do: Does::empty(),
        };
    }
    if entry.has(Trait::Signals)
        && let Some(does) = signals::classes(args)
    {
        return Assessment {
            effect: Effect::of(does),
            is_guess: false,
            has_unknowns: false,
            only_prints_help: false,
            does,
            may_do: Does::empty(),
        };
    }
    let (base_does, base_effect) = by_the_entry(args, options, entry);
    let words = weigh(args, options, entry, catalog);
    let runs_a_script = options.script().is_some() && !entry.has(Trait::Shell);
    let mut certain = base_effect.max(words.effect);
    if runs_a_script || !words.adds.is_empty() {
        certain = certain.max(Effect::of(words.adds)).max(Effect::Ordinary);
    }
    // Some word takes the command beyond what its entry describes.
    let goes_beyond = words.effect == Effect::Risky
        || (words.effect == Effect::Ordinary && base_does.intersects(Does::EVERYDAY));
    let mut does = base_does | words.adds;
    if goes_beyond && !words.adds.intersects(Does::GRAVE) {
        does |= Does::UNKNOWN;
    }
    if is_rehearsal(options) {
        does = as_rehearsed(does);
    } else {
        does |= verbs::guess(args, options, catalog);
    }
    Assessment {
        effect: if words.may_be_risky {
            Effect::Risky
        } else {
            certain
        },
        is_guess: words.may_be_risky && certain != Effect::Risky,
        has_unknowns: words.has_unknowns
            || (goes_beyond && base_does.intersects(Does::BUILDS | Does::COMMITS)),
        only_prints_help: false,
        does,
        may_do: words.may_do,
    }
}

/// The classes and the effect that the entry, its selected form or its verb gives the command.
fn by_the_entry(args: &[Arg], options: &Options, entry: &Program) -> (Does, Effect) {
    let by_verb = verbs::of_family(args, options).map(|(_, does)| does);
    let effect = options
        .effect_of_form()
        .or(by_verb.map(Effect::of))
        .unwrap_or(entry.base_effect());
    let by_form = options.form(|form| match form.does {
        None if form.effect == Some(Effect::ReadOnly) => Some(Does::READS),
        does => does,
    });
    let by_effect = if effect == Effect::ReadOnly {
        Does::READS
    } else {
        Does::UNKNOWN
    };
    (
        by_form.or(entry.does).or(by_verb).unwrap_or(by_effect),
        effect,
    )
}

/// A rehearsal does none of the grave things, but is not known to be harmless either.
fn as_rehearsed(does: Does) -> Does {
    if does.tightening().is_empty() {
        does
    } else {
        (does - does.tightening()) | Does::UNKNOWN
    }
}

/// A later `--dry-run=false` or `--no-dry-run` would undo it.
fn is_rehearsal(options: &Options) -> bool {
    let mut rehearses = false;
    for flag in &options.flags {
        if flag.is(FlagRole::Rehearses) {
            if !flag.is_listed {
                return false;
            }
            rehearses = true;
        } else if flag.names.iter().any(|name| REHEARSAL_NAMES.contains(name)) {
            return false;
        }
    }
    rehearses && !options.has_hidden_flags
}

fn only_prints_help(args: &[Arg], options: &Options, entry: &Program) -> bool {
    let (Some(last), Some(program)) = (args.last(), options.entries.first()) else {
        return false;
    };
    if args.len() != options.subcommands.len() + 2 {
        return false;
    }
    let flag = last.text.as_str();
    if entry.about.has(flag) {
        return true;
    }
    if matches!(flag, "--help" | "-help")
        && program.about.has(flag)
        && !entry.has(Trait::LoadsProject)
    {
        return true;
    }
    let is_plain_program = options.subcommands.is_empty() && !program.has(Trait::LoadsProject);
    matches!(flag, "--help" | "--version")
        && !program.has(Trait::NoHelp)
        && (entry.base_effect() == Effect::ReadOnly || is_plain_program)
}
