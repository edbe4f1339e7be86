//! What a list is indexed by: the tool, the program and the next word or two.
//!
//! A part must have a key of every entry that might fit it. A property test holds that to the plain walk.

use std::borrow::Cow;

use super::entry::Entry;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Operand, Style};
use crate::analysis::part::command::{Command, LetterCase};
use crate::analysis::part::{Part, Value};
use crate::analysis::split::Split;
use crate::rule::words::base_name;
use crate::text::lower_case;
use crate::verdict::Verdict;

/// Two texts may share a key. That only costs a comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    const ANY_TOOL: Self = Self(0);

    fn tool(name: &str) -> Self {
        Self::ANY_TOOL.then(name)
    }

    fn then(self, word: &str) -> Self {
        let mix = |hash: u64, c: char| (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01b3);
        Self(lower_case(word).chars().chain([' ']).fold(self.0, mix))
    }
}

/// A program under its own name, whatever its folder, case or alias.
struct Program<'a> {
    name: Cow<'a, str>,
    key: Key,
    catalog: &'a Catalog,
}

impl<'a> Program<'a> {
    fn new(spelling: &'a str, catalog: &'a Catalog) -> Self {
        let name = match lower_case(base_name(spelling)) {
            Cow::Borrowed(spelling) => Cow::Borrowed(catalog.command_name(spelling)),
            Cow::Owned(spelling) => Cow::Owned(catalog.command_name(&spelling).to_owned()),
        };
        Self {
            key: Key::tool("exec").then(&name),
            name,
            catalog,
        }
    }

    /// The denies and asks whose second word is `word`, or another name for it.
    fn stops_at(&self, word: &str) -> Key {
        self.key
            .then(self.catalog.command_name(&format!("{} {word}", self.name)))
    }

    fn may_abbreviate(&self, word: &str) -> bool {
        let spelling = format!("{} {word}", self.name);
        self.catalog.completed(&spelling).is_some() && !self.catalog.knows(&spelling)
    }

    /// True when a word after `second` is an operand, which has no other names.
    fn is_last_subcommand(&self, second: &str) -> bool {
        !self.catalog.has_subcommands(
            self.catalog
                .command_name(&format!("{} {second}", self.name)),
        )
    }

    /// Every entry that is filed under the program alone, and every allow that starts with these words.
    fn and_allows<'w>(&self, mut words: impl Iterator<Item = &'w str>) -> [Key; 3] {
        let second = self.key.then(words.next().unwrap_or_default());
        [
            self.key,
            second,
            second.then(words.next().unwrap_or_default()),
        ]
    }

    /// Every deny and ask that is filed under a second word.
    fn all_stops(&self) -> Key {
        self.key.then("*")
    }
}

fn is_plain(word: &str) -> bool {
    !word.is_empty()
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/+".contains(&byte))
}

pub fn of_entry(entry: &Entry, catalog: &Catalog) -> impl Iterator<Item = Key> + use<> {
    let mut words = entry
        .command()
        .and_then(|pattern| pattern.glob())
        .unwrap_or_default()
        .split([' ']);
    let program = words
        .next()
        .filter(|word| is_plain(word))
        .map(|word| Program::new(word, catalog));
    let alone = |key| [Some(key), None, None];
    let keys = match (program, words.next().filter(|word| is_plain(word))) {
        _ if entry.tool.contains('*') => alone(Key::ANY_TOOL),
        (None, _) => alone(Key::tool(&entry.tool)),
        (Some(program), Some(second)) if entry.verdict == Verdict::Allow => {
            let key = program.key.then(second);
            alone(
                words
                    .next()
                    .filter(|third| is_plain(third))
                    .map_or(key, |third| key.then(third)),
            )
        }
        (Some(program), Some(second))
            if !second.starts_with('-') && !program.may_abbreviate(second) =>
        {
            let is_name = |word: &&str| {
                is_plain(word) && !word.starts_with(['-', '+']) && !word.contains('/')
            };
            let stops = program.stops_at(second);
            match words
                .next()
                .filter(is_name)
                .filter(|_| program.is_last_subcommand(second))
            {
                Some(third) => [stops.then(third), stops.then("*"), program.all_stops()].map(Some),
                None => [Some(stops), Some(program.all_stops()), None],
            }
        }
        (Some(program), _) => alone(program.key),
    };
    keys.into_iter().flatten()
}

