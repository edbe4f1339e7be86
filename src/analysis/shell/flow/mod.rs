//! The walk over a line, which collects a part for everything that could run.

mod arithmetic;
mod bodies;
mod branches;
mod budget;
mod builtins;
mod changes;
mod classes;
mod cmdlets;
mod control;
mod effects;
mod inline;
mod later;
mod operands;
mod other_names;
mod outputs;
mod parts;
mod places;
mod redirects;
mod run;
mod simple;
mod targets;
mod tasks;
mod values;
mod wrappers;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use bodies::Bodies;
use branches::Switches;
use budget::Budget;
use changes::FileChanges;
use later::Later;
use parts::Parts;

use super::state::{State, Variable};
use super::syntax::parse;
use super::syntax::tree::{Kind, Line, Node, Spelling};
use crate::analysis::catalog::Catalog;
use crate::analysis::command::arg::Arg;
use crate::analysis::doubt::{Doubt, Doubts};
use crate::analysis::part::command::Command;
use crate::analysis::part::{Part, Role, Value};
use crate::analysis::place::Place;
use crate::analysis::search::filter::SearchFilter;
use crate::rule::ToolName;
use crate::world::view::CallView;

/// What a command reads, or what it prints.
#[derive(Debug, Clone)]
pub enum Stdin {
    /// Whatever the host gives the line.
    Host,
    /// A pipe or a file.
    Unknown,
    /// The names of files under these folders.
    Listing(Listed),
    /// One word, as far as it is known.
    Value(Variable),
    /// It may have holes.
    Text(Rc<str>),
    /// What `echo` was given, which is close to what it prints.
    Printed(Rc<str>),
}

/// The files that a command lists.
#[derive(Debug, Clone)]
pub struct Listed {
    folders: Vec<PathBuf>,
    filter: Rc<SearchFilter>,
}

/// What surrounds a command.
#[derive(Debug, Clone)]
pub struct Context {
    stdin: Stdin,
    /// The part of the wrapper that runs it.
    wrapper: Option<usize>,
    /// True in a pipeline, a background job or a process substitution.
    is_forked: bool,
    /// True right behind a launcher such as `uv run`, which also takes the project's own scripts
    /// and modules.
    is_launched: bool,
    /// True inside a substitution.
    is_captured: bool,
}

/// The state after a command that succeeded, and after one that failed.
pub struct Flow {
    ok: State,
    failed: State,
    prints: Stdin,
}

/// What the walk has found so far.
#[derive(Default)]
pub struct Found {
    pub parts: Parts,
    pub doubts: Doubts,
    /// True once a variable with a secret's name has been expanded.
    pub has_read_secret: bool,
    /// True when zsh would expand some word otherwise, so that the line needs a second walk.
    pub differs_in_zsh: bool,
    /// True when the line uses a `TMPDIR` that may not be set, so that it needs a walk without one.
    pub guesses_tmpdir: bool,
    /// True once some command has looked processes up by their name or port.
    has_found_processes: bool,
}

/// Follows a line as a shell would, through every branch, and runs nothing. Its methods are spread
/// over the files of this folder, one kind of syntax to a file.
pub struct Walker<'a> {
    view: &'a CallView,
    catalog: &'a Catalog,
    /// The call's `env`, which every command gets.
    pub inherited: Vec<Arg>,
    /// Of the PowerShell command that is about to run.
    spelling: Option<Spelling>,
    pub found: Found,
    budget: Budget,
    changes: FileChanges,
    later: Later,
    /// States that `break` and `continue` leave with.
    jumps: Vec<State>,
    switches: Switches,
    place: Place,
    bodies: Bodies,
}
impl Context {
    pub fn new(stdin: Stdin) -> Self {
        Self {
            stdin,
            wrapper: None,
            is_forked: false,
            is_launched: false,
            is_captured: false,
        }
    }

    fn reading(&self, stdin: Stdin) -> Self {
        Self { stdin, ..*self }
    }

    fn forked(&self) -> Self {
        Self {
            is_forked: true,
            ..self.clone()
        }
    }

    /// Several commands share this input, so none can be sure what is left of it.
    fn shared(&self) -> Self {
        self.reading(if matches!(self.stdin, Stdin::Host) {
            Stdin::Host
        } else {
            Stdin::Unknown
        })
    }
}

impl Flow {
    fn new(ok: State, failed: State) -> Self {
        Self {
            ok,
            failed,
            prints: Stdin::Unknown,
        }
    }

    fn either(state: State) -> Self {
        Self::new(state.clone(), state)
    }

    fn merge(self, other: &Self) -> Self {
        Self::new(self.ok.merge(&other.ok), self.failed.merge(&other.failed))
    }

    fn merged(self) -> State {
        self.ok.merge(&self.failed)
    }
}

impl<'a> Walker<'a> {
    pub fn new(view: &'a CallView, catalog: &'a Catalog) -> Self {
        Self {
            view,
            catalog,
            inherited: Vec::new(),
            spelling: None,
            found: Found::default(),
            budget: Budget::default(),
            changes: FileChanges::default(),
            later: Later::default(),
            jumps: Vec::new(),
            switches: Switches::default(),
            place: Place::Local,
            bodies: Bodies::default(),
        }
    }

    pub fn doubt(&mut self, doubt: Doubt) {
        self.found.doubts.add(doubt);
    }

    pub fn line(&mut self, source: &str, state: State, context: &Context) -> Flow {
        self.budget.spend_bytes(source.len());
        if self.is_exhausted() {
            return Flow::either(state);
        }
        let (line, doubts) = parse(source, state.dialect);
        for doubt in doubts.iter() {
            self.doubt(doubt.clone());
        }
        self.parsed_line(&line, state, context)
    }

