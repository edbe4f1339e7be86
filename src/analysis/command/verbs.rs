//! Classes that follow from a name: a family's verb, a task, an unknown subcommand, a statement for
//! a database.

use indexmap::IndexMap;

use super::arg::Arg;
use super::options::Options;
use crate::analysis::catalog::flags::WordList;
use crate::analysis::catalog::program::{FlagRole, Operand, Trait};
use crate::analysis::catalog::table::Words;
use crate::analysis::catalog::{Catalog, table};
use crate::analysis::secret::is_sensitive_variable;
use crate::rule::does::Does;
use crate::rule::wildcard;
use crate::rule::words::base_name;
use crate::text::up_to;

/// Words that may name a group before the verb comes.
pub const DEEPEST_VERB: usize = 4;
const LONGEST_NAME: usize = 64;

/// `db:dropAll` is `-db-drop-all-`.
pub fn pieces(name: &str) -> String {
    let mut pieces = String::from("-");
    let mut last = '-';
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

/// The class of each list that has the name, unless it is among the `harmless` ones.
fn classes(name: &str, harmless: Words, lists: &[(Words, Does)]) -> Does {
    let pieces = pieces(name);
    let mut found = Does::empty();
    if harmless.contains(&pieces) {
        return found;
    }
    for (list, does) in lists {
        if list.contains(&pieces) {
            found |= *does;
        }
    }
    found
}

/// For a subcommand or an MCP tool that the catalog does not know.
pub fn of_verb(name: &str) -> Does {
    let lists = [
        (table::DESTROYING_VERBS, Does::DESTROYS),
        (table::RELEASING_VERBS, Does::RELEASES),
    ];
    classes(name, table::LOOKING_NAMES, &lists)
}

/// For the name of a task or a script.
pub fn of_task(name: &str) -> Does {
    let lists = [
        (table::DESTROYING_TASKS, Does::DESTROYS),
        (table::RELEASING_TASKS, Does::RELEASES),
        (table::SHARING_TASKS, Does::SHARES),
        (table::UNCLEAR_TASKS, Does::UNKNOWN),
    ];
    let mut does = classes(name, table::CHECKING_TASKS, &lists);
    // Gradle puts a module in front, as in `:api:release`.
    if name.starts_with(':')
        && let Some((_, task)) = name.rsplit_once(':')
    {
        does |= classes(task, table::CHECKING_TASKS, &lists);
    }
    does
}

/// A script's own name, and the subcommand that it is given.
pub fn of_script(words: &[Arg]) -> Does {
    let Some((script, rest)) = words.split_first() else {
        return Does::empty();
    };
    let mut does = of_task(up_to(base_name(&script.text), &['.']));
    for word in rest.iter().take(2).take_while(|word| is_subcommand(word)) {
        does |= of_task(&word.text);
    }
    does
}

pub fn is_subcommand(word: &Arg) -> bool {
    word.text.len() <= LONGEST_NAME
        && word.text.starts_with(|c: char| c.is_ascii_lowercase())
        && word
            .text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte))
}

/// The classes that a command's names suggest. A guess may tighten, and never loosens.
pub fn guess(args: &[Arg], options: &Options, catalog: &Catalog) -> Does {
    let mut does = Does::empty();
    let mut operands = Vec::new();
    for (word, kind) in options.given(args) {
        operands.push(word);
        if kind == Operand::Task && !word.text.contains('=') {
            does |= of_task(&word.text);
        }
    }
    for names in options.values(FlagRole::Task) {
        for name in names.text.split([',', ';', ' ']) {
            does |= of_task(name);
        }
    }
    if options.has_in_this_form(Trait::PrintsVariables)
        && operands
            .iter()
            .any(|name| is_sensitive_variable(&name.text))
    {
        does |= Does::EXPOSES;
    }
    if let Some(at) = options.script_file() {
        does |= of_script(args.get(at..).unwrap_or_default());
    }
    if has_an_unknown_subcommand(args, options, catalog) {
        does |= of_subcommands(&operands);
    }
    if options.has(Trait::Uploads) && sends_files_away(&operands) {
        does |= Does::EXPOSES;
    }
    if options.has(Trait::Database) {
        for word in args.iter().skip(1) {
            does |= of_statements(&word.text);
        }
        let statement: Vec<_> = operands.iter().map(|word| word.text.as_str()).collect();
        does |= of_statements(&statement.join(" "));
    }
    does
}

fn has_an_unknown_subcommand(args: &[Arg], options: &Options, catalog: &Catalog) -> bool {
    let Some(entry) = options.entry() else {
        return true;
    };
    let expects_one = catalog.has_subcommands(&options.name) || !entry.adds.is_empty();
    entry.is_only_a_group() && expects_one && of_family(args, options).is_none()
}

fn of_subcommands(operands: &[&Arg]) -> Does {
    let mut does = Does::empty();
    for word in operands
        .iter()
        .filter(|word| is_subcommand(word))
        .take(DEEPEST_VERB)
    {
        if table::PLAIN_VERBS.contains(&word.text) {
            break;
        }
        does |= of_verb(&word.text);
    }
    does
}

/// True when the destination is `host:path`, and some source is not.
fn sends_files_away(operands: &[&Arg]) -> bool {
    let is_remote = |word: &&Arg| up_to(&word.text, &['/']).contains(':');
    operands.last().is_some_and(is_remote) && !operands.iter().all(is_remote)
}

/// Where the verb of `aws`, `gcloud` and their kin stands, and its class.
pub fn of_family(args: &[Arg], options: &Options) -> Option<(usize, Does)> {
    let verbs = &options.entries.first()?.verbs;
    if verbs.is_empty() || !options.entry()?.is_only_a_group() {
        return None;
    }
    let operands = options.operands.iter().map(|(at, _)| at);
    let mut places = options
        .subcommands
        .iter()
        .chain(operands)
        .take(2 * DEEPEST_VERB);
    let mut group = args.get(*places.next()?)?;
    let mut are_all_names = is_subcommand(group);
    for &at in places {
        let verb = args.get(at)?;
        are_all_names &= is_subcommand(verb);
        if let Some(does) = class_of_verb(verbs, &group.text, &verb.text) {
            // After an unknown flag or a run-time word, it may be a value and no verb.
            let follows_an_unknown_flag = options
                .flags
                .iter()
                .any(|flag| flag.span.start < at && flag.may_take_next());
            let is_sure = are_all_names && !follows_an_unknown_flag;
            if is_sure || !does.intersects(Does::EVERYDAY) {
                return Some((at, does));
            }
        }
        group = verb;
    }
    None
}

fn class_of_verb(verbs: &IndexMap<Does, WordList>, group: &str, verb: &str) -> Option<Does> {
    let both = format!("{group}:{verb}");
    for (does, globs) in verbs {
        for glob in globs.words() {
            let name = if glob.contains(':') { &both } else { verb };
            if wildcard::matches(glob, name) {
                return Some(*does);
            }
        }
    }
    None
}

pub fn of_statements(text: &str) -> Does {
    let mut pieces = String::from("-");
    for word in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
        if !word.is_empty() {
            pieces.push_str(&word.to_lowercase());
            pieces.push('-');
        }
    }
    if table::DESTROYING_STATEMENTS.contains(&pieces) {
        Does::DESTROYS
    } else {
        Does::empty()
    }
}
