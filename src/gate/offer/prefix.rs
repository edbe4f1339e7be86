//! The prefix of a command: its words through the subcommand, task or script.

use super::choice::{Choice, Width};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Breadth, Effect, FlagRole, Operand, Program, Trait};
use crate::analysis::catalog::table::{
    OPEN_SUBCOMMANDS, OTHER_VERBS, PLAIN_VERBS, REHEARSAL_FLAGS,
};
use crate::analysis::command::arg::{Arg, shown_from, with_program};
use crate::analysis::command::invocation::{Invocation, is_system_program};
use crate::analysis::command::options::{Flag, is_program};
use crate::analysis::command::verbs::{DEEPEST_VERB, is_subcommand};
use crate::analysis::command::{names, verbs};
use crate::analysis::part::Part;
use crate::analysis::part::command::Command;
use crate::analysis::split::Split;
use crate::gate::matching::Matcher;
use crate::rule::Rule;
use crate::rule::condition::Condition;
use crate::rule::does::Does;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::text::up_to;
use crate::world::zone::Zone;

/// The first words of a command, which an offer follows with ` *`.
struct Prefix {
    words: Vec<Arg>,
    has_risky_forms: bool,
}

/// `None` where only the exact command may be offered. The classes are pinned, since other words
/// may change them.
pub(super) fn choice(command: &Command, part: &Part, matcher: &Matcher<'_>) -> Option<Choice> {
    let split = matcher.split;
    let prefix = prefix_of(command, split, matcher.catalog)?;
    let mut words = command.typed.notable_assignments();
    words.extend(&prefix.words);
    if words
        .iter()
        .any(|word| !word.is_known() || word.glob.is_some())
    {
        return None;
    }
    let text = shown_from(words, split.view.home());
    let does = command.effects.does;
    let mut rule = Rule::command(Pattern::escape(&text) + " *").ok()?;
    rule = rule.with(Condition::Does, Pattern::any_word(&does.names()));
    // A risky form is `unknown` too, so there the class alone does not leave it out.
    if prefix.has_risky_forms && does.contains(Does::UNKNOWN) {
        rule = rule.with(
            Condition::Effect,
            Pattern::from_glob(Effect::Ordinary.as_str()),
        );
    }
    let mut label = if prefix.has_risky_forms {
        format!("any ordinary {text}")
    } else {
        format!("any {text}")
    };
    if !command.targets.is_empty() {
        if command.targets.iter().any(|target| target.contains(HOLE)) {
            return None;
        }
        label += &format!(" to {}", command.targets.join(", "));
        rule = rule.with(Condition::To, any_of(&command.targets));
    }
    if writes_what_it_is_told_to(command) && !part.place.is_remote() {
        rule = rule.with(
            Condition::Writes,
            any_of(&places_to_write(command, part, matcher)?),
        );
    }
    Some(Choice {
        label,
        rule,
        width: Width::Broad,
    })
}

fn any_of(values: &[String]) -> Pattern {
    Pattern::any_of(
        values
            .iter()
            .map(|value| Pattern::from_glob(Pattern::escape(value)))
            .collect(),
    )
}

/// A build is kept in the project by its class already.
fn writes_what_it_is_told_to(command: &Command) -> bool {
    let options = &command.typed.options;
    let takes_files = options
        .operand_kinds()
        .iter()
        .any(|kind| matches!(kind, Operand::Write | Operand::Edit | Operand::Into));
    let takes_a_folder = options
        .entry()
        .is_some_and(|entry| !entry.writes.is_empty())
        && command.effects.own_does.contains(Does::UNKNOWN);
    (takes_files || takes_a_folder) && !command.effects.own_does.contains(Does::BUILDS)
}

/// The project, the temporary folders, and any other repository in which it writes now. `None` if
/// it writes elsewhere.
fn places_to_write(command: &Command, part: &Part, matcher: &Matcher<'_>) -> Option<Vec<String>> {
    let mut places = vec![
        Zone::Project.as_str().to_owned(),
        Zone::Temp.as_str().to_owned(),
    ];
    for place in matcher.places_written(command, part) {
        let place = place.filter(|place| place != Zone::Other.as_str())?;
        if !places.contains(&place) {
            places.push(place);
        }
    }
    Some(places)
}

pub fn breadth(command: &Command) -> Option<Breadth> {
    let options = &command.typed.options;
    options.form(|form| form.offer).or(options.entry()?.offer)
}

