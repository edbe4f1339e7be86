//! A second opinion on the reader. Where it has no doubt, shuck-parser must find the same commands and words.

#![allow(clippy::string_slice, reason = "a test fails by panicking")]

#[path = "../../../../tests/shells/generate.rs"]
mod generate;

use std::sync::LazyLock;

use fancy_regex::Regex;
use shuck_ast as ast;

use super::tree::{Kind, Node};

/// A line as tokens: each word as written, a mark for each redirect, and brackets around each command.
type Outline = Vec<String>;

fn ours(node: &Node, out: &mut Outline) {
    let inside: Vec<&Node> = match &node.kind {
        Kind::Chain(links) => return links.iter().for_each(|(_, link)| ours(link, out)),
        Kind::Pipeline { stages, .. } => return stages.iter().for_each(|stage| ours(stage, out)),
        Kind::Simple(simple) => {
            out.extend(
                simple
                    .assignments
                    .iter()
                    .map(|it| &it.raw)
                    .chain(simple.words.iter().map(|it| &it.raw))
                    .cloned(),
            );
            Vec::new()
        }
        Kind::Group(body) if matches!(body.last(), Some(Node { kind: Kind::Loop { condition, .. }, .. }) if condition.len() == 2 && matches!(condition[1].kind, Kind::Arithmetic(_)) && matches!(body[0].kind, Kind::Arithmetic(_))) =>
        {
            let Some(Kind::Loop { body, .. }) = body.last().map(|node| &node.kind) else {
                return;
            };
            body.iter().collect()
        }
        Kind::Group(body) | Kind::Subshell(body) | Kind::For { body, .. } => body.iter().collect(),
        Kind::If {
            branches,
            otherwise,
        } => branches
            .iter()
            .flat_map(|(test, body)| test.iter().chain(body))
            .chain(otherwise)
            .collect(),
        Kind::Loop { condition, body } => condition.iter().chain(body).collect(),
        Kind::Case { bodies, .. } => bodies.iter().flatten().collect(),
        Kind::Function { body, .. } => vec![body],
        Kind::Test(_) | Kind::Arithmetic(_) => Vec::new(),
    };
    inside.iter().for_each(|node| ours(node, out));
    out.push(format!(
        "; {} inside, {} redirects",
        !inside.is_empty(),
        node.redirects.len()
    ));
}

fn theirs(statement: &ast::Stmt, source: &str, out: &mut Outline) {
    use ast::{Command, CompoundCommand as Compound};
    let text = |span: ast::Span| span.start.offset()..span.end.offset();
    let (mut words, mut inside) = (Vec::new(), Vec::<&ast::Stmt>::new());
    match &statement.command {
        Command::Binary(it) => {
            return [&it.left, &it.right]
                .iter()
                .for_each(|side| theirs(side, source, out));
        }
        Command::Compound(Compound::Time(it)) => {
            return it
                .command
                .iter()
                .for_each(|timed| theirs(timed, source, out));
        }
        Command::Simple(it) => {
            words.extend(
                it.assignments
                    .iter()
                    .map(|it| it.span)
                    .chain([&it.name].into_iter().chain(&it.args).map(|it| it.span))
                    .map(text),
            );
        }
        Command::Decl(it) => {
            let operands = it.operands.iter().map(|operand| match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => word.span,
                ast::DeclOperand::Name(name) => name.span,
                ast::DeclOperand::Assignment(assignment) => assignment.span,
            });
            words.extend(
                it.assignments
                    .iter()
                    .map(|it| it.span)
                    .chain([it.variant_span])
                    .chain(operands)
                    .map(text),
            );
        }
        Command::Builtin(builtin) => {
            let (name, first, more, assignments, span) = match builtin {
                ast::BuiltinCommand::Break(it) => {
                    ("break", &it.depth, &it.extra_args, &it.assignments, it.span)
                }
                ast::BuiltinCommand::Continue(it) => (
                    "continue",
                    &it.depth,
                    &it.extra_args,
                    &it.assignments,
                    it.span,
                ),
                ast::BuiltinCommand::Return(it) => {
                    ("return", &it.code, &it.extra_args, &it.assignments, it.span)
                }
                ast::BuiltinCommand::Exit(it) => {
                    ("exit", &it.code, &it.extra_args, &it.assignments, it.span)
                }
            };
            words.extend(assignments.iter().map(|it| text(it.span)));
            let from = words.last().map_or(span.start.offset(), |last| last.end);
            words.extend(
                source[from..]
                    .find(name)
                    .map(|at| from + at..from + at + name.len()),
            );
            words.extend(first.iter().chain(more).map(|word| text(word.span)));
        }
        Command::Function(it) => inside.push(&it.body),
        Command::Compound(Compound::Subshell(body) | Compound::BraceGroup(body)) => {
            inside.extend(&body.stmts)
        }
        Command::Compound(Compound::While(it)) => {
            inside.extend(it.condition.stmts.iter().chain(&it.body.stmts))
        }
        Command::Compound(Compound::Until(it)) => {
            inside.extend(it.condition.stmts.iter().chain(&it.body.stmts))
        }
        Command::Compound(Compound::For(it)) => inside.extend(&it.body.stmts),
        Command::Compound(Compound::ArithmeticFor(it)) => inside.extend(&it.body.stmts),
        Command::Compound(Compound::Case(it)) => {
            inside.extend(it.cases.iter().flat_map(|case| &case.body.stmts))
        }
        Command::Compound(Compound::If(it)) => {
            let later = it
                .elif_branches
                .iter()
                .flat_map(|(test, body)| [test, body]);
            let all = [&it.condition, &it.then_branch]
                .into_iter()
                .chain(later)
                .chain(&it.else_branch);
            inside.extend(all.flat_map(|list| &list.stmts));
        }
        _ => {}
    }
    // The library cuts some words in two, as `]a`, `{a}$(b)` and `v=<(a)`, and keeps a continued line's backslash.
    words.retain(|word| !word.is_empty());
    let whole = words
        .chunk_by(|left, right| left.end == right.start)
        .map(|cut| &source[cut[0].start..cut[cut.len() - 1].end]);
    out.extend(whole.map(|word| word.trim_end_matches("\\\n").to_owned()));
    inside
        .iter()
        .for_each(|statement| theirs(statement, source, out));
    // The library makes two redirects of `&>>`.
    let redirects = statement
        .redirects
        .chunk_by(|left, right| left.span.start == right.span.start)
        .count();
    out.push(format!(
        "; {} inside, {redirects} redirects",
        !inside.is_empty()
    ));
}

