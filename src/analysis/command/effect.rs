//! What a command does, as far as its flags and operands tell.

use super::arg::Arg;
use super::options::{Flag, Options, is_program};
use super::{scripts, verbs};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::flags::WordList;
use crate::analysis::catalog::program::{Effect, FlagRole, Operand, Program, Trait};
use crate::analysis::catalog::table::{
    BUILD_VARIABLES, INFLUENTIAL_VARIABLES, PROJECT_PATH_VARIABLES, RUNNING_FLAGS,
};
use crate::rule::does::Does;
use crate::rule::wildcard::{
    Glob, HOLE, {self},
};
use crate::rule::words::{assignment, base_name};

#[derive(Debug, Clone, Copy)]
pub struct Assessment {
    /// Read-only here means harmless but for the files, URLs and commands that are parts of their own.
    pub effect: Effect,
    /// True when it is risky only because of what a run-time word may be.
    pub is_guess: bool,
    /// True when the entry does not say what some flag or operand does.
    pub has_unknowns: bool,
    /// True when it only prints its help or version.
    pub is_about: bool,
    pub does: Does,
    /// What a run-time word may add.
    pub may_do: Does,
}

/// What a command's words add to its entry.
struct Words<'a> {
    args: &'a [Arg],
    options: &'a Options,
    entry: &'a Program,
    catalog: &'a Catalog,
    /// Read-only for as long as the entry vouches for every word.
    strain: Effect,
    adds: Does,
    may_do: Does,
    may_be_risky: bool,
    has_unknowns: bool,
}

pub fn assess(args: &[Arg], options: &Options, catalog: &Catalog) -> Assessment {
    let unknown = Assessment {
        effect: Effect::Ordinary,
        is_guess: false,
        has_unknowns: true,
        is_about: false,
        does: Does::UNKNOWN,
        may_do: Does::NOTHING,
    };
    let Some(entry) = options.entry() else {
        return Assessment {
            does: Does::UNKNOWN | verbs::guess(args, options, catalog),
            ..unknown
        };
    };
    if is_about(args, options, entry) {
        return Assessment {
            effect: Effect::ReadOnly,
            does: Does::READS,
            has_unknowns: false,
            is_about: true,
            ..unknown
        };
    }
    let by_verb = verbs::of_family(args, options).map(|(_, does)| does);
    let said = options
        .form(|form| {
            form.does
                .or((form.effect == Some(Effect::ReadOnly)).then_some(Does::READS))
        })
        .or(entry.does)
        .or(by_verb);
    let of_form = options.form(|form| form.effect.or(form.does.map(Effect::of)));
    let base_effect = of_form
        .or(by_verb.map(Effect::of))
        .unwrap_or(entry.base_effect());
    let base = said.unwrap_or(if base_effect == Effect::ReadOnly {
        Does::READS
    } else {
        Does::UNKNOWN
    });

    let mut words = Words {
        args,
        options,
        entry,
        catalog,
        strain: Effect::ReadOnly,
        adds: Does::NOTHING,
        may_do: Does::NOTHING,
        may_be_risky: false,
        has_unknowns: options.is_guessed,
    };
    words.weigh_flags();
    words.weigh_operands(of_form == Some(Effect::ReadOnly), by_verb.is_some());
    words.weigh_scripts();
    words.strain = words.strain.max(if words.has_unknowns {
        Effect::Ordinary
    } else {
        Effect::ReadOnly
    });

    let runs_script = options
        .rest()
        .is_some_and(|(_, kind)| kind == Operand::Script)
        && !entry.has(Trait::Shell);
    let added = if words.adds == Does::NOTHING && !runs_script {
        Effect::ReadOnly
    } else {
        Effect::of(words.adds).max(Effect::Ordinary)
    };
    let certain = base_effect.max(words.strain).max(added);
    let is_unvouched = words.strain == Effect::Risky
        || (words.strain == Effect::Ordinary && base.has(Does::EVERYDAY));
    let mut does =
        base | words.adds | Does::UNKNOWN.when(is_unvouched && !words.adds.has(Does::GRAVE));
    if is_rehearsal(options) {
        does = does.without(does.tightening())
            | Does::UNKNOWN.when(does.tightening() != Does::NOTHING);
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
            || (is_unvouched && base.has(Does::BUILDS | Does::COMMITS)),
        is_about: false,
        does,
        may_do: words.may_do,
    }
}

