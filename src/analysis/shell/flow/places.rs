//! Commands that run on another host, or in a container.

use std::mem;
use std::path::Path;

use super::changes::FileChanges;
use super::later::Later;
use super::wrappers::{Followed, Wrapper};
use super::{Context, Stdin, Walker};
use crate::analysis::catalog::program::Effect;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::inner::Inner;
use crate::analysis::part::command::Command;
use crate::analysis::place::Place;
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::state::{State, Variable};
use crate::world::view::CallView;

impl<'a> Walker<'a> {
    /// Nothing of this machine counts there: no variable, no directory, no file.
    pub(super) fn open_elsewhere(
        &mut self,
        wrapper: &Wrapper<'_>,
        inner: Inner,
        place: Place,
        context: &Context,
    ) -> Followed {
        let remote = self.view.remote();
        let mut state = State::new(remote.cwd.clone(), Dialect::Sh);
        // `~` keeps its meaning, so that the guards know the files under it.
        if let Some(home) = remote.home().and_then(Path::to_str) {
            state.set("HOME", Variable::Text(home.into()));
        }
        let mut machine = Machine {
            view: remote,
            place,
            changes: FileChanges::default(),
            inherited: Vec::new(),
            later: Later::default(),
        };
        self.swap_machine(&mut machine);
        if matches!(inner, Inner::ShellInput) && !matches!(context.stdin, Stdin::Text(_)) {
            let shell = Command::labelled("a shell".to_owned(), Effect::Ordinary);
            self.add_command(shell, &state, context);
        }
        let followed = self.open_one(
            &Wrapper {
                assignments: &[],
                ..*wrapper
            },
            inner,
            state,
            context,
        );
        self.judge_bodies();
        self.swap_machine(&mut machine);
        Followed {
            flow: None,
            ..followed
        }
    }

    fn swap_machine(&mut self, other: &mut Machine<'a>) {
        mem::swap(&mut self.view, &mut other.view);
        mem::swap(&mut self.place, &mut other.place);
        mem::swap(&mut self.changes, &mut other.changes);
        mem::swap(&mut self.inherited, &mut other.inherited);
        mem::swap(&mut self.later, &mut other.later);
    }
}

/// All that a walk knows about one machine.
struct Machine<'a> {
    view: &'a CallView,
    place: Place,
    changes: FileChanges,
    inherited: Vec<Arg>,
    later: Later,
}
