//! Compound commands: chains, pipelines, branches and loops.

use std::collections::BTreeSet;

use super::{Context, Flow, Walker};
use crate::analysis::command::arg::Arg;
use crate::analysis::part::Part;
use crate::analysis::shell::state::{State, Variable};
use crate::analysis::shell::syntax::tree::{Joint, Kind, Node, Word};

/// Values that a `for` loop is unrolled over.
const MOST_UNROLLED: usize = 512;

impl Walker<'_> {
    pub(super) fn compound(&mut self, kind: &Kind, mut state: State, context: &Context) -> Flow {
        match kind {
            Kind::Simple(_) => {}
            Kind::Group(body) => return self.script(body, state, context),
            Kind::Subshell(body) => drop(self.script(body, state.clone(), context)),
            Kind::Chain(links) => return self.chain(links, state, context),
            Kind::Pipeline { stages, text } => state = self.pipeline(stages, text, state, context),
            Kind::If {
                branches,
                otherwise,
            } => {
                let mut ends = Vec::new();
                for (condition, body) in branches {
                    let Flow { ok, failed, .. } = self.script(condition, state, context);
                    ends.push(self.script(body, ok, context));
                    state = failed;
                }
                return ends
                    .iter()
                    .fold(self.script(otherwise, state, context), Flow::merge);
            }
            Kind::For { name, words, body } => {
                return self.in_each_dir(state, |walker, state| {
                    Flow::either(walker.for_loop(name, words.as_deref(), body, state, context))
                });
            }
            Kind::Loop { condition, body } => {
                state = self.repeat(state, |walker, state| {
                    let tested = walker.script(condition, state, context).merged();
                    walker
                        .script(body, tested.clone(), context)
                        .merged()
                        .merge(&tested)
                });
            }
            Kind::Case { words, bodies } => {
                for word in words {
                    self.perhaps(&word.pieces, &mut state, context);
                }
                // A body may fall through into the next.
                for body in bodies {
                    state = self
                        .script(body, state.clone(), context)
                        .merged()
                        .merge(&state);
                }
            }
            Kind::Test(words) => self.test(words, &mut state, context),
            Kind::Arithmetic(pieces) => self.arithmetic(pieces, &mut state, context),
            Kind::Function { name, body } => self.define(name, body, &mut state, context),
        }
        Flow::either(state)
    }

    fn chain(&mut self, links: &[(Joint, Node)], state: State, context: &Context) -> Flow {
        let Some(((_, first), rest)) = links.split_first() else {
            return Flow::either(state);
        };
        let mut flow = self.node(first, state, context);
        for (joint, node) in rest {
            flow = if *joint == Joint::And {
                let next = self.node(node, flow.ok, context);
                Flow::new(next.ok, next.failed.merge(&flow.failed))
            } else {
                let next = self.node(node, flow.failed, context);
                Flow::new(next.ok.merge(&flow.ok), next.failed)
            };
        }
        flow
    }

    fn pipeline(&mut self, stages: &[Node], text: &str, state: State, context: &Context) -> State {
        let (first, mut context, mut last, mut shown) = (
            self.found.parts.len(),
            context.forked(),
            state.clone(),
            Vec::new(),
        );
        for stage in stages {
            let start = self.found.parts.len();
            let flow = self.node(stage, state.clone(), &context);
            context.stdin = flow.prints.clone();
            last = flow.merged();
            let command = self
                .found
                .parts
                .iter()
                .skip(start)
                .filter_map(Part::command)
                .next_back();
            shown.extend(command.map(|command| command.bare()));
        }
        self.changes.run_in_any_order(first..self.found.parts.len());
        self.add_line(
            vec![text.to_owned(), shown.join(" | ")],
            first,
            self.real_dir(&state).as_deref(),
        );
        // zsh runs the last stage in the shell itself.
        state.merge(&last)
    }

    fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &[Node],
        mut state: State,
        context: &Context,
    ) -> State {
        let mut values = Vec::new();
        for word in words.unwrap_or_default() {
            values.extend(self.expand(word, context.is_forked, &mut state, context));
        }
        // If the line has removed a glob's matches, or failed to make them, the glob stands for itself.
        let globs: BTreeSet<_> = values
            .iter()
            .filter_map(|value| value.glob.clone())
            .filter(|_| self.changes.has_written())
            .collect();
        values.extend(globs.into_iter().map(|glob| Arg {
            glob: Some(glob.clone()),
            ..Arg::literal(glob)
        }));
        let (raw, jumps) = (format!("for {name}"), self.jumps.len());
        if !(1..=MOST_UNROLLED).contains(&values.len()) || !values.iter().all(Arg::is_known) {
            return self.repeat(state, |walker, mut state| {
                walker.assign(name, Variable::Unknown, &raw, &mut state, context);
                walker.script(body, state, context).merged()
            });
        }
        for value in &values {
            // The line may have removed a glob's match, or failed to make it.
            let skipped = value.glob.is_some().then(|| state.clone());
            self.assign(
                name,
                Variable::Text(value.text.as_str().into()),
                &raw,
                &mut state,
                context,
            );
            let after = skipped
                .iter()
                .fold(self.script(body, state, context).merged(), State::merge);
            state = self.with_jumps(after, jumps);
        }
        state
    }

    /// Walks a loop's body until another round would teach nothing new.
    fn repeat(
        &mut self,
        mut state: State,
        mut round: impl FnMut(&mut Self, State) -> State,
    ) -> State {
        loop {
            let (first, jumps, had_read_secret) = (
                self.found.parts.len(),
                self.jumps.len(),
                self.found.has_read_secret,
            );
            let after = round(self, state.clone());
            let mut next = state.clone().merge(&self.with_jumps(after, jumps));
            self.changes.run_in_any_order(first..self.found.parts.len());
            if next.dirs != state.dirs {
                next.dirs = vec![None];
            }
            let is_settled = next.knows_the_same(&state, |_, value| *value != Variable::Unknown);
            if (is_settled && had_read_secret == self.found.has_read_secret) || self.is_exhausted()
            {
                return next;
            }
            state = next;
        }
    }

    /// A jump may leave several loops, so it is kept for the outer ones, folded into one state.
    fn with_jumps(&mut self, state: State, from: usize) -> State {
        let Some(jumped) = self
            .jumps
            .drain(from..)
            .reduce(|all, jump| all.merge(&jump))
        else {
            return state;
        };
        let state = state.merge(&jumped);
        self.jumps.push(jumped);
        state
    }
}
