//! Walking the commands that another command runs.

use std::path::PathBuf;
use std::rc::Rc;

use super::changes::looks_like_a_flag;
use super::{Context, Flow, Listed, Stdin, Walker};
use crate::analysis::catalog::program::{Effect, FlagRole, Trait};
use crate::analysis::catalog::table::{BUILD_FOLDERS, CACHE_FOLDERS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::inner::{Inner, command_in_setting, fill, place};
use crate::analysis::command::invocation::Invocation;
use crate::analysis::command::options::Options;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::Role;
use crate::analysis::part::command::Runs;
use crate::analysis::part::path::PathValue;
use crate::analysis::search::filter::SearchFilter;
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::state::{Change, State, Variable};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::world::walk::DirEntry;

/// A command that runs others.
pub struct Wrapper<'a> {
    pub typed: &'a Invocation,
    /// The variables that it hands on.
    pub assignments: &'a [Arg],
    pub effect: Effect,
}

/// What came of walking a wrapper's inner commands.
#[derive(Default)]
pub struct Followed {
    pub runs: Runs,
    /// Only where they run in the calling shell, as after `eval`.
    pub flow: Option<Flow>,
    /// True when the wrapper runs its input, and that may be something that the line has
    /// downloaded.
    pub is_fed_a_download: bool,
}

