//! Redirects and heredocs.

use std::rc::Rc;

use super::reader::{Heredoc, Reader, Within};
use super::tree::{Action, Piece, Redirect, Word, plain_text};
use crate::analysis::doubt::Doubt;
use crate::limits;

const OPERATORS: [&str; 12] = [
    "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>",
];

impl Reader<'_> {
    pub fn redirect(&mut self) -> Option<Redirect> {
        let mut ahead = self.at;
        let descriptor = ahead.take_while(|c| c.is_ascii_digit());
        let operator = OPERATORS.into_iter().find(|operator| ahead.eat(operator))?;
        if operator.len() == 1 && ahead.peek() == Some('(') {
            return None;
        }
        self.at = ahead;
        // To zsh a descriptor has one digit, `>!` is an operator, and `<1-5>` is a glob.
        let is_range = ahead
            .take_while(|c| c.is_ascii_digit() || c == '-')
            .contains('-')
            && ahead.eat(">");
        if descriptor.len() > 1 || (operator.starts_with('&') && !descriptor.is_empty()) || is_range
        {
            self.differ("a number beside a redirect");
        } else if self.at.eat("!") {
            self.differ("`!` after a redirect");
        }
        if operator.starts_with('&') || operator == "<<<" {
            self.not_in_sh();
        }
        let target = self.required_word();
        if is_a_number(&target) && !operator.ends_with('&') && self.at.rest.starts_with(['<', '>'])
        {
            self.differ("a number between two redirects");
        }
        let is_stdin = if descriptor.is_empty() {
            operator.starts_with('<')
        } else {
            descriptor == "0"
        };
        Some(Redirect {
            is_stdin,
            action: self.action(operator, target),
        })
    }

    fn action(&mut self, operator: &str, target: Word) -> Action {
        match operator {
            "<<" | "<<-" => self.heredoc(operator, &target),
            "<<<" => Action::HereString(target),
            "<" => Action::Read(target),
            "<>" => Action::ReadWrite(target),
            ">&" | "<&" if target.raw == "-" || is_a_number(&target) => Action::Copy,
            ">&" | "<&" => {
                // Bash expands this word twice, and zsh takes `p` for its coprocess.
                let is_plain = target
                    .raw
                    .chars()
                    .all(|c| c.is_alphabetic() || "/._".contains(c) || c.is_ascii_digit());
                if !is_plain || target.raw == "p" || operator == "<&" {
                    self.differ("the word after `>&` or `<&`");
                }
                self.not_in_sh();
                Action::Write(target)
            }
            ">>" | "&>>" => Action::Append(target),
            _ => Action::Write(target),
        }
    }

    fn heredoc(&mut self, operator: &str, word: &Word) -> Action {
        let is_plain = |c: char| c.is_alphanumeric() || "_-.+ '\"\\".contains(c);
        let delimiter = plain_text(&word.pieces).unwrap_or_default();
        if delimiter.is_empty()
            || delimiter.contains(['\\', '\'', '"'])
            || !word.raw.chars().all(is_plain)
        {
            self.differ("a heredoc's delimiter that is not a plain word");
        }
        if self.pending.len() == limits::HEREDOCS {
            self.doubts
                .add(Doubt::Limit(limits::HEREDOCS, "heredocs on one line"));
        }
        if self.within == Within::Substitution {
            self.within = Within::SubstitutionWithHeredoc;
        }
        let body = Rc::default();
        self.pending.push(Heredoc {
            delimiter,
            strips_tabs: operator == "<<-",
            is_quoted: word.raw.contains(['\'', '"', '\\']),
            body: Rc::clone(&body),
        });
        Action::Heredoc(body)
    }

    /// After a newline.
    pub fn heredoc_bodies(&mut self) {
        for heredoc in std::mem::take(&mut self.pending) {
            let text = self.heredoc_text(&heredoc);
            let pieces = if heredoc.is_quoted {
                vec![Piece::Quoted(text)]
            } else {
                self.expanding_text(&text)
            };
            heredoc.body.get_or_init(|| pieces);
        }
    }

    fn heredoc_text(&mut self, heredoc: &Heredoc) -> String {
        let mut text = String::new();
        while !self.at.rest.is_empty() {
            let (line, rest) = self.at.rest.split_once('\n').unwrap_or((self.at.rest, ""));
            let line = if heredoc.strips_tabs {
                line.trim_start_matches('\t')
            } else {
                line
            };
            self.at.rest = rest;
            if line == heredoc.delimiter {
                return text;
            } else if self.within != Within::Line
                && line.starts_with(&heredoc.delimiter)
                && line.contains(')')
            {
                self.differ("a heredoc that may end on the line that closes its substitution");
            } else if !heredoc.is_quoted && line.ends_with('\\') {
                self.differ("a continued line in an unquoted heredoc");
            }
            text.extend([line, "\n"]);
        }
        self.doubts.add(Doubt::Unclosed("a heredoc's last line"));
        text
    }
}

fn is_a_number(word: &Word) -> bool {
    word.raw.bytes().all(|byte| byte.is_ascii_digit())
}
