//! Telling a command's subcommands, flags and operands apart, by the catalog.

mod flags;

use std::ops::Range;
use std::sync::Arc;

use super::arg::Arg;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{
    Effect, FlagRole, Form, Operand, Operands, Program, Style, Trait,
};
use crate::analysis::catalog::table::COMMON_SUBCOMMANDS;
use crate::rule::wildcard;
use crate::rule::words::base_name;

#[derive(Debug, Clone, Default)]
pub struct Flag {
    /// The arguments that it and its value take up.
    pub span: Range<usize>,
    /// As it was given, and then every other spelling.
    pub names: Vec<String>,
    pub value: Option<Arg>,
    /// The lists that hold it; none for an unknown flag.
    pub classes: Vec<FlagRole>,
    /// False for an unknown or abbreviated flag.
    pub is_listed: bool,
}

#[derive(Debug, Default)]
pub struct Options {
    /// The catalog's name for the command, such as `git push`.
    pub name: String,
    /// The entries of the program and of each subcommand. Empty when it is not catalogued.
    pub entries: Vec<Arc<Program>>,
    pub subcommands: Vec<usize>,
    pub flags: Vec<Flag>,
    pub operands: Vec<(usize, Operand)>,
    /// True when a run-time word may turn out to be flags.
    pub has_hidden_flags: bool,
    /// True when the program may read the words otherwise, as it may a shortened subcommand.
    pub is_guessed: bool,
    /// False while operands may still come.
    is_whole: bool,
}

impl Flag {
    pub fn is(&self, class: FlagRole) -> bool {
        self.classes.contains(&class)
    }

    /// True when the next word may be its value, for all that the gate knows.
    pub fn may_take_next(&self) -> bool {
        self.classes.is_empty() && self.value.is_none()
    }
}

impl Options {
    pub fn read(args: &[Arg], catalog: &Catalog) -> Self {
        let program = args.first().map_or("", |program| base_name(&program.text));
        let name = catalog.command_name(program).to_owned();
        let entries = catalog
            .program(&name)
            .filter(|_| !name.contains(' '))
            .into_iter()
            .collect();
        let mut options = Self {
            name,
            entries,
            ..Self::default()
        };
        let (mut at, mut takes_flags, mut after_dashes) = (1, true, false);
        while let Some(arg) = args.get(at) {
            let next = if takes_flags {
                options.read_flags(args, at)
            } else {
                None
            };
            if takes_flags && arg.text == "--" {
                if !options.listings("--", |own| own == "--").is_empty() {
                    options.add_flag("--", None, args, at, &mut (at + 1));
                }
                (takes_flags, after_dashes) = (false, options.has(Trait::CommandAfterDashes));
            } else if let Some(next) = next {
                let words = args.get(at..next).unwrap_or_default();
                let is_command = options
                    .flags
                    .last()
                    .is_some_and(|flag| flag.is(FlagRole::Execs));
                options.has_hidden_flags |= arg.may_be_flag()
                    || words
                        .iter()
                        .any(|word| word.splits || (is_command && word.may_be_flag()));
                at = next;
                continue;
            } else if options.is_value_of_a_switch(arg, at) {
                options.is_guessed = true;
            } else if !options.operands.is_empty() || !options.descend(arg, at, catalog) {
                let is_command = after_dashes || options.is_launched(arg, catalog);
                let kind = if is_command {
                    Operand::Command
                } else {
                    options.kind(options.operands.len(), usize::MAX / 2)
                };
                options.has_hidden_flags |= takes_flags && arg.may_be_flag();
                options.operands.push((at, kind));
                if kind.takes_the_rest() {
                    break;
                }
                takes_flags &= !options.style().stops_at_an_operand();
            }
            at += 1;
        }
        options.is_whole = true;
        options.settle_kinds(args);
        options.add_meanings(args);
        options
    }

    /// npm and others take `true` or `false` after a switch, and then the subcommand.
    fn is_value_of_a_switch(&self, word: &Arg, at: usize) -> bool {
        let follows_switch = self
            .flags
            .last()
            .is_some_and(|flag| flag.span.end == at && flag.value.is_none());
        let awaits_subcommand =
            self.operands.is_empty() && self.entry().is_some_and(|entry| entry.operands.is_none());
        follows_switch
            && awaits_subcommand
            && matches!(word.text.as_str(), "true" | "false" | "null")
    }

    /// True for the `prisma` of `pnpm prisma`.
    fn is_launched(&self, word: &Arg, catalog: &Catalog) -> bool {
        self.operands.is_empty() && self.has(Trait::RunsTasks) && is_program(&word.text, catalog)
    }

    /// A later flag may select another form, and the last operand may be of its own kind.
    fn settle_kinds(&mut self, args: &[Arg]) {
        // BSD sed takes the empty word of `-i ''` as a suffix.
        let after_flag = |at: usize| {
            self.flags.iter().any(|flag| {
                flag.span.end == at && flag.value.is_none() && flag.is(FlagRole::Suffix)
            })
        };
        let is_suffix = |&(at, kind): &(usize, Operand)| {
            kind == Operand::Inline
                && after_flag(at)
                && args.get(at).is_some_and(|arg| arg.text.is_empty())
        };
        if self.operands.first().is_some_and(is_suffix) {
            self.operands.remove(0);
        }
        let (total, mut operands) = (self.operands.len(), self.operands.clone());
        let (kinds, shift) = (
            self.operand_kinds(),
            usize::from(self.flag(FlagRole::Instead).is_some()),
        );
        let total = total + shift + usize::from(self.flag(FlagRole::Target).is_some());
        for (index, (_, kind)) in operands
            .iter_mut()
            .enumerate()
            .filter(|(_, (_, kind))| !kind.takes_the_rest())
        {
            let settled = kinds.map_or(Operand::Other, |kinds| kinds.kind(index + shift, total));
            *kind = if settled.takes_the_rest() {
                *kind
            } else {
                settled
            };
        }
        self.operands = operands;
    }

