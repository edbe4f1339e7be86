//! The words of a command that name files and URLs, and what it does with each.

use super::arg::Arg;
use super::options::{Flag, Options};
use crate::analysis::catalog::program::{FlagRole, Operand, Trait};

/// A word that names a file or a URL.
pub struct Named {
    pub arg: Arg,
    /// `Other` is a word that may name a file.
    pub kind: Operand,
    pub by: By,
}

/// How a command names a file.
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
    let mut named = Vec::new();
    for flag in &options.flags {
        named.extend(in_flag(flag, args, options));
    }
    for &(at, kind) in &options.operands {
        named.extend(in_operand(at, kind, args, options));
    }
    named.extend(outside_the_operands(args, options));
    named
}

fn in_operand(at: usize, kind: Operand, args: &[Arg], options: &Options) -> Vec<Named> {
    let Some(words @ [arg, ..]) = args.get(at..) else {
        return Vec::new();
    };
    let mut named = Vec::new();
    if kind == Operand::Script {
        for word in words {
            named.push(Named {
                arg: word.clone(),
                kind: Operand::Other,
                by: By::Operand(at),
            });
        }
    } else if !kind.takes_the_rest() {
        let arg = if kind.is_file() {
            from_its_base(arg, at, options)
        } else {
            arg.clone()
        };
        named.push(Named {
            arg,
            kind,
            by: By::Operand(at),
        });
    }
    if kind == Operand::Inline && options.has(Trait::ScriptOrFile) {
        named.push(Named {
            arg: arg.clone(),
            kind: Operand::Read,
            by: By::Chance,
        });
    }
    if matches!(kind, Operand::Edit | Operand::Into)
        && let Some(suffix) = options.values(FlagRole::Suffix).next()
    {
        let backup = arg.with_text(&format!("{}{}", arg.text, suffix.text));
        named.push(Named {
            arg: backup,
            kind: Operand::Write,
            by: By::Default,
        });
    }
    named
}

/// The folder of `cp -t`, or the operand that counts when none is given.
fn outside_the_operands(args: &[Arg], options: &Options) -> Option<Named> {
    let kinds = options.operand_kinds();
    let fetches = kinds.contains(&Operand::Url) || kinds.contains(&Operand::Download);
    if !fetches && let Some(target) = options.values(FlagRole::Target).last() {
        return Some(Named {
            arg: target.clone(),
            kind: Operand::Into,
            by: By::Operand(args.len()),
        });
    }
    let path = options.entry()?.implicit.as_ref()?;
    let kind = *kinds.last()?;
    let counts = if kind == Operand::Into {
        options.operands.len() == 1
    } else {
        // grep reads standard input unless it is recursive; ls reads the folder either way.
        !options.has_a_file_operand() && (options.is_recursive() || kinds.len() == 1)
    };
    if !counts {
        return None;
    }
    Some(Named {
        arg: Arg::literal(path),
        kind,
        by: By::Default,
    })
}

/// In `tar -C dir x`, the operand is `dir/x`.
fn from_its_base(arg: &Arg, at: usize, options: &Options) -> Arg {
    let mut path = arg.clone();
    for flag in options.flags.iter().rev() {
        if flag.is(FlagRole::Base)
            && flag.span.start < at
            && !path.text.starts_with('/')
            && let Some(base) = &flag.value
        {
            path = path.with_text(&format!("{}/{}", base.text, path.text));
        }
    }
    path
}

fn in_flag(flag: &Flag, args: &[Arg], options: &Options) -> Vec<Named> {
    let Some(value) = &flag.value else {
        return Vec::from_iter(attached_path(flag, args));
    };
    let written = options.form(|form| Some(&form.writes).filter(|flags| !flags.is_empty()));
    let is_written_in_this_form =
        written.is_some_and(|written| flag.names.iter().any(|name| written.has(name)));
    let mut kinds = Vec::new();
    if flag.is(FlagRole::Reads) && !is_written_in_this_form {
        kinds.push(Operand::Read);
    }
    if flag.is(FlagRole::Writes) || is_written_in_this_form {
        kinds.push(Operand::Write);
    }
    if flag.is(FlagRole::Names) {
        kinds.push(Operand::Name);
    }
    if flag.is(FlagRole::Urls) {
        kinds.push(Operand::Url);
    }
    if has_an_opaque_value(flag) || may_be_taken_for_operands(flag, options) {
        kinds.push(Operand::Other);
    }
    kinds
        .into_iter()
        .map(|kind| Named {
            arg: value.clone(),
            kind,
            by: By::Flag,
        })
        .collect()
}

/// An unknown flag may have a path attached, as in `-i/path`.
fn attached_path(flag: &Flag, args: &[Arg]) -> Option<Named> {
    if !flag.is_named("-/") && !flag.is_named("-~") {
        return None;
    }
    let path = args.get(flag.span.start)?.text.get(2..)?;
    Some(Named {
        arg: Arg::literal(path),
        kind: Operand::Other,
        by: By::Flag,
    })
}

fn has_an_opaque_value(flag: &Flag) -> bool {
    let is_described = flag.is(FlagRole::Code) || flag.roles.iter().any(|role| role.is_harmless());
    flag.is(FlagRole::Sends) || !is_described
}

/// BSD's programs take a flag that comes after a file, and its value, for two more files.
fn may_be_taken_for_operands(flag: &Flag, options: &Options) -> bool {
    flag.roles == [FlagRole::Safe]
        && flag.span.len() > 1
        && options.is_late(flag)
        && options.has_a_file_operand()
        && !options.is_recursive()
}
