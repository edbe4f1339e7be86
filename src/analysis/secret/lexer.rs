//! Splitting any text into commands and words, with the place of each character.
//!
//! The gate's own reader gives up on what it doubts, and such a line must be masked all the same.

use super::Span;
use crate::text::Cursor;

/// One word, and where each of its characters stands in the text.
#[derive(Default)]
pub struct Word {
    /// Without quotes and escapes. Expansions stand as they were written.
    pub text: String,
    /// For each byte of `text`, where it was written; `None` in an expansion.
    places: Vec<Option<Span>>,
    /// The parts of `text` that stood in single quotes.
    quoted: Vec<Span>,
    /// True when a shell will read it as a line.
    pub is_script: bool,
}

/// The words between two operators.
#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    /// Heredocs and here-strings.
    pub input: Vec<Word>,
    pub outputs: Vec<Word>,
    /// The files after `<`.
    pub sources: Vec<Word>,
    /// True when it reads the command before it.
    pub is_piped: bool,
}

impl Command {
    pub fn all_words(&self) -> impl Iterator<Item = &Word> {
        [&self.words, &self.input, &self.outputs, &self.sources]
            .into_iter()
            .flatten()
    }
}

impl Word {
    pub fn plain(text: &str, start: usize) -> Self {
        Self {
            text: text.to_owned(),
            places: (start..start + text.len())
                .map(|at| Some(at..at + 1))
                .collect(),
            ..Self::default()
        }
    }

    pub fn is_flag(&self) -> bool {
        self.text.starts_with('-')
    }

    /// Where the literal characters of `part` were written. Quotes lie between the spans, so
    /// masking keeps them paired.
    pub fn written(&self, part: Span) -> Vec<Span> {
        let mut spans = self
            .places
            .get(part)
            .unwrap_or_default()
            .iter()
            .flatten()
            .cloned()
            .collect();
        super::merge(&mut spans);
        spans
    }

    fn push(&mut self, text: &str, place: Option<Span>) {
        self.text.push_str(text);
        self.places.resize(self.text.len(), place);
    }

    /// Whether all from byte `from` on stood in one pair of single quotes.
    pub fn is_quoted_from(&self, from: usize) -> bool {
        self.quoted
            .last()
            .is_some_and(|last| last.contains(&from) && last.end == self.text.len())
    }
}

struct Lexer<'t> {
    length: usize,
    cursor: Cursor<'t>,
    commands: Vec<Command>,
    /// The text of substitutions and comments, each to be read as a line of its own.
    inner: Vec<Word>,
}

pub fn split(text: &str) -> (Vec<Command>, Vec<Word>) {
    let mut lexer = Lexer {
        length: text.len(),
        cursor: Cursor::new(text),
        commands: Vec::new(),
        inner: Vec::new(),
    };
    lexer.line();

    for word in &mut lexer.inner {
        word.is_script = true;
    }
    (lexer.commands, lexer.inner)
}