    fn add_meanings(&mut self, args: &[Arg]) {
        let Some(entry) = self.entries.last().cloned() else {
            return;
        };
        for (spelling, meant) in &entry.means {
            let mut operands = self.operands.iter().filter_map(|(at, _)| args.get(*at));
            if self.has_flag(spelling)
                || operands.any(|operand| wildcard::matches(spelling, &operand.text))
            {
                meant
                    .words()
                    .for_each(|name| self.add_flag(name, None, &[], 0, &mut 0));
            }
        }
    }

    fn descend(&mut self, word: &Arg, at: usize, catalog: &Catalog) -> bool {
        if self.entries.is_empty() || word.text.contains(' ') || word.text.len() > 64 {
            return false;
        }
        let spelling = format!("{} {}", self.name, word.text);
        let abbreviates = self
            .entries
            .first()
            .is_some_and(|program| program.has(Trait::Abbreviates));
        let completed = (abbreviates && word.text.len() > 1 && !catalog.knows(&spelling))
            .then(|| catalog.completed(&spelling))
            .flatten();
        self.is_guessed |= completed.is_some();
        let name = completed.unwrap_or_else(|| catalog.command_name(&spelling));
        let Some(entry) = catalog.program(name) else {
            return false;
        };
        self.name = name.to_owned();
        self.entries.push(entry);
        self.subcommands.push(at);
        true
    }

    pub fn entry(&self) -> Option<&Program> {
        self.entries.last().map(|entry| &**entry)
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.entry().is_some_and(|entry| entry.has(wanted))
    }

    /// The entries whose flags hold: the command's own, and those above it that share theirs.
    pub fn sharing(&self) -> impl Iterator<Item = &Program> {
        let entries = self.entries.iter().rev().enumerate();
        entries
            .filter(|(up, entry)| *up == 0 || entry.has(Trait::SharesFlags))
            .map(|(_, entry)| &**entry)
    }

    /// Each operand, with its kind.
    pub fn given<'a>(
        &'a self,
        args: &'a [Arg],
    ) -> impl Iterator<Item = (&'a Arg, Operand)> + Clone {
        self.operands
            .iter()
            .filter_map(|(at, kind)| Some((args.get(*at)?, *kind)))
    }

    /// Where the words after the last subcommand start.
    pub fn after_subcommands(&self) -> usize {
        self.subcommands.last().map_or(1, |at| at + 1)
    }

    pub fn flag(&self, class: FlagRole) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.is(class))
    }

    pub fn values(&self, class: FlagRole) -> impl Iterator<Item = &Arg> {
        self.flags
            .iter()
            .filter(move |flag| flag.is(class))
            .filter_map(|flag| flag.value.as_ref())
    }

    pub fn is_recursive(&self) -> bool {
        self.flag(FlagRole::Recursive).is_some()
            || self
                .entry()
                .is_some_and(|entry| entry.recursive.has("always"))
    }

    pub fn follows_links(&self) -> bool {
        self.flag(FlagRole::Follows).is_some()
            || self
                .entry()
                .is_some_and(|entry| entry.follows.has("always"))
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.flags
            .iter()
            .any(|flag| flag.names.iter().any(|own| own == name))
    }

    /// What the last selected form that has a say says.
    pub fn form<'a, T>(&'a self, field: impl Fn(&'a Form) -> Option<T>) -> Option<T> {
        let is_selected = |(names, form): &(&String, &Form)| {
            let given = self.flags.iter().filter(|flag| {
                form.effect != Some(Effect::ReadOnly) || (flag.is_listed && !self.is_late(flag))
            });
            let is_count = |name: &str| {
                name.strip_prefix('#').and_then(|count| count.parse().ok())
                    == Some(self.operands.len())
            };
            (self.is_whole && names.split_whitespace().any(is_count))
                || names.split_whitespace().any(|all| {
                    all.split('+').all(|name| {
                        given
                            .clone()
                            .any(|flag| flag.names.iter().any(|own| own == name))
                    })
                })
        };
        self.entry()?
            .when
            .iter()
            .rev()
            .filter(is_selected)
            .find_map(|(_, form)| field(form))
    }

    /// True for a flag after an operand. Some programs, and most of BSD's, take it for one more operand.
    pub fn is_late(&self, flag: &Flag) -> bool {
        self.operands
            .first()
            .is_some_and(|(first, _)| *first < flag.span.start)
    }

    pub fn operand_kinds(&self) -> Option<&Operands> {
        self.form(|form| form.operands.as_ref())
            .or(self.entry()?.operands.as_ref())
    }

    fn kind(&self, index: usize, total: usize) -> Operand {
        // The first operands settle whether the rest is a command, so a long list costs no more look-ups.
        match self.operands.get(8) {
            Some((_, kind)) => *kind,
            None => self
                .operand_kinds()
                .map_or(Operand::Other, |kinds| kinds.kind(index, total)),
        }
    }

    /// The operand that owns the rest of the words.
    pub fn rest(&self) -> Option<(usize, Operand)> {
        self.operands
            .last()
            .copied()
            .filter(|(_, kind)| kind.takes_the_rest())
    }

    fn style(&self) -> Style {
        self.entries
            .iter()
            .rev()
            .map(|entry| entry.style)
            .find(|style| *style != Style::Gnu)
            .unwrap_or_default()
    }
}

/// True for a catalogued program whose name is not also an everyday word.
pub fn is_program(word: &str, catalog: &Catalog) -> bool {
    !word.contains(' ') && catalog.knows(word) && !COMMON_SUBCOMMANDS.contains(word)
}
