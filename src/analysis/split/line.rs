//! A call's shell field, with the folder, variables and shell that the call gives it.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::Split;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, Trait};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::is_system_program;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::Command;
use crate::analysis::part::{Part, Role, Value};
use crate::analysis::secret::is_secret_name;
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::flow::{Context, Stdin, Walker};
use crate::analysis::shell::state::{State, Variable};
use crate::analysis::shell::syntax::tree;
use crate::analysis::shell::syntax::tree::{Node, Simple, Word};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::text::{json_as_text, json_items, shell_line};
use crate::world::view::CallView;
use crate::world::with_home;

/// The shell that a call names for its line.
#[derive(Clone, Copy)]
struct NamedShell {
    /// `Bash` stands for bash or zsh. A host may ignore the shell that a call names, so neither is
    /// ever ruled out.
    dialect: Dialect,
    is_powershell: bool,
}

/// Adds the parts of the call's shell field.
pub fn split(split: &mut Split<'_>, field: &str, catalog: &Catalog) {
    let mut walker = Walker::new(&split.view, catalog);
    let shell = named_shell(split, &mut walker, catalog);
    let state = starting_state(split, shell.dialect, &mut walker);
    let lines: Vec<_> = split
        .given(FieldKind::Shell)
        .map(|(_, line)| line)
        .collect();
    let longer = with_arguments(&lines, split);
    let walked = if longer.is_empty() {
        lines.clone()
    } else {
        longer.iter().collect()
    };
    walk_lines(&walked, field, shell, &state, &mut walker);
    // No host says which shell runs the line, so where the two differ both readings count.
    if shell.dialect == Dialect::Bash && walker.found.differs_in_zsh {
        walk_lines(
            &walked,
            field,
            shell,
            &state.for_child(Dialect::Zsh),
            &mut walker,
        );
    }
    if walker.found.guesses_tmpdir {
        let mut without = state.clone();
        without.set("TMPDIR", Variable::Text("".into()));
        walk_lines(&walked, field, shell, &without, &mut walker);
    }
    if lines.is_empty() {
        walker.doubt(Doubt::field(field, "is missing from the call"));
    }
    add_part_for_the_whole(lines.first().copied(), &state, &mut walker);
    if let [Json::String(line)] = lines.as_slice()
        && longer.is_empty()
        && walker.inherited.iter().all(Arg::is_harmless_assignment)
    {
        split.line = Some(line.trim_matches([' ', '\t', '\n']));
    }
    split.parts = as_own(walker.found.parts.into_vec(), &split.tool, field, shell);
}

/// Each line with the call's further arguments after it. A host may quote those or not.
fn with_arguments(lines: &[&Json], split: &Split<'_>) -> Vec<Json> {
    let mut words = Vec::new();
    for (_, given) in split.given(FieldKind::Arguments) {
        words.extend(json_items(given).iter().map(json_as_text));
    }
    let mut longer = Vec::new();
    if words.is_empty() {
        return longer;
    }
    for line in lines {
        for rest in [shell_line(&words), words.join(" ")] {
            longer.push(format!("{} {rest}", json_as_text(line)).into());
        }
    }
    longer.dedup();
    longer
}

/// It carries the line's doubt. A line that runs no program needs one too, for the rules that speak
/// of the whole tool.
fn add_part_for_the_whole(line: Option<&Json>, state: &State, walker: &mut Walker<'_>) {
    let doubt = walker.found.doubts.iter().next().cloned();
    if doubt.is_none()
        && walker
            .found
            .parts
            .since(0)
            .any(|part| part.command().is_some())
    {
        return;
    }
    let text = line.map(json_as_text).unwrap_or_default();
    let effect = if doubt.is_some() {
        Effect::Ordinary
    } else {
        Effect::ReadOnly
    };
    let command = Command::labelled(text.trim().to_owned(), effect);
    let part = Part::of_command(command, walker.real_dir(state).as_deref());
    walker.add(Part { doubt, ..part });
}

/// The parts of text that is only perhaps a shell line.
pub fn parts_of(split: &Split<'_>, line: &Json, catalog: &Catalog) -> Vec<Part> {
    let mut walker = Walker::new(&split.view, catalog);
    let state = starting_state(split, Dialect::Bash, &mut walker);
    let shell = NamedShell {
        dialect: Dialect::Bash,
        is_powershell: false,
    };
    walk_lines(&[line], "command", shell, &state, &mut walker);
    walker.found.parts.into_vec()
}

