//! Shell functions. A body is walked wherever it is called, or at the end if it never is.

use std::rc::Rc;

use super::arg::Arg;
use super::command::Command;
use super::state::{Flow, Function, State, Variable};
use super::syntax::Node;
use super::walk::{Stdin, Walker};
use crate::profile::program::Effect;

impl Walker<'_> {
    pub fn define(&mut self, name: &str, body: &Rc<Node>, state: &mut State) {
        let is_hook = name.starts_with("command_not_found_handle") || name.contains('/');
        if is_hook || self.profiles.program(name).is_some() {
            self.add_command(Command::labelled(format!("{name}() {{ … }}"), Effect::Ordinary), state);
        }
        let function = Function { bodies: vec![body.clone()], is_certain: !name.contains(['\'', '"', '\\', '$']) };
        Rc::make_mut(&mut state.functions).insert(name.to_owned(), function);
        let mut unknown = state.clone();
        unknown.forget_variables();
        self.uncalled.push((body.clone(), unknown));
    }

    pub fn call(&mut self, function: &Function, args: &[Arg], state: State, stdin: &Stdin) -> Flow {
        let Some((name, arguments)) = args.split_first() else { return Flow::either(state) };
        if let Some((_, forks)) = self.calling.iter().find(|(caller, _)| *caller == name.text) {
            if self.forks > *forks {
                self.add_command(
                    Command { is_fork_bomb: true, ..Command::new(Vec::new(), args.to_vec(), Effect::Risky) },
                    &state,
                );
            }
            self.doubt("a function calls itself");
            return Flow::either(state);
        }
        self.calling.push((name.text.clone(), self.forks));
        let mut inside = state.clone();
        bind(arguments, &mut inside);
        let (mut ends, locals) = (Vec::new(), self.local_variables.len());
        for body in &function.bodies {
            self.uncalled.retain(|(uncalled, _)| !Rc::ptr_eq(uncalled, body));
            let jumps = self.jumps.len();
            let end = self.node(body, inside.clone(), stdin).merged();
            ends.push(self.with_jumps(end, jumps));
        }
        self.calling.pop();
        self.listing = None;
        let mut after = ends.into_iter().reduce(|all, end| all.merge(&end)).unwrap_or(inside);
        // What the body assigned may have been local, and a local hides what was assigned before it.
        after.merge_variables(&state);
        self.local_variables.drain(locals..).for_each(|name| after.set(&name, Variable::Unknown));
        Flow::either(after)
    }
}

/// Sets `$1`, `$2` and so on.
pub fn bind(arguments: &[Arg], state: &mut State) {
    forget_positional(state);
    // The order of a glob's matches depends on the locale.
    let has_its_place = |argument: &&Arg| !argument.splits && argument.under.is_empty() && argument.glob.is_none();
    for (index, argument) in arguments.iter().take(9).take_while(has_its_place).enumerate() {
        state.set(&(index + 1).to_string(), Variable::Text(argument.text.as_str().into()));
    }
}

pub fn forget_positional(state: &mut State) {
    state.forget(|name| name.starts_with(|c: char| c.is_ascii_digit()));
}
