//! Where a substitution or a heredoc ends.
//!
//! A wrong end is safe: too short or too long, the text inside does not parse alone, which is doubt.

use super::scan::{Context, METACHARACTERS, Scanner};
use super::syntax::{Piece, Puzzle, Word};
use crate::limits;
use crate::text::most_open;

const UNENDED_HEREDOC: &str = "a heredoc has no end";

/// A heredoc's delimiter.
pub struct Delimiter {
    word: String,
    pub strips_tabs: bool,
    pub is_quoted: bool,
}

impl Delimiter {
    pub fn new(word: &Word, strips_tabs: bool) -> Result<Self, Puzzle> {
        let is_plain = |text: &String| !text.is_empty() && !word.raw.contains(['$', '\n']);
        let text = word.text().filter(is_plain).ok_or("a heredoc's delimiter is not plain text")?;
        Ok(Self {
            word: text,
            strips_tabs,
            is_quoted: word.pieces.iter().any(|piece| matches!(piece, Piece::Quoted(_))),
        })
    }

    /// The body that `text` starts with, and what follows its closing line.
    pub fn body<'a>(&self, text: &'a str, is_in_substitution: bool) -> Result<(&'a str, &'a str), Puzzle> {
        let mut length = 0;
        for line in text.split_inclusive('\n') {
            let bare = line.strip_suffix('\n').unwrap_or(line);
            let bare = if self.strips_tabs { bare.trim_start_matches('\t') } else { bare };
            if bare == self.word {
                return text
                    .get(..length)
                    .zip(text.get(length + line.len()..))
                    .ok_or_else(|| UNENDED_HEREDOC.to_owned());
            } else if is_in_substitution && bare.starts_with(&self.word) && bare.contains(')') {
                return Err("a heredoc may end on the line that closes its substitution".to_owned());
            } else if !self.is_quoted && bare.ends_with('\\') {
                return Err("an unquoted heredoc holds a continued line".to_owned());
            }
            length += line.len();
        }
        Err(UNENDED_HEREDOC.to_owned())
    }
}

impl<'a> Scanner<'a> {
    /// After `$(` or `<(`: the text up to the matching `)`.
    pub fn substitution(&mut self) -> Result<&'a str, Puzzle> {
        self.commands(true)
    }

    /// Passes over commands, up to the end of their substitution or of the text.
    fn commands(&mut self, is_in_substitution: bool) -> Result<&'a str, Puzzle> {
        let start = self.rest;
        let (mut open, mut cases, mut starts_command) = (0_usize, 0_usize, true);
        let (mut heredocs, mut has_heredoc) = (Vec::<Delimiter>::new(), false);
        loop {
            let inside = self.since(start);
            let Some(c) = self.rest.chars().next() else {
                return if is_in_substitution { Err("a closing ) is missing".to_owned()) } else { Ok(inside) };
            };
            if open > limits::NESTING || heredocs.len() > limits::HEREDOCS {
                return Err(too_deep());
            } else if c == '#' {
                check_unscanned(self.take_while(|c| c != '\n'))?;
            } else if self.eat("<<<") || self.eat("\\\n") {
            } else if self.eat("<<") {
                has_heredoc = true;
                let strips_tabs = self.eat("-");
                self.take_while(|c| c == ' ' || c == '\t');
                heredocs.push(Delimiter::new(&self.word(Context::Word)?, strips_tabs)?);
            } else if self.eat("((") {
                // `<<` is a shift in arithmetic. Two subshells are read again as such.
                let after = self.rest;
                if self.arithmetic().is_err() {
                    (self.rest, open) = (after, open + 2);
                }
            } else if METACHARACTERS.contains(c) && !self.rest.starts_with("<(") && !self.rest.starts_with(">(") {
                self.next_char();
                starts_command |= !" \t<>".contains(c);
                match c {
                    // Bash 5.2 drops that `;`, so `a; b` runs as `a b`.
                    ';' if has_heredoc && is_in_substitution => {
                        return Err("a `;` follows a heredoc inside a substitution".to_owned());
                    }
                    '(' => open += 1,
                    ')' if open > 0 => open -= 1,
                    ')' if !is_in_substitution => {}
                    ')' if cases == 0 && heredocs.is_empty() => return Ok(inside),
                    ')' if cases == 0 => return Err(UNENDED_HEREDOC.to_owned()),
                    '\n' => {
                        for delimiter in heredocs.drain(..) {
                            let body;
                            (body, self.rest) = delimiter.body(self.rest, is_in_substitution)?;
                            if !delimiter.is_quoted {
                                self.inside(body)?;
                            }
                        }
                    }
                    _ => {}
                }
            } else {
                let word = self.word(Context::Word)?.raw;
                if most_open(&word, |byte| byte == b'{', |byte| byte == b'}') > limits::OPEN_BRACKETS {
                    return Err(too_deep());
                }
                match word.as_str() {
                    "case" if starts_command => cases += 1,
                    "esac" if starts_command => cases = cases.saturating_sub(1),
                    _ => {}
                }
                starts_command &=
                    ["if", "then", "elif", "else", "while", "until", "do", "{", "!", "time"].contains(&word.as_str());
            }
        }
    }
}

/// The parser overflows its stack, or takes quadratic time, on some deep nesting. So a line with enough brackets for
/// that is first passed over here, in linear time and to a bounded depth.
pub fn check_nesting(line: &str) -> Result<(), Puzzle> {
    if line.matches(['(', '{', '[', '<']).count() > 2 * limits::NESTING {
        Scanner::new(line).commands(false)?;
    }
    Ok(())
}

/// For text that the parser may look into before the scanner does: backticks, and what seems a comment.
pub fn check_unscanned(text: &str) -> Result<(), Puzzle> {
    if text.matches('$').count() > 2 * limits::NESTING && text.contains(['(', '{', '[']) {
        Err(too_deep())
    } else {
        Ok(())
    }
}

pub fn too_deep() -> Puzzle {
    format!("it is nested more than {} deep", limits::NESTING)
}

/// True when `line` stops inside a quote, a substitution or a heredoc, or after an operator.
pub fn is_unfinished(line: &str) -> bool {
    let closed = format!("{line}\n)");
    let is_open = |puzzle: Puzzle| puzzle == UNENDED_HEREDOC || puzzle.ends_with("is missing");
    let continues = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
    continues
        || ["&&", "|"].iter().any(|operator| line.trim_end().ends_with(operator))
        || Scanner::new(&closed).substitution().is_err_and(is_open)
}
