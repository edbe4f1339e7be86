//! What follows a `$`: variables, `${...}`, substitutions and arithmetic.

use super::escapes::ansi_c;
use super::reader::Reader;
use super::tree::{Operator, Piece};
use super::words::Context;
use crate::analysis::doubt::Doubt;
use crate::limits;

impl<'a> Reader<'a> {
    /// After a `$`. `None` when it stands for itself.
    pub fn dollar(&mut self, context: Context) -> Option<Piece> {
        let is_quoted = context.is_quoted();
        if let Some(text) = self.arithmetic_text() {
            return Some(Piece::Arithmetic(self.expanding_text(text)));
        }
        if self.at.eat("(") {
            return Some(Piece::Command {
                line: self.substitution(),
                is_quoted,
            });
        }
        if self.at.eat("{") {
            return Some(self.braces(context));
        }
        if !is_quoted && self.at.eat("'") {
            self.not_in_sh();
            return match ansi_c(&mut self.at) {
                Ok(text) => Some(Piece::Quoted(text)),
                Err(doubt) => Some(self.opaque(doubt, Vec::new())),
            };
        }
        let unclear = match self.name() {
            Some(name) if goes_on_in_zsh(name, self.at.rest) => {
                "what follows a variable's name without braces"
            }
            Some(name) => {
                return Some(Piece::Variable {
                    name: name.to_owned(),
                    is_quoted,
                    is_braced: false,
                });
            }
            None if leaves_a_dollar_alone(self.at.rest, context) => return None,
            None => "what follows a `$`",
        };
        Some(self.opaque(Doubt::ShellsDiffer(unclear), Vec::new()))
    }

    /// Only zsh takes `$12` or `$aé` for one name. Nothing is known by such a name, which covers
    /// both readings.
    fn name(&mut self) -> Option<&'a str> {
        let start = self.at.rest;
        let first = self.at.peek()?;
        if first.is_ascii_digit() {
            self.at.take_while(|c| c.is_ascii_digit());
        } else if first.is_ascii_alphabetic() || first == '_' {
            self.at.take_while(|c| c.is_alphanumeric() || c == '_');
        } else if "@*#?-$!".contains(first) {
            self.at.next_char();
        } else {
            return None;
        }
        Some(self.at.since(start))
    }

    /// After `${`.
    fn braces(&mut self, context: Context) -> Piece {
        let is_quoted = context.is_quoted();
        let is_length = !self.at.rest.starts_with("#}") && self.at.eat("#");
        let name = self
            .name()
            .filter(|name| name.is_ascii())
            .unwrap_or_default()
            .to_owned();
        let subscript = self.subscript();
        let is_named = !name.is_empty()
            && subscript.is_none_or(|index| is_plain_index(index) && self.at.eat("]"));
        if is_named && !is_length && subscript.is_none() && self.at.eat("}") {
            return Piece::Variable {
                name,
                is_quoted,
                is_braced: true,
            };
        }
        let takes_operators =
            name.starts_with(|c: char| c.is_ascii_alphanumeric() || "_@*".contains(c));
        let operator = match self.at.peek() {
            _ if !is_named => None,
            Some('}') if is_length => Some(Operator::Length),
            Some('}') => Some(Operator::Other),
            _ if is_length || !takes_operators => None,
            _ => self.operator(),
        };
        let inner = self.pieces(Context::Braces { is_quoted });
        self.close("}", "a closing }");
        let operator = match operator {
            None => return self.opaque(Doubt::Evaluates("this `${...}`"), inner),
            // The values of an array are not followed.
            Some(Operator::Default | Operator::Required | Operator::WithoutLastSlash)
                if subscript.is_some() =>
            {
                Operator::Other
            }
            Some(operator) => operator,
        };
        Piece::Operation {
            name,
            operator,
            inner,
            is_quoted: is_quoted && subscript != Some("@"),
        }
    }

    /// Reads `[` and an index, but not the closing bracket.
    fn subscript(&mut self) -> Option<&'a str> {
        if !self.at.eat("[") {
            return None;
        }
        self.not_in_sh();
        Some(
            self.at
                .take_while(|c| c.is_ascii_digit() || "@*-".contains(c)),
        )
    }

    fn operator(&mut self) -> Option<Operator> {
        if self.at.rest.starts_with("%/}") {
            self.at.eat("%/");
            return Some(Operator::WithoutLastSlash);
        }
        let mut eats = |marks: &[&str]| marks.iter().any(|mark| self.at.eat(mark));
        if eats(&[":=", "="]) {
            return Some(Operator::Assign);
        } else if eats(&[":-"]) {
            return Some(Operator::Default);
        } else if eats(&[":?"]) {
            return Some(Operator::Required);
        } else if eats(&[":+", "+"]) {
            return Some(Operator::Alternative);
        } else if eats(&["-", "?", "#", "%", "/", "^", ","]) {
            return Some(Operator::Other);
        }
        // An offset and a length are arithmetic, and a letter there is one of zsh's modifiers.
        let slice = self
            .at
            .take_while(|c| c.is_ascii_digit() || ":- ".contains(c));
        if slice.starts_with(':') && self.at.peek() == Some('}') {
            Some(Operator::Other)
        } else {
            None
        }
    }

    /// Reads `((...))`, and returns its inside. `((a); (b))` is two subshells to bash, and not to
    /// every shell.
    pub fn arithmetic_text(&mut self) -> Option<&'a str> {
        let mut ahead = self.at;
        if !ahead.eat("((") {
            return None;
        }
        let start = ahead.rest;
        let mut open = 0_usize;
        for _ in 0..limits::PATH_BYTES {
            let inside = ahead.since(start);
            match ahead.next_char() {
                Some('(') => open += 1,
                Some(')') if open > 0 => open -= 1,
                Some(')') if ahead.eat(")") => {
                    self.at = ahead;
                    return Some(inside);
                }
                Some(')' | '\'' | '"' | '\\' | '`') | None => break,
                Some(_) => {}
            }
        }
        self.differ("a `((` that is not plain arithmetic");
        None
    }
}

fn leaves_a_dollar_alone(rest: &str, context: Context) -> bool {
    match rest.chars().next() {
        None => true,
        Some('\\') => !rest.starts_with("\\\n"),
        Some('"' | '\'') => context.is_quoted(),
        Some(c) => " \t\n/.,;|)]%&>`".contains(c),
    }
}

fn is_plain_index(index: &str) -> bool {
    matches!(index, "@" | "*") || index.parse::<i32>().is_ok()
}

/// zsh reads `$a[1]` as a subscript, `$a:h` as a modifier and `$#a` as a length.
fn goes_on_in_zsh(name: &str, rest: &str) -> bool {
    let is_modifier = rest.strip_prefix(':').is_some_and(|after| {
        after.starts_with(|c: char| c.is_ascii_alphabetic() || "&\\".contains(c))
    });
    let takes_more = match name {
        "#" => rest.starts_with(|c: char| c.is_alphanumeric() || "_@*#?-$!{=~^+".contains(c)),
        "$" => rest.starts_with(['{', '(', '\'']),
        _ => false,
    };
    rest.starts_with('[') || is_modifier || takes_more
}