/// The keys of every entry that might cover the whole call.
pub fn of_whole(split: &Split<'_>, catalog: &Catalog) -> Vec<Key> {
    [Key::tool(&split.tool)]
        .into_iter()
        .chain(
            split
                .line
                .into_iter()
                .flat_map(|line| of_line(line, catalog)),
        )
        .collect()
}

/// The keys of every entry that might fit `part`.
pub fn of_part(part: &Part, split: &Split<'_>, catalog: &Catalog) -> Vec<Key> {
    let mut keys = vec![Key::ANY_TOOL, Key::tool(&part.tool)];
    for value in part.values() {
        if let Value::Line { spellings, .. } = value {
            let lines = spellings.iter().map(String::as_str).chain(split.line);
            keys.extend(lines.flat_map(|line| of_line(line, catalog)));
        }
    }
    // An allow for a wrapper covers the inner command that it names.
    let lineage = std::iter::successors(Some(part), |part| split.parts.get(part.parent?));
    for command in lineage
        .map_while(Part::command)
        .flat_map(Command::under_every_name)
    {
        let program = Program::new(command.program(), catalog);
        let later = command
            .args
            .iter()
            .map(|arg| arg.text.as_str())
            .enumerate()
            .skip(1);
        keys.extend(program.and_allows(later.clone().map(|(_, word)| word)));
        keys.extend(
            program.and_allows(
                later
                    .filter(|(at, _)| !command.is_decoration(*at))
                    .map(|(_, word)| word),
            ),
        );
        for same in &command.same {
            let mut words = same
                .iter()
                .enumerate()
                .filter(|(at, _)| same.len() != command.args.len() || !command.is_decoration(*at))
                .map(|(_, word)| word.text.as_str());
            let program = Program::new(words.next().unwrap_or_default(), catalog);
            keys.extend(program.and_allows(words));
        }
        match sure_subcommand(command) {
            Some(subcommand) => {
                let stops = program.stops_at(subcommand);
                keys.push(stops);
                if has_only_plain_operands(command) {
                    keys.extend(
                        command
                            .args
                            .iter()
                            .flat_map(|arg| arg.text.split(' '))
                            .map(|word| stops.then(word)),
                    );
                } else {
                    keys.push(stops.then("*"));
                }
            }
            None => {
                let name = command.plain_program();
                let plain = Program::new(&name, catalog);
                keys.extend([program.all_stops(), plain.key, plain.all_stops()]);
            }
        }
    }
    keys
}

/// The keys for text that is matched as it stands.
fn of_line(line: &str, catalog: &Catalog) -> [Key; 7] {
    let mut words = line.split(' ');
    let program = Program::new(words.next().unwrap_or_default(), catalog);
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

/// The subcommand, if that is all that the second word of a deny or ask could stand for. Elsewhere the word may be
/// a path, a URL or a flag without a dash, and each of those has many spellings.
fn sure_subcommand(command: &Command) -> Option<&str> {
    let options = &command.options;
    let is_sure = command.case == LetterCase::Counts
        && !options.has_hidden_flags
        && !options.is_guessed
        && command.plain_program() == command.program()
        && options
            .entries
            .iter()
            .all(|entry| entry.style != Style::Bundled)
        && options
            .flags
            .iter()
            .flat_map(|flag| &flag.names)
            .all(|name| name.starts_with('-'));
    options
        .name
        .split(' ')
        .nth(1)
        .filter(|_| is_sure && !options.subcommands.is_empty())
}

/// True when a deny or ask can see each operand in one spelling only.
fn has_only_plain_operands(command: &Command) -> bool {
    let has_spellings =
        |kind: Operand| kind.is_file() || matches!(kind, Operand::Url | Operand::Script);
    command
        .args
        .iter()
        .all(|arg| arg.is_known() && !arg.splits && arg.glob.is_none())
        && !command
            .options
            .operands
            .iter()
            .any(|(_, kind)| has_spellings(*kind))
}
