//! Compound commands: chains, pipelines, branches and loops.

use super::arg::Arg;
use super::state::{Flow, State, Variable};
use super::syntax::{Joint, Kind, Node, Word};
use super::walk::{Stdin, Walker};
use crate::split::part::Part;

/// Values that a `for` loop is unrolled over.
const MOST_UNROLLED: usize = 512;

impl Walker<'_> {
    pub fn compound(&mut self, kind: &Kind, mut state: State, stdin: &Stdin) -> Flow {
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
        let globs = self.globs.len();
        let values: Option<Vec<_>> =
            words.map(|words| words.iter().flat_map(|word| self.expand(word, &mut state, stdin)).collect());
        let raw = format!("for {name}");
        let jumps = self.jumps.len();
        self.globs.iter_mut().skip(globs).for_each(|glob| glob.feeds_forked_loop = self.forks > 0);
        match values.filter(|values| (1..=MOST_UNROLLED).contains(&values.len()) && values.iter().all(Arg::is_known)) {
            Some(values) => values.iter().fold(state, |mut state, value| {
                // The line may have removed a glob's match, or failed to make it.
                let skipped = value.glob.is_some().then(|| state.clone());
                self.assign(name, Variable::Text(value.text.as_str().into()), &raw, &mut state);
                let after = skipped.iter().fold(self.script(body, state, stdin).merged(), State::merge);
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
}
