//! Compound commands: chains, pipelines, branches and loops.

use std::collections::BTreeSet;

use super::changes::GlobUse;
use super::{Context, Flow, Walker};
use crate::analysis::command::arg::Arg;
use crate::analysis::part::Part;
use crate::analysis::shell::state::{State, Variable};
use crate::analysis::shell::syntax::tree::{Joint, Kind, Node, Script, Word};

/// Values that a `for` loop is unrolled over.
const MOST_UNROLLED: usize = 512;

impl Walker<'_> {
    pub(super) fn compound(&mut self, kind: &Kind, mut state: State, context: &Context) -> Flow {
        match kind {
            Kind::Simple(_) => {}
            Kind::Group(body) => return self.script(body, state, context),
            Kind::Subshell(body) => {
                self.script(body, state.clone(), context);
            }
            Kind::Chain(links) => return self.chain(links, state, context),
            Kind::Pipeline { stages, text } => state = self.pipeline(stages, text, state, context),
            Kind::If {
                branches,
                otherwise,
            } => return self.branches(branches, otherwise, state, context),
            Kind::For { name, words, body } => {
                let words = words.as_deref().unwrap_or_default();
                return self.in_each_dir(state, |walker, state| {
                    Flow::either(walker.for_loop(name, words, body, state, context))
                });
            }
            Kind::Loop { condition, body } => {
                state = self.while_loop(condition, body, state, context)
            }
            Kind::Case { words, bodies } => state = self.case(words, bodies, state, context),
            Kind::Test(words) => self.test(words, &mut state, context),
            Kind::Arithmetic(pieces) => self.arithmetic(pieces, &mut state, context),
            Kind::Function { name, body } => self.define(name, body, &mut state, context),
        }
        Flow::either(state)
    }

    fn branches(
        &mut self,
        branches: &[(Script, Script)],
        otherwise: &[Node],
        mut state: State,
        context: &Context,
    ) -> Flow {
        let mut ends = Vec::new();
        for (condition, body) in branches {
            let tested = self.script(condition, state, context);
            ends.push(self.script(body, tested.ok, context));
            state = tested.failed;
        }
        let mut flow = self.script(otherwise, state, context);
        for end in &ends {
            flow = flow.merge(end);
        }
        flow
    }

    fn while_loop(
        &mut self,
        condition: &[Node],
        body: &[Node],
        state: State,
        context: &Context,
    ) -> State {
        self.repeat(state, |walker, state| {
            let tested = walker.script(condition, state, context).merged();
            walker
                .script(body, tested.clone(), context)
                .merged()
                .merge(&tested)
        })
    }

    fn case(
        &mut self,
        words: &[Word],
        bodies: &[Script],
        mut state: State,
        context: &Context,
    ) -> State {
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
        state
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
        let first = self.found.parts.next_number();
        let mut context = context.forked();
        let mut last = state.clone();
        let mut shown = Vec::new();
        for stage in stages {
            let start = self.found.parts.next_number();
            let flow = self.node(stage, state.clone(), &context);
            context.stdin = flow.prints.clone();
            last = flow.merged();
            if let Some(command) = self
                .found
                .parts
                .since(start)
                .rev()
                .filter(|part| part.found.is_none())
                .find_map(Part::command)
            {
                shown.push(command.typed.bare());
            }
        }
        self.changes
            .run_in_any_order(self.found.parts.numbers_from(first));
        let spellings = vec![text.to_owned(), shown.join(" | ")];
        self.add_line(spellings, first, self.real_dir(&state).as_deref());
        // zsh runs the last stage in the shell itself.
        state.merge(&last)
    }

    fn for_loop(
        &mut self,
        name: &str,
        words: &[Word],
        body: &[Node],
        mut state: State,
        context: &Context,
    ) -> State {
        let values = self.loop_values(words, &mut state, context);
        let raw = format!("for {name}");
        if !(1..=MOST_UNROLLED).contains(&values.len()) || !values.iter().all(Arg::is_known) {
            return self.repeat(state, |walker, mut state| {
                walker.assign(name, Variable::Unknown, &raw, &mut state, context);
                walker.script(body, state, context).merged()
            });
        }
        let jumps = self.jumps.len();
        for value in &values {
            let before = state.clone();
            self.assign(
                name,
                Variable::Text(value.text.as_str().into()),
                &raw,
                &mut state,
                context,
            );
            state = self.script(body, state, context).merged();
            // The line may have removed a glob's match, or failed to make it, and then this round
            // is skipped.
            if value.glob.is_some() {
                state = state.merge(&before);
            }
            state = self.with_jumps(state, jumps);
        }
        state
    }

    fn loop_values(&mut self, words: &[Word], state: &mut State, context: &Context) -> Vec<Arg> {
        let purpose = if context.is_forked {
            GlobUse::ForkedLoop
        } else {
            GlobUse::Arguments
        };
        let mut values = Vec::new();
        for word in words {
            values.extend(self.expand(word, purpose, state, context));
        }
        // If the line has removed a glob's matches, or failed to make them, the glob stands for
        // itself.
        if self.changes.has_written() {
            let globs: BTreeSet<_> = values
                .iter()
                .filter_map(|value| value.glob.clone())
                .collect();
            for glob in globs {
                values.push(Arg {
                    glob: Some(glob.clone()),
                    ..Arg::literal(glob)
                });
            }
        }
        values
    }

    /// Walks a loop's body until another round would teach nothing new.
    fn repeat(
        &mut self,
        mut state: State,
        mut round: impl FnMut(&mut Self, State) -> State,
    ) -> State {
        loop {
            let first = self.found.parts.next_number();
            let jumps = self.jumps.len();
            let had_read_secret = self.found.has_read_secret;
            let after = round(self, state.clone());
            let mut next = state.clone().merge(&self.with_jumps(after, jumps));
            self.changes
                .run_in_any_order(self.found.parts.numbers_from(first));
            if next.dirs != state.dirs {
                next.dirs = vec![None];
            }
            let is_unchanged = next.knows_the_same(&state, |_, value| *value != Variable::Unknown)
                && had_read_secret == self.found.has_read_secret;
            if is_unchanged || self.is_exhausted() {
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
