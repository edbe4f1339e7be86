//! The words of a command that name files and URLs, and what it does with each.

use super::arg::Arg;
use super::options::{Flag, Options};
use crate::analysis::catalog::program::{FlagRole, Operand, Trait};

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
    /// A word that is a file only if there is one of that name.
    Chance,
}

/// A destination comes after its sources.
pub fn named(args: &[Arg], options: &Options) -> Vec<Named> {
    let mut named: Vec<_> = options
        .flags
        .iter()
        .flat_map(|flag| in_flag(flag, args, options))
        .collect();
    for (at, kind) in options.operands.iter().copied() {
        let (end, kind) = if kind == Operand::Script {
            (args.len(), Operand::Other)
        } else {
            (at + 1, kind)
        };
        let words = args
            .get(at..end)
            .unwrap_or_default()
            .iter()
            .filter(|_| !kind.takes_the_rest());
        named.extend(words.map(|arg| Named {
            arg: from_its_base(arg, at, kind, options),
            kind,
            by: By::Operand(at),
        }));
        if kind == Operand::Inline && options.has(Trait::ScriptOrFile) {
            named.extend(args.get(at).map(|arg| Named {
                arg: arg.clone(),
                kind: Operand::Read,
                by: By::Chance,
            }));
        }
        let backups = options
            .values(FlagRole::Suffix)
            .filter(|_| matches!(kind, Operand::Edit | Operand::Into))
            .zip(args.get(at));
        named.extend(backups.map(|(suffix, file)| Named {
            arg: file.with_text(&(file.text.clone() + &suffix.text)),
            kind: Operand::Write,
            by: By::Default,
        }));
    }
    let kinds = options
        .operand_kinds()
        .map_or(&[][..], |kinds| kinds.kinds());
    let implicit = options
        .entry()
        .and_then(|entry| entry.implicit.as_ref())
        .zip(kinds.last());
    let has_file = options.operands.iter().any(|(_, kind)| kind.is_file());
    if let Some(target) = options
        .values(FlagRole::Target)
        .last()
        .filter(|_| !kinds.contains(&Operand::Url) && !kinds.contains(&Operand::Download))
    {
        named.push(Named {
            arg: target.clone(),
            kind: Operand::Into,
            by: By::Operand(args.len()),
        });
    } else if let Some((path, kind)) = implicit {
        // grep reads standard input unless it is recursive; ls reads the folder either way.
        let counts = if *kind == Operand::Into {
            options.operands.len() == 1
        } else {
            !has_file && (options.is_recursive() || kinds.len() == 1)
        };
        named.extend(counts.then(|| Named {
            arg: Arg::literal(path),
            kind: *kind,
            by: By::Default,
        }));
    }
    named
}

fn from_its_base(arg: &Arg, at: usize, kind: Operand, options: &Options) -> Arg {
    let bases = options
        .flags
        .iter()
        .filter(|flag| flag.is(FlagRole::Base) && flag.span.start < at && kind.is_file());
    let under = |path: Arg, base: &Arg| {
        if path.text.starts_with('/') {
            path
        } else {
            path.with_text(&format!("{}/{}", base.text, path.text))
        }
    };
    bases
        .rev()
        .filter_map(|flag| flag.value.as_ref())
        .fold(arg.clone(), under)
}

fn in_flag(flag: &Flag, args: &[Arg], options: &Options) -> Vec<Named> {
    let by_flag = |arg: Arg, kind| Named {
        arg,
        kind,
        by: By::Flag,
    };
    let Some(value) = &flag.value else {
        // An unknown flag may have a path attached, as in `-i/path`.
        let word = args
            .get(flag.span.start)
            .filter(|_| flag.names.iter().any(|name| name == "-/" || name == "-~"));
        return word
            .and_then(|word| word.text.get(2..))
            .map(|path| by_flag(Arg::literal(path), Operand::Other))
            .into_iter()
            .collect();
    };
    let is_opaque = flag.is(FlagRole::Sends)
        || (!flag.is(FlagRole::Code) && !flag.classes.iter().any(|class| class.is_harmless()));
    let may_be_operand = flag.classes == [FlagRole::Safe]
        && flag.span.len() > 1
        && options.is_late(flag)
        && options.operands.iter().any(|(_, kind)| kind.is_file())
        && !options.is_recursive();
    let written = options.form(|form| Some(&form.writes).filter(|flags| !flags.is_empty()));
    let is_written_here =
        written.is_some_and(|written| flag.names.iter().any(|name| written.has(name)));
    let uses = [
        (flag.is(FlagRole::Reads) && !is_written_here, Operand::Read),
        (flag.is(FlagRole::Writes) || is_written_here, Operand::Write),
        (flag.is(FlagRole::Names), Operand::Name),
        (flag.is(FlagRole::Urls), Operand::Url),
        (is_opaque || may_be_operand, Operand::Other),
    ];
    uses.into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, kind)| by_flag(value.clone(), kind))
        .collect()
}