fn prefix_of(command: &Command, split: &Split<'_>, catalog: &Catalog) -> Option<Prefix> {
    let typed = &command.typed;
    if typed.args.is_empty() || needs_the_exact_command(command) {
        return None;
    }
    let entry = typed.options.entry();
    let has_risky_forms = entry.is_some_and(Program::has_risky_forms);
    if let (Some(start), [inner]) = (command.runs.inner_start, command.runs.inner.as_slice()) {
        let inner = split.parts.get(*inner)?.command()?;
        let prefix = prefix_of(inner, split, catalog)?;
        // A grant for a wrapper could not keep the inner command's target.
        if !inner.targets.is_empty() || writes_what_it_is_told_to(inner) {
            return None;
        }
        // The inner words must stand in the wrapper's own line as they are.
        if prefix
            .words
            .iter()
            .zip(&inner.typed.args)
            .any(|(word, arg)| word.text != arg.text)
        {
            return None;
        }
        let mut words = first_words(typed, start);
        words.extend(
            prefix
                .words
                .into_iter()
                .skip(usize::from(typed.options.has(Trait::EntersWorkspace))),
        );
        return Some(Prefix {
            words,
            has_risky_forms: has_risky_forms || prefix.has_risky_forms,
        });
    }
    let end = match entry {
        _ if !command.runs.inner.is_empty() => return None,
        Some(entry) => catalogued_end(command, entry, catalog)?,
        None => unknown_end(command, catalog)?,
    };
    let last_rehearsal = (end..typed.args.len()).rfind(|at| rehearses_at(typed, *at));
    let words = first_words(typed, last_rehearsal.map_or(end, |at| at + 1));
    if entry.is_none() && OPEN_SUBCOMMANDS.contains(&words.last()?.text) {
        return None;
    }
    Some(Prefix {
        words,
        has_risky_forms: has_risky_forms && command.effects.effect != Effect::Risky,
    })
}

fn needs_the_exact_command(command: &Command) -> bool {
    let effects = &command.effects;
    let options = &command.typed.options;
    let is_listed_so = matches!(breadth(command), Some(Breadth::Exact | Breadth::Operands))
        && command.runs.inner_start.is_none();
    // A prefix would let every unknown flag of a build through, and some of those run other
    // programs.
    let is_an_unknown_form = effects.has_unknowns
        && effects.own_does.intersects(Does::BUILDS | Does::COMMITS)
        && !options.entries.is_empty();
    let is_grave = (effects.does | effects.may_do).intersects(Does::GRAVE) || effects.is_fetched;
    let is_risky = effects.effect == Effect::Risky && options.flag(FlagRole::Rehearses).is_none();
    is_listed_so || is_an_unknown_form || is_grave || is_risky || command.runs.reads_code
}

/// The first `count` arguments, under their own names and without decoration.
fn first_words(typed: &Invocation, count: usize) -> Vec<Arg> {
    let mut args = names::canonical(&typed.args, &typed.options);
    if is_system_program(typed.program_path()) {
        args = with_program(typed.program(), &args);
    }
    let mut words = Vec::new();
    for (at, arg) in args.into_iter().enumerate().take(count) {
        if at == 0 || !typed.is_decoration(at) {
            words.push(arg);
        }
    }
    words
}

/// True when a flag such as `--dry-run` ends with this argument. The prefix must keep it.
fn rehearses_at(typed: &Invocation, at: usize) -> bool {
    let mut flags = typed.options.flags.iter();
    flags.any(|flag| flag.span.end == at + 1 && flag.is(FlagRole::Rehearses))
        || typed
            .args
            .get(at)
            .is_some_and(|word| REHEARSAL_FLAGS.contains(&word.text))
}

