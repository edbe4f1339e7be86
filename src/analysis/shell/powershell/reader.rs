//! A strict subset of PowerShell's syntax: lists and pipelines of commands with literal arguments.

use crate::analysis::shell::syntax::tree::Joint;
use crate::limits;
use crate::text::Cursor;

/// At the start of a statement, these are no commands.
const KEYWORDS: &str = "begin break catch class clean configuration continue data define do dynamicparam else elseif end enum exit \
filter finally for foreach from function hidden if in inlinescript param parallel process return sequence static switch throw trap try \
until using var while workflow";

#[derive(Debug, Clone)]
pub struct Value {
    pub text: String,
    pub is_quoted: bool,
}

#[derive(Debug, Clone)]
pub enum Element {
    /// With the values after its colon, if it has one.
    Parameter(String, Option<Vec<Value>>),
    /// One, or several with commas between them. True when the commas have no blanks around them.
    Values(Vec<Value>, bool),
}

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

#[derive(Default)]
pub struct Script {
    pub statements: Vec<Vec<(Joint, Pipeline)>>,
    /// False when some of it lies outside the subset. What looks like a command in that is still listed, for the denies.
    pub is_whole: bool,
}

struct Reader<'t>(Cursor<'t>);

fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || "_-./\\:=+*?~%^!@[]".contains(c)
}

