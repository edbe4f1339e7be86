//! Code that runs at some later point: functions and traps. Each body is judged once, with no variable known.

use std::rc::Rc;

use super::{Context, Stdin, Walker};
use crate::analysis::catalog::program::Effect;
use crate::analysis::catalog::table::HOOK_FUNCTIONS;
use crate::analysis::command::arg::Arg;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::Command;
use crate::analysis::shell::state::{Dialect, State};
use crate::analysis::shell::syntax::tree::Node;

#[derive(Default)]
pub struct Later {
    bodies: Vec<(Body, Dialect)>,
    /// Every state that a body may find.
    seen: Option<State>,
    /// The function whose body is being judged.
    current: Option<String>,
    calls: Vec<FunctionCall>,
}

enum Body {
    Function(String, Rc<Node>),
    /// The code, and whether nothing runs after it.
    Trap(String, bool),
}

struct FunctionCall {
    caller: String,
    callee: String,
    is_forked: bool,
}

impl Later {
    pub fn see(&mut self, state: &State) {
        // A trap also runs after `exit`.
        if let Some(seen) = self.seen.take() {
            let mut state = state.clone();
            state.is_over = seen.is_over;
            self.seen = Some(seen.merge(&state));
        }
    }

    pub fn trap(&mut self, code: &str, is_last: bool, state: &State) {
        self.add(Body::Trap(code.to_owned(), is_last), state);
    }

    pub fn call(&mut self, callee: &str, is_forked: bool) {
        let call = |caller| FunctionCall {
            caller,
            callee: callee.to_owned(),
            is_forked,
        };
        self.calls.extend(self.current.clone().map(call));
    }

    fn add(&mut self, body: Body, state: &State) {
        self.seen.get_or_insert_with(|| state.clone());
        self.bodies.push((body, state.dialect));
    }

    fn leads_back(&self, call: &FunctionCall) -> bool {
        let (mut reached, mut next) = (vec![&call.callee], 0);
        while let Some(name) = reached.get(next).copied() {
            for onward in self.calls.iter().filter(|onward| onward.caller == *name) {
                reached.extend((!reached.contains(&&onward.callee)).then_some(&onward.callee));
            }
            next += 1;
        }
        reached.contains(&&call.caller)
    }
}

/// Calls between functions that are searched for a cycle. A line with more is doubt.
const MOST_CALLS: usize = 64;

impl Walker<'_> {
    pub(super) fn define(
        &mut self,
        name: &str,
        body: &Rc<Node>,
        state: &mut State,
        context: &Context,
    ) {
        if HOOK_FUNCTIONS.contains(name) {
            self.doubt(Doubt::Unsupported(
                "a function that the shell calls by itself",
            ));
        } else if self.catalog.program(name).is_some() {
            self.add_command(
                Command::labelled(format!("{name}() {{ … }}"), Effect::Ordinary),
                state,
                context,
            );
        }
        Rc::make_mut(&mut state.functions).insert(name.to_owned(), true);
        self.later
            .add(Body::Function(name.to_owned(), body.clone()), state);
    }

    pub(super) fn judge_bodies(&mut self) {
        let first = self.found.parts.len();
        while let Some(((body, dialect), seen)) =
            self.later.bodies.pop().zip(self.later.seen.clone())
        {
            let (mut before, context) = (seen, Context::new(Stdin::Unknown));
            before.forget_variables();
            before.dialect = dialect;
            let is_harmless = match body {
                Body::Function(name, node) => {
                    self.later.current = Some(name);
                    self.node(&node, before.clone(), &context)
                        .merged()
                        .knows_the_same(&before, |_, _| false)
                }
                Body::Trap(code, is_last) => {
                    self.later.current = None;
                    let after = self.line(&code, before.clone(), &context).merged();
                    is_last
                        || (after.is_untouched_copy_of(&before)
                            && after.knows_the_same(&before, |_, _| true))
                }
            };
            if !is_harmless {
                self.doubt(Doubt::Unsupported(
                    "a function or trap that changes the shell for later commands",
                ));
            }
        }
        if self.found.parts.len() > first {
            self.changes.run_in_any_order(0..self.found.parts.len());
            self.changes
                .run_beside_the_rest(first..self.found.parts.len());
        }
        self.find_recursion();
        self.later = Later::default();
    }

    fn find_recursion(&mut self) {
        if self.later.calls.len() > MOST_CALLS {
            self.doubt(Doubt::Limit(MOST_CALLS, "calls between functions"));
            self.later.calls.truncate(MOST_CALLS);
        }
        let cycles = self
            .later
            .calls
            .iter()
            .filter(|call| self.later.leads_back(call));
        let Some(call) = cycles.max_by_key(|call| call.is_forked) else {
            return;
        };
        if let Some(seen) = self.later.seen.clone().filter(|_| call.is_forked) {
            let bomb = Command::new(Vec::new(), vec![Arg::literal(&call.callee)], Effect::Risky);
            self.add_command(
                Command {
                    is_fork_bomb: true,
                    ..bomb
                },
                &seen,
                &Context::new(Stdin::Unknown),
            );
        }
        self.doubt(Doubt::Unsupported("a function that calls itself"));
    }
}