impl Walker<'_> {
    /// `context` names the wrapper's part.
    pub(super) fn open(
        &mut self,
        wrapper: &Wrapper<'_>,
        inner: Vec<Inner>,
        mut state: State,
        context: &Context,
    ) -> Followed {
        let Invocation { args, options, .. } = wrapper.typed;
        let first = self.found.parts.next_number();
        let is_builtin = options.has(Trait::Builtin) && !wrapper.typed.program_path().contains('/');
        if !is_builtin && !inner.is_empty() {
            state = state.for_child(Dialect::of(&options.name));
            if options.has(Trait::Shell)
                && (options.has_flag("-x") || args.iter().any(|arg| arg.text == "xtrace"))
            {
                state.change(Change::Tracing);
            }
        }
        let mut all = Followed::default();
        for inner in inner {
            let one = match place(args, options) {
                Some(place) if !matches!(inner, Inner::Setting(_)) => {
                    self.open_elsewhere(wrapper, inner, place, context)
                }
                _ => self.open_one(wrapper, inner, state.clone(), context),
            };
            all.runs.inner_start = one.runs.inner_start.or(all.runs.inner_start);
            all.runs.reads_code |= one.runs.reads_code;
            all.is_fed_a_download |= one.is_fed_a_download;
            if is_builtin {
                all.flow = one.flow;
            }
        }
        for number in self.found.parts.numbers_from(first) {
            if let Some(part) = self.found.parts.get(number)
                && part.parent == context.wrapper
                && part.command().is_some()
            {
                all.runs.inner.push(number);
            }
        }
        // In zsh, `command cd` runs a program of that name.
        if options.name == "command" {
            all.flow = all.flow.map(|flow| flow.merge(&Flow::either(state)));
        }
        all
    }

    pub(super) fn open_one(
        &mut self,
        wrapper: &Wrapper<'_>,
        inner: Inner,
        mut state: State,
        context: &Context,
    ) -> Followed {
        let mut assignments = wrapper.assignments.to_vec();
        let own_input = context.reading(Stdin::Unknown);
        let mut followed = Followed::default();
        match inner {
            Inner::Line { text, arguments } => {
                bind(&arguments, &mut state);
                followed.flow = Some(self.line(&text, state, &context.shared()));
            }
            Inner::PowerShell(text) if text.contains(HOLE) || text == "-" => {
                self.doubt(Doubt::RunTime("the code that PowerShell reads"))
            }
            Inner::PowerShell(text) => {
                self.powershell_line(&text, state, &context.shared());
            }
            Inner::Words {
                start,
                settings,
                words,
            } => {
                self.apply_settings(&settings, &wrapper.typed.options, &mut state);
                assignments.extend(settings);
                followed.runs.inner_start = Some(start);
                followed.flow = Some(self.run(assignments, words, state, context));
            }
            Inner::Fed {
                start,
                mut words,
                placeholder,
            } => {
                let input = self.fed_words(wrapper, &context.stdin, &state);
                match placeholder {
                    Some(placeholder) => fill(&mut words, &placeholder, &input),
                    None => words.push(input),
                }
                followed.runs.inner_start = Some(start);
                self.run(assignments, words, state, &own_input);
            }
            Inner::Each { mut words, moves } => {
                fill(&mut words, "{}", &self.searched(context.wrapper));
                if moves {
                    state = state.in_dir(None);
                }
                self.run(assignments, words, state, &own_input);
            }
            Inner::ShellInput => match &context.stdin {
                Stdin::Text(line) => {
                    self.line(line, state, &own_input);
                }
                Stdin::Host if !state.has(&Change::Stdin) => followed.runs.reads_code = true,
                _ => {
                    followed.is_fed_a_download = self.changes.has_fetched();
                    self.doubt(Doubt::RunTime("the code that a shell reads"));
                }
            },
            Inner::OtherInput => {
                followed.runs.reads_code = true;
                followed.is_fed_a_download = self.changes.has_fetched()
                    && matches!(context.stdin, Stdin::Unknown)
                    && !wrapper.typed.options.has(Trait::Database);
            }
            Inner::Setting(line) => self.watch(&line, &state),
        }
        followed
    }

    /// Follows the `NAME=value` words of `env` and its kin.
    fn apply_settings(&mut self, settings: &[Arg], options: &Options, state: &mut State) {
        let pairs: Vec<_> = settings
            .iter()
            .filter_map(|setting| setting.text.split_once('='))
            .collect();
        for (name, value) in &pairs {
            if let Some(line) = command_in_setting(name, value) {
                self.watch(line, state);
            }
        }
        for (name, _) in pairs {
            state.set(name, Variable::Unknown);
        }
        // `env -i` and `env -u` may take the home folder away.
        if options.name == "env" && !options.flags.is_empty() {
            state.set("HOME", Variable::Unknown);
        }
    }

    /// What `xargs` adds to its command.
    fn fed_words(&self, wrapper: &Wrapper<'_>, stdin: &Stdin, state: &State) -> Arg {
        let reads_stdin_plainly = wrapper.effect == Effect::ReadOnly
            && wrapper.typed.options.flag(FlagRole::Reads).is_none();
        match stdin {
            Stdin::Listing(Listed { folders, filter })
                if reads_stdin_plainly && !self.may_list_a_flag(state) =>
            {
                self.with_link_targets(folders.clone(), Some(filter.clone()), "…")
            }
            _ => Arg::unknown("…"),
        }
    }

    /// A listed name that starts with a dash would reach the next command as a flag.
    fn may_list_a_flag(&self, state: &State) -> bool {
        let entries = self.real_dir(state).and_then(|dir| self.view.list(&dir));
        entries.is_none_or(|entries| entries.iter().any(|entry| looks_like_a_flag(&entry.name)))
    }

    /// A listed name may be a link, which the next command follows.
    fn with_link_targets(
        &self,
        folders: Vec<PathBuf>,
        filter: Option<Rc<SearchFilter>>,
        raw: &str,
    ) -> Arg {
        let mut reached = folders.clone();
        for folder in &folders {
            match self
                .view
                .links_out_of(folder, |_, entry| is_generated(entry))
            {
                Some(targets) => reached.extend(targets),
                None => return Arg::unknown(raw),
            }
        }
        Arg::listed(reached, filter)
    }

    /// The files that the command with that number finds.
    fn searched(&self, command: Option<usize>) -> Arg {
        let mut filter = None;
        let mut folders = Vec::new();
        for part in self.found.parts.since(command.unwrap_or(0)) {
            if part.parent != command || part.tool != ToolName::Read {
                continue;
            }
            filter = filter.or_else(|| part.path()?.filter.clone());
            match part.path().and_then(PathValue::known) {
                Some(folder) => folders.push(folder.to_owned()),
                None => return Arg::unknown("{}"),
            }
        }
        if folders.is_empty() {
            Arg::unknown("{}")
        } else {
            self.with_link_targets(folders, filter, "{}")
        }
    }

    /// An allow has to spell out a setting that holds a command, so only denies and asks look
    /// inside it.
    pub(super) fn watch(&mut self, line: &str, state: &State) {
        if line.contains(HOLE) {
            return;
        }
        let first = self.found.parts.next_number();
        let doubts = self.found.doubts.clone();
        self.nested(state.for_child(Dialect::Sh), |walker, state| {
            walker.line(line, state, &Context::new(Stdin::Unknown))
        });
        for part in self.found.parts.since_mut(first) {
            if part.role != Role::Mention {
                part.role = Role::Background;
                part.doubt = None;
            }
        }
        self.found.doubts = doubts;
        // A limit that was reached inside it is still doubt.
        self.is_exhausted();
    }
}

/// What Git or a build fills is too large to look through.
fn is_generated(entry: &DirEntry) -> bool {
    let name = entry.name.to_str().unwrap_or_default();
    entry.is_dir && (name == ".git" || CACHE_FOLDERS.contains(name) || BUILD_FOLDERS.contains(name))
}

/// Sets `$1`, `$2` and so on.
pub fn bind(arguments: &[Arg], state: &mut State) {
    for (number, argument) in (1..=9).zip(arguments) {
        // The order of a glob's matches depends on the locale.
        if argument.splits || !argument.under.is_empty() || argument.glob.is_some() {
            break;
        }
        state.set(
            &number.to_string(),
            Variable::Text(argument.text.as_str().into()),
        );
    }
}
