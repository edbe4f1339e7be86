//! From shell text to [`Script`]. This is the only file that knows the shell parser.

use std::ops::Range;
use std::rc::Rc;

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::audit::Audit;
use super::extent::{Delimiter, check_nesting, too_deep};
use super::scan::{self, Context, METACHARACTERS, Scanner};
use super::syntax::{Action, Assignment, Joint, Kind, Node, Piece, Puzzle, Redirect, Script, Word};
use crate::limits;
use crate::rule::wildcard::HOLE;
use crate::rule::words::is_name;

type Parsed<T> = Result<T, Puzzle>;

/// Parser steps for one line; it takes about ten for a command.
const FUEL: usize = 20 * limits::PARTS;

pub fn parse(source: &str) -> Parsed<Script> {
    crate::call::check_size(source.len()).map_err(|error| error.message().to_owned())?;
    if source.contains([HOLE, '\u{1}', '\u{2}']) {
        return Err("it holds a NUL or a like control character".to_owned());
    }
    check_nesting(source)?;
    let parsed = Parser::with_fuel(source, FUEL).parse();
    if parsed.is_err() {
        let cause = parsed.terminal_error.map(|error| error.to_string());
        return Err(cause.or(parsed.diagnostics.into_iter().next().map(|first| first.message)).unwrap_or_default());
    }
    let mut reader = Reader { source, audit: Audit::new(source), depth: 0, first_heredoc: usize::MAX };
    let script = reader.script(&parsed.file.body)?;
    reader.audit.finish()?;
    Ok(script)
}

struct Reader<'a> {
    source: &'a str,
    audit: Audit<'a>,
    depth: usize,
    /// Where the first heredoc body of the command being read starts.
    first_heredoc: usize,
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

fn unsupported<T>(what: &str) -> Parsed<T> {
    Err(format!("{what} is not supported"))
}

