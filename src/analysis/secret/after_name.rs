//! A secret that the word before it announces, as in `password = "x"` or `Bearer x`.

use super::names::may_be_value;
use super::{Span, blocks, is_secret_name};
use crate::text::up_to;

/// A word of some text, with its surroundings. Each span that it finds lies in `rest`.
pub struct Name<'a> {
    pub text: &'a str,
    /// The character just before it.
    pub lead: Option<char>,
    /// The two words before it, the nearer one last.
    pub before: [&'a str; 2],
    /// The text after it.
    pub rest: &'a str,
    pub blanks: Blanks,
}

/// What a blank means in the text.
#[derive(Clone, Copy, PartialEq)]
pub enum Blanks {
    AreText,
    EndWords,
}

impl Name<'_> {
    pub fn secret_after_it(&self) -> Option<Span> {
        let is_set_password_for = self.is(&["for"])
            && is_among(self.before[0], &["set"])
            && is_among(self.before[1], &["password"]);
        if is_set_password_for && let Some((_, value)) = self.rest.split_once('=') {
            return self.in_quotes(value.trim_start());
        }
        if let Some(span) = self.in_login_pair() {
            return Some(span);
        }
        let next_word = self.rest.trim_start_matches([' ', '(']);
        if next_word.len() < self.rest.len() && !next_word.starts_with([':', '=']) {
            return self.in_next_word(next_word);
        }
        if self.lead == Some('<')
            && is_secret_name(self.text)
            && let Some(content) = self.rest.strip_prefix('>')
        {
            let (value, _) = content.split_once("</")?;
            return self.span_of(value, content);
        }
        self.in_assignment()
    }

    fn is(&self, choices: &[&str]) -> bool {
        is_among(self.text, choices)
    }

    /// The span of `value`, with which `tail` starts. `tail` runs to the end of `rest`.
    fn span_of(&self, value: &str, tail: &str) -> Option<Span> {
        // Code in a value must stay in sight of whoever approves the call.
        let literal = up_to(value, &['`']).split("$(").next()?;
        let start = self.rest.len() - tail.len();
        if may_be_value(literal) {
            Some(start..start + literal.len())
        } else {
            None
        }
    }

    fn in_quotes(&self, tail: &str) -> Option<Span> {
        let quote = tail.chars().next()?;
        let inside = tail.strip_prefix(['"', '\''])?;
        let (value, _) = inside.split_once(quote)?;
        // Then the quote closes a text, and opens none.
        if value.starts_with([' ', ')', ';', ',', '+']) || value.contains('\n') {
            return None;
        }
        self.span_of(value.trim_end_matches('\\'), inside)
    }

    /// For `Bearer x`, `IDENTIFIED BY 'x'` and `login me password x`.
    fn in_next_word(&self, tail: &str) -> Option<Span> {
        let follows_identified = self
            .before
            .iter()
            .any(|word| is_among(word, &["identified", "with"]));
        let is_statement =
            self.is(&["password", "passphrase"]) || (self.is(&["by"]) && follows_identified);
        if is_statement && let Some(span) = self.in_quotes(tail) {
            return Some(span);
        }
        let value = bare_value(tail);
        let is_bearer = self.is(&["bearer"]) && has_digit(value);
        let is_login =
            is_among(self.before[0], &["login"]) || is_among(self.before[1], &["identified"]);
        if is_bearer || (is_statement && is_login) {
            self.span_of(value, tail)
        } else {
            None
        }
    }

    /// For `name=x`, `"name": "x"` and their kin.
    fn in_assignment(&self) -> Option<Span> {
        let after_key = match self.rest.strip_prefix(['"', '\'']) {
            Some(rest) => rest.strip_prefix(']').unwrap_or(rest),
            None => self.rest,
        };
        let from_mark = after_key.trim_start_matches(' ');
        let after_mark = ["=>", ":=", ":-", "+=", "=", ":"]
            .iter()
            .find_map(|mark| from_mark.strip_prefix(mark))?;
        if after_mark.starts_with([':', '=']) || !self.announces_a_secret(from_mark) {
            return None;
        }
        let tail = after_mark.trim_start_matches(' ');
        if tail.starts_with(['"', '\'']) {
            return self.in_quotes(tail);
        }
        if let Some(block) = blocks::yaml_block(tail) {
            let start = self.rest.len() - tail.len();
            return Some(start + block.start..start + block.end);
        }
        if from_mark.starts_with(':') && self.is_a_secret_header() {
            return self.in_header(tail);
        }
        if self.is_followed_by_its_value(from_mark, after_mark) {
            self.span_of(bare_value(tail), tail)
        } else {
            None
        }
    }

    fn announces_a_secret(&self, from_mark: &str) -> bool {
        let is_in_a_query =
            matches!(self.lead, Some('?' | '&')) && self.is(&["key", "sig", "signature", "appid"]);
        let is_password = self.is(&["pwd"])
            && (self.lead == Some(';') || (self.text != "PWD" && !from_mark.starts_with(':')));
        let is_value_of_a_pair =
            self.text.to_ascii_lowercase().ends_with("value") && is_secret_name(self.before[1]);
        is_in_a_query || is_password || is_value_of_a_pair || is_secret_name(self.text)
    }

    fn is_a_secret_header(&self) -> bool {
        let name = self.text.to_ascii_lowercase();
        name.ends_with("authorization") || name.ends_with("cookie")
    }

    /// In code and in prose, what follows a name without quotes is seldom its value.
    fn is_followed_by_its_value(&self, from_mark: &str, after_mark: &str) -> bool {
        let tail = after_mark.trim_start_matches(' ');
        let value = bare_value(tail);
        if is_code(value) {
            return false;
        }
        let has_a_gap = after_mark.starts_with(' ');
        if self.rest.starts_with('=') || self.rest.starts_with("+=") {
            return !has_a_gap;
        }
        if self.lead == Some('{') {
            return true;
        }
        // As in `auth.rs:12` or `secret:name`.
        let is_in_a_path = self.text.contains('.') || matches!(self.lead, Some('/' | ':'));
        if from_mark.starts_with(':') && !has_a_gap && (is_in_a_path || !has_digit(value)) {
            return false;
        }
        has_digit(value) || value == rest_of_line(tail)
    }

    fn in_header(&self, tail: &str) -> Option<Span> {
        let line = up_to(rest_of_line(tail), &['|', '&', '<', '>']);
        let (first, others) = line.split_once(';').unwrap_or((line, ""));
        // After a semicolon may come another cookie, or another command.
        let mut length = first.len();
        if first.contains('=') {
            for cookie in others.split(';') {
                if !cookie.contains('=') || cookie.trim().contains(' ') {
                    break;
                }
                length += 1 + cookie.len();
            }
        }
        let header = line.get(..length)?.trim_end();
        let last_word = header.rsplit([' ', '=']).next()?;
        // As in `grep Authorization: src`.
        let may_be_an_argument = self.blanks == Blanks::EndWords && !has_digit(last_word);
        if may_be_value(last_word) && !may_be_an_argument {
            self.span_of(header, tail)
        } else {
            None
        }
    }

    /// For `auth=('me', 'x')` and `BasicAuth('me', 'x')`.
    fn in_login_pair(&self) -> Option<Span> {
        if !self.text.ends_with("auth") && !self.text.ends_with("Auth") {
            return None;
        }
        let pair = self
            .rest
            .trim_start_matches([' ', '=', ':'])
            .strip_prefix(['(', '['])?;
        let (user, password) = pair.split_once(',')?;
        if user.contains([')', ']', '\n']) {
            return None;
        }
        self.in_quotes(password.trim_start())
    }
}

fn is_among(word: &str, choices: &[&str]) -> bool {
    choices
        .iter()
        .any(|choice| word.eq_ignore_ascii_case(choice))
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn bare_value(tail: &str) -> &str {
    tail.split(|c: char| c.is_whitespace() || "\"'&;|,)}<>\\".contains(c))
        .next()
        .unwrap_or_default()
}

fn rest_of_line(tail: &str) -> &str {
    up_to(tail, &['\n', '"', '\'']).trim_end_matches([' ', '\r', '\\'])
}

/// True for a call, an index, a member or another variable.
fn is_code(value: &str) -> bool {
    let is_a_variable = value.contains('.') || (is_secret_name(value) && value.contains('_'));
    value.contains(['(', '[']) || (!has_digit(value) && is_a_variable)
}