    /// Judges what runs late, and what may run at the same time.
    pub fn finish(&mut self) {
        self.judge_bodies();
        self.changes.doubt_raced_paths(&mut self.found.parts);
        if self.changes.race_a_glob(self.view) {
            self.doubt(Doubt::Unclear(
                "a glob may match a file that the line makes meanwhile",
            ));
        }
    }

    /// Adds a part for something that is not a program, such as an assignment.
    pub fn add_command(&mut self, command: Command, state: &State, context: &Context) {
        let part = Part::of_command(command, self.real_dir(state).as_deref());
        self.add(Part {
            parent: context.wrapper,
            ..part
        });
    }

    /// Lets a deny or ask see several commands as one text.
    pub fn add_line(&mut self, spellings: Vec<String>, first: usize, dir: Option<&Path>) {
        let line = Value::Line {
            spellings,
            members: self.found.parts.numbers_from(first),
        };
        self.add(Part::new(
            ToolName::Exec,
            "command",
            line,
            Role::Background,
            dir,
        ));
    }

    /// Adds a part that runs where the walk now stands.
    pub fn add(&mut self, part: Part) {
        self.changes.note(&part);
        self.found.parts.push(Part {
            place: self.place.clone(),
            checkout: self.switches.checkout(),
            ..part
        });
    }

    /// True, and doubt, once the line is past a limit.
    fn is_exhausted(&mut self) -> bool {
        let Some(doubt) = self.budget.overrun(self.found.parts.next_number()) else {
            return false;
        };
        self.doubt(doubt);
        true
    }

    /// Runs `walk` one level deeper, unless a limit has been reached.
    fn nested(&mut self, state: State, walk: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        if self.is_exhausted() {
            return Flow::either(state);
        }
        if let Err(doubt) = self.budget.enter() {
            self.doubt(doubt);
            return Flow::either(state);
        }
        let flow = walk(self, state);
        self.budget.leave();
        flow
    }

    pub fn real_dir(&self, state: &State) -> Option<PathBuf> {
        self.view.real(state.dir()?)
    }

    fn parsed_line(&mut self, line: &Line, state: State, context: &Context) -> Flow {
        let first = self.found.parts.next_number();
        let dir = self.real_dir(&state);
        let flow = self.script(&line.script, state, context);
        let text = line.source.trim();
        if line
            .only_command()
            .is_none_or(|(simple, _)| simple.text != text)
        {
            self.budget.spend_bytes(line.source.len());
            self.add_line(vec![text.to_owned()], first, dir.as_deref());
        }
        flow
    }

    fn script(&mut self, script: &[Node], state: State, context: &Context) -> Flow {
        let mut flow = Flow::either(state);
        for node in script {
            flow = self.node(node, flow.merged(), context);
        }
        flow
    }

    pub fn node(&mut self, node: &Node, state: State, context: &Context) -> Flow {
        let first = self.found.parts.next_number();
        let before = state.clone();
        self.switches.enter(&state);
        let context = if node.is_background {
            &context.forked()
        } else {
            context
        };
        let mut flow = self.nested(state, |walker, state| {
            walker.redirected(node, state, context)
        });
        self.later.see(&flow.ok);
        self.later.see(&flow.failed);
        if node.is_background {
            self.changes
                .run_beside_the_rest(self.found.parts.numbers_from(first));
            // Of a chain, zsh puts only the last link in the background.
            let is_chain = matches!(node.kind, Kind::Chain(_));
            let mut after = if is_chain {
                before.merge(&flow.merged())
            } else {
                before
            };
            after.set("!", Variable::Job);
            return Flow::either(after);
        }
        // A redirect that fails keeps its command from running.
        if !node.redirects.is_empty() {
            flow.failed = flow.failed.merge(&before);
        }
        if node.is_negated {
            Flow::new(flow.failed, flow.ok)
        } else {
            flow
        }
    }

    fn redirected(&mut self, node: &Node, state: State, context: &Context) -> Flow {
        let Kind::Simple(simple) = &node.kind else {
            return self.redirected_compound(node, state, context);
        };
        let first = self.found.parts.next_number();
        let dir = self.real_dir(&state);
        let flow = self.in_each_dir(state, |walker, state| {
            walker.simple(simple, &node.redirects, state, context)
        });
        if !node.redirects.is_empty() {
            self.add_line(vec![simple.text.clone()], first, dir.as_deref());
        }
        flow
    }

    fn redirected_compound(&mut self, node: &Node, mut state: State, context: &Context) -> Flow {
        let mut inside = context.shared();
        if !node.redirects.is_empty() {
            let opened = self.in_each_dir(state, |walker, mut state| {
                let (stdin, files) = walker.redirects(&node.redirects, &mut state, context);
                inside = context.reading(stdin).shared();
                for file in files {
                    walker.add(file);
                }
                Flow::either(state)
            });
            state = opened.ok;
        }
        let flow = self.compound(&node.kind, state, &inside);
        Flow::new(flow.ok, flow.failed)
    }

    /// Words expand differently in each directory that the shell may be in.
    fn in_each_dir(
        &mut self,
        state: State,
        mut walk: impl FnMut(&mut Self, State) -> Flow,
    ) -> Flow {
        let mut all = None::<Flow>;
        for dir in &state.dirs {
            let flow = walk(self, state.in_dir(dir.clone()));
            all = Some(match all {
                Some(earlier) => earlier.merge(&flow),
                None => flow,
            });
        }
        all.unwrap_or_else(|| Flow::either(state))
    }
}