/// Another tool's commands meet that tool's rules, and the denies and asks for `exec` too.
fn as_own(mut parts: Vec<Part>, tool: &ToolName, field: &str, shell: NamedShell) -> Vec<Part> {
    let mut watched = Vec::new();
    for part in parts.iter_mut().filter(|part| part.tool == ToolName::Exec) {
        if shell.is_powershell {
            part.fields
                .push(("shell".to_owned(), Value::Text("powershell".to_owned())));
        }
        if *tool != ToolName::Exec {
            watched.push(Part {
                role: Role::Background,
                ..part.clone()
            });
            part.tool = tool.clone();
            if let Some((name, _)) = part.fields.first_mut() {
                *name = field.to_owned();
            }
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
    let workdirs: Vec<_> = split
        .given(FieldKind::Workdir)
        .map(|(_, dir)| workdir(dir, view))
        .collect();
    if !workdirs.is_empty() {
        state.dirs = workdirs;
    }
    if let Some(home) = view.world.shell_home.as_deref().and_then(Path::to_str) {
        state.set("HOME", Variable::Text(home.into()));
    }
    for (field, env) in split.given(FieldKind::Env) {
        let Some(env) = env.as_object() else {
            walker.doubt(Doubt::field(&field, "is not a dict of names and values"));
            continue;
        };
        for (name, value) in env {
            let value = json_as_text(value);
            walker
                .inherited
                .push(Arg::literal(format!("{name}={value}")));
            walker.found.has_read_secret |= is_secret_name(name);
            walker.set_variable(name, Variable::Text(value.into()), &mut state);
        }
    }
    state
}

fn workdir(given: &Json, view: &CallView) -> Option<PathBuf> {
    let text = given.as_str().filter(|text| !text.contains(HOLE))?;
    let dir = with_home(Path::new(text), view.home());
    if dir.is_absolute() {
        Some(dir)
    } else {
        Some(view.cwd.as_ref()?.join(dir))
    }
}

fn named_shell(split: &Split<'_>, walker: &mut Walker<'_>, catalog: &Catalog) -> NamedShell {
    let mut named = NamedShell {
        dialect: Dialect::Bash,
        is_powershell: split.call.tool.eq_ignore_ascii_case("powershell"),
    };
    for (field, shell) in split
        .given(FieldKind::Dialect)
        .filter(|(_, shell)| !shell.is_boolean())
    {
        let path = shell.as_str().unwrap_or_default().to_lowercase();
        let name = base_name(&path).trim_end_matches(".exe");
        if Dialect::of(name) == Dialect::Sh {
            named.dialect = Dialect::Sh;
        }
        let is_a_shell = catalog
            .program(name)
            .is_some_and(|program| program.has(Trait::Shell));
        if matches!(name, "powershell" | "pwsh") {
            named.is_powershell = true;
        } else if !is_system_program(&path) || !is_a_shell {
            walker.doubt(Doubt::field(
                &field,
                "names a shell that the gate cannot read",
            ));
        }
    }
    named
}

/// Each of `lines` is a text, or the words of one command.
fn walk_lines(
    lines: &[&Json],
    field: &str,
    shell: NamedShell,
    state: &State,
    walker: &mut Walker<'_>,
) {
    let context = Context::new(Stdin::Host);
    for line in lines {
        match line {
            Json::String(line) if shell.is_powershell => {
                walker.powershell_line(line, state.clone(), &context);
            }
            Json::String(line) => {
                walker.line(line, state.clone(), &context);
            }
            Json::Array(words) if let Some(command) = as_command(words) => {
                walker.node(&command, state.clone(), &context);
            }
            Json::Array(_) => walker.doubt(Doubt::field(field, "holds something that is not text")),
            _ => walker.doubt(Doubt::field(field, "is not text")),
        }
    }
    walker.finish();
}

fn as_command(words: &[Json]) -> Option<Node> {
    let mut simple = Simple::default();
    for word in words {
        let text = word.as_str().filter(|text| !text.contains(HOLE))?;
        simple.words.push(Word::literal(text));
    }
    Some(Node::new(tree::Kind::Simple(simple)))
}
