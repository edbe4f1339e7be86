//! Reads the inside of a word from its source text.
//!
//! The parser's own reading of words misses substitutions (in nested backticks, in `${x:-...}`, in a second heredoc),
//! so it is trusted only for where a word starts and ends, and that is checked here. Each substitution is then
//! parsed alone.

use super::extent::{check_unscanned, too_deep};
use super::syntax::{Operator, Piece, Puzzle, Word};
use crate::limits;

type Scanned<T> = Result<T, Puzzle>;

pub const METACHARACTERS: &str = " \t\n;&|()<>";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// One unquoted word.
    Word,
    /// Unquoted text in which only white space ends a word: the inside of `[[ ]]` or of an array.
    Loose,
    DoubleQuotes,
    Heredoc,
    /// After the operator of `${name...}`.
    Braces {
        is_quoted: bool,
    },
}

pub struct Scanner<'a> {
    pub rest: &'a str,
    depth: usize,
}

pub fn word(raw: &str) -> Scanned<Word> {
    let mut scanner = Scanner::new(raw);
    let pieces = scanner.pieces(Context::Word)?;
    let ends_in_escape = (raw.len() - raw.trim_end_matches('\\').len()) % 2 == 1;
    if !scanner.rest.is_empty() || raw.starts_with('#') || ends_in_escape {
        return Err(format!("cannot tell where `{}` ends", crate::text::clip(raw, 40)));
    }
    Ok(Word { raw: raw.to_owned(), pieces })
}

pub fn loose_words(raw: &str) -> Scanned<Vec<Word>> {
    let (mut scanner, mut words) = (Scanner::new(raw), Vec::new());
    loop {
        scanner.rest = scanner.rest.trim_start_matches([' ', '\t', '\n']);
        if scanner.rest.is_empty() {
            return Ok(words);
        } else if scanner.rest.starts_with('#') {
            scanner.take_while(|c| c != '\n');
        } else {
            words.push(scanner.word(Context::Loose)?);
        }
    }
}

