//! The inside of a word: quotes, escapes and backticks.

use super::reader::{Reader, ends_word};
use super::tree::{Piece, Word};
use crate::analysis::doubt::Doubt;
use crate::rule::wildcard::HOLE;

/// What surrounds the text that is being read, which decides where it ends and what is special in
/// it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Word,
    /// After `=~`, where `|` and balanced parentheses belong to the word.
    Regex,
    DoubleQuotes,
    Heredoc,
    /// After the operator of `${name...}`.
    Braces {
        is_quoted: bool,
    },
}

impl Context {
    pub fn is_quoted(self) -> bool {
        matches!(
            self,
            Self::DoubleQuotes | Self::Heredoc | Self::Braces { is_quoted: true }
        )
    }
}

impl Reader<'_> {
    pub fn word(&mut self) -> Word {
        let word = self.word_in(Context::Word);
        if word.raw.contains(['{', '}']) {
            self.check_braces(&word);
        }
        if word.raw.contains("[^") && word.bare().any(|c| c == '^') {
            self.not_in_sh();
        }
        word
    }

    pub fn regex(&mut self) -> Word {
        let word = self.word_in(Context::Regex);
        if word.raw.is_empty()
            || word.raw.starts_with(['=', '|'])
            || !is_balanced(word.bare(), '(', ')')
        {
            self.differ("where the regex after `=~` ends");
        }
        word
    }

    /// Text that expands as the inside of double quotes does: a heredoc's body, or arithmetic.
    pub fn expanding_text(&mut self, text: &str) -> Vec<Piece> {
        self.apart(text, |reader| reader.pieces(Context::Heredoc))
    }

    fn word_in(&mut self, context: Context) -> Word {
        let start = self.at.rest;
        let pieces = self.pieces(context);
        Word {
            raw: self.at.since(start).to_owned(),
            pieces,
        }
    }

    fn check_braces(&mut self, word: &Word) {
        let has = |wanted| word.bare().any(|c| c == wanted);
        let is_beside_a_variable =
            has('{') && (has('$') || word.pieces.windows(2).any(joins_a_name));
        let after = self.at.rest.trim_start_matches([' ', '\t', '\\', '\n']);
        let names_descriptor =
            word.raw.starts_with('{') && word.raw != "{}" && after.starts_with(['<', '>', '&']);
        if !is_balanced(word.bare(), '{', '}') || is_beside_a_variable || names_descriptor {
            self.differ("a brace that is unmatched, or next to a `$` or a redirect");
        }
        if has('{') && (has(',') || word.raw.contains("..")) {
            self.not_in_sh();
        }
    }

    pub fn pieces(&mut self, context: Context) -> Vec<Piece> {
        self.nested(|reader| {
            let mut pieces = Vec::new();
            while let Some(c) = reader.at.peek()
                && !reader.ends(c, context)
            {
                reader.at.next_char();
                reader.piece(c, context, &mut pieces);
            }
            pieces
        })
    }

    fn ends(&self, c: char, context: Context) -> bool {
        match context {
            Context::Word => ends_word(self.at.rest),
            Context::Regex => " \t\n;&<>".contains(c),
            Context::DoubleQuotes => c == '"',
            Context::Braces { .. } => c == '}',
            Context::Heredoc => false,
        }
    }

    /// Reads what starts with `c`.
    fn piece(&mut self, c: char, context: Context, pieces: &mut Vec<Piece>) {
        let is_quoted = context.is_quoted();
        match (c, context) {
            ('\\', _) => self.escape(context, pieces),
            ('$', _) => match self.dollar(context) {
                Some(piece) => pieces.push(piece),
                None => push_char(pieces, c, context),
            },
            ('`', _) => pieces.push(self.backticks(context)),
            (HOLE, _) => pieces.push(self.opaque(Doubt::RunTime("some of the code"), Vec::new())),
            ('\'', _) if !is_quoted => {
                pieces.push(Piece::Quoted(self.at.take_while(|c| c != '\'').to_owned()));
                self.close("'", "a closing '");
            }
            ('"', _) if context != Context::Heredoc => {
                pieces.push(Piece::Quoted(String::new()));
                pieces.extend(self.pieces(Context::DoubleQuotes));
                self.close("\"", "a closing \"");
            }
            ('<' | '>', Context::Word) => {
                self.at.next_char();
                self.not_in_sh();
                let line = self.substitution();
                // Bash drops an empty one, and zsh ends the word at some.
                if line.script.is_empty() || !ends_word(self.at.rest) {
                    self.differ("a process substitution that is empty or inside a word");
                }
                pieces.push(Piece::Process(line));
            }
            ('(', Context::Word) => {
                self.differ("a parenthesis in a word");
                pieces.push(Piece::Opaque(vec![Piece::Process(self.substitution())]));
            }
            ('(', Context::Braces { is_quoted: false }) => {
                let inside = vec![Piece::Process(self.substitution())];
                pieces.push(self.opaque(
                    Doubt::ShellsDiffer("a quote or bracket inside `${...}`"),
                    inside,
                ));
            }
            ('\'' | '{', Context::Braces { .. })
            | (')' | '<' | '>' | '\n', Context::Braces { is_quoted: false }) => {
                pieces.push(self.opaque(
                    Doubt::ShellsDiffer("a quote or bracket inside `${...}`"),
                    Vec::new(),
                ));
            }
            _ => push_char(pieces, c, context),
        }
    }

    pub fn opaque(&mut self, doubt: Doubt, inside: Vec<Piece>) -> Piece {
        self.doubts.add(doubt);
        Piece::Opaque(inside)
    }

    pub fn close(&mut self, closer: &str, mark: &'static str) {
        if !self.at.eat(closer) {
            self.lack(mark);
        }
    }

    fn escape(&mut self, context: Context, pieces: &mut Vec<Piece>) {
        let special = match context {
            Context::Heredoc => "$`\\",
            Context::Braces { .. } => "$`\\\"}",
            _ => "$`\\\"",
        };
        match self.at.peek() {
            None => self.doubts.add(Doubt::Unclosed("another line")),
            Some('\n') => {
                self.at.next_char();
                // It could complete a name, a number or a reserved word that has been read as
                // something else.
                let is_after_text =
                    context.is_quoted() && matches!(pieces.last(), None | Some(Piece::Quoted(_)));
                if !is_after_text {
                    self.differ("a continued line inside a word");
                }
            }
            Some(c) if !context.is_quoted() || special.contains(c) => {
                self.at.next_char();
                push_quoted(pieces, c);
            }
            Some(_) => push_quoted(pieces, '\\'),
        }
    }

    fn backticks(&mut self, context: Context) -> Piece {
        let mut source = String::new();
        while let Some(c) = self.at.peek()
            && c != '`'
        {
            self.at.next_char();
            if c == '\\' && self.at.rest.starts_with(['$', '`', '\\', '"', '\n']) {
                self.differ("an escape in backticks");
                source.extend(self.at.next_char());
            } else {
                source.push(c);
            }
        }
        self.close("`", "a closing `");
        let line = self.nested(|reader| reader.apart(&source, |inner| inner.whole_line()));
        Piece::Command {
            line,
            is_quoted: context.is_quoted(),
        }
    }
}

