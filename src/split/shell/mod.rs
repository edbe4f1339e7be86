//! Shell lines: every command that could run, and every file that could be opened, becomes a part.
//!
//! `parse` turns text into a small tree, which `audit` and `scan` hold against the source. `walk` and `control` follow
//! the tree, `expand` resolves its words, and `run` reads each command by the catalog.

pub mod arg;
mod audit;
mod braces;
mod builtins;
pub mod command;
mod control;
mod dialect;
mod effect;
mod escapes;
mod evaluation;
mod expand;
mod extent;
mod files;
mod functions;
mod globs;
mod operands;
pub mod options;
mod parse;
mod powershell;
mod run;
mod scan;
mod scripts;
mod settings;
mod state;
mod syntax;
mod walk;
mod wrappers;

use std::path::Path;

use serde_json::Value as Json;

use super::Split;
use super::part::{Part, Role, Value};
use super::site::with_home;
use crate::profile::Profiles;
use crate::profile::program::{Effect, Trait};
use crate::profile::table::BASH_LIKE_SHELLS;
use crate::profile::tool::Kind;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use arg::Arg;
use command::{Command, is_harmless, is_system_program};
#[cfg(feature = "cli")]
pub use extent::is_unfinished;
use state::{State, Variable};
use syntax::{Node, Word};
use walk::{Stdin, Walker};

/// Adds the parts of the call's shell field.
pub fn split(split: &mut Split<'_>, field: &str, profiles: &Profiles) {
    let mut walker = Walker::new(&split.site, profiles);
    let mut state = starting_state(split, &mut walker);
    read_dialect(split, &mut walker, &mut state);
    let lines: Vec<_> = split.given(Kind::Shell).map(|(_, line)| line).collect();
    for line in &lines {
        walk_line(line, &mut walker, &state);
    }
    if lines.is_empty() {
        walker.doubt(&format!("the call has no '{field}'"));
    }
    walker.finish();
    let text = lines
        .first()
        .map_or(String::new(), |line| line.as_str().map_or_else(|| line.to_string(), |line| line.trim().to_owned()));
    // A line that runs no program still needs a part, for the rules that speak of the whole tool.
    if !walker.doubts.is_empty() || walker.parts.iter().all(|part| part.command().is_none()) {
        let effect = if walker.doubts.is_empty() { Effect::ReadOnly } else { Effect::Ordinary };
        walker.add_command(Command::labelled(text, effect), &state);
        if let Some(part) = walker.parts.last_mut().filter(|_| !walker.doubts.is_empty()) {
            part.doubt = Some(walker.doubts.join("; "));
        }
    }
    let says_it_all = walker.inherited.iter().all(is_harmless);
    let (mut parts, folds_case) = (walker.parts, walker.folds_case);
    let mut watched = Vec::new();
    for part in parts.iter_mut().filter(|part| part.tool == "exec") {
        if folds_case {
            part.fields.push(("shell".to_owned(), Value::Text("powershell".to_owned())));
        }
        // Another tool's commands meet that tool's rules, and the denies and asks for `exec` too.
        if split.tool != "exec" {
            watched.push(Part { role: Role::Background, ..part.clone() });
            part.tool.clone_from(&split.tool);
            part.fields.iter_mut().take(1).for_each(|(name, _)| field.clone_into(name));
        }
        part.is_own = true;
    }
    split.parts = [parts, watched].into_iter().flatten().collect();
    if let ([line], true) = (lines.as_slice(), says_it_all) {
        split.line = line.as_str().map(|line| line.trim_matches([' ', '\t', '\n']));
    }
}

/// A call's `workdir` counts as a `cd`, and its `env` as assignments.
fn starting_state(split: &Split<'_>, walker: &mut Walker<'_>) -> State {
    let site = &split.site;
    let mut state = State::new(site.cwd.clone());
    let moved = split.given(Kind::Workdir).map(|(_, dir)| {
        let dir = with_home(Path::new(dir.as_str().filter(|dir| !dir.contains(HOLE))?), site.home.as_deref());
        if dir.is_absolute() { Some(dir) } else { Some(site.cwd.as_ref()?.join(dir)) }
    });
    let moved: Vec<_> = moved.collect();
    if !moved.is_empty() {
        state.dirs = moved;
    }
    if let Some(home) = site.home.as_deref().and_then(Path::to_str) {
        state.set("HOME", Variable::Text(home.into()));
    }
    for (_, env) in split.given(Kind::Env) {
        let Some(env) = env.as_object() else {
            walker.doubt("'env' is not a dict of names and values");
            continue;
        };
        for (name, value) in env {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            walker.inherited.push(Arg::literal(format!("{name}={value}")));
            walker.has_read_secret |= crate::secret::is_secret_name(name);
            walker.set_variable(name, Variable::Text(value.into()), &mut state);
        }
    }
    state
}

fn read_dialect(split: &Split<'_>, walker: &mut Walker<'_>, state: &mut State) {
    walker.folds_case = split.call.tool.eq_ignore_ascii_case("powershell");
    for (_, shell) in split.given(Kind::Dialect).filter(|(_, shell)| !shell.is_boolean()) {
        let shell = shell.as_str().unwrap_or_default().to_lowercase();
        let name = base_name(&shell).trim_end_matches(".exe");
        state.is_plain_sh |= !BASH_LIKE_SHELLS.contains(name);
        if matches!(name, "powershell" | "pwsh") {
            walker.folds_case = true;
        } else if !is_system_program(&shell)
            || !walker.profiles.program(name).is_some_and(|program| program.has(Trait::Shell))
        {
            walker.doubt(&format!("the gate cannot read lines for the shell `{}`", crate::text::clip(&shell, 40)));
        }
    }
}

fn walk_line(line: &Json, walker: &mut Walker<'_>, state: &State) {
    let words = match line {
        Json::String(line) if !walker.folds_case => return drop(walker.line(line, state.clone(), &Stdin::Host)),
        Json::String(line) => powershell::words(line).ok_or_else(|| {
            walker.add_line(vec![line.clone()], 0, None);
            "only a single plain PowerShell command is understood"
        }),
        Json::Array(words) => {
            let words = words.iter().map(|word| word.as_str().filter(|word| !word.contains(HOLE)).map(Word::literal));
            words.collect::<Option<Vec<_>>>().ok_or("the argv array holds something that is not text")
        }
        _ => Err("the command is not text"),
    };
    match words {
        Ok(words) => {
            let node = Node::new(syntax::Kind::Simple { assignments: Vec::new(), words, text: String::new() });
            walker.node(&node, state.clone(), &Stdin::Host);
        }
        Err(doubt) => walker.doubt(doubt),
    }
}
