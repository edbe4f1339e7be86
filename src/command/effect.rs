//! What a command does, as far as its flags and operands tell.

use super::arg::Arg;
use super::options::Options;
use super::scripts;
use crate::profile::flags::WordList;
use crate::profile::program::{Class, Effect, Language, Operand, Program, Trait};
use crate::rule::wildcard::{Glob, HOLE};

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
}

pub fn assess(args: &[Arg], options: &Options) -> Assessment {
    let mut found = Assessment { effect: Effect::Ordinary, is_guess: false, has_unknowns: true, is_about: false };
    let Some(entry) = options.entry() else { return found };
    if is_about(args, options, entry) {
        return Assessment { effect: Effect::ReadOnly, has_unknowns: false, is_about: true, ..found };
    }
    let takes_any_flag = entry.safe.has("*");
    let form = options.form(|form| form.effect);
    let mut effects = vec![form.unwrap_or(entry.base_effect())];
    let risky_operands = if form == Some(Effect::ReadOnly) { &WordList::default() } else { &entry.risky_operands };
    let has_hidden_flags = options.has_hidden_flags && !takes_any_flag;
    found.has_unknowns = has_hidden_flags || (!takes_any_flag && options.flags.iter().any(|flag| !flag.is_listed));
    let mut may_be_risky = has_hidden_flags && entry.has_risky_forms();
    for class in options.flags.iter().flat_map(|flag| &flag.classes) {
        effects.push(match class {
            Class::Risky | Class::Code => Effect::Risky,
            class if class.is_harmless() => Effect::ReadOnly,
            _ => Effect::Ordinary,
        });
    }
    let operands = options.operands.iter().filter_map(|(at, kind)| Some((args.get(*at)?, *kind)));
    for (arg, kind) in operands
        .clone()
        .filter(|(_, kind)| !kind.takes_the_rest() || (*kind == Operand::Script && !entry.has(Trait::Shell)))
    {
        let globs = |list: &WordList| list.words().map(Glob::new).collect::<Vec<_>>();
        if globs(&entry.safe_operands).iter().any(|glob| glob.matches(&arg.text)) && !arg.splits {
            continue;
        }
        let text = if arg.is_number { arg.text.replace(HOLE, "0") } else { arg.text.clone() };
        let is_opaque = matches!(kind, Operand::Other | Operand::Script)
            || (kind == Operand::Name && text.contains(HOLE) && arg.under.is_empty());
        if globs(risky_operands).iter().any(|glob| glob.matches(&text)) {
            effects.push(Effect::Risky);
        } else if is_opaque || globs(&entry.known_operands).iter().any(|glob| glob.could_match(&text)) {
            effects.push(Effect::Ordinary);
        }
        may_be_risky |= globs(risky_operands).iter().any(|glob| glob.could_match(&text));
    }
    let inline = operands.filter(|(_, kind)| *kind == Operand::Inline).map(|(arg, _)| arg);
    let language = entry.language;
    for script in options.values(Class::Script).chain(inline) {
        let text = script.text.replace(HOLE, "1");
        let is_readable = script.is_known() || script.is_number;
        if !language.is_some_and(|language| is_readable && scripts::only_reads(language, &text)) {
            found.has_unknowns = true;
            effects.extend((language != Some(Language::Jq)).then_some(Effect::Risky));
        }
    }
    effects.extend(found.has_unknowns.then_some(Effect::Ordinary));
    let certain = effects.into_iter().max().unwrap_or(Effect::Ordinary);
    found.is_guess = may_be_risky && certain != Effect::Risky;
    found.effect = if may_be_risky { Effect::Risky } else { certain };
    found
}

fn is_about(args: &[Arg], options: &Options, entry: &Program) -> bool {
    let [.., last] = args else { return false };
    let is_generic = matches!(last.text.as_str(), "--help" | "--version") && entry.base_effect() == Effect::ReadOnly;
    let program_has_help =
        last.text == "--help" && options.entries.first().is_some_and(|program| program.about.has("--help"));
    args.len() == options.subcommands.len() + 2 && (entry.about.has(&last.text) || is_generic || program_has_help)
}
