//! Compound commands: groups, branches, loops, `case`, `[[` and functions.

use std::rc::Rc;

use super::grammar::RESERVED;
use super::reader::{Reader, ends_word};
use super::tree::{Kind, Node, Script, Word};
use crate::analysis::doubt::Doubt;
use crate::rule::words::is_name;

impl Reader<'_> {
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

    pub fn compound(&mut self) -> Option<Kind> {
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
        if let Some(clauses) = self.arithmetic_text() {
            return self.counting_loop(clauses);
        }
        let name = self.required_word().raw;
        if !is_name(&name) {
            self.doubts.add(Doubt::unexpected(&name));
        }
        self.skip_blanks();
        let words = if self.take("in") {
            Some(self.remaining_words())
        } else {
            None
        };
        Kind::For {
            name,
            words,
            body: self.loop_body(),
        }
    }

    /// `for ((a; b; c))` is read as `a`, and then a loop with the conditions `b` and `c`.
    fn counting_loop(&mut self, clauses: &str) -> Kind {
        self.not_in_sh();
        let mut script = Script::new();
        for clause in clauses.splitn(3, ';') {
            script.push(Node::new(Kind::Arithmetic(self.expanding_text(clause))));
        }
        let condition = script.split_off(script.len().min(1));
        script.push(Node::new(Kind::Loop {
            condition,
            body: self.loop_body(),
        }));
        Kind::Group(script)
    }

    fn remaining_words(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        while let Some(word) = self.next_word() {
            words.push(word);
        }
        words
    }

    fn loop_body(&mut self) -> Script {
        self.skip_blanks();
        self.at.eat(";");
        self.skip_lines();
        self.expect("do", "`do`");
        self.block_through("done", "`done`")
    }

    fn case(&mut self) -> Kind {
        let mut words = vec![self.required_word()];
        let mut bodies = Vec::new();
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
            if self.is_at("]]") {
                break;
            }
            let word = if words.last().is_some_and(|last| last.raw == "=~") {
                Some(self.regex())
            } else {
                self.test_operator().or_else(|| self.next_word())
            };
            let Some(word) = word else { break };
            words.push(word);
        }
        self.expect("]]", "`]]`");
        Kind::Test(words)
    }

    fn test_operator(&mut self) -> Option<Word> {
        for operator in ["&&", "||", "(", ")", "<", ">"] {
            if self
                .at
                .rest
                .strip_prefix(operator)
                .is_some_and(|rest| rest.starts_with(' '))
            {
                self.at.eat(operator);
                return Some(Word::literal(operator));
            }
        }
        None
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
}
