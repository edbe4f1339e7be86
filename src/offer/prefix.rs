//! The prefix of a command: its words through the subcommand, task or script.

use super::Choice;
use crate::command::arg::{Arg, shown};
use crate::part::command::{Command, is_harmless, is_system_program};
use crate::profile::Profiles;
use crate::profile::program::{Breadth, Effect, Operand};
use crate::profile::table::{COMMON_SUBCOMMANDS, OPEN_SUBCOMMANDS};
use crate::rule::pattern::Pattern;
use crate::rule::{EFFECT, Rule};
use crate::split::Split;

pub struct Prefix {
    words: Vec<Arg>,
    has_risky_forms: bool,
}

impl Prefix {
    pub(super) fn choice(self) -> Option<Choice> {
        let text = shown(&self.words);
        let effect = self.has_risky_forms.then(|| (EFFECT, Effect::Ordinary.as_str().to_owned()));
        let rule = Rule::new("exec", [("command", Pattern::escape(&text) + " *")].into_iter().chain(effect)).ok()?;
        Some(Choice {
            label: format!("any {}{text}", if self.has_risky_forms { "ordinary " } else { "" }),
            rule,
            width: super::Width::Broad,
        })
    }
}

pub fn breadth(command: &Command) -> Option<Breadth> {
    command.options.form(|form| form.offer).or(command.options.entry()?.offer)
}

/// `None` where only the exact command may be offered.
pub fn of(command: &Command, split: &Split<'_>, profiles: &Profiles) -> Option<Prefix> {
    let mut prefix = bare(command, split, profiles)?;
    prefix.words.splice(..0, command.assignments.iter().filter(|assignment| !is_harmless(assignment)).cloned());
    prefix.words.iter().all(|word| word.is_known() && word.glob.is_none()).then_some(prefix)
}

fn bare(command: &Command, split: &Split<'_>, profiles: &Profiles) -> Option<Prefix> {
    let (options, program) = (&command.options, command.args.first()?);
    let is_exact_only =
        matches!(breadth(command), Some(Breadth::Exact | Breadth::Operands)) && command.inner_start.is_none();
    if command.effect == Effect::Risky || command.reads_code || is_exact_only {
        return None;
    }
    let has_risky_forms = options.entry().is_some_and(|entry| entry.has_risky_forms());
    let through = |end: usize| -> Vec<Arg> {
        let kept = command.args.iter().enumerate().take(end).skip(1).filter(|(at, _)| !command.is_decoration(*at));
        let name = if is_system_program(&program.text) { Arg::literal(command.program()) } else { program.clone() };
        [name].into_iter().chain(kept.map(|(_, arg)| arg.clone())).collect()
    };
    if let (Some(start), [inner]) = (command.inner_start, command.inner.as_slice()) {
        let inner = split.parts.get(*inner)?.command()?;
        // The inner words must stand in the wrapper's own line as they are.
        let prefix = bare(inner, split, profiles)
            .filter(|prefix| prefix.words.iter().zip(&inner.args).all(|(word, arg)| word.text == arg.text))?;
        return Some(Prefix {
            words: [through(start), prefix.words].concat(),
            has_risky_forms: has_risky_forms || prefix.has_risky_forms,
        });
    }
    let end = match options.entry() {
        _ if !command.inner.is_empty() => return None,
        Some(_) => catalogued_end(command, profiles)?,
        None => unknown_end(command, profiles)?,
    };
    let words = through(end);
    let is_open_ended =
        options.entry().is_none() && words.last().is_some_and(|last| OPEN_SUBCOMMANDS.contains(&last.text));
    (!is_open_ended).then_some(Prefix { words, has_risky_forms })
}

/// How many arguments the prefix takes.
fn catalogued_end(command: &Command, profiles: &Profiles) -> Option<usize> {
    let (options, entry) = (&command.options, command.options.entry()?);
    let first = options.operands.first().filter(|(at, _)| command.args.get(*at).is_some_and(|word| word.text != "-"));
    let has_subcommands = profiles.has_subcommands(&options.name) && entry.operands.is_none();
    let names_task = breadth(command) == Some(Breadth::Task)
        || options.operand_kinds().is_some_and(|kinds| kinds.kinds().iter().any(|kind| kind.takes_the_rest()));
    if names_task || (has_subcommands && breadth(command).is_none()) {
        let (at, _) = first?;
        // After an unknown flag, the first operand may only be that flag's value.
        return (!options.flags.iter().any(|flag| {
            flag.may_take_next() && flag.span.end == *at && !flag.names.iter().all(|name| name.starts_with("--no-"))
        }))
        .then_some(at + 1);
    }
    // A reading tool that asks does so for a flag, a variable or a secret that a prefix would wave through for good.
    let only_reads = entry.base_effect() == Effect::ReadOnly && breadth(command).is_none();
    let writes_operands = entry
        .operands
        .as_ref()
        .is_some_and(|kinds| kinds.kinds().iter().any(|kind| matches!(kind, Operand::Write | Operand::Into)));
    let has_assignments = !command.assignments.iter().all(is_harmless);
    if only_reads && !writes_operands && (command.has_unknowns || !has_assignments) {
        return None;
    }
    Some(options.subcommands.last().map_or(1, |at| at + 1))
}

fn unknown_end(command: &Command, profiles: &Profiles) -> Option<usize> {
    let is_program =
        |word: &str| profiles.program(profiles.command_name(word)).is_some() && !COMMON_SUBCOMMANDS.contains(word);
    let holds_command = |arg: &Arg| {
        arg.text.split_whitespace().next().is_some_and(|first| is_program(crate::rule::words::base_name(first)))
    };
    let is_subcommand = |arg: &Arg| {
        let is_shaped = arg.text.starts_with(|c: char| c.is_ascii_lowercase())
            && arg.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte));
        is_shaped && arg.text.len() <= 32
    };
    let words = command.args.get(1..)?;
    let is_handed_command = words.iter().take(4).any(holds_command)
        || words.iter().any(|arg| arg.text == "--")
        || words.iter().any(|arg| arg.text.contains(' ') && holds_command(arg));
    let is_project_script = command.args.first().is_some_and(|program| !is_system_program(&program.text));
    match words {
        _ if is_handed_command || command.is_fed_text => None,
        [] => is_project_script.then_some(1),
        [first, second, ..]
            if is_subcommand(first)
                && second.text.len() > 1
                && second.text.bytes().all(|byte| byte.is_ascii_lowercase()) =>
        {
            Some(3)
        }
        [first, ..] if is_subcommand(first) => Some(2),
        // A flag may hide the subcommand, so the prefix runs through the last word that could be it.
        [first, ..] if first.text.starts_with('-') && !is_project_script => {
            let mut plain = words.iter().enumerate().filter(|(_, arg)| is_subcommand(arg)).map(|(at, _)| at);
            let (one, two) = (plain.next(), plain.next());
            Some(two.filter(|two| Some(two - 1) == one).or(one).map_or(2, |at| at + 2))
        }
        _ => Some(1),
    }
}