/// Bash expands braces before variables, so that `$a{b,c}` names `$ab`.
fn joins_a_name(pair: &[Piece]) -> bool {
    let [
        Piece::Variable {
            is_braced,
            is_quoted,
            ..
        },
        Piece::Bare(text),
    ] = pair
    else {
        return false;
    };
    !is_braced && !is_quoted && text.starts_with(['{', ',', '}'])
}

fn is_balanced(chars: impl Iterator<Item = char>, opener: char, closer: char) -> bool {
    let mut open = 0_usize;
    for c in chars {
        if c == opener {
            open += 1;
        } else if c == closer && open == 0 {
            return false;
        } else if c == closer {
            open -= 1;
        }
    }
    open == 0
}

fn push_bare(pieces: &mut Vec<Piece>, c: char) {
    match pieces.last_mut() {
        Some(Piece::Bare(text)) => text.push(c),
        _ => pieces.push(Piece::Bare(c.into())),
    }
}

fn push_quoted(pieces: &mut Vec<Piece>, c: char) {
    match pieces.last_mut() {
        Some(Piece::Quoted(text)) => text.push(c),
        _ => pieces.push(Piece::Quoted(c.into())),
    }
}

fn push_char(pieces: &mut Vec<Piece>, c: char, context: Context) {
    if context.is_quoted() {
        push_quoted(pieces, c)
    } else {
        push_bare(pieces, c)
    }
}
