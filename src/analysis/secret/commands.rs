//! Secrets that their place in a command gives away.

use std::collections::HashSet;

use super::lexer::{
    Command, Word, {self},
};
use super::names::{is_secret_name, may_be_value};
use super::{Span, text};
use crate::analysis::catalog::table::{LAUNCHERS, SECRET_PLACES};
use crate::rule::words::{base_name, is_name};

/// Lines inside words, as in `ssh host 'sh -c "..."'`.
const DEEPEST: usize = 4;
/// Words after a launcher among which the launched program is looked for.
const LONGEST_LAUNCH: usize = 64;

#[derive(Default)]
struct Found<'w> {
    spans: Vec<Span>,
    /// Variables that stand where a secret belongs.
    variables: HashSet<&'w str>,
}

pub fn find(line: &str, depth: usize) -> Vec<Span> {
    let (commands, inner) = lexer::split(line);
    find_in(&commands, &inner, depth)
}

pub fn find_in(commands: &[Command], inner: &[Word], depth: usize) -> Vec<Span> {
    let mut found = Found::default();
    let feeders = [None].into_iter().chain(commands.iter().map(Some));
    for (command, feeder) in commands.iter().zip(feeders) {
        let reads_secret = found.by_program(&command.words) | found.by_names(&command.words);
        if reads_secret {
            command.input.iter().for_each(|word| found.hide(word, 0));
            feeder
                .filter(|_| command.is_piped)
                .into_iter()
                .for_each(|feeder| found.output_of(feeder));
        } else if command.outputs.iter().any(|file| {
            is_secret_name(base_name(&file.text).trim_end_matches(".txt"))
                && !base_name(&file.text)
                    .trim_start_matches('.')
                    .trim_end_matches(".txt")
                    .contains('.')
        }) {
            found.output_of(command);
        }
    }
    for word in commands
        .iter()
        .flat_map(|command| command.words.iter().chain(&command.input))
        .chain(inner)
    {
        if let Some((name, _)) = word
            .text
            .split_once('=')
            .filter(|(name, _)| found.variables.contains(name))
        {
            found.hide(word, name.len() + 1);
        }
        let is_line = depth < DEEPEST && word.text.contains([' ', '\n']);
        let within = text::find(&word.text).into_iter().chain(
            is_line
                .then(|| find(&word.text, depth + 1))
                .into_iter()
                .flatten(),
        );
        found
            .spans
            .extend(within.flat_map(|span| word.written(span)));
    }
    found.spans
}

impl<'w> Found<'w> {
    /// From byte `from` on.
    fn hide(&mut self, word: &'w Word, from: usize) {
        let value = word.text.get(from..).unwrap_or_default();
        self.variables.extend(
            value
                .strip_prefix('$')
                .map(|name| name.trim_matches(['{', '}']))
                .filter(|name| is_name(name)),
        );
        // A password may start with a bracket, which in looser places would mark a pattern.
        if may_be_value(
            value
                .trim_start_matches(['[', '(', '|', '{'])
                .get(..)
                .filter(|_| !value.starts_with("{{"))
                .unwrap_or_default(),
        ) {
            self.spans
                .extend(word.written(from..from + value.find("$(").unwrap_or(value.len())));
        }
    }

    fn output_of(&mut self, command: &'w Command) {
        let prints = command
            .words
            .first()
            .is_some_and(|program| ["echo", "printf", "yes"].contains(&program.text.as_str()));
        let printed = command
            .words
            .iter()
            .skip(1)
            .filter(|word| prints && !word.text.starts_with('-'));
        printed
            .chain(&command.input)
            .for_each(|word| self.hide(word, 0));
    }

