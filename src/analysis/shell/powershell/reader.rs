//! A strict subset of PowerShell's syntax: lists and pipelines of commands with literal arguments.

use std::mem;

use crate::analysis::shell::syntax::tree::Joint;
use crate::limits;
use crate::text::Cursor;

/// At the start of a statement, these are no commands.
const KEYWORDS: &str = "begin break catch class clean configuration continue data define do \
    dynamicparam else elseif end enum exit filter finally for foreach from function hidden if in \
    inlinescript param parallel process return sequence static switch throw trap try until using \
    var while workflow";

/// One literal argument.
#[derive(Debug, Clone)]
pub struct Value {
    pub text: String,
    pub is_quoted: bool,
}

/// One argument of a command.
#[derive(Debug, Clone)]
pub enum Element {
    /// With the values after its colon, if it has one.
    Parameter(String, Option<Vec<Value>>),
    Values(ValueList),
}

/// One value, or several with commas between them.
#[derive(Debug, Clone)]
pub struct ValueList {
    pub values: Vec<Value>,
    pub has_blanks_at_commas: bool,
}

/// A command's name and arguments, as far as they could be read.
#[derive(Debug, Default)]
pub struct Command {
    pub name: String,
    pub elements: Vec<Element>,
    /// Files that it redirects output to.
    pub outputs: Vec<Value>,
    pub text: String,
    /// True when the rest of it could not be read.
    pub is_cut: bool,
}

pub type Pipeline = Vec<Command>;

/// A line's statements. Each is a chain of pipelines.
#[derive(Default)]
pub struct Script {
    pub statements: Vec<Vec<(Joint, Pipeline)>>,
    /// False when some of it lies outside the subset. What looks like a command in that is still
    /// listed, for the denies.
    pub is_whole: bool,
}

struct Reader<'t> {
    at: Cursor<'t>,
}

fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || "_-./\\:=+*?~%^!@[]".contains(c)
}

pub fn read(line: &str) -> Script {
    let mut reader = Reader {
        at: Cursor::new(line),
    };
    let mut script = Script {
        statements: Vec::new(),
        is_whole: !line.contains(is_odd),
    };
    let mut chain = Vec::new();
    let mut pipeline = Vec::new();
    let mut joint = Joint::And;
    // True after an operator, which a command must follow.
    let mut needs_a_command = false;
    for _ in 0..limits::PARTS {
        if needs_a_command {
            reader.skip(" \t\r\n");
        } else {
            reader.skip(" \t");
        }
        if reader.is_at_end() {
            script.is_whole &= !needs_a_command && !reader.at.rest.starts_with(['|', '&']);
        } else {
            let command = reader.command(&pipeline);
            script.is_whole &= !command.is_cut;
            if !command.name.is_empty() {
                pipeline.push(command);
            }
        }
        let next_joint = Joint::eat(&mut reader.at);
        let is_piped = next_joint.is_none() && reader.at.eat("|");
        needs_a_command = is_piped || next_joint.is_some();
        if !is_piped {
            chain.push((joint, mem::take(&mut pipeline)));
            joint = next_joint.unwrap_or(Joint::And);
        }
        if !needs_a_command {
            script.statements.push(mem::take(&mut chain));
            match reader.at.next_char() {
                None => return script,
                Some(end) => script.is_whole &= ";\r\n".contains(end),
            }
        }
    }
    Script {
        is_whole: false,
        ..script
    }
}

/// PowerShell takes typographic dashes and quotes for plain ones.
fn is_odd(c: char) -> bool {
    ('\u{2013}'..='\u{201e}').contains(&c) || (c.is_control() && !"\t\r\n".contains(c))
}