impl Lexer<'_> {
    fn at(&self) -> usize {
        self.length - self.cursor.rest.len()
    }

    fn line(&mut self) {
        let mut command = Command::default();
        let mut heredocs = Vec::new();
        while let Some(c) = self.cursor.peek() {
            if self.skip_blanks() {
                continue;
            }
            if self.cursor.eat("#") {
                // A quote in a comment opens nothing.
                let start = self.at();
                let comment = self.cursor.take_while(|c| c != '\n');
                self.inner.push(Word::plain(comment, start));
            } else if self.cursor.eat("<<<") {
                command.input.push(self.word());
            } else if self.cursor.eat("<<-") || self.cursor.eat("<<") {
                heredocs.push((self.commands.len(), self.word().text));
            } else if c == '<' || c == '>' {
                self.redirect(c, &mut command);
            } else if "\n;&|()".contains(c) {
                self.cursor.next_char();
                let is_pipe = c == '|' && !self.cursor.eat("|");
                let is_piped = is_pipe || (command.is_piped && command.words.is_empty());
                self.commands.push(command);
                command = Command {
                    is_piped,
                    ..Command::default()
                };
                if c == '\n' {
                    for (owner, end) in heredocs.drain(..) {
                        self.heredoc(owner, &end);
                    }
                }
            } else {
                command.words.push(self.word());
            }
        }
        self.commands.push(command);
    }

    /// True if there were any.
    fn skip_blanks(&mut self) -> bool {
        self.cursor.eat("\\\n")
            || self.cursor.eat("\\\r\n")
            || !self.cursor.take_while(|c| " \t\r".contains(c)).is_empty()
    }

    fn redirect(&mut self, direction: char, command: &mut Command) {
        command
            .words
            .pop_if(|descriptor| descriptor.text == "1" || descriptor.text == "2");
        self.cursor.take_while(|c| "<>&".contains(c));
        let file = self.word();
        if direction == '>' {
            command.outputs.push(file);
        } else {
            command.sources.push(file);
        }
    }

    fn heredoc(&mut self, owner: usize, end: &str) {
        let start = self.at();
        let lines = self.cursor.rest.split_inclusive('\n');
        let length = lines
            .take_while(|line| line.trim() != end)
            .map(str::len)
            .sum();
        let (body, after) = self
            .cursor
            .rest
            .split_at_checked(length)
            .unwrap_or_default();
        self.cursor.rest = after;
        if let Some(owner) = self.commands.get_mut(owner) {
            owner.input.push(Word::plain(body.trim_end(), start));
        }
    }

    fn word(&mut self) -> Word {
        self.cursor.take_while(|c| c == ' ');
        let mut word = Word::default();
        // `$` stands for the quotes of `$'...'`.
        let mut quote = None;
        let mut quote_start = 0;
        while let Some(c) = self.cursor.peek() {
            if quote.is_none() && " \t\r\n;&|()<>".contains(c) {
                break;
            }
            if quote.is_none() && self.cursor.eat("$'") {
                quote = Some('$');
                continue;
            }
            if matches!(quote, None | Some('"')) && self.expansion(&mut word) {
                continue;
            }
            let start = self.at();
            self.cursor.next_char();
            match (quote, c) {
                (None, '\'' | '"') => {
                    quote = Some(c);
                    quote_start = word.text.len();
                }
                (Some('\''), '\'') => {
                    quote = None;
                    word.quoted.push(quote_start..word.text.len());
                }
                (Some('$'), '\'') | (Some('"'), '"') => quote = None,
                (_, '\\') if self.is_an_escape(quote) => {
                    if let Some(escaped) = self.cursor.next_char()
                        && escaped != '\n'
                    {
                        word.push(&escaped.to_string(), Some(start..self.at()));
                    }
                }
                _ => word.push(c.encode_utf8(&mut [0; 4]), Some(start..self.at())),
            }
        }
        word
    }

    /// Whether the backslash that has just been read escapes what follows.
    fn is_an_escape(&self, quote: Option<char>) -> bool {
        match quote {
            Some('\'') => false,
            Some('"') => self.cursor.rest.starts_with(['"', '\\', '$', '`', '\n']),
            _ => true,
        }
    }

    /// Reads a variable or a substitution, if one starts here.
    fn expansion(&mut self, word: &mut Word) -> bool {
        let start = self.at();
        let rest = self.cursor.rest;
        let starts_a_name =
            |name: &str| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if self.cursor.eat("$(") || self.cursor.eat("${") {
            let (body, after) = self.cursor.rest.split_at(closing_bracket(self.cursor.rest));
            self.inner.push(Word::plain(body, start + 2));
            self.cursor.rest = after.get(1..).unwrap_or_default();
        } else if self.cursor.eat("`") {
            let body = self.cursor.take_while(|c| c != '`');
            self.inner.push(Word::plain(body, start + 1));
            self.cursor.eat("`");
        } else if rest.strip_prefix('$').is_some_and(starts_a_name) {
            self.cursor.eat("$");
            self.cursor
                .take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        } else {
            return false;
        }
        word.push(self.cursor.since(rest), None);
        true
    }
}

/// The byte that closes a bracket which was opened before `text`, or else the end.
fn closing_bracket(text: &str) -> usize {
    let mut depth = 1_usize;
    for (at, c) in text.char_indices() {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' if depth == 1 => return at,
            ')' | '}' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
