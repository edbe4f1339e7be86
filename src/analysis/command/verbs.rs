//! Classes that follow from a name: a family's verb, a task, an unknown subcommand, a statement for a database.

use super::arg::Arg;
use super::options::Options;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Operand, Trait};
use crate::analysis::catalog::table::{
    Words, {self},
};
use crate::rule::does::Does;
use crate::rule::wildcard;
use crate::rule::words::base_name;

/// Words that may name a group before the verb comes.
pub const DEEPEST_VERB: usize = 4;
const LONGEST_NAME: usize = 64;

/// `db:dropAll` is `-db-drop-all-`.
pub fn pieces(name: &str) -> String {
    let (mut pieces, mut last) = (String::from("-"), '-');
    for c in name.chars().take(LONGEST_NAME).chain(['-']) {
        let starts_piece = !c.is_alphanumeric() || (c.is_uppercase() && last.is_lowercase());
        if starts_piece && !pieces.ends_with('-') {
            pieces.push('-');
        }
        pieces.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        last = c;
    }
    pieces
}

fn classes(pieces: &str, lists: &[(Words, Does)]) -> Does {
    lists
        .iter()
        .map(|(list, does)| does.when(list.contains(pieces)))
        .sum()
}

/// For a subcommand or an MCP tool that the catalog does not know.
pub fn of_verb(name: &str) -> Does {
    let lists = [
        (table::DESTROYING_VERBS, Does::DESTROYS),
        (table::RELEASING_VERBS, Does::RELEASES),
    ];
    Some(pieces(name))
        .filter(|pieces| !table::LOOKING_NAMES.contains(pieces))
        .map_or(Does::NOTHING, |pieces| classes(&pieces, &lists))
}

/// For the name of a task or a script.
pub fn of_task(name: &str) -> Does {
    let lists = [
        (table::DESTROYING_TASKS, Does::DESTROYS),
        (table::RELEASING_TASKS, Does::RELEASES),
        (table::SHARING_TASKS, Does::SHARES),
        (table::UNCLEAR_TASKS, Does::UNKNOWN),
    ];
    let pieces = pieces(name);
    if table::CHECKING_TASKS.contains(&pieces) {
        Does::NOTHING
    } else {
        classes(&pieces, &lists)
    }
}

/// A script's own name, and the subcommand that it is given.
pub fn of_script(words: &[Arg]) -> Does {
    let Some((script, rest)) = words.split_first() else {
        return Does::NOTHING;
    };
    let stem = base_name(&script.text)
        .split('.')
        .next()
        .unwrap_or_default();
    of_task(stem)
        | rest
            .iter()
            .take(2)
            .take_while(|word| is_subcommand(word))
            .map(|word| of_task(&word.text))
            .sum()
}

pub fn is_subcommand(word: &Arg) -> bool {
    word.text.len() <= LONGEST_NAME
        && word.text.starts_with(|c: char| c.is_ascii_lowercase())
        && word
            .text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte))
}

/// A guess may tighten, and never loosens.
pub fn guess(args: &[Arg], options: &Options, catalog: &Catalog) -> Does {
    let operands = options.given(args);
    let tasks = operands
        .clone()
        .filter(|(task, kind)| *kind == Operand::Task && !task.text.contains('='));
    let script = options
        .rest()
        .filter(|(_, kind)| *kind == Operand::Script && !options.has_flag("-c"));
    let mut does = tasks.map(|(task, _)| of_task(&task.text)).sum::<Does>()
        | script
            .and_then(|(at, _)| args.get(at..))
            .map_or(Does::NOTHING, of_script);

    let lacks_subcommand = |entry: &crate::analysis::catalog::program::Program| {
        entry.operands.is_none()
            && entry.does.is_none()
            && (catalog.has_subcommands(&options.name) || !entry.adds.is_empty())
    };
    if options.entry().is_none_or(lacks_subcommand) && of_family(args, options).is_none() {
        let words = operands
            .map(|(word, _)| word)
            .filter(|word| is_subcommand(word))
            .take(DEEPEST_VERB);
        let words = words.take_while(|word| !table::PLAIN_VERBS.contains(&word.text));
        does |= words.map(|word| of_verb(&word.text)).sum();
    }
    if options.has(Trait::Uploads) {
        let is_remote = |(word, _): (&Arg, _)| {
            word.text
                .split('/')
                .next()
                .is_some_and(|start| start.contains(':'))
        };
        let operands = options.given(args);
        does |= Does::EXPOSES.when(
            operands.clone().last().is_some_and(is_remote) && !operands.into_iter().all(is_remote),
        );
    }
    if options.has(Trait::Database) {
        does |= args
            .iter()
            .skip(1)
            .map(|word| of_statements(&word.text))
            .sum();
        does |= of_statements(
            &options
                .given(args)
                .map(|(word, _)| word.text.as_str())
                .collect::<Vec<_>>()
                .join(" "),
        );
    }
    does
}

/// Where the verb of `aws`, `gcloud` and their kin stands, and its class.
pub fn of_family(args: &[Arg], options: &Options) -> Option<(usize, Does)> {
    let verbs = &options.entries.first()?.verbs;
    if verbs.is_empty()
        || options
            .entry()
            .is_some_and(|entry| entry.does.is_some() || entry.operands.is_some())
    {
        return None;
    }
    let places = options
        .subcommands
        .iter()
        .copied()
        .chain(options.operands.iter().map(|(at, _)| *at));
    let words: Vec<_> = places
        .take(2 * DEEPEST_VERB)
        .filter_map(|at| Some((at, args.get(at)?)))
        .collect();
    words
        .iter()
        .zip(words.iter().skip(1))
        .find_map(|((_, group), (at, verb))| {
            let both = format!("{}:{}", group.text, verb.text);
            let fits = |glob: &str| {
                wildcard::matches(
                    glob,
                    if glob.contains(':') {
                        &both
                    } else {
                        &verb.text
                    },
                )
            };
            let (does, _) = verbs.iter().find(|(_, globs)| globs.words().any(fits))?;
            // After an unknown flag or a run-time word, it may be a value and no verb.
            let is_sure = words
                .iter()
                .take_while(|(own, _)| own <= at)
                .all(|(_, word)| is_subcommand(word))
                && !options
                    .flags
                    .iter()
                    .any(|flag| flag.span.start < *at && flag.may_take_next());
            (is_sure || !does.has(Does::EVERYDAY)).then_some((*at, *does))
        })
}

pub fn of_statements(text: &str) -> Does {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let text = words.fold(String::from("-"), |text, word| {
        text + &word.to_lowercase() + "-"
    });
    Does::DESTROYS.when(table::DESTROYING_STATEMENTS.contains(&text))
}
