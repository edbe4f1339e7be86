//! Patterns as automata, to compare the texts that they match.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;

use crate::analysis::catalog::tool::FieldKind;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::as_regex;

const AUTOMATON_BYTES: usize = 1 << 20;
const PAIRS_IN_ONE_SEARCH: usize = 20_000;
/// For one run of the analysis. Past it, every answer is "unknown".
const PAIRS_IN_ALL: usize = 300_000;
/// The bytes that an example is made of, in the order of preference.
const READABLE: &[u8] =
    b"xabcdefghijklmnopqrstuvwyz0123456789 -/.:_=@,+%~ABCDEFGHIJKLMNOPQRSTUVWXYZ|&;<>()[]{}*?$!#'\"\\^`";

type Dfa = dense::DFA<Vec<u32>>;

/// What a search looks for.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// A readable text that both patterns match.
    InBoth,
    /// Any text that only the first pattern matches.
    OnlyInTheFirst,
}

/// How a search ended.
#[derive(PartialEq)]
enum Found {
    Text(String),
    Nothing,
}

/// Where both automata stand after some text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pair {
    left: StateID,
    right: StateID,
    /// An example has no leading, doubled or trailing space, so this is part of the state.
    is_after_a_space: bool,
}

/// The automata that one run of the lints has built, and how much searching it has done.
#[derive(Default)]
pub struct Automata {
    built: RefCell<HashMap<String, Option<Rc<Dfa>>>>,
    pairs_seen: std::cell::Cell<usize>,
}

/// A regex for the whole of each text that `pattern` matches. In a command, a last ` *` may be
/// missing.
pub fn language(pattern: &Pattern, kind: FieldKind) -> String {
    match pattern {
        Pattern::Regex(regex) => format!("(?s:.*)(?:{})(?s:.*)", regex.source()),
        Pattern::List(_) => {
            let choices: Vec<_> = pattern
                .items()
                .iter()
                .map(|item| format!("(?:{})", language(item, kind)))
                .collect();
            choices.join("|")
        }
        Pattern::Glob(glob) => match glob.as_str().strip_suffix(" *") {
            Some(bare) if kind == FieldKind::Shell => format!("(?s:{}(?: .*)?)", as_regex(bare)),
            _ => format!("(?s:{})", as_regex(glob.as_str())),
        },
    }
}

impl Automata {
    /// `None` for what an automaton cannot express, such as look-around, or only at too great a
    /// size.
    fn get(&self, language: &str) -> Option<Rc<Dfa>> {
        let mut built = self.built.borrow_mut();
        built
            .entry(language.to_owned())
            .or_insert_with(|| build(language))
            .clone()
    }

    /// True only when it is certain that `outer` matches every text that `inner` does.
    pub fn includes(&self, outer: &str, inner: &str) -> bool {
        outer == inner || self.search(inner, outer, Goal::OnlyInTheFirst) == Some(Found::Nothing)
    }

    /// A short, readable text that both match.
    pub fn example(&self, left: &str, right: &str) -> Option<String> {
        match self.search(left, right, Goal::InBoth)? {
            Found::Text(text) => Some(text),
            Found::Nothing => None,
        }
    }

    /// Looks for a shortest text. `None` when the search had to be given up.
    fn search(&self, left: &str, right: &str, goal: Goal) -> Option<Found> {
        if self.pairs_seen.get() > PAIRS_IN_ALL {
            return None;
        }
        let left = self.get(left)?;
        let right = self.get(right)?;
        let wants_both = goal == Goal::InBoth;
        let alphabet = alphabet(&left, &right, goal);
        let start = Pair {
            left: start_of(&left)?,
            right: start_of(&right)?,
            is_after_a_space: wants_both,
        };
        let mut seen = HashSet::from([start]);
        let mut queue = VecDeque::from([(start, Vec::new())]);
        while let Some((pair, text)) = queue.pop_front() {
            self.pairs_seen.set(self.pairs_seen.get() + 1);
            if left.is_quit_state(pair.left)
                || right.is_quit_state(pair.right)
                || seen.len() > PAIRS_IN_ONE_SEARCH
            {
                return None;
            }
            if !pair.is_after_a_space
                && accepts(&left, pair.left)
                && accepts(&right, pair.right) == wants_both
            {
                return Some(Found::Text(String::from_utf8_lossy(&text).into_owned()));
            }
            for &byte in &alphabet {
                let next = Pair {
                    left: left.next_state(pair.left, byte),
                    right: right.next_state(pair.right, byte),
                    is_after_a_space: wants_both && byte == b' ',
                };
                let is_hopeless = left.is_dead_state(next.left)
                    || (wants_both && right.is_dead_state(next.right));
                let doubles_a_space = pair.is_after_a_space && byte == b' ';
                if !is_hopeless && !doubles_a_space && seen.insert(next) {
                    queue.push_back((next, [text.as_slice(), &[byte]].concat()));
                }
            }
        }
        Some(Found::Nothing)
    }
}

fn build(language: &str) -> Option<Rc<Dfa>> {
    let limit = Some(AUTOMATON_BYTES);
    let config = dense::Config::new()
        .start_kind(StartKind::Anchored)
        .match_kind(regex_automata::MatchKind::All)
        .accelerate(false)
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
}

fn start_of(dfa: &Dfa) -> Option<StateID> {
    dfa.start_state(&start::Config::new().anchored(Anchored::Yes))
        .ok()
}

fn accepts(dfa: &Dfa, state: StateID) -> bool {
    dfa.is_match_state(dfa.next_eoi_state(state))
}

/// One byte for each group of bytes that the two automata treat alike.
fn alphabet(left: &Dfa, right: &Dfa, goal: Goal) -> Vec<u8> {
    let mut bytes = match goal {
        Goal::InBoth => READABLE.to_vec(),
        Goal::OnlyInTheFirst => (0..=u8::MAX).collect(),
    };
    let mut groups = HashSet::new();
    bytes.retain(|&byte| {
        groups.insert((
            left.byte_classes().get(byte),
            right.byte_classes().get(byte),
            byte == b' ',
        ))
    });
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(pattern: &str) -> String {
        language(
            &Pattern::parse(pattern.to_owned()).unwrap(),
            FieldKind::Shell,
        )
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
