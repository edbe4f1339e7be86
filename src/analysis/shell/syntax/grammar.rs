//! Lists, pipelines, and simple and compound commands.

use std::rc::Rc;

use super::reader::{Reader, Within, ends_word};
use super::tree::{Assignment, Joint, Kind, Line, Node, Piece, Script, Simple, Word};
use crate::analysis::doubt::Doubt;
use crate::rule::words::is_name;

/// Reserved in bash or in zsh. As the first word of a simple command they are out of place.
const RESERVED: &[&str] = &[
    "!", "[[", "]]", "{", "}", "case", "coproc", "do", "done", "elif", "else", "end", "esac", "fi",
    "for", "foreach", "function", "if", "in", "select", "then", "time", "until", "while",
];

impl Reader<'_> {
    pub fn whole_line(&mut self) -> Line {
        let (source, script) = (self.at.rest.to_owned(), self.script(&[]));
        self.heredoc_bodies();
        Line { source, script }
    }

    /// After `$(` or `<(`, through the closing parenthesis.
    pub fn substitution(&mut self) -> Line {
        let outer = (
            std::mem::take(&mut self.pending),
            std::mem::replace(&mut self.within, Within::Substitution),
        );
        let (start, script) = (self.at.rest, self.script(&[")"]));
        let source = self.at.since(start);
        if !self.pending.is_empty() || (!outer.0.is_empty() && source.contains('\n')) {
            self.differ("where a heredoc beside a substitution starts");
        }
        (self.pending, self.within) = outer;
        self.expect(")", "a closing )");
        Line {
            source: source.to_owned(),
            script,
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.at.eat("\n") {
            self.heredoc_bodies();
            self.skip_blanks();
        }
    }

    /// Commands, up to one of `closers`.
    fn script(&mut self, closers: &[&str]) -> Script {
        let is_closed = |reader: &Self| {
            reader.at.rest.is_empty() || closers.iter().any(|closer| reader.is_at(closer))
        };
        let mut script = Script::new();
        loop {
            self.skip_lines();
            if is_closed(self) {
                return script;
            }
            let (length, mut node) = (self.at.rest.len(), self.chain());
            if self.at.rest.len() == length {
                self.at.next_char();
                continue;
            }
            if self.at.eat("&") {
                node.is_background = true;
                if self.at.rest.starts_with(['!', '>']) {
                    self.differ("`&!` and `&>` after a command");
                }
            } else if !is_closed(self) && self.at.eat(";") {
                // Bash 5.2 drops that `;`, so `a; b` runs as `a b`.
                if self.within == Within::SubstitutionWithHeredoc {
                    self.differ("a `;` after a heredoc in a substitution");
                }
            } else if !is_closed(self) && self.at.peek() != Some('\n') {
                self.lack("a `;`");
            }
            script.push(node);
        }
    }

    /// Commands, of which there must be some, up to one of `closers`.
    fn block(&mut self, closers: &[&str]) -> Script {
        let script = self.script(closers);
        if script.is_empty() {
            self.lack("a command");
        }
        script
    }

    fn block_through(&mut self, closer: &str, mark: &'static str) -> Script {
        let script = self.block(&[closer]);
        self.expect(closer, mark);
        script
    }

    fn chain(&mut self) -> Node {
        let mut links = vec![(Joint::And, self.pipeline())];
        while let Some((_, joint)) = [("&&", Joint::And), ("||", Joint::Or)]
            .into_iter()
            .find(|(mark, _)| self.at.eat(mark))
        {
            self.skip_lines();
            links.push((joint, self.pipeline()));
        }
        match <[_; 1]>::try_from(links) {
            Ok([(_, only)]) => only,
            Err(links) => Node::new(Kind::Chain(links)),
        }
    }

    fn pipeline(&mut self) -> Node {
        let is_negated = self.take("!");
        self.skip_blanks();
        let is_timed = self.take("time");
        if is_timed {
            self.not_in_sh();
            self.skip_blanks();
            // Bash takes `-p` and `--` for its own, and zsh for the program.
            if self.take("-p") || self.take("--") {
                self.differ("a flag after `time`");
                self.skip_blanks();
            }
        }
        let (start, mut stages) = (self.at.rest, vec![self.command()]);
        while !self.is_at("||") && self.at.eat("|") {
            if self.at.eat("&") {
                self.not_in_sh();
            }
            self.skip_lines();
            stages.push(self.command());
        }
        // Zsh makes no such assignment.
        if is_timed
            && stages
                .iter()
                .any(|stage| matches!(&stage.kind, Kind::Simple(it) if it.words.is_empty()))
        {
            self.differ("`time` with no command");
        }
        let node = match <[_; 1]>::try_from(stages) {
            Ok([only]) => only,
            Err(stages) => Node::new(Kind::Pipeline {
                stages,
                text: self.at.since(start).trim().to_owned(),
            }),
        };
        Node { is_negated, ..node }
    }

    fn command(&mut self) -> Node {
        let read = |reader: &mut Self| {
            let Some(kind) = reader.compound() else {
                return Some(reader.simple());
            };
            let mut node = Node::new(kind);
            reader.skip_blanks();
            while let Some(redirect) = reader.redirect() {
                node.redirects.push(redirect);
                reader.skip_blanks();
            }
            Some(node)
        };
        self.nested(read)
            .unwrap_or_else(|| Node::new(Kind::Group(Script::new())))
    }

    fn compound(&mut self) -> Option<Kind> {
        Some(if let Some(text) = self.arithmetic_text() {
            self.not_in_sh();
            Kind::Arithmetic(self.expanding_text(text))
        } else if self.take("(") {
            Kind::Subshell(self.block_through(")", "a closing )"))
        } else if self.take("{") {
            Kind::Group(self.block_through("}", "a closing }"))
        } else if self.take("if") {
            self.branches()
        } else if self.take("while") || self.take("until") {
            Kind::Loop {
                condition: self.block_through("do", "`do`"),
                body: self.block_through("done", "`done`"),
            }
        } else if self.take("for") {
            self.for_loop()
        } else if self.take("select") {
            self.doubts.add(Doubt::Unsupported("`select`"));
            self.for_loop()
        } else if self.take("case") {
            self.case()
        } else if self.take("[[") {
            self.test()
        } else {
            return self.function();
        })
    }

    fn branches(&mut self) -> Kind {
        let mut branches = Vec::new();
        while branches.is_empty() || self.take("elif") {
            branches.push((
                self.block_through("then", "`then`"),
                self.block(&["elif", "else", "fi"]),
            ));
        }
        let otherwise = if self.take("else") {
            self.block(&["fi"])
        } else {
            Script::new()
        };
        self.expect("fi", "`fi`");
        Kind::If {
            branches,
            otherwise,
        }
    }

    fn for_loop(&mut self) -> Kind {
        self.skip_blanks();
        if let Some(text) = self.arithmetic_text() {
            self.not_in_sh();
            let mut clauses = text
                .splitn(3, ';')
                .map(|clause| Node::new(Kind::Arithmetic(self.expanding_text(clause))));
            let (mut setup, condition): (Script, _) =
                (clauses.next().into_iter().collect(), clauses.collect());
            setup.push(Node::new(Kind::Loop {
                condition,
                body: self.loop_body(),
            }));
            return Kind::Group(setup);
        }
        let name = self.required_word().raw;
        if !is_name(&name) {
            self.doubts.add(Doubt::unexpected(&name));
        }
        self.skip_blanks();
        let words = self
            .take("in")
            .then(|| std::iter::from_fn(|| self.next_word()).collect());
        Kind::For {
            name,
            words,
            body: self.loop_body(),
        }
    }

    fn loop_body(&mut self) -> Script {
        self.skip_blanks();
        self.at.eat(";");
        self.skip_lines();
        self.expect("do", "`do`");
        self.block_through("done", "`done`")
    }

    fn case(&mut self) -> Kind {
        let (mut words, mut bodies) = (vec![self.required_word()], Vec::new());
        self.skip_lines();
        self.expect("in", "`in`");
        self.skip_lines();
        while !self.is_at("esac") {
            self.at.eat("(");
            let first = words.len();
            while words.len() == first || self.at.eat("|") {
                words.push(self.required_word());
                self.skip_blanks();
            }
            // zsh reads `(a)b` as one pattern.
            if !self.at.eat(")")
                || (!ends_word(self.at.rest) && !self.at.rest.starts_with(char::is_alphabetic))
            {
                self.lack("`esac`");
                break;
            }
            bodies.push(self.script(&[";;", ";&", "esac"]));
            if self.at.eat(";;&") || self.at.eat(";&") {
                self.not_in_sh();
            } else if !self.at.eat(";;") {
                break;
            }
            self.skip_lines();
        }
        self.expect("esac", "`esac`");
        Kind::Case { words, bodies }
    }

    fn test(&mut self) -> Kind {
        self.not_in_sh();
        let mut words = Vec::<Word>::new();
        loop {
            self.skip_blanks();
            let is_alone = |operator: &&str| {
                self.at
                    .rest
                    .strip_prefix(operator)
                    .is_some_and(|rest| rest.starts_with(' '))
            };
            let word = if self.is_at("]]") {
                break;
            } else if words.last().is_some_and(|last| last.raw == "=~") {
                self.regex()
            } else if let Some(operator) =
                ["&&", "||", "(", ")", "<", ">"].into_iter().find(is_alone)
            {
                self.at.eat(operator);
                Word::literal(operator)
            } else if let Some(word) = self.next_word() {
                word
            } else {
                break;
            };
            words.push(word);
        }
        self.expect("]]", "`]]`");
        Kind::Test(words)
    }

    fn function(&mut self) -> Option<Kind> {
        let mut ahead = self.at;
        let has_keyword = self.is_at("function") && ahead.eat("function");
        ahead.take_while(|c| c == ' ');
        let name = ahead.take_while(|c| c.is_ascii_alphanumeric() || "_-:.".contains(c));
        let has_blank = !ahead.take_while(|c| c == ' ').is_empty();
        if name.is_empty() || !(ahead.eat("()") || (has_keyword && has_blank)) {
            return None;
        }
        self.at = ahead;
        self.skip_lines();
        if has_keyword {
            self.not_in_sh();
        }
        if RESERVED.contains(&name) || !(self.is_at("{") || (self.is_at("(") && !has_keyword)) {
            self.lack("a function's body");
        }
        Some(Kind::Function {
            name: name.to_owned(),
            body: Rc::new(self.command()),
        })
    }

    fn simple(&mut self) -> Node {
        let (start, mut simple, mut redirects) = (self.at.rest, Simple::default(), Vec::new());
        let mut text = "";
        loop {
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if let Some(assignment) =
                simple.words.is_empty().then(|| self.assignment()).flatten()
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
        Node {
            redirects,
            ..Node::new(Kind::Simple(Simple {
                text: text.to_owned(),
                ..simple
            }))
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
        let (start, mut ahead) = (self.at.rest, self.at);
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

    fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        (!ends_word(self.at.rest)).then(|| self.word())
    }

    pub fn required_word(&mut self) -> Word {
        self.next_word().unwrap_or_else(|| {
            self.lack("a word");
            Word::default()
        })
    }
}
