//! One program that runs: from its arguments to its [`Command`], step by step.

use std::path::{Path, PathBuf};

use super::classes::Classifier;
use super::effects::WithInner;
use super::operands::{Lookup, Operands};
use super::targets::Sharing;
use super::wrappers::{Followed, Wrapper};
use super::{Context, Flow, Stdin, Walker, branches, other_names};
use crate::analysis::catalog::program::{FlagRole, Trait};
use crate::analysis::catalog::table::{INSTALLED_TOOLS, NO_FETCH_FLAGS};
use crate::analysis::command;
use crate::analysis::command::arg::{Arg, texts, with_program};
use crate::analysis::command::effect::Assessment;
use crate::analysis::command::files::Named;
use crate::analysis::command::inner::Inner;
use crate::analysis::command::invocation::{Invocation, LetterCase};
use crate::analysis::command::options::Options;
use crate::analysis::part::command::{Command, Runs};
use crate::analysis::part::{Checkout, Part};
use crate::analysis::shell::state::{Change, State};
use crate::analysis::shell::syntax::tree::Spelling;
use crate::rule::ToolName;
use crate::rule::does::Does;
use crate::rule::wildcard::HOLE;

/// A command on its way to being a part, once its words have been read.
struct Started {
    typed: Invocation,
    assessment: Assessment,
    /// The directory after any `-C`.
    dir: Option<PathBuf>,
    /// The number that its part will have.
    number: usize,
    /// Taken before its inner commands can change it.
    checkout: Checkout,
    /// The variables that the line has exported before it.
    exported: Vec<String>,
    is_a_harmful_builtin: bool,
    is_traced: bool,
}

