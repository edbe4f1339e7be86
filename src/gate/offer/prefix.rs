//! The prefix of a command: its words through the subcommand, task or script.

use super::Choice;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Breadth, Effect, FlagRole, Operand};
use crate::analysis::catalog::table::{OPEN_SUBCOMMANDS, PLAIN_VERBS, REHEARSAL_FLAGS};
use crate::analysis::command::arg::{Arg, shown_from};
use crate::analysis::command::names;
use crate::analysis::command::options::is_program;
use crate::analysis::command::verbs::{
    DEEPEST_VERB, is_subcommand, {self},
};
use crate::analysis::part::command::{Command, is_harmless, is_system_program};
use crate::analysis::split::Split;
use crate::rule::Rule;
use crate::rule::condition::{DOES, EFFECT};
use crate::rule::does::Does;
use crate::rule::pattern::Pattern;

struct Prefix {
    words: Vec<Arg>,
    has_risky_forms: bool,
}

/// `None` where only the exact command may be offered. The classes are pinned, since other words may change them.
pub(super) fn choice(command: &Command, split: &Split<'_>, catalog: &Catalog) -> Option<Choice> {
    let Prefix {
        words,
        has_risky_forms,
    } = bare(command, split, catalog)?;
    let words: Vec<_> = command
        .assignments
        .iter()
        .filter(|assignment| !is_harmless(assignment))
        .chain(&words)
        .collect();
    if !words
        .iter()
        .all(|word| word.is_known() && word.glob.is_none())
    {
        return None;
    }
    let text = shown_from(words, split.view.home());
    let mut rule = Rule::command(Pattern::escape(&text) + " *")
        .ok()?
        .with(DOES, Pattern::any_word(command.does.names()));
    // A risky form is `unknown` too, so there the class alone does not leave it out.
    if has_risky_forms && command.does.has(Does::UNKNOWN) {
        rule = rule.with(
            EFFECT,
            Pattern::any_word([Effect::Ordinary.as_str()].into_iter()),
        );
    }
    Some(Choice {
        label: format!(
            "any {}{text}",
            if has_risky_forms { "ordinary " } else { "" }
        ),
        rule,
        width: super::Width::Broad,
    })
}

pub fn breadth(command: &Command) -> Option<Breadth> {
    command
        .options
        .form(|form| form.offer)
        .or(command.options.entry()?.offer)
}

fn bare(command: &Command, split: &Split<'_>, catalog: &Catalog) -> Option<Prefix> {
    let (options, program) = (&command.options, command.args.first()?);
    let is_exact_only = matches!(breadth(command), Some(Breadth::Exact | Breadth::Operands))
        && command.inner_start.is_none();
    // A prefix would wave every unknown flag of a build through, and some of those run other programs.
    let hides_a_form = command.has_unknowns
        && command.own_does.has(Does::BUILDS | Does::COMMITS)
        && !options.entries.is_empty();
    let is_grave = (command.does | command.may_do).has(Does::GRAVE) || command.is_fetched;
    let is_risky = command.effect == Effect::Risky && options.flag(FlagRole::Rehearses).is_none();
    if is_risky || is_grave || hides_a_form || command.reads_code || is_exact_only {
        return None;
    }
    let has_risky_forms = options.entry().is_some_and(|entry| entry.has_risky_forms());
    let through = |end: usize| -> Vec<Arg> {
        let args = names::canonical(&command.args, options);
        let kept = args
            .iter()
            .enumerate()
            .take(end)
            .skip(1)
            .filter(|(at, _)| !command.is_decoration(*at));
        let name = if is_system_program(&program.text) {
            Arg::literal(command.program())
        } else {
            program.clone()
        };
        [name]
            .into_iter()
            .chain(kept.map(|(_, arg)| arg.clone()))
            .collect()
    };
    if let (Some(start), [inner]) = (command.inner_start, command.inner.as_slice()) {
        let inner = split.parts.get(*inner)?.command()?;
        // The inner words must stand in the wrapper's own line as they are.
        let prefix = bare(inner, split, catalog).filter(|prefix| {
            prefix
                .words
                .iter()
                .zip(&inner.args)
                .all(|(word, arg)| word.text == arg.text)
        })?;
        return Some(Prefix {
            words: [through(start), prefix.words].concat(),
            has_risky_forms: has_risky_forms || prefix.has_risky_forms,
        });
    }
    let end = match options.entry() {
        _ if !command.inner.is_empty() => return None,
        Some(_) => catalogued_end(command, catalog)?,
        None => unknown_end(command, catalog)?,
    };
    let rehearses = |at: &usize| {
        options
            .flags
            .iter()
            .any(|flag| flag.span.end == at + 1 && flag.is(FlagRole::Rehearses))
            || command
                .args
                .get(*at)
                .is_some_and(|word| REHEARSAL_FLAGS.contains(&word.text))
    };
    let words = through(
        (end..command.args.len())
            .rfind(rehearses)
            .map_or(end, |at| at + 1),
    );
    let is_open_ended = options.entry().is_none()
        && words
            .last()
            .is_some_and(|last| OPEN_SUBCOMMANDS.contains(&last.text));
    (!is_open_ended).then_some(Prefix {
        words,
        has_risky_forms: has_risky_forms && command.effect != Effect::Risky,
    })
}