    /// What flags, assignments and settings say by their names. True when one says that a secret comes on standard input.
    fn by_names(&mut self, words: &'w [Word]) -> bool {
        let (mut sets, mut has_named_one, mut reads_secret) = (false, false, false);
        let is_sudo = words.first().is_some_and(|word| word.text == "sudo");
        for (index, word) in words.iter().enumerate() {
            let (name, attached) = word
                .text
                .split_once('=')
                .map_or((word.text.as_str(), None), |(name, value)| {
                    (name, Some(value))
                });
            let is_flag = name.starts_with('-');
            let is_plain = name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c))
                && !name.contains("::");
            let is_secret = is_plain
                && (is_secret_name(base_name(name))
                    || (has_named_one && ["--value", "--body"].contains(&name)));
            let next = words
                .get(index + 1)
                .filter(|next| !next.text.starts_with('-'));
            match (attached, next) {
                // With a blank in it, an argument may be a script that starts with an assignment.
                (Some(value), _)
                    if is_secret
                        && (index == 0 || is_flag || !value.contains([';', '&', '\n'])) =>
                {
                    self.hide(word, name.len() + 1)
                }
                (None, Some(next))
                    if is_secret
                        && (is_flag || sets)
                        && !(next.text.contains('=')
                            && ["--secret", "--cookie"].contains(&name)) =>
                {
                    self.hide(next, 0)
                }
                _ => {}
            }
            sets |= index < 5
                && ["set", "config", "setenv", "setx", "env:set", "config:set"].contains(&name);
            sets &= !["get", "--get", "unset", "--unset"].contains(&name);
            has_named_one |= is_secret || attached.is_some_and(is_secret_name);
            reads_secret |= is_flag
                && (name
                    .strip_suffix("-stdin")
                    .or(name.strip_suffix("-fd"))
                    .or(name.strip_prefix("--with-"))
                    .is_some_and(is_secret_name)
                    || (is_sudo && index < 3 && name == "-S"));
        }
        reads_secret
    }

    /// What `rules/secrets.yaml` says. True when the program reads a secret from standard input.
    fn by_program(&mut self, words: &'w [Word]) -> bool {
        let start = words
            .iter()
            .take_while(|word| {
                word.text
                    .split_once('=')
                    .is_some_and(|(name, _)| is_name(name))
            })
            .count();
        let is_launcher = words
            .get(start)
            .is_some_and(|word| LAUNCHERS.contains(base_name(&word.text)));
        let is_listed = |name: &str| {
            SECRET_PLACES.find(name).is_some() || SECRET_PLACES.has_prefix(&format!("{name} "))
        };
        let mut reads_secret = false;
        for (index, program) in
            words
                .iter()
                .enumerate()
                .skip(start)
                .take(if is_launcher { LONGEST_LAUNCH } else { 1 })
        {
            // In `docker run mysql:8` or `find -name mysql`, the word is an image or a value.
            let is_value = index > start
                && words.get(start).is_some_and(|first| first.text == "find")
                && words
                    .get(index - 1)
                    .is_some_and(|flag| !flag.text.starts_with("-exec"));
            let is_named = index > start
                && words.get(index - 1).is_some_and(|flag| {
                    ["--name", "-h", "--hostname", "--network"].contains(&flag.text.as_str())
                });
            let (mut name, mut rest) = (
                base_name(&program.text).trim_end_matches(".exe").to_owned(),
                words.get(index + 1..).unwrap_or_default(),
            );
            let arguments = rest;
            while !is_value && !is_named && is_listed(&name) {
                let places: String = SECRET_PLACES
                    .find(&name)
                    .and_then(|(_, entry)| SECRET_PLACES.decode(entry).ok())
                    .unwrap_or_default();
                reads_secret |= places.split(' ').any(|place| place == "<");
                places
                    .split_whitespace()
                    .for_each(|place| self.at_place(place, arguments, rest));
                let Some(at) = rest
                    .iter()
                    .take(8)
                    .position(|word| is_listed(&format!("{name} {}", word.text)))
                else {
                    break;
                };
                name = format!("{name} {}", rest.get(at).map_or("", |word| &word.text));
                rest = rest.get(at + 1..).unwrap_or_default();
            }
        }
        reads_secret
    }

    /// `rest` holds the arguments after the subcommand.
    fn at_place(&mut self, place: &str, arguments: &'w [Word], rest: &'w [Word]) {
        let mark = place
            .chars()
            .next_back()
            .filter(|mark| ":%/,>=".contains(*mark));
        let place = place.trim_end_matches([':', '%', '/', ',', '>', '=']);
        let values = match place.strip_prefix('#') {
            Some(which) => operands(which, rest)
                .into_iter()
                .map(|word| (word, 0))
                .collect(),
            None => values_of(place, arguments),
        };
        for (word, from) in values {
            let value = word.text.get(from..).unwrap_or_default();
            let skipped = mark
                .map_or(Some(0), |mark| value.find(mark).map(|at| at + 1))
                .filter(|_| may_be_value(value) || value.starts_with(['$', '{']));
            // `curl -u TOKEN:` has its secret first.
            match value
                .strip_suffix(':')
                .filter(|user| mark == Some(':') && may_be_value(user))
            {
                Some(user) => self.spans.extend(word.written(from..from + user.len())),
                None => skipped
                    .into_iter()
                    .for_each(|skipped| self.hide(word, from + skipped)),
            }
        }
    }
}

fn operands<'w>(which: &str, words: &'w [Word]) -> Vec<&'w Word> {
    let mut operands = words.iter().filter(|word| !word.text.starts_with('-'));
    let has_batch_flag = words
        .iter()
        .any(|word| word.text.starts_with('-') && word.text.contains('b'));
    let first = which
        .trim_end_matches('.')
        .parse::<usize>()
        .unwrap_or(1)
        .saturating_sub(1);
    match which {
        "last?" if !has_batch_flag => Vec::new(),
        "last" | "last?" => operands.next_back().into_iter().collect(),
        _ => operands
            .skip(first)
            .take(if which.ends_with("..") { usize::MAX } else { 1 })
            .collect(),
    }
}

/// Each word that holds a value of the flag, and the byte at which the value starts.
fn values_of<'w>(place: &str, words: &'w [Word]) -> Vec<(&'w Word, usize)> {
    let (flag, is_attached_only) = place
        .strip_suffix('+')
        .map_or((place, false), |flag| (flag, true));
    let letter = flag.strip_prefix('-').filter(|letter| letter.len() == 1);
    let value = |(index, word): (usize, &'w Word)| {
        let text = word.text.as_str();
        let ends_cluster = letter.is_some_and(|letter| {
            text.len() <= 6
                && text.ends_with(letter)
                && text
                    .strip_prefix('-')
                    .is_some_and(|letters| letters.chars().all(|c| c.is_ascii_alphabetic()))
        });
        if text == flag
            || (!flag.starts_with('-') && text.eq_ignore_ascii_case(flag))
            || (ends_cluster && !text.starts_with(flag))
        {
            return words
                .get(index + 1)
                .filter(|next| !is_attached_only && !next.text.starts_with('-'))
                .map(|next| (next, 0));
        }
        let attached = text.strip_prefix(flag)?;
        let is_marked = attached.starts_with(['=', ':']);
        (is_marked || letter.is_some() || is_attached_only)
            .then_some((word, flag.len() + usize::from(is_marked)))
    };
    words.iter().enumerate().filter_map(value).collect()
}
