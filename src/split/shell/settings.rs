//! Commands that a line hands to another program as a setting: `GIT_SSH_COMMAND=...`, or `git -c alias.x=...`.
//!
//! An allow has to spell such a setting out anyway, so only denies and asks look inside it.

use super::arg::shown;
use super::command::Command;
use super::state::State;
use super::walk::{Stdin, Walker};
use crate::profile::program::Class;
use crate::profile::table::{ALIAS_SETTINGS, COMMAND_SETTINGS};
use crate::rule::wildcard::HOLE;
use crate::split::part::Role;

impl Walker<'_> {
    pub fn watch_setting(&mut self, name: &str, value: &str, state: &State) {
        if COMMAND_SETTINGS.contains(name) {
            self.watch(value.trim_start_matches('!'), state);
        }
    }

    /// The settings in flags such as Git's `-c`, whose names ignore case.
    pub fn watch_flag_settings(&mut self, command: &Command, state: &State) {
        let settings = command.options.values(Class::Spelled).filter_map(|setting| setting.text.split_once('='));
        for (name, value) in settings.map(|(name, value)| (name.to_lowercase(), value)) {
            if ALIAS_SETTINGS.contains(&name) {
                let after = command.options.operands.first().and_then(|(alias, _)| command.args.get(alias + 1..));
                let start = value.strip_prefix('!').map_or(format!("{} {value}", command.program()), str::to_owned);
                let known = after.unwrap_or_default().iter().filter(|word| word.is_known());
                self.watch(&format!("{start} {}", shown(known)), state);
            } else {
                self.watch_setting(&name, value, state);
            }
        }
    }

    fn watch(&mut self, line: &str, state: &State) {
        if line.contains(HOLE) {
            return;
        }
        let (first, doubts, wrapper) = (self.parts.len(), self.doubts.len(), self.wrapper.take());
        self.nested(state.for_child(), |walker, state| walker.line(line, state, &Stdin::Unknown));
        for part in self.parts.iter_mut().skip(first).filter(|part| part.role != Role::Mention) {
            (part.role, part.doubt) = (Role::Background, None);
        }
        self.doubts.truncate(doubts);
        self.wrapper = wrapper;
        self.is_exhausted();
    }
}