/// How many arguments the prefix takes.
fn catalogued_end(command: &Command, catalog: &Catalog) -> Option<usize> {
    let (options, entry) = (&command.options, command.options.entry()?);
    if let Some((verb, _)) = verbs::of_family(&command.args, options) {
        return Some(verb + 1);
    }
    let first = options
        .operands
        .first()
        .filter(|(at, _)| command.args.get(*at).is_some_and(|word| word.text != "-"));
    let has_subcommands = (catalog.has_subcommands(&options.name)
        || !entry.adds.is_empty()
        || !entry.verbs.is_empty())
        && entry.operands.is_none()
        && entry.does.is_none();
    let names_task = breadth(command) == Some(Breadth::Task)
        || options.operand_kinds().is_some_and(|kinds| {
            kinds
                .kinds()
                .iter()
                .any(|kind| kind.takes_the_rest() || *kind == Operand::Task)
        });
    if names_task || (has_subcommands && breadth(command).is_none()) {
        let (at, kind) = first?;
        let end = if matches!(kind, Operand::Task | Operand::Key) || breadth(command).is_some() {
            at + 1
        } else {
            through_the_verb(&command.args, at + usize::from(*kind == Operand::Script)).max(at + 1)
        };
        // After an unknown flag, the first operand may only be that flag's value.
        return (!options.flags.iter().any(|flag| {
            flag.may_take_next()
                && flag.span.end == *at
                && !flag.names.iter().all(|name| name.starts_with("--no-"))
        }))
        .then_some(end);
    }
    // A reading tool that asks does so for a flag, a variable or a secret that a prefix would wave through for good.
    let only_reads = entry.base_effect() == Effect::ReadOnly && breadth(command).is_none();
    let writes_operands = entry.operands.as_ref().is_some_and(|kinds| {
        kinds
            .kinds()
            .iter()
            .any(|kind| matches!(kind, Operand::Write | Operand::Into))
    });
    let has_assignments = !command.assignments.iter().all(is_harmless);
    if only_reads && !writes_operands && (command.has_unknowns || !has_assignments) {
        return None;
    }
    Some(options.subcommands.last().map_or(1, |at| at + 1))
}

/// Where the words end that may be groups and their verb, from `start` on.
fn through_the_verb(args: &[Arg], start: usize) -> usize {
    let mut end = start;
    for word in args
        .iter()
        .skip(start)
        .take(DEEPEST_VERB)
        .take_while(|word| is_subcommand(word) && word.text.len() > 1)
    {
        end += 1;
        if PLAIN_VERBS.contains(&word.text) || word.text.contains(':') {
            break;
        }
    }
    end
}

fn unknown_end(command: &Command, catalog: &Catalog) -> Option<usize> {
    let holds_command = |arg: &Arg| {
        arg.text
            .split_whitespace()
            .next()
            .is_some_and(|first| is_program(crate::rule::words::base_name(first), catalog))
    };
    let words = command.args.get(1..)?;
    let is_handed_command = words.iter().take(4).any(holds_command)
        || words.iter().any(|arg| arg.text == "--")
        || words
            .iter()
            .any(|arg| arg.text.contains(' ') && holds_command(arg));
    let is_project_script = command
        .args
        .first()
        .is_some_and(|program| !is_system_program(&program.text));
    match words {
        _ if is_handed_command || command.is_fed_text => None,
        [] => is_project_script.then_some(1),
        [first, ..] if is_subcommand(first) => Some(through_the_verb(&command.args, 1).max(2)),
        // A flag may hide the subcommand, so the prefix runs through the last word that could be it.
        [first, ..] if first.text.starts_with('-') && !is_project_script => {
            let mut plain = words
                .iter()
                .enumerate()
                .filter(|(_, arg)| is_subcommand(arg))
                .map(|(at, _)| at);
            let (one, two) = (plain.next(), plain.next());
            Some(
                two.filter(|two| Some(two - 1) == one)
                    .or(one)
                    .map_or(2, |at| at + 2),
            )
        }
        _ => Some(1),
    }
}
