//! The places in a program's arguments that `rules/secrets.yaml` lists as holding a secret.

use super::lexer::Word;
use crate::analysis::catalog::table::{FINDING_PROGRAMS, LAUNCHERS, NAMING_FLAGS, SECRET_PLACES};
use crate::rule::words::base_name;

/// Words after a launcher among which the launched program is looked for.
const LONGEST_LAUNCH: usize = 64;
/// Words among which a subcommand is looked for.
const FARTHEST_SUBCOMMAND: usize = 8;
const MARKS: [char; 6] = [':', '%', '/', ',', '>', '='];

/// One listed place, such as `-p+`, `--user:` or `#2`.
pub struct SecretPlace<'a> {
    /// A flag, or `#` and which operands.
    name: &'a str,
    /// The secret starts only after this character.
    pub mark: Option<char>,
}

impl<'a> SecretPlace<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self {
            name: text.trim_end_matches(MARKS),
            mark: text.chars().next_back().filter(|last| MARKS.contains(last)),
        }
    }

    /// Each word that holds a value of this place, and the byte at which the value starts.
    pub fn values<'w>(
        &self,
        arguments: &'w [Word],
        after_subcommand: &'w [Word],
    ) -> Vec<(&'w Word, usize)> {
        match self.name.strip_prefix('#') {
            Some(which) => operands(which, after_subcommand)
                .into_iter()
                .map(|word| (word, 0))
                .collect(),
            None => values_of_flag(self.name, arguments),
        }
    }

    /// The byte of `value` at which the secret starts.
    pub fn start_in(&self, value: &str) -> Option<usize> {
        match self.mark {
            Some(mark) => Some(value.find(mark)? + 1),
            None => Some(0),
        }
    }
}

/// Where in a command a program may start: at its first word, and behind a launcher at any later
/// one.
pub fn program_starts(words: &[Word]) -> Vec<usize> {
    let Some(first) = words.first() else {
        return Vec::new();
    };
    // PowerShell's `$name = program`.
    let is_assigned =
        first.text.starts_with('$') && words.get(1).is_some_and(|word| word.text == "=");
    let mut starts = vec![if is_assigned { 2 } else { 0 }];
    if !LAUNCHERS.contains(base_name(&first.text)) {
        return starts;
    }
    for (before, start) in words.iter().zip(1..words.len().min(LONGEST_LAUNCH)) {
        // In `docker run --name mysql` or `find -name mysql`, the word is only a value.
        let is_searched_for =
            FINDING_PROGRAMS.contains(&first.text) && !before.text.starts_with("-exec");
        if !is_searched_for && !NAMING_FLAGS.contains(&before.text) {
            starts.push(start);
        }
    }
    starts
}

/// The places of a program and of each subcommand that it is given, each with the words after that
/// subcommand.
pub fn listed_for<'w>(program: &Word, arguments: &'w [Word]) -> Vec<(String, &'w [Word])> {
    let mut name = base_name(&program.text).trim_end_matches(".exe").to_owned();
    name.make_ascii_lowercase();
    let mut rest = arguments;
    let mut listed = Vec::new();
    while is_listed(&name) {
        if let Some((_, entry)) = SECRET_PLACES.find(&name) {
            listed.push((SECRET_PLACES.decode(entry).unwrap_or_default(), rest));
        }
        let longer_names = rest
            .iter()
            .take(FARTHEST_SUBCOMMAND)
            .map(|word| format!("{name} {}", word.text));
        let Some((at, longer)) = longer_names
            .enumerate()
            .find(|(_, longer)| is_listed(longer))
        else {
            break;
        };
        name = longer;
        rest = rest.get(at + 1..).unwrap_or_default();
    }
    listed
}

fn is_listed(name: &str) -> bool {
    SECRET_PLACES.find(name).is_some() || SECRET_PLACES.has_prefix(&format!("{name} "))
}

/// `which` is `2`, `2..`, `last`, or `last?` for the last one if there is a `-b`.
fn operands<'w>(which: &str, words: &'w [Word]) -> Vec<&'w Word> {
    let mut operands = words.iter().filter(|word| !word.is_flag());
    if which == "last?"
        && !words
            .iter()
            .any(|word| word.is_flag() && word.text.contains('b'))
    {
        return Vec::new();
    }
    if which.starts_with("last") {
        return Vec::from_iter(operands.next_back());
    }
    let first = which.trim_end_matches('.').parse::<usize>().unwrap_or(1);
    let count = if which.ends_with("..") { usize::MAX } else { 1 };
    operands.skip(first.saturating_sub(1)).take(count).collect()
}

/// A flag that is listed with `+` takes its value only in the same word.
fn values_of_flag<'w>(listed: &str, words: &'w [Word]) -> Vec<(&'w Word, usize)> {
    let is_attached_only = listed.ends_with('+');
    let flag = listed.strip_suffix('+').unwrap_or(listed);
    let mut values = Vec::new();
    for (index, word) in words.iter().enumerate() {
        if ends_with_flag(&word.text, flag) {
            if let Some(next) = words.get(index + 1)
                && !is_attached_only
                && !next.is_flag()
            {
                values.push((next, 0));
            }
        } else if let Some(attached) = word.text.strip_prefix(flag) {
            if attached.starts_with(['=', ':']) {
                values.push((word, flag.len() + 1));
            } else if letter_of(flag).is_some() || is_attached_only {
                values.push((word, flag.len()));
            }
        }
    }
    values
}

/// True when `word` is the flag, or a short cluster that ends with it.
fn ends_with_flag(word: &str, flag: &str) -> bool {
    if word == flag || (!flag.starts_with('-') && word.eq_ignore_ascii_case(flag)) {
        return true;
    }
    let (Some(letter), Some(cluster)) = (letter_of(flag), word.strip_prefix('-')) else {
        return false;
    };
    cluster.len() <= 5
        && cluster.chars().all(|c| c.is_ascii_alphabetic())
        && cluster.ends_with(letter)
        && !cluster.starts_with(letter)
}

fn letter_of(flag: &str) -> Option<&str> {
    flag.strip_prefix('-').filter(|letter| letter.len() == 1)
}
