//! A call's shell field, with the folder, variables and shell that the call gives it.

use std::path::Path;

use serde_json::Value as Json;

use super::Split;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, Trait};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::command::arg::Arg;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::{Command, is_harmless, is_system_program};
use crate::analysis::part::{Part, Role, Value};
use crate::analysis::shell::flow::{Context, Stdin, Walker};
use crate::analysis::shell::state::{Dialect, State, Variable};
use crate::analysis::shell::syntax::tree::{
    Node, Simple, Word, {self},
};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::world::with_home;

/// Adds the parts of the call's shell field.
pub fn split(split: &mut Split<'_>, field: &str, catalog: &Catalog) {
    let mut walker = Walker::new(&split.view, catalog);
    let (dialect, is_powershell) = read_dialect(split, &mut walker, catalog);
    let state = starting_state(split, dialect.unwrap_or(Dialect::Bash), &mut walker);
    let lines: Vec<_> = split
        .given(FieldKind::Shell)
        .map(|(_, line)| line)
        .collect();
    lines
        .iter()
        .for_each(|line| walk_line(line, field, &mut walker, state.clone(), is_powershell));
    walker.finish();
    // No host says which shell runs the line, so where the two differ both readings count.
    if dialect.is_none() && walker.found.differs_in_zsh {
        lines.iter().for_each(|line| {
            walk_line(
                line,
                field,
                &mut walker,
                state.for_child(Dialect::Zsh),
                is_powershell,
            )
        });
        walker.finish();
    }
    if lines.is_empty() {
        walker.doubt(Doubt::field(field, "is missing from the call"));
    }
    let text = lines.first().map(|line| {
        line.as_str()
            .map_or_else(|| line.to_string(), |line| line.trim().to_owned())
    });
    let doubt = walker.found.doubts.iter().next().cloned();
    // A line that runs no program still needs a part, for the rules that speak of the whole tool.
    if doubt.is_some()
        || walker
            .found
            .parts
            .iter()
            .all(|part| part.command().is_none())
    {
        let effect = if doubt.is_some() {
            Effect::Ordinary
        } else {
            Effect::ReadOnly
        };
        walker.add_command(
            Command::labelled(text.unwrap_or_default(), effect),
            &state,
            &Context::new(Stdin::Host),
        );
        walker
            .found
            .parts
            .iter_mut()
            .rev()
            .take(1)
            .for_each(|part| part.doubt.clone_from(&doubt));
    }
    if let ([line], true) = (lines.as_slice(), walker.inherited.iter().all(is_harmless)) {
        split.line = line
            .as_str()
            .map(|line| line.trim_matches([' ', '\t', '\n']));
    }
    split.parts = as_own(walker.found.parts, &split.tool, field, is_powershell);
}

/// The parts of text that is only perhaps a shell line.
pub fn parts_of(split: &Split<'_>, line: &Json, catalog: &Catalog) -> Vec<Part> {
    let mut walker = Walker::new(&split.view, catalog);
    let state = starting_state(split, Dialect::Bash, &mut walker);
    walk_line(line, "command", &mut walker, state, false);
    walker.finish();
    walker.found.parts
}

/// Another tool's commands meet that tool's rules, and the denies and asks for `exec` too.
fn as_own(mut parts: Vec<Part>, tool: &ToolName, field: &str, is_powershell: bool) -> Vec<Part> {
    let mut watched = Vec::new();
    for part in parts.iter_mut().filter(|part| part.tool == ToolName::Exec) {
        if is_powershell {
            part.fields
                .push(("shell".to_owned(), Value::Text("powershell".to_owned())));
        }
        if *tool != ToolName::Exec {
            watched.push(Part {
                role: Role::Background,
                ..part.clone()
            });
            part.tool.clone_from(tool);
            part.fields
                .iter_mut()
                .take(1)
                .for_each(|(name, _)| field.clone_into(name));
        }
        part.is_own = true;
    }
    parts.extend(watched);
    parts
}

/// A call's `workdir` counts as a `cd`, and its `env` as assignments.
fn starting_state(split: &Split<'_>, dialect: Dialect, walker: &mut Walker<'_>) -> State {
    let view = &split.view;
    let mut state = State::new(view.cwd.clone(), dialect);
    let moved = split.given(FieldKind::Workdir).map(|(_, dir)| {
        let dir = with_home(
            Path::new(dir.as_str().filter(|dir| !dir.contains(HOLE))?),
            view.home(),
        );
        if dir.is_absolute() {
            Some(dir)
        } else {
            Some(view.cwd.as_ref()?.join(dir))
        }
    });
    let moved: Vec<_> = moved.collect();
    if !moved.is_empty() {
        state.dirs = moved;
    }
    if let Some(home) = view.home().and_then(Path::to_str) {
        state.set("HOME", Variable::Text(home.into()));
    }
    for (field, env) in split.given(FieldKind::Env) {
        let Some(env) = env.as_object() else {
            walker.doubt(Doubt::field(&field, "is not a dict of names and values"));
            continue;
        };
        for (name, value) in env {
            let value = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            walker
                .inherited
                .push(Arg::literal(format!("{name}={value}")));
            walker.found.has_read_secret |= crate::analysis::secret::is_secret_name(name);
            walker.set_variable(name, Variable::Text(value.into()), &mut state);
        }
    }
    state
}

/// `None` for bash or zsh. A host may ignore the shell that a call names, so neither is ruled out.
/// The second value is true for PowerShell.
fn read_dialect(
    split: &Split<'_>,
    walker: &mut Walker<'_>,
    catalog: &Catalog,
) -> (Option<Dialect>, bool) {
    let mut is_powershell = split.call.tool.eq_ignore_ascii_case("powershell");
    let mut dialect = None;
    for (field, shell) in split
        .given(FieldKind::Dialect)
        .filter(|(_, shell)| !shell.is_boolean())
    {
        let shell = shell.as_str().unwrap_or_default().to_lowercase();
        let name = base_name(&shell).trim_end_matches(".exe");
        dialect = dialect.or(Some(Dialect::of(name)).filter(|dialect| *dialect == Dialect::Sh));
        if matches!(name, "powershell" | "pwsh") {
            is_powershell = true;
        } else if !is_system_program(&shell)
            || !catalog
                .program(name)
                .is_some_and(|program| program.has(Trait::Shell))
        {
            walker.doubt(Doubt::field(
                &field,
                "names a shell that the gate cannot read",
            ));
        }
    }
    (dialect, is_powershell)
}

fn walk_line(line: &Json, field: &str, walker: &mut Walker<'_>, state: State, is_powershell: bool) {
    let context = Context::new(Stdin::Host);
    let words = match line {
        Json::String(line) if is_powershell => {
            return drop(walker.powershell_line(line, state, &context));
        }
        Json::String(line) => return drop(walker.line(line, state, &context)),
        Json::Array(words) => {
            let words = words.iter().map(|word| {
                word.as_str()
                    .filter(|word| !word.contains(HOLE))
                    .map(Word::literal)
            });
            words
                .collect::<Option<Vec<_>>>()
                .ok_or(Doubt::field(field, "holds something that is not text"))
        }
        _ => Err(Doubt::field(field, "is not text")),
    };
    match words {
        Ok(words) => drop(walker.node(
            &Node::new(tree::Kind::Simple(Simple {
                words,
                ..Simple::default()
            })),
            state,
            &context,
        )),
        Err(doubt) => walker.doubt(doubt),
    }
}
