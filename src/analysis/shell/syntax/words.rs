//! The inside of a word: quotes, variables and substitutions.

use super::escapes::ansi_c;
use super::reader::{Reader, ends_word};
use super::tree::{Operator, Piece, Word};
use crate::analysis::doubt::Doubt;
use crate::limits;
use crate::rule::wildcard::HOLE;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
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
    fn is_quoted(self) -> bool {
        matches!(
            self,
            Self::DoubleQuotes | Self::Heredoc | Self::Braces { is_quoted: true }
        )
    }
}

impl<'a> Reader<'a> {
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
        let (start, pieces) = (self.at.rest, self.pieces(context));
        Word {
            raw: self.at.since(start).to_owned(),
            pieces,
        }
    }

    fn check_braces(&mut self, word: &Word) {
        let has = |wanted| word.bare().any(|c| c == wanted);
        // Bash expands braces before variables, so that `$a{b,c}` names `$ab`.
        let joins = word.pieces.windows(2).any(|pair| {
            matches!(pair, [Piece::Variable { is_braced: false, is_quoted: false, .. }, Piece::Bare(text)] if text.starts_with(['{', ',', '}']))
        });
        let names_descriptor = word.raw.starts_with('{')
            && word.raw != "{}"
            && self
                .at
                .rest
                .trim_start_matches([' ', '\t', '\\', '\n'])
                .starts_with(['<', '>', '&']);
        if !is_balanced(word.bare(), '{', '}')
            || (has('{') && (joins || has('$')))
            || names_descriptor
        {
            self.differ("a brace that is unmatched, or next to a `$` or a redirect");
        }
        if has('{') && (has(',') || word.raw.contains("..")) {
            self.not_in_sh();
        }
    }

    fn pieces(&mut self, context: Context) -> Vec<Piece> {
        self.nested(|reader| {
            let mut pieces = Vec::new();
            while let Some(c) = reader.at.peek().filter(|c| !reader.ends(*c, context)) {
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
            ('$', _) => match self.dollar(is_quoted) {
                Some(piece) => pieces.push(piece),
                None => push_char(pieces, c, is_quoted),
            },
            ('`', _) => pieces.push(self.backticks(is_quoted)),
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
            _ => push_char(pieces, c, is_quoted),
        }
    }

    fn opaque(&mut self, doubt: Doubt, inside: Vec<Piece>) -> Piece {
        self.doubts.add(doubt);
        Piece::Opaque(inside)
    }

    fn close(&mut self, closer: &str, mark: &'static str) {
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
                // It could complete a name, a number or a reserved word that has been read as something else.
                let is_after_text =
                    context.is_quoted() && matches!(pieces.last(), None | Some(Piece::Quoted(_)));
                if !is_after_text {
                    self.differ("a continued line inside a word");
                }
            }
            Some(c) if !context.is_quoted() || special.contains(c) => {
                self.at.next_char();
                push_char(pieces, c, true);
            }
            Some(_) => push_char(pieces, '\\', true),
        }
    }

    fn backticks(&mut self, is_quoted: bool) -> Piece {
        let mut source = String::new();
        while let Some(c) = self.at.peek().filter(|c| *c != '`') {
            self.at.next_char();
            let is_escape = c == '\\' && self.at.rest.starts_with(['$', '`', '\\', '"', '\n']);
            if is_escape {
                self.differ("an escape in backticks");
            }
            source.extend(if is_escape {
                self.at.next_char()
            } else {
                Some(c)
            });
        }
        self.close("`", "a closing `");
        Piece::Command {
            line: self.nested(|reader| reader.apart(&source, |inner| inner.whole_line())),
            is_quoted,
        }
    }

    /// After a `$`. `None` when it stands for itself.
    fn dollar(&mut self, is_quoted: bool) -> Option<Piece> {
        if let Some(text) = self.arithmetic_text() {
            Some(Piece::Arithmetic(self.expanding_text(text)))
        } else if self.at.eat("(") {
            Some(Piece::Command {
                line: self.substitution(),
                is_quoted,
            })
        } else if self.at.eat("{") {
            Some(self.braces(is_quoted))
        } else if !is_quoted && self.at.eat("'") {
            self.not_in_sh();
            Some(
                ansi_c(&mut self.at)
                    .map_or_else(|doubt| self.opaque(doubt, Vec::new()), Piece::Quoted),
            )
        } else if let Some(name) = self.name() {
            if goes_on_in_zsh(name, self.at.rest) {
                return Some(self.opaque(
                    Doubt::ShellsDiffer("what follows a variable's name without braces"),
                    Vec::new(),
                ));
            }
            Some(Piece::Variable {
                name: name.to_owned(),
                is_quoted,
                is_braced: false,
            })
        } else {
            let is_plain =
                |c: char| " \t\n/.,;|)]%&>`".contains(c) || (is_quoted && "\"'".contains(c));
            let is_escape = self.at.rest.starts_with('\\') && !self.at.rest.starts_with("\\\n");
            (!self.at.peek().is_none_or(is_plain) && !is_escape)
                .then(|| self.opaque(Doubt::ShellsDiffer("what follows a `$`"), Vec::new()))
        }
    }

    /// Only zsh takes `$12` or `$aé` for one name. Nothing is known by such a name, which covers both readings.
    fn name(&mut self) -> Option<&'a str> {
        let start = self.at.rest;
        match self.at.peek()? {
            c if c.is_ascii_digit() => self.at.take_while(|c| c.is_ascii_digit()),
            c if c.is_ascii_alphabetic() || c == '_' => {
                self.at.take_while(|c| c.is_alphanumeric() || c == '_')
            }
            c if "@*#?-$!".contains(c) => self.at.next_char().map(|_| "")?,
            _ => return None,
        };
        Some(self.at.since(start))
    }

    /// After `${`.
    fn braces(&mut self, is_quoted: bool) -> Piece {
        let is_length = !self.at.rest.starts_with("#}") && self.at.eat("#");
        let name = self
            .name()
            .filter(|name| name.is_ascii())
            .unwrap_or_default()
            .to_owned();
        let subscript = self.at.eat("[").then(|| {
            self.at
                .take_while(|c| c.is_ascii_digit() || "@*-".contains(c))
        });
        let is_named = !name.is_empty()
            && subscript.is_none_or(|index| {
                (matches!(index, "@" | "*") || index.parse::<i32>().is_ok()) && self.at.eat("]")
            });
        if subscript.is_some() {
            self.not_in_sh();
        }
        let is_word = name.starts_with(|c: char| c.is_ascii_alphanumeric() || "_@*".contains(c));
        let operator = match self.at.peek() {
            _ if !is_named => None,
            Some('}') if !is_length && subscript.is_none() => {
                self.at.next_char();
                return Piece::Variable {
                    name,
                    is_quoted,
                    is_braced: true,
                };
            }
            Some('}') => Some(if is_length {
                Operator::Length
            } else {
                Operator::Other
            }),
            _ if is_length || !is_word => None,
            _ => self.operator().map(|operator| {
                if subscript.is_some() && operator == Operator::Default {
                    Operator::Other
                } else {
                    operator
                }
            }),
        };
        let inner = self.pieces(Context::Braces { is_quoted });
        self.close("}", "a closing }");
        match operator {
            Some(operator) => Piece::Operation {
                name,
                operator,
                inner,
                is_quoted: is_quoted && subscript != Some("@"),
            },
            None => self.opaque(Doubt::Evaluates("this `${...}`"), inner),
        }
    }

    fn operator(&mut self) -> Option<Operator> {
        let mut eats = |marks: &[&str]| marks.iter().any(|mark| self.at.eat(mark));
        if eats(&[":=", "="]) {
            return Some(Operator::Assign);
        } else if eats(&[":-", ":?"]) {
            return Some(Operator::Default);
        } else if eats(&[":+", "-", "+", "?", "#", "%", "/", "^", ","]) {
            return Some(Operator::Other);
        }
        // An offset and a length are arithmetic, and a letter there is one of zsh's modifiers.
        let slice = self
            .at
            .take_while(|c| c.is_ascii_digit() || ":- ".contains(c));
        (slice.starts_with(':') && self.at.peek() == Some('}')).then_some(Operator::Other)
    }

    /// Reads `((...))`, and returns its inside. `((a); (b))` is two subshells to bash, and not to every shell.
    pub fn arithmetic_text(&mut self) -> Option<&'a str> {
        let mut ahead = self.at;
        let start = ahead.eat("((").then_some(ahead.rest)?;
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

fn is_balanced(mut chars: impl Iterator<Item = char>, opener: char, closer: char) -> bool {
    let step =
        |open: usize, c| (open + usize::from(c == opener)).checked_sub(usize::from(c == closer));
    chars.try_fold(0, step) == Some(0)
}

fn push_char(pieces: &mut Vec<Piece>, c: char, is_quoted: bool) {
    match (pieces.last_mut(), is_quoted) {
        (Some(Piece::Quoted(text)), true) | (Some(Piece::Bare(text)), false) => text.push(c),
        (_, true) => pieces.push(Piece::Quoted(c.into())),
        (_, false) => pieces.push(Piece::Bare(c.into())),
    }
}
