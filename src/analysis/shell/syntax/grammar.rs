//! Lists, pipelines and simple commands.

use std::mem;

use super::reader::{Reader, Within, ends_word};
use super::tree::{Assignment, Joint, Kind, Line, Node, Piece, Script, Simple, Word};
use crate::analysis::doubt::Doubt;
use crate::rule::words::is_name;

/// Reserved in bash or in zsh. As the first word of a simple command they are out of place.
pub const RESERVED: &[&str] = &[
    "!", "[[", "]]", "{", "}", "case", "coproc", "do", "done", "elif", "else", "end", "esac", "fi",
    "for", "foreach", "function", "if", "in", "select", "then", "time", "until", "while",
];

impl Reader<'_> {
    pub fn whole_line(&mut self) -> Line {
        let source = self.at.rest.to_owned();
        let script = self.script(&[]);
        self.heredoc_bodies();
        Line { source, script }
    }

    /// After `$(` or `<(`, through the closing parenthesis.
    pub fn substitution(&mut self) -> Line {
        let outer_heredocs = mem::take(&mut self.pending);
        let outer_within = mem::replace(&mut self.within, Within::Substitution);
        let start = self.at.rest;
        let script = self.script(&[")"]);
        let source = self.at.since(start);
        if !self.pending.is_empty() || (!outer_heredocs.is_empty() && source.contains('\n')) {
            self.differ("where a heredoc beside a substitution starts");
        }
        self.pending = outer_heredocs;
        self.within = outer_within;
        self.expect(")", "a closing )");
        Line {
            source: source.to_owned(),
            script,
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.at.eat("\n") {
            self.heredoc_bodies();
            self.skip_blanks();
        }
    }

    /// Commands, up to one of `closers`.
    pub fn script(&mut self, closers: &[&str]) -> Script {
        let mut script = Script::new();
        loop {
            self.skip_lines();
            if self.is_at_any(closers) {
                return script;
            }
            let length = self.at.rest.len();
            let mut node = self.chain();
            if self.at.rest.len() == length {
                self.at.next_char();
                continue;
            }
            if self.at.eat("&") {
                node.is_background = true;
                if self.at.rest.starts_with(['!', '>']) {
                    self.differ("`&!` and `&>` after a command");
                }
            } else if !self.is_at_any(closers) {
                self.separator();
            }
            script.push(node);
        }
    }

    /// True at the end of the text, too.
    fn is_at_any(&self, closers: &[&str]) -> bool {
        self.at.rest.is_empty() || closers.iter().any(|closer| self.is_at(closer))
    }

    fn separator(&mut self) {
        if self.at.eat(";") {
            // Bash 5.2 drops that `;`, so `a; b` runs as `a b`.
            if self.within == Within::SubstitutionWithHeredoc {
                self.differ("a `;` after a heredoc in a substitution");
            }
        } else if self.at.peek() != Some('\n') {
            self.lack("a `;`");
        }
    }

    fn chain(&mut self) -> Node {
        let first = self.pipeline();
        if !self.is_at("&&") && !self.is_at("||") {
            return first;
        }
        let mut links = vec![(Joint::And, first)];
        while let Some(joint) = Joint::eat(&mut self.at) {
            self.skip_lines();
            links.push((joint, self.pipeline()));
        }
        Node::new(Kind::Chain(links))
    }

    fn pipeline(&mut self) -> Node {
        let is_negated = self.take("!");
        self.skip_blanks();
        let is_timed = self.take_time();
        let start = self.at.rest;
        let mut stages = vec![self.command()];
        while !self.is_at("||") && self.at.eat("|") {
            if self.at.eat("&") {
                self.not_in_sh();
            }
            self.skip_lines();
            stages.push(self.command());
        }
        // Zsh makes no such assignment.
        let only_assigns =
            |stage: &Node| matches!(&stage.kind, Kind::Simple(simple) if simple.words.is_empty());
        if is_timed && stages.iter().any(only_assigns) {
            self.differ("`time` with no command");
        }
        Node {
            is_negated,
            ..Node::pipeline(stages, self.at.since(start).trim())
        }
    }

    fn take_time(&mut self) -> bool {
        if !self.take("time") {
            return false;
        }
        self.not_in_sh();
        self.skip_blanks();
        // Bash takes `-p` and `--` for its own, and zsh for the program.
        if self.take("-p") || self.take("--") {
            self.differ("a flag after `time`");
            self.skip_blanks();
        }
        true
    }

    pub fn command(&mut self) -> Node {
        let node = self.nested(|reader| match reader.compound() {
            Some(kind) => Some(reader.with_redirects(kind)),
            None => Some(reader.simple()),
        });
        node.unwrap_or(Node::new(Kind::Group(Script::new())))
    }

    fn with_redirects(&mut self, compound: Kind) -> Node {
        let mut node = Node::new(compound);
        self.skip_blanks();
        while let Some(redirect) = self.redirect() {
            node.redirects.push(redirect);
            self.skip_blanks();
        }
        node
    }

    fn simple(&mut self) -> Node {
        let start = self.at.rest;
        let mut simple = Simple::default();
        let mut redirects = Vec::new();
        let mut text = "";
        loop {
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if simple.words.is_empty()
                && let Some(assignment) = self.assignment()
            {
                simple.assignments.push(assignment);
            } else if let Some(word) = self.next_word() {
                // What follows a stray reserved word is read as the command.
                if !simple.words.is_empty() || self.may_name_a_program(&word) {
                    simple.words.push(word);
                }
            } else {
                break;
            }
            text = self.at.since(start);
            self.skip_blanks();
        }
        if text.is_empty() {
            self.lack("a command");
        } else if !simple.words.is_empty()
            && simple
                .assignments
                .iter()
                .any(|assignment| assignment.is_array)
        {
            self.differ("an array in front of a command");
        }
        simple.text = text.to_owned();
        Node {
            redirects,
            ..Node::new(Kind::Simple(simple))
        }
    }

    fn may_name_a_program(&mut self, word: &Word) -> bool {
        if RESERVED.contains(&word.raw.as_str()) {
            self.doubts.add(Doubt::unexpected(&word.raw));
            return false;
        }
        // `1=a` and `a[b c]=d` assign, and zsh takes `{a` for a group.
        if word.raw != "["
            && (word.raw.starts_with('{') || word.bare().any(|c| c == '=' || c == '['))
        {
            self.differ("a command's name that holds `=`, `[` or `{`");
        }
        true
    }

    fn assignment(&mut self) -> Option<Assignment> {
        let start = self.at.rest;
        let mut ahead = self.at;
        let name = ahead.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        let has_index = ahead.eat("[");
        if has_index && (ahead.take_while(|c| c.is_ascii_digit()).is_empty() || !ahead.eat("]")) {
            return None;
        }
        let appends = ahead.eat("+");
        if !is_name(name) || !ahead.eat("=") {
            return None;
        }
        self.at = ahead;
        let is_list = self.at.eat("(");
        let value = if is_list {
            self.elements()
        } else {
            self.word().pieces
        };
        if appends || has_index || is_list {
            self.not_in_sh();
        }
        let raw = self.at.since(start).to_owned();
        Some(Assignment {
            name: name.to_owned(),
            value,
            appends,
            is_array: is_list || has_index,
            raw,
        })
    }

    fn elements(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        if !self.pending.is_empty() {
            self.differ("an array beside a heredoc");
        }
        self.skip_lines();
        while let Some(word) = self.next_word() {
            if word.raw.starts_with('[') {
                self.doubts.add(Doubt::Evaluates("a subscript"));
            }
            pieces.extend(word.pieces);
            self.skip_lines();
        }
        if !self.at.eat(")") || !ends_word(self.at.rest) {
            self.lack("a closing )");
        }
        pieces
    }

    pub fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        if ends_word(self.at.rest) {
            None
        } else {
            Some(self.word())
        }
    }

    pub fn required_word(&mut self) -> Word {
        self.next_word().unwrap_or_else(|| {
            self.lack("a word");
            Word::default()
        })
    }
}
