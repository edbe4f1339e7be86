//! Code that runs at some later point: functions and traps. Each body is judged once, with no
//! variable known.

use std::rc::Rc;

use super::{Context, Stdin, Walker};
use crate::analysis::catalog::program::Effect;
use crate::analysis::catalog::table::HOOK_FUNCTIONS;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::Invocation;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::{Command, Effects};
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::state::State;
use crate::analysis::shell::syntax::tree::Node;

/// The functions and traps that a line has defined so far.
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
    Trap {
        code: String,
        /// True when it only runs as the shell exits.
        is_last: bool,
    },
}

/// One function calls another.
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

    pub fn trap(&mut self, code: &str, signals: &[Arg], state: &State) {
        let is_last = signals
            .iter()
            .all(|signal| matches!(signal.text.as_str(), "EXIT" | "0"));
        self.add(
            Body::Trap {
                code: code.to_owned(),
                is_last,
            },
            state,
        );
    }

    pub fn call(&mut self, callee: &str, context: &Context) {
        if let Some(caller) = self.current.clone() {
            self.calls.push(FunctionCall {
                caller,
                callee: callee.to_owned(),
                is_forked: context.is_forked,
            });
        }
    }

    fn add(&mut self, body: Body, state: &State) {
        self.seen.get_or_insert_with(|| state.clone());
        self.bodies.push((body, state.dialect));
    }

    fn leads_back(&self, call: &FunctionCall) -> bool {
        let mut reached = vec![&call.callee];
        let mut next = 0;
        while let Some(&name) = reached.get(next) {
            for onward in &self.calls {
                if onward.caller == *name && !reached.contains(&&onward.callee) {
                    reached.push(&onward.callee);
                }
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
        let first = self.found.parts.next_number();
        while let Some((body, dialect)) = self.later.bodies.pop()
            && let Some(mut state) = self.later.seen.clone()
        {
            state.forget_variables();
            state.dialect = dialect;
            if self.changes_the_shell(body, &state) {
                self.doubt(Doubt::Unsupported(
                    "a function or trap that changes the shell for later commands",
                ));
            }
        }
        if self.found.parts.next_number() > first {
            self.changes
                .run_in_any_order(self.found.parts.numbers_from(0));
            self.changes
                .run_beside_the_rest(self.found.parts.numbers_from(first));
        }
        self.find_recursion();
        self.later = Later::default();
    }

    /// Walks a body. True when later commands would be read otherwise once it has run.
    fn changes_the_shell(&mut self, body: Body, before: &State) -> bool {
        let context = Context::new(Stdin::Unknown);
        match body {
            Body::Function(name, node) => {
                self.later.current = Some(name);
                let after = self.node(&node, before.clone(), &context).merged();
                !after.knows_the_same(before, |_, _| false)
            }
            Body::Trap { code, is_last } => {
                self.later.current = None;
                let after = self.line(&code, before.clone(), &context).merged();
                let is_untouched =
                    after.is_untouched_copy_of(before) && after.knows_the_same(before, |_, _| true);
                !is_last && !is_untouched
            }
        }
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
        if call.is_forked
            && let Some(seen) = self.later.seen.clone()
        {
            let typed = Invocation {
                args: vec![Arg::literal(&call.callee)],
                ..Invocation::default()
            };
            let effects = Effects {
                is_fork_bomb: true,
                ..Effects::plain(Effect::Risky)
            };
            self.add_command(
                Command::without_program(typed, effects),
                &seen,
                &Context::new(Stdin::Unknown),
            );
        }
        self.doubt(Doubt::Unsupported("a function that calls itself"));
    }
}