impl Reader<'_> {
    /// Passes comments, and any of `blanks`.
    fn skip(&mut self, blanks: &str) {
        loop {
            self.at.take_while(|c| blanks.contains(c));
            // `#requires` loads modules.
            let loads_modules = self
                .at
                .rest
                .get(..9)
                .is_some_and(|start| start.eq_ignore_ascii_case("#requires"));
            if loads_modules || !self.at.eat("#") {
                return;
            }
            self.at.take_while(|c| !"\r\n".contains(c));
        }
    }

    fn is_at_end(&self) -> bool {
        self.at.peek().is_none_or(|c| ";|\r\n".contains(c)) || self.at.rest.starts_with("&&")
    }

    fn is_between_words(&self) -> bool {
        self.is_at_end() || self.at.rest.starts_with([' ', '\t'])
    }

    /// `earlier` holds the commands before it in its pipeline.
    fn command(&mut self, earlier: &[Command]) -> Command {
        let start = self.at.rest;
        let mut command = Command::default();
        if self.fill(&mut command, earlier).is_none() {
            command.is_cut = true;
            self.at.take_while(|c| !";|&({=\r\n".contains(c));
        }
        command.text = self.at.since(start).trim().to_owned();
        command
    }

    /// `None` at the first thing that lies outside the subset.
    fn fill(&mut self, command: &mut Command, earlier: &[Command]) -> Option<()> {
        let is_called = self.at.eat("& ");
        self.skip(" \t");
        let name = self.value()?;
        if name.is_quoted && !is_called {
            return None;
        }
        command.name = name.text;
        let is_keyword = KEYWORDS
            .split(' ')
            .any(|keyword| keyword.eq_ignore_ascii_case(&command.name));
        if !is_a_commands_name(&command.name) || (is_keyword && earlier.is_empty() && !is_called) {
            return None;
        }
        while self.is_between_words() {
            self.skip(" \t");
            if self.is_at_end() {
                return Some(());
            }
            if self
                .at
                .rest
                .trim_start_matches(['1', '2', '3', '4', '5', '6', '*'])
                .starts_with('>')
            {
                self.redirect(command)?;
                continue;
            }
            let element = self.element()?;
            if command.elements.len() == limits::EXPANSION {
                return None;
            }
            command.elements.push(element);
        }
        None
    }

    fn redirect(&mut self, command: &mut Command) -> Option<()> {
        let stream = self.at.take_while(|c| c != '>');
        if stream.len() > 1 {
            return None;
        }
        if self.at.eat(">&1") {
            return if matches!(stream, "" | "1") {
                None
            } else {
                Some(())
            };
        }
        self.at.eat(">");
        self.at.eat(">");
        self.at.take_while(|c| c == ' ');
        if !self.at.eat("$null") {
            let file = self.value().filter(|file| !file.text.starts_with('-'))?;
            command.outputs.push(file);
        }
        Some(())
    }

    fn element(&mut self) -> Option<Element> {
        let after_dash = self.at.rest.strip_prefix('-').unwrap_or_default();
        if !after_dash.starts_with(|c: char| c.is_alphabetic() || "_?".contains(c)) {
            return self.values().map(Element::Values);
        }
        self.at.eat("-");
        // A dot or a bracket ends a parameter's name, so `-a.b` is two words.
        let name = self
            .at
            .take_while(|c| is_bare(c) && !".[:".contains(c))
            .to_owned();
        if !self.at.eat(":") {
            return Some(Element::Parameter(name, None));
        }
        for truth in ["$true", "$false"] {
            if self.at.eat(truth) {
                let value = Value {
                    text: truth.to_owned(),
                    is_quoted: false,
                };
                return Some(Element::Parameter(name, Some(vec![value])));
            }
        }
        Some(Element::Parameter(name, Some(self.values()?.values)))
    }

    fn values(&mut self) -> Option<ValueList> {
        let mut values = vec![self.value()?];
        let mut has_blanks_at_commas = false;
        while let Some(rest) = self.at.rest.trim_start_matches(' ').strip_prefix(',') {
            has_blanks_at_commas |= self.at.rest.starts_with(' ') || rest.starts_with(' ');
            self.at.rest = rest.trim_start_matches(' ');
            values.push(
                self.value()
                    .filter(|value| value.is_quoted || !value.text.starts_with('-'))?,
            );
        }
        if values.len() > 1 && values.first()?.text == "--" {
            return None;
        }
        Some(ValueList {
            values,
            has_blanks_at_commas,
        })
    }

    fn value(&mut self) -> Option<Value> {
        if self.at.rest.starts_with(['\'', '"']) {
            return Some(Value {
                text: self.string()?,
                is_quoted: true,
            });
        }
        let text = self.at.take_while(is_bare).to_owned();
        let is_word =
            !text.is_empty() && !text.starts_with(['@', '[', ']']) && !text.starts_with("--%");
        let mut value = Value {
            text,
            is_quoted: false,
        };
        // Only the form `--name="a b"` is followed.
        if value.text.starts_with("--")
            && value.text.ends_with('=')
            && self.at.rest.starts_with(['\'', '"'])
        {
            value.text += &self.string()?;
            value.is_quoted = true;
            if value.text.contains('/') && value.text.contains(['*', '?', '[']) {
                return None;
            }
        }
        if is_word { Some(value) } else { None }
    }

    /// A quoted text that expands nothing. Two quotes in a row stand for one.
    fn string(&mut self) -> Option<String> {
        let quote = self.at.next_char()?;
        let mut text = String::new();
        loop {
            text += self
                .at
                .take_while(|c| c != quote && (quote == '\'' || !"$`".contains(c)));
            if self.at.peek() != Some(quote) {
                return None;
            }
            self.at.next_char();
            if self.at.peek() != Some(quote) {
                return Some(text);
            }
            text.extend(self.at.next_char());
        }
    }
}

fn is_a_commands_name(name: &str) -> bool {
    let is_path = ["./", "../", ".\\", "..\\", "/"]
        .iter()
        .any(|start| name.starts_with(start));
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains('\\');
    let is_plain = !name.contains(['*', '?', '[', ']', ':', '=', '~', '+', '!', '%', '^', '@']);
    name == "?" || ((is_path || is_word) && is_plain)
}