impl Words<'_> {
    fn strain(&mut self, effect: Effect) {
        self.strain = self.strain.max(effect);
    }

    fn weigh_flags(&mut self) {
        let Self { options, entry, .. } = *self;
        let takes_any = options.sharing().any(|entry| entry.safe.has("*"));
        let has_exceptions =
            |entry: &Program| entry.flag_lists().any(|(class, _)| !class.is_harmless());
        if options.has_hidden_flags && (!takes_any || options.sharing().any(has_exceptions)) {
            self.has_unknowns = true;
            self.may_be_risky = entry.has_risky_forms();
            self.may_do |= entry.adds.keys().copied().sum();
        }
        for flag in &options.flags {
            self.has_unknowns |= !(flag.is_listed || takes_any || self.is_plain_long_flag(flag));
            for class in &flag.classes {
                match class {
                    FlagRole::Adds(does) => self.adds |= *does,
                    FlagRole::Risky | FlagRole::Code => self.strain(Effect::Risky),
                    class if !class.is_harmless() => self.strain(Effect::Ordinary),
                    _ => {}
                }
            }
        }
    }

    /// What `--*` stands for: neither the flag's name nor its value suggests another program.
    fn is_plain_long_flag(&self, flag: &Flag) -> bool {
        let Some(name) = flag.names.first().filter(|name| name.len() > 2) else {
            return false;
        };
        let value = flag.value.as_ref().or(self
            .args
            .get(flag.span.end)
            .filter(|next| !next.text.starts_with('-')));
        self.options.sharing().any(|entry| entry.safe.has("--*"))
            && !RUNNING_FLAGS.contains(&verbs::pieces(name))
            && verbs::of_task(name) == Does::NOTHING
            && value.is_none_or(|value| is_plain_value(&value.text, self.catalog))
    }

    fn weigh_operands(&mut self, is_read_only_form: bool, is_family: bool) {
        let Self {
            options,
            entry,
            args,
            ..
        } = *self;
        let own = |(_, kind): &(&Arg, Operand)| {
            !kind.takes_the_rest() || (*kind == Operand::Script && !entry.has(Trait::Shell))
        };
        for (arg, kind) in options.given(args).filter(own) {
            let text = if arg.is_number {
                arg.text.replace(HOLE, "0")
            } else {
                arg.text.clone()
            };
            let folded = text.to_lowercase();
            let fits =
                |glob: &str| wildcard::matches(glob, &text) || wildcard::matches(glob, &folded);
            let may_fit = |glob: &str| {
                fits(glob) || (text.contains(HOLE) && Glob::new(glob).could_match(&text))
            };
            let is_safe = |glob: &str| {
                if kind == Operand::Key {
                    fits(glob)
                } else {
                    wildcard::matches(glob, &arg.text)
                }
            };
            if entry.safe_operands.words().any(is_safe) && !arg.splits {
                continue;
            }
            // A group that says nothing of its own, such as `wrangler secret`, has its program's verbs.
            let is_group = entry.does.is_none() && entry.operands.is_none();
            let owners = options
                .entries
                .iter()
                .rev()
                .take(if is_group { usize::MAX } else { 1 });
            for (does, list) in owners
                .flat_map(|owner| &owner.adds)
                .filter(|_| !is_read_only_form)
            {
                self.adds |= does.when(list.globs().any(fits));
                self.may_do |= does.when(list.globs().any(may_fit));
                self.may_be_risky |= does.has(Does::GRAVE) && list.globs().any(may_fit);
            }
            let risky = if is_read_only_form {
                &WordList::default()
            } else {
                &entry.risky_operands
            };
            let is_opaque = match kind {
                Operand::Other => !is_family,
                Operand::Name => text.contains(HOLE) && arg.under.is_empty(),
                Operand::Task => {
                    !arg.is_known()
                        || (text.contains('=') && !is_plain_setting(&text, self.catalog))
                }
                Operand::Remote => text.contains([':', '/', HOLE]),
                _ => false,
            };
            let is_address =
                kind == Operand::Remote && text.contains([':', '/']) && entry.has_risky_forms();
            let mut known = options
                .sharing()
                .flat_map(|entry| entry.known_operands.words());
            if risky.words().any(fits) || is_address || (kind == Operand::Key && !is_read_only_form)
            {
                self.strain(Effect::Risky);
            } else if is_opaque || known.any(may_fit) || self.may_do != self.adds {
                self.strain(Effect::Ordinary);
            }
            self.may_be_risky |= risky.words().any(may_fit);
        }
    }

    fn weigh_scripts(&mut self) {
        let inline = self
            .options
            .given(self.args)
            .filter(|(_, kind)| *kind == Operand::Inline)
            .map(|(arg, _)| arg);
        let pieces: Vec<_> = self
            .options
            .values(FlagRole::Script)
            .chain(inline)
            .collect();
        let language = self.entry.language;
        let only_reads =
            |text: &str| language.is_some_and(|language| scripts::only_reads(language, text));
        // sed joins its pieces before it parses them.
        let texts: Vec<_> = pieces
            .iter()
            .map(|piece| piece.text.replace(HOLE, "1"))
            .collect();
        let is_readable = pieces
            .iter()
            .all(|piece| piece.is_known() || piece.is_number);
        if !(pieces.is_empty()
            || (is_readable
                && texts.iter().all(|text| only_reads(text))
                && only_reads(&texts.join("\n"))))
        {
            self.has_unknowns = true;
            if language.is_none_or(|language| language.can_write()) {
                self.strain(Effect::Risky);
            }
        }
    }
}

