//! One simple command: its part, the parts of its operands, and the commands that it wraps.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::classes::Classifier;
use super::operands::Operands;
use super::{Context, Flow, Stdin, Walker, branches, cmdlets};
use crate::analysis::catalog::program::{Effect, FlagRole, Trait};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::builtins::DECLARERS;
use crate::analysis::command::options::Options;
use crate::analysis::command::{
    Reading, effect, names, {self},
};
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::{Command, LetterCase, is_harmless, is_system_program};
use crate::analysis::part::{Part, Role, Value};
use crate::analysis::shell::state::{State, Variable};
use crate::analysis::shell::syntax::tree::{
    Action, Assignment, Piece, Redirect, Simple, Spelling, Word,
};
use crate::limits;
use crate::rule::does::Does;
use crate::rule::wildcard::HOLE;
use crate::rule::{ToolName, words};
use crate::world::git;

impl Walker<'_> {
    pub(super) fn simple(
        &mut self,
        simple: &Simple,
        redirects: &[Redirect],
        mut state: State,
        context: &Context,
    ) -> Flow {
        if simple.assignments.len() + redirects.len() > limits::EXPANSION {
            self.doubt(Doubt::Limit(
                limits::EXPANSION,
                "assignments and redirects on a command",
            ));
            return Flow::either(state);
        }
        let (args, before) = (
            self.arguments(&simple.words, &mut state, context),
            state.clone(),
        );
        // A word that is only known at run time may leave no command, which is doubt anyway.
        for assignment in simple.assignments.iter().filter(|_| args.is_empty()) {
            let value = self.assigned_value(assignment, &mut state, context);
            self.assign(
                &assignment.name,
                value,
                &assignment.raw,
                &mut state,
                context,
            );
        }
        // Shells differ on whether redirects see those assignments.
        if !redirects.is_empty() {
            state.merge_variables(&before);
        }
        let (stdin, files) = self.redirects(redirects, &mut state, context);
        if simple.spelling.is_some() {
            self.doubt_wider_matches(&simple.words, &state);
        }
        self.spelling.clone_from(&simple.spelling);
        let mut flow = if args.is_empty() {
            Flow::either(state)
        } else {
            self.run_with(&simple.assignments, args, state, &context.reading(stdin))
        };
        files.into_iter().for_each(|file| self.add(file));
        if !redirects.iter().all(|it| {
            it.is_stdin || matches!(&it.action, Action::Write(to) if to.raw == "/dev/null")
        }) {
            flow.prints = Stdin::Unknown;
        }
        flow
    }

    fn arguments(&mut self, words: &[Word], state: &mut State, context: &Context) -> Vec<Arg> {
        let declares = words
            .first()
            .is_some_and(|first| DECLARERS.contains(&first.raw.as_str()));
        let (mut args, before) = (Vec::new(), state.clone());
        for word in words {
            if self.is_exhausted() || args.len() > limits::WORDS {
                break;
            }
            match words::assignment(&word.raw).filter(|_| declares) {
                Some((name, _)) => {
                    let whole = self.whole(&word.pieces, state, context);
                    // A tilde, braces or a second `=` are not followed here.
                    let is_plain = word.bare().skip(name.len() + 1).all(|c| !"~{=".contains(c));
                    let text = if is_plain {
                        whole.text.clone()
                    } else {
                        format!("{name}={HOLE}")
                    };
                    args.push(Arg {
                        raw: word.raw.clone(),
                        text,
                        ..whole
                    });
                }
                None => args.extend(self.expand(word, false, state, context)),
            }
            // Shells expand a command's words in different orders, and some in a child.
            if word
                .pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Operation { .. } | Piece::Arithmetic(_)))
            {
                state.merge_variables(&before);
            }
        }
        args
    }

    fn assigned_value(
        &mut self,
        assignment: &Assignment,
        state: &mut State,
        context: &Context,
    ) -> Variable {
        let value = self.whole(&assignment.value, state, context);
        match state.get(&assignment.name) {
            _ if assignment.is_array => Variable::Unknown,
            Some(Variable::Text(before)) if assignment.appends => {
                Variable::Text(format!("{before}{}", value.text).into())
            }
            _ if assignment.appends => Variable::Unknown,
            _ if value.is_number && value.text.len() == 1 => Variable::Number,
            _ => Variable::Text(value.text.into()),
        }
    }

    /// Runs a command after the assignments in front of it.
    fn run_with(
        &mut self,
        assignments: &[Assignment],
        args: Vec<Arg>,
        mut state: State,
        context: &Context,
    ) -> Flow {
        let (mut prefix, before) = (self.inherited.clone(), state.clone());
        let is_read = args.first().is_some_and(|program| program.text == "read");
        for assignment in assignments {
            let value = self.assigned_value(assignment, &mut state, context);
            if !(is_read && assignment.name == "IFS") {
                prefix.push(Arg::assignment(
                    &assignment.name,
                    value.text(),
                    &assignment.raw,
                ));
                self.set_variable(&assignment.name, value, &mut state);
            }
        }
        state.merge_variables(&before);
        let function = args
            .first()
            .and_then(|name| Some((name, *state.functions.get(&name.text)?)));
        let Some((name, is_certain)) = function else {
            let mut flow = self.run(prefix, args, state, context);
            // Whether they outlive the command depends on the command and on the shell.
            for name in assignments
                .iter()
                .map(|assignment| &assignment.name)
                .filter(|name| !is_read || *name != "IFS")
            {
                flow.ok.set(name, Variable::Unknown);
                flow.failed.set(name, Variable::Unknown);
            }
            return flow;
        };
        self.later.call(&name.text, context.is_forked);
        if !prefix.iter().all(is_harmless) {
            self.add_command(
                Command::new(prefix.clone(), Vec::new(), Effect::Ordinary),
                &state,
                context,
            );
        }
        state.forget_variables();
        // The body may hold a `break`.
        self.jumps.push(state.clone());
        let called = Flow::either(state.clone());
        if is_certain {
            called
        } else {
            called.merge(&self.run(prefix, args, state, context))
        }
    }

    pub(super) fn run(
        &mut self,
        prefix: Vec<Arg>,
        args: Vec<Arg>,
        state: State,
        context: &Context,
    ) -> Flow {
        self.budget.spend_words(prefix.len() + args.len());
        self.nested(state, |walker, state| {
            walker.run_program(prefix, args, state, context)
        })
    }

    fn run_program(
        &mut self,
        prefix: Vec<Arg>,
        args: Vec<Arg>,
        state: State,
        context: &Context,
    ) -> Flow {
        let spelling = self.spelling.take();
        let builtin = match &spelling {
            Some(spelling) => self.relocation(spelling, &args, &state, context),
            None => self.builtin(&args, &state, context),
        };
        let Reading {
            options,
            assessment,
            files,
            inner,
            doubt,
        } = command::read(&args, self.catalog);
        let dir = self.working_dir(&options, &state);
        let mut command = Command {
            same: names::same(&args, &options, self.catalog),
            options,
            own_does: assessment.does,
            may_do: assessment.may_do,
            is_effect_a_guess: assessment.is_guess,
            has_unknowns: assessment.has_unknowns,
            is_fed_text: matches!(&context.stdin, Stdin::Text(text) if !text.is_empty()),
            case: match spelling {
                None => LetterCase::Counts,
                Some(Spelling::Program) => LetterCase::IgnoredInWords,
                Some(Spelling::Cmdlet { .. }) => LetterCase::Ignored,
            },
            ..Command::new(prefix, args, assessment.effect)
        };

        // The command's part comes before those of its operands, but is only complete after them.
        let index = self.found.parts.len();
        let part = Part::new(
            ToolName::Exec,
            "command",
            Value::Text(String::new()),
            Role::Needed,
            dir.as_deref(),
        );
        self.add(Part {
            parent: context.wrapper,
            doubt,
            ..part
        });
        let operands = Operands::of(
            &mut command,
            &files,
            dir.as_deref(),
            self.view,
            &self.changes,
        );
        let (has_effects, listing) = (operands.has_effects(), operands.listing(&command));
        let Operands {
            parts, relinked, ..
        } = operands;
        if parts.iter().any(|part| part.tool == ToolName::Http) {
            self.changes.fetch();
        }
        let operands = index + 1..index + 1 + parts.len();
        parts.into_iter().for_each(|part| {
            self.add(Part {
                parent: Some(index),
                ..part
            })
        });
        relinked
            .into_iter()
            .for_each(|name| self.changes.relink(name, index));

        let inside = if command.options.flag(FlagRole::Chdir).is_some() {
            state.in_dir(dir.clone())
        } else {
            state.clone()
        };
        let is_launched = command.options.has(Trait::Launches);
        let inner_flow = self.open(
            &mut command,
            inner,
            inside,
            &Context {
                wrapper: Some(index),
                is_launched,
                ..context.clone()
            },
        );
        self.add_other_names(&mut command, index, spelling.as_ref());

        let is_as_catalogued = builtin.as_ref().is_none_or(|(_, is_plain)| *is_plain)
            && self.is_as_catalogued(
                &command,
                dir.as_deref(),
                &context.stdin,
                assessment.is_about,
            );
        let operands = self.found.parts.get(operands).unwrap_or_default();
        let scene = Classifier {
            command: &command,
            operands,
            dir: dir.as_deref(),
            context,
            view: self.view,
            changes: &self.changes,
            catalog: self.catalog,
        };
        let (does, is_fetched, is_project_tool) = (
            scene.classes(is_as_catalogued),
            scene.runs_fetched_code(),
            scene.is_in_a_tool_folder(),
        );
        (command.own_does, command.is_fetched) = (does, is_fetched);
        if is_project_tool && does == Does::BUILDS {
            command.same.push(
                [Arg::literal(command.program())]
                    .into_iter()
                    .chain(command.args.iter().skip(1).cloned())
                    .collect(),
            );
        }
        self.settle(&mut command, has_effects);

        let mut flow = inner_flow
            .or(builtin.map(|(flow, _)| flow))
            .unwrap_or(Flow::either(state));
        self.switches.note(&command, dir.as_deref(), &mut flow.ok);
        flow.prints = match listing
            .filter(|_| command.effect == Effect::ReadOnly && command.inner.is_empty())
        {
            Some(folders) => Stdin::Listing(folders),
            None if command.options.has(Trait::Prints) => Stdin::Printed(command.bare().into()),
            None => Stdin::Unknown,
        };
        if let Some(part) = self.found.parts.get_mut(index) {
            part.fields = vec![("command".to_owned(), Value::Command(Rc::new(command)))];
        }
        flow
    }

    /// A deny or ask sees each other name as a command of its own, and what that would do counts for this one.
    fn add_other_names(
        &mut self,
        command: &mut Command,
        index: usize,
        spelling: Option<&Spelling>,
    ) {
        let Some(part) = self.found.parts.get(index).cloned() else {
            return;
        };
        command.pushes = command
            .options
            .has(Trait::Pushes)
            .then(|| branches::pushed(command, &part, self.view));
        if let Some(Spelling::Cmdlet { typed, .. }) = spelling {
            command.same.push(typed.iter().map(Arg::literal).collect());
        }
        let also_denied_as = names::also_denied_as(&command.args, &command.options, self.catalog);
        let guesses = also_denied_as.len();
        for (at, args) in also_denied_as
            .into_iter()
            .chain(branches::plain_pushes(command))
            .chain(command.same.clone())
            .chain(cmdlets::posix_equivalent(spelling, command))
            .enumerate()
        {
            let mut options = Options::read(&args, self.catalog);
            if at < guesses && command.own_does.has(Does::UNKNOWN) {
                command.own_does |= effect::assess(&args, &options, self.catalog)
                    .does
                    .tightening();
            }
            self.budget.spend_words(args.len());
            // The hole that stands for a branch is no flag.
            options.has_hidden_flags = command.options.has_hidden_flags;
            let other = Command::new(command.assignments.clone(), args, command.effect);
            command.other_names.push(Command {
                options,
                case: command.case,
                ..other
            });
        }
    }

    /// The directory after any `-C`.
    fn working_dir(&self, options: &Options, state: &State) -> Option<PathBuf> {
        let step = |dir: Option<PathBuf>, next: &Arg| {
            self.changes
                .path(&next.text, dir.as_deref(), self.view)
                .known()
                .map(Path::to_owned)
        };
        options
            .values(FlagRole::Chdir)
            .fold(self.real_dir(state), step)
    }

    /// True when nothing around the command keeps the catalog's entry from telling the whole story.
    fn is_as_catalogued(
        &self,
        command: &Command,
        dir: Option<&Path>,
        stdin: &Stdin,
        is_about: bool,
    ) -> bool {
        let options = &command.options;
        let has_holes = !command
            .args
            .iter()
            .all(|arg| arg.is_known() || arg.is_number)
            || matches!(stdin, Stdin::Text(text) if text.contains(HOLE));
        let obeys_repository = options.entries.iter().any(|entry| entry.has(Trait::Git));
        let kinds = options
            .operand_kinds()
            .map_or(&[][..], |kinds| kinds.kinds());
        let lacks_command = kinds.iter().any(|kind| kind.takes_the_rest())
            && options.rest().is_none()
            && !options.has(Trait::Shell);
        (command.case == LetterCase::Ignored || !options.has(Trait::Cmdlet))
            && !(self.found.has_read_secret && has_holes)
            && !(obeys_repository && !self.view.is_remote && dir.is_none_or(git::is_inside_bare))
            && (is_about || !lacks_command || options.name == "exec")
            && !command.reads_code
            && command.urls.iter().all(|(_, url)| url.is_web())
    }

    /// A command does all that the commands it runs do, and is only read-only if it writes and fetches nothing.
    fn settle(&self, command: &mut Command, has_effects: bool) {
        let inner: Vec<_> = command
            .inner
            .iter()
            .filter_map(|index| self.found.parts.get(*index)?.command())
            .collect();
        command.reads_code |= inner.iter().any(|inner| inner.reads_code);
        let is_system = command
            .args
            .first()
            .is_some_and(|program| is_system_program(&program.text));
        let launches_a_tool = command.options.has(Trait::Launches)
            && matches!(inner.as_slice(), [tool] if tool.does == Does::BUILDS);
        let is_uncatalogued =
            |inner: &&Command| inner.options.entries.is_empty() && inner.does != Does::BUILDS;
        if command.options.has(Trait::Fetches) && inner.iter().any(is_uncatalogued) {
            command.own_does = (command.own_does | Does::INSTALLS).tidied();
        } else if !is_system && command.own_does.is_only(Does::LOOKS) {
            command.own_does = Does::BUILDS;
        }
        let own = command.own_does;
        let opens_a_place = command
            .options
            .entry()
            .is_some_and(|entry| entry.place.is_some());
        // From inside another place, the way onward needs cover of its own.
        let own = own | Does::UNKNOWN.when(opens_a_place && self.on.is_some());
        let is_harmless = command.effect == Effect::ReadOnly
            && is_system
            && own.is_only(Does::LOOKS | Does::EDITS);
        command.is_transparent = (is_harmless && (has_effects || !inner.is_empty()))
            || (opens_a_place && own.is_only(Does::LOOKS) && !inner.is_empty())
            || (launches_a_tool && own == Does::BUILDS);
        if !is_harmless || has_effects || own.has(Does::EDITS) {
            command.effect = command.effect.max(
                if own.has(Does::DESTROYS) && command.options.has(Trait::Reverts) {
                    Effect::Risky
                } else {
                    Effect::Ordinary
                },
            );
        }
        let riskiest = inner
            .iter()
            .map(|inner| (inner.effect, !inner.is_effect_a_guess))
            .max();
        if let Some((effect, is_certain)) = riskiest.filter(|(effect, _)| *effect > command.effect)
        {
            (command.effect, command.is_effect_a_guess) = (effect, !is_certain);
        }
        command.does = (own | inner.iter().map(|inner| inner.does).sum()).tidied();
    }
}
