//! Follows a line's control flow, collecting a part for everything that could run.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arg::Arg;
use super::parse::parse;
use super::state::{Flow, State, Variable};
use super::syntax::{Action, Assignment, Joint, Kind, Node, Puzzle, Redirect, Script, Word};
use crate::limits;
use crate::profile::Profiles;
use crate::profile::table::FREE_PATHS;
use crate::rule::wildcard::HOLE;
use crate::split::part::{Part, Role, Value};
use crate::split::path::PathValue;
use crate::split::site::{Site, tidy};

/// Values that a `for` loop is unrolled over.
const MOST_UNROLLED: usize = 512;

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
    /// Names that the line links or moves, each with the part that does it.
    pub relinked: Vec<(PathBuf, usize)>,
    /// Parts that run beside later ones.
    pub concurrent: Vec<Range<usize>>,
    /// States that `break`, `continue` and `return` leave with.
    pub jumps: Vec<State>,
    pub traps: Vec<Trap>,
    pub uncalled: Vec<(Rc<Node>, State)>,
    pub calling: Vec<(String, usize)>,
    /// How many pipelines and background jobs enclose the walk.
    pub forks: usize,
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
            relinked: Vec::new(),
            concurrent: Vec::new(),
            jumps: Vec::new(),
            traps: Vec::new(),
            uncalled: Vec::new(),
            calling: Vec::new(),
            forks: 0,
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

    fn script(&mut self, script: &[Node], state: State, stdin: &Stdin) -> Flow {
        script.iter().fold(Flow::either(state), |flow, node| self.node(node, flow.merged(), stdin))
    }

    pub fn node(&mut self, node: &Node, state: State, stdin: &Stdin) -> Flow {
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
    fn in_each_dir(&mut self, state: State, mut walk: impl FnMut(&mut Self, State) -> Flow) -> Flow {
        let flows: Vec<_> = state.dirs.iter().map(|dir| walk(self, state.in_dir(dir.clone()))).collect();
        flows.into_iter().reduce(|all, flow| all.merge(&flow)).unwrap_or(Flow::either(state))
    }

    fn compound(&mut self, kind: &Kind, mut state: State, stdin: &Stdin) -> Flow {
        match kind {
            Kind::Simple { .. } => {}
            Kind::Group(body) => return self.script(body, state, stdin),
            Kind::Subshell(body) => drop(self.script(body, state.clone(), stdin)),
            Kind::Chain(links) => return self.chain(links, state, stdin),
            Kind::Pipeline { stages, text } => state = self.pipeline(stages, text, state, stdin),
            Kind::If { branches, otherwise } => {
                let mut ends = Vec::new();
                for (condition, body) in branches {
                    let Flow { ok, failed } = self.script(condition, state, stdin);
                    ends.push(self.script(body, ok, stdin));
                    state = failed;
                }
                return ends.iter().fold(self.script(otherwise, state, stdin), Flow::merge);
            }
            Kind::For { name, words, body } => {
                return self.in_each_dir(state, |walker, state| {
                    Flow::either(walker.for_loop(name, words.as_deref(), body, state, stdin))
                });
            }
            Kind::Loop { condition, body } => {
                state = self.repeat(state, |walker, state| {
                    let tested = walker.script(condition, state, stdin).merged();
                    walker.script(body, tested.clone(), stdin).merged().merge(&tested)
                });
            }
            Kind::Case { words, bodies } => {
                let before = state.clone();
                for word in words {
                    self.expand_whole(&word.pieces, &mut state, stdin);
                }
                // A body may fall through into the next.
                state = bodies.iter().fold(state.merge(&before), |state, body| {
                    self.script(body, state.clone(), stdin).merged().merge(&state)
                });
            }
            Kind::Test(words) => self.test(words, &mut state, stdin),
            Kind::Arithmetic(pieces) => self.arithmetic(pieces, &mut state, stdin),
            Kind::Function { name, body } => self.define(name, body, &mut state),
        }
        Flow::either(state)
    }

    fn chain(&mut self, links: &[(Joint, Node)], state: State, stdin: &Stdin) -> Flow {
        let Some(((_, first), rest)) = links.split_first() else { return Flow::either(state) };
        rest.iter().fold(self.node(first, state, stdin), |Flow { ok, failed }, (joint, node)| match joint {
            Joint::And => {
                let next = self.node(node, ok, stdin);
                Flow { ok: next.ok, failed: next.failed.merge(&failed) }
            }
            Joint::Or => {
                let next = self.node(node, failed, stdin);
                Flow { ok: next.ok.merge(&ok), failed: next.failed }
            }
        })
    }

    fn pipeline(&mut self, stages: &[Node], text: &str, state: State, stdin: &Stdin) -> State {
        let (first, mut stdin, mut last, mut shown) = (self.parts.len(), stdin.clone(), state.clone(), Vec::new());
        self.forks += 1;
        for stage in stages {
            let start = self.parts.len();
            self.listing = None;
            last = self.node(stage, state.clone(), &stdin).merged();
            stdin = self.listing.take().filter(|_| state.dirs.len() == 1).map_or(Stdin::Unknown, Stdin::Listing);
            shown.extend(
                self.parts.iter().skip(start).filter_map(Part::command).next_back().map(|command| command.bare()),
            );
        }
        self.forks -= 1;
        if self.relinked.last().is_some_and(|(_, part)| *part >= first) {
            self.concurrent.push(first..self.parts.len());
        }
        self.add_line(vec![text.to_owned(), shown.join(" | ")], first, self.real_dir(&state).as_deref());
        // zsh runs the last stage in the shell itself.
        state.merge(&last)
    }

    fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &[Node],
        mut state: State,
        stdin: &Stdin,
    ) -> State {
        let values: Option<Vec<_>> =
            words.map(|words| words.iter().flat_map(|word| self.expand(word, &mut state, stdin)).collect());
        let raw = format!("for {name}");
        match values.filter(|values| (1..=MOST_UNROLLED).contains(&values.len()) && values.iter().all(Arg::is_known)) {
            Some(values) => values.iter().fold(state, |mut state, value| {
                let jumps = self.jumps.len();
                self.assign(name, Variable::Text(value.text.as_str().into()), &raw, &mut state);
                let after = self.script(body, state, stdin).merged();
                self.with_jumps(after, jumps)
            }),
            None => self.repeat(state, |walker, mut state| {
                walker.assign(name, Variable::Unknown, &raw, &mut state);
                walker.script(body, state, stdin).merged()
            }),
        }
    }

    /// Walks a loop's body until another round would teach nothing new.
    fn repeat(&mut self, mut state: State, mut round: impl FnMut(&mut Self, State) -> State) -> State {
        loop {
            let (first, jumps, had_read_secret) = (self.parts.len(), self.jumps.len(), self.has_read_secret);
            let after = round(self, state.clone());
            let mut next = state.clone().merge(&self.with_jumps(after, jumps));
            if self.relinked.last().is_some_and(|(_, part)| *part >= first) {
                self.concurrent.push(first..self.parts.len());
            }
            if next.dirs != state.dirs {
                next.dirs = vec![None];
            }
            if (next.knows_the_same(&state) && had_read_secret == self.has_read_secret) || self.is_exhausted() {
                return next;
            }
            state = next;
        }
    }

    /// A jump may leave several loops, so it is kept for the outer ones, folded into one state.
    pub fn with_jumps(&mut self, state: State, from: usize) -> State {
        let Some(jumped) = self.jumps.drain(from..).reduce(|all, jump| all.merge(&jump)) else { return state };
        let state = state.merge(&jumped);
        self.jumps.push(jumped);
        state
    }

    fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        redirects: &[Redirect],
        mut state: State,
        stdin: &Stdin,
    ) -> Flow {
        let declares = words.first().is_some_and(|first| super::builtins::DECLARERS.contains(&first.raw.as_str()));
        if assignments.len() + redirects.len() > limits::EXPANSION {
            self.doubt(&format!("a command has more than {} assignments and redirects", limits::EXPANSION));
            return Flow::either(state);
        }
        let mut args = Vec::new();
        for word in words {
            if self.is_exhausted() || args.len() > limits::WORDS {
                break;
            } else if declares && crate::rule::words::assignment(&word.raw).is_some() {
                let whole = self.expand_whole(&word.pieces, &mut state, stdin);
                // A tilde or braces after the `=` are not followed here.
                let is_plain = !word.raw.contains('~') && !word.raw.replace("${", "").contains('{');
                let text = if is_plain {
                    whole.text.clone()
                } else {
                    format!("{}={HOLE}", word.raw.split('=').next().unwrap_or_default())
                };
                args.push(Arg { raw: word.raw.clone(), text, ..whole });
            } else {
                args.extend(self.expand(word, &mut state, stdin));
            }
        }
        if args.is_empty() {
            for assignment in assignments {
                let value = self.assigned_value(assignment, &mut state, stdin);
                self.assign(&assignment.name, value, &assignment.raw, &mut state);
            }
        }
        let (own_stdin, files) = self.redirects(redirects, &mut state, stdin);
        let flow =
            if args.is_empty() { Flow::either(state) } else { self.run_with(assignments, args, state, &own_stdin) };
        self.add_files(files);
        flow
    }

    /// The command's standard input, and the parts for the files that are opened.
    fn redirects(&mut self, redirects: &[Redirect], state: &mut State, stdin: &Stdin) -> (Stdin, Vec<Part>) {
        let (mut own_stdin, mut files) = (stdin.clone(), Vec::new());
        for redirect in redirects {
            if redirect.action == Action::Feed {
                let text = self.expand_whole(&redirect.target.pieces, state, stdin).text;
                own_stdin = if redirect.is_stdin { Stdin::Text(text.into()) } else { own_stdin };
                continue;
            }
            let dir = self.real_dir(state);
            for target in self.expand(&redirect.target, state, stdin) {
                let is_descriptor = target.text.trim_end_matches('-').chars().all(|c| c.is_ascii_digit());
                let tools: &[&str] = match redirect.action {
                    _ if is_free(&target.text) => &[],
                    Action::Copy if is_descriptor => &[],
                    Action::Read => &["read"],
                    Action::ReadWrite => &["read", "write"],
                    _ => &["write"],
                };
                let path = |_| self.path(&target.text, dir.as_deref());
                files.extend(tools.iter().map(|tool| Part::file(tool, path(tool), Role::Needed, dir.as_deref())));
            }
            if redirect.is_stdin {
                own_stdin = if redirect.target.raw == "/dev/null" { Stdin::Text("".into()) } else { Stdin::Unknown };
            }
        }
        (own_stdin, files)
    }

    /// A path, which is only known at run time if it leads through a name that the line has linked or moved.
    pub fn path(&self, typed: &str, dir: Option<&Path>) -> PathValue {
        let mut path = PathValue::new(typed, dir, self.site);
        if self.relinked.iter().any(|(name, _)| leads_through(&path, dir, name)) {
            path.aliases.push(std::mem::replace(&mut path.resolved, format!("{HOLE}/{typed}")));
        }
        path
    }

    pub fn add_files(&mut self, files: Vec<Part>) {
        for file in files {
            let made = file.path().and_then(PathValue::known).filter(|_| file.tool == "write");
            if let Some(made) = made.filter(|_| self.created.len() < limits::EXPANSION) {
                self.created.push(made.to_owned());
            }
            self.parts.push(file);
        }
    }

    /// Walks what runs late, and doubts the paths that a link made at the same time may redirect.
    pub fn finish(&mut self) {
        while !self.is_exhausted() {
            if let Some(Trap { source, seen, is_last }) = self.traps.pop() {
                let after = self.line(&source, seen.clone(), &Stdin::Unknown).merged().merge(&seen);
                if !is_last && !after.knows_the_same(&seen) {
                    self.doubt("a trap changes the directory or a variable");
                }
            } else if let Some((body, state)) = self.uncalled.pop() {
                self.node(&body, state, &Stdin::Unknown);
            } else {
                break;
            }
        }
        for index in self.concurrent.iter().filter(|_| !self.relinked.is_empty()).flat_map(Range::clone) {
            let Some(part) = self.parts.get_mut(index) else { continue };
            let is_moved = |(name, by): &(PathBuf, usize)| {
                part.parent != Some(*by)
                    && part.path().is_some_and(|path| leads_through(path, part.dir.as_deref(), name))
            };
            if self.relinked.iter().any(is_moved) {
                part.doubt = Some("the path leads through a name that the line links or moves".to_owned());
            }
        }
    }
}

pub fn is_free(path: &str) -> bool {
    path.starts_with("/dev/") && FREE_PATHS.contains(path)
}

fn leads_through(path: &PathValue, dir: Option<&Path>, name: &Path) -> bool {
    let climbs_out = || {
        let typed = dir.unwrap_or(Path::new("/")).join(&path.typed);
        typed.ancestors().any(|start| tidy(start) == name)
    };
    path.absolute_spellings().any(|spelling| Path::new(spelling).starts_with(name))
        || (path.typed.contains("..") && climbs_out())
}
