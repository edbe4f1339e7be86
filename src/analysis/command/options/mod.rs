//! Telling a command's subcommands, flags and operands apart, by the catalog.

mod flags;

use std::ops::Range;
use std::sync::Arc;

use flags::Position;

use super::arg::Arg;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{
    Effect, FlagRole, Form, Operand, Operands, Program, Style, Trait,
};
use crate::analysis::catalog::table::{COMMON_SUBCOMMANDS, Words};
use crate::rule::wildcard;
use crate::rule::words::base_name;
use crate::text::cut_at;

/// One flag of a command, with its value.
#[derive(Debug, Clone, Default)]
pub struct Flag {
    /// The arguments that it and its value take up.
    pub span: Range<usize>,
    /// As it was given, and then every other spelling.
    pub names: Vec<String>,
    pub value: Option<Arg>,
    /// The lists that hold it; none for an unknown flag.
    pub roles: Vec<FlagRole>,
    /// False for an unknown or abbreviated flag.
    pub is_listed: bool,
}

/// A command's words, sorted. Each number is a place among its arguments.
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
    pub fn is(&self, role: FlagRole) -> bool {
        self.roles.contains(&role)
    }

    /// True when the next word may be its value, for all that the gate knows.
    pub fn may_take_next(&self) -> bool {
        self.roles.is_empty() && self.value.is_none()
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    pub fn is_among(&self, names: Words) -> bool {
        self.names.iter().any(|name| names.contains(name))
    }

    /// True for a flag that an allow sees past, such as `--no-pager`.
    pub fn is_decoration(&self) -> bool {
        self.is_listed && (self.is(FlagRole::Decor) || self.is(FlagRole::Chdir))
    }
}

impl Options {
    pub fn read(args: &[Arg], catalog: &Catalog) -> Self {
        let mut options =
            Self::of_program(args.first().map_or("", |program| &program.text), catalog);
        let mut takes_flags = true;
        let mut next_is_a_command = false;
        let mut at = 1;
        while let Some(arg) = args.get(at) {
            if takes_flags && let Some(next) = options.read_flags(args, at) {
                options.note_hidden_flags(args.get(at..next).unwrap_or_default());
                at = next;
                continue;
            }
            if takes_flags && arg.text == "--" {
                if options.lists("--") {
                    options.add_flag("--", None, &mut Position::new(args, at));
                }
                takes_flags = options.has(Trait::FlagsAfterDashes);
                next_is_a_command = options.has(Trait::CommandAfterDashes);
            } else if options.is_value_of_a_switch(arg, at) {
                options.is_guessed = true;
            } else if options.enter_subcommand(arg, at, catalog) {
                // `go -- test -v` gives the subcommand its flags, but `git stash -- list` names a file.
                options.is_guessed |= !takes_flags;
                takes_flags = true;
            } else {
                let kind = if next_is_a_command || options.is_launched(arg, catalog) {
                    Operand::Command
                } else {
                    options.next_kind()
                };
                options.has_hidden_flags |= if takes_flags {
                    arg.may_be_flag()
                } else {
                    options.may_be_a_flag_still(arg, kind)
                };
                options.operands.push((at, kind));
                if kind.takes_the_rest() {
                    break;
                }
                takes_flags &= !options.style().stops_at_an_operand();
            }
            at += 1;
        }
        options.is_whole = true;
        options.drop_empty_suffix(args);
        options.correct_kinds();
        options.add_meanings(args);
        options
    }

    fn of_program(path: &str, catalog: &Catalog) -> Self {
        let name = catalog.command_name(base_name(path)).to_owned();
        let entry = if name.contains(' ') {
            None
        } else {
            catalog.program(&name)
        };
        Self {
            name,
            entries: Vec::from_iter(entry),
            ..Self::default()
        }
    }

