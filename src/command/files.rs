//! The words of a command that name files and URLs, and what it does with each.

use super::arg::Arg;
use super::options::{Flag, Options};
use crate::profile::program::{Class, Operand};

pub struct Named {
    pub arg: Arg,
    /// `Other` is a word that may name a file.
    pub kind: Operand,
    pub by: By,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum By {
    /// The operand at this place among the arguments.
    Operand(usize),
    Flag,
    /// What counts when no operand is given.
    Default,
}

/// A destination comes after its sources.
pub fn named(args: &[Arg], options: &Options) -> Vec<Named> {
    let mut named: Vec<_> = options.flags.iter().flat_map(|flag| in_flag(flag, args, options)).collect();
    for (at, kind) in options.operands.iter().copied() {
        let (end, kind) = if kind == Operand::Script { (args.len(), Operand::Other) } else { (at + 1, kind) };
        let words = args.get(at..end).unwrap_or_default().iter().filter(|_| !kind.takes_the_rest());
        named.extend(words.map(|arg| Named { arg: arg.clone(), kind, by: By::Operand(at) }));
    }
    let kinds = options.operand_kinds().map_or(&[][..], |kinds| kinds.kinds());
    let implicit = options.entry().and_then(|entry| entry.implicit.as_ref()).zip(kinds.last());
    let has_file = options.operands.iter().any(|(_, kind)| kind.is_file());
    if let Some(target) = options.values(Class::Target).last() {
        named.push(Named { arg: target.clone(), kind: Operand::Into, by: By::Operand(args.len()) });
    } else if let Some((path, kind)) = implicit {
        // grep reads standard input unless it is recursive; ls reads the folder either way.
        let counts = if *kind == Operand::Into {
            options.operands.len() == 1
        } else {
            !has_file && (options.is_recursive() || kinds.len() == 1)
        };
        named.extend(counts.then(|| Named { arg: Arg::literal(path), kind: *kind, by: By::Default }));
    }
    named
}

fn in_flag(flag: &Flag, args: &[Arg], options: &Options) -> Vec<Named> {
    let by_flag = |arg: Arg, kind| Named { arg, kind, by: By::Flag };
    let Some(value) = &flag.value else {
        // An unknown flag may have a path attached, as in `-i/path`.
        let word = args.get(flag.span.start).filter(|_| flag.names.iter().any(|name| name == "-/" || name == "-~"));
        return word
            .and_then(|word| word.text.get(2..))
            .map(|path| by_flag(Arg::literal(path), Operand::Other))
            .into_iter()
            .collect();
    };
    let is_opaque = !flag.is(Class::Code) && !flag.classes.iter().any(|class| class.is_harmless());
    let may_be_operand = flag.classes == [Class::Safe]
        && flag.span.len() > 1
        && options.is_late(flag)
        && options.operands.iter().any(|(_, kind)| kind.is_file())
        && !options.is_recursive();
    let uses = [
        (flag.is(Class::Reads), Operand::Read),
        (flag.is(Class::Writes), Operand::Write),
        (flag.is(Class::Urls), Operand::Url),
        (is_opaque || may_be_operand, Operand::Other),
    ];
    uses.into_iter().filter(|(holds, _)| *holds).map(|(_, kind)| by_flag(value.clone(), kind)).collect()
}
