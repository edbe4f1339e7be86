//! The walk over a line, which collects a part for everything that could run.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arg::Arg;
use super::globs::{self, Expanded};
use super::parse::parse;
use super::state::{Flow, State};
use super::syntax::{Action, Kind, Node, Puzzle, Script};
use crate::limits;
use crate::profile::Profiles;
use crate::split::part::{Part, Role, Value};
use crate::split::site::Site;

#[derive(Debug, Clone)]
pub enum Stdin {
    /// Whatever the host gives the line.
    Host,
    /// A pipe or a file.
    Unknown,
    /// The names of files under these folders.
    Listing(Vec<PathBuf>),
    Text(Rc<str>),
}

/// Code that runs at some later point.
pub struct Trap {
    pub source: String,
    /// Every state that it may find.
    pub seen: State,
    /// True when nothing runs after it.
    pub is_last: bool,
}

pub struct Walker<'a> {
    pub site: &'a Site,
    pub profiles: &'a Profiles,
    pub parts: Vec<Part>,
    pub doubts: Vec<Puzzle>,
    /// The call's `env`, which every command gets.
    pub inherited: Vec<Arg>,
    pub folds_case: bool,
    /// The wrapper whose command is being walked.
    pub wrapper: Option<usize>,
    /// The folders whose files the last command printed.
    pub listing: Option<Vec<PathBuf>>,
    pub created: Vec<PathBuf>,
    pub globs: Vec<Expanded>,
    /// Names that the line links or moves, each with the part that does it.
    pub relinked: Vec<(PathBuf, usize)>,
    /// Parts that run beside later ones.
    pub concurrent: Vec<Range<usize>>,
    /// States that `break`, `continue` and `return` leave with.
    pub jumps: Vec<State>,
    pub traps: Vec<Trap>,
    pub uncalled: Vec<(Rc<Node>, State)>,
    pub calling: Vec<(String, usize)>,
    /// How many pipelines, background jobs and process substitutions enclose the walk.
    pub forks: usize,
    /// Names that the functions being walked may have made local.
    pub local_variables: Vec<String>,
    pub read_only_variables: Vec<String>,
    pub exported_variables: Vec<String>,
    pub has_read_secret: bool,
    pub has_moved_stdin: bool,
    pub glob_options_changed: bool,
    pub expanded_bytes: usize,
    pub words: usize,
    pub temporaries: usize,
    steps: usize,
    depth: usize,
}

impl<'a> Walker<'a> {
    pub fn new(site: &'a Site, profiles: &'a Profiles) -> Self {
        Self {
            site,
            profiles,
            parts: Vec::new(),
            doubts: Vec::new(),
            inherited: Vec::new(),
            folds_case: false,
            wrapper: None,
            listing: None,
            created: Vec::new(),
            globs: Vec::new(),
            relinked: Vec::new(),
            concurrent: Vec::new(),
            jumps: Vec::new(),
            traps: Vec::new(),
            uncalled: Vec::new(),
            calling: Vec::new(),
            forks: 0,
            local_variables: Vec::new(),
            read_only_variables: Vec::new(),
            exported_variables: Vec::new(),
            has_read_secret: false,
            has_moved_stdin: false,
            glob_options_changed: false,
            expanded_bytes: 0,
            words: 0,
            temporaries: 0,
            steps: 0,
            depth: 0,
        }
    }

    pub fn doubt(&mut self, doubt: &str) {
        if self.doubts.len() < 8 && !self.doubts.iter().any(|known| known == doubt) {
            self.doubts.push(doubt.to_owned());
        }
    }

    pub fn is_exhausted(&mut self) -> bool {
        let is_exhausted = self.steps > 2 * limits::PARTS
            || self.words > limits::WORDS
            || self.parts.len() > limits::PARTS
            || self.expanded_bytes > limits::EXPANDED_BYTES;
        if is_exhausted {
            self.doubt(&format!("the line has more than {} parts, or expands to too much", limits::PARTS));
        }
        is_exhausted
    }

    /// Runs `walk` one level deeper, unless a limit has been reached.
    pub fn nested(&mut self, state: State, walk: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        self.steps += 1;
        if self.depth >= limits::NESTING {
            self.doubt(&format!("the line is nested more than {} deep", limits::NESTING));
            return Flow::either(state);
        } else if self.is_exhausted() {
            return Flow::either(state);
        }
        self.depth += 1;
        let flow = walk(self, state);
        self.depth -= 1;
        flow
    }

    pub fn real_dir(&self, state: &State) -> Option<PathBuf> {
        self.site.real(state.dir()?)
    }

    pub fn line(&mut self, source: &str, state: State, stdin: &Stdin) -> Flow {
        self.parsed_line(source, parse(source), state, stdin)
    }