impl Reader<'_> {
    fn script(&mut self, sequence: &ast::StmtSeq) -> Parsed<Script> {
        sequence.stmts.iter().map(|statement| self.node(statement)).collect()
    }

    fn word(&mut self, span: ast::Span) -> Parsed<Word> {
        scan::word(self.audit.claim_word(range(span))?)
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w ast::Word>) -> Parsed<Vec<Word>> {
        words.into_iter().map(|word| self.word(word.span)).collect()
    }

    fn node(&mut self, statement: &ast::Stmt) -> Parsed<Node> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(too_deep());
        }
        let mark = self.audit.mark();
        self.first_heredoc = usize::MAX;
        // The parser makes two redirects of `&>>`.
        let written =
            statement.redirects.chunk_by(|left, right| left.span.start == right.span.start).filter_map(<[_]>::first);
        let redirects = written.map(|redirect| self.redirect(redirect)).collect::<Parsed<_>>()?;
        if matches!(statement.command, ast::Command::Compound(_) | ast::Command::Function(_) | ast::Command::Binary(_))
        {
            self.audit.check_one_command(mark, self.first_heredoc)?;
        }
        let mut kind = match &statement.command {
            ast::Command::Simple(simple) => {
                let words = [&simple.name].into_iter().chain(&simple.args).map(|word| range(word.span));
                self.simple(&simple.assignments, words.filter(|word| !word.is_empty()).collect())?
            }
            ast::Command::Builtin(builtin) => self.builtin(builtin)?,
            ast::Command::Decl(declaration) => {
                let operands = declaration.operands.iter().map(|operand| match operand {
                    ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => word.span,
                    ast::DeclOperand::Name(name) => name.span,
                    ast::DeclOperand::Assignment(assignment) => assignment.span,
                });
                self.simple(
                    &declaration.assignments,
                    [declaration.variant_span].into_iter().chain(operands).map(range).collect(),
                )?
            }
            ast::Command::Binary(binary) => self.binary(binary)?,
            ast::Command::Compound(compound) => self.compound(compound)?,
            ast::Command::Function(function) => match function.header.entries.as_slice() {
                [only] => {
                    Kind::Function { name: self.word(only.word.span)?.raw, body: Rc::new(self.node(&function.body)?) }
                }
                _ => return unsupported("a function with several names"),
            },
            ast::Command::AnonymousFunction(_) => return unsupported("a function without a name"),
        };
        if let Kind::Simple { text, .. } = &mut kind {
            let whole = self.audit.check_one_command(mark, self.first_heredoc)?;
            self.source.get(whole).unwrap_or_default().clone_into(text);
        }
        self.depth -= 1;
        let is_background = match statement.terminator {
            Some(ast::StmtTerminator::Background(ast::BackgroundOperator::Plain)) => true,
            Some(ast::StmtTerminator::Background(_)) => return unsupported("zsh syntax"),
            _ => false,
        };
        let is_timed = matches!(statement.command, ast::Command::Compound(ast::CompoundCommand::Time(_)));
        Ok(Node { kind, redirects, is_negated: statement.negated, is_timed, is_background })
    }

    fn simple(&mut self, assignments: &[ast::Assignment], words: Vec<Range<usize>>) -> Parsed<Kind> {
        if words.iter().any(|word| word.start >= self.first_heredoc) {
            return Err("cannot tell where a heredoc starts".to_owned());
        }
        let assignments = assignments.iter().map(|written| assignment(self.audit.claim_word(range(written.span))?));
        let assignments = assignments.collect::<Parsed<_>>()?;
        let words: Vec<_> =
            words.into_iter().map(|word| scan::word(self.audit.claim_word(word)?)).collect::<Parsed<_>>()?;
        let keywords = ["!", "{", "}", "[[", "if", "then", "elif", "else", "fi", "do", "done", "esac", "coproc"];
        let is_misread = |first: &&Word| {
            let name = first.raw.split(['=', '[', '+']).next().unwrap_or_default();
            // After `name[`, bash reads up to the matching `]` as one word, blanks and all.
            let subscript = first.raw.split_once('[').map(|(_, rest)| rest.trim_start_matches(char::is_alphanumeric));
            let may_go_on = subscript.is_some_and(|rest| !rest.starts_with(']'));
            keywords.contains(&first.raw.as_str()) || (is_name(name) && (first.raw.contains('=') || may_go_on))
        };
        match words.first().filter(is_misread) {
            Some(first) => Err(format!("`{}` is out of place", crate::text::clip(&first.raw, 40))),
            None => Ok(Kind::Simple { assignments, words, text: String::new() }),
        }
    }

    fn builtin(&mut self, builtin: &ast::BuiltinCommand) -> Parsed<Kind> {
        let (name, first, more, assignments, span) = match builtin {
            ast::BuiltinCommand::Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments, it.span),
            ast::BuiltinCommand::Continue(it) => ("continue", &it.depth, &it.extra_args, &it.assignments, it.span),
            ast::BuiltinCommand::Return(it) => ("return", &it.code, &it.extra_args, &it.assignments, it.span),
            ast::BuiltinCommand::Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments, it.span),
        };
        let from = assignments.last().map_or(span.start, |last| last.span.end).offset();
        let start =
            from + self.source.get(from..).and_then(|rest| rest.find(name)).ok_or("the parser lost its place")?;
        let arguments = first.iter().chain(more).map(|word| range(word.span));
        self.simple(assignments, std::iter::once(start..start + name.len()).chain(arguments).collect())
    }

    /// The parser nests a chain to the left. It is flattened here, so that its length costs no stack.
    fn binary(&mut self, binary: &ast::BinaryCommand) -> Parsed<Kind> {
        let is_pipe = |operator| matches!(operator, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let (mut links, mut innermost) = (vec![(binary.op, &*binary.right)], binary);
        while let ast::Command::Binary(left) = &innermost.left.command {
            if is_pipe(left.op) != is_pipe(binary.op) || innermost.left.negated || !innermost.left.redirects.is_empty()
            {
                break;
            }
            links.push((left.op, &left.right));
            innermost = left;
        }
        links.push((binary.op, &innermost.left));
        let joint = |operator| if operator == ast::BinaryOp::Or { Joint::Or } else { Joint::And };
        let links = links.into_iter().rev().map(|(operator, statement)| Ok((joint(operator), self.node(statement)?)));
        let links = links.collect::<Parsed<Vec<_>>>()?;
        if !is_pipe(binary.op) {
            return Ok(Kind::Chain(links));
        } else if links.iter().skip(1).any(|(_, stage)| stage.is_timed) {
            // There it is a program, which sees no functions or assignments.
            return unsupported("`time` after a pipe");
        }
        let text = self.source.get(range(binary.span)).unwrap_or_default().trim().to_owned();
        Ok(Kind::Pipeline { stages: links.into_iter().map(|(_, stage)| stage).collect(), text })
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Parsed<Kind> {
        use ast::CompoundCommand as Compound;
        Ok(match compound {
            Compound::Subshell(body) => Kind::Subshell(self.script(body)?),
            Compound::BraceGroup(body) => Kind::Group(self.script(body)?),
            Compound::Time(time) => {
                Kind::Group(time.command.iter().map(|timed| self.node(timed)).collect::<Parsed<_>>()?)
            }
            Compound::While(it) => Kind::Loop { condition: self.script(&it.condition)?, body: self.script(&it.body)? },
            Compound::Until(it) => Kind::Loop { condition: self.script(&it.condition)?, body: self.script(&it.body)? },
            Compound::If(it) => {
                let later = it.elif_branches.iter().map(|(condition, body)| (condition, body));
                let branches = [(&it.condition, &it.then_branch)].into_iter().chain(later);
                let branches = branches.map(|(condition, body)| Ok((self.script(condition)?, self.script(body)?)));
                let branches = branches.collect::<Parsed<_>>()?;
                Kind::If {
                    branches,
                    otherwise: it.else_branch.as_ref().map_or(Ok(Vec::new()), |body| self.script(body))?,
                }
            }
            Compound::For(it) => {
                let [target] = it.targets.as_slice() else { return unsupported("a loop over several names") };
                let words = it.words.as_ref().map(|words| self.words(words)).transpose()?;
                Kind::For { name: self.word(target.span)?.raw, words, body: self.script(&it.body)? }
            }
            Compound::Select(it) => {
                let offered = Node::new(Kind::Case { words: self.words(&it.words)?, bodies: Vec::new() });
                let choice =
                    Kind::For { name: self.word(it.variable_span)?.raw, words: None, body: self.script(&it.body)? };
                let reply = Kind::For { name: "REPLY".to_owned(), words: None, body: vec![Node::new(choice)] };
                Kind::Group(vec![offered, Node::new(reply)])
            }
            Compound::Case(it) => {
                let patterns = it.cases.iter().flat_map(|case| &case.patterns).map(|pattern| pattern.span);
                let words =
                    [it.word.span].into_iter().chain(patterns).map(|span| self.word(span)).collect::<Parsed<_>>()?;
                Kind::Case {
                    words,
                    bodies: it.cases.iter().map(|case| self.script(&case.body)).collect::<Parsed<_>>()?,
                }
            }
            Compound::Conditional(it) => {
                let text = self.audit.claim(it.left_bracket_span.start.offset()..it.right_bracket_span.end.offset())?;
                let inside = text.strip_prefix("[[").and_then(|text| text.strip_suffix("]]"));
                Kind::Test(scan::loose_words(inside.ok_or("`[[` is not closed")?)?)
            }
            Compound::Arithmetic(it) => Kind::Arithmetic(scan::expanding_text(self.arithmetic(it.left_paren_span)?)?),
            Compound::ArithmeticFor(it) => {
                let clauses = self.arithmetic(it.left_paren_span)?.splitn(3, ';');
                let clauses = clauses.map(|clause| Ok(Node::new(Kind::Arithmetic(scan::expanding_text(clause)?))));
                let mut setup = clauses.collect::<Parsed<Script>>()?;
                let condition = setup.split_off(1);
                setup.push(Node::new(Kind::Loop { condition, body: self.script(&it.body)? }));
                Kind::Group(setup)
            }
            Compound::Coproc(_) => return unsupported("coproc"),
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => return unsupported("zsh syntax"),
        })
    }

    fn arithmetic(&mut self, opening: ast::Span) -> Parsed<&str> {
        let start = opening.start.offset();
        let mut scanner = Scanner::new(self.source.get(start..).unwrap_or_default());
        let inside = if scanner.eat("((") { scanner.arithmetic()? } else { return unsupported("this use of `((`") };
        self.audit.claim(start..self.source.len() - scanner.rest.len())?;
        Ok(inside)
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Parsed<Redirect> {
        // The parser gives some targets no place, so the whole redirect is read from the source.
        let start = redirect.span.start.offset();
        let mut scanner = Scanner::new(self.source.get(start..).unwrap_or_default());
        let descriptor = scanner.take_while(|c| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>"];
        let operator = operators.into_iter().find(|operator| scanner.eat(operator)).unwrap_or_default();
        while scanner.eat(" ") || scanner.eat("\t") || scanner.eat("\\\n") {}
        let mut target = scanner.word(Context::Word)?;
        self.audit.claim(start..self.source.len() - scanner.rest.len())?;
        // `&>` takes no number, and in `>&-x` the word ends after the dash.
        let is_misread = (operator.starts_with('&') && !descriptor.is_empty())
            || (operator.ends_with('&') && target.raw.starts_with('-') && target.raw != "-");
        if is_misread || target.raw.is_empty() || target.raw.starts_with('#') || descriptor.len() > 4 {
            return unsupported("this redirect");
        }
        let is_stdin = if descriptor.is_empty() { operator.starts_with('<') } else { descriptor.parse() == Ok(0) };
        let action = match (operator, &redirect.target) {
            ("<<" | "<<-", ast::RedirectTarget::Heredoc(heredoc)) => {
                target =
                    self.heredoc(&Delimiter::new(&target, operator == "<<-")?, heredoc.body.span.start.offset())?;
                Action::Feed
            }
            ("<<<", _) => Action::Feed,
            ("<", _) => Action::Read,
            ("<>", _) => Action::ReadWrite,
            (">" | ">>" | ">|" | "&>" | "&>>", _) => Action::Write,
            (">&" | "<&", _) => Action::Copy,
            _ => return unsupported("this redirect"),
        };
        Ok(Redirect { is_stdin, action, target })
    }

    fn heredoc(&mut self, delimiter: &Delimiter, start: usize) -> Parsed<Word> {
        let starts_line = |before: &str| before.ends_with('\n') && !before.ends_with("\\\n");
        let split = self.source.split_at_checked(start).filter(|(before, _)| starts_line(before));
        let (body, after) = delimiter.body(split.ok_or("a heredoc has no body")?.1, false)?;
        self.audit.claim(start..self.source.len() - after.len())?;
        self.first_heredoc = self.first_heredoc.min(start);
        let lines = body.split_inclusive('\n');
        let body: String =
            lines.map(|line| if delimiter.strips_tabs { line.trim_start_matches('\t') } else { line }).collect();
        let pieces = if delimiter.is_quoted { vec![Piece::Quoted(body)] } else { scan::expanding_text(&body)? };
        Ok(Word { raw: String::new(), pieces })
    }
}

fn assignment(raw: &str) -> Parsed<Assignment> {
    let evaluates = || "an array subscript is evaluated as code".to_owned();
    let (target, value) = raw.split_once('=').ok_or_else(evaluates)?;
    let (target, appends) = target.strip_suffix('+').map_or((target, false), |target| (target, true));
    let (name, index) = target.split_once('[').map_or((target, None), |(name, index)| (name, Some(index)));
    if !is_name(name) || index.is_some_and(|index| index.trim_end_matches(']').parse::<u32>().is_err()) {
        return Err(evaluates());
    }
    let elements = value.strip_prefix('(').and_then(|value| value.strip_suffix(')'));
    let value = match elements.map(scan::loose_words).transpose()? {
        Some(words) if words.iter().any(|word| word.raw.starts_with('[')) => return Err(evaluates()),
        Some(words)
            if words
                .iter()
                .flat_map(|word| &word.pieces)
                .any(|piece| matches!(piece, Piece::Bare(text) if text.contains(|c| METACHARACTERS.contains(c)))) =>
        {
            return Err("cannot tell where an array ends".to_owned());
        }
        Some(words) => Word { raw: value.to_owned(), pieces: words.into_iter().flat_map(|word| word.pieces).collect() },
        // A value may start with `#`, which a word may not.
        None if value.starts_with('#') => scan::word(&format!("\\{value}"))?,
        None => scan::word(value)?,
    };
    Ok(Assignment {
        name: name.to_owned(),
        value,
        appends,
        is_array: elements.is_some() || index.is_some(),
        raw: raw.to_owned(),
    })
}
