//! Arithmetic and `[[ ... ]]`, the places where a shell evaluates a value as code.
//!
//! With `x='a[$(cmd)]'`, `$((x))` runs `cmd`.

use super::{Context, Walker};
use crate::analysis::command::arg::Arg;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::{Opens, PathValue};
use crate::analysis::part::{Part, Role};
use crate::analysis::shell::state::{State, Variable};
use crate::analysis::shell::syntax::tree::{Piece, Word};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::rule::words::is_name;

pub const NOT_A_NUMBER: Doubt = Doubt::Evaluates("a value that stands for a number");

pub const NOT_A_NAME: Doubt = Doubt::Evaluates("a subscript in a variable's name");

impl Walker<'_> {
    pub(super) fn arithmetic(&mut self, pieces: &[Piece], state: &mut State, context: &Context) {
        let mut text = String::new();
        for piece in pieces {
            match self.value_of(piece, state, context).0 {
                Variable::Text(value) => text.push_str(&value),
                // A number right after a name is part of the name.
                Variable::Number | Variable::Job if !text.ends_with(is_word_char) => text.push('0'),
                _ => text.push(HOLE),
            }
        }
        self.arithmetic_text(&text, state, context);
    }

    pub(super) fn arithmetic_text(&mut self, text: &str, state: &mut State, context: &Context) {
        if !text
            .chars()
            .all(|c| is_word_char(c) || " \t\n+-*/%<>=!~&|^?:,()#".contains(c))
        {
            return self.doubt(NOT_A_NUMBER);
        }
        let names: Vec<_> = text
            .split(|c| !is_word_char(c))
            .filter(|word| is_name(word))
            .collect();
        let only_assigned = match text.split_once('=') {
            Some((name, value)) if !value.starts_with('=') => name.trim(),
            _ => "",
        };
        for (index, name) in names.iter().enumerate() {
            let is_read = index > 0 || *name != only_assigned;
            if is_read && !self.variable(name, state).is_number() {
                return self.doubt(NOT_A_NUMBER);
            }
        }
        if text.contains("++") || text.contains("--") || text.replace("==", "").contains('=') {
            for name in names {
                if name != "RANDOM" && name != "SECONDS" {
                    self.assign(name, Variable::Number, text.trim(), state, context);
                }
            }
        }
    }

    /// `[[ ... ]]`, where `-eq` and its kin are arithmetic and `-v` takes a subscript.
    pub(super) fn test(&mut self, words: &[Word], state: &mut State, context: &Context) {
        // zsh leaves the match of `=~` in variables of its own.
        const MATCH_VARIABLES: [&str; 6] = ["MATCH", "MBEGIN", "MEND", "match", "mbegin", "mend"];
        let values: Vec<_> = words
            .iter()
            .map(|word| self.perhaps(&word.pieces, state, context))
            .collect();
        self.add_tested_files(&values, state);
        for (at, word) in words.iter().enumerate() {
            let before = at.checked_sub(1).and_then(|before| values.get(before));
            let after = values.get(at + 1);
            let is_number = |value: Option<&Arg>| value.is_some_and(Arg::is_plain_number);
            match word.raw.as_str() {
                "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge"
                    if !is_number(before) || !is_number(after) =>
                {
                    self.doubt(NOT_A_NUMBER)
                }
                "-t" if !is_number(after) => self.doubt(NOT_A_NUMBER),
                "-v" | "-R" if !after.is_some_and(|name| is_name(&name.text)) => {
                    self.doubt(NOT_A_NAME)
                }
                "=~" => state.forget(|name| MATCH_VARIABLES.contains(&name)),
                _ => {}
            }
        }
    }

    fn add_tested_files(&mut self, values: &[Arg], state: &State) {
        let dir = self.real_dir(state);
        for value in values {
            if value.is_known() && value.text.contains('/') {
                let mut path = PathValue::new(&value.text, dir.as_deref(), self.view);
                path.opens = Opens::Existence;
                self.add(Part::possible_file(
                    ToolName::Read,
                    path,
                    Role::Background,
                    dir.as_deref(),
                ));
            }
        }
    }
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
