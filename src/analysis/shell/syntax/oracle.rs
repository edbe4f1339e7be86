//! A second opinion on the reader. Where it has no doubt, shuck-parser must find the same commands
//! and words.

#![allow(clippy::string_slice, reason = "a test fails by panicking")]

#[path = "../../../../tests/shells/generate.rs"]
mod generate;

use std::ops::Range;
use std::sync::LazyLock;

use fancy_regex::Regex;
use shuck_ast as ast;

use super::tree::{Kind, Node};
use crate::analysis::shell::dialect::Dialect;

/// A line as tokens: each word as written, a mark for each redirect, and brackets around each
/// command.
type Outline = Vec<String>;

fn ours(node: &Node, out: &mut Outline) {
    let inside: Vec<&Node> = match &node.kind {
        Kind::Chain(links) => {
            for (_, link) in links {
                ours(link, out);
            }
            return;
        }
        Kind::Pipeline { stages, .. } => {
            for stage in stages {
                ours(stage, out);
            }
            return;
        }
        Kind::Simple(simple) => {
            out.extend(
                simple
                    .assignments
                    .iter()
                    .map(|assignment| assignment.raw.clone()),
            );
            out.extend(simple.words.iter().map(|word| word.raw.clone()));
            Vec::new()
        }
        Kind::Group(group) => body_of_counting_loop(group)
            .unwrap_or(group)
            .iter()
            .collect(),
        Kind::Subshell(body) | Kind::For { body, .. } => body.iter().collect(),
        Kind::If {
            branches,
            otherwise,
        } => {
            let conditional = branches
                .iter()
                .flat_map(|(test, body)| test.iter().chain(body));
            conditional.chain(otherwise).collect()
        }
        Kind::Loop { condition, body } => condition.iter().chain(body).collect(),
        Kind::Case { bodies, .. } => bodies.iter().flatten().collect(),
        Kind::Function { body, .. } => vec![body],
        Kind::Test(_) | Kind::Arithmetic(_) => Vec::new(),
    };
    for node in &inside {
        ours(node, out);
    }
    out.push(format!(
        "; {} inside, {} redirects",
        !inside.is_empty(),
        node.redirects.len()
    ));
}

/// The reader makes a group of `for ((a; b; c))`.
fn body_of_counting_loop(group: &[Node]) -> Option<&[Node]> {
    let Kind::Loop { condition, body } = &group.last()?.kind else {
        return None;
    };
    let is_arithmetic = |node: &Node| matches!(node.kind, Kind::Arithmetic(_));
    if condition.len() == 2 && is_arithmetic(&condition[1]) && is_arithmetic(&group[0]) {
        Some(body)
    } else {
        None
    }
}

fn theirs(statement: &ast::Stmt, source: &str, out: &mut Outline) {
    let mut words = Vec::new();
    let mut inside = Vec::new();
    match &statement.command {
        ast::Command::Binary(binary) => {
            theirs(&binary.left, source, out);
            return theirs(&binary.right, source, out);
        }
        ast::Command::Compound(ast::CompoundCommand::Time(time)) => {
            if let Some(timed) = &time.command {
                theirs(timed, source, out);
            }
            return;
        }
        ast::Command::Compound(compound) => inside = statements_in(compound),
        ast::Command::Function(function) => inside.push(&*function.body),
        ast::Command::Builtin(builtin) => words = words_of_builtin(builtin, source),
        other => words = words_of(other),
    }
    // The library cuts some words in two, as `]a`, `{a}$(b)` and `v=<(a)`, and keeps a continued
    // line's backslash.
    words.retain(|word| !word.is_empty());
    for pieces in words.chunk_by(|left, right| left.end == right.start) {
        let whole = &source[pieces[0].start..pieces[pieces.len() - 1].end];
        out.push(whole.trim_end_matches("\\\n").to_owned());
    }
    for statement in &inside {
        theirs(statement, source, out);
    }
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

fn bytes_of(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

fn words_of(command: &ast::Command) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    match command {
        ast::Command::Simple(simple) => {
            spans.extend(simple.assignments.iter().map(|assignment| assignment.span));
            spans.push(simple.name.span);
            spans.extend(simple.args.iter().map(|word| word.span));
        }
        ast::Command::Decl(declaration) => {
            spans.extend(
                declaration
                    .assignments
                    .iter()
                    .map(|assignment| assignment.span),
            );
            spans.push(declaration.variant_span);
            spans.extend(declaration.operands.iter().map(|operand| match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => word.span,
                ast::DeclOperand::Name(name) => name.span,
                ast::DeclOperand::Assignment(assignment) => assignment.span,
            }));
        }
        _ => {}
    }
    spans.into_iter().map(bytes_of).collect()
}

