//! The keys by which a part finds, in an indexed list, every entry that might match it.

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Operand, Style};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::{Invocation, LetterCase};
use crate::analysis::part::{Part, Value};
use crate::analysis::split::Split;
use crate::policy::keys::{Key, ProgramKeys};

/// For the entries that might match the whole call.
pub fn of_whole(split: &Split<'_>, catalog: &Catalog) -> Vec<Key> {
    let mut keys = vec![Key::tool(&split.tool)];
    if let Some(line) = split.line {
        keys.extend(of_line(line, catalog));
    }
    keys
}

pub fn of_part(part: &Part, split: &Split<'_>, catalog: &Catalog) -> Vec<Key> {
    let mut keys = vec![Key::ANY_TOOL, Key::tool(&part.tool)];
    for value in part.values() {
        if let Value::Line { spellings, .. } = value {
            for line in spellings.iter().map(String::as_str).chain(split.line) {
                keys.extend(of_line(line, catalog));
            }
        }
    }
    // An allow for a wrapper extends to the inner command that it names, so the wrappers' keys
    // count too.
    let mut next = Some(part);
    while let Some(part) = next
        && let Some(command) = part.command()
    {
        for typed in command.under_every_name() {
            let program = ProgramKeys::new(typed.program(), catalog);
            keys.extend(program.and_allows(later_words(&typed.args)));
            keys.extend(program.and_allows(later_words(typed.undecorated(&typed.args))));
            keys.extend(of_stops(typed, &program, catalog));
        }
        for words in &command.names.equivalent {
            let program = ProgramKeys::new(words.first().map_or("", |first| &first.text), catalog);
            keys.extend(program.and_allows(later_words(command.typed.undecorated(words))));
        }
        next = split.parent_of(part);
    }
    keys
}

fn later_words<'a>(args: impl IntoIterator<Item = &'a Arg>) -> impl Iterator<Item = &'a str> {
    args.into_iter().skip(1).map(|arg| arg.text.as_str())
}

/// For the denies and asks that name this command's program.
fn of_stops(typed: &Invocation, program: &ProgramKeys<'_>, catalog: &Catalog) -> Vec<Key> {
    let Some(subcommand) = sure_subcommand(typed) else {
        let name = typed.plain_program();
        let plain = ProgramKeys::new(&name, catalog);
        return vec![program.all_stops(), plain.alone, plain.all_stops()];
    };
    let stops = program.stops_at(subcommand);
    if !has_only_plain_operands(typed) {
        return vec![stops, stops.then("*")];
    }
    let mut keys = vec![stops];
    for arg in &typed.args {
        keys.extend(arg.text.split(' ').map(|word| stops.then(word)));
    }
    keys
}

/// For text that is matched as it stands.
fn of_line(line: &str, catalog: &Catalog) -> [Key; 7] {
    let mut words = line.split(' ');
    let program = ProgramKeys::new(words.next().unwrap_or_default(), catalog);
    let [alone, allows, longer_allows] = program.and_allows(words.clone());
    let stops = program.stops_at(words.next().unwrap_or_default());
    let longer_stops = stops.then(words.next().unwrap_or_default());
    [
        Key::ANY_TOOL,
        Key::tool("exec"),
        alone,
        allows,
        longer_allows,
        stops,
        longer_stops,
    ]
}

/// The subcommand, if that is all that the second word of a deny or ask could stand for. Elsewhere
/// the word may be a path, a URL or a flag without a dash, and each of those has many spellings.
fn sure_subcommand(typed: &Invocation) -> Option<&str> {
    let options = &typed.options;
    let mut flag_names = options.flags.iter().flat_map(|flag| &flag.names);
    let is_sure = !options.subcommands.is_empty()
        && typed.case == LetterCase::Counts
        && !options.has_hidden_flags
        && !options.is_guessed
        && typed.plain_program() == typed.program()
        && options
            .entries
            .iter()
            .all(|entry| entry.style != Style::Bundled)
        && flag_names.all(|name| name.starts_with('-'));
    if is_sure {
        options.name.split(' ').nth(1)
    } else {
        None
    }
}

/// True when a deny or ask can see each operand in one spelling only.
fn has_only_plain_operands(typed: &Invocation) -> bool {
    let has_spellings =
        |kind: Operand| kind.is_file() || matches!(kind, Operand::Url | Operand::Script);
    typed
        .args
        .iter()
        .all(|arg| arg.is_known() && !arg.splits && arg.glob.is_none())
        && !typed
            .options
            .operands
            .iter()
            .any(|(_, kind)| has_spellings(*kind))
}