/// The library's known faults. It expands aliases, takes the `0` of `0<<` for a word, starts a heredoc's body at a
/// continued line, and loses its place in a word that goes on after a leading `]` or `{...}`.
static MISREAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"expand_aliases|0<<|(?s:<<.*\\\n|\\\n.*<<)|(^|[\s<>|;&(=])(\]\]?[^\s\];&|)]|\{\S*\}[^\s;&|)])").unwrap()
});

/// `None` where the reader is in doubt, or the library refuses the line.
fn agree(line: &str) -> Option<bool> {
    let (read, doubts) = super::parse(line, false);
    let is_misread = MISREAD.is_match(line).unwrap();
    let parsed = (doubts.iter().next().is_none() && !is_misread)
        .then(|| shuck_parser::parser::Parser::new(line).parse())
        .filter(|parsed| !parsed.is_err())?;
    let (mut left, mut right) = (Outline::new(), Outline::new());
    read.script.iter().for_each(|node| ours(node, &mut left));
    parsed
        .file
        .body
        .stmts
        .iter()
        .for_each(|statement| theirs(statement, line, &mut right));
    if left != right {
        println!("DIFFERENT {line:?}\n  ours    {left:?}\n  library {right:?}");
    }
    Some(left == right)
}

/// `CORPUS` names a file of JSON lines, each with a `command`.
#[test]
fn the_library_finds_the_same_outline() {
    let tables = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let tables: String = tables
        .map(|table| std::fs::read_to_string(table.unwrap().path()).unwrap())
        .collect();
    let cases = tables.lines().filter_map(|case| {
        Some(
            case.split_once("  ")?
                .1
                .trim()
                .replace('⏎', "\n")
                .replace('⇥', "\t"),
        )
    });
    let corpus = std::env::var("CORPUS")
        .map(|path| std::fs::read_to_string(path).unwrap())
        .unwrap_or_default();
    let corpus = corpus.lines().map(|row| {
        row.parse::<serde_json::Value>().unwrap()["command"]
            .as_str()
            .unwrap()
            .to_owned()
    });
    let answers: Vec<_> = cases
        .chain(corpus)
        .chain(generate::lines(5_000))
        .filter_map(|line| agree(&line))
        .collect();
    let different = answers.iter().filter(|is_same| !**is_same).count();
    println!(
        "{} lines read by both, {different} differently",
        answers.len()
    );
    assert!(answers.len() > 2_000 && different == 0);
}