pub fn read(line: &str) -> Script {
    // PowerShell takes typographic dashes and quotes for plain ones.
    let is_odd = |c: char| {
        ('\u{2013}'..='\u{201e}').contains(&c) || (c.is_control() && !"\t\r\n".contains(c))
    };
    let (mut reader, mut script) = (
        Reader(Cursor::new(line)),
        Script {
            is_whole: !line.contains(is_odd),
            ..Script::default()
        },
    );
    let (mut chain, mut pipeline, mut joint, mut is_owed) =
        (Vec::new(), Vec::new(), Joint::And, false);
    for _ in 0..limits::PARTS {
        reader.skip(is_owed);
        if let Some(command) = reader.command(pipeline.is_empty()) {
            script.is_whole &= !command.is_cut;
            pipeline.extend(Some(command).filter(|command| !command.name.is_empty()));
        } else {
            script.is_whole &= !is_owed && !reader.0.rest.starts_with(['|', '&']);
        }
        let next = if reader.0.eat("&&") {
            Some(Joint::And)
        } else {
            reader.0.eat("||").then_some(Joint::Or)
        };
        is_owed = next.is_some() || reader.0.eat("|");
        if next.is_some() || !is_owed {
            chain.push((
                std::mem::replace(&mut joint, next.unwrap_or(Joint::And)),
                std::mem::take(&mut pipeline),
            ));
        }
        if !is_owed {
            script.statements.push(std::mem::take(&mut chain));
            match reader.0.next_char() {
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

impl Reader<'_> {
    /// Blanks and a comment, and line ends too if `spans_lines`.
    fn skip(&mut self, spans_lines: bool) {
        loop {
            self.0
                .take_while(|c| " \t".contains(c) || (spans_lines && "\r\n".contains(c)));
            // `#requires` loads modules.
            if self
                .0
                .rest
                .get(..9)
                .is_some_and(|start| start.eq_ignore_ascii_case("#requires"))
                || !self.0.eat("#")
            {
                return;
            }
            self.0.take_while(|c| !"\r\n".contains(c));
        }
    }

    fn is_at_end(&self) -> bool {
        self.0.peek().is_none_or(|c| ";|\r\n".contains(c)) || self.0.rest.starts_with("&&")
    }

    fn is_between_words(&self) -> bool {
        self.is_at_end() || self.0.rest.starts_with([' ', '\t'])
    }

    fn command(&mut self, is_first: bool) -> Option<Command> {
        let (start, mut command) = (
            (!self.is_at_end()).then_some(self.0.rest)?,
            Command::default(),
        );
        if self.fill(&mut command, is_first).is_none() {
            command.is_cut = true;
            self.0.take_while(|c| !";|&({=\r\n".contains(c));
        }
        self.0.since(start).trim().clone_into(&mut command.text);
        Some(command)
    }

    fn fill(&mut self, command: &mut Command, is_first: bool) -> Option<()> {
        let is_called = self.0.eat("& ");
        self.skip(false);
        let name = self.value().filter(|name| is_called || !name.is_quoted)?;
        let is_path = ["./", "../", ".\\", "..\\", "/"]
            .iter()
            .any(|start| name.text.starts_with(start));
        let is_name = (name.text.starts_with(|c: char| c.is_ascii_alphabetic())
            || name.text == "?")
            && !name.text.contains('\\');
        let is_keyword = is_first
            && !is_called
            && KEYWORDS
                .split(' ')
                .any(|keyword| keyword.eq_ignore_ascii_case(&name.text));
        let is_plain = name.text == "?"
            || !name
                .text
                .contains(['*', '?', '[', ']', ':', '=', '~', '+', '!', '%', '^', '@']);
        command.name = name.text;
        ((is_path || is_name) && is_plain && !is_keyword).then_some(())?;
        loop {
            self.is_between_words().then(|| self.skip(false))?;
            if self.is_at_end() {
                return Some(());
            } else if self
                .0
                .rest
                .trim_start_matches(['1', '2', '3', '4', '5', '6', '*'])
                .starts_with('>')
            {
                self.redirect(command)?;
            } else {
                command.elements.push(
                    self.element()
                        .filter(|_| command.elements.len() < limits::EXPANSION)?,
                );
            }
        }
    }

    fn redirect(&mut self, command: &mut Command) -> Option<()> {
        let stream = self.0.take_while(|c| c != '>');
        (stream.len() < 2).then_some(())?;
        if self.0.eat(">&1") {
            return (!matches!(stream, "" | "1")).then_some(());
        }
        (self.0.eat(">>") || self.0.eat(">")).then(|| self.0.take_while(|c| c == ' '))?;
        if !self.0.eat("$null") {
            command
                .outputs
                .push(self.value().filter(|file| !file.text.starts_with('-'))?);
        }
        Some(())
    }

    fn element(&mut self) -> Option<Element> {
        if !self
            .0
            .rest
            .strip_prefix('-')
            .is_some_and(|name| name.starts_with(|c: char| c.is_alphabetic() || "_?".contains(c)))
        {
            return self
                .values()
                .map(|(values, is_tight)| Element::Values(values, is_tight));
        }
        // A dot or a bracket ends a parameter's name, so `-a.b` is two words.
        let name = self
            .0
            .take_while(|c| is_bare(c) && !".[:".contains(c))
            .get(1..)?
            .to_owned();
        if !self.0.eat(":") {
            return Some(Element::Parameter(name, None));
        }
        let truth = ["$true", "$false"]
            .into_iter()
            .find(|truth| self.0.eat(truth))
            .map(|truth| {
                vec![Value {
                    text: truth.to_owned(),
                    is_quoted: false,
                }]
            });
        Some(Element::Parameter(
            name,
            Some(truth.or_else(|| Some(self.values()?.0))?),
        ))
    }

    fn values(&mut self) -> Option<(Vec<Value>, bool)> {
        let (mut values, mut is_tight) = (vec![self.value()?], true);
        while let Some(rest) = self.0.rest.trim_start_matches(' ').strip_prefix(',') {
            is_tight &= self.0.rest.starts_with(',') && !rest.starts_with(' ');
            self.0.rest = rest.trim_start_matches(' ');
            values.push(
                self.value()
                    .filter(|value| value.is_quoted || !value.text.starts_with('-'))?,
            );
        }
        values
            .first()
            .is_some_and(|first| values.len() == 1 || first.text != "--")
            .then_some((values, is_tight))
    }

    fn value(&mut self) -> Option<Value> {
        if self.0.rest.starts_with(['\'', '"']) {
            return Some(Value {
                text: self.string()?,
                is_quoted: true,
            });
        }
        let mut value = Value {
            text: self.0.take_while(is_bare).to_owned(),
            is_quoted: false,
        };
        let is_word = !value.text.is_empty()
            && !value.text.starts_with(['@', '[', ']'])
            && !value.text.starts_with("--%");
        // Only the form `--name="a b"` is followed.
        if value.text.starts_with("--")
            && value.text.ends_with('=')
            && self.0.rest.starts_with(['\'', '"'])
        {
            value.text += &self.string()?;
            (!value.text.contains('/') || !value.text.contains(['*', '?', '['])).then_some(())?;
            value.is_quoted = true;
        }
        is_word.then_some(value)
    }

    fn string(&mut self) -> Option<String> {
        let (quote, mut text) = (self.0.next_char()?, String::new());
        loop {
            text += self
                .0
                .take_while(|c| c != quote && (quote == '\'' || !"$`".contains(c)));
            self.0
                .peek()
                .filter(|end| *end == quote)
                .and_then(|_| self.0.next_char())?;
            if self.0.peek() != Some(quote) {
                return Some(text);
            }
            text.extend(self.0.next_char());
        }
    }
}