    /// `words` are those of the flag that has just been read.
    fn note_hidden_flags(&mut self, words: &[Arg]) {
        let is_command = self
            .flags
            .last()
            .is_some_and(|flag| flag.is(FlagRole::Execs));
        for (index, word) in words.iter().enumerate() {
            if word.splits || (word.may_be_flag() && (index == 0 || is_command)) {
                self.has_hidden_flags = true;
            }
        }
    }

    /// For a word after the end of the flags. Not every program respects that end, and a read-only
    /// one has little other use for a word with a dash. A search's pattern is such a use.
    fn may_be_a_flag_still(&self, word: &Arg, kind: Operand) -> bool {
        let is_read_only = self
            .entry()
            .is_some_and(|entry| entry.base_effect() == Effect::ReadOnly);
        let is_a_pattern = self.has(Trait::Searches) && self.operands.is_empty();
        let has_a_dash = word.text.len() > 1 && word.text.starts_with('-');
        has_a_dash && is_read_only && !is_a_pattern && !kind.takes_the_rest()
    }

    /// BSD sed takes the empty word of `-i ''` as a suffix.
    fn drop_empty_suffix(&mut self, args: &[Arg]) {
        let Some(&(at, Operand::Inline)) = self.operands.first() else {
            return;
        };
        let awaits_a_suffix =
            |flag: &Flag| flag.span.end == at && flag.value.is_none() && flag.is(FlagRole::Suffix);
        if self.flags.iter().any(awaits_a_suffix)
            && args.get(at).is_some_and(|arg| arg.text.is_empty())
        {
            self.operands.remove(0);
        }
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
    fn correct_kinds(&mut self) {
        let Some(kinds) = self.declared_operands().cloned() else {
            return;
        };
        // `grep -e` stands for the first operand, and `cp -t` for the last.
        let in_front = usize::from(self.flag(FlagRole::Instead).is_some());
        let behind = usize::from(self.flag(FlagRole::Target).is_some());
        let total = in_front + self.operands.len() + behind;
        for (index, (_, kind)) in self.operands.iter_mut().enumerate() {
            let corrected = kinds.kind(in_front + index, total);
            if !kind.takes_the_rest() && !corrected.takes_the_rest() {
                *kind = corrected;
            }
        }
    }

    /// Adds `--delete` and `--force` for a `-D` that stands for them.
    fn add_meanings(&mut self, args: &[Arg]) {
        let Some(entry) = self.entries.last().cloned() else {
            return;
        };
        for (spelling, meant) in &entry.means {
            let is_an_operand = self
                .given(args)
                .any(|(operand, _)| wildcard::matches(spelling, &operand.text));
            if self.has_flag(spelling) || is_an_operand {
                for name in meant.words() {
                    self.add_flag(name, None, &mut Position::nowhere());
                }
            }
        }
    }

    /// False if `word` is no subcommand.
    fn enter_subcommand(&mut self, word: &Arg, at: usize, catalog: &Catalog) -> bool {
        let Some(program) = self.entries.first() else {
            return false;
        };
        if !self.operands.is_empty() || word.text.contains(' ') || word.text.len() > 64 {
            return false;
        }
        let spelling = format!("{} {}", self.name, word.text);
        let mut name = catalog.command_name(&spelling);
        if program.has(Trait::Abbreviates)
            && word.text.len() > 1
            && !catalog.knows(&spelling)
            && let Some(completed) = catalog.completed(&spelling)
        {
            self.is_guessed = true;
            name = completed;
        }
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

    /// True when the program, or any subcommand on the way, has the trait.
    pub fn any_entry_has(&self, wanted: Trait) -> bool {
        self.entries.iter().any(|entry| entry.has(wanted))
    }

    /// True when an unknown flag or a run-time word may shift which word is which.
    pub fn may_be_misread(&self) -> bool {
        self.has_hidden_flags || self.flags.iter().any(Flag::may_take_next)
    }

    pub fn has_a_file_operand(&self) -> bool {
        self.operands.iter().any(|(_, kind)| kind.is_file())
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

    pub fn flag(&self, role: FlagRole) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.is(role))
    }

    pub fn values(&self, role: FlagRole) -> impl Iterator<Item = &Arg> {
        self.flags
            .iter()
            .filter(move |flag| flag.is(role))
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
        self.flags.iter().any(|flag| flag.is_named(name))
    }

    pub fn has_flag_among(&self, names: Words) -> bool {
        names.iter().any(|name| self.has_flag(name))
    }

    /// The value of `field` in the last `when:` form that applies and sets it.
    pub fn form<'a, T>(&'a self, field: impl Fn(&'a Form) -> Option<T>) -> Option<T> {
        for (selectors, form) in self.entry()?.when.iter().rev() {
            if let Some(value) = field(form)
                && selectors
                    .split_whitespace()
                    .any(|selector| self.selects(selector, form))
            {
                return Some(value);
            }
        }
        None
    }

    /// `selector` is a count of operands such as `#0`, a flag, or flags joined by `+`.
    fn selects(&self, selector: &str, form: &Form) -> bool {
        if let Some(count) = selector.strip_prefix('#') {
            return self.is_whole && count.parse() == Ok(self.operands.len());
        }
        // Only a flag that the program is sure to take as one makes it read-only.
        let counts = |flag: &Flag| {
            form.effect != Some(Effect::ReadOnly) || (flag.is_listed && !self.is_late(flag))
        };
        selector.split('+').all(|wanted| {
            let (name, glob) = cut_at(wanted, '=');
            let has_the_value = |flag: &Flag| {
                glob.is_none_or(|glob| {
                    flag.value
                        .as_ref()
                        .is_some_and(|value| wildcard::matches(glob, &value.text))
                })
            };
            self.flags
                .iter()
                .any(|flag| flag.is_named(name) && has_the_value(flag) && counts(flag))
        })
    }

    /// As `has`, and also for a trait that a form gives it.
    pub fn has_in_this_form(&self, wanted: Trait) -> bool {
        self.has(wanted)
            || self
                .form(|form| form.traits.iter().find(|own| **own == wanted))
                .is_some()
    }

    pub fn effect_of_form(&self) -> Option<Effect> {
        self.form(|form| form.effect.or(form.does.map(Effect::of)))
    }

    fn declared_operands(&self) -> Option<&Operands> {
        self.form(|form| form.operands.as_ref())
            .or(self.entry()?.operands.as_ref())
    }

    /// True for a flag after an operand. Some programs, and most of BSD's, take it for one more
    /// operand.
    pub fn is_late(&self, flag: &Flag) -> bool {
        self.operands
            .first()
            .is_some_and(|(first, _)| *first < flag.span.start)
    }

    /// The kinds of operand that it takes in this form.
    pub fn operand_kinds(&self) -> &[Operand] {
        self.declared_operands().map_or(&[], Operands::kinds)
    }

    /// The kind of the next operand, on the guess that more will follow.
    fn next_kind(&self) -> Operand {
        // The first operands decide whether the rest is a command, so a long list costs no more
        // look-ups.
        if let Some((_, kind)) = self.operands.get(8) {
            return *kind;
        }
        match self.declared_operands() {
            Some(kinds) => kinds.kind(self.operands.len(), usize::MAX / 2),
            None => Operand::Other,
        }
    }

    /// The operand that owns the rest of the words.
    pub fn rest(&self) -> Option<(usize, Operand)> {
        self.operands
            .last()
            .copied()
            .filter(|(_, kind)| kind.takes_the_rest())
    }

    /// The place of the operand that is a file of code, or the code of a shell's `-c`.
    pub fn script(&self) -> Option<usize> {
        match self.rest() {
            Some((at, Operand::Script)) => Some(at),
            _ => None,
        }
    }

    /// The place of the file of code that it runs.
    pub fn script_file(&self) -> Option<usize> {
        if self.has_flag("-c") {
            None
        } else {
            self.script()
        }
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
