//! The reader's place in the text, its doubts and its limits.

use std::cell::OnceCell;
use std::rc::Rc;

use super::tree::Piece;
use crate::analysis::doubt::{Doubt, Doubts};
use crate::analysis::shell::dialect::Dialect;
use crate::limits;
use crate::text::Cursor;

const METACHARACTERS: &str = " \t\n;&|()<>";

/// Reads one line from left to right. Its methods are spread over the files of this folder.
pub struct Reader<'a> {
    pub at: Cursor<'a>,
    pub doubts: Doubts,
    /// Heredocs whose bodies start after the next newline.
    pub pending: Vec<Heredoc>,
    pub within: Within,
    dialect: Dialect,
    depth: usize,
    steps: usize,
}

/// Where the reader stands with respect to `$(...)`, in which bash treats heredocs in ways of its
/// own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
    Line,
    Substitution,
    SubstitutionWithHeredoc,
}

/// A heredoc whose body is still to be read.
pub struct Heredoc {
    pub delimiter: String,
    pub strips_tabs: bool,
    pub is_quoted: bool,
    pub body: Rc<OnceCell<Vec<Piece>>>,
}

/// True when a word that stands before `rest` ends there in every shell.
pub fn ends_word(rest: &str) -> bool {
    match rest.as_bytes() {
        [b'(', ..] | [b'<' | b'>', b'(', ..] => false,
        [] | [b'\\', b'\n', b' ' | b'\t', ..] => true,
        [first, ..] => METACHARACTERS.as_bytes().contains(first),
    }
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, dialect: Dialect) -> Self {
        let mut doubts = Doubts::default();
        // Bash marks quoted text with these two.
        if source.contains(['\u{1}', '\u{7f}']) {
            doubts.add(Doubt::ShellsDiffer("a control character"));
        }
        Self {
            at: Cursor::new(source),
            doubts,
            pending: Vec::new(),
            within: Within::Line,
            dialect,
            depth: 0,
            steps: 0,
        }
    }

    pub fn differ(&mut self, what: &'static str) {
        self.doubts.add(Doubt::ShellsDiffer(what));
    }

    pub fn not_in_sh(&mut self) {
        if self.dialect == Dialect::Sh {
            self.differ("bash's own syntax, and `sh` may be dash");
        }
    }

    /// Runs `read` one level deeper. Past a limit the rest of the text is dropped.
    pub fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.depth >= limits::NESTING {
            return self.give_up(Doubt::Limit(limits::NESTING, "levels of nesting"));
        }
        if self.steps > 2 * limits::WORDS {
            return self.give_up(Doubt::Limit(limits::WORDS, "words"));
        }
        self.depth += 1;
        let found = read(self);
        self.depth -= 1;
        found
    }

    fn give_up<T: Default>(&mut self, limit: Doubt) -> T {
        self.doubts.add(limit);
        self.at.rest = "";
        T::default()
    }

    /// Reads a text that has been cut out of the line, such as the inside of backticks.
    pub fn apart<T>(&mut self, text: &str, read: impl FnOnce(&mut Reader<'_>) -> T) -> T {
        let doubts = std::mem::take(&mut self.doubts);
        let mut inner = Reader {
            at: Cursor::new(text),
            doubts,
            pending: Vec::new(),
            within: Within::Line,
            ..*self
        };
        let found = read(&mut inner);
        self.doubts = inner.doubts;
        self.steps = inner.steps;
        found
    }

    /// Passes blanks, continued lines and a comment.
    pub fn skip_blanks(&mut self) {
        let mut has_blank = false;
        loop {
            has_blank |= !self.at.take_while(|c| c == ' ' || c == '\t').is_empty();
            if !self.at.eat("\\\n") {
                break;
            }
            // Without a blank beside it, it may join two operators into one.
            if !has_blank
                && !self
                    .at
                    .rest
                    .starts_with(|c: char| c == ' ' || c == '\t' || c.is_alphabetic())
            {
                self.differ("a continued line next to an operator");
            }
        }
        if self.at.peek() == Some('#') {
            self.at.take_while(|c| c != '\n');
        }
    }

    /// True at an operator, or at a reserved word that stands alone.
    pub fn is_at(&self, token: &str) -> bool {
        let is_operator = token.starts_with(|c| METACHARACTERS.contains(c));
        self.at
            .rest
            .strip_prefix(token)
            .is_some_and(|rest| is_operator || ends_word(rest))
    }

    pub fn take(&mut self, token: &str) -> bool {
        self.is_at(token) && self.at.eat(token)
    }

    /// Takes `token`, which a message names as `mark`.
    pub fn expect(&mut self, token: &str, mark: &'static str) {
        if !self.take(token) {
            self.lack(mark);
        }
    }

    pub fn lack(&mut self, mark: &'static str) {
        let rest = self.at.rest;
        self.doubts.add(if rest.is_empty() {
            Doubt::Unclosed(mark)
        } else {
            Doubt::unexpected(rest)
        });
    }
}
