//! Telling a command's subcommands, flags and operands apart, by the catalog.

use std::ops::Range;
use std::sync::Arc;

use super::arg::Arg;
use crate::profile::Profiles;
use crate::profile::flags::{Declared, Takes};
use crate::profile::program::{Class, Effect, Form, Operand, Operands, Program, Style, Trait};
use crate::rule::wildcard::{self, HOLE};
use crate::rule::words::base_name;

#[derive(Debug, Clone, Default)]
pub struct Flag {
    /// The arguments that it and its value take up.
    pub span: Range<usize>,
    /// As it was given, and then every other spelling.
    pub names: Vec<String>,
    pub value: Option<Arg>,
    /// The lists that hold it; none for an unknown flag.
    pub classes: Vec<Class>,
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
}

impl Flag {
    pub fn is(&self, class: Class) -> bool {
        self.classes.contains(&class)
    }

    /// True when the next word may be its value, for all that the gate knows.
    pub fn may_take_next(&self) -> bool {
        self.classes.is_empty() && self.value.is_none()
    }
}

impl Options {
    pub fn read(args: &[Arg], profiles: &Profiles) -> Self {
        let program = args.first().map_or("", |program| base_name(&program.text));
        let name = profiles.command_name(program).to_owned();
        let entries = profiles.program(&name).filter(|_| !name.contains(' ')).into_iter().collect();
        let mut options = Self { name, entries, ..Self::default() };
        let (mut at, mut takes_flags, mut after_dashes) = (1, true, false);
        while let Some(arg) = args.get(at) {
            let next = if takes_flags { options.read_flags(args, at) } else { None };
            if takes_flags && arg.text == "--" {
                if !options.listings("--", |own| own == "--").is_empty() {
                    options.add_flag("--", None, args, at, &mut (at + 1));
                }
                (takes_flags, after_dashes) = (false, options.has(Trait::CommandAfterDashes));
            } else if let Some(next) = next {
                let words = args.get(at..next).unwrap_or_default();
                let is_command = options.flags.last().is_some_and(|flag| flag.is(Class::Execs));
                options.has_hidden_flags |=
                    arg.may_be_flag() || words.iter().any(|word| word.splits || (is_command && word.may_be_flag()));
                at = next;
                continue;
            } else if !options.operands.is_empty() || !options.descend(arg, at, profiles) {
                let kind =
                    if after_dashes { Operand::Command } else { options.kind(options.operands.len(), usize::MAX / 2) };
                options.has_hidden_flags |= takes_flags && arg.may_be_flag();
                options.operands.push((at, kind));
                if kind.takes_the_rest() {
                    break;
                }
                takes_flags &= options.style() != Style::Posix;
            }
            at += 1;
        }
        options.settle_kinds(args);
        options.add_meanings(args);
        options
    }

    /// A later flag may select another form, and the last operand may be of its own kind.
    fn settle_kinds(&mut self, args: &[Arg]) {
        // BSD sed takes the empty word of `-i ''` as a suffix.
        let after_flag = |at: usize| self.flags.iter().any(|flag| flag.span.end == at && flag.value.is_none());
        let is_suffix = |&(at, kind): &(usize, Operand)| {
            kind == Operand::Inline && after_flag(at) && args.get(at).is_some_and(|arg| arg.text.is_empty())
        };
        if self.operands.first().is_some_and(is_suffix) {
            self.operands.remove(0);
        }
        let (total, mut operands) = (self.operands.len(), self.operands.clone());
        let (kinds, shift) = (self.operand_kinds(), usize::from(self.flag(Class::Instead).is_some()));
        let total = total + shift + usize::from(self.flag(Class::Target).is_some());
        for (index, (_, kind)) in operands.iter_mut().enumerate().filter(|(_, (_, kind))| !kind.takes_the_rest()) {
            *kind = kinds.map_or(Operand::Other, |kinds| kinds.kind(index + shift, total));
        }
        self.operands = operands;
    }

    fn add_meanings(&mut self, args: &[Arg]) {
        let Some(entry) = self.entries.last().cloned() else { return };
        for (spelling, meant) in &entry.means {
            let mut operands = self.operands.iter().filter_map(|(at, _)| args.get(*at));
            if self.has_flag(spelling) || operands.any(|operand| wildcard::matches(spelling, &operand.text)) {
                meant.words().for_each(|name| self.add_flag(name, None, &[], 0, &mut 0));
            }
        }
    }

