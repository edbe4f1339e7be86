//! The places where bash evaluates a value as code. With `x='a[$(cmd)]'`, `$((x))` runs `cmd`.

use super::state::{State, Variable};
use super::syntax::{Piece, Word};
use super::walk::{Stdin, Walker};
use crate::rule::wildcard::HOLE;
use crate::rule::words::is_name;

const EVALUATES: &str = "arithmetic evaluates a value that may not be a number";

impl Walker<'_> {
    pub fn arithmetic(&mut self, pieces: &[Piece], state: &mut State, stdin: &Stdin) {
        let mut text = String::new();
        for piece in pieces {
            match self.value_of(piece, state, stdin).0 {
                Variable::Text(value) => text.push_str(&value),
                Variable::Number => text.push('0'),
                Variable::Unknown => text.push(HOLE),
            }
        }
        self.arithmetic_text(&text, state);
    }

    pub fn arithmetic_text(&mut self, text: &str, state: &mut State) {
        let is_word_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !text.chars().all(|c| is_word_char(c) || " \t\n+-*/%<>=!~&|^?:,()#\"".contains(c)) {
            return self.doubt(EVALUATES);
        }
        let text = text.replace('"', "");
        let assigns = text.contains("++") || text.contains("--") || text.replace("==", "").contains('=');
        let set_first = text.split_once('=').filter(|(_, value)| !value.starts_with('=')).map(|(name, _)| name.trim());
        let names = text.split(|c| !is_word_char(c)).filter(|word| is_name(word));
        for (index, name) in names.clone().enumerate() {
            if !(index == 0 && set_first == Some(name) || self.variable(name, state).is_number()) {
                return self.doubt(EVALUATES);
            }
        }
        for name in names.filter(|name| assigns && *name != "RANDOM" && *name != "SECONDS") {
            self.assign(name, Variable::Number, text.trim(), state);
        }
    }

    /// `[[ ... ]]`, where `-eq` and its kin are arithmetic and `-v` takes a subscript.
    pub fn test(&mut self, words: &[Word], state: &mut State, stdin: &Stdin) {
        let before = state.clone();
        let values: Vec<_> = words.iter().map(|word| self.expand_whole(&word.pieces, state, stdin)).collect();
        state.merge_variables(&before);
        let is_number = |at: Option<usize>| {
            let is_digits = |text: &str| text.chars().all(|c| c.is_ascii_digit() || "-()\0".contains(c));
            at.and_then(|at| values.get(at))
                .is_some_and(|value| (value.is_known() || value.is_number) && is_digits(&value.text))
        };
        for (at, word) in words.iter().enumerate() {
            let raw = word.raw.replace("\\\n", "");
            let mut tokens = raw.split(['(', ')', '&', '|']);
            let is_safe = tokens.all(|token| match token {
                "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" => {
                    token == raw && is_number(at.checked_sub(1)) && is_number(Some(at + 1))
                }
                "-v" | "-R" => raw.ends_with(token) && values.get(at + 1).is_some_and(|name| is_name(&name.text)),
                _ => token != "]]",
            });
            if !is_safe {
                self.doubt("`[[` evaluates a value that may not be a number or a name");
            }
        }
    }
}
