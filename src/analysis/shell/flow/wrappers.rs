//! Walking the commands that another command runs.

use std::path::{Path, PathBuf};

use super::{Context, Flow, Stdin, Walker};
use crate::analysis::catalog::program::{Effect, FlagRole, Trait};
use crate::analysis::catalog::table::{BUILD_FOLDERS, CACHE_FOLDERS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::inner::{Inner, command_in_setting, fill, place};
use crate::analysis::doubt::Doubt;
use crate::analysis::part::Role;
use crate::analysis::part::command::Command;
use crate::analysis::shell::state::{Change, Dialect, State, Variable};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::world::view::DirEntry;

impl Walker<'_> {
    /// `context` names `command` as the wrapper. The flow is returned when it runs them in the calling shell.
    pub(super) fn open(
        &mut self,
        command: &mut Command,
        inner: Vec<Inner>,
        mut state: State,
        context: &Context,
    ) -> Option<Flow> {
        let first = self.found.parts.len();
        let is_builtin = command.options.has(Trait::Builtin)
            && command
                .args
                .first()
                .is_some_and(|name| !name.text.contains('/'));
        if !is_builtin && !inner.is_empty() {
            state = state.for_child(Dialect::of(&command.options.name));
        }
        let mut flow = None;
        for inner in inner {
            match place(&command.args, &command.options)
                .filter(|_| !matches!(inner, Inner::Setting(_)))
            {
                Some(place) => self.open_elsewhere(command, inner, &place, context),
                None => flow = self.open_one(command, inner, state.clone(), context),
            }
        }
        let is_inner = |at: &usize| {
            self.found
                .parts
                .get(*at)
                .is_some_and(|part| part.parent == context.wrapper && part.command().is_some())
        };
        command.inner = (first..self.found.parts.len()).filter(is_inner).collect();
        // In zsh, `command cd` runs a program of that name.
        let skips_builtins = command.options.name == "command";
        flow.filter(|_| is_builtin).map(|flow| {
            if skips_builtins {
                flow.merge(&Flow::either(state))
            } else {
                flow
            }
        })
    }

    pub(super) fn open_one(
        &mut self,
        command: &mut Command,
        inner: Inner,
        mut state: State,
        context: &Context,
    ) -> Option<Flow> {
        let mut prefix = command.assignments.clone();
        match (inner, &context.stdin) {
            (Inner::Line { text, arguments }, _) => {
                bind(&arguments, &mut state);
                return Some(self.line(&text, state, &context.shared()));
            }
            (
                Inner::Words {
                    start,
                    settings,
                    words,
                },
                _,
            ) => {
                let named = settings
                    .iter()
                    .filter_map(|setting| setting.text.split_once('='));
                named
                    .clone()
                    .filter_map(|(name, value)| command_in_setting(name, value))
                    .for_each(|line| self.watch(line, &state));
                named.for_each(|(name, _)| state.set(name, Variable::Unknown));
                // `env -i` and `env -u` may take the home folder away.
                if command.options.name == "env" && !command.options.flags.is_empty() {
                    state.set("HOME", Variable::Unknown);
                }
                prefix.extend(settings);
                command.inner_start = Some(start);
                return Some(self.run(prefix, words, state, context));
            }
            (
                Inner::Fed {
                    start,
                    mut words,
                    placeholder,
                },
                stdin,
            ) => {
                let is_plain = command.effect == Effect::ReadOnly
                    && command.options.flag(FlagRole::Reads).is_none();
                let input = match stdin {
                    Stdin::Listing(folders) if is_plain => self.listed(folders, &state),
                    _ => Arg::unknown("…"),
                };
                match placeholder {
                    Some(placeholder) => fill(&mut words, &placeholder, &input),
                    None => words.push(input),
                }
                command.inner_start = Some(start);
                self.run(prefix, words, state, &context.reading(Stdin::Unknown));
            }
            (Inner::Each { mut words, moves }, _) => {
                fill(&mut words, "{}", &self.searched(context.wrapper));
                self.run(
                    prefix,
                    words,
                    if moves { state.in_dir(None) } else { state },
                    &context.reading(Stdin::Unknown),
                );
            }
            (Inner::ShellInput, Stdin::Text(line)) => {
                drop(self.line(line, state, &context.reading(Stdin::Unknown)))
            }
            (Inner::ShellInput, Stdin::Host) if !state.has(&Change::Stdin) => {
                command.reads_code = true
            }
            (Inner::ShellInput, _) => self.doubt(Doubt::RunTime("the code that a shell reads")),
            (Inner::OtherInput, stdin) => {
                command.reads_code = true;
                command.is_fetched |= self.changes.has_fetched()
                    && matches!(stdin, Stdin::Unknown)
                    && !command.options.has(Trait::Database);
            }
            (Inner::Setting(line), _) => self.watch(&line, &state),
        }
        None
    }

    /// A listed name that starts with a dash would reach the next command as a flag.
    fn listed(&self, folders: &[PathBuf], state: &State) -> Arg {
        let entries = self.real_dir(state).and_then(|dir| self.view.list(&dir));
        let is_safe = entries.is_some_and(|entries| {
            !entries
                .iter()
                .any(|entry| entry.name.as_encoded_bytes().starts_with(b"-"))
        });
        if is_safe {
            self.with_link_targets(folders.to_vec(), "…")
        } else {
            Arg::unknown("…")
        }
    }

    /// A listed name may be a link, which the next command follows. What a build fills is too large to look through.
    fn with_link_targets(&self, mut folders: Vec<PathBuf>, raw: &str) -> Arg {
        let is_generated = |_: &Path, entry: &DirEntry| {
            entry.is_dir
                && entry.name.to_str().is_some_and(|name| {
                    name == ".git" || CACHE_FOLDERS.contains(name) || BUILD_FOLDERS.contains(name)
                })
        };
        let targets: Option<Vec<_>> = folders
            .iter()
            .map(|folder| self.view.links_out_of(folder, is_generated))
            .collect();
        let Some(targets) = targets else {
            return Arg::unknown(raw);
        };
        folders.extend(targets.concat());
        Arg::listed(folders)
    }

    /// The files that the command at `index` finds.
    fn searched(&self, index: Option<usize>) -> Arg {
        let own = self
            .found
            .parts
            .iter()
            .skip(index.unwrap_or(0))
            .filter(|part| part.parent == index && part.tool == ToolName::Read);
        let folders: Option<Vec<_>> = own
            .map(|part| part.path()?.known().map(PathBuf::from))
            .collect();
        folders.filter(|folders| !folders.is_empty()).map_or_else(
            || Arg::unknown("{}"),
            |folders| self.with_link_targets(folders, "{}"),
        )
    }

    /// An allow has to spell out a setting that holds a command, so only denies and asks look inside it.
    pub(super) fn watch(&mut self, line: &str, state: &State) {
        if line.contains(HOLE) {
            return;
        }
        let (first, doubts) = (self.found.parts.len(), self.found.doubts.clone());
        self.nested(state.for_child(Dialect::Sh), |walker, state| {
            walker.line(line, state, &Context::new(Stdin::Unknown))
        });
        for part in self
            .found
            .parts
            .iter_mut()
            .skip(first)
            .filter(|part| part.role != Role::Mention)
        {
            (part.role, part.doubt) = (Role::Background, None);
        }
        self.found.doubts = doubts;
        self.is_exhausted();
    }
}

/// Sets `$1`, `$2` and so on.
fn bind(arguments: &[Arg], state: &mut State) {
    // The order of a glob's matches depends on the locale.
    let has_its_place =
        |argument: &&Arg| !argument.splits && argument.under.is_empty() && argument.glob.is_none();
    for (index, argument) in arguments
        .iter()
        .take(9)
        .take_while(has_its_place)
        .enumerate()
    {
        state.set(
            &(index + 1).to_string(),
            Variable::Text(argument.text.as_str().into()),
        );
    }
}
