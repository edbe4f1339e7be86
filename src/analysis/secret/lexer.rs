//! Splitting any text into commands and words, with the place of each character.
//!
//! The gate's own reader gives up on what it doubts, and such a line must be masked all the same.

use super::Span;
use crate::text::Cursor;

#[derive(Default)]
pub struct Word {
    /// Without quotes and escapes. Expansions stand as they were written.
    pub text: String,
    /// For each byte of `text`, where it was written; `None` in an expansion.
    places: Vec<Option<Span>>,
}

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    /// Heredocs and here-strings.
    pub input: Vec<Word>,
    pub outputs: Vec<Word>,
    /// True when it reads the command before it.
    pub is_piped: bool,
}

impl Word {
    pub fn plain(text: &str, start: usize) -> Self {
        Self {
            text: text.to_owned(),
            places: (start..start + text.len())
                .map(|at| Some(at..at + 1))
                .collect(),
        }
    }

    /// Where the literal characters of `part` were written. Quotes lie between the spans, so masking keeps them paired.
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
}

struct Lexer<'t> {
    length: usize,
    cursor: Cursor<'t>,
    commands: Vec<Command>,
    /// The text of substitutions, each to be read as a line of its own.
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
    (lexer.commands, lexer.inner)
}

impl Lexer<'_> {
    fn at(&self) -> usize {
        self.length - self.cursor.rest.len()
    }

    fn line(&mut self) {
        let (mut command, mut heredocs) = (Command::default(), Vec::new());
        while let Some(c) = self.cursor.peek() {
            if self.cursor.eat("\\\n")
                || self.cursor.eat("\\\r\n")
                || !self.cursor.take_while(|c| " \t\r".contains(c)).is_empty()
            {
            } else if self.cursor.eat("<<<") {
                command.input.push(self.word());
            } else if self.cursor.eat("<<-") || self.cursor.eat("<<") {
                heredocs.push((self.commands.len(), self.word().text));
            } else if "<>".contains(c) {
                command
                    .words
                    .pop_if(|word| word.text.len() == 1 && word.text.starts_with(['1', '2']));
                self.cursor.take_while(|c| "<>&".contains(c));
                command
                    .outputs
                    .extend(Some(self.word()).filter(|_| c == '>'));
            } else if "\n;&|()".contains(c) {
                self.cursor.next_char();
                let is_piped = (c == '|' && !self.cursor.eat("|"))
                    || (command.is_piped && command.words.is_empty());
                self.commands.push(std::mem::replace(
                    &mut command,
                    Command {
                        is_piped,
                        ..Command::default()
                    },
                ));
                if c == '\n' {
                    heredocs
                        .drain(..)
                        .for_each(|(owner, end)| self.heredoc(owner, &end));
                }
            } else {
                command.words.push(self.word());
            }
        }
        self.commands.push(command);
    }

    fn heredoc(&mut self, owner: usize, end: &str) {
        let (start, rest) = (self.at(), self.cursor.rest);
        let length = rest
            .split_inclusive('\n')
            .take_while(|line| line.trim() != end)
            .map(str::len)
            .sum();
        let (body, after) = rest.split_at_checked(length).unwrap_or_default();
        self.cursor.rest = after;
        self.commands
            .get_mut(owner)
            .into_iter()
            .for_each(|owner| owner.input.push(Word::plain(body.trim_end(), start)));
    }

    fn word(&mut self) -> Word {
        self.cursor.take_while(|c| c == ' ');
        let (mut word, mut quote) = (Word::default(), None);
        while let Some(c) = self
            .cursor
            .peek()
            .filter(|c| quote.is_some() || !" \t\r\n;&|()<>".contains(*c))
        {
            let start = self.at();
            if quote.is_none() && self.cursor.eat("$'") {
                quote = Some('$');
                continue;
            } else if matches!(quote, None | Some('"')) && self.expansion(&mut word) {
                continue;
            }
            self.cursor.next_char();
            match (quote, c) {
                (None, '\'' | '"') => quote = Some(c),
                (Some('\'' | '$'), '\'') | (Some('"'), '"') => quote = None,
                (None | Some('"' | '$'), '\\')
                    if quote != Some('"')
                        || self.cursor.rest.starts_with(['"', '\\', '$', '`', '\n']) =>
                {
                    let escaped = self
                        .cursor
                        .next_char()
                        .filter(|c| *c != '\n')
                        .map(String::from)
                        .unwrap_or_default();
                    word.push(&escaped, Some(start..self.at()));
                }
                _ => word.push(c.encode_utf8(&mut [0; 4]), Some(start..self.at())),
            }
        }
        word
    }

    fn expansion(&mut self, word: &mut Word) -> bool {
        let (start, rest) = (self.at(), self.cursor.rest);
        if self.cursor.eat("$(") || self.cursor.eat("${") {
            let mut depth = 1;
            let length = self.cursor.rest.find(|c| {
                depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
                depth == 0
            });
            let (body, after) = self
                .cursor
                .rest
                .split_at(length.unwrap_or(self.cursor.rest.len()));
            self.inner.push(Word::plain(body, start + 2));
            self.cursor.rest = after.get(1..).unwrap_or_default();
        } else if self.cursor.eat("`") {
            self.inner
                .push(Word::plain(self.cursor.take_while(|c| c != '`'), start + 1));
            self.cursor.eat("`");
        } else if rest
            .strip_prefix('$')
            .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
        {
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