fn words_of_builtin(builtin: &ast::BuiltinCommand, source: &str) -> Vec<Range<usize>> {
    use ast::BuiltinCommand::{Break, Continue, Exit, Return};
    let (name, first, more, assignments, span) = match builtin {
        Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments, it.span),
        Continue(it) => (
            "continue",
            &it.depth,
            &it.extra_args,
            &it.assignments,
            it.span,
        ),
        Return(it) => ("return", &it.code, &it.extra_args, &it.assignments, it.span),
        Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments, it.span),
    };
    let mut words: Vec<_> = assignments
        .iter()
        .map(|assignment| bytes_of(assignment.span))
        .collect();
    let from = words.last().map_or(span.start.offset(), |last| last.end);
    if let Some(at) = source[from..].find(name) {
        words.push(from + at..from + at + name.len());
    }
    words.extend(first.iter().chain(more).map(|word| bytes_of(word.span)));
    words
}

fn statements_in(compound: &ast::CompoundCommand) -> Vec<&ast::Stmt> {
    use ast::CompoundCommand as Compound;
    let lists = match compound {
        Compound::Subshell(body) | Compound::BraceGroup(body) => vec![body],
        Compound::While(it) => vec![&it.condition, &it.body],
        Compound::Until(it) => vec![&it.condition, &it.body],
        Compound::For(it) => vec![&it.body],
        Compound::ArithmeticFor(it) => vec![&it.body],
        Compound::Case(it) => it.cases.iter().map(|case| &case.body).collect(),
        Compound::If(it) => {
            let mut lists = vec![&it.condition, &it.then_branch];
            for (test, body) in &it.elif_branches {
                lists.extend([test, body]);
            }
            lists.extend(&it.else_branch);
            lists
        }
        _ => Vec::new(),
    };
    lists.into_iter().flat_map(|list| &list.stmts).collect()
}

/// The library's known faults. It expands aliases, takes the `0` of `0<<` for a word, starts a
/// heredoc's body at a continued line, and loses its place in a word that goes on after a leading
/// `]` or `{...}`.
static MISREAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"expand_aliases|0<<|(?s:<<.*\\\n|\\\n.*<<)|(^|[\s<>|;&(=])(\]\]?[^\s\];&|)]|\{\S*\}[^\s;&|)])").unwrap()
});

/// `None` where the reader is in doubt, or the library refuses the line.
fn agree(line: &str) -> Option<bool> {
    let (read, doubts) = super::parse(line, Dialect::Bash);
    if doubts.iter().next().is_some() || MISREAD.is_match(line).unwrap() {
        return None;
    }
    let parsed = shuck_parser::parser::Parser::new(line).parse();
    if parsed.is_err() {
        return None;
    }
    let mut left = Outline::new();
    for node in &read.script {
        ours(node, &mut left);
    }
    let mut right = Outline::new();
    for statement in &parsed.file.body.stmts {
        theirs(statement, line, &mut right);
    }
    if left != right {
        println!("DIFFERENT {line:?}\n  ours    {left:?}\n  library {right:?}");
    }
    Some(left == right)
}

/// `CORPUS` names a file of JSON lines, each with a `command`.
#[test]
fn the_library_finds_the_same_outline() {
    let mut lines = Vec::new();
    for table in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        for case in std::fs::read_to_string(table.unwrap().path())
            .unwrap()
            .lines()
        {
            if let Some((_, line)) = case.split_once("  ") {
                lines.push(line.trim().replace('⏎', "\n").replace('⇥', "\t"));
            }
        }
    }
    if let Ok(corpus) = std::env::var("CORPUS") {
        for row in std::fs::read_to_string(corpus).unwrap().lines() {
            let row: serde_json::Value = row.parse().unwrap();
            lines.push(row["command"].as_str().unwrap().to_owned());
        }
    }
    lines.extend(generate::lines(5_000));
    let answers: Vec<_> = lines.iter().filter_map(|line| agree(line)).collect();
    let different = answers.iter().filter(|is_same| !**is_same).count();
    println!(
        "{} lines read by both, {different} differently",
        answers.len()
    );
    assert!(answers.len() > 2_000 && different == 0);
}