    fn descend(&mut self, word: &Arg, at: usize, profiles: &Profiles) -> bool {
        if self.entries.is_empty() || word.text.contains(' ') || word.text.len() > 64 {
            return false;
        }
        let spelling = format!("{} {}", self.name, word.text);
        let name = profiles.command_name(&spelling);
        let Some(entry) = profiles.program(name) else { return false };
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

    pub fn flag(&self, class: Class) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.is(class))
    }

    pub fn values(&self, class: Class) -> impl Iterator<Item = &Arg> {
        self.flags.iter().filter(move |flag| flag.is(class)).filter_map(|flag| flag.value.as_ref())
    }

    pub fn is_recursive(&self) -> bool {
        self.flag(Class::Recursive).is_some() || self.entry().is_some_and(|entry| entry.recursive.has("always"))
    }

    pub fn follows_links(&self) -> bool {
        self.flag(Class::Follows).is_some() || self.entry().is_some_and(|entry| entry.follows.has("always"))
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.names.iter().any(|own| own == name))
    }

    /// What the last selected form that has a say says.
    pub fn form<'a, T>(&'a self, field: impl Fn(&'a Form) -> Option<T>) -> Option<T> {
        let is_selected = |(names, form): &(&String, &Form)| {
            let mut given =
                self.flags.iter().filter(|flag| form.effect != Some(Effect::ReadOnly) || !self.is_late(flag));
            given.any(|flag| names.split_whitespace().any(|name| flag.names.iter().any(|own| own == name)))
        };
        self.entry()?.when.iter().rev().filter(is_selected).find_map(|(_, form)| field(form))
    }

    /// True for a flag after an operand. Some programs, and most of BSD's, take it for one more operand.
    pub fn is_late(&self, flag: &Flag) -> bool {
        self.operands.first().is_some_and(|(first, _)| *first < flag.span.start)
    }

    pub fn operand_kinds(&self) -> Option<&Operands> {
        self.form(|form| form.operands.as_ref()).or(self.entry()?.operands.as_ref())
    }

    fn kind(&self, index: usize, total: usize) -> Operand {
        // The first operands settle whether the rest is a command, so a long list costs no more look-ups.
        match self.operands.get(8) {
            Some((_, kind)) => *kind,
            None => self.operand_kinds().map_or(Operand::Other, |kinds| kinds.kind(index, total)),
        }
    }

    /// The operand that owns the rest of the words.
    pub fn rest(&self) -> Option<(usize, Operand)> {
        self.operands.last().copied().filter(|(_, kind)| kind.takes_the_rest())
    }

    fn style(&self) -> Style {
        self.entries.iter().rev().map(|entry| entry.style).find(|style| *style != Style::Gnu).unwrap_or_default()
    }

    /// The listings of the nearest entry that has one for which `is_it` holds.
    fn listings(&self, needle: &str, is_it: impl Fn(&str) -> bool) -> Vec<(Class, Declared<'_>)> {
        let mut entries =
            self.entries.iter().rev().enumerate().filter(|(up, entry)| *up == 0 || entry.has(Trait::SharesFlags));
        let found = entries.find_map(|(_, entry)| {
            let lists = entry.flag_lists().into_iter();
            let all = lists.flat_map(|(class, list)| list.flags_with(needle).map(move |flag| (class, flag)));
            Some(all.filter(|(_, flag)| flag.spellings().any(&is_it)).collect::<Vec<_>>())
                .filter(|found| !found.is_empty())
        });
        found.unwrap_or_default()
    }

    /// Reads the flags that the word at `at` holds, and returns where the next word is. `None` if it is no flag.
    fn read_flags(&mut self, args: &[Arg], at: usize) -> Option<usize> {
        let text = args.get(at)?.text.as_str();
        let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let is_bundle = self.style() == Style::Bundled && at == 1 && !text.starts_with('-') && !text.contains(HOLE);
        let mut next = at + 1;
        if text == "-" || text == "--" || text.is_empty() {
            return None;
        } else if !text.starts_with('-') && !is_bundle {
            // Some flags have no dash: `of=file`, `+nightly`, and the `(` of find.
            let is_listed = (1..16).contains(&name.len())
                && !matches!(name, "*" | "always")
                && !self.listings(name, |own| own == name).is_empty();
            is_listed.then(|| self.add_flag(name, attached, args, at, &mut next))?;
        } else if text.len() > 1
            && text.bytes().skip(1).all(|byte| byte.is_ascii_digit())
            && !self.listings("-#", |own| own == "-#").is_empty()
        {
            self.flags.push(Flag {
                span: at..next,
                names: vec![text.to_owned()],
                value: None,
                classes: vec![Class::Safe],
                is_listed: true,
            });
        } else if self.style() == Style::Words {
            self.add_flag(
                name.strip_prefix('-').filter(|name| name.starts_with('-')).unwrap_or(name),
                attached,
                args,
                at,
                &mut next,
            );
        } else if text.starts_with("--") || (name.len() > 2 && !self.listings(name, |own| own == name).is_empty()) {
            self.add_flag(name, attached, args, at, &mut next);
        } else {
            self.read_cluster(if is_bundle { text } else { text.get(1..)? }, is_bundle, args, at, &mut next);
        }
        Some(next)
    }

    fn read_cluster(&mut self, letters: &str, is_bundle: bool, args: &[Arg], at: usize, next: &mut usize) {
        let mut rest = letters.chars();
        let mut seen = String::new();
        while let Some(letter) = rest.next() {
            let name = format!("-{letter}");
            let has_value =
                self.listings(&name, |own| own == name).iter().any(|(_, flag)| flag.takes != Takes::Nothing);
            if rest.as_str().starts_with('=') || (has_value && !is_bundle && !rest.as_str().is_empty()) {
                let value = rest.as_str();
                return self.add_flag(&name, Some(value.strip_prefix('=').unwrap_or(value)), args, at, next);
            } else if has_value || !seen.contains(letter) {
                self.add_flag(&name, None, args, at, next);
                seen.push(letter);
            }
            if seen.len() > 64 {
                self.has_hidden_flags = true;
                return;
            }
        }
    }

    fn add_flag(&mut self, name: &str, attached: Option<&str>, args: &[Arg], at: usize, next: &mut usize) {
        let mut listings = self.listings(name, |own| own == name);
        let is_listed = !listings.is_empty();
        if !is_listed && name.starts_with("--") {
            listings = self.listings(name, |own| own.starts_with(name));
        }
        let takes = listings.iter().map(|(_, flag)| flag.takes).min().unwrap_or(Takes::Nothing);
        let mut value = attached.zip(args.get(at)).map(|(text, arg)| arg.with_text(text));
        let separate = usize::from(takes == Takes::Two) + usize::from(takes >= Takes::One && value.is_none());
        if separate > 0 {
            *next = (*next + separate).min(args.len());
            value = args.get(*next - 1).filter(|_| *next > at + 1).cloned();
        }
        let classes = classes_for(&listings, value.as_ref());
        if classes.contains(&Class::Execs) {
            let ends = |end: &usize| {
                let word = |at: usize| args.get(at).map(|arg| arg.text.as_str());
                word(*end) == Some(";") || (word(*end) == Some("+") && word(end - 1) == Some("{}"))
            };
            *next = (*next..args.len()).find(ends).map_or(args.len(), |end| end + 1);
        }
        let spellings = listings.iter().flat_map(|(_, flag)| flag.spellings());
        let names = [name].into_iter().chain(spellings).map(str::to_owned).collect();
        self.flags.push(Flag { span: at..*next, names, value, classes, is_listed });
    }
}

/// A listing for certain values holds when it might match, but makes a flag safe only when it must.
fn classes_for(listings: &[(Class, Declared<'_>)], value: Option<&Arg>) -> Vec<Class> {
    let text = value.map_or("", |value| value.text.as_str());
    let holds = |(class, flag): &&(Class, Declared<'_>)| {
        flag.is_for_any_value()
            || flag.values().any(|glob| if class.is_harmless() { glob.matches(text) } else { glob.could_match(text) })
    };
    let held: Vec<_> = listings.iter().filter(holds).collect();
    let is_safe_value = held.iter().any(|(class, flag)| *class == Class::Safe && !flag.is_for_any_value());
    let classes: Vec<_> =
        held.iter().map(|(class, _)| *class).filter(|class| !is_safe_value || class.is_harmless()).collect();
    if classes.is_empty() && !listings.is_empty() { vec![Class::Known] } else { classes }
}