/// Text that expands as the inside of double quotes does: a heredoc's body, or arithmetic.
pub fn expanding_text(raw: &str) -> Scanned<Vec<Piece>> {
    Scanner::new(raw).pieces(Context::Heredoc)
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, depth: 0 }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.rest;
        self.rest = start.trim_start_matches(wanted);
        self.since(start)
    }

    /// What has been read since `start` was the rest.
    pub fn since(&self, start: &'a str) -> &'a str {
        start.get(..start.len() - self.rest.len()).unwrap_or_default()
    }

    pub fn word(&mut self, context: Context) -> Scanned<Word> {
        let start = self.rest;
        let pieces = self.pieces(context)?;
        Ok(Word { raw: self.since(start).to_owned(), pieces })
    }

    /// Expanding text that lies within the text being read, and so counts toward its depth.
    pub fn inside(&self, text: &str) -> Scanned<Vec<Piece>> {
        Scanner { rest: text, depth: self.depth }.pieces(Context::Heredoc)
    }

    fn pieces(&mut self, context: Context) -> Scanned<Vec<Piece>> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(too_deep());
        }
        let is_quoted =
            matches!(context, Context::DoubleQuotes | Context::Heredoc | Context::Braces { is_quoted: true });
        let mut pieces = Vec::new();
        while let Some(c) = self.rest.chars().next() {
            let is_process = !is_quoted && (self.rest.starts_with("<(") || self.rest.starts_with(">("));
            let ends = match context {
                Context::Word => METACHARACTERS.contains(c) && !is_process,
                Context::Loose => " \t\n".contains(c),
                Context::DoubleQuotes => c == '"',
                Context::Braces { .. } => c == '}',
                Context::Heredoc => false,
            };
            if ends {
                break;
            }
            self.next_char();
            match c {
                '\\' => self.escape(context, is_quoted, &mut pieces),
                '$' => self.dollar(is_quoted, &mut pieces)?,
                '`' => pieces.push(self.backticks(is_quoted)?),
                '\'' if !is_quoted => pieces.push(Piece::Quoted(self.until('\'')?.to_owned())),
                '\'' if context == (Context::Braces { is_quoted }) => {
                    return Err("a single quote inside \"${...}\" is ambiguous".to_owned());
                }
                '"' if context != Context::Heredoc => {
                    let inside = self.pieces(Context::DoubleQuotes)?;
                    self.close("\"")?;
                    pieces.extend([Piece::Quoted(String::new())].into_iter().chain(inside));
                }
                _ if is_process => {
                    self.next_char();
                    pieces.push(Piece::Process(self.substitution()?.to_owned()));
                }
                c => push_char(&mut pieces, c, is_quoted),
            }
        }
        self.depth -= 1;
        Ok(pieces)
    }

    fn close(&mut self, mark: &str) -> Scanned<()> {
        if self.eat(mark) { Ok(()) } else { Err(format!("a closing {mark} is missing")) }
    }

    fn until(&mut self, mark: char) -> Scanned<&'a str> {
        let (inside, rest) = self.rest.split_once(mark).ok_or_else(|| format!("a closing {mark} is missing"))?;
        self.rest = rest;
        Ok(inside)
    }

    fn escape(&mut self, context: Context, is_quoted: bool, pieces: &mut Vec<Piece>) {
        let special = match context {
            Context::Heredoc => "$`\\",
            Context::Braces { .. } => "$`\\\"}",
            _ => "$`\\\"",
        };
        if !self.eat("\n") {
            let escaped = self.rest.chars().next().filter(|c| !is_quoted || special.contains(*c));
            push_char(pieces, escaped.and_then(|_| self.next_char()).unwrap_or('\\'), true);
        }
    }

    fn backticks(&mut self, is_quoted: bool) -> Scanned<Piece> {
        let source = self.until('`')?;
        check_unscanned(source)?;
        if source.ends_with('\\') || ["\\$", "\\\\", "\\\"", "\\\n"].iter().any(|escape| source.contains(escape)) {
            return Err("backticks hold an escape".to_owned());
        }
        Ok(Piece::Command { source: source.to_owned(), is_quoted })
    }

    fn dollar(&mut self, is_quoted: bool, pieces: &mut Vec<Piece>) -> Scanned<()> {
        let piece = if self.eat("((") {
            let source = self.arithmetic()?;
            Piece::Arithmetic(self.inside(source)?)
        } else if self.eat("(") {
            Piece::Command { source: self.substitution()?.to_owned(), is_quoted }
        } else if self.eat("{") {
            self.braces(is_quoted)?
        } else if !is_quoted && self.eat("'") {
            Piece::Quoted(super::escapes::ansi_c(self)?)
        } else if let Some(name) = self.name(false) {
            if name == "$" && self.rest.starts_with(['{', '(']) {
                return Err("`$$` before a bracket is ambiguous".to_owned());
            }
            Piece::Variable { name: name.to_owned(), is_quoted, is_braced: false }
        } else if !is_quoted && self.rest.starts_with('"') {
            return Ok(());
        } else if self.rest.starts_with('[') {
            return Err("`$[...]` evaluates its text".to_owned());
        } else {
            Piece::Bare("$".to_owned())
        };
        // The shell joins continued lines before it reads a name, or the `(` after a `$`.
        let is_open_ended = matches!(piece, Piece::Bare(_) | Piece::Variable { is_braced: false, .. });
        if is_open_ended && self.rest.strip_prefix("\\\n").is_some_and(|next| !next.starts_with([' ', '\t'])) {
            return Err("a continued line splits an expansion".to_owned());
        }
        match piece {
            Piece::Bare(_) => push_char(pieces, '$', is_quoted),
            piece => pieces.push(piece),
        }
        Ok(())
    }

    fn name(&mut self, is_braced: bool) -> Option<&'a str> {
        let start = self.rest;
        match start.chars().next()? {
            c if c.is_ascii_alphabetic() || c == '_' => {
                self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            }
            c if c.is_ascii_digit() && is_braced => drop(self.take_while(|c| c.is_ascii_digit())),
            c if c.is_ascii_digit() || "@*#?-$!".contains(c) => drop(self.next_char()),
            _ => return None,
        }
        Some(self.since(start))
    }

    fn braces(&mut self, is_quoted: bool) -> Scanned<Piece> {
        let evaluates = || "`${...}` evaluates a value as code, or is not understood".to_owned();
        let is_length = !self.rest.starts_with("#}") && self.eat("#");
        let name = self.name(true).ok_or_else(evaluates)?.to_owned();
        let subscript = if self.eat("[") { Some(self.until(']')?) } else { None };
        if subscript.is_some_and(|index| !matches!(index, "@" | "*") && index.parse::<i64>().is_err()) {
            return Err(evaluates());
        }
        let is_quoted_word = is_quoted && subscript != Some("@");
        if self.eat("}") {
            let operator = if is_length { Operator::Length } else { Operator::Other };
            if is_length || subscript.is_some() {
                return Ok(Piece::Operation { name, operator, inner: Vec::new(), is_quoted: is_quoted_word });
            }
            return Ok(Piece::Variable { name, is_quoted, is_braced: true });
        }
        let operator = if name == "!" || is_length {
            return Err(evaluates());
        } else if self.eat(":=") || self.eat("=") {
            Operator::Assign
        } else if subscript.is_none() && (self.eat(":-") || self.eat(":?")) {
            Operator::Default
        } else if [":-", ":?", ":+", "-", "+", "?", "#", "%", "/", "^", ",", "@Q", "@U", "@L"]
            .iter()
            .any(|mark| self.eat(mark))
        {
            Operator::Other
        } else if self.eat(":") {
            Operator::Slice
        } else {
            return Err(evaluates());
        };
        let inner = self.pieces(Context::Braces { is_quoted })?;
        self.close("}")?;
        Ok(Piece::Operation { name, operator, inner, is_quoted: is_quoted_word })
    }

    /// After `((`: the text up to the matching `))`. `((a); (b))` has none, being two subshells.
    pub fn arithmetic(&mut self) -> Scanned<&'a str> {
        let (start, mut open) = (self.rest, 0_usize);
        loop {
            let inside = self.since(start);
            match self.next_char() {
                Some('(') => open += 1,
                Some(')') if open > 0 => open -= 1,
                Some(')') if self.eat(")") => return Ok(inside),
                Some(')' | '\'' | '\\') | None => return Err("`((` is not plain arithmetic".to_owned()),
                Some(_) => {}
            }
        }
    }
}

fn push_char(pieces: &mut Vec<Piece>, c: char, is_quoted: bool) {
    match (pieces.last_mut(), is_quoted) {
        (Some(Piece::Quoted(text)), true) | (Some(Piece::Bare(text)), false) => text.push(c),
        (_, true) => pieces.push(Piece::Quoted(c.into())),
        (_, false) => pieces.push(Piece::Bare(c.into())),
    }
}