/// A later `--dry-run=false` or `--no-dry-run` would undo it.
fn is_rehearsal(options: &Options) -> bool {
    let undoes = |flag: &Flag| {
        !flag.is(FlagRole::Rehearses) && flag.names.iter().any(|name| name.contains("dry"))
    };
    let mut rehearsing = options
        .flags
        .iter()
        .filter(|flag| flag.is(FlagRole::Rehearses))
        .peekable();
    rehearsing.peek().is_some()
        && rehearsing.all(|flag| flag.is_listed)
        && !options.flags.iter().any(undoes)
        && !options.has_hidden_flags
}

/// True for a value that is neither a line of code nor the name of a program.
fn is_plain_value(value: &str, catalog: &Catalog) -> bool {
    !value.contains(|c: char| c.is_whitespace() || ";|&`$\0".contains(c))
        && value.split([',', '=']).all(|piece| {
            matches!(piece, "true" | "false") || !is_program(base_name(piece), catalog)
        })
}

/// True for a `NAME=value` that steers a build without changing what runs.
pub fn is_plain_setting(word: &str, catalog: &Catalog) -> bool {
    assignment(word).is_some_and(|(name, value)| {
        let is_influential = (INFLUENTIAL_VARIABLES.contains(name)
            || BUILD_VARIABLES.contains(name))
            && !PROJECT_PATH_VARIABLES.contains(name);
        !is_influential
            && is_plain_value(value, catalog)
            && !value.to_lowercase().starts_with("prod")
    })
}

fn is_about(args: &[Arg], options: &Options, entry: &Program) -> bool {
    let ([.., last], Some(program)) = (args, options.entries.first()) else {
        return false;
    };
    let is_generic = match last.text.as_str() {
        _ if program.has(Trait::NoHelp) => false,
        "--help" | "--version" if entry.base_effect() == Effect::ReadOnly => true,
        "--help" | "--version" => {
            options.subcommands.is_empty() && !program.has(Trait::LoadsProject)
        }
        _ => false,
    };
    let program_has_help = matches!(last.text.as_str(), "--help" | "-help")
        && program.about.has(&last.text)
        && !entry.has(Trait::LoadsProject);
    args.len() == options.subcommands.len() + 2
        && (entry.about.has(&last.text) || is_generic || program_has_help)
}