    pub fn parsed_line(&mut self, source: &str, script: Result<Script, Puzzle>, state: State, stdin: &Stdin) -> Flow {
        self.expanded_bytes += source.len();
        let (first, dir) = (self.parts.len(), self.real_dir(&state));
        let flow = match &script {
            Ok(script) => self.script(script, state, stdin),
            Err(puzzle) => {
                self.doubt(&format!("the line is not understood: {puzzle}"));
                Flow::either(state)
            }
        };
        let is_one_command =
            matches!(script.as_deref(), Ok([Node { kind: Kind::Simple { text, .. }, .. }]) if text == source.trim());
        if !is_one_command {
            self.add_line(vec![source.trim().to_owned()], first, dir.as_deref());
        }
        flow
    }

    /// Lets a deny or ask see several commands as one text.
    pub fn add_line(&mut self, spellings: Vec<String>, first: usize, dir: Option<&Path>) {
        let line = Value::Line { spellings, members: first..self.parts.len() };
        self.parts.push(Part::new("exec", "command", line, Role::Background, dir));
    }

    pub fn script(&mut self, script: &[Node], state: State, stdin: &Stdin) -> Flow {
        script.iter().fold(Flow::either(state), |flow, node| self.node(node, flow.merged(), stdin))
    }

    pub fn node(&mut self, node: &Node, state: State, stdin: &Stdin) -> Flow {
        if state.is_plain_sh && super::dialect::is_bash_only(node) {
            self.doubt("it gives sh syntax that only bash is sure to read that way");
        }
        let (first, before) = (self.parts.len(), state.clone());
        self.forks += usize::from(node.is_background);
        let mut flow = self.nested(state, |walker, state| walker.redirected(node, state, stdin));
        self.forks -= usize::from(node.is_background);
        if !matches!(node.kind, Kind::Simple { .. })
            || node.redirects.iter().any(|it| it.action != Action::Write || it.target.raw != "/dev/null")
        {
            self.listing = None;
        }
        if node.is_background {
            self.concurrent.push(first..self.parts.len());
            return Flow::either(before);
        }
        // A redirect that fails keeps its command from running.
        if !node.redirects.is_empty() {
            flow.failed = flow.failed.merge(&before);
        }
        for Trap { seen, .. } in &mut self.traps {
            // A trap also runs after `exit`, but that changes nothing else.
            *seen = seen.clone().merge(&flow.ok).merge(&flow.failed);
        }
        if node.is_negated { Flow { ok: flow.failed, failed: flow.ok } } else { flow }
    }

    fn redirected(&mut self, node: &Node, mut state: State, stdin: &Stdin) -> Flow {
        if let Kind::Simple { assignments, words, text } = &node.kind {
            let (first, dir) = (self.parts.len(), self.real_dir(&state));
            let flow = self
                .in_each_dir(state, |walker, state| walker.simple(assignments, words, &node.redirects, state, stdin));
            if !node.redirects.is_empty() {
                self.add_line(vec![text.clone()], first, dir.as_deref());
            }
            return flow;
        }
        let mut inner_stdin = stdin.clone();
        if !node.redirects.is_empty() {
            state = self
                .in_each_dir(state, |walker, mut state| {
                    let (redirected, files) = walker.redirects(&node.redirects, &mut state, stdin);
                    inner_stdin = redirected;
                    walker.add_files(files);
                    Flow::either(state)
                })
                .ok;
        }
        // Several commands share this input, so none can be sure what is left of it.
        let inner_stdin = if matches!(inner_stdin, Stdin::Host) { Stdin::Host } else { Stdin::Unknown };
        self.compound(&node.kind, state, &inner_stdin)
    }

    /// Words expand differently in each directory that the shell may be in.
    pub fn in_each_dir(&mut self, state: State, mut walk: impl FnMut(&mut Self, State) -> Flow) -> Flow {
        let flows: Vec<_> = state.dirs.iter().map(|dir| walk(self, state.in_dir(dir.clone()))).collect();
        flows.into_iter().reduce(|all, flow| all.merge(&flow)).unwrap_or(Flow::either(state))
    }

    /// Walks what runs late: traps, and functions that nothing called.
    pub fn finish(&mut self) {
        while !self.is_exhausted() {
            if let Some(Trap { source, seen, is_last }) = self.traps.pop() {
                let after = self.line(&source, seen.clone(), &Stdin::Unknown).merged();
                if !is_last && !after.is_untouched_copy_of(&seen) {
                    self.doubt("a trap changes the directory or a variable");
                }
            } else if let Some((body, state)) = self.uncalled.pop() {
                self.node(&body, state, &Stdin::Unknown);
            } else {
                break;
            }
        }
        self.doubt_raced_paths();
        if globs::are_raced(&self.globs, self.site, &self.created) {
            self.doubt("a glob may match a file that the line makes meanwhile");
        }
    }
}