/// How many arguments the prefix takes.
fn catalogued_end(command: &Command, entry: &Program, catalog: &Catalog) -> Option<usize> {
    let Invocation { args, options, .. } = &command.typed;
    if let Some((verb, _)) = verbs::of_family(args, options) {
        return Some(verb + 1);
    }
    let expects_a_subcommand = entry.is_only_a_group()
        && (catalog.has_subcommands(&options.name)
            || !entry.adds.is_empty()
            || !entry.verbs.is_empty());
    let takes_a_task = options
        .operand_kinds()
        .iter()
        .any(|kind| kind.takes_the_rest() || *kind == Operand::Task);
    let is_listed = breadth(command).is_some();
    if takes_a_task
        || breadth(command) == Some(Breadth::Task)
        || (expects_a_subcommand && !is_listed)
    {
        return end_of_task(command);
    }
    // A reading tool that asks does so for a flag, a variable or a secret that a prefix would let
    // through for good.
    let writes_operands = entry
        .operand_kinds()
        .iter()
        .any(|kind| matches!(kind, Operand::Write | Operand::Into));
    let only_reads = entry.base_effect() == Effect::ReadOnly && !is_listed && !writes_operands;
    let asks_for_its_variables =
        !command.typed.notable_assignments().is_empty() && !command.effects.has_unknowns;
    if only_reads && !asks_for_its_variables {
        None
    } else {
        Some(options.after_subcommands())
    }
}

/// Through the first operand, which names a task, a script or an unknown subcommand.
fn end_of_task(command: &Command) -> Option<usize> {
    let Invocation { args, options, .. } = &command.typed;
    let &(at, kind) = options.operands.first()?;
    // After an unknown flag, the first operand may only be that flag's value.
    let may_take_it = |flag: &Flag| {
        let is_a_switch = flag.names.iter().all(|name| name.starts_with("--no-"));
        flag.may_take_next() && flag.span.end == at && !is_a_switch
    };
    if args.get(at)?.text == "-" || options.flags.iter().any(may_take_it) {
        return None;
    }
    if matches!(kind, Operand::Task | Operand::Key) || breadth(command).is_some() {
        return Some(at + 1);
    }
    if kind == Operand::Script {
        Some(through_the_subcommands(args, at + 1))
    } else {
        through_the_verb(args, at)
    }
}

/// Where the words end that may be groups and their verb, from `start` on.
fn through_the_subcommands(args: &[Arg], start: usize) -> usize {
    let mut end = start;
    for word in args.iter().skip(start).take(DEEPEST_VERB) {
        if !is_subcommand(word) || word.text.len() == 1 {
            break;
        }
        end += 1;
        if is_a_verb(word) {
            break;
        }
    }
    end
}

/// As `through_the_subcommands`, but `None` if the last of them is no verb, and so may be a group.
fn through_the_verb(args: &[Arg], start: usize) -> Option<usize> {
    let end = through_the_subcommands(args, start);
    Some(end).filter(|end| *end > start && args.get(end - 1).is_some_and(is_a_verb))
}

/// `list`, `list-users` and `db:seed` are. `users` is not.
fn is_a_verb(word: &Arg) -> bool {
    let first = up_to(&word.text, &['-', '_']);
    word.text.contains(':') || PLAIN_VERBS.contains(first) || OTHER_VERBS.contains(first)
}

/// How many arguments the prefix takes, for a program that the catalog does not know.
fn unknown_end(command: &Command, catalog: &Catalog) -> Option<usize> {
    let args = &command.typed.args;
    let (program, words) = args.split_first()?;
    if command.is_fed_text || is_handed_a_command(words, catalog) {
        return None;
    }
    // A program that is installed elsewhere may have subcommands, although its path names it.
    let is_a_script = !is_system_program(&program.text)
        && (command.effects.own_does.intersects(Does::BUILDS)
            || base_name(&program.text).contains('.'));
    match words.first() {
        _ if is_a_script => Some(through_the_subcommands(args, 1)),
        Some(first) if first.text.starts_with('-') => end_after_flags(args),
        _ => through_the_verb(args, 1),
    }
}

fn is_handed_a_command(words: &[Arg], catalog: &Catalog) -> bool {
    for (index, word) in words.iter().enumerate() {
        let first = word.text.split_whitespace().next().unwrap_or_default();
        let may_be_one = index < 4 || word.text.contains(' ');
        if word.text == "--" || (may_be_one && is_program(base_name(first), catalog)) {
            return true;
        }
    }
    false
}

/// A word right after a flag may be that flag's value, so it does not count as the verb.
fn end_after_flags(args: &[Arg]) -> Option<usize> {
    let may_take_a_value = |word: &Arg| word.text.starts_with('-') && !word.text.contains('=');
    let is_an_operand = |at: &usize| {
        args.get(*at)
            .is_some_and(|word| !word.text.starts_with('-'))
            && !args.get(at - 1).is_some_and(may_take_a_value)
    };
    through_the_verb(args, (1..args.len()).find(is_an_operand)?)
}
