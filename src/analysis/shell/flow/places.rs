//! Commands that run on another host, or in a container.

use std::path::Path;

use super::{Context, Stdin, Walker};
use crate::analysis::catalog::program::Effect;
use crate::analysis::command::inner::Inner;
use crate::analysis::part::command::Command;
use crate::analysis::shell::state::{Dialect, State, Variable};

impl Walker<'_> {
    /// Nothing of this machine holds there: no variable, no directory, no file.
    pub(super) fn open_elsewhere(
        &mut self,
        command: &mut Command,
        inner: Inner,
        place: &str,
        context: &Context,
    ) {
        let remote = self.view.remote();
        let mut state = State::new(remote.cwd.clone(), Dialect::Sh);
        // `~` keeps its meaning, so that the guards know the files under it.
        remote
            .home()
            .and_then(Path::to_str)
            .into_iter()
            .for_each(|home| state.set("HOME", Variable::Text(home.into())));
        let outside = (
            std::mem::replace(&mut self.view, remote),
            self.on.replace(place.into()),
        );
        let (changes, inherited) = (
            std::mem::take(&mut self.changes),
            std::mem::take(&mut self.inherited),
        );
        let (assignments, later) = (
            std::mem::take(&mut command.assignments),
            std::mem::take(&mut self.later),
        );
        if matches!(inner, Inner::ShellInput) && !matches!(context.stdin, Stdin::Text(_)) {
            self.add_command(
                Command::labelled("a shell".to_owned(), Effect::Ordinary),
                &state,
                context,
            );
        }
        self.open_one(command, inner, state, context);
        self.judge_bodies();
        (self.view, self.on) = outside;
        (
            self.changes,
            self.inherited,
            self.later,
            command.assignments,
        ) = (changes, inherited, later, assignments);
    }
}
