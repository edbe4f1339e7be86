//! Patterns as automata, to compare the texts that they match.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;

use crate::rule::pattern::Pattern;
use crate::rule::wildcard::{
    Token, {self},
};

const AUTOMATON_BYTES: usize = 1 << 20;
const PAIRS_IN_ONE_SEARCH: usize = 20_000;
/// For one run of the analysis. Past it, every answer is "unknown".
const PAIRS_IN_ALL: usize = 300_000;
/// The bytes that an example is made of, in the order of preference.
const READABLE: &[u8] =
    b"xabcdefghijklmnopqrstuvwyz0123456789 -/.:_=@,+%~ABCDEFGHIJKLMNOPQRSTUVWXYZ|&;<>()[]{}*?$!#'\"\\^`";

type Dfa = dense::DFA<Vec<u32>>;

#[derive(Default)]
pub struct Automata {
    built: RefCell<HashMap<String, Option<Rc<Dfa>>>>,
    pairs_seen: std::cell::Cell<usize>,
}

/// A regex for the whole of each text that `pattern` matches. In a command, a last ` *` may be missing.
pub fn language(pattern: &Pattern, is_command: bool) -> String {
    let glob = match pattern {
        Pattern::Regex(regex) => return format!("(?s:.*)(?:{})(?s:.*)", regex.source()),
        Pattern::List(_) => {
            return pattern
                .items()
                .iter()
                .map(|item| format!("(?:{})", language(item, is_command)))
                .collect::<Vec<_>>()
                .join("|");
        }
        Pattern::Glob(glob) => glob.as_str(),
    };
    let (glob, end) = glob
        .strip_suffix(" *")
        .filter(|_| is_command)
        .map_or((glob, ""), |bare| (bare, "(?: .*)?"));
    let piece = |token| match token {
        Token::Char(c) => format!("\\x{{{:x}}}", u32::from(c)),
        Token::Star => ".*".to_owned(),
        Token::Any => ".".to_owned(),
        Token::Class(class) => {
            let (negation, members) = class
                .strip_prefix('!')
                .map_or(("", class), |members| ("^", members));
            let member = |c: char| {
                if c == '-' {
                    "-".to_owned()
                } else {
                    format!("\\x{{{:x}}}", u32::from(c))
                }
            };
            format!(
                "[{negation}{}]",
                members.chars().map(member).collect::<String>()
            )
        }
    };
    format!(
        "(?s:{}{end})",
        wildcard::tokens(glob).map(piece).collect::<String>()
    )
}

impl Automata {
    /// `None` for what an automaton cannot express, such as look-around, or only at too great a size.
    fn get(&self, language: &str) -> Option<Rc<Dfa>> {
        let build = || {
            let limit = Some(AUTOMATON_BYTES);
            let config = dense::Config::new()
                .start_kind(StartKind::Anchored)
                .match_kind(regex_automata::MatchKind::All)
                .accelerate(false);
            let config = config
                .dfa_size_limit(limit)
                .determinize_size_limit(limit)
                .unicode_word_boundary(true);
            let nfa = regex_automata::nfa::thompson::Config::new().nfa_size_limit(limit);
            dense::Builder::new()
                .configure(config)
                .thompson(nfa)
                .build(language)
                .ok()
                .map(Rc::new)
        };
        self.built
            .borrow_mut()
            .entry(language.to_owned())
            .or_insert_with(build)
            .clone()
    }

    /// True only when it is certain that `outer` matches every text that `inner` does.
    pub fn includes(&self, outer: &str, inner: &str) -> bool {
        let every_byte: Vec<_> = (0..=u8::MAX).collect();
        outer == inner || self.search(inner, outer, false, &every_byte) == Some(None)
    }

    /// A short, readable text that both match.
    pub fn example(&self, left: &str, right: &str) -> Option<String> {
        self.search(left, right, true, READABLE)?
    }

    /// A shortest text that `left` matches, and that `right` matches or not as wanted. The outer `None` is "unknown".
    fn search(
        &self,
        left: &str,
        right: &str,
        in_right: bool,
        alphabet: &[u8],
    ) -> Option<Option<String>> {
        if self.pairs_seen.get() > PAIRS_IN_ALL {
            return None;
        }
        let (left, right) = (self.get(left)?, self.get(right)?);
        let first = |dfa: &Dfa| {
            dfa.start_state(&start::Config::new().anchored(Anchored::Yes))
                .ok()
        };
        let accepts = |dfa: &Dfa, state: StateID| dfa.is_match_state(dfa.next_eoi_state(state));
        // An example has no leading, doubled or trailing space, so the last byte is part of the state.
        let start = (first(&left)?, first(&right)?, in_right);
        let (mut seen, mut queue) = (
            HashSet::from([start]),
            VecDeque::from([(start, Vec::new())]),
        );
        let mut classes = HashSet::new();
        let is_new_class = |byte: &&u8| {
            classes.insert((
                left.byte_classes().get(**byte),
                right.byte_classes().get(**byte),
                **byte == b' ',
            ))
        };
        let alphabet: Vec<_> = alphabet.iter().filter(is_new_class).copied().collect();
        while let Some(((a, b, after_space), text)) = queue.pop_front() {
            self.pairs_seen.set(self.pairs_seen.get() + 1);
            if left.is_quit_state(a) || right.is_quit_state(b) || seen.len() > PAIRS_IN_ONE_SEARCH {
                return None;
            } else if !after_space && accepts(&left, a) && accepts(&right, b) == in_right {
                return Some(Some(String::from_utf8_lossy(&text).into_owned()));
            }
            for byte in alphabet
                .iter()
                .copied()
                .filter(|byte| !(after_space && *byte == b' '))
            {
                let next = (
                    left.next_state(a, byte),
                    right.next_state(b, byte),
                    in_right && byte == b' ',
                );
                let is_hopeless =
                    left.is_dead_state(next.0) || (in_right && right.is_dead_state(next.1));
                if !is_hopeless && seen.insert(next) {
                    queue.push_back((next, [text.as_slice(), &[byte]].concat()));
                }
            }
        }
        Some(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(pattern: &str) -> String {
        language(&Pattern::parse(pattern.to_owned()).unwrap(), true)
    }

    #[test]
    fn inclusion_is_decided_or_left_open() {
        let includes =
            |outer, inner| Automata::default().includes(&command(outer), &command(inner));
        assert!(
            includes("git *", "git push *")
                && includes("git *", "git")
                && includes("re:^git", "git [a-c]?")
        );
        assert!(!includes("git push *", "git *") && !includes("git *", "git*"));
        assert!(!includes("re:^(?!x)", "git *"));
    }

    #[test]
    fn an_example_lies_in_both() {
        let example = |left, right| Automata::default().example(&command(left), &command(right));
        assert_eq!(
            example("git push *", "* --force").as_deref(),
            Some("git push --force")
        );
        assert_eq!(example("git *", "npm *"), None);
    }
}