impl Walker<'_> {
    pub(super) fn run(
        &mut self,
        assignments: Vec<Arg>,
        args: Vec<Arg>,
        state: State,
        context: &Context,
    ) -> Flow {
        self.budget.spend_words(assignments.len() + args.len());
        self.nested(state, |walker, state| {
            walker.run_program(assignments, args, state, context)
        })
    }

    fn run_program(
        &mut self,
        assignments: Vec<Arg>,
        args: Vec<Arg>,
        state: State,
        context: &Context,
    ) -> Flow {
        let spelling = self.spelling.take();
        let builtin = match &spelling {
            Some(spelling) => self.relocation(spelling, &args, &state, context),
            None => self.builtin(&args, &state, context),
        };
        let reading = command::read(&args, self.catalog);
        let dir = self.working_dir(&reading.options, &state);
        let started = Started {
            typed: Invocation {
                assignments,
                args,
                label: None,
                options: reading.options,
                case: letter_case(spelling.as_ref()),
            },
            assessment: reading.assessment,
            dir: dir.clone(),
            number: self.found.parts.reserve(),
            checkout: self.switches.checkout(),
            exported: state.exported(),
            is_traced: state.has(&Change::Tracing),
            is_a_harmful_builtin: builtin.as_ref().is_some_and(|builtin| !builtin.is_harmless),
        };
        let operands = self.add_operands(&started, &reading.files, context);
        let listing = operands.listing(&started.typed, dir.as_deref(), self.view);
        let reads_input_as_code = reading
            .inner
            .iter()
            .any(|inner| matches!(inner, Inner::OtherInput));
        let mut followed = self.follow_inner(&started, reading.inner, &state, context);
        if !started.assessment.only_prints_help && !self.view.is_remote {
            self.read_tasks(&started.typed, dir.as_deref(), &state);
            self.read_script(&started.typed, dir.as_deref(), &state);
        }
        self.search_inline_code(
            &started.typed,
            if reads_input_as_code {
                Some(&context.stdin)
            } else {
                None
            },
            &state,
        );
        followed.runs.fetches = self.has_to_fetch(&started, &followed.runs);
        self.found.has_found_processes |= started.typed.options.has(Trait::FindsProcesses);
        let changed = followed.flow.take().or(builtin.map(|builtin| builtin.flow));
        let mut flow = changed.unwrap_or(Flow::either(state));
        let number = started.number;
        let checkout = started.checkout.clone();
        let command = self.build_command(started, operands, followed, spelling.as_ref(), context);
        self.switches
            .note(&command, dir.as_deref(), self.view, &mut flow.ok);
        flow.prints = self.output_of(&command, listing, dir.as_deref(), &context.stdin);
        let part = Part {
            parent: context.wrapper,
            doubt: reading.doubt,
            place: self.place.clone(),
            checkout,
            ..Part::of_command(command, dir.as_deref())
        };
        self.found.parts.fill(number, part);
        flow
    }

    fn working_dir(&self, options: &Options, state: &State) -> Option<PathBuf> {
        let mut dir = self.real_dir(state);
        for next in options.values(FlagRole::Chdir) {
            dir = self
                .changes
                .path(&next.text, dir.as_deref(), self.view)
                .known()
                .map(Path::to_owned);
        }
        dir
    }

    /// Adds a part for each file and URL that the command names.
    fn add_operands(&mut self, started: &Started, named: &[Named], context: &Context) -> Operands {
        let lookup = Lookup::new(
            &started.typed,
            started.dir.as_deref(),
            self.view,
            &self.changes,
        );
        let operands = lookup.find(named);
        if operands
            .parts
            .iter()
            .any(|part| part.tool == ToolName::Http)
        {
            self.changes.fetch();
        }
        for part in &operands.parts {
            if started.typed.options.has(Trait::CopiesInput)
                && let Stdin::Text(text) | Stdin::Printed(text) = &context.stdin
            {
                self.note_text(part, &Stdin::Printed(text.clone()));
            }
            self.add(Part {
                parent: Some(started.number),
                is_captured: context.is_captured,
                ..part.clone()
            });
        }
        for name in &operands.relinked {
            self.changes.relink(name.clone(), started.number);
        }
        operands
    }

    /// Walks the commands that this one runs.
    fn follow_inner(
        &mut self,
        started: &Started,
        inner: Vec<Inner>,
        state: &State,
        context: &Context,
    ) -> Followed {
        let options = &started.typed.options;
        let state = if options.flag(FlagRole::Chdir).is_some() {
            state.in_dir(started.dir.clone())
        } else if let Some(package) = self.entered_workspace(started) {
            state.in_dir(Some(package))
        } else {
            state.clone()
        };
        let context = Context {
            wrapper: Some(started.number),
            is_launched: options.has(Trait::Launches),
            ..context.clone()
        };
        let wrapper = Wrapper {
            typed: &started.typed,
            assignments: &started.typed.assignments,
            effect: started.assessment.effect,
        };
        self.open(&wrapper, inner, state, &context)
    }

    fn entered_workspace(&mut self, started: &Started) -> Option<PathBuf> {
        if !started.typed.options.has(Trait::EntersWorkspace) {
            return None;
        }
        let (name, _) = *started.typed.operands().first()?;
        self.workspace_named(&name.text, started.dir.as_deref()?)
    }

    /// True for a launcher such as `npx` whose command is neither a file nor an installed tool of
    /// the project.
    fn has_to_fetch(&self, started: &Started, runs: &Runs) -> bool {
        let options = &started.typed.options;
        if !options.has(Trait::Fetches) || options.has_flag_among(NO_FETCH_FLAGS) {
            return false;
        }
        let Some(name) = runs.inner_start.and_then(|at| started.typed.args.get(at)) else {
            return false;
        };
        let (Some(dir), Some(project)) = (started.dir.as_deref(), self.view.project()) else {
            return true;
        };
        if name.text.starts_with(['.', '/']) {
            return !self.view.exists_in(Some(dir), &name.text);
        }
        let mut folders = dir
            .ancestors()
            .take_while(|folder| folder.starts_with(project));
        !folders.any(|folder| {
            INSTALLED_TOOLS.iter().any(|place| {
                self.view
                    .exists(&folder.join(place.replace("{}", &name.text)))
            })
        })
    }

    fn build_command(
        &mut self,
        started: Started,
        operands: Operands,
        followed: Followed,
        spelling: Option<&Spelling>,
        context: &Context,
    ) -> Command {
        let typed = &started.typed;
        let dir = started.dir.as_deref();
        let pushes = if typed.options.has(Trait::Pushes) {
            Some(branches::pushed(typed, dir, &started.checkout, self.view))
        } else {
            None
        };
        let (mut names, guessed) =
            other_names::of(typed, pushes.as_deref(), spelling, self.catalog);
        self.budget.spend_words(
            names
                .also_denied_as
                .iter()
                .map(|other| other.args.len())
                .sum(),
        );
        // What another name would do counts for a command that is unknown under its own.
        let mut by_words = started.assessment.does;
        if by_words.contains(Does::UNKNOWN) {
            by_words |= guessed;
        }
        let classifier = Classifier {
            typed,
            by_words,
            is_as_catalogued: self.is_as_catalogued(
                &started,
                &operands,
                &followed.runs,
                &context.stdin,
            ),
            is_fed_a_download: followed.is_fed_a_download,
            is_traced: started.is_traced,
            has_found_processes: self.found.has_found_processes,
            runs: &followed.runs,
            operands: &operands.parts,
            exported: &started.exported,
            dir,
            context,
            view: self.view,
            changes: &self.changes,
            catalog: self.catalog,
        };
        let own_does = classifier.classes();
        if own_does == Does::BUILDS && classifier.is_in_a_tool_folder() {
            names
                .equivalent
                .push(with_program(typed.program(), &typed.args));
        }
        let inner: Vec<_> = followed
            .runs
            .inner
            .iter()
            .filter_map(|number| self.found.parts.get(*number)?.command())
            .collect();
        let whole = WithInner {
            typed,
            assessment: &started.assessment,
            own_does,
            is_fetched: classifier.runs_fetched_code(),
            writes_or_fetches: operands.has_effects(),
            fetches_its_command: followed.runs.fetches,
            only_posts_locally: classifier.only_posts_locally() && !started.assessment.has_unknowns,
            inner: &inner,
            place: &self.place,
        };
        let reads_code =
            followed.runs.reads_code || inner.iter().any(|inner| inner.runs.reads_code);
        let sharing = Sharing {
            typed,
            dir,
            checkout: &started.checkout,
            new_tags: &self.switches.tags,
            view: self.view,
        };
        Command {
            effects: whole.effects(),
            targets: if own_does.contains(Does::SHARES) {
                sharing.targets()
            } else {
                Vec::new()
            },
            written: operands.written(),
            typed: started.typed,
            files: operands.files,
            urls: operands.urls,
            runs: Runs {
                reads_code,
                ..followed.runs
            },
            names,
            pushes,
            is_fed_text: matches!(&context.stdin, Stdin::Text(text) if !text.is_empty()),
        }
    }

    /// True when nothing around the command keeps the catalog's entry from telling the whole story.
    fn is_as_catalogued(
        &self,
        started: &Started,
        operands: &Operands,
        runs: &Runs,
        stdin: &Stdin,
    ) -> bool {
        let typed = &started.typed;
        let is_outside_powershell =
            typed.options.has(Trait::Cmdlet) && typed.case != LetterCase::Ignored;
        let may_be_handed_a_secret = self.found.has_read_secret
            && has_holes(&typed.args, stdin)
            && (started.is_traced || !only_tests_for_a_value(&typed.args));
        let obeys_a_bare_repository = typed.options.any_entry_has(Trait::Git)
            && !self.view.is_remote
            && started
                .dir
                .as_ref()
                .is_none_or(|dir| self.view.is_inside_bare_repository(dir));
        let lacks_its_command =
            !started.assessment.only_prints_help && lacks_its_command(&typed.options);
        let leaves_the_web = operands.urls.iter().any(|(_, url)| !url.is_web());
        !(started.is_a_harmful_builtin
            || is_outside_powershell
            || may_be_handed_a_secret
            || obeys_a_bare_repository
            || lacks_its_command
            || runs.reads_code
            || leaves_the_web)
    }
}

fn letter_case(spelling: Option<&Spelling>) -> LetterCase {
    match spelling {
        None => LetterCase::Counts,
        Some(Spelling::Program) => LetterCase::IgnoredInWords,
        Some(Spelling::Cmdlet { .. }) => LetterCase::Ignored,
    }
}

fn has_holes(args: &[Arg], stdin: &Stdin) -> bool {
    args.iter().any(|arg| !arg.is_known() && !arg.is_number)
        || matches!(stdin, Stdin::Text(text) if text.contains(HOLE))
}

/// True for a wrapper with nothing to wrap, which then does something else: `env` prints.
fn lacks_its_command(options: &Options) -> bool {
    let takes_one = options
        .operand_kinds()
        .iter()
        .any(|kind| kind.takes_the_rest());
    takes_one && options.rest().is_none() && !options.has(Trait::Shell) && options.name != "exec"
}

/// True for `[ -n "$X" ]` and `test -z "$X"`, which print nothing of it.
fn only_tests_for_a_value(args: &[Arg]) -> bool {
    matches!(
        texts(args).as_slice(),
        ["test", "-n" | "-z", _] | ["[", "-n" | "-z", _, "]"]
    ) && !args.iter().any(|arg| arg.splits)
}
